import type { Calibration } from "./calibration.js";
import { labelTarget } from "./label-target.js";
import type { Asked, Target } from "./target.js";
import { valueTarget } from "./value-target.js";

/** Layers and parts that ask for the same share one target. A ramp asks for another in each layer, so few are kept. */
const known = new WeakMap<Calibration, Map<string, Target>>();
const MOST_KNOWN = 1000;

export function targetFor(calibration: Calibration, allowance: Asked): Target {
  const { errors } = calibration;
  const [targets, key] = [
    known.get(calibration) ?? new Map<string, Target>(),
    `${allowance.wanted} ${allowance.allowed}`,
  ];
  if (targets.size > MOST_KNOWN) targets.clear();
  const target =
    targets.get(key) ?? (errors ? valueTarget(calibration, errors, allowance) : labelTarget(calibration, allowance));
  known.set(calibration, targets.set(key, target));
  return target;
}
