import { clamp } from "../base/statistics.js";
import type { Budget, Rarity } from "./budget.js";
import { isAstray, verdictOn } from "./decide.js";
import { type Estimate, pooled, sharedDeviation } from "./estimate.js";
import { BUDGET, LIMITS } from "./priors.js";
import type { Target } from "./target.js";

/** What a layer reads. */
export interface EstimatedLayer {
  layer: number;
  target: Target;
  estimate: Estimate;
}

/** What some layers read together, set against the plan of one of them. */
export interface Pool {
  from: number;
  to: number;
  estimate: Estimate;
}

/** Whether one layer can speak for the other: they ask for the same, or each has a distance from its own plan. */
export function areComparable(one: Target, other: Target): boolean {
  const isPoint = ({ planned, fault }: Target): boolean => planned[0] === planned[1] && fault.size !== null;
  return one.wanted === other.wanted || (isPoint(one) && isPoint(other));
}

/** `layers` are in the order of printing. */
export function poolOf(layers: readonly EstimatedLayer[], { planned }: Target): Pool {
  const moved = layers.map(({ target, estimate }) => ({
    ...estimate,
    value: estimate.value + planned[0] - target.planned[0],
  }));
  const numbers = layers.map(({ layer }) => layer);
  return { from: Math.min(...numbers), to: Math.max(...numbers), estimate: pooled(moved) };
}

export function differ(one: Estimate, other: Estimate, { deviations }: Pick<Rarity, "deviations">): boolean {
  return Math.abs(one.value - other.value) > deviations * Math.sqrt(one.noise + other.noise);
}

/** Whether more layers cannot make a pass of this. They shrink its noise and may tell how the sensors stand, but no more. */
export function isSettled(target: Target, estimate: Estimate, budget: Budget): boolean {
  const { value, noise, windows, modes } = estimate;
  const variance = Math.min(...modes.map((mode) => mode.variance));
  const open = noise + Math.max(sharedDeviation(estimate) ** 2 - variance, 0);
  const reach = budget.doubt.deviations * Math.sqrt(open);
  const best = clamp(clamp(value, ...target.planned), value - reach, value + reach);
  const atBest = { ...estimate, value: best, noise: 1e-12, modes: [{ weight: 1, offset: 0, variance }] };
  const isSharp = windows >= LIMITS.fewestWindows && open < variance / 64;
  return isSharp || isAstray(target, estimate, budget.doubt) || target.chanceOutside(atBest) > BUDGET.badLayerPassed;
}

/**
 * Reads a layer with up to `radius` neighbours on either side, which come nearest first. Gives nothing if some core of
 * that range differs from the layers around it, so that a step or a creep is not averaged away.
 */
export function poolAround(
  own: EstimatedLayer,
  [below, above]: readonly EstimatedLayer[][],
  radius: number,
  budget: Budget,
): (Pool & { passes: boolean }) | undefined {
  const { target } = own;
  const within = (reach: number): Pool =>
    poolOf([...below.slice(0, reach).reverse(), own, ...above.slice(0, reach)], target);
  for (let core = 0; core < radius; core = Math.max(2 * core, 1)) {
    const around = [...below.slice(core, radius), ...above.slice(core, radius)];
    if (
      around.length > 0 &&
      differ(within(core).estimate, poolOf(around, target).estimate, core === 0 ? budget.likely : budget.doubt)
    )
      return undefined;
  }
  const pool = within(radius);
  // A good layer beside wrong ones must not fail for them.
  return { ...pool, passes: verdictOn(target, pool.estimate, budget) === "pass" };
}
