import type { Random } from "../base/random.js";
import type { Allowance } from "../plate/plan.js";
import type { Doubt } from "../verdict/verdict.js";
import type { Estimate } from "./error-model.js";
import type { Observation } from "./observation.js";

export type Asked = Omit<Allowance, "row">;

/** A test for one way in which part of a layer can be wrong. */
export interface Watch {
  /** Ends the sentence "Some tracks …". It is the same in every layer, so that evidence can be gathered over them. */
  name: string;
  /** A run of wrong windows, wrong ones among good ones, or windows that are not usable. */
  seeks: "stretch" | "scatter" | "unfamiliar";
  /** Whether the fault may lie all over a layer, so that the sum of all scores is evidence too. */
  isDiffuse?: boolean;
  /** The evidence of one window, as a log-likelihood ratio. In a good layer, E exp(score) is at most 1. */
  score(window: Observation): number;
}

/** One layer with the least fault that counts: the watch that must find it, and how a wrong window of it reads. */
export interface Trial {
  watch: Watch;
  spoil(window: Observation): Observation;
}

/**
 * What the plan asks of a layer, with the tests that tell. A layer is measured by its composition or, where grades
 * have no numbers, by the share of its windows that have a planned label.
 */
export interface Target {
  /** As in a sentence: "40 ± 10". */
  wanted: string;
  /** Where the measure of a good layer lies, and where it may. */
  planned: [number, number];
  allowed: [number, number];
  /** How far one grade moves the measure. */
  step: number;
  /** The deviation of the error that a build's layers share. */
  buildDeviation: number;
  /** The same for the steady reading. */
  steadyDeviation: number;
  /** Why no such layer can pass, if none can. */
  bar: Doubt | null;
  /** Whether the model's errors are known here. If not, no layer fails either. */
  isCalibrated: boolean;
  /** The share of a good layer's windows that are unfamiliar. */
  usualUnfamiliar: number;
  /** How far off the plan the faults of `trials` are. Null without numbers. */
  faultSize: number | null;
  /** For each way to be a grade off, a maker of layers that are. `layers` come from one build, and their means err by `doubt`. */
  trials: ((random: Random, layers: number, doubt: number) => Trial[])[];
  /** The measure of some usable windows, of which there is at least one. */
  measure(windows: readonly Observation[]): Estimate;
  /** 95 %. */
  interval(estimate: Estimate): [number, number];
  /** Over usable windows. Without the layer's measure, they stay quiet in any layer that can pass. */
  watches(estimate?: Estimate): Watch[];
  /** As in a sentence: "41.2 (37.5 to 44.9)". */
  tell(estimate: Estimate): string;
  /** What some usable windows read, as in a sentence: "about 61". */
  describe(windows: readonly Observation[]): string;
}

export const UNCALIBRATED: Doubt = {
  cause: "uncalibrated",
  reason: "Too little of this composition was held out in training to know the model's errors.",
};
