import type { ScoreEvent, WindowResult } from "../model/scoring/window-result.js";
import { whereabouts } from "../plate/place.js";
import { faultDoubt, isUsable, LayerTally } from "../verdict/layer-tally.js";
import type { Doubt } from "../verdict/verdict.js";
import { excess } from "./assess.js";
import type { Calibration } from "./calibration.js";
import { type Estimate, noiseOf } from "./error-model.js";
import type { Observation } from "./observation.js";
import { confirmsFail } from "./steady-reading.js";
import { type Stretch, StretchFinder } from "./stretch.js";
import type { Target, Watch } from "./target.js";
import { unfamiliarWatches } from "./unfamiliar.js";

/** A stretch was picked as the worst of many, so to fail a layer it must lie this many deviations outside. */
const STRETCH_CERTAINTY = 3;

/** A watch at work on one layer. */
export class Search extends StretchFinder {
  constructor(readonly watch: Watch) {
    super();
  }

  take(window: Observation): void {
    this.add(window.usable || this.watch.seeks === "unfamiliar" ? this.watch.score(window) : 0);
  }
}

export function searchesFor(target: Target, estimate?: Estimate): Search[] {
  return [...target.watches(estimate), ...unfamiliarWatches(target.usualUnfamiliar)].map((watch) => new Search(watch));
}

/** The windows of one layer as the statistics see them, and what can be said of a stretch of them. */
export class LayerWindows {
  readonly tally: LayerTally;
  readonly all: Observation[] = [];
  /** Of the usable ones. */
  readonly keys: number[] = [];
  /** Each track's first window, and the sums that tell what its windows are worth. */
  private readonly tracks: { first: number; total: number; squares: number }[] = [];

  constructor(
    private readonly calibration: Calibration,
    private readonly fullLength: number,
    firstTrack?: number,
  ) {
    this.tally = new LayerTally(firstTrack);
  }

  /** Gives the window that the event adds, if it adds one. Until its track has ended, it is worth what it adds. */
  add(event: ScoreEvent): Observation | undefined {
    const { calibration, tally } = this;
    const row = tally.add(event);
    if (!row) return undefined;
    const { key, sensorValues, steadyValue } = event as WindowResult;
    const isFirst = tally.rows.at(-2)?.track !== row.track;
    if (isFirst) this.tracks.push({ first: this.all.length, total: 0, squares: 0 });
    const track = this.tracks[this.tracks.length - 1];
    const fullness = Math.min(row.length / this.fullLength, 1);
    const precision = calibration.precision(fullness);
    const before = isFirst ? 0 : track.total * calibration.worth(track.total, track.squares);
    track.total += precision;
    track.squares += precision ** 2;
    const window = {
      usable: isUsable(row),
      grade: calibration.indexOf(row.label),
      value: calibration.unbiased(row.value ?? NaN),
      sensorValues,
      steadyValue,
      fullness,
      isTail: !isFirst && fullness < 1,
      worth: Math.max(track.total * calibration.worth(track.total, track.squares) - before, 0) / precision,
    };
    this.all.push(window);
    if (window.usable) this.keys.push(key);
    return window;
  }

  /** Ends the layer: the windows of each track now share its worth evenly. Gives the usable ones. */
  end(): Observation[] {
    for (const [index, { first, total, squares }] of this.tracks.entries())
      for (const window of this.all.slice(first, this.tracks[index + 1]?.first))
        window.worth = this.calibration.worth(total, squares);
    return this.all.filter(({ usable }) => usable);
  }

  /** Runs all watches over the finished layer, which reads `estimate`. */
  search(target: Target, estimate: Estimate): Search[] {
    const run = (searches: Search[]): Search[] => {
      for (const window of this.all) for (const search of searches) search.take(window);
      return searches;
    };
    // A wrong stretch draws the layer's reading after it, and so blunts its own watch. That is run again beside the rest.
    return run(searchesFor(target, estimate)).map((search, index) => {
      const { from, to } = search.highest;
      if (search.watch.seeks !== "stretch" || search.surprise < -1 || to - from > this.all.length / 2) return search;
      const rest = this.all.filter(({ usable }, at) => usable && (at < from || at >= to));
      return rest.length > 0 ? run([searchesFor(target, target.measure(rest))[index]])[0] : search;
    });
  }

  liesSurelyOutside(stretch: Stretch, target: Target): boolean {
    const usable = this.usableIn(stretch);
    if (usable.length <= (stretch.to - stretch.from) / 2) return false;
    const estimate = target.measure(usable);
    const deviation = Math.sqrt(noiseOf(estimate) + target.buildDeviation ** 2 + estimate.unchecked ** 2);
    return (
      excess(estimate.value, target.allowed) > STRETCH_CERTAINTY * deviation && confirmsFail(target, estimate, 1.5)
    );
  }

  /** What a search has found, in words. */
  doubtOf({ watch, highest }: Search, { describe, wanted }: Target): Doubt {
    const rows = this.tally.rows.slice(highest.from, highest.to);
    const [first, last] = [rows[0].track, rows[rows.length - 1].track];
    const which = first < last ? `tracks ${first} to ${last}` : `windows ${highest.from} to ${highest.to - 1}`;
    const where = which + whereabouts(rows);
    if (watch.seeks === "unfamiliar") return this.tally.breakdownOfTrigger() ?? faultDoubt(rows, `in ${where}`);
    const reason =
      watch.seeks === "stretch"
        ? `Its ${where} read ${describe(this.usableIn(highest))}, where the plan calls for ${wanted}.`
        : `Some of its ${where} lie further from ${wanted} than the model's errors explain.`;
    return { cause: "part-off-plan", reason };
  }

  private usableIn({ from, to }: Stretch): Observation[] {
    return this.all.slice(from, to).filter(({ usable }) => usable);
  }
}
