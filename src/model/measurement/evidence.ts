import { range } from "../../base/lists.js";
import { sum } from "../../base/statistics.js";
import { dot, rowsOf, Symmetric } from "../algebra.js";

/** What some windows say of the sensors: scores = information × changes + errors, whose covariance is `information`. */
export interface SensorEvidence {
  scores: number[];
  /** [directions, directions] */
  information: number[];
}

/** The evidence for added noise, for each loudness on each sensor. */
export type NoiseEvidence = readonly number[];

/** The evidence on the sensors as independent measurements of unit variance: values = rows × changes + errors. */
export function whitened({ scores, information }: SensorEvidence): { values: number[]; rows: number[][] } {
  const size = scores.length;
  if (size === 0) return { values: [], rows: [] };
  // A change that only composition could show has no information, and its row comes out as zeros.
  const matrix = new Symmetric(size, Float64Array.from(information));
  const weights = rowsOf(
    matrix
      .addDiagonal((at) => 1e-3 * matrix.at(at) + 1e-6)
      .cholesky()
      .whitening(),
    size,
  );
  return {
    values: weights.map((row) => dot(row, scores)),
    rows: weights.map((row) => range(size).map((column) => dot(row, information, column * size))),
  };
}

/** A residual that windows share, as a multiple of what held-out layers had, and the variance of that figure. */
export type Misfit = [ratio: number, variance: number];

/** The mean of at least one, each by its precision. */
export function pooledMisfit(misfits: readonly Misfit[]): Misfit {
  const precision = sum(misfits.map(([, variance]) => 1 / variance));
  return [sum(misfits.map(([ratio, variance]) => ratio / variance)) / precision, 1 / precision];
}
