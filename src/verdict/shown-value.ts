import { clamp } from "../base/statistics.js";
import { formatNumber } from "../base/wording.js";
import { spacingOf } from "../dataset/dataset.js";
import type { Grade } from "../plate/grade.js";

/** A value to a hundredth or so of the distance between grades. */
export function shownValue(value: number, spacing: number): string {
  return formatNumber(Number(value.toFixed(decimalsFor(spacing))));
}

export function decimalsFor(spacing: number): number {
  return clamp(Math.ceil(2 - Math.log10(spacing)), 0, 20);
}

/** Rounds a value to a hundredth or so of the distance between grades, as the reasons do. */
export function roundingFor(grades: readonly Grade[]): (value: number) => number {
  const decimals = decimalsFor(spacingOf(grades.map(({ value }) => value ?? 0)));
  return (value) => Number(value.toFixed(decimals));
}

/** "41.2", or "38.1 to 44". */
export function spanOf(values: readonly number[]): string {
  const sorted = Float64Array.from(values).sort();
  const ends = sorted.length === 0 ? [] : [sorted[0], sorted[sorted.length - 1]];
  return [...new Set(ends.map((value) => Number(value.toFixed(9))))].join(" to ");
}

/**
 * No share lies below 0 or above 100 %, so an interval is cut off there (Eurachem, Quantifying Uncertainty in Analytical
 * Measurement, appendix F). Where the value and the tolerance reach beyond, an end that is past the tolerance stays, as it explains the verdict.
 */
export function truncated(
  value: number,
  [low, high]: readonly number[],
  allowed: readonly number[],
  unit = "",
): [number, number] {
  if (!unit.includes("%") || high < 0 || low > 100) return [low, high];
  return [
    value < 0 && allowed[0] <= 0 && low < allowed[0] ? low : Math.max(low, 0),
    value > 100 && allowed[1] >= 100 && high > allowed[1] ? high : Math.min(high, 100),
  ];
}
