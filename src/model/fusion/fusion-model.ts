/** What is fitted to the training windows of one length. */
export interface Experts {
  /** Linear in the fine features: [grades + 1, features + 1]. A row a grade, then the ridge; the last column is 1's. */
  linear: Float32Array;
  /** The mean `scores` of each grade's training windows: [grades, 2 × grades + 1]. */
  centres: Float32Array;
  familiarity: Familiarity;
}

/** A Gaussian for each grade over the coarse features, with one covariance for all. */
export interface Familiarity {
  /** [grades, features] */
  means: Float32Array;
  /** [features] */
  deviations: Float32Array;
  /** The inverse of the covariance's Cholesky factor: [features, features], lower triangular. */
  whitening: Float32Array;
  /** Each turns a window's residual into one sensor's gain, in log power: [grades, sensors, features]. */
  gainReaders: Float32Array;
}

/** What is fitted to windows that the experts had not seen. */
export interface Blend {
  /** The weights of the network's and the spectrum's log-probabilities. */
  network: number;
  spectrum: number;
  /** The probability that is spread over all grades, since so few windows cannot prove certainty. */
  doubt: number;
  /** How far new windows reach towards the `centres`, for the local and the ridge reading: 1 without overfitting. */
  localReach: number;
  ridgeReach: number;
  /** The local reading's share in the value. */
  localShare: number;
  /** For each grade, the squared distance past which a window is unfamiliar. */
  distanceLimits: Float32Array;
  /** The same for the size of each gain: [grades, sensors]. */
  gainLimits: Float32Array;
}

/** The tracks from `shortest` samples up to the scale before have a spectrum, experts and a blend of their own. */
export interface Scale {
  shortest: number;
  /** Samples in a segment of the Welch spectrum. */
  segment: number;
  experts: Experts;
  blend: Blend;
}

/** What the experts say of one window. */
export interface Evidence {
  /** The network's logits (0 for a window too short for it), the discriminant's, and the ridge's reading. */
  scores: Float32Array;
  /** The squared Mahalanobis distance to the nearest grade or blend of neighbouring grades. */
  distance: number;
  nearest: number;
  /** The same two if each sensor's gain is free, and those gains in log power. */
  gainless: { distance: number; nearest: number };
  gains: number[];
}
