import type { ExpertDesign } from "../fusion/fusion-model.js";

export interface ViewDesign extends Pick<ExpertDesign, "usual" | "segment" | "coherent"> {
  /** Each sensor's usual deviation. Quantiles are taken in this unit, so that the sensor's own does not matter. */
  sizes: number[];
}

/** Training windows in one view. */
export interface StoredView {
  centre: Float32Array;
  deviations: Float32Array;
  /** Standardised: [windows, features]. */
  rows: Float32Array;
}

/** What gives a model of one grade its novelty: the sum of each view's distance times its weight. */
export interface Neighbours {
  design: ViewDesign;
  /** Shorter windows are left to the bands. */
  shortest: number;
  views: (StoredView & { weight: number })[];
}
