import { range } from "../../../base/lists.js";

/** Quantiles come from at most so many of an interval's values, fewer in long windows. Its extremes come from all. */
const mostSorted = (usual: number): number => (usual <= 2000 ? 384 : 96);
const GOLDEN = (Math.sqrt(5) - 1) / 2;
const SHARES = [0, 0.02, 0.1, 0.5, 0.9, 0.98, 1];
/** Where the features of a sensor begin: the quantiles of its values as they are, which a gain moves. */
export const LEVEL_FEATURES = SHARES.length;
const FALL_FEATURES = 4;

/**
 * The distribution of a window's values: quantiles of halving intervals, as in QUANT (Dempster et al., 2024), and
 * quantiles and extremes of its steps and dips at every width, which find a transient wherever it lies.
 */
export class Quantiles {
  readonly width: number;
  readonly stride: number;
  /** Where the deepest falls and rises lie among the features. */
  readonly falls: number[];
  private readonly widths: number[];
  private readonly depth: number;
  private readonly sorted: Float32Array;
  private features: number[] = [];

  /** `usual` is the windows' usual length. They must have half of it. */
  constructor(
    usual: number,
    private readonly sensors: number,
  ) {
    this.sorted = new Float32Array(mostSorted(usual));
    this.widths = range(12)
      .map((power) => 2 ** power)
      .filter((width) => width === 1 || 6 * width < usual)
      .filter((_, place) => sensors <= 8 || place % 2 === 0);
    this.depth = sensors <= 2 ? 4 : sensors <= 8 ? 3 : 1;
    this.width = this.measure(new Float32Array(usual * sensors)).length;
    this.stride = this.width / sensors;
    // A sensor's features end with those of each width, and these end with the falls.
    const ofWidth = 3 * SHARES.length + FALL_FEATURES;
    this.falls = range(this.width).filter((feature) => {
      const fromEnd = this.stride - 1 - (feature % this.stride);
      return fromEnd < this.widths.length * ofWidth && fromEnd % ofWidth < FALL_FEATURES;
    });
  }

  measure(samples: Float32Array): number[] {
    const { sensors } = this;
    const length = samples.length / sensors;
    const [values, steps, bends] = range(3).map(() => new Float32Array(length));
    const sums = new Float64Array(length + 1);
    this.features = [];
    for (const sensor of range(sensors)) {
      for (let at = 0; at < length; at++) values[at] = samples[at * sensors + sensor];
      this.note(values, SHARES);
      const level = this.features[this.features.length - 4];
      for (let at = 0; at < length; at++) {
        values[at] -= level;
        sums[at + 1] = sums[at] + values[at];
        steps[at] = values[at] - values[Math.max(at - 1, 0)];
        bends[at] = steps[at] - steps[Math.max(at - 1, 0)];
      }
      for (const series of [values, steps, bends]) this.noteIntervals(series);
      for (const width of this.widths) {
        const hop = Math.ceil(width / 4);
        const count = Math.floor((length - 3 * width) / hop) + 1;
        for (let point = 0, at = 0; point < count; point++, at += hop) {
          const middle = sums[at + 2 * width] - sums[at + width];
          const step = middle - (sums[at + width] - sums[at]);
          values[point] = middle / width;
          steps[point] = step / width;
          bends[point] = (sums[at + 3 * width] - sums[at + 2 * width] - middle - step) / width;
        }
        for (const series of [values, steps, bends]) this.note(series.subarray(0, count), SHARES);
        const means = values.subarray(0, Math.floor((length - width) / hop) + 1);
        for (let point = 0; point < means.length; point++)
          means[point] = (sums[point * hop + width] - sums[point * hop]) / width;
        for (const sign of [1, -1]) this.noteFalls(means, sign, steps);
      }
    }
    return this.features;
  }

  /** The deepest fall, and the deepest that is made up again, however slowly. `sign` −1 gives those of rises. */
  private noteFalls(series: Float32Array, sign: number, falls: Float32Array): void {
    let [highest, fall, dip] = [Number.NEGATIVE_INFINITY, 0, 0];
    for (let at = 0; at < series.length; at++) {
      highest = Math.max(highest, sign * series[at]);
      falls[at] = highest - sign * series[at];
      fall = Math.max(fall, falls[at]);
    }
    highest = Number.NEGATIVE_INFINITY;
    for (let at = series.length - 1; at >= 0; at--) {
      highest = Math.max(highest, sign * series[at]);
      dip = Math.max(dip, Math.min(falls[at], highest - sign * series[at]));
    }
    this.features.push(fall, dip);
  }

  /** Intervals of one size overlap by half. Every other quantile is taken from the interval's own mean. */
  private noteIntervals(series: Float32Array): void {
    for (const level of range(this.depth)) {
      const [halves, count] = [2 ** (level + 1), Math.max(16 >> level, 3)];
      const shares = range(count).map((place) => place / (count - 1));
      for (let half = 0; half < halves - 1; half++) {
        const interval = series.subarray(
          Math.floor((half * series.length) / halves),
          Math.ceil(((half + 2) * series.length) / halves),
        );
        const centre = this.note(interval, shares);
        for (let place = 1; place < count; place += 2) this.features[this.features.length - count + place] -= centre;
      }
    }
  }

  /** Gives the values' mean. */
  private note(values: Float32Array, shares: readonly number[]): number {
    const { length } = values;
    const sorted = this.sorted.subarray(0, length);
    // Even steps could fall in with the signal's own period, and steps of the golden ratio do not.
    const step = length > sorted.length ? GOLDEN * length : 1;
    for (let at = 0, place = 0; at < sorted.length; at++) {
      sorted[at] = values[place | 0];
      place += place + step < length ? step : step - length;
    }
    sorted.sort();
    let lowest = values[0];
    let highest = lowest;
    let total = 0;
    for (let at = 0; at < length; at++) {
      const value = values[at];
      if (value < lowest) lowest = value;
      if (value > highest) highest = value;
      total += value;
    }
    for (const share of shares)
      this.features.push(
        share === 0 ? lowest : share === 1 ? highest : sorted[Math.round(share * (sorted.length - 1))],
      );
    return total / length;
  }
}
