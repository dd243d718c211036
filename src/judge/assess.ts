import { shownValue } from "../verdict/shown-value.js";
import type { LayerResult, Verdict } from "../verdict/verdict.js";
import type { Budget } from "./budget.js";
import { type Estimate, noiseOf } from "./error-model.js";
import { confirmsFail } from "./steady-reading.js";
import type { Target } from "./target.js";

export type Decision = Pick<LayerResult, "verdict" | "cause" | "reason">;

/** Fewer windows can all be wrong for a reason that no calibration has seen. */
export const FEWEST_WINDOWS = 5;
/** A section is small if its windows leave more doubt than this share of a grade. */
const SMALL = 1 / 16;

export function isSmall({ step }: Target, { windows, windowVariance }: Estimate, times = 1): boolean {
  return windows < FEWEST_WINDOWS || windowVariance > (times * SMALL * step) ** 2;
}

/** How far a value lies outside a range. */
export function excess(value: number, [low, high]: readonly number[]): number {
  return Math.max(low - value, value - high, 0);
}

/** Whether a reading is further from the plan than chance takes a good layer, so many deviations of its noise. */
function isBeyondChance(target: Target, estimate: Estimate, deviations: number): boolean {
  const shared = Math.hypot(target.buildDeviation, estimate.unchecked);
  return excess(estimate.value, target.planned) > deviations * Math.sqrt(noiseOf(estimate)) + 2 * shared;
}

/** Whether a reading lies outside the tolerance, and not by chance. */
export function isAstray(target: Target, estimate: Estimate, { doubt }: Budget): boolean {
  return excess(estimate.value, target.allowed) > 0 && isBeyondChance(target, estimate, doubt.deviations);
}

function liesOutside({ interval, allowed }: Target, estimate: Estimate): boolean {
  const [from, to] = interval(estimate);
  return from > allowed[1] || to < allowed[0];
}

/** The verdict on a reading as a whole. */
export function verdictOn(target: Target, estimate: Estimate, budget: Budget): Verdict {
  if (estimate.windows < FEWEST_WINDOWS) return "inconclusive";
  const [[from, to], [low, high]] = [target.interval(estimate), target.allowed];
  if (from >= low && to <= high) return "pass";
  // Among thousands of small layers, some good one has its whole interval outside.
  const isWrong = liesOutside(target, estimate) && isBeyondChance(target, estimate, budget.fail.deviations);
  return isWrong && confirmsFail(target, estimate) ? "fail" : "inconclusive";
}

/** A verdict with its reason. `subject` opens the sentence: "It reads". */
export function decisionOn(target: Target, estimate: Estimate, verdict: Verdict, subject: string): Decision {
  const { wanted } = target;
  const reads = `${subject} ${target.tell(estimate)}`;
  const hasNumbers = target.faultSize !== null;
  if (verdict === "pass")
    return { verdict, cause: "on-plan", reason: `${reads}, ${hasNumbers ? `within ${wanted}` : "as planned"}.` };
  if (verdict === "fail")
    return { verdict, cause: "off-plan", reason: `${reads}, where the plan calls for ${wanted}.` };
  if (liesOutside(target, estimate)) {
    const outside = `${reads}, where the plan calls for ${wanted}`;
    if (confirmsFail(target, estimate) || isSmall(target, estimate, 2)) {
      const reason = `${outside}, but it has too little laser time of its own to fail.`;
      return { verdict, cause: "too-few-windows", reason };
    }
    const steady = shownValue((estimate.steady as Estimate).value, target.step);
    const reason = `${outside}. With the sensors' gain and tilt ignored it reads ${steady}, too near the limit to fail.`;
    return { verdict, cause: "near-limit", reason };
  }
  const doubt = hasNumbers ? `lies neither surely within ${wanted} nor outside` : "this model's errors leave in doubt";
  if (!isSmall(target, estimate, 2)) return { verdict, cause: "near-limit", reason: `${reads}, which ${doubt}.` };
  return { verdict, cause: "too-few-windows", reason: `${reads}, from too little laser time to be sure of ${wanted}.` };
}
