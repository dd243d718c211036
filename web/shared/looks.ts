import type { State, Status } from "../../src/monitor/events.js";
import type { Standing } from "../../src/verdict/standing.js";
import type { Verdict } from "../../src/verdict/verdict.js";
import type { IconName } from "./icons.js";

export interface Look {
  words: string;
  icon: IconName;
  tone: "good" | "bad" | "doubt" | "calm" | "stale";
}

const look = (words: string, icon: IconName, tone: Look["tone"]): Look => ({ words, icon, tone });

export const MOMENTS: Record<State | "offline", Look> = {
  waiting: look("Waiting", "waiting", "calm"),
  "on-plan": look("On plan", "pass", "good"),
  inconclusive: look("Inconclusive", "inconclusive", "doubt"),
  "off-plan": look("Off plan", "fail", "bad"),
  alarm: look("Alarm", "alarm", "bad"),
  silent: look("No signal", "silent", "doubt"),
  uncertain: look("Set the layer", "inconclusive", "doubt"),
  paused: look("Paused", "paused", "calm"),
  ended: look("Ended", "stopped", "calm"),
  stopped: look("Not monitoring", "stopped", "stale"),
  offline: look("No connection", "stale", "stale"),
};
const STANDINGS: Record<Standing, Look> = {
  "can-pass": look("Can pass", "pass", "good"),
  "needs-review": look("Needs review", "inconclusive", "doubt"),
  failed: look("Failed", "fail", "bad"),
};
const ENDINGS: Record<Verdict, Look> = {
  pass: look("Build passed", "pass", "good"),
  inconclusive: look("Build inconclusive", "inconclusive", "doubt"),
  fail: look("Build failed", "fail", "bad"),
};

/** A good moment in a build that is not good must add no green to the screen. */
export function momentTone(build: Look, moment: Look): string {
  return moment.tone === "good" && build.tone !== "good" ? "quiet" : moment.tone;
}

/** The build as a whole. It is green only while all is well, so that green can be trusted from across the hall. */
export function buildLook(
  state: State | "offline",
  {
    standing,
    verdict,
    isCaveatOnly,
    isRejected,
  }: Partial<Pick<Status, "standing" | "verdict" | "isCaveatOnly" | "isRejected">>,
): Look {
  if (isRejected && standing !== "failed") return look("Rejected on review", "fail", "bad");
  // A caveat may stand in every build of a model. In amber, it would hide the first layer that is held back.
  if (isCaveatOnly)
    return look(
      verdict ? "Layers passed, caveat to review" : "No layer held back",
      "waiting",
      MOMENTS[state].tone === "stale" ? "stale" : "calm",
    );
  if (verdict) return ENDINGS[verdict];
  if (!standing) return look("Not known", "skipped", "stale");
  if (standing !== "can-pass") return STANDINGS[standing];
  const { tone } = MOMENTS[state];
  return { ...STANDINGS[standing], tone: tone === "good" || tone === "stale" ? tone : "calm" };
}
