import type { Random } from "../../base/random.js";
import { circleLoss } from "./circle.js";
import { crossEntropy } from "./cross-entropy.js";
import { tripletLoss } from "./triplet.js";
import { throughUnitLength } from "./unit-length.js";

/** A loss on the columns `first` up to `first + width` of the network's outputs. */
export type LossTerm = { first: number; width: number; weight: number } & (
  | { kind: "cross-entropy" }
  | { kind: "triplet"; margin: number }
  | { kind: "circle"; margin: number; scale: number }
);

/** A copy of some columns of `values` [rows, stride]. */
export function columnsOf(values: Float32Array, stride: number, first: number, width: number): Float32Array {
  const columns = new Float32Array((values.length / stride) * width);
  for (let row = 0, at = 0; at < columns.length; row++) {
    for (let column = first; column < first + width; column++) columns[at++] = values[row * stride + column];
  }
  return columns;
}

/** The weighted sum of the terms for `outputs` [windows, stride]. Its gradient is added to `gradients`. */
export function totalLoss(
  terms: readonly LossTerm[],
  outputs: Float32Array,
  labels: ArrayLike<number>,
  random: Random,
  gradients?: Float32Array,
): number {
  const stride = outputs.length / labels.length;
  let total = 0;
  for (const term of terms) {
    const { first, width, weight } = term;
    const values = columnsOf(outputs, stride, first, width);
    const { loss, gradient } =
      term.kind === "cross-entropy"
        ? crossEntropy(values, labels)
        : throughUnitLength(values, width, (embeddings) =>
            term.kind === "circle"
              ? circleLoss(embeddings, labels, term)
              : tripletLoss(embeddings, labels, term.margin, random),
          );
    total += weight * loss;
    for (let at = 0; gradients && at < gradient.length; at++) {
      gradients[Math.floor(at / width) * stride + first + (at % width)] += weight * gradient[at];
    }
  }
  return total;
}
