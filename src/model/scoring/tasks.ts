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
   * [slots, `rowWidth`]: the `HEAD`, the probabilities, the embedding, the values from single sensors (or NaN), and the
   * features.
   */
  rows: Float32Array;
}

/** The value, the kind of fault and its sensor (or −1), how many features there are, and the novelty. */
const HEAD = 5;

export function rowWidth({ grades, fitted, rig }: Scorable): number {
  const measured = fitted.scales.map(({ centre }) => centre.length);
  return HEAD + grades.length + fitted.embeddingWidth + rig.sensors.length + Math.max(0, ...measured);
}

export function slotSamples({ model: { rig }, samples, sizes }: Slots, slot: number): Float32Array {
  const start = slot * rig.window * rig.sensors.length;
  return samples.subarray(start, start + sizes[slot]);
}

function rowIn({ rows, sizes }: Slots, slot: number): Float32Array {
  const width = rows.length / sizes.length;
  return rows.subarray(slot * width, (slot + 1) * width);
}

function writePrediction(slots: Slots, slot: number, prediction: Prediction): void {
  const { value, novelty, features = [], fault, probabilities, embedding, sensorValues } = prediction;
  const { sensors } = slots.model.rig;
  const row = rowIn(slots, slot);
  const kind = fault ? FAULT_KINDS.indexOf(fault.kind) : -1;
  const head = [value, kind, sensors.findIndex(({ name }) => name === fault?.sensor), features.length, novelty];
  const alone = sensorValues.length > 0 ? sensorValues : sensors.map(() => Number.NaN);
  let at = 0;
  for (const piece of [
    head,
    probabilities,
    embedding.subarray(0, slots.model.fitted.embeddingWidth),
    alone,
    features,
  ]) {
    row.set(piece, at);
    at += piece.length;
  }
}

export function readPrediction(slots: Slots, slot: number): Prediction {
  const { rig, grades, fitted } = slots.model;
  const row = rowIn(slots, slot).slice();
  let at = HEAD;
  const [probabilities, embedding, alone, features] = [
    grades.length,
    fitted.embeddingWidth,
    rig.sensors.length,
    row[3],
  ].map((length) => {
    at += length;
    return row.subarray(at - length, at);
  });
  return {
    value: row[0],
    novelty: row[4],
    sensorValues: Number.isNaN(alone[0]) ? [] : [...alone],
    features: features.length > 0 ? features : undefined,
    fault: row[1] < 0 ? null : { kind: FAULT_KINDS[row[1]], sensor: rig.sensors[row[2]]?.name ?? null },
    probabilities,
    embedding,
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
