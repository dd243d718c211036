import type { Split } from "../dataset/split.js";
import type { LabelledWindow } from "../dataset/windows.js";
import type { Fitted } from "./fitted.js";
import type { Epoch } from "./model.js";

export interface HeldOutPrediction extends LabelledWindow {
  probabilities: Float32Array;
  value: number;
  reading: number;
  unfamiliar: boolean;
  /** True for a crop that stands in for a short track. */
  isCrop: boolean;
}

/** What a recipe makes of a data set. */
export interface Fit {
  fitted: Fitted;
  history: Epoch[];
  /** The windows that `fitted` has seen. */
  trained: LabelledWindow[];
  /** How the held-out windows were kept from training. */
  split: Pick<Split, "kind" | "method">;
  /** In the order in which they were recorded. */
  heldOut: HeldOutPrediction[];
}
