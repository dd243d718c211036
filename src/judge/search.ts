import { whereabouts } from "../plate/place.js";
import { faultDoubt, type LayerTally } from "../verdict/layer-tally.js";
import type { Doubt } from "../verdict/verdict.js";
import type { Rarity } from "./budget.js";
import { unfamiliarDetectors } from "./detectors.js";
import { type Stretch, StretchFinder } from "./stretch.js";
import type { Detector, Target } from "./target.js";
import type { Window } from "./windows.js";

/** A detector at work on one layer. */
export class Search extends StretchFinder {
  constructor(readonly detector: Detector) {
    super();
  }

  take(window: Window): void {
    this.add(window.usable || this.detector.seeks === "unfamiliar" ? this.detector.score(window) : 0);
  }

  over(windows: readonly Window[]): this {
    for (const window of windows) this.take(window);
    return this;
  }
}

export function detectorsOf(target: Target, measure?: Parameters<Target["detectors"]>[0]): Detector[] {
  return [...target.detectors(measure), ...unfamiliarDetectors(target.usualUnfamiliar)];
}

function usableIn(windows: readonly Window[], { from, to }: Stretch): Window[] {
  return windows.slice(from, to).filter(({ usable }) => usable);
}

/** Runs all detectors over a finished layer, of which some windows are usable. */
export function searchLayer(target: Target, windows: readonly Window[]): Search[] {
  const detectorsFor = (usable: Window[]): Detector[] => detectorsOf(target, target.read(usable));
  return detectorsFor(windows.filter(({ usable }) => usable)).map((detector, index) => {
    const search = new Search(detector).over(windows);
    const { from, to } = search.highest;
    if (detector.seeks !== "stretch" || search.surprise < -1 || to - from > windows.length / 2) return search;
    // A wrong stretch draws the layer's reading after it, and so blunts its own detector. That is run again beside the rest.
    const rest = windows.filter(({ usable }, at) => usable && (at < from || at >= to));
    return rest.length > 0 ? new Search(detectorsFor(rest)[index]).over(windows) : search;
  });
}

export function beyondChance(searches: readonly Search[], { surprise }: Rarity): Search[] {
  return searches.filter((search) => search.surprise >= surprise);
}

/** What a search has found among these windows, in words. */
export function doubtOf(
  { detector, highest }: Search,
  target: Target,
  windows: readonly Window[],
  tally: LayerTally,
): Doubt {
  const rows = tally.rows.slice(highest.from, highest.to);
  const [first, last] = [rows[0].track, rows[rows.length - 1].track];
  const which = first < last ? `tracks ${first} to ${last}` : `windows ${highest.from} to ${highest.to - 1}`;
  const where = which + whereabouts(rows);
  if (detector.seeks === "unfamiliar") return tally.breakdownOfTrigger() ?? faultDoubt(rows, where);
  const cause = "part-off-plan";
  if (detector.seeks !== "stretch")
    return { cause, reason: `Some of its ${where} lie further from ${target.wanted} than the model's errors explain.` };
  const usable = usableIn(windows, highest);
  const reason = `Its ${where} read ${target.describe(usable)}, where the plan calls for ${target.wanted}.`;
  return {
    cause,
    reason,
    ...(target.fault.size !== null && { stretchValue: Number(target.read(usable).value.toPrecision(6)) }),
  };
}
