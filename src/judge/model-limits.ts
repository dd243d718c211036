import { argmax } from "../base/statistics.js";
import type { Model } from "../model/model.js";
import { setModels } from "../model/set-models.js";
import { limitOver } from "../verdict/detection-limit.js";
import type { DetectionLimit } from "../verdict/qualification.js";
import { budgetOf } from "./budget.js";
import { Calibration } from "./calibration.js";
import { DetectionLimits } from "./detection-limit.js";
import { SensorState } from "./sensor-state.js";
import { targetFor } from "./target-for.js";

/** The sizes of a layer, in windows, and the height of the plan for which a model's limits are stated. */
const SIZES = [8, 40, 160, 800];
export const STATED_LAYERS = 1000;

export type LimitAtSize = DetectionLimit & { laserSeconds: number };

/**
 * The detection limits of a model before any build, at its hardest grade: for tracks of one window each, and a
 * tolerance of half a grade. None where too little was held out, or no parameter set measures.
 */
export function modelLimits(model: Model): LimitAtSize[] {
  const targets = setModels(model)
    .filter(({ grades }) => grades.length > 1)
    .flatMap((own) => {
      const calibration = Calibration.of(own);
      const half = (calibration.errors?.spacing ?? 0) / 2;
      return own.grades
        .filter((_, index) => calibration.covers(index))
        .map((grade) => {
          const allowed: [number, number] | null =
            grade.value === null ? null : [grade.value - half, grade.value + half];
          return { calibration, target: targetFor(calibration, { ends: [grade], allowed, wanted: grade.label }) };
        });
    });
  if (targets.length === 0) return [];
  const { calibration, target } = targets[argmax(targets.map((one) => one.target.fault.hardness))];
  const limits = new DetectionLimits(new SensorState(calibration));
  return SIZES.map((tracks) => {
    const laserSeconds = (tracks * model.rig.window) / model.rig.rate;
    const found = limits.in({ tracks, trackLength: 1 }, target, budgetOf(STATED_LAYERS));
    return { laserSeconds, ...limitOver([{ ...found, laserSeconds }]) };
  });
}
