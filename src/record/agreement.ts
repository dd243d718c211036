import { groupBy } from "../base/lists.js";
import { mean } from "../base/statistics.js";
import type { MeasuredPoint } from "../verdict/review.js";
import type { DecidedPart } from "./disposition.js";

/** How the readings of layers compare with measurements of the finished part. */
export interface Agreement {
  points: number;
  /** Points in layers that have a reading. */
  compared: number;
  /** The mean of reading minus measurement. Null if nothing could be compared. */
  bias: number | null;
  /** The share of the measurements that lie within their layer's 95 % interval. */
  coverage: number | null;
  /** Points in layers that passed, yet were measured outside the tolerance. */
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
    return points.map((point) => ({ point, ...layers.get(point.layer)?.at(-1)?.result }));
  });
  if (pairs.length === 0) return null;
  const within = (value: number, [low, high]: [number, number]): boolean => low <= value && value <= high;
  const errors = pairs.flatMap(({ point, value }) => (typeof value === "number" ? value - point.value : []));
  const covered = pairs.flatMap(({ point, interval }) => (interval ? Number(within(point.value, interval)) : []));
  return {
    points: pairs.length,
    compared: errors.length,
    bias: errors.length > 0 ? mean(errors) : null,
    coverage: covered.length > 0 ? mean(covered) : null,
    contradictions: pairs
      .filter(({ point, verdict, allowed }) => verdict === "pass" && allowed && !within(point.value, allowed))
      .map(({ point }) => point),
  };
}
