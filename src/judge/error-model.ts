import { groupBy, range } from "../base/lists.js";
import { clamp, mean, median, quantile, sum } from "../base/statistics.js";
import { spacingOf } from "../dataset/dataset.js";
import { distinct, type KnownObservation, layersOf, type Observation } from "./observation.js";
import { student95 } from "./quantiles.js";
import { interpolate, WindowNoise } from "./window-noise.js";

/** What the windows of a layer, or of a few layers, read together. */
export interface Estimate {
  value: number;
  /** The variance from the windows, and that from the layers. Both shrink as layers are pooled. */
  windowVariance: number;
  layerVariance: number;
  /** A deviation that comes from very short windows, and does not shrink. */
  unchecked: number;
  windows: number;
  /** The same with the sensors' gain and tilt ignored, where the model can read so. */
  steady?: Estimate;
}

export const noiseOf = (estimate: Estimate): number => estimate.windowVariance + estimate.layerVariance;

/** What some layers read together. */
export function joined(estimates: readonly Estimate[]): Estimate {
  const precision = sum(estimates.map((one) => 1 / noiseOf(one)));
  const weighted = (of: (one: Estimate) => number, power: number): number =>
    sum(estimates.map((one) => of(one) / (noiseOf(one) * precision) ** power));
  return {
    value: weighted((one) => one.value, 1),
    windowVariance: weighted((one) => one.windowVariance, 2),
    layerVariance: weighted((one) => one.layerVariance, 2),
    unchecked: weighted((one) => one.unchecked, 1),
    windows: sum(estimates.map(({ windows }) => windows)),
    steady: estimates[0].steady && joined(estimates.flatMap(({ steady }) => steady ?? [])),
  };
}

/** A held-out layer, or all of one grade in a build. `noise` is the variance from within it. */
interface Unit {
  truth: number;
  offset: number;
  noise: number;
}

/** A scatter that is known beforehand counts as so many windows against one that is seen. */
const PRIOR_WINDOWS = 20;
/**
 * Builds are taken to differ as held-out layers do, and at least by these shares of a window's deviation and of a grade.
 * Against what held-out builds show, that counts as so many degrees of freedom.
 */
const ASSUMED_BUILD = { window: 0.22, grade: 0.04, freedom: 5 };
/** A fit absorbs most of its layers' chance, so what is left is more often bias than it looks: this share of a grade. */
const LEAST_BIAS = 0.04;

function weightedMedian(values: readonly number[], weights: readonly number[]): number {
  let left = sum(weights) / 2;
  const order = range(values.length).sort((one, other) => values[one] - values[other]);
  for (const index of order) {
    left -= weights[index];
    if (left <= 0) return values[index];
  }
  return NaN;
}

export interface ErrorSource {
  /** The values of the grades. */
  values: readonly number[];
  /** The usable held-out windows. With `byBuilds`, their builds were not trained on. */
  windows: readonly KnownObservation[];
  byBuilds: boolean;
  /** A variance that held-out windows cannot show. */
  unchecked: number;
}

/**
 * How one quantity of a window errs. The error is the sum of a bias of the grade and three random parts: the build's,
 * the layer's and the window's own. All are smaller at grades that the model reads sharply.
 */
export class ErrorModel {
  readonly spacing: number;
  readonly noise: WindowNoise;
  /** For each grade, what its windows give on average. */
  readonly centres: number[];
  private readonly values: readonly number[];
  private readonly ideal: readonly number[];
  /** A window counts as lying at most so far from its layer's median, so that a few wild ones cannot move the layer. */
  private readonly reach: number;
  /** For each grade, how far layers and builds of it scatter, relative to the others. */
  private readonly scales: number[];
  private readonly layers: number = 0;
  private readonly builds: number[];
  /** The degrees of freedom of those. */
  private readonly freedom: number = 2;

  /** `ideal` is what the quantity should be at each grade. Its bias is taken to be `mostBias` at most. */
  constructor(
    { values, windows, byBuilds, unchecked }: ErrorSource,
    private readonly quantity: (window: Observation) => number,
    ideal: readonly number[],
    mostBias = Infinity,
  ) {
    this.values = values;
    this.ideal = ideal;
    this.spacing = spacingOf(values);
    const held = layersOf(windows).map((all) => ({ ...all[0], all, own: distinct(all) }));
    const strays = held.flatMap(({ own }) => {
      const middle = median(own.map(quantity));
      return own.map((window) => Math.abs(quantity(window) - middle));
    });
    this.reach = Math.max(this.spacing, 2 * quantile(strays, 0.85) || 0);
    const centred = held.map((layer) => ({ ...layer, ...this.pool(layer.own, quantity, ({ fullness }) => fullness) }));
    const residuals = centred.flatMap(({ all, own, centre, truth }) =>
      (own.length > 1 ? all : []).map((window) => ({
        truth,
        fullness: window.fullness,
        error: (quantity(window) - centre) * Math.sqrt(own.length / (own.length - 1)),
        reach: this.reachOf(window),
      })),
    );
    this.noise = new WindowNoise(values, residuals, this.spacing);
    const deviations = values.map((value) => this.noise.at(value).deviation);
    const full = deviations.map((deviationOf) => deviationOf(1) ** 2);
    this.scales = full.map((variance) => (1 + variance / mean(full)) / 2);
    this.centres = [...ideal];
    this.builds = full.map(() => unchecked);
    if (held.length === 0) return;

    const layers = centred.map(({ truth, build, centre, own }) => {
      const noise = 1 / sum(own.map(({ fullness }) => 1 / deviations[truth](fullness) ** 2));
      return { truth, build, offset: centre - ideal[truth], noise };
    });
    const cells = [...groupBy(layers, ({ truth, build }) => `${truth} ${build}`).values()];
    // With one layer of each grade, layers cannot be told from the grades' biases, and are taken to explain them.
    const isLone = cells.length === layers.length;
    const ofLayers = this.varianceWithin(isLone ? [layers] : cells);
    this.layers = ofLayers.variance;
    const grades = [
      ...groupBy(
        cells.map((cell) => this.joined(cell)),
        ({ truth }) => truth,
      ).values(),
    ];
    // An error on a build that was left out of K holds the offset of the others too; one on a new build holds that of all.
    const ofBuilds = this.varianceWithin(grades, (K) => ((K + 1) / K) * (byBuilds ? ((K - 1) / K) ** 2 : 1));
    // The grades of one build share its gains and levels, so they are worth fewer than their number.
    const seen = ofBuilds.freedom / 2;
    const unfitted = this.fitBias(
      grades.map((own) => this.joined(own, 0)),
      mostBias,
    );
    this.builds = this.scales.map((scale, grade) => {
      const { window, grade: share, freedom } = ASSUMED_BUILD;
      const assumed = Math.max(this.layers * scale, window ** 2 * full[grade], (share * this.spacing) ** 2);
      return unchecked + unfitted[grade] + (freedom * assumed + seen * ofBuilds.variance * scale) / (freedom + seen);
    });
    this.freedom = Math.max(2, ofLayers.freedom + seen);
  }

  /** The variance that all layers of a build share, at a composition. No number of layers shrinks it. */
  buildVariance(at: number): number {
    return interpolate(this.values, this.builds, at);
  }

  bias(at: number): number {
    return interpolate(this.values, this.centres, at) - interpolate(this.values, this.ideal, at);
  }

  layerVariance(at: number): number {
    return this.layers * interpolate(this.values, this.scales, at);
  }

  /** Half the 95 % interval of a reading whose own variance is `noise`. */
  margin(at: number, noise: number): number {
    return student95(this.freedom) * Math.sqrt(this.buildVariance(at) + noise);
  }

  /** What the usable windows of a layer give, where its composition is about `at`. There is at least one. */
  estimate(windows: readonly Observation[], at: number): Estimate {
    const { deviation, bias, unchecked } = this.noise.at(at);
    const weigh = (window: Observation): number => window.worth / deviation(window.fullness) ** 2;
    const { centre, weight, squares } = this.pool(
      windows,
      (window) => this.quantity(window) - bias(window.fullness),
      weigh,
    );
    const wider = (squares + PRIOR_WINDOWS) / (sum(windows.map(({ worth }) => worth)) - 1 + PRIOR_WINDOWS);
    return {
      value: centre,
      windowVariance: Math.max(wider, 1) / weight,
      layerVariance: this.layerVariance(at),
      unchecked: sum(windows.map((window) => weigh(window) * unchecked(window.fullness))) / weight,
      windows: windows.length,
    };
  }

  /** The same, less its bias at that composition. */
  unbiased(windows: readonly Observation[], at: number): Estimate {
    const estimate = this.estimate(windows, at);
    return { ...estimate, value: estimate.value - this.bias(at) };
  }

  private reachOf({ fullness }: Observation): number {
    return this.reach / Math.sqrt(fullness);
  }

  private pool(
    windows: readonly Observation[],
    read: (window: Observation) => number,
    weigh: (window: Observation) => number,
  ): Record<"centre" | "weight" | "squares", number> {
    const seen = windows.map(read);
    const weights = windows.map(weigh);
    const middle = weightedMedian(seen, weights);
    const tamed = windows.map((window, at) => clamp(seen[at] - middle, -this.reachOf(window), this.reachOf(window)));
    const weight = sum(weights);
    const centre = sum(tamed.map((value, at) => value * weights[at])) / weight;
    const squares = sum(tamed.map((value, at) => (value - centre) ** 2 * weights[at]));
    return { centre: middle + centre, weight, squares };
  }

  /** The variance between the units of a group that their own noise does not explain, times a factor for its size. */
  private varianceWithin(
    groups: readonly Unit[][],
    factor = (_units: number): number => 1,
  ): Record<"variance" | "freedom", number> {
    const excesses = groups.map((group) => {
      const centre = mean(group.map(({ offset }) => offset));
      const excess = sum(group.map(({ offset, noise }) => (offset - centre) ** 2 - noise * (1 - 1 / group.length)));
      return (excess * factor(group.length)) / this.scales[group[0].truth];
    });
    const freedom = sum(groups.map(({ length }) => length - 1));
    return { variance: Math.max(0, sum(excesses) / Math.max(freedom, 1)), freedom };
  }

  /** Some units of one grade as one. They scatter by `between` beyond their own noise. */
  private joined(units: readonly Unit[], between = this.layers): Unit {
    const { truth } = units[0];
    const noise = (mean(units.map((unit) => unit.noise)) + between * this.scales[truth]) / units.length;
    return { truth, offset: mean(units.map(({ offset }) => offset)), noise };
  }

  /**
   * Takes each grade's mean offset for its bias, less what may be chance. Gives the variance of what is then left of
   * each bias.
   */
  private fitBias(grades: readonly Unit[], mostBias: number): number[] {
    const seen = mean(grades.map(({ offset, noise }) => offset ** 2 - noise));
    const between = Math.max(seen, (LEAST_BIAS * this.spacing) ** 2);
    const left = this.centres.map(() => between);
    for (const { truth, offset, noise } of grades) {
      const shrunk = (offset * between) / (between + noise);
      const bias = clamp(shrunk, -mostBias, mostBias);
      this.centres[truth] += bias;
      left[truth] = (noise * between) / (between + noise) + (shrunk - bias) ** 2;
    }
    return left;
  }
}
