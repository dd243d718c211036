import { count, percent } from "../base/wording.js";
import type { Accuracy } from "../model/metrics.js";

export function accuracyInWords({ accuracy, interval, windows }: Accuracy, simulated: boolean): string {
  const [low, high] = interval.map((share) => percent(share));
  return `${percent(accuracy)} of ${count(windows, simulated ? "simulated window" : "window")} (95 % interval: ${low} to ${high})`;
}
