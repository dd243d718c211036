// Laser time at a reference is tested by Hotelling's statistic, twice. Its distance from the reference must allow for how
// builds differ. Its distance from the layers before it need not, so a step within a build is found far sooner.

import { groupBy, range } from "../base/lists.js";
import { argmax, sum } from "../base/statistics.js";
import { addScaled, difference, dot, meanOf, rowsOf, Symmetric, type Vector } from "../model/algebra.js";
import { BandLayout } from "../model/fusion/band-features.js";
import type { ReferenceFit, Scale } from "../model/fusion/fusion-model.js";
import { scaleOf } from "../model/fusion/scales.js";
import { independentRuns, narrowPart, SLACK_WEIGHT } from "../model/measurement/reference.js";
import type { WindowResult } from "../model/scoring/window-result.js";
import type { PartObservation, ReferenceMean } from "../verdict/observation.js";
import type { Budget } from "./budget.js";
import { rounded } from "./estimator.js";
import { normalQuantile } from "./normal.js";
import { BUDGET, LIMITS, PRIORS } from "./priors.js";

type FeaturedWindow = WindowResult & { features: Float32Array };

/** What one part shows at one reference. */
export interface Comparison {
  /** The windows that depart, and from what. */
  found?: { windows: WindowResult[]; from: "reference" | "build" };
  /** Whether the layers before it are now seen to depart. */
  holdsEarlier: boolean;
  means: ReferenceMean[];
}

/** A mean of tracks. Its covariance is `noise` on each axis, and `share` of a layer's. */
interface Level {
  centre: Vector;
  noise: number;
  share: number;
  /** What the sensors may have added to it. A distance along these counts for little. */
  slack?: number[][];
}

/** What the laser time that is measured has shown of the sensors. */
export interface SensorsSeen {
  /** In the units of each direction. */
  changes: Vector;
  hasBackground: boolean;
}

/** Windows of one length are tested if they hold this share of the laser time. */
const LEAST_SHARE = 1 / 4;
/** A stretch is tested by itself if it has so many tracks. */
const FEWEST_TRACKS = 8;
/** A run of layers is young up to this length. */
const YOUNG = 8;
/** A background may be so many times the gas that is always allowed for. */
const LOUDER = 4;
/** In variances of a window. */
const NEGLIGIBLE = 0.01;
/** A build is offset once, however many layers it has. */
const BUILD_DEVIATIONS = -normalQuantile(BUDGET.goodBuildHeld / 5);

/** In deviations. Beside laser time that is mostly measured, a reference is one test of many. */
export function rarityOf(isMinor: boolean, budget: Budget): number {
  return (isMinor ? budget.doubt : budget.reference).deviations;
}

/** The quantile of chi-square at so many deviations of a normal, after Wilson and Hilferty. */
function chiSquare(freedom: number, deviations: number): number {
  const variance = 2 / (9 * freedom);
  return freedom * (1 - variance + deviations * Math.sqrt(variance)) ** 3;
}

/** The squared distance of a level from the reference, or from the level `before`, as a share of its limit. */
function excessOf({ layer, build }: ReferenceFit, level: Level, deviations: number, before?: Level): number {
  const { length } = level.centre;
  const [limit, share] = [chiSquare(length, deviations), level.share + (before?.share ?? 0)];
  const ofBuild = before ? 0 : chiSquare(length, BUILD_DEVIATIONS) / limit;
  const covariance = new Symmetric(
    length,
    Float64Array.from(layer, (value, at) => share * value + ofBuild * build[at]),
  );
  for (const direction of [...(level.slack ?? []), ...(before?.slack ?? [])])
    covariance.addOuter(direction, SLACK_WEIGHT);
  const gap = before ? difference(level.centre, before.centre) : level.centre;
  return (
    dot(
      gap,
      covariance
        .addDiagonal(() => level.noise + (before?.noise ?? 0))
        .cholesky()
        .solve(gap),
    ) /
    limit /
    PRIORS.wider
  );
}

/** A reference cannot tell a changed sensor from another powder, so it allows just for what other laser time has shown. */
function slackOf(
  scale: Scale,
  features: Vector,
  sensors: number,
  { changes, hasBackground }: SensorsSeen,
): Pick<ReferenceMean, "slack"> {
  const { reader, directions, noises } = scale.reference as ReferenceFit;
  const rows = rowsOf(reader, features.length);
  const shift = rowsOf(directions, rows.length).reduce(
    (total, row, at) => addScaled(total, row, changes[at] ?? 0),
    new Float64Array(rows.length),
  );
  const narrow = hasBackground && narrowPart(features, new BandLayout(scale.shortest, sensors));
  const all = [
    shift,
    ...(narrow
      ? [
          Float64Array.from(rows, (row) => dot(row, narrow)),
          ...rowsOf(noises, rows.length).map((noise) => noise.map((value) => LOUDER * value)),
        ]
      : []),
  ];
  const slack = all.filter((direction) => dot(direction, direction) > NEGLIGIBLE).map(recorded);
  return slack.length > 0 ? { slack } : {};
}

const recorded = (point: ArrayLike<number>): number[] => Array.from(point, (value) => Number(value.toFixed(3)));

function levelOf(points: readonly Vector[]): Level {
  const [centre, { length }] = [meanOf(points), points];
  const squares = (sum(points.map((point) => dot(point, point))) - length * dot(centre, centre)) / centre.length;
  // One track more, of the variance in training, keeps a few from seeming alike. Few also have heavier tails than a normal.
  return { centre, noise: ((squares + 1) / length ** 2) * (1 + 2 / length), share: 1 };
}

/** Kalman's update of a level that may wander, as it does with the heat of a tall build. */
function updated(before: Level, { centre, noise, slack }: Omit<Level, "share">, { layer }: ReferenceFit): Level {
  const even = Math.min(...range(centre.length).map((at) => layer[at * (centre.length + 1)]));
  const prior = before.noise + before.share * even;
  const gain = Math.max(prior / (prior + noise + even), 1 / LIMITS.wait);
  return {
    centre: addScaled(Float64Array.from(before.centre), difference(centre, before.centre), gain),
    noise: gain ** 2 * noise + (1 - gain) ** 2 * before.noise,
    share: gain ** 2 + (1 - gain) ** 2 * before.share,
    slack: slack ?? before.slack,
  };
}

function levelOver(layers: readonly Level[], reference: ReferenceFit): Level {
  return layers.reduce((before, level) => updated(before, level, reference));
}

/** The layer that lies furthest from the others, if that is a step. */
function oddOneOut<Layer extends Level>(
  layers: readonly Layer[],
  reference: ReferenceFit,
  deviations: number,
): Layer | undefined {
  const excesses = layers.map((own) =>
    excessOf(
      reference,
      own,
      deviations,
      levelOver(
        layers.filter((other) => other !== own),
        reference,
      ),
    ),
  );
  return Math.max(...excesses) > 1 ? layers[argmax(excesses)] : undefined;
}

/** Halves, quarters and so on of some tracks, which overlap by half. */
function stretchesOf(tracks: number): [from: number, to: number][] {
  const sizes = range(6).map((halvings) => Math.ceil(tracks / 2 ** (halvings + 1)));
  return sizes
    .filter((size) => size >= FEWEST_TRACKS)
    .flatMap((size) => {
      const steps = Math.ceil((2 * (tracks - size)) / size);
      return range(steps + 1).map((step): [number, number] => {
        const from = Math.round((step * (tracks - size)) / steps);
        return [from, from + size];
      });
    });
}

/** Compares one part's laser time with its references. Comparing changes nothing: only `add` makes a layer count. */
export class References {
  /** By set and scale, where the layers that matched lay, and the latest of them. */
  private readonly runs = new Map<string, { set: number; level: Level; layers: (Level & { layer: number })[] }>();

  constructor(
    private readonly scalesOf: (set: number) => readonly Scale[],
    private readonly sensors: number,
  ) {}

  /** `deviations` is how rare a whole layer's distance must be. */
  compare(
    set: number,
    windows: readonly FeaturedWindow[],
    deviations: number,
    { doubt }: Budget,
    seen: SensorsSeen,
  ): Comparison {
    const scales = this.scalesOf(set);
    const samplesIn = (some: readonly WindowResult[]): number => sum(some.map(({ length }) => length));
    const byScale = [...groupBy(windows, ({ length }) => scaleOf(scales, length))];
    const most = Math.max(...byScale.map(([, own]) => samplesIn(own)));
    const comparison: Comparison = { holdsEarlier: false, means: [] };
    for (const [scale, own] of byScale.filter(
      ([, some]) => samplesIn(some) >= Math.min(LEAST_SHARE * samplesIn(windows), most),
    )) {
      const { reference, centre } = scales[scale];
      if (!reference) continue;
      const [runs, reader] = [independentRuns(own), rowsOf(reference.reader, centre.length)];
      const means = runs.map((run) => meanOf(run.map(({ features }) => features)));
      const points = means.map((mean) => Float64Array.from(reader, (row) => dot(row, mean)));
      const slack = slackOf(scales[scale], meanOf(means), this.sensors, seen);
      const [level, before] = [{ ...levelOf(points), ...slack }, this.runs.get(`${set} ${scale}`)?.level];
      const isStep = before !== undefined && excessOf(reference, level, deviations, before) > 1;
      const isOff = excessOf(reference, level, deviations) > 1;
      // Of the two sides of a step, that which lies further from the reference departs.
      const isRestart =
        isStep &&
        !isOff &&
        excessOf(reference, level, deviations) < excessOf(reference, { ...level, centre: before.centre }, deviations);
      // An offset that is too small to see in one layer is there in each.
      const isLasting =
        before !== undefined && !isStep && excessOf(reference, updated(before, level, reference), deviations) > 1;
      comparison.holdsEarlier ||= isRestart || isLasting;
      comparison.means.push({
        set,
        scale,
        centre: recorded(level.centre),
        ...slack,
        noise: rounded(level.noise),
        ...(isRestart && { isRestart }),
      });
      if (isOff || isLasting || (isStep && !isRestart))
        comparison.found = { windows: [...windows], from: isStep ? "build" : "reference" };
      if (comparison.found) continue;

      // Each stretch is one more chance of a false finding.
      const stretches = stretchesOf(points.length);
      const rare = Math.sqrt(doubt.deviations ** 2 + 2 * Math.log(stretches.length));
      const excesses = stretches.map(([from, to]) =>
        excessOf(reference, { ...levelOf(points.slice(from, to)), ...slack }, rare, isRestart ? undefined : before),
      );
      const worst = Math.max(...excesses) > 1 && stretches[argmax(excesses)];
      if (worst)
        comparison.found = { windows: runs.slice(...worst).flat(), from: before && !isRestart ? "build" : "reference" };
    }
    return comparison;
  }

  /** Gives the earlier layers that are now seen to depart, each with its set. */
  add(
    { facts: { layer }, references = [], holdsEarlier = [] }: PartObservation,
    deviations: number,
  ): { layer: number; set: number }[] {
    const held = [...this.runs.values()].flatMap(({ set, layers }) =>
      holdsEarlier.includes(set) ? layers.map((one) => ({ layer: one.layer, set })) : [],
    );
    for (const { set, scale, noise, isRestart, centre, slack } of references) {
      const [key, reference] = [`${set} ${scale}`, this.scalesOf(set)[scale].reference as ReferenceFit];
      const [own, before] = [
        { layer, centre: Float64Array.from(centre), noise, share: 1, slack },
        isRestart ? undefined : this.runs.get(key),
      ];
      const layers = [...(before?.layers.slice(-LIMITS.wait) ?? []), own];
      // The first few layers had little to be compared with, so each is tested again against the others.
      const odd = layers.length > 2 && layers.length <= YOUNG ? oddOneOut(layers, reference, deviations) : undefined;
      const kept = layers.filter((one) => one !== odd);
      if (odd) held.push({ layer: odd.layer, set });
      this.runs.set(key, {
        set,
        layers: kept,
        level: before && !odd ? updated(before.level, own, reference) : levelOver(kept, reference),
      });
    }
    return held;
  }
}
