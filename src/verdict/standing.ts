import { count } from "../base/wording.js";
import type { LayerResult, Verdict } from "./verdict.js";

export const STANDINGS = ["can-pass", "needs-review", "failed"] as const;

/** The best that a build can still come to. No acknowledgement changes it. */
export type Standing = (typeof STANDINGS)[number];

const GRAVITY = [undefined, "skipped", "pass", "inconclusive", "fail"];

export function isGraver(verdict: LayerResult["verdict"] | undefined, other: typeof verdict): boolean {
  return GRAVITY.indexOf(verdict) > GRAVITY.indexOf(other);
}

interface BuildSoFar {
  counts: Record<Verdict, number>;
  /** Planned layers that the build has gone past, and that have no recording. */
  missing: number;
  /** The message of a caveat that blocks the pass. */
  blocker: string | undefined;
}

export function standingOf({ counts, missing, blocker }: BuildSoFar): {
  standing: Standing;
  reason: string;
  isCaveatOnly: boolean;
} {
  const tell = (amount: number, one: string, many: string): string | false =>
    amount > 0 && `${count(amount, `layer ${one}`, `layers ${many}`)}.`;
  const against = [
    tell(counts.fail, "has failed", "have failed"),
    tell(counts.inconclusive, "is inconclusive", "are inconclusive"),
    tell(missing, "is missing", "are missing"),
  ].filter(Boolean);
  const reason = [...against, blocker].filter(Boolean).join(" ");
  if (!reason)
    return { standing: "can-pass", reason: "Nothing so far keeps this build from passing.", isCaveatOnly: false };
  return { standing: counts.fail > 0 ? "failed" : "needs-review", reason, isCaveatOnly: against.length === 0 };
}

/** The standing of a build that has ended. */
export const FINAL_STANDINGS: Record<Verdict, Standing> = {
  pass: "can-pass",
  inconclusive: "needs-review",
  fail: "failed",
};
