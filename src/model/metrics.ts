import jStat from "jstat";
import { groupBy, range } from "../base/lists.js";
import { argmax, mean, sum } from "../base/statistics.js";
import { count } from "../base/wording.js";

/** A window's true grade, the group that it is not independent of, and a model's probabilities for it. */
export interface Outcome {
  grade: number;
  group: number;
  probabilities: ArrayLike<number>;
}

export interface Accuracy {
  accuracy: number;
  /** 95 %, taken over groups. */
  interval: [number, number];
  windows: number;
  /** The layers, groups or blocks that they come from. An older model does not say. */
  groups?: number;
}

const Z = 1.959964;
const CONFIDENCE_BINS = 15;

const isRight = ({ grade, probabilities }: Outcome): number => Number(argmax(probabilities) === grade);

/**
 * Wilson's interval for the number of independent windows that the spread between groups amounts to, and fewer where the
 * groups are few (Korn and Graubard, 1998). Where all windows are right, or all wrong, each group counts as one.
 */
export function accuracyOf(outcomes: readonly Outcome[]): Accuracy {
  const windows = outcomes.length;
  const accuracy = mean(outcomes.map(isRight));
  const groups = [...groupBy(outcomes, ({ group }) => group).values()];
  const squares = sum(groups.map((members) => (sum(members.map(isRight)) - accuracy * members.length) ** 2));
  const variance = (squares * groups.length) / (groups.length - 1) / windows ** 2;
  const spread = accuracy * (1 - accuracy);
  const effective =
    spread > 0 && groups.length > 1
      ? Math.min(spread / variance, windows) * (Z / jStat.studentt.inv(0.975, groups.length - 1)) ** 2
      : groups.length;
  const centre = (accuracy + Z ** 2 / (2 * effective)) / (1 + Z ** 2 / effective);
  const half = (Z * Math.sqrt(spread / effective + (Z / (2 * effective)) ** 2)) / (1 + Z ** 2 / effective);
  return {
    accuracy,
    interval: [Math.max(centre - half, 0), Math.min(centre + half, 1)],
    windows,
    groups: groups.length,
  };
}

/** Why an interval is over twice as wide as one for so many independent windows, if it is. */
export function whyWide({ accuracy, interval: [low, high], windows, groups }: Accuracy): string | undefined {
  const independent = (2 * Z * Math.sqrt(accuracy * (1 - accuracy) * windows + Z ** 2 / 4)) / (windows + Z ** 2);
  if (groups === undefined || high - low <= 2 * independent) return undefined;
  const origin = `these ${count(windows, "window")} come from ${count(groups, "layer or block", "layers or blocks")}`;
  const reason =
    accuracy === 1
      ? "As no window was wrong, each of those counts as a single trial"
      : "Windows from the same one tend to be right or wrong together";
  return `The interval is wide because ${origin}. ${reason}. More layers narrow it; more windows in each do not.`;
}

/** Windows, as [true grade][predicted grade]. */
export function confusionOf(outcomes: readonly Outcome[], grades: number): number[][] {
  const confusion = range(grades).map(() => new Array<number>(grades).fill(0));
  for (const { grade, probabilities } of outcomes) confusion[grade][argmax(probabilities)]++;
  return confusion;
}

export interface ClassScores {
  /** For each label. A share of no windows is null. */
  perClass: { label: string; windows: number; recall: number | null; precision: number | null; f1: number | null }[];
  /** The mean F1 of the labels that occur or were predicted. */
  macroF1: number | null;
}

export function classScores(confusion: readonly number[][], labels: readonly string[]): ClassScores {
  const share = (part: number, whole: number): number | null => (whole > 0 ? part / whole : null);
  const perClass = labels.map((label, grade) => {
    const [right, windows, predicted] = [
      confusion[grade][grade],
      sum(confusion[grade]),
      sum(confusion.map((row) => row[grade])),
    ];
    return {
      label,
      windows,
      recall: share(right, windows),
      precision: share(right, predicted),
      f1: share(2 * right, windows + predicted),
    };
  });
  const scores = perClass.flatMap(({ f1 }) => f1 ?? []);
  return { perClass, macroF1: share(sum(scores), scores.length) };
}

export interface ConfidenceCalibration {
  /** The expected calibration error, 0 to 1. */
  error: number;
  /** Windows in bins of confidence: their mean confidence, and the share of them that was right. */
  bins: { confidence: number; accuracy: number; windows: number }[];
}

export function calibrationOf(outcomes: readonly Outcome[]): ConfidenceCalibration {
  const confidenceOf = ({ probabilities }: Outcome): number => probabilities[argmax(probabilities)];
  const bins = [...groupBy(outcomes, (outcome) => Math.ceil(confidenceOf(outcome) * CONFIDENCE_BINS)).values()]
    .map((members) => ({
      confidence: mean(members.map(confidenceOf)),
      accuracy: mean(members.map(isRight)),
      windows: members.length,
    }))
    .sort((a, b) => a.confidence - b.confidence);
  return {
    error: sum(bins.map((bin) => Math.abs(bin.confidence - bin.accuracy) * bin.windows)) / outcomes.length,
    bins,
  };
}
