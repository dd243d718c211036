import { sum } from "../base/statistics.js";
import { normalBelow } from "./normal.js";

/** The posterior of what some windows melted: a mixture of normals, one for each state that the sensors may be in. */
export interface Estimate {
  /** Its mean. */
  value: number;
  /** What was taken off it for the sensors' changes. */
  shift: number;
  /** The variance from windows and layers, which shrinks as layers are pooled. */
  noise: number;
  /** `offset` is from the mean, and `variance` is what the layers of a build share. */
  modes: readonly { weight: number; offset: number; variance: number }[];
  /** The factor that the misfit has put on those variances. */
  widening: number;
  windows: number;
}

/** The deviation of the error that no number of layers shrinks. */
export function sharedDeviation({ modes }: Estimate): number {
  return Math.sqrt(sum(modes.map(({ weight, offset, variance }) => weight * (offset ** 2 + variance))));
}

export function chanceBelow({ value, noise, modes }: Estimate, limit: number): number {
  let chance = 0;
  for (const { weight, offset, variance } of modes)
    chance += weight * normalBelow((limit - value - offset) / Math.sqrt(variance + noise));
  return chance;
}

/** By bisection. Chebyshev's inequality brackets all but the outer 2 % on either side. */
export function quantileOf(estimate: Estimate, chance: number): number {
  let [at, step] = [estimate.value, 7 * Math.sqrt(sharedDeviation(estimate) ** 2 + estimate.noise)];
  for (let halving = 0; halving < 16; halving++) {
    step /= 2;
    at += chanceBelow(estimate, at) < chance ? step : -step;
  }
  return at;
}

/** What some layers read together. The last of them knows most of the sensors. */
export function pooled(estimates: readonly Estimate[]): Estimate {
  const precision = sum(estimates.map(({ noise }) => 1 / noise));
  const last = estimates[estimates.length - 1];
  const widening = sum(estimates.map((one) => one.widening / one.noise)) / precision;
  return {
    value: sum(estimates.map(({ value, noise }) => value / noise)) / precision,
    shift: sum(estimates.map(({ shift, noise }) => shift / noise)) / precision,
    noise: 1 / precision,
    modes: last.modes.map((mode) => ({ ...mode, variance: (mode.variance * widening) / last.widening })),
    widening,
    windows: sum(estimates.map(({ windows }) => windows)),
  };
}
