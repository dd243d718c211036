import { groupBy } from "../base/lists.js";
import type { Random } from "../base/random.js";
import { clamp, mean, sum } from "../base/statistics.js";

/** How far a held-out window lies from the mean of its layer. Beyond `reach`, it counts as wild. */
export interface Residual {
  truth: number;
  fullness: number;
  error: number;
  reach: number;
}

/** Grades are taken to differ in their variances by at least this share. */
const LEAST_DIFFERENCE = 0.06;
/** That short windows read as full ones do is worth so many of them. */
const LEVEL_WINDOWS = 30;
/** An octave of lengths needs so many held-out windows to be measured. */
const FEWEST_WINDOWS = 30;
/** The deviation is taken as at least this share of a grade, for a model whose held-out values were all exact. */
const LEAST_DEVIATION = 0.02;
/** A new build scatters more than the held-out layers did, and has wild windows that they were too few to show. */
const WIDER = 1.05;
const WILD_SHARE = 0.001;
/** A window so short that it scatters by more than so many grades may be biased by this share of the excess. */
const BLIND = { grades: 1.5, share: 0.15 };

/** Along straight lines between points with rising `xs`, and level beyond their ends. */
export function interpolate(xs: readonly number[], ys: readonly number[], x: number): number {
  let above = 0;
  while (above < xs.length && xs[above] <= x) above++;
  if (above === 0 || above === xs.length) return ys[Math.max(above - 1, 0)];
  return ys[above - 1] + ((x - xs[above - 1]) / (xs[above] - xs[above - 1])) * (ys[above] - ys[above - 1]);
}

const tamedSquare = ({ error, reach }: Residual): number => Math.min(Math.abs(error), reach) ** 2;

/** The mean of each grade's squared errors, given in usual ones, shrunk to 1 by how much of it may be chance. */
function shrunkRatios(squares: readonly number[][]): number[] {
  const seen = squares.map((own) => ({ ratio: (sum(own) + 1) / (own.length + 1), noise: 2.5 / (own.length + 1) }));
  const between = Math.max(mean(seen.map(({ ratio, noise }) => (ratio - 1) ** 2 - noise)), LEAST_DIFFERENCE ** 2);
  return seen.map(({ ratio, noise }) => 1 + ((ratio - 1) * between) / (between + noise));
}

/** How a window of one composition errs, by its fullness. `bias` is beside that of a full one. */
export interface NoiseCurve {
  deviation(fullness: number): number;
  bias(fullness: number): number;
  /** The deviation of what may be left of that bias, which no number of such windows averages out. */
  unchecked(fullness: number): number;
}

/** By weighted least squares for each grade. */
function leaningsOf(residuals: readonly Residual[], curves: readonly NoiseCurve[]): number[] {
  return curves.map(({ deviation }, grade) => {
    const own = residuals.filter(({ truth }) => truth === grade);
    const shortness = own.map(({ fullness }) => 1 - deviation(1) / deviation(fullness));
    const errors = own.map(({ error, reach, fullness }) => clamp(error, -reach, reach) / deviation(fullness));
    return (
      sum(errors.map((error, at) => error * shortness[at])) / (sum(shortness.map((one) => one ** 2)) + LEVEL_WINDOWS)
    );
  });
}

/** The scatter of single windows, by composition and by length, and the shape of its tails. */
export class WindowNoise {
  /** The logarithm of the fullness of each measured octave of lengths, and of its variance at each grade. */
  private readonly lengths: number[];
  private readonly variances: number[][];
  /** For each grade, how much higher a short window reads, for each unit by which it scatters more than a full one. */
  private readonly leanings: number[];
  /** Each residual in its own deviations, and their histogram. */
  private readonly standard: number[];
  private readonly bins: [number, number][];
  private readonly decays = new Map<number, number>();

  constructor(
    private readonly values: readonly number[],
    residuals: readonly Residual[],
    private readonly spacing: number,
  ) {
    const octaves = [...groupBy(residuals, ({ fullness }) => Math.floor(Math.log2(fullness))).entries()]
      .sort(([one], [other]) => one - other)
      .map(([, own]) => own);
    const measured = octaves.filter(({ length }) => length >= FEWEST_WINDOWS);
    const groups = measured.length > 0 ? measured : [[...residuals]];
    const overall = groups.map((own) => (own.length > 0 ? mean(own.map(tamedSquare)) : (spacing / 3) ** 2));
    const squares = groups.map((group, octave) =>
      values.map((_, grade) =>
        group.filter(({ truth }) => truth === grade).map((one) => tamedSquare(one) / overall[octave] || 0),
      ),
    );
    const relative = shrunkRatios(values.map((_, grade) => squares.flatMap((own) => own[grade])));
    this.lengths = groups.map((own) => mean(own.map(({ fullness }) => Math.log(fullness))) || 0);
    this.variances = squares.map((byGrade, octave) =>
      shrunkRatios(byGrade.map((own, grade) => own.map((square) => square / relative[grade]))).map((ratio, grade) =>
        Math.max(ratio * relative[grade] * overall[octave], (LEAST_DEVIATION * spacing) ** 2),
      ),
    );
    this.leanings = values.map(() => 0);
    this.leanings = leaningsOf(
      residuals,
      values.map((value) => this.at(value)),
    );
    const curves = values.map((value) => this.at(value));
    this.standard = residuals.map(
      ({ truth, fullness, error }) => (error - curves[truth].bias(fullness)) / curves[truth].deviation(fullness),
    );
    const histogram = groupBy(this.standard, (z) => Math.round(20 * WIDER * Math.abs(z)) / 20);
    this.bins = [...histogram].map(([z, { length }]) => [z, length / (residuals.length + 1)]);
    // Five made-up windows stand for what the held-out ones were too few to show.
    this.bins.push([1, 4 / (residuals.length + 5)], [1e3, WILD_SHARE + 1 / (residuals.length + 5)]);
  }

  /** Below the shortest window that was held out, the variance grows as that of pure noise does. */
  at(value: number): NoiseCurve {
    const { lengths } = this;
    const curve = this.variances.map((row) => Math.log(interpolate(this.values, row, value)));
    const at = (length: number): number =>
      Math.exp((interpolate(lengths, curve, length) + Math.max(lengths[0] - length, 0)) / 2);
    const [full, leaning] = [at(0), interpolate(this.values, this.leanings, value)];
    // Each window asks several times in a row.
    const last = { fullness: 1, deviation: full };
    const deviation = (fullness: number): number => {
      if (fullness === 1) return full;
      if (fullness !== last.fullness) [last.fullness, last.deviation] = [fullness, at(Math.log(fullness))];
      return last.deviation;
    };
    return {
      deviation,
      bias: (fullness) => leaning * (deviation(fullness) - full),
      unchecked: (fullness) =>
        BLIND.share * Math.max(0, deviation(fullness) - Math.max(BLIND.grades * this.spacing, 2 * full)),
    };
  }

  /** An error as held-out windows had them, in deviations. */
  draw(random: Random): number {
    return this.standard[random.below(this.standard.length)];
  }

  /**
   * The factor θ at which E exp(θ·score) = 1 over the errors of good windows, in deviations. A sum of such scores then
   * ever reaches a height h with a chance under exp(−h) (Lundberg's bound), whatever the shape of the tails. The score
   * must be bounded, and `key` must tell it from all others.
   */
  decay(key: number, score: (z: number) => number): number {
    const known = this.decays.get(key);
    if (known !== undefined) return known;
    const terms = this.bins.flatMap(([z, share]) => [z, -z].map((side) => [score(side), share]));
    const total = sum(terms.map(([, share]) => share));
    let [low, high] = [0, 20];
    while (high - low > 1e-3) {
      const middle = (low + high) / 2;
      if (sum(terms.map(([value, share]) => share * Math.exp(middle * value))) < total) low = middle;
      else high = middle;
    }
    this.decays.set(key, low);
    return low;
  }
}
