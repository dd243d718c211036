import { formatNumber } from "../base/wording.js";
import type { Grade } from "../dataset/dataset.js";
import type { ParameterSet } from "../plate/parameters.js";
import type { Rig, Sensor } from "../signal/rig.js";
import type { Fitted } from "./fitted.js";
import type { Scale } from "./fusion/fusion-model.js";
import type { Accuracy } from "./metrics.js";

export const MODEL_VERSION = 4;

/** Results on windows that nothing fitted had seen, one entry a window, in recorded order within each group. */
export interface HeldOutWindows {
  /** The true grade, as an index into `grades`. */
  grade: Int32Array;
  /** Windows with one number here come from one layer, or one block of a recording, and are not independent. */
  group: Int32Array;
  /** Its first row in the data set's samples. Absent in version 1. */
  offset?: Float64Array;
  /** Samples from the start of its track. */
  inTrack: Int32Array;
  /** 1 for a crop that stands in for a short track. Crops and tails calibrate verdicts, and are no part of the score. */
  crop: Int32Array;
  /** Numbers the builds from 0. */
  build: Int32Array;
  /** Samples scored. Short ones are tails, short tracks, and crops that stand in for those. */
  length: Int32Array;
  /** [windows, grades] */
  probabilities: Float32Array;
  /** NaN where grades have no numbers. */
  value: Float32Array;
  /** The value if the sensors are as they were in calibration. There is none before version 4. */
  reading?: Float32Array;
  /** 1 where the window was taken for unfamiliar. */
  unfamiliar: Int32Array;
}

export interface HeldOutScore extends Accuracy {
  /** What was held out. */
  split: "builds" | "layers" | "groups" | "recordings" | "blocks" | "random";
  /** The same in a sentence, with what such a score cannot tell. */
  method: string;
}

export interface Epoch {
  loss: number;
  /** On the training batches; null where the loss gives no class. */
  accuracy: number | null;
  /** On windows that are not trained on; null where there are none, or in epochs that skip the check. */
  validationLoss: number | null;
  validationAccuracy: number | null;
}

/** A recording, or a layer or group in one, that is far from the others of its label. */
export interface Misfit {
  name: string;
  label: string;
  /** The label that it is like instead, if any. */
  resembles: string | null;
}

export function misfitsInWords(misfits: readonly Misfit[]): string {
  const like = ({ resembles }: Misfit): string =>
    resembles === null ? "unlike the others of that label" : `like ${resembles}`;
  return misfits.map((misfit) => `  ${misfit.name} is labelled ${misfit.label}, but is ${like(misfit)}.`).join("\n");
}

/** How `adapt` fitted a model to changed sensors. */
export interface Adaptation {
  /** SHA-256 of the model that it was made from. */
  parent: string;
  /** The labels of the known layers, and how many layers there were. */
  labels: string[];
  layers: number;
  /** What changed, a sentence each. */
  changes: string[];
  /** The deviation of the error that the known layers could not check, in the unit of the grades. */
  unchecked: number;
  /** True where one grade was all there was. */
  onTrust: boolean;
  /**
   * How far the known layers' powder may have been from its label, and have passed for a change of the sensors. Null
   * where nothing bounds that, and absent before version 4.
   */
  mayBeOff?: number | null;
}

export function labelCheckInWords({ mayBeOff }: Adaptation): string {
  return typeof mayBeOff === "number"
    ? `If their powder was up to ${formatNumber(Math.ceil(mayBeOff))} off its labelled composition, that was taken for a change of the sensors, so a tighter tolerance needs a review.`
    : "Those layers cannot tell a changed sensor from a wrong powder, so no build passes until a review confirms their powder.";
}

/** A parameter set that training covered, with the labels of its grades. With two or more it measures composition. */
export interface CalibratedSet extends ParameterSet {
  grades: string[];
}

/** What is fitted to the tracks of one parameter set alone. Its grades count from 0. */
export interface SetFit {
  /** The last few of the model's own, as far as its tracks reach. */
  scales: Scale[];
  heldOutWindows: HeldOutWindows;
  split: HeldOutScore["split"];
}

/** What a model file says about itself. */
export interface ModelCard {
  /** Of its file. An older one than `MODEL_VERSION` lacks the checks that a pass needs. */
  formatVersion: number;
  adaptation: Adaptation | null;
  recipe: string;
  seed: number;
  rig: Rig;
  /** Where `fusion` was trained on one sensor: all of its data set, and which of them the rig has. */
  chosenFrom?: { sensors: Sensor[]; column: number };
  /** What was left out of training, as it did not fit its label. */
  misfits?: Misfit[];
  grades: Grade[];
  /** Of the grades' values, such as "wt % Cu". Absent where none was given. */
  unit?: string;
  /** The user's `--meta`, such as machine, power and speed. */
  meta: Record<string, string>;
  /** Empty where training stated none. */
  parameterSets: CalibratedSet[];
  data: {
    fingerprint: string;
    /** SHA-256 of each recording of the data set. */
    sourceHashes: string[];
    builds: number;
    simulated: boolean;
  };
  trainWindows: number;
  /** 0 for `fusion`, which has no network to train. */
  epochs: number;
  /** Null after `--split none`, and for one grade. */
  heldOut: HeldOutScore | null;
  /** The fewest samples that the model can score. */
  shortestWindow: number;
  /** False for the paper's recipes in version 1, which notice only flat, clipped and non-finite windows. */
  knowsUnfamiliar: boolean;
}

/** All that a model file holds. */
export interface ModelContents extends ModelCard {
  /** What layer verdicts are calibrated on. Empty where nothing was held out. */
  heldOutWindows: HeldOutWindows;
  history: Epoch[];
  fitted: Fitted;
  /** One for each of `parameterSets`, where training had several. `fitted` is of all together, and gives no verdict then. */
  setFits?: SetFit[];
  /** For each sensor, the highest `pinned` share that was usual in training. */
  pinned: number[];
  /** The `windowKey` of each window that was trained on, sorted. */
  trainedKeys: Float64Array;
}

/** A trained model, as loaded from its file. */
export interface Model extends ModelContents {
  path: string;
  /** SHA-256 of the file. */
  sha256: string;
}

/** Models before version 4 have no measurement model. They can fail a layer, and not pass one. */
export function canPass({ formatVersion }: Pick<ModelCard, "formatVersion">): boolean {
  return formatVersion >= 4;
}
