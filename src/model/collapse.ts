import { InputError } from "../base/errors.js";
import { range } from "../base/lists.js";
import { sum, variance } from "../base/statistics.js";
import { columnsOf } from "../network/losses/loss.js";

/** Embeddings at unit length that spread less than this, in all, differ by little more than rounding. */
const COLLAPSED_VARIANCE = 1e-8;

/** Refuses a network whose outputs, [windows, width], have fallen to one point. */
export function refuseCollapse(outputs: Float32Array, width: number, datasetPath: string): void {
  if (sum(range(width).map((column) => variance(columnsOf(outputs, width, column, 1)))) > COLLAPSED_VARIANCE) return;
  throw new InputError(
    `Training on ${datasetPath} collapsed: the network gives every window the same output, so no model was saved.\n` +
      "Lower --learning-rate, or check that the recordings of the grades differ.",
  );
}
