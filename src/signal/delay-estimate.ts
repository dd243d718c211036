import { range } from "../base/lists.js";
import { argmax, sum } from "../base/statistics.js";
import type { Samples } from "../recording/recording.js";
import type { Tracks } from "./tracks-and-layers.js";

/** In seconds: the longest delay that is looked for, which is a metre of air, and the shortest that matters. */
const FURTHEST = 0.003;
const NEGLIGIBLE = 20e-6;
/** The tracks are dealt into groups. Within `NEARBY` seconds of the peak of all, each must peak within `AGREEMENT`. */
const GROUPS = 4;
const NEARBY = 250e-6;
const AGREEMENT = 60e-6;
const FEWEST_TRACKS = 2 * GROUPS;
/** A melt pool takes time to form, and stops at once. So the peak is refined by the fall within this many seconds. */
const FALL = 100e-6;
/** Even tracks match again one track later. So the first peak counts that comes this near the highest. */
const NEAR_HIGHEST = 0.9;

/** Running totals of a standardised sign of the laser: a sensor's level, or with `ofSteps` how much it moves. */
function runningTotals(samples: Samples, ofSteps: boolean): Float64Array {
  const totals = new Float64Array(samples.length + 1);
  let total = 0;
  let squares = 0;
  for (let index = Number(ofSteps); index < samples.length; index++) {
    const value = ofSteps ? Math.abs(samples[index] - samples[index - 1]) : samples[index];
    if (Number.isFinite(value)) {
      total += value;
      squares += value * value;
    }
    totals[index + 1] = total;
  }
  const centre = total / samples.length;
  const spread = Math.sqrt(squares / samples.length - centre ** 2) || 1;
  for (let index = 0; index < totals.length; index++) totals[index] = (totals[index] - index * centre) / spread;
  return totals;
}

function firstPeak(scores: readonly number[]): number {
  const [lowest, highest] = [scores.reduce((a, b) => Math.min(a, b)), scores[argmax(scores)]];
  const isNear = (score: number): boolean => score >= lowest + NEAR_HIGHEST * (highest - lowest);
  const from = scores.findIndex(isNear);
  const to = scores.findIndex((score, lag) => lag > from && !isNear(score));
  return from + argmax(scores.slice(from, to < 0 ? undefined : to));
}

/** Finds how late one sensor follows the trigger: the lag at which their cross-correlation peaks. */
export class DelayEstimate {
  private readonly lags: number;
  /** [level or steps, group, lag]: how much of it lies within the group's tracks, when they are so shifted. */
  private readonly scores: Float64Array[][];
  /** [level or steps, lag]: how much more of it lies just before the tracks' ends than just after. */
  private readonly falls: Float64Array[];
  private readonly reach: number;
  private tracks = 0;

  constructor(private readonly rate: number) {
    this.lags = Math.ceil(FURTHEST * rate) + 1;
    this.reach = Math.ceil(FALL * rate);
    this.falls = range(2).map(() => new Float64Array(this.lags));
    this.scores = range(2).map(() => range(GROUPS).map(() => new Float64Array(this.lags)));
  }

  add(samples: Samples, { starts, lengths }: Tracks): void {
    const totals = [false, true].map((ofSteps) => runningTotals(samples, ofSteps));
    for (const [track, start] of starts.entries()) {
      const end = start + lengths[track];
      if (end + this.lags + this.reach > samples.length) return;
      const group = this.tracks++ % GROUPS;
      for (const [sign, total] of totals.entries()) {
        const [scores, falls, { lags, reach }] = [this.scores[sign][group], this.falls[sign], this];
        for (let lag = 0, at = end; lag < lags; lag++, at++) {
          scores[lag] += total[at] - total[start + lag];
          falls[lag] += 2 * total[at] - total[Math.max(at - reach, 0)] - total[at + reach];
        }
      }
    }
  }

  /** In seconds. It is 0 where the sensor shows no edges that its groups of tracks agree on. */
  get seconds(): number {
    if (this.tracks < FEWEST_TRACKS) return 0;
    const [level, steps] = this.scores;
    // Some amplifiers invert, so that the level falls with the laser on.
    const signs = [level, level.map((scores) => scores.map((score) => -score)), steps];
    const overall = signs.map((groups) => range(this.lags).map((lag) => sum(groups.map((scores) => scores[lag]))));
    const best = argmax(overall.map((scores) => scores[argmax(scores)]));
    const lag = firstPeak(overall[best]);
    const [nearby, agreement] = [NEARBY, AGREEMENT].map((seconds) => Math.ceil(seconds * this.rate));
    const from = Math.max(0, lag - nearby);
    const peaks = signs[best].map((scores) => from + argmax(scores.slice(from, lag + nearby + 1)));
    const isSure = lag < this.lags - nearby && peaks.every((peak) => Math.abs(peak - lag) <= agreement);
    const falls = [this.falls[0], this.falls[0].map((fall) => -fall), this.falls[1]][best];
    const earliest = Math.max(0, lag - this.reach);
    const fall = earliest + argmax(falls.slice(earliest, lag + 1));
    return isSure && fall > Math.max(2, NEGLIGIBLE * this.rate) ? Number((fall / this.rate).toPrecision(2)) : 0;
  }
}
