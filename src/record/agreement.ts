import { groupBy } from "../base/lists.js";
import { mean, sum } from "../base/statistics.js";
import type { MeasuredPoint } from "../verdict/review.js";
import type { DecidedPart } from "./disposition.js";

/** How the readings of layers compare with measurements of the finished part. */
export interface Agreement {
  points: number;
  /** Points in layers that have a reading. */
  compared: number;
  /** The rows of all profiles that lay beyond the layers. */
  leftOut: number;
  /** The mean of reading minus measurement. Null if nothing could be compared. */
  bias: number | null;
  /** The share of the measurements that lie within their layer's 95 % interval, widened by their own uncertainty. */
  coverage: number | null;
  /** The largest that was given for the measurements, expanded to 95 %. Null if none was. */
  uncertainty: number | null;
  /** Points that lie outside the tolerance, in layers that did not fail. */
  contradictions: MeasuredPoint[];
}

export function measuredIn({ part, build }: DecidedPart): MeasuredPoint[] {
  return build.measured.flatMap(({ points }) => points.filter((point) => point.part === part));
}

/** Null where none of these parts was measured. */
export function agreementOf(parts: readonly DecidedPart[]): Agreement | null {
  const pairs = parts.flatMap((part) => {
    const points = measuredIn(part);
    const layers = groupBy(points.length > 0 ? part.layers : [], ({ layer }) => layer);
    return points.map((point) => {
      const { result, measuredOff } = layers.get(point.layer)?.findLast(({ body }) => body === point.body) ?? {};
      return { point, measuredOff, ...result };
    });
  });
  if (pairs.length === 0) return null;
  const errors = pairs.flatMap(({ point, value }) => (typeof value === "number" ? value - point.value : []));
  const covered = pairs.flatMap(({ point: { value, uncertainty = 0 }, interval }) => {
    if (!interval) return [];
    const [low, high] = interval;
    return Number(Math.abs(value - (low + high) / 2) <= Math.hypot((high - low) / 2, uncertainty));
  });
  const stated = pairs.flatMap(({ point }) => point.uncertainty ?? []);
  return {
    points: pairs.length,
    leftOut: sum(parts[0].build.measured.map(({ leftOut = 0 }) => leftOut)),
    compared: errors.length,
    bias: errors.length > 0 ? mean(errors) : null,
    coverage: covered.length > 0 ? mean(covered) : null,
    uncertainty: stated.length > 0 ? stated.reduce((one, other) => Math.max(one, other)) : null,
    contradictions: pairs
      .filter(({ point, verdict, measuredOff }) => verdict !== "fail" && measuredOff?.includes(point.value))
      .map(({ point }) => point),
  };
}
