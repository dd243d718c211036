import type { PartResult, PastBuild } from "../../src/fleet/past-build.js";

/** An empty one lets all through. */
export type Filters = Record<"machine" | "part" | "lot" | "verdict" | "disposition", string>;

/** Hyphens and dots belong to a word, so L-17 is in "L-17, L-18", and not in L-170 or L-17-2. */
function hasWords(text: string | null | undefined, typed: string): boolean {
  const spaced = (words: string): string => ` ${words.normalize("NFKC").toLowerCase()} `.replace(/[\s,;+]+/g, " ");
  return typed.trim() === "" || spaced(text ?? "").includes(spaced(typed));
}

/** The parts that meet all the filters, or null if the build is not wanted. One that cannot be read could be any. */
export function matchingParts(build: PastBuild, filters: Filters): PartResult[] | null {
  const [{ machine, part, lot, verdict, disposition }, { parts = [], partResults = [] }] = [filters, build];
  if (build.problem) return [];
  if (![build.machine, ""].includes(machine) || !hasWords(build.lot, lot)) return null;
  const named = partResults.filter((own) => hasWords(own.part, part));
  // A plate may have a name of its own, and a build that has not ended has no results.
  if (named.length === 0 && ![...parts, ""].some((name) => hasWords(name, part))) return null;
  const matching = (named.length > 0 ? named : partResults).filter(
    (own) => [own.verdict, ""].includes(verdict) && [own.disposition, ""].includes(disposition),
  );
  return matching.length > 0 || (!verdict && !disposition) ? matching : null;
}
