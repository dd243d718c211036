// Where a sensor's tilt would cost the value too much to ignore, it mimics composition. The steady reading ignores gain
// and tilt at any cost. It is too noisy to judge by, but no verdict stands against it.
import { mean } from "../base/statistics.js";
import type { Budget } from "./budget.js";
import { type Estimate, joined, noiseOf } from "./error-model.js";
import type { Target } from "./target.js";

/** Deviations by which it must lie outside the tolerance for a fail, though by a third of a grade at most. */
const TO_FAIL = { deviations: 2, mostGrades: 1 / 3 };
/** For a pass it must keep so many of a build's deviations from the limit, but may stray from the plan by `free`. */
const TO_PASS = { deviations: 1, free: 2.5 };
/** Nearer to the value than this share of a grade, it has nothing to add. */
const LEAST_GAP = 1 / 20;

/** Whether a reading that lies outside the tolerance would do so whatever the sensors' gain and tilt, `times` as surely. */
export function confirmsFail(target: Target, { value, steady }: Estimate, times = 1): boolean {
  const { allowed, step, steadyDeviation } = target;
  if (!steady) return true;
  const deviation = Math.sqrt(steadyDeviation ** 2 + noiseOf(steady) + steady.unchecked ** 2);
  const past = value > allowed[1] ? steady.value - allowed[1] : allowed[0] - steady.value;
  return past > times * Math.min(TO_FAIL.deviations * deviation, TO_FAIL.mostGrades * step);
}

/** The steady reading of some layers together, less their value, if that is too near a limit for them to pass. */
export function gapAgainstPass(
  layers: readonly { target: Target; estimate: Estimate }[],
  budget: Budget,
): number | undefined {
  const read = layers.flatMap(({ target, estimate: { value, steady } }) => (steady ? { target, value, steady } : []));
  if (read.length === 0) return undefined;
  const pooled = (of: (layer: (typeof read)[number]) => number): Estimate =>
    joined(read.map((layer) => ({ ...layer.steady, value: of(layer) })));
  const gap = pooled(({ steady, value }) => steady.value - value);
  if (Math.abs(gap.value) < LEAST_GAP * read[0].target.step) return undefined;

  const [side, end] = gap.value > 0 ? [1, 1] : [-1, 0];
  const off = pooled(({ steady, target }) => side * (steady.value - target.planned[end])).value;
  const tolerance = pooled(({ target }) => side * (target.allowed[end] - target.planned[end])).value;
  const shared = Math.hypot(mean(read.map(({ target }) => target.steadyDeviation)), gap.unchecked);
  const noise = Math.sqrt(noiseOf(gap));
  const room = Math.max(tolerance - TO_PASS.deviations * shared, TO_PASS.free * shared);
  // Among the many runs of layers in a good build, one is noisy. Where that is most of the error, it may be very noisy.
  const limit = Math.max(room + budget.worstOf(read.length) * noise, shared + budget.doubt.deviations * noise);
  return off > limit ? gap.value : undefined;
}
