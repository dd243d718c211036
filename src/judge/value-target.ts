import { argmax, clamp } from "../base/statistics.js";
import { inUnit } from "../base/wording.js";
import { shownValue, truncated } from "../verdict/shown-value.js";
import type { Doubt } from "../verdict/verdict.js";
import type { Calibration } from "./calibration.js";
import { atTrackEnds, scatterDetector, stretchDetector } from "./detectors.js";
import type { ErrorModel } from "./error-model.js";
import { chanceBelow, type Estimate, quantileOf, sharedDeviation } from "./estimate.js";
import { Z_95 } from "./normal.js";
import { BUDGET, LIMITS, PRIORS } from "./priors.js";
import { type Asked, type Detector, type MadeUpBuild, type Target, UNCALIBRATED } from "./target.js";
import { meanValue } from "./windows.js";

function barOf({ values, model }: Calibration, ends: readonly number[], isCalibrated: boolean): Doubt | null {
  const [lowest, highest] = [values[0], values[values.length - 1]];
  if (ends.every((end) => end >= lowest && end <= highest)) return isCalibrated ? null : UNCALIBRATED;
  const reason = `The plan lies outside the range that the model was trained on, ${lowest} to ${inUnit(highest, model.unit)}.`;
  return { cause: "uncalibrated", reason };
}

/** Its good tracks read `good`, and its wrong ones `wrong`, but for the errors of the build, the layer and the track. */
function madeUpBuild(errors: ErrorModel, good: number, wrong: number): MadeUpBuild {
  const [ofGood, ofWrong] = [good, wrong].map((at) => ({ ...errors.noise.at(at), centre: at + errors.bias(at) }));
  return (random) => {
    const ofBuild = random.normal(0, Math.sqrt(errors.buildVariance(good)) / 2);
    return () => {
      const ofLayer = random.normal(ofBuild, Math.sqrt(errors.layerVariance(good)));
      return (track, isWrong) => {
        const { centre, deviation, bias } = isWrong ? ofWrong : ofGood;
        const shared = errors.noise.draw(random);
        // The correlation that leaves the track as much information as its windows' weights say.
        const alike = Math.min((1 / track[0].weight - 1) / Math.max(track.length - 1, 1), 1);
        for (const window of track) {
          const error = Math.sqrt(alike) * shared + Math.sqrt(1 - alike) * errors.noise.draw(random);
          window.value = centre + ofLayer + bias(window.fullness) + error * deviation(window.fullness);
        }
      };
    };
  };
}

/** The target of a layer whose composition is a number. */
export function valueTarget(calibration: Calibration, errors: ErrorModel, allowance: Asked): Target {
  const { values } = calibration;
  const ends = allowance.ends.map(({ value }) => value as number);
  const planned: [number, number] = [Math.min(...ends), Math.max(...ends)];
  const allowed = allowance.allowed as [number, number];
  const grades = ends.map((end) => argmax(values.map((value) => -Math.abs(value - end))));
  const [lowest, highest, step] = [values[0], values[values.length - 1], errors.spacing];

  /** The detector for one `end` of the band, in a layer that may read as far towards it as `reading`. */
  function detectorOf(end: number, reading: number): Detector {
    const side = 2 * end - 1;
    const [tolerance, margin] = [
      side * (allowed[end] - planned[end]),
      2 * Math.sqrt(errors.buildVariance(planned[end])),
    ];
    const level = clamp(
      side * (reading - planned[end]),
      -Math.min(margin, tolerance / 2),
      Math.max(tolerance - margin, tolerance / 2),
    );
    // Where the whole layer reads away from this end, as its build's error may make it, a fault reads less far too.
    const neutral = Math.max(tolerance + Math.min(level, 0), level + LIMITS.contrast * step);
    return stretchDetector(errors, planned[end] + side * level, planned[end] + side * neutral);
  }

  const detectors: Target["detectors"] = (measure) => {
    const { value = 0, noise = Infinity } = measure ?? {};
    const doubt = Math.sqrt(Math.max(noise - errors.layerVariance(value), 0));
    const stretches = [value - doubt, value + doubt].map((reading, end) => detectorOf(end, reading));
    if (!measure) return stretches;
    const core = [allowed[0] + step / 2, allowed[1] - step / 2];
    const free = [value, ...(core[1] - core[0] > step / 100 ? core : [])];
    const scatters = [-1, 1].map((side) => scatterDetector(errors, [Math.min(...free), Math.max(...free)], side));
    return [...stretches, ...stretches.map(atTrackEnds), ...scatters];
  };

  /** For a layer that clearly reads past an end grade, moves what lies beyond it `times` as far from that grade. */
  function pastTheEnd(estimate: Estimate, at: number, times: number): number {
    const { value, shift } = estimate;
    const end = clamp(value, lowest, highest);
    // How the curve goes on out there is unknown, and may have been taken for a change of the sensors.
    const past = Math.abs(value - end) + Math.max(Math.sign(value - end) * shift, 0);
    const isPast =
      past > Math.min(LIMITS.contrast * step, Z_95 * sharedDeviation(estimate)) && (at - value) * (value - end) > 0;
    return isPast ? end + times * (at - end) : at;
  }

  function interval(estimate: Estimate): [number, number] {
    const [low, high] = [BUDGET.badLayerPassed, 1 - BUDGET.badLayerPassed].map((chance) =>
      pastTheEnd(estimate, quantileOf(estimate, chance), PRIORS.flattening),
    );
    return truncated(estimate.value, [low, high], allowed, calibration.model.unit);
  }

  function chanceOutside(estimate: Estimate): number {
    const [low, high] = allowed.map((limit) =>
      chanceBelow(estimate, pastTheEnd(estimate, limit, 1 / PRIORS.flattening)),
    );
    // That a reading may be flattened keeps it from passing, and is no ground to fail it.
    const plain = chanceBelow(estimate, allowed[0]) + 1 - chanceBelow(estimate, allowed[1]);
    return Math.max(plain, Math.min(low + 1 - high, 1 / 2));
  }

  // A fault is a grade off the plan or, where the tolerance is wider than half a grade, half a grade past the limit.
  const faults = [
    Math.min(planned[0] - step, allowed[0] - step / 2),
    Math.max(planned[1] + step, allowed[1] + step / 2),
  ];
  const possible = [0, 1].filter((end) => (end ? allowed[1] < highest : allowed[0] > lowest));
  const sides = (possible.length > 0 ? possible : [0, 1]).map((end) => {
    const deviation = Math.max(...[planned, faults].map((both) => errors.noise.at(both[end]).deviation(1)));
    const gap = faults[end] + errors.bias(faults[end]) - allowed[end] - errors.bias(planned[end]);
    return { end, hardness: deviation / Math.abs(gap) };
  });
  const { end, hardness } = sides[argmax(sides.map((side) => side.hardness))];

  const shown = (value: number): string => shownValue(value, step);
  const reading = (value: number): string => inUnit(shown(value), calibration.model.unit);
  const read: Target["read"] = (windows) => errors.read(windows, clamp(meanValue(windows), ...allowed));
  const isCalibrated = grades.every((grade) => calibration.covers(grade));
  return {
    wanted: allowance.wanted,
    planned,
    allowed,
    step,
    bar: barOf(calibration, ends, isCalibrated),
    isCalibrated,
    usualUnfamiliar: calibration.usualUnfamiliar(grades),
    stretchDeviations: 3,
    fault: {
      size: Math.abs(faults[end] - planned[end]),
      hardness,
      build: madeUpBuild(errors, planned[end], faults[end]),
    },
    read,
    chanceOutside,
    interval,
    detectors,
    tell: (estimate) => {
      const ends = interval(estimate);
      return `${reading(clamp(estimate.value, ...ends))} (95 % interval ${ends.map(shown).join(" to ")})`;
    },
    describe: (windows) => `about ${reading(read(windows).value)}`,
  };
}
