import type { Verdict } from "../verdict/verdict.js";
import { excess, isAstray, isSmall, verdictOn } from "./assess.js";
import type { Budget } from "./budget.js";
import { type Estimate, joined, noiseOf } from "./error-model.js";
import type { Target } from "./target.js";

/** A pool grows to so many layers, and beyond only while it is small. */
const USUAL_POOL = 16;
export const LARGEST_POOL = 128;

/** What a layer reads, where nothing else speaks against it. */
export interface Measured {
  layer: number;
  target: Target;
  estimate: Estimate;
}

export interface Pool {
  verdict: Verdict;
  estimate: Estimate;
  layers: number[];
}

function moved(estimate: Estimate, by: number): Estimate {
  return { ...estimate, value: estimate.value + by, steady: estimate.steady && moved(estimate.steady, by) };
}

/** The neighbours whose distance from their own plan can be set beside this layer's, moved to its plan, nearest first. */
function comparable({ layer, target }: Measured, others: readonly Measured[]): Measured[] {
  const isPoint = ({ planned }: Target): boolean => planned[0] === planned[1];
  return others
    .filter((other) => other.layer !== layer && Math.abs(other.layer - layer) <= 2 * LARGEST_POOL)
    .filter((other) => other.target.wanted === target.wanted || (isPoint(other.target) && isPoint(target)))
    .sort((one, other) => Math.abs(one.layer - layer) - Math.abs(other.layer - layer))
    .map((other) => ({ ...other, estimate: moved(other.estimate, target.planned[0] - other.target.planned[0]) }));
}

/** A layer that is astray cannot pass. It fails if it is surely outside together with those next to it that are too. */
function runOf(own: Measured, others: readonly Measured[], budget: Budget): Pool {
  const { target } = own;
  const isAbove = ({ estimate }: Measured): boolean => estimate.value > target.allowed[1];
  const run = [own];
  for (const other of others) {
    const isNext = run.some(({ layer }) => Math.abs(layer - other.layer) === 1);
    if (isNext && isAstray(target, other.estimate, budget) && isAbove(other) === isAbove(own)) run.push(other);
  }
  const estimate = joined(run.map((one) => one.estimate));
  return { verdict: verdictOn(target, estimate, budget), estimate, layers: run.map(({ layer }) => layer) };
}

/**
 * Judges a layer whose own interval is too wide, together with its 1, 3, 7, … nearest neighbours. That shrinks the
 * noise of windows and layers, and never the error that a build's layers share. A pool stops growing once it reads
 * outside the tolerance, and counts only if no core of it differs from the layers around. So a step or a creep is not
 * averaged away.
 */
export function poolFor(own: Measured, others: readonly Measured[], budget: Budget): Pool {
  const { target } = own;
  const { deviations } = budget.doubt;
  const neighbours = comparable(own, others);
  if (isAstray(target, own.estimate, budget)) return runOf(own, neighbours, budget);
  const differ = (one: Estimate, other: Estimate): boolean =>
    Math.abs(one.value - other.value) > deviations * Math.sqrt(noiseOf(one) + noiseOf(other));
  // A wrong neighbour is left out only if this layer is plainly unlike it.
  const all = [
    own,
    ...neighbours.filter(({ estimate }) => !(isAstray(target, estimate, budget) && differ(estimate, own.estimate))),
  ];
  const over = (from: number, to: number): Estimate => joined(all.slice(from, to).map(({ estimate }) => estimate));
  const isOutside = (estimate: Estimate): boolean =>
    isSmall(target, estimate) ? isAstray(target, estimate, budget) : excess(estimate.value, target.allowed) > 0;

  let pool: Pool = { verdict: "inconclusive", estimate: own.estimate, layers: [own.layer] };
  for (const sizes = [1]; sizes[0] < all.length && sizes[0] < LARGEST_POOL && pool.verdict === "inconclusive"; ) {
    if (isOutside(pool.estimate) || (sizes[0] >= USUAL_POOL && !isSmall(target, pool.estimate, 1 / 2))) break;
    sizes.unshift(2 * sizes[0]);
    if (sizes.some((size) => size < all.length && differ(over(0, size), over(size, 2 * sizes[0])))) break;
    const estimate = over(0, sizes[0]);
    // A good layer beside wrong ones must not fail for them.
    const verdict = verdictOn(target, estimate, budget) === "pass" ? "pass" : "inconclusive";
    pool = { verdict, estimate, layers: all.slice(0, sizes[0]).map(({ layer }) => layer) };
  }
  return pool;
}
