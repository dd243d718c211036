import { count, listOf, percent } from "../base/wording.js";
import { type Accuracy, type ClassScores, whyWide } from "../model/metrics.js";
import { type Adaptation, labelCheckInWords } from "../model/model.js";
import { table } from "./terminal.js";

export function accuracyInWords(score: Accuracy, simulated: boolean): string {
  const { accuracy, interval, windows } = score;
  const why = whyWide(score);
  const [low, high] = interval.map((share) => percent(share));
  return `${percent(accuracy)} of ${count(windows, simulated ? "simulated window" : "window")} (95 % interval: ${low} to ${high})${why ? `\n${why}` : ""}`;
}

export function confusionTable(
  labels: readonly string[],
  confusion: readonly number[][],
  { perClass }: ClassScores,
): string {
  const shown = (share: number | null): string => (share === null ? "-" : percent(share));
  const rows = perClass.map(({ label, recall, f1 }, grade) => [label, ...confusion[grade], shown(recall), shown(f1)]);
  return table([["true \\ predicted", ...labels, "recall", "F1"], ...rows]);
}

/** Stands in place of an accuracy. */
export function whyNoAccuracy({ length }: readonly unknown[]): string {
  return length === 1
    ? "With one grade it has no accuracy: it tells whether a layer is like these recordings, and reads no composition."
    : "Nothing was held out, so its accuracy is unknown.";
}

export function adaptationInWords(adaptation: Adaptation | null, unit = ""): string[] {
  if (!adaptation) return [];
  const { parent, layers, labels, changes, unchecked, mayBeOff } = adaptation;
  return [
    `Adapted on ${count(layers, "layer")} of ${listOf(labels)}, from the model with SHA-256 ${parent}.`,
    ...changes,
    ...(unchecked > 0
      ? [
          `Intervals allow for a further deviation of ${`${unchecked.toFixed(1)} ${unit}`.trim()}, which those layers could not check.`,
        ]
      : []),
    ...(mayBeOff === 0 ? [] : [labelCheckInWords(adaptation)]),
  ];
}
