import { argmax, clamp, mean, softmax } from "../../base/statistics.js";
import { spacingOf } from "../../dataset/dataset.js";
import { sensorsOffGain } from "./familiarity.js";
import type { Blend, Evidence } from "./fusion-model.js";

/**
 * The most that the network can hold against a grade, in log-probability. It is the part that breaks when the
 * operating point moves, and then it is sure of itself; a decisive spectrum must be able to overrule it.
 */
const NETWORK_VETO = 12;

type Weights = Pick<Blend, "network" | "spectrum" | "doubt">;

export function blendedProbabilities(
  scores: Float32Array,
  { network, spectrum, doubt }: Weights,
  trust = 1,
): Float32Array {
  const grades = (scores.length - 1) / 2;
  const floor = scores[argmax(scores.subarray(0, grades))] - NETWORK_VETO;
  const blended = new Float32Array(grades);
  for (let grade = 0; grade < grades; grade++) {
    blended[grade] = trust * network * Math.max(scores[grade], floor) + spectrum * scores[grades + grade];
  }
  softmax(blended);
  for (let grade = 0; grade < grades; grade++) blended[grade] += doubt * (1 / grades - blended[grade]);
  return blended;
}

/**
 * Where a window lies from grade `from` (0) to its neighbour `to` (1), by the log-odds between the two.
 * Unlike a probability, that does not saturate, so a blend near a grade is not read as the grade.
 */
export function shareTowards(
  scores: Float32Array,
  centres: Float32Array,
  { network, spectrum }: Weights,
  from: number,
  to: number,
): number {
  const grades = (scores.length - 1) / 2;
  const odds = (row: Float32Array, at: number): number =>
    network * (row[at + to] - row[at + from]) + spectrum * (row[at + grades + to] - row[at + grades + from]);
  const [start, end] = [from, to].map((grade) => odds(centres, grade * scores.length));
  return end > start ? (odds(scores, 0) - start) / (end - start) : 0.5;
}

/** The value between the likeliest grade and the neighbour that the window leans to. */
export function localReading(
  scores: Float32Array,
  centres: Float32Array,
  blend: Weights & Pick<Blend, "localReach">,
  values: readonly number[],
): number {
  const best = argmax(blendedProbabilities(scores, blend));
  const neighbours = [best - 1, best + 1].filter((grade) => grade in values);
  const shares = neighbours.map(
    (to) => 0.5 + (shareTowards(scores, centres, blend, best, to) - 0.5) / blend.localReach,
  );
  const leaning = argmax(shares);
  return (
    values[best] +
    clamp(shares[leaning], neighbours.length === 1 ? -1.5 : 0, 1) * (values[neighbours[leaning]] - values[best])
  );
}

/** The ridge's reading, as a value: along straight lines between what it reads for the grades, and on past the ends. */
export function ridgeReading(
  scores: Float32Array,
  centres: Float32Array,
  reach: number,
  values: readonly number[],
): number {
  const last = scores.length - 1;
  const readings = values.map((_, grade) => centres[grade * scores.length + last]).sort((a, b) => a - b);
  const reading = mean(readings) + (scores[last] - mean(readings)) / reach;
  const found = readings.findIndex((other) => other > reading);
  const upper = found < 0 ? values.length - 1 : Math.max(found, 1);
  const share = (reading - readings[upper - 1]) / (readings[upper] - readings[upper - 1]) || 0;
  return values[upper - 1] + clamp(share, -1.5, 2.5) * (values[upper] - values[upper - 1]);
}

/** The log-odds bend between two grades, and the more the wider their gap, so across a wide one the ridge counts more. */
function blendedValue(scores: Float32Array, centres: Float32Array, blend: Blend, values: readonly number[]): number {
  const local = localReading(scores, centres, blend, values);
  const above = values.findIndex((value) => value > local);
  const width = above > 0 ? (values[above] - values[above - 1]) / spacingOf(values) : 1;
  const share = blend.localShare / Math.max(width, 1);
  return share * local + (1 - share) * ridgeReading(scores, centres, blend.ridgeReach, values);
}

/** Joins the evidence on a window. `values` are the grades' numbers, or none. */
export function decide(
  evidence: Evidence,
  centres: Float32Array,
  blend: Blend,
  values: readonly number[],
): { probabilities: Float32Array; value: number; unfamiliar: boolean } {
  const { scores, distance, nearest } = evidence;
  const strangeness = distance / blend.distanceLimits[nearest];
  return {
    // Away from its training, the network is trusted less and less.
    probabilities: blendedProbabilities(scores, blend, Math.min(1, 1 / strangeness)),
    value: values.length === 0 ? Number.NaN : blendedValue(scores, centres, blend, values),
    unfamiliar: !(strangeness <= 1) || sensorsOffGain(evidence, blend).length > 0,
  };
}
