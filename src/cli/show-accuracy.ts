import { count, percent } from "../base/wording.js";
import type { Accuracy } from "../model/metrics.js";
import { table } from "./terminal.js";

export function accuracyInWords({ accuracy, interval, windows }: Accuracy, simulated: boolean): string {
  const [low, high] = interval.map((share) => percent(share));
  return `${percent(accuracy)} of ${count(windows, simulated ? "simulated window" : "window")} (95 % interval: ${low} to ${high})`;
}

export function confusionTable(labels: readonly string[], confusion: readonly number[][]): string {
  return table([["true \\ predicted", ...labels], ...confusion.map((row, grade) => [labels[grade], ...row])]);
}
