import { groupBy } from "../base/lists.js";
import type { Random } from "../base/random.js";
import { clamp, interpolate, mean, sum } from "../base/statistics.js";
import { PRIORS } from "./priors.js";

/** How far a held-out window lies from the mean of its layer. Beyond `reach`, it counts as wild. */
export interface Residual {
  truth: number;
  fullness: number;
  error: number;
  reach: number;
}

/** How a window of one composition errs, by its fullness. `bias` is beside that of a full one. */
export interface NoiseCurve {
  deviation(fullness: number): number;
  bias(fullness: number): number;
}

const tamed = ({ error, reach }: Residual): number => clamp(error, -reach, reach);

/** The mean of some values, with `PRIORS.windows` more that are `usual`. */
const shrunk = (values: readonly number[], usual: number): number =>
  (sum(values) + PRIORS.windows * usual) / (values.length + PRIORS.windows);

/** The scatter of single windows, by composition and by length, and the shape of its tails. */
export class WindowNoise {
  /** The logarithm of the fullness of each measured octave of lengths, and its variance and bias at each grade. */
  private readonly lengths: number[];
  private readonly variances: number[][];
  private readonly biases: number[][];
  /** Each residual in its own deviations, and their histogram. */
  private readonly standard: number[];
  private readonly bins: [number, number][];
  private readonly decays = new Map<number, number>();

  constructor(
    private readonly values: readonly number[],
    residuals: readonly Residual[],
    spacing: number,
  ) {
    const octaves = [...groupBy(residuals, ({ fullness }) => Math.floor(Math.log2(fullness))).entries()]
      .sort(([one], [other]) => one - other)
      .map(([, own]) => own);
    const measured = octaves.filter(({ length }) => length >= PRIORS.windows);
    const groups = measured.length > 0 ? measured : [[...residuals]];
    const cells = groups.map((own) => values.map((_, grade) => own.filter(({ truth }) => truth === grade)));
    const overall = groups.map((own) =>
      own.length > 0 ? mean(own.map((one) => tamed(one) ** 2)) : (spacing / 3) ** 2,
    );
    const ratios = cells.map((row, octave) =>
      row.map((own) => own.map((one) => tamed(one) ** 2 / overall[octave] || 0)),
    );
    const ofGrades = values.map((_, grade) =>
      shrunk(
        ratios.flatMap((row) => row[grade]),
        1,
      ),
    );
    this.lengths = groups.map((own) => mean(own.map(({ fullness }) => Math.log(fullness))) || 0);
    this.variances = ratios.map((row, octave) =>
      row.map((own, grade) =>
        Math.max(shrunk(own, ofGrades[grade]) * overall[octave], ((PRIORS.leastError * spacing) / 2) ** 2),
      ),
    );
    this.biases = cells.map((row) => row.map((own) => shrunk(own.map(tamed), 0)));
    const curves = values.map((value) => this.at(value));
    this.standard = residuals.map(
      ({ truth, fullness, error }) => (error - curves[truth].bias(fullness)) / curves[truth].deviation(fullness),
    );
    const histogram = groupBy(this.standard, (z) => Math.round(20 * Math.sqrt(PRIORS.wider) * Math.abs(z)) / 20);
    this.bins = [...histogram].map(([z, { length }]) => [z, length / (residuals.length + 1)]);
    // Made-up windows stand for the wild ones that the held-out ones were too few to show.
    this.bins.push([1, 4 / (residuals.length + 5)], [1e3, 1 / 1000 + 1 / (residuals.length + 5)]);
  }

  /** Below the shortest window that was held out, the variance grows as that of pure noise does. */
  at(value: number): NoiseCurve {
    const { lengths, values } = this;
    const logs = this.variances.map((row) => Math.log(interpolate(values, row, value)));
    const biases = this.biases.map((row) => interpolate(values, row, value));
    // Each window asks many times, and full ones and tails of one length come by turns.
    const known = new Map<number, [number, number]>();
    const at = (fullness: number): [number, number] => {
      let found = known.get(fullness);
      if (found) return found;
      const length = Math.log(fullness);
      const variance = interpolate(lengths, logs, length) + Math.max(lengths[0] - length, 0);
      found = [Math.exp(variance / 2), interpolate(lengths, biases, length)];
      known.set(fullness, found);
      return found;
    };
    return { deviation: (fullness) => at(fullness)[0], bias: (fullness) => at(fullness)[1] };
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
