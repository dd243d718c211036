import type { Random } from "../base/random.js";
import type { Allowance } from "../plate/plan.js";
import type { Reading } from "../verdict/observation.js";
import type { Doubt } from "../verdict/verdict.js";
import type { Estimate } from "./estimate.js";
import type { Window } from "./windows.js";

export type Asked = Omit<Allowance, "row">;

/** A test for one way in which part of a layer can be wrong. */
export interface Detector {
  /** Ends the sentence "… some tracks …". It is the same in every layer, so that evidence can be gathered over them. */
  name: string;
  /** A run of wrong windows, wrong ones among good ones, or windows that are not usable. */
  seeks: "stretch" | "scatter" | "unfamiliar";
  /** Whether the fault may lie all over a layer, so that the sum of all scores is evidence too. */
  isDiffuse?: boolean;
  /** The evidence of one window, as a log-likelihood ratio. In a good layer, E exp(score) is at most 1. */
  score(window: Window): number;
}

/** Makes up a build from the model's held-out errors. It gives layers, which give each window of a track its reading. */
export type MadeUpBuild = (random: Random) => () => (track: readonly Window[], isWrong: boolean) => void;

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
  /** Why no such layer can pass, if none can. */
  bar: Doubt | null;
  /** Whether the model's errors are known here. If not, no layer fails either. */
  isCalibrated: boolean;
  /** The share of a good layer's windows that are unfamiliar. */
  usualUnfamiliar: number;
  /** So many deviations outside `allowed`, a stretch fails its layer. */
  stretchDeviations: number;
  /** The least fault that counts, where it is hardest to find. Its size is null without numbers. */
  fault: { size: number | null; hardness: number; build: MadeUpBuild };
  /** The measure of some usable windows, of which there is at least one, and each one's share in it. */
  read(windows: readonly Window[]): Pick<Reading, "value" | "noise" | "build"> & { shares: number[] };
  /** The probability that the truth lies outside `allowed`, and its 95 % interval. */
  chanceOutside(estimate: Estimate): number;
  interval(estimate: Estimate): [number, number];
  /** Over usable windows. Without the layer's measure, they stay quiet in any layer that can pass. */
  detectors(measure?: Pick<Reading, "value" | "noise">): Detector[];
  /** As in a sentence: "41.2 wt % Cu (95 % interval 37.5 to 44.9)". */
  tell(estimate: Estimate): string;
  /** What some usable windows read, as in a sentence: "about 61 wt % Cu". */
  describe(windows: readonly Window[]): string;
}

export const UNCALIBRATED: Doubt = {
  cause: "uncalibrated",
  reason: "Too little of this composition was held out in training to know the model's errors.",
};
