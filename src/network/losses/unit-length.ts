import type { LossResult } from "./result.js";

/** Scales each row of `values` [rows, width] to length 1, in place, and gives the lengths that they had. */
export function toUnitLength(values: Float32Array, width: number): number[] {
  const lengths: number[] = [];
  for (let start = 0; start < values.length; start += width) {
    let squares = 0;
    for (let at = start; at < start + width; at++) squares += values[at] ** 2;
    const length = Math.max(Math.sqrt(squares), 1e-12);
    for (let at = start; at < start + width; at++) values[at] /= length;
    lengths.push(length);
  }
  return lengths;
}

/** A loss on the rows of `values` at unit length, with its gradient taken back to the rows as they were. */
export function throughUnitLength(
  values: Float32Array,
  width: number,
  lossOf: (embeddings: Float32Array) => LossResult,
): LossResult {
  const lengths = toUnitLength(values, width);
  const { loss, gradient } = lossOf(values);
  for (const [row, length] of lengths.entries()) {
    let along = 0;
    for (let at = row * width; at < (row + 1) * width; at++) along += gradient[at] * values[at];
    for (let at = row * width; at < (row + 1) * width; at++)
      gradient[at] = (gradient[at] - along * values[at]) / length;
  }
  return { loss, gradient };
}
