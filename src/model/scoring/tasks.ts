import { range } from "../../base/lists.js";
import type { TaskMaker } from "../../base/thread-pool.js";
import type { Prediction } from "./prediction.js";
import { predictorOf, type Scorable } from "./predictor.js";
import { FAULT_KINDS } from "./window-result.js";

/** Windows that a thread takes at once: the last block's product is fastest on four rows. */
export const WINDOWS_AN_ITEM = 4;

/** Windows and their predictions pass between threads in numbered slots of shared memory. */
export interface Slots {
  model: Scorable;
  /** [slots, window, sensors] */
  samples: Float32Array;
  /** Values in each slot; 0 where it is empty. */
  sizes: Int32Array;
  /**
   * [slots, `rowWidth`]: the value, the steady value (or NaN), the kind of fault and its sensor (or −1), the
   * probabilities, the embedding, and the values from single sensors (or NaN).
   */
  rows: Float32Array;
}

export function rowWidth({ grades, fitted, rig }: Scorable): number {
  return 4 + grades.length + fitted.embeddingWidth + rig.sensors.length;
}

export function slotSamples({ model: { rig }, samples, sizes }: Slots, slot: number): Float32Array {
  const start = slot * rig.window * rig.sensors.length;
  return samples.subarray(start, start + sizes[slot]);
}

function writePrediction(
  { model, rows }: Slots,
  slot: number,
  { value, steadyValue = Number.NaN, fault, probabilities, embedding, sensorValues }: Prediction,
): void {
  const at = slot * rowWidth(model);
  rows[at] = value;
  rows[at + 1] = steadyValue;
  rows[at + 2] = fault ? FAULT_KINDS.indexOf(fault.kind) : -1;
  rows[at + 3] = model.rig.sensors.findIndex(({ name }) => name === fault?.sensor);
  rows.set(probabilities, at + 4);
  rows.set(embedding, at + 4 + probabilities.length);
  rows.set(sensorValues.length > 0 ? sensorValues : [Number.NaN], at + rowWidth(model) - model.rig.sensors.length);
}

export function readPrediction({ model, rows }: Slots, slot: number): Prediction {
  const row = rows.slice(slot * rowWidth(model), (slot + 1) * rowWidth(model));
  const fault = row[2] < 0 ? null : { kind: FAULT_KINDS[row[2]], sensor: model.rig.sensors[row[3]]?.name ?? null };
  const end = 4 + model.grades.length;
  const alone = row.subarray(end + model.fitted.embeddingWidth);
  const sensorValues = Number.isNaN(alone[0]) ? [] : [...alone];
  return {
    value: row[0],
    sensorValues,
    steadyValue: Number.isNaN(row[1]) ? undefined : row[1],
    fault,
    probabilities: row.subarray(4, end),
    embedding: row.subarray(end, -alone.length),
  };
}

export const scoringTasks: TaskMaker<Slots, "predict"> = (slots) => {
  const predict = predictorOf(slots.model, WINDOWS_AN_ITEM);
  return {
    predict(item): void {
      const filled = range(WINDOWS_AN_ITEM)
        .map((index) => item * WINDOWS_AN_ITEM + index)
        .filter((slot) => slots.sizes[slot] > 0);
      const predictions = predict(filled.map((slot) => slotSamples(slots, slot)));
      for (const [index, slot] of filled.entries()) writePrediction(slots, slot, predictions[index]);
    },
  };
};
