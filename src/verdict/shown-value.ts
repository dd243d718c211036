import { clamp } from "../base/statistics.js";
import { formatNumber } from "../base/wording.js";

/** A value to a hundredth or so of the distance between grades. */
export function shownValue(value: number, spacing: number): string {
  return formatNumber(Number(value.toFixed(decimalsFor(spacing))));
}

export function decimalsFor(spacing: number): number {
  return clamp(Math.ceil(2 - Math.log10(spacing)), 0, 20);
}
