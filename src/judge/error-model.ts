import { groupBy, range } from "../base/lists.js";
import { clamp, interpolate, mean, median, quantile, sum } from "../base/statistics.js";
import { spacingOf } from "../dataset/dataset.js";
import { student95, Z_95 } from "./normal.js";
import { LIMITS, PRIORS } from "./priors.js";
import { WindowNoise } from "./window-noise.js";
import { distinct, type KnownWindow, layersOf, type Window } from "./windows.js";

/** A held-out layer, or all of one grade in a build. `noise` is the variance from within it. */
interface Unit {
  truth: number;
  offset: number;
  noise: number;
}

/** What is known of the held-out windows beside their errors. */
interface Checks {
  /** For each grade, a variance that they cannot show. */
  unchecked: number[];
  /** What steady sensors add to the variance between builds. The sensor filter accounts for that. */
  ofSensors: number;
  /** Whether each build was held out of its own fit. */
  byBuilds: boolean;
}

function weightedMedian(values: readonly number[], weights: readonly number[]): number {
  let left = sum(weights) / 2;
  for (const index of range(values.length).sort((one, other) => values[one] - values[other])) {
    left -= weights[index];
    if (left <= 0) return values[index];
  }
  return NaN;
}

/** The variance between the units of a group that their own noise does not explain, in `scales` of each grade. */
function varianceWithin(
  groups: readonly Unit[][],
  scales: readonly number[] = [],
): Record<"variance" | "freedom", number> {
  const excesses = groups.map((group) => {
    const centre = mean(group.map(({ offset }) => offset));
    const excess = sum(group.map(({ offset, noise }) => (offset - centre) ** 2 - noise * (1 - 1 / group.length)));
    return excess / (scales[group[0].truth] ?? 1);
  });
  const freedom = sum(groups.map(({ length }) => length - 1));
  return { variance: Math.max(0, sum(excesses) / Math.max(freedom, 1)), freedom };
}

/** Some units of one grade as one. They scatter by `between` beyond their own noise. */
function joined(units: readonly Unit[], between: number): Unit {
  const noise = (mean(units.map((unit) => unit.noise)) + between) / units.length;
  return { truth: units[0].truth, offset: mean(units.map(({ offset }) => offset)), noise };
}

/**
 * How the reading errs along the curve, where no residual shows it: by a bias of the grade, and by three random parts,
 * the build's, the layer's and the window's own. Their variances are found by moments, from held-out windows.
 */
export class ErrorModel {
  readonly spacing: number;
  readonly noise: WindowNoise;
  /** The variance between builds that held-out ones showed. */
  readonly betweenBuilds: number = 0;
  /** For each grade, what its windows give on average. */
  private readonly centres: number[];
  /** A window counts as lying at most so far from its layer's median, so that a few wild ones cannot move the layer. */
  private readonly reach: number;
  /** For each grade, how far layers of it scatter, relative to the others. */
  private readonly scales: number[];
  private readonly layers: number = 0;
  private readonly builds: number[];

  /** `windows` are the usable held-out ones. */
  constructor(
    private readonly values: readonly number[],
    windows: readonly KnownWindow[],
    { unchecked, ofSensors, byBuilds }: Checks,
  ) {
    this.spacing = spacingOf(values);
    const held = layersOf(windows).map((all) => ({ ...all[0], all, own: distinct(all) }));
    const strays = held.flatMap(({ own }) => {
      const middle = median(own.map(({ value }) => value));
      return own.map(({ value }) => Math.abs(value - middle));
    });
    this.reach = Math.max(this.spacing, 2 * quantile(strays, 0.85) || 0);
    const centred = held.map((layer) => ({
      ...layer,
      ...this.robustMean(
        layer.own,
        layer.own.map(({ value }) => value),
        layer.own.map(({ fullness }) => fullness),
      ),
    }));
    const residuals = centred.flatMap(({ all, own, centre, truth }) =>
      (own.length > 1 ? all : []).map(({ value, fullness }) => ({
        truth,
        fullness,
        error: (value - centre) * Math.sqrt(own.length / (own.length - 1)),
        reach: this.reach / Math.sqrt(fullness),
      })),
    );
    this.noise = new WindowNoise(values, residuals, this.spacing);
    const deviations = values.map((value) => this.noise.at(value).deviation);
    const full = deviations.map((deviationOf) => deviationOf(1) ** 2);
    this.scales = full.map((variance) => (1 + variance / mean(full)) / 2);
    this.centres = [...values];
    this.builds = unchecked;
    if (held.length === 0) return;

    const layers = centred.map(({ truth, build, centre, own }) => {
      const noise = 1 / sum(own.map(({ fullness }) => 1 / deviations[truth](fullness) ** 2));
      return { truth, build, offset: centre - values[truth], noise };
    });
    const cells = [...groupBy(layers, ({ truth, build }) => `${truth} ${build}`).values()];
    // With one layer of each grade, layers cannot be told from the grades' biases, and are taken to explain them.
    this.layers = varianceWithin(cells.length === layers.length ? [layers] : cells, this.scales).variance;
    const units = cells.map((cell) => ({
      ...joined(cell, this.layers * this.scales[cell[0].truth]),
      build: cell[0].build,
    }));
    const byGrade = (some: readonly Unit[]): Unit[][] => [...groupBy(some, ({ truth }) => truth).values()];
    // What the grades of a build have in common cancels among the builds. The rest may pass for a grade's bias.
    const apart = [...groupBy(units, ({ build }) => build).values()].flatMap((own) => {
      const common = own.length > 1 ? mean(own.map(({ offset }) => offset)) : 0;
      return own.map((unit) => ({ ...unit, offset: unit.offset - common }));
    });
    const chance = varianceWithin(byGrade(apart)).variance;
    const unfitted = this.fitBias(byGrade(units).map((own) => joined(own, chance)));
    // The grades of one build err together, so only builds add degrees of freedom.
    const [within, builds] = [varianceWithin(byGrade(units)), new Set(layers.map(({ build }) => build)).size];
    const freedom = Math.min(within.freedom, builds - 1);
    // A held-out build draws the others' mean the opposite way, which a new one does not. It meets the error of that mean.
    const share = byBuilds && builds > 1 ? 1 / builds : 0;
    // Builds differ by no more than they err, which is the sharper estimate where the grades have no bias.
    const seen = Math.min((1 - share) * within.variance, mean(units.map(({ offset, noise }) => offset ** 2 - noise)));
    this.betweenBuilds = Math.max((1 - share ** 2) * seen - ofSensors, 0);
    // Few builds call for Student's wider interval. What is assumed may raise what was measured, and never lowers it.
    const measured = this.betweenBuilds * (student95(PRIORS.freedom + freedom) / Z_95) ** 2;
    this.builds = this.scales.map((scale, grade) => {
      const assumed = Math.max(
        this.layers * scale,
        PRIORS.buildShare ** 2 * full[grade],
        (PRIORS.leastError * this.spacing) ** 2,
      );
      const shrunk = (PRIORS.freedom * assumed + freedom * measured) / (PRIORS.freedom + freedom);
      return unchecked[grade] + unfitted[grade] + Math.max(shrunk, measured);
    });
  }

  /** The variance that all layers of a build share, at a composition. It is larger between two grades. */
  buildVariance(at: number): number {
    const { values } = this;
    const above = values.findIndex((value) => value > at);
    const [low, high] = [values[above - 1], values[above]];
    const between = above > 0 ? (4 * PRIORS.leastError * (at - low) * (high - at)) / (high - low) : 0;
    return interpolate(values, this.builds, at) + between ** 2;
  }

  layerVariance(at: number): number {
    return this.layers * interpolate(this.values, this.scales, at);
  }

  /** What windows of this composition read on average, less the composition. */
  bias(at: number): number {
    return interpolate(this.values, this.centres, at) - clamp(at, this.values[0], this.values[this.values.length - 1]);
  }

  /** The composition at which windows give `reading` on average. */
  unbiased(reading: number): number {
    const { centres, values } = this;
    const within = clamp(reading, centres[0], centres[centres.length - 1]);
    return interpolate(centres, values, within) + reading - within;
  }

  /** What some usable windows read, where their composition is about `at`, with each one's share in that. */
  read(windows: readonly Window[], at: number): Record<"value" | "noise" | "build", number> & { shares: number[] } {
    const { deviation, bias } = this.noise.at(at);
    const weights = windows.map(({ weight, inflation, fullness }) => weight / inflation / deviation(fullness) ** 2);
    const seen = windows.map(({ value, fullness }) => value - bias(fullness));
    const { centre, squares } = this.robustMean(windows, seen, weights);
    const total = sum(weights);
    const shares = weights.map((weight) => weight / total);
    const averaged = (of: (window: Window) => number): number => sum(windows.map((one, at) => shares[at] * of(one)));
    const wider = (squares + PRIORS.windows) / (sum(windows.map(({ weight }) => weight)) - 1 + PRIORS.windows);
    const inflation = averaged((window) => window.inflation);
    const ofShort = PRIORS.shortBias * averaged(({ fullness }) => deviation(fullness) - deviation(1));
    return {
      value: centre,
      noise: Math.max(wider, 1) / total + inflation * this.layerVariance(at),
      build: inflation * this.buildVariance(at) + ofShort ** 2,
      shares,
    };
  }

  /** Winsorised about the weighted median. */
  private robustMean(
    windows: readonly Window[],
    seen: number[],
    weights: number[],
  ): { centre: number; squares: number } {
    const middle = weightedMedian(seen, weights);
    const tamed = windows.map(({ fullness, inflation }, at) => {
      const reach = this.reach * Math.sqrt(inflation / fullness);
      return clamp(seen[at] - middle, -reach, reach);
    });
    const centre = sum(tamed.map((value, at) => value * weights[at])) / sum(weights);
    return { centre: middle + centre, squares: sum(tamed.map((value, at) => (value - centre) ** 2 * weights[at])) };
  }

  /** Takes each grade's mean offset for its bias, less what may be chance. Gives the variance of what is then left of each. */
  private fitBias(grades: readonly Unit[]): number[] {
    const { values } = this;
    // So small a bias keeps the grades' readings in their order.
    const most =
      LIMITS.contrast * Math.min(...values.slice(1).map((value, below) => value - values[below] || Infinity));
    const seen = mean(grades.map(({ offset, noise }) => offset ** 2 - noise));
    const between = Math.max(seen, (PRIORS.leastError * this.spacing) ** 2);
    const left = values.map(() => between);
    for (const { truth, offset, noise } of grades) {
      const shrunk = (offset * between) / (between + noise);
      const bias = clamp(shrunk, -most, most);
      this.centres[truth] += bias;
      left[truth] = (noise * between) / (between + noise) + (shrunk - bias) ** 2;
    }
    return left;
  }
}
