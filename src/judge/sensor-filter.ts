// A multiple-model Kalman filter of the second order, GPB2 (Bar-Shalom, Li and Kirubarajan, Estimation with Applications to
// Tracking and Navigation, 2001, 11.6). A mode is the set of directions that have changed since calibration.
import { groupBy, range } from "../base/lists.js";
import { sum } from "../base/statistics.js";
import { addScaled, difference, dot, Symmetric } from "../model/algebra.js";
import { type SensorEvidence, whitened } from "../model/measurement/evidence.js";

export interface FilterPriors {
  /** The deviation of each change, while its sensor is steady and once it has changed. */
  directions: readonly { steady: number; changed: number }[];
  /** The covariance of what a build's own state makes of the changes, though no sensor has moved. */
  build: Symmetric;
  /** That a direction has changed before the first layer, and that it steps before each later one. */
  chance: { first: number; later: number };
  /** The share of its deviation by which a changed direction moves in a layer. */
  creep: number;
}

/** The state is the changes, and then the build's. The layers show only their sum. */
interface Hypothesis {
  /** One bit a direction. */
  mode: number;
  logWeight: number;
  mean: Float64Array;
  covariance: Symmetric;
}

/** What is known of the sensors. The weights add up to 1. */
export type Belief = readonly (Hypothesis & { weight: number })[];

/** Less likely modes cannot move a probability by a thousandth. A step brings them back. */
const MOST_HYPOTHESES = 16;
const NEGLIGIBLE = Math.log(1e-6);

/** Kalman's update, one measurement at a time. */
function updated(prior: Hypothesis, values: readonly number[], rows: readonly Float64Array[]): Hypothesis {
  const mean = prior.mean.slice();
  const covariance = prior.covariance.copy();
  const gain = new Float64Array(mean.length);
  let surprise = 0;
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at];
    covariance.times(row, gain);
    const innovation = values[at] - dot(row, mean);
    const variance = dot(row, gain) + 1;
    addScaled(mean, gain, innovation / variance);
    covariance.addOuter(gain, -1 / variance);
    surprise += (innovation ** 2 / variance + Math.log(variance)) / 2;
  }
  return { mode: prior.mode, logWeight: prior.logWeight - surprise, mean, covariance };
}

/** One Gaussian for each mode, with the moments of all that lead to it. */
function merged(hypotheses: readonly Hypothesis[]): Belief {
  const best = Math.max(...hypotheses.map(({ logWeight }) => logWeight));
  const total = sum(hypotheses.map(({ logWeight }) => Math.exp(logWeight - best)));
  return [...groupBy(hypotheses, ({ mode }) => mode)].flatMap(([mode, same]) => {
    const weights = same.map(({ logWeight }) => Math.exp(logWeight - best) / total);
    const [weight, size] = [sum(weights), same[0].mean.length];
    if (weight === 0) return [];
    const [mean, covariance] = [new Float64Array(size), new Symmetric(size)];
    for (const [at, one] of same.entries()) addScaled(mean, one.mean, weights[at] / weight);
    for (const [at, one] of same.entries()) {
      addScaled(covariance.values, one.covariance.values, weights[at] / weight);
      covariance.addOuter(difference(one.mean, mean), weights[at] / weight);
    }
    return { mode, weight, logWeight: Math.log(weight), mean, covariance };
  });
}

/** Follows the sensors' changes through a build, from the part of the signals that no composition can explain. */
export class SensorFilter {
  /** After the latest layer. */
  belief: Belief;
  private readonly first: Belief;
  /** A layer is looked at before it counts, which need not be worked out twice. */
  private readonly tried = new WeakMap<number[], Belief[]>();

  constructor(private readonly priors: FilterPriors) {
    const { directions, build } = priors;
    const size = directions.length;
    const covariance = new Symmetric(2 * size).addDiagonal((at) => (directions[at]?.steady ?? 0) ** 2);
    for (const row of range(size))
      covariance.values.set(build.values.subarray(row * size, (row + 1) * size), (size + row) * 2 * size + size);
    this.belief = [{ mode: 0, weight: 1, logWeight: 0, mean: new Float64Array(2 * size), covariance }];
    this.first = this.belief;
  }

  update(evidence: SensorEvidence): Belief {
    const [before, after] = this.tried.get(evidence.scores) ?? [];
    this.belief = before === this.belief && after ? after : this.after(evidence);
    return this.belief;
  }

  /** What would be known after one more layer. */
  after(evidence: SensorEvidence, before: Belief = this.belief): Belief {
    const { directions, chance, creep } = this.priors;
    const { values, rows } = whitened(evidence);
    const both = rows.map((row) => new Float64Array([...row, ...row]));
    const step = before === this.first ? chance.first : chance.later;
    const tried = (prior: Hypothesis): Record<"prior" | "posterior", Hypothesis> => ({
      prior,
      posterior: updated(prior, values, both),
    });

    // Predict: what has changed goes on creeping.
    let branches = before.map((one) => {
      const moves = (at: number): number =>
        at < directions.length && one.mode & (1 << at) ? creep * directions[at].changed : 0;
      return tried({ ...one, covariance: one.covariance.copy().addDiagonal((at) => moves(at) ** 2) });
    });
    // Branch: each direction may step. The layer weighs every branch, and the likeliest are kept.
    for (const [direction, { changed }] of directions.entries()) {
      const stepped = branches.map(({ prior }) =>
        tried({
          mode: prior.mode | (1 << direction),
          logWeight: prior.logWeight + Math.log(step / (1 - step)),
          mean: prior.mean,
          covariance: prior.covariance.copy().addDiagonal((at) => (at === direction ? changed ** 2 : 0)),
        }),
      );
      branches = [...branches, ...stepped]
        .sort((one, other) => other.posterior.logWeight - one.posterior.logWeight)
        .filter(
          ({ posterior }, rank, [best]) =>
            rank < MOST_HYPOTHESES && posterior.logWeight - best.posterior.logWeight > NEGLIGIBLE,
        );
    }
    const belief = merged(branches.map(({ posterior }) => posterior));
    this.tried.set(evidence.scores, [before, belief]);
    return belief;
  }
}

export function meanState(belief: Belief): Float64Array {
  return belief.reduce(
    (total, { mean, weight }) => addScaled(total, mean, weight),
    new Float64Array(belief[0].mean.length),
  );
}

/** The probability that this direction has changed. */
export function chanceOfChange(belief: Belief, direction: number): number {
  return sum(belief.map(({ mode, weight }) => (mode & (1 << direction) ? weight : 0)));
}
