import { argmax } from "../base/statistics.js";
import type { Model } from "../model/model.js";
import { limitOver } from "../verdict/detection-limit.js";
import type { DetectionLimit } from "../verdict/qualification.js";
import { budgetOf } from "./budget.js";
import { Calibration } from "./calibration.js";
import { DetectionLimits } from "./detection-limit.js";
import { Estimator } from "./estimator.js";
import { targetFor } from "./target-for.js";

/** The sizes of a layer, in windows, and the height of the plan for which a model's limits are stated. */
const SIZES = [8, 40, 160, 800];
export const STATED_LAYERS = 1000;

export type LimitAtSize = DetectionLimit & { laserSeconds: number };

/**
 * The detection limits of a model before any build, at its hardest grade: for tracks of one window each, and a
 * tolerance of half a grade. None where too little was held out.
 */
export function modelLimits(model: Model): LimitAtSize[] {
  const calibration = Calibration.of(model);
  const limits = new DetectionLimits(new Estimator(calibration, STATED_LAYERS));
  const half = (calibration.errors?.spacing ?? 0) / 2;
  const targets = model.grades
    .filter((_, index) => calibration.covers(index))
    .map((grade) => {
      const allowed: [number, number] | null = grade.value === null ? null : [grade.value - half, grade.value + half];
      return targetFor(calibration, { ends: [grade], allowed, wanted: grade.label });
    });
  const hardest = targets[argmax(targets.map(({ fault }) => fault.hardness))];
  return (hardest ? SIZES : []).map((tracks) => {
    const laserSeconds = (tracks * model.rig.window) / model.rig.rate;
    const found = limits.in({ tracks, trackLength: 1 }, hardest, budgetOf(STATED_LAYERS));
    return { laserSeconds, ...limitOver([{ ...found, laserSeconds }]) };
  });
}
