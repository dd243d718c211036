import { range } from "../base/lists.js";
import type { Random } from "../base/random.js";
import { argmax, clamp } from "../base/statistics.js";
import { shownValue } from "../verdict/shown-value.js";
import type { Doubt } from "../verdict/verdict.js";
import type { Calibration } from "./calibration.js";
import { type ErrorModel, type Estimate, noiseOf } from "./error-model.js";
import { meanOf, type Observation } from "./observation.js";
import { type Asked, type Target, type Trial, UNCALIBRATED, type Watch } from "./target.js";

/** Midway between two grades, a reading is taken to err by this share of their gap more than at either. */
const BETWEEN_GRADES = 0.05;
/**
 * Past the end grades, readings flatten, so the truth may lie so many times as far out. That counts once a reading is
 * further past than a build's error explains, and at least by this share of a grade.
 */
const PAST_THE_ENDS = { stretch: 2.5, least: 0.28 };
/** A window's evidence is cut off so many deviations from where it is neutral, so that a wild one cannot decide. */
const LEAST_CLIP = 2;
/** A window counts against a layer once it is past the limit, and this share of a grade from the layer's other windows. */
const LEAST_CONTRAST = 1 / 3;
/** The share of the variance of a build's offset that neighbouring grades have in common. */
const SHARED_OFFSET = 0.75;
/**
 * A good layer may have this multiple of the held-out variance. A wrong one has this share of its tracks a grade off,
 * or so many deviations where that is less, which lets a sharp model find fewer tracks.
 */
const SCATTER = { good: 1.12, wrong: 0.15, mostGap: 3, mostScore: 4 };

function barOf(values: readonly number[], ends: readonly number[], isCalibrated: boolean): Doubt | null {
  const [lowest, highest] = [values[0], values[values.length - 1]];
  if (ends.every((end) => end >= lowest && end <= highest)) return isCalibrated ? null : UNCALIBRATED;
  const reason = `The model was trained from ${lowest} to ${highest}, and cannot vouch for a composition beyond.`;
  return { cause: "uncalibrated", reason };
}

function betweenVariance(values: readonly number[], value: number): number {
  const above = values.findIndex((other) => other > value);
  if (above <= 0) return 0;
  const [low, high] = [values[above - 1], values[above]];
  return ((4 * BETWEEN_GRADES * (value - low) * (high - value)) / (high - low)) ** 2;
}

/** Huber's clipped likelihood ratio between good windows at `level`, and wrong ones as far on the other side of `neutral`. */
function stretchWatch({ noise }: ErrorModel, level: number, neutral: number): Watch {
  const [side, curve] = [Math.sign(neutral - level), noise.at(level)];
  const score = ({ value, fullness, worth }: Observation): number => {
    const deviation = curve.deviation(fullness);
    const gap = Math.floor(20 * Math.min(Math.abs(neutral - level) / deviation, 8)) / 20;
    const clip = Math.max(gap, LEAST_CLIP);
    const decay = noise.decay(gap, (z) => clamp(z - gap, -clip, clip));
    const past = side * (value - curve.bias(fullness) - neutral) - 2 * curve.unchecked(fullness);
    return worth * decay * clamp(past / deviation, -clip, clip);
  };
  return { name: `read too ${side > 0 ? "high" : "low"}`, seeks: "stretch", score };
}

/**
 * The likelihood ratio of a mixture with some wrong windows on one `side`, against good ones of the same mean, for how
 * far windows lie outside `low` to `high`. It rests on skew as well as variance, as the latter is known only roughly.
 */
function scatterWatch({ noise, spacing }: ErrorModel, [low, high]: [number, number], side: number): Watch {
  const { deviation, bias } = noise.at((low + high) / 2);
  const { good, wrong, mostGap, mostScore } = SCATTER;
  const score = ({ value, fullness, worth }: Observation): number => {
    const [spread, read] = [deviation(fullness), value - bias(fullness)];
    const gap = Math.ceil(10 * Math.min(spacing / spread / Math.sqrt(good), mostGap)) / 10;
    const ofError = (error: number): number => {
      const movedBy = (shift: number): number => Math.exp(shift * (clamp(error, -9, 9) / Math.sqrt(good) - shift / 2));
      return Math.min(Math.log((1 - wrong) * movedBy(-wrong * gap) + wrong * movedBy((1 - wrong) * gap)), mostScore);
    };
    const decay = Math.min(noise.decay(-gap, ofError), 1);
    // Large errors are less alike within a track than all errors are.
    return (decay * ofError((side * (read - clamp(read, low, high))) / spread)) / (0.4 + 0.6 / worth);
  };
  return { name: `here and there read too ${side > 0 ? "high" : "low"}`, seeks: "scatter", isDiffuse: true, score };
}

/** The target of a layer whose composition is a number. */
export function valueTarget(calibration: Calibration, errors: ErrorModel, allowance: Asked): Target {
  const { values, steady } = calibration;
  const ends = allowance.ends.map(({ value }) => value as number);
  const planned: [number, number] = [Math.min(...ends), Math.max(...ends)];
  const allowed = allowance.allowed as [number, number];
  const grades = ends.map((end) => argmax(values.map((value) => -Math.abs(value - end))));
  const [lowest, highest, step] = [values[0], values[values.length - 1], errors.spacing];
  const between = Math.max(...ends.map((end) => betweenVariance(values, end)));
  const [buildDeviation, steadyDeviation] = [errors, steady ?? errors].map((own) =>
    Math.sqrt(between + Math.max(...ends.map((end) => own.buildVariance(end)))),
  );
  // A fault is a grade off the plan or, where the tolerance is wider than half a grade, half a grade past the limit.
  const faults = [
    Math.min(planned[0] - step, allowed[0] - step / 2),
    Math.max(planned[1] + step, allowed[1] + step / 2),
  ];

  /** The watch for one `end` of the band, in a layer that may read as far towards it as `reading`. */
  function watchOf(end: number, reading: number): Watch {
    const side = 2 * end - 1;
    const tolerance = side * (allowed[end] - planned[end]);
    const furthest = Math.min(Math.max(tolerance - 2 * buildDeviation, tolerance / 2), tolerance - step / 40);
    const level = clamp(side * (reading - planned[end]), -Math.min(2 * buildDeviation, tolerance / 2), furthest);
    // Where the whole layer reads away from this end, as its build's error may make it, a fault reads less far too.
    const neutral = Math.max(tolerance + Math.min(level, 0), level + LEAST_CONTRAST * step);
    return stretchWatch(errors, planned[end] + side * level, planned[end] + side * neutral);
  }

  function watches(estimate?: Estimate): Watch[] {
    const doubt = estimate ? Math.sqrt(estimate.windowVariance) : Infinity;
    const stretches = [-doubt, doubt].map((towards, end) => watchOf(end, (estimate?.value ?? 0) + towards));
    if (!estimate) return stretches;
    const core = [allowed[0] + step / 2, allowed[1] - step / 2];
    const free = [estimate.value, ...(core[1] - core[0] > step / 100 ? core : [])];
    // Each track may end in the wrong powder, and its full windows would then hide that.
    const atEnds = stretches.map(({ name, score }): Watch => {
      const ofTail = (window: Observation): number => (window.isTail ? score(window) / window.worth : 0);
      return { name: `${name} at their ends`, seeks: "scatter", score: ofTail };
    });
    const scatters = [-1, 1].map((side) => scatterWatch(errors, [Math.min(...free), Math.max(...free)], side));
    return [...stretches, ...atEnds, ...scatters];
  }

  function interval(estimate: Estimate): [number, number] {
    const { value } = estimate;
    const margin = errors.margin(clamp(value, ...allowed), noiseOf(estimate) + estimate.unchecked ** 2 + between);
    const end = clamp(value, lowest, highest);
    const isPast = Math.abs(value - end) > Math.max(errors.margin(end, 0), PAST_THE_ENDS.least * step);
    const far = (near: number): number =>
      isPast && (near - value) * (value - end) > 0 ? end + PAST_THE_ENDS.stretch * (near - end) : near;
    return [far(value - margin), far(value + margin)];
  }

  const trialsAt = (end: number) => (random: Random, layers: number, doubt: number) => {
    const [common, own] = [random.normal(0, Math.sqrt(SHARED_OFFSET)), Math.sqrt(1 - SHARED_OFFSET)];
    // Where two grades read nearer than they are, removing their biases from noisy windows mends about half of that.
    const nearer = (end ? Math.min : Math.max)(errors.bias(faults[end]) - errors.bias(planned[end]), 0);
    const [ofGood, ofWrong] = [planned[end], faults[end] + nearer / 2].map(
      (at) => at + Math.sqrt(errors.buildVariance(at) + between) * (common + random.normal(0, own)),
    );
    const { deviation, bias } = errors.noise.at(faults[end]);
    return range(layers).map((): Trial => {
      const offset = random.normal(0, Math.sqrt(errors.layerVariance(planned[end])));
      const watch = watchOf(end, ofGood + offset + (end ? doubt : -doubt));
      const spoil = (window: Observation): Observation => {
        const error = (errors.noise.draw(random) * deviation(window.fullness)) / Math.sqrt(window.worth);
        return { ...window, value: ofWrong + offset + bias(window.fullness) + error };
      };
      return { watch, spoil };
    });
  };
  const possible = [0, 1].filter((end) => (end ? allowed[1] < highest : allowed[0] > lowest));
  const sides = possible.length > 0 ? possible : [0, 1];

  const shown = (value: number): string => shownValue(value, step);
  function measure(windows: readonly Observation[]): Estimate {
    const about = meanOf(windows, ({ value }) => value);
    const at = clamp(about, ...allowed);
    return { ...errors.estimate(windows, at), steady: steady?.unbiased(windows, at) };
  }
  const isCalibrated = grades.every((grade) => calibration.covers(grade));
  return {
    wanted: allowance.wanted,
    planned,
    allowed,
    step,
    buildDeviation,
    steadyDeviation,
    bar: barOf(values, ends, isCalibrated),
    isCalibrated,
    usualUnfamiliar: calibration.usualUnfamiliar(grades),
    faultSize: Math.max(...sides.map((end) => Math.abs(faults[end] - planned[end]))),
    trials: sides.map(trialsAt),
    measure,
    interval,
    watches,
    tell: (estimate) => `${shown(estimate.value)} (${interval(estimate).map(shown).join(" to ")})`,
    describe: (windows) => `about ${shown(measure(windows).value)}`,
  };
}
