import { argmax, clamp, mean, softmax, sum } from "../../base/statistics.js";
import { dot } from "../algebra.js";

/** Several classifiers' scores for a window that none of them had seen: [classifiers][grades]. */
export interface Votes {
  grade: number;
  scores: readonly Float32Array[];
}

/** Gaussian log-likelihoods count in full up to about this far behind the best, and less and less beyond. */
const TRUSTED_GAP = 8;
const MOST_VOTES = 2000;
/** Held-out windows show how sure a blend may be, but not which voter survives a change, so the ratios are held tighter. */
const PRIOR_OF_RATIOS = 3;

/** Real signals have heavier tails than a Gaussian, so one wild feature must not outvote everything else. */
export function tempered(logits: Float32Array): Float32Array {
  const best = logits[argmax(logits)];
  return logits.map((logit) => -TRUSTED_GAP * Math.log1p((best - logit) / TRUSTED_GAP));
}

export function doubtAfter(windows: number): number {
  return clamp(1 / windows, 0.001, 0.02);
}

export function blended(scores: readonly Float32Array[], weights: readonly number[], doubt: number): Float32Array {
  const grades = scores[0].length;
  const probabilities = new Float32Array(grades);
  for (let voter = 0; voter < scores.length; voter++)
    for (let grade = 0; grade < grades; grade++) probabilities[grade] += weights[voter] * scores[voter][grade];
  softmax(probabilities);
  for (let grade = 0; grade < grades; grade++) probabilities[grade] += doubt * (1 / grades - probabilities[grade]);
  return probabilities;
}

/**
 * The weights with the least log loss, by a compass search on their logarithms. Where the votes cannot tell, as when
 * all are right, a log-normal prior keeps them near `usual`. `loss` is the mean for a window.
 */
export function fitWeights(all: readonly Votes[], usual: readonly number[]): { weights: number[]; loss: number } {
  const votes = all.filter((_, index) => index % Math.ceil(all.length / MOST_VOTES) === 0);
  const doubt = doubtAfter(all.length);
  const trial = (point: number[]): { point: number[]; weights: number[]; loss: number; cost: number } => {
    const weights = usual.map((weight, voter) => weight * Math.exp(point[voter]));
    let loss = 0;
    for (const { scores, grade } of votes) loss -= Math.log(blended(scores, weights, doubt)[grade]);
    const common = mean(point);
    const prior = common ** 2 + PRIOR_OF_RATIOS * sum(point.map((own) => (own - common) ** 2));
    return { point, weights, loss: loss / votes.length, cost: loss + prior };
  };
  const axes = usual.map((_, voter) => usual.map((_, other) => Number(other === voter)));
  const directions = [...axes, usual.map(() => 1)];
  let best = trial(usual.map(() => 0));
  for (let step = 0.8; step > 0.09; ) {
    const before = best;
    for (const direction of directions) {
      for (const sign of [1, -1]) {
        const other = trial(best.point.map((own, voter) => own + sign * step * direction[voter]));
        if (!(other.cost < best.cost)) continue;
        best = other;
        break;
      }
    }
    if (best === before) step /= 2;
  }
  return best;
}

/** Multiplies each grade's probability by its factor. */
export function reweighed(probabilities: Float32Array, factors: readonly number[]): Float32Array {
  const total = dot(probabilities, factors);
  return probabilities.map((probability, grade) => (probability * factors[grade]) / total);
}
