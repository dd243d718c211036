import { softmax } from "../../base/statistics.js";
import type { LossResult } from "./result.js";

/** The mean of −log p(label), for `logits` [windows, classes]. */
export function crossEntropy(logits: Float32Array, labels: ArrayLike<number>): LossResult {
  const classes = logits.length / labels.length;
  const gradient = new Float32Array(logits.length);
  const shares = new Float64Array(classes);
  let loss = 0;
  for (let row = 0; row < labels.length; row++) {
    shares.set(logits.subarray(row * classes, (row + 1) * classes));
    softmax(shares);
    loss -= Math.log(Math.max(shares[labels[row]], Number.MIN_VALUE));
    shares[labels[row]] -= 1;
    for (let column = 0; column < classes; column++) gradient[row * classes + column] = shares[column] / labels.length;
  }
  return { loss: loss / labels.length, gradient };
}
