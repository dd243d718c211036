import type { Fault } from "./window-result.js";

export interface Prediction {
  probabilities: Float32Array;
  /** NaN where grades have no numbers. */
  value: number;
  /** One for each sensor, or none. */
  sensorValues: number[];
  /** Higher is less like training, and about 1 is the limit of held-out windows. */
  novelty: number;
  /** The band features, less their centre. Only a model of version 1 has none. */
  features?: Float32Array;
  fault: Fault | null;
  /** Empty for a model that has none. */
  embedding: Float32Array;
}

/** From a few windows, each [length, sensors] and none flat or non-finite, to their predictions. */
export type Predictor = (windows: readonly Float32Array[]) => Prediction[];
