import { mean } from "../../base/statistics.js";
import { addScaled, difference, dot, meanOf } from "../algebra.js";
import type { UsualErrors } from "../fusion/fusion-model.js";
import { whitened } from "./evidence.js";
import type { Projection, ScaleModel } from "./scale-model.js";

/** What some windows of one scale have in common, beside their composition. */
export interface Common {
  /** The mean of their scores. */
  scores: number[];
  /**
   * The squared length of the residual that they share, in variances of a window, with the variance that noise gives
   * that figure. Noise alone gives 0 on average. It takes two tracks, or two windows where there is only one.
   */
  misfit?: { size: number; variance: number };
}

export function commonTo(
  windows: readonly { track: number; features: Float32Array }[],
  model: ScaleModel,
  { scorers, explained }: Projection,
): Common {
  const halves: Float32Array[][] = [[], []];
  const isOneTrack = windows[0].track === windows[windows.length - 1].track;
  let side = 0;
  for (const [at, { track, features }] of windows.entries()) {
    if (at > 0 && (isOneTrack || track !== windows[at - 1].track)) side = Number(halves[1].length < halves[0].length);
    halves[side].push(features);
  }
  const [one, other = one] = halves.flatMap((half) =>
    half.length > 0 ? [model.whiten(addScaled(meanOf(half), model.origin, -1))] : [],
  );
  const share = halves[1].length / windows.length;
  const scores = scorers.map((scorer) => (1 - share) * dot(scorer, one) + share * dot(scorer, other));
  if (share === 0) return { scores };
  // The halves' noises are independent, so their product keeps only what they share.
  const [first, second] = [one, other].map((half) => explained.outside(half));
  const gap = difference(first, second);
  // Where directions were given up, the rest stand for all.
  const rank = Math.max(gap.length - explained.basis.length, 1);
  const whole = Math.max((gap.length - model.plain.explained.basis.length) / rank, 1);
  const size = dot(first, second);
  // One half's noise times the other's, and each half's noise times what they share.
  const balance = share * (1 - share);
  const variance =
    (Math.max(dot(gap, gap), 1e-6) ** 2 * balance) / rank + Math.max(size, 0) / (balance * windows.length);
  return { scores, misfit: { size: whole * size, variance: whole ** 2 * variance } };
}

/** Real layers share at least this much, as their tracks are more alike in length and place than held-out crops are. */
const LEAST_MISFIT = 0.3;

/** From held-out layers, each with the model of its fold. */
export function usualErrors(
  layers: readonly { windows: Parameters<typeof commonTo>[0]; model: ScaleModel }[],
): UsualErrors {
  const seen = layers.map(({ windows, model }) => {
    const { scores, misfit } = commonTo(windows, model, model.plain);
    const white = whitened({ scores, information: model.plain.information }).values;
    return { misfit: misfit?.size ?? [], score: dot(white, white) / white.length - 1 / windows.length };
  });
  return {
    misfit: Math.max(mean(seen.flatMap(({ misfit }) => misfit)) || 0, LEAST_MISFIT),
    score: Math.max(mean(seen.map(({ score }) => score)) || 0, 0),
  };
}
