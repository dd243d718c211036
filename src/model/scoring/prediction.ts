import type { Fault } from "./window-result.js";

export interface Prediction {
  probabilities: Float32Array;
  /** NaN where grades have no numbers. */
  value: number;
  /** One for each sensor, or none. */
  sensorValues: number[];
  features?: Float32Array;
  fault: Fault | null;
  /** Empty for a model that has none. */
  embedding: Float32Array;
}

/** From a few windows, each [length, sensors] and none flat or non-finite, to their predictions. */
export type Predictor = (windows: readonly Float32Array[]) => Prediction[];
