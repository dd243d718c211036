import type { Grade } from "../../dataset/dataset.js";
import type { Accuracy, ConfidenceCalibration } from "../../model/metrics.js";
import type { Epoch } from "../../model/model.js";
import type { Contrast, Reliance } from "../../model/reliance.js";
import type { Rig } from "../../signal/rig.js";

/** The data set that a report is about. */
export interface DataSummary {
  /** As the reader knows it, such as the name of its folder. */
  name: string;
  rig: Rig;
  grades: Grade[];
  unit?: string;
  /** One count a grade. */
  windows: number[];
  simulated: boolean;
}

/** The opening of a recording: about ten windows' worth is enough. */
export interface RecordingExcerpt {
  file: string;
  /** Samples from the start of the recording to the start of the excerpt. */
  start: number;
  /** Absent where the rig has none. */
  trigger?: ArrayLike<number>;
  /** In the order of the rig. */
  sensors: ArrayLike<number>[];
  /** In samples from the start of the recording. */
  windows: { start: number; length: number }[];
}

/** The periodogram's energy in a row of frequency bands, over the windows of each grade. */
export interface BandEnergies {
  /** In Hz; one more than there are bands. */
  edges: number[];
  /** [grades][bands] */
  mean: ArrayLike<number>[];
  deviation: ArrayLike<number>[];
}

/** What one sensor's signals look like. */
export interface SensorSignals {
  name: string;
  /** Such as "V". Without it, axes say "a.u.", for arbitrary units. */
  unit?: string;
  /** One window a grade. */
  examples: ArrayLike<number>[];
  bands: BandEnergies;
  /** [grades][windows] */
  rms: ArrayLike<number>[];
}

export interface Signals {
  recording?: RecordingExcerpt;
  sensors: SensorSignals[];
  /** How many windows the bands and the RMS cover, where that is not all. */
  sampled?: number;
}

export interface Score extends Accuracy {
  /** How the scored windows were chosen, in a sentence. */
  method: string;
  /** True after a random split, or where the model was trained on windows that it is scored on. */
  optimistic: boolean;
}

/** The encoder's output for a sample of the scored windows. */
export interface Embeddings {
  /** [windows, dimensions] */
  values: Float32Array;
  /** The true grade of each window, as an index. */
  grade: ArrayLike<number>;
  /** The number of each window in its data set. */
  window: ArrayLike<number>;
  /** Whether the encoder was trained on some of them, so that the grades look further apart than they are. */
  trained: boolean;
}

export interface TreeResults {
  /** One a fold of the stratified cross-validation; empty where there was none. */
  foldAccuracies: number[];
  /** The gain of the splits on each latent dimension, in any unit. */
  importance: ArrayLike<number>;
}

/** How a model compares with the most accurate of its study. */
export interface Gap {
  isBest: boolean;
  /** In accuracy, 0 to 1. */
  behind: number;
  beyondChance: boolean;
}

/** The scored windows of one grade in one layer, or in one recording where there are no layers. */
export interface LayerErrors {
  build: string | null;
  layer: number | null;
  file: string;
  grade: number;
  windows: number;
  /** Shares, 0 to 1. */
  wrong: number;
  unfamiliar: number;
  /** The mean of value minus truth. */
  valueError: number | null;
}

/** All that is known of one model. Each optional part adds a column or a figure. Accuracies are 0 to 1. */
export interface ModelResults {
  /** Such as "cnn-4". Its ASCII letters and digits name its files, so those must differ within a study. */
  name: string;
  /** Such as "Both sensors, circle loss, trees (XG-2)". */
  description: string;
  score: Score;
  /** Windows, as [true grade][predicted grade]. */
  confusion: number[][];
  history: Epoch[];
  training?: { epochs: number; batch?: number; seed: number };
  /** Absent where the models could not be scored on the same windows. */
  gap?: Gap;
  layers?: LayerErrors[];
  /** One a seed, the first included, where training was repeated. */
  seedAccuracies?: number[];
  /** What the paper reports for this recipe. Give it only for data in the paper's layout. */
  paperAccuracy?: number;
  embeddings?: Embeddings;
  trees?: TreeResults;
  calibration?: ConfidenceCalibration;
  reliance?: Reliance;
  contrasts?: Contrast[];
}

export interface Study {
  data: DataSummary;
  signals: Signals;
  models: ModelResults[];
  /** Such as which recipes were left out, and why. */
  notes?: string[];
}

export interface Errors {
  /** The share of windows that the model took for unfamiliar. They are scored all the same. */
  unfamiliar: number;
  /** The mean distance of the value from the truth, where grades have numbers. */
  valueError: number | null;
}

export interface BuildScore extends Accuracy, Errors {
  build: string | null;
}

export interface Evaluation extends Errors {
  data: DataSummary;
  signals: Signals;
  model: ModelResults;
  file: string;
  sha256: string;
  /** Where there are several. */
  builds?: BuildScore[];
}
