/** Turns a reading into a value: `offset + slope × reading`. */
export type Line = [offset: number, slope: number];

/** The measurement model of one scale. */
export interface MeasurementFit {
  /** Makes white the errors of a window, with those that a layer's windows share. [features, features] */
  whitening: Float32Array;
  /** What one unit of composition does to the whitened features, and one of each of the `estimatedDirections`. */
  slope: Float32Array;
  directions: Float32Array;
  /** The features that the machine's own tones raise. */
  toneBands: number[];
}

/** What the windows of a held-out layer usually share, in variances of a window: outside the model, and in one score. */
export interface UsualErrors {
  misfit: number;
  score: number;
}

/** How good layers of one grade lie, along a few axes on which a window has a variance of 1. */
export interface ReferenceFit {
  /** [axes, features] */
  reader: Float32Array;
  /** The covariance of a layer about its build, and of a build about the reference: [axes, axes]. */
  layer: Float32Array;
  build: Float32Array;
  /** What one unit of each of the `estimatedDirections` does, and a little gas noise of each colour: [directions, axes]. */
  directions: Float32Array;
  noises: Float32Array;
  /** How many it was fitted to. */
  builds: number;
}

/** What is fitted to the band features of training crops of one scale. All else applies after `centre` is taken off. */
export interface BandFit {
  /** The mean features of the shortest crops, and what they gain with the logarithm of the length. [features] */
  centre: Float32Array;
  lengthSlopes: Float32Array;
  /** Whether that length is counted in whole blocks, or else in samples. */
  isByBlocks?: boolean;
  /** [grades, features] */
  means: Float32Array;
  /** Within a grade. [features] */
  deviations: Float32Array;
  /** The inverse covariance over all grades and harmless changes, by which a tone is found. [features, features] */
  precision: Float32Array;
  /** Gives a Mahalanobis distance that changes of the sensors do not move. [features, features] */
  whitening: Float32Array;
  /** The grades' log-likelihoods, from all features and from the spectrum's bands alone: [grades, features + 1]. */
  discriminants: Float32Array;
  embedder: Float32Array;
  /** A row for the value, for that from each of several sensors alone, and for the reading. None without numbers. */
  valueReaders: Float32Array;
  /** Each sensor's gain, in log power: [sensors, features]. */
  gainReaders: Float32Array;
  /** None without numbers, or before version 4. */
  measurement?: MeasurementFit;
}

/** What is fitted to crops that the `BandFit` had not seen. */
export interface ScaleCalibration {
  /** Multiplies the log-likelihoods. */
  weight: number;
  /** The probability that is spread over all grades, since so few windows cannot prove certainty. */
  doubt: number;
  /** One for each of the `valueReaders`. */
  lines: Line[];
  /** For each grade, the squared distance past which a window is unfamiliar, at a length of 1. */
  distanceLimits: Float32Array;
  /** The power of the length by which those limits grow. It is below 0, as longer windows are less noisy. */
  distancePower: number;
  /** The same for the size of each gain: [grades, sensors]. */
  gainLimits: Float32Array;
}

/** The lengths from `shortest` to `longest`, in samples. */
export interface Lengths {
  shortest: number;
  longest: number;
}

/** Windows of these lengths share their band features, a fit and a calibration. */
export interface Scale extends Lengths, BandFit, ScaleCalibration {
  /** Wherever there is a `measurement`. */
  usual?: UsualErrors;
  /** In its place, where there is one grade. */
  reference?: ReferenceFit;
}

/** Extremely randomised trees, one entry a node. A node's children are at `left` and `left + 1`. */
export interface ExtraTrees {
  roots: Int32Array;
  /** 0 in a leaf. */
  left: Int32Array;
  /** What the node tests; in a leaf, its grade. */
  feature: Int32Array;
  threshold: Float32Array;
}

/** Random filters of nine taps, ordered by channel and then by level. */
export interface Filters {
  /** Each channel as a mix of the sensors: [channels, sensors]. */
  mixes: Float32Array;
  /** For each filter its channel, how often that is halved first, and its dilation: [filters, 3]. */
  places: Int32Array;
  /** The taps, and three thresholds for the outputs: [filters, 12]. */
  numbers: Float32Array;
  /** Whether each window is scaled to unit deviation first, and the moments of the outputs are pooled too. */
  isStandardised?: boolean;
}

/** What the experts' features depend on. */
export interface ExpertDesign extends Lengths {
  /** The median length. */
  usual: number;
  /** Samples in a segment of the fine spectrum. */
  segment: number;
  /** The sensors whose coherence with the next one is measured. */
  coherent: number[];
  filters: Filters;
}

export interface ExpertFits {
  /** Discriminants, [clusters, features + 1], and the grade of each cluster. */
  spectrum: { discriminants: Float32Array; grades: Int32Array };
  quantiles: ExtraTrees;
  /** [grades, features + 1] */
  convolutions: Float32Array;
}
export type ExpertName = keyof ExpertFits;

/** The weight of each one's log-probabilities. An expert without one is left out. */
export type Weights = Partial<Record<"bands" | ExpertName, number>>;

/** The costlier classifiers that held-out windows showed to be worth their time. */
export interface Experts {
  design: ExpertDesign;
  fits: Partial<ExpertFits>;
  weights: Weights;
  doubt: number;
  /** Factors on each grade's probability. */
  priors: number[];
  /** Factors on each sensor's samples, which `adapt` sets. */
  gains: number[];
  /** Each grade's mean scores from the fine spectrum, [grades, grades], where those read the value far better. */
  centres: Float32Array | null;
  /** What one unit of each of the `estimatedDirections` then adds to that value. */
  sensitivity?: number[];
}

/** What the band features of one window say, before calibration. */
export interface BandReading {
  length: number;
  logits: Float32Array;
  readings: number[];
  /** The squared distance to the nearest grade or blend of neighbouring grades, and which grade that is. */
  distance: number;
  nearest: number;
  gains: number[];
}
