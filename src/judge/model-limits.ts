import { range } from "../base/lists.js";
import { limitOver } from "../verdict/detection-limit.js";
import type { DetectionLimit } from "../verdict/qualification.js";
import { budgetOf } from "./budget.js";
import { Calibration } from "./calibration.js";
import { DetectionLimits } from "./detectable.js";
import type { JudgingModel } from "./observation.js";
import { targetFor } from "./target-for.js";

/** The sizes of a layer, in windows, and the height of the plan for which a model's limits are stated. */
const SIZES = [8, 40, 160, 800];
export const STATED_LAYERS = 1000;

export type LimitAtSize = DetectionLimit & { laserSeconds: number };

/**
 * The detection limits of a model before any build, at its hardest grade: for tracks of one window each, and a
 * tolerance of half a grade. None where too little was held out.
 */
export function modelLimits(model: JudgingModel): LimitAtSize[] {
  const calibration = new Calibration(model);
  const windowSeconds = model.rig.window / model.rig.rate;
  const [limits, budget] = [new DetectionLimits(windowSeconds), budgetOf(STATED_LAYERS)];
  const half = (calibration.errors?.spacing ?? 0) / 2;
  const targets = model.grades
    .filter((_, index) => calibration.covers(index))
    .map((grade) => {
      const allowed: [number, number] | null = grade.value === null ? null : [grade.value - half, grade.value + half];
      return targetFor(calibration, { ends: [grade], allowed, wanted: grade.label });
    });
  return (targets.length > 0 ? SIZES : []).map((size) => {
    const laserSeconds = size * windowSeconds;
    const layers = targets.map((target) => {
      const window = { usable: true, grade: 0, value: target.planned[0], sensorValues: [], fullness: 1 };
      const windows = range(size).map(() => ({ ...window, worth: calibration.worth() }));
      return { ...limits.of(target, windows, target.measure(windows), laserSeconds, budget), laserSeconds };
    });
    return { laserSeconds, ...limitOver(layers) };
  });
}
