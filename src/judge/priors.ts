// Every prior and limit of the judge. A "grade" as a unit is the usual distance between neighbouring grades.

/** The two budgets. Everything that can hold a layer back or let it pass draws on one of them. */
export const BUDGET = {
  /** The chance that a good build is held back by a false finding, anywhere in its plan. */
  goodBuildHeld: 0.05,
  /** Of that, the chance that it fails. A fail scraps a part, where a doubt only costs a review. */
  goodBuildFailed: 0.002,
  /** A layer passes if it lies outside the tolerance with at most this probability, and fails if it lies within it so. */
  badLayerPassed: 0.025,
  /** Even a short plan is budgeted as so many layers, or each of them would be doubted lightly. */
  fewestLayers: 20,
};

export const PRIORS = {
  /** That a build finds a sensor's gain, tilt or offset changed, and again that it steps during the build. */
  changeChance: 0.1,
  /** The share of its usual size by which a changed sensor goes on moving in each layer, as a window that fouls does. */
  creep: 0.05,
  /** Builds differ by at least this share of a window's deviation, since they vary in all that tracks vary in. */
  buildShare: 0.22,
  /** In grades: the least error of a build, of a grade's bias, and of a value midway between two grades. */
  leastError: 0.04,
  /** What is assumed of builds counts as so many degrees of freedom, beside those of the held-out builds. */
  freedom: 4,
  /** What holds for all windows counts as so many against those of one grade, length or layer. */
  windows: 20,
  /** The share of a full window's variance that its track's other windows have too, where too few tails show it. */
  trackShare: 0.6,
  /** Of the deviation by which a short window exceeds a full one, the share that may be a bias and never average out. */
  shortBias: 0.05,
  /** Past the end grades readings flatten, so the truth may lie so many times as far out. */
  flattening: 2.5,
  /** A build whose misfit is twice the usual has this share more variance, in the direction that no misfit shows. */
  misfitShare: 0.25,
  /** A new build's windows scatter with this multiple of the held-out variance. */
  wider: 1.1,
  /** It also has twice as many unfamiliar windows as were held out, and this share more. */
  stranger: 0.02,
  /** A fault that lies scattered takes this share of a layer's tracks. */
  scattered: 0.15,
};

export const LIMITS = {
  /** A layer with this multiple of the usual misfit is unfamiliar. Changed sensors stay under it, and other alloys do not. */
  misfit: 10,
  /** The same where all sensors have changed alike, since another laser power does that too, and moves the reading. */
  misfitIfAlike: 2,
  /** Where more than this share of a layer is unusable, the rest cannot speak for it. */
  unusable: 1 / 3,
  /** Fewer windows can all be wrong for a reason that no calibration has seen. */
  fewestWindows: 5,
  /** In grades: the least difference that counts as another composition. */
  contrast: 0.3,
  /** A window's evidence is cut off so many deviations from where it is neutral, so that a wild one cannot decide. */
  clip: 2,
  /** A layer that lacks evidence waits for at most so many later ones. */
  wait: 16,
};

/** For the interface between two bodies. Lengths are in mm. */
export const INTERFACES = {
  /** The share of their variance that slices of one track have in common. */
  correlation: 0.25,
  /** A step counts if it has this share of the planned height, and so many deviations. */
  contrast: 0.3,
  sure: 4,
  /** The deviation of an offset that no number of slices shrinks, from the laser's delays. */
  placing: 0.03,
  /** The deviation of the lag between the mirrors and the sensors, in seconds. Mirrors may trail their commands by 0.3 ms. */
  lag: 0.00015,
  /** Readings wander along a track, which can look like a band of the other powder up to this deep. */
  intrusion: 0.1,
  /** The interval of an offset that lies in the strip may reach this far out of it. */
  leeway: 0.15,
  /** Bodies with fewer slices between them, which is a tenth of a second, hardly touch. */
  fewestSlices: 300,
};

/** A range that vouches for a layer reaches at most so many layers down, which makes it eight waits long. */
export const REACH = 7 * LIMITS.wait;
