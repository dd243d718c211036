export interface LossResult {
  loss: number;
  /** Shaped like the values that the loss was given. */
  gradient: Float32Array;
}
