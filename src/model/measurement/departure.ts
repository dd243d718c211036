// How far some windows lie from a reference: a parameter set that was calibrated with one grade. No curve says in which
// direction another powder would move them, so every direction counts.
import { batches, groupBy } from "../../base/lists.js";
import { sum } from "../../base/statistics.js";
import { addScaled, dot, meanOf, type Vector } from "../algebra.js";
import type { ReferenceErrors } from "../fusion/fusion-model.js";
import type { ScaleModel } from "./scale-model.js";

/** Windows of a track that lie further apart than so many share nothing, as the melt pool has moved on. */
export const TRACK_WINDOWS = 8;

/** The whitened mean of each track, or of each stretch of a long one. Their errors are independent. */
export function trackMeans<Window extends { track: number; features: Float32Array }>(
  windows: readonly Window[],
  model: ScaleModel,
): { mean: Float64Array; windows: Window[] }[] {
  return [...groupBy(windows, ({ track }) => track).values()]
    .flatMap((own) => batches(own, TRACK_WINDOWS))
    .map((own) => ({
      mean: model.whiten(addScaled(meanOf(own.map(({ features }) => features)), model.origin, -1)),
      windows: own,
    }));
}

export interface Spread {
  centre: Float64Array;
  /** The squared length that noise gives the centre on average. */
  noise: number;
}

/** Of two points or more. */
export function spreadOf(points: readonly Vector[]): Spread {
  const centre = meanOf(points);
  const squares = sum(points.map((point) => dot(point, point))) - points.length * dot(centre, centre);
  return { centre, noise: Math.max(squares, 0) / (points.length * (points.length - 1)) };
}

/** From held-out layers, each with its build and the model of its fold. */
export function referenceErrors(
  layers: readonly { windows: Parameters<typeof trackMeans>[0]; model: ScaleModel; build: number }[],
  acrossBuilds: boolean,
): ReferenceErrors {
  const seen = layers.flatMap(({ windows, model, build }) => {
    const points = trackMeans(windows, model).map(({ mean }) => mean);
    return points.length > 1 ? { ...spreadOf(points), model, build } : [];
  });
  // Each layer counts by its precision.
  const averaged = (sizes: readonly { size: number; noise: number }[]): number =>
    Math.max(sum(sizes.map(({ size, noise }) => size / noise ** 2)) / sum(sizes.map(({ noise }) => noise ** -2)), 0) ||
    0;
  const offset = averaged(seen.map(({ centre, noise }) => ({ size: dot(centre, centre) - noise, noise })));
  const steps = seen.flatMap((one, at) => {
    const other = seen[at - 1];
    if (other?.model !== one.model || other.build !== one.build) return [];
    const step = addScaled(one.centre.slice(), other.centre, -1);
    return { size: (dot(step, step) - one.noise - other.noise) / 2, noise: one.noise + other.noise };
  });
  return { offset, step: steps.length > 0 ? averaged(steps) : offset, acrossBuilds };
}
