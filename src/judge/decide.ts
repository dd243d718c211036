import type { PartObservation } from "../verdict/observation.js";
import type { Doubt, LayerResult, Verdict } from "../verdict/verdict.js";
import type { Budget, Rarity } from "./budget.js";
import { type Estimate, sharedDeviation } from "./estimate.js";
import { BUDGET, LIMITS } from "./priors.js";
import type { Target } from "./target.js";

export type Ruling = Pick<LayerResult, "verdict" | "cause" | "reason" | "stretchValue">;

export function inconclusive(doubts: readonly Doubt[]): Ruling {
  const reasons = new Set(doubts.map(({ reason }) => reason));
  return { verdict: "inconclusive", ...doubts[0], reason: [...reasons].join(" ") };
}

/** The verdict that a layer has whatever it reads as a whole, if it has one. `late` is what other layers show against it. */
export function ownDecision({ excuse, proof, doubts, patch }: PartObservation, late?: Doubt): Ruling | undefined {
  if (excuse !== undefined) return { verdict: "skipped", cause: "skipped", reason: excuse };
  if (proof) return { verdict: "fail", ...proof };
  const all = doubts.length > 0 ? doubts : [patch ?? late].flatMap((doubt) => doubt ?? []);
  return all.length > 0 ? inconclusive(all) : undefined;
}

/** How far a value lies outside a range. */
export function excess(value: number, [low, high]: readonly number[]): number {
  return Math.max(low - value, value - high, 0);
}

/** Whether a reading lies outside the tolerance, and further from the plan than chance takes a good layer. */
export function isAstray({ planned, allowed }: Target, estimate: Estimate, { deviations }: Rarity): boolean {
  const byChance = deviations * Math.sqrt(estimate.noise) + sharedDeviation(estimate);
  return excess(estimate.value, allowed) > 0 && excess(estimate.value, planned) > byChance;
}

/** The one decision: on the probability that the composition lies outside the tolerance. */
export function verdictOn(target: Target, estimate: Estimate, budget: Budget): Verdict {
  if (estimate.windows < LIMITS.fewestWindows) return "inconclusive";
  const outside = target.chanceOutside(estimate);
  if (outside <= BUDGET.badLayerPassed) return "pass";
  // Among thousands of small layers, some good one has its whole interval outside.
  return outside >= 1 - BUDGET.badLayerPassed && isAstray(target, estimate, budget.fail) ? "fail" : "inconclusive";
}

/** A verdict with its reason. `subject` opens the sentence: "It reads". */
export function decisionOn(target: Target, estimate: Estimate, verdict: Ruling["verdict"], subject: string): Ruling {
  const { wanted, step, fault } = target;
  const reads = `${subject} ${target.tell(estimate)}`;
  const hasNumbers = fault.size !== null;
  if (verdict === "pass")
    return { verdict, cause: "on-plan", reason: `${reads}, ${hasNumbers ? `within ${wanted}` : "as planned"}.` };
  if (verdict === "fail")
    return { verdict, cause: "off-plan", reason: `${reads}, where the plan calls for ${wanted}.` };
  const shared = sharedDeviation(estimate);
  if (
    estimate.windows < LIMITS.fewestWindows ||
    Math.sqrt(estimate.noise) > Math.max(shared, (LIMITS.contrast * step) / 2)
  )
    return {
      verdict,
      cause: "too-few-windows",
      reason: `${reads}, from too little laser time to confirm the planned ${wanted}.`,
    };
  const doubt = `too uncertain to pass or fail${hasNumbers ? ` against ${wanted}` : ""}`;
  const likeliest = estimate.modes.reduce((best, mode) => (mode.weight > best.weight ? mode : best));
  const ofSensors = shared ** 2 > 2 * likeliest.variance ? " Either the powder or a sensor may have changed." : "";
  return { verdict, cause: "near-limit", reason: `${reads}, which is ${doubt}.${ofSensors}` };
}
