import { mean, median } from "../base/statistics.js";

// U+FFFD is what a µ from Latin-1 becomes when it is read as UTF-8.
const TIME_UNIT = /^(?:(p|n|[uµμ\ufffd]|m|pico|nano|micro|milli)?(?:s|secs?|seconds?))$/i;
const SECONDS: Record<string, number> = { p: 1e-12, pico: 1e-12, n: 1e-9, nano: 1e-9, m: 1e-3, milli: 1e-3 };
const TIME_NAME =
  /^((elapsed|rel(ative)?|abs(olute)?|date)[ _.]*)?(times?|time[ _]?(stamps?|axis|vector)|zeit|temps|tiempo)$/i;
const RATE_NAME =
  /^(fs|sr|sfreq|rate|(sampl(e|ing)|scan|acquisition)[ _-]*(rate|freq(uency)?)|abtastrate)([ _]?k?hz)?$/i;
const INTERVAL_NAME =
  /^(dt|t[ _]?interval|delta[ _]?[tx]|(wf|x|time)?[ _]?increment|(sampl(e|ing)|time)[ _-]*(interval|period|step))$/i;

/** Seconds in a unit such as "µs", or undefined if it is no unit of time. */
export function secondsIn(unit = ""): number | undefined {
  const match = TIME_UNIT.exec(unit);
  if (!match) return undefined;
  return match[1] ? (SECONDS[match[1].toLowerCase()] ?? 1e-6) : 1;
}

/** "Time (ms)", "t [ms]", "t/ms", "Time in ms" and "time_ms" as a name and a unit. */
export function splitUnit(label: string): { name: string; unit?: string } {
  const bracketed = /[([（]([^()[\]]{1,20})[)\]）]$/.exec(label);
  if (bracketed) return { name: label.slice(0, bracketed.index).trim(), unit: bracketed[1].trim() };
  const suffix = /(?: in |[ _/])([^ _/]{1,12})$/.exec(label);
  const name = label.slice(0, suffix?.index).trim();
  return suffix && secondsIn(suffix[1]) && (TIME_NAME.test(name) || /^t$/i.test(name))
    ? { name, unit: suffix[1] }
    : { name: label };
}

/** Whether a column is time by its name or unit alone, whatever its values. */
export function isTime(label: string, unit?: string): boolean {
  const parts = splitUnit(label);
  return TIME_NAME.test(parts.name) || /^seconds?$/i.test(label) || secondsIn(unit ?? parts.unit) !== undefined;
}

/** Takes the noise of a division off a rate: 1 / 2.5e-6 is 400,000, and not 399,999.99999999994. */
export function tidyRate(rate: number, relativeError = 1e-12): number | null {
  if (!(rate > 0 && Number.isFinite(rate))) return null;
  for (let digits = 1; digits < 15; digits++) {
    const round = Number(rate.toPrecision(digits));
    if (Math.abs(round - rate) <= rate * relativeError) return round;
  }
  return rate;
}

/** The rate that a setting states, such as `fs`, "Sample rate (kHz)" or `dt`, or null if it is another setting. */
export function statedRate(label: string, value: number, unitOfValue?: string): number | null {
  const { name, unit = unitOfValue ?? /k?hz$/i.exec(label)?.[0] ?? "" } = splitUnit(label);
  // Settings are often single-precision floats.
  if (INTERVAL_NAME.test(name)) return tidyRate(1 / (value * (secondsIn(unit) ?? 1)), 1e-7);
  if (!RATE_NAME.test(name)) return null;
  const prefix = /^([kmg])(hz|s)/i.exec(unit)?.[1].toLowerCase() ?? "";
  return tidyRate(value * ({ k: 1e3, m: 1e6, g: 1e9 }[prefix] ?? 1));
}

/** Times that rise by equal steps, as far as their rounding shows. */
export interface EvenTimes {
  step: number;
  /** How far a time lies from the fitted line at most, in steps. */
  scatter: number;
  count: number;
}

function fitLine(times: Float64Array): EvenTimes {
  const middle = (times.length - 1) / 2;
  const elapsed = times.map((time) => time - times[0]);
  const centre = mean(elapsed);
  const moment = elapsed.reduce((total, time, index) => total + (index - middle) * (time - centre), 0);
  const step = (12 * moment) / (times.length * (times.length ** 2 - 1));
  const worst = elapsed.reduce(
    (most, time, index) => Math.max(most, Math.abs(time - centre - (index - middle) * step)),
    0,
  );
  return { step, scatter: worst / step, count: times.length };
}

/** Fits the longest stretch without a jump, so that lost rows do not bend the rate. Undefined if `times` are no clock. */
export function evenTimes(times: Float64Array): EvenTimes | undefined {
  if (times.length < 3) return undefined;
  const steps = times.subarray(1).map((time, index) => time - times[index]);
  const tick = median(steps.filter((step) => step > 0));
  let longest = times.subarray(0, 0);
  for (let start = 0, end = 1; end <= times.length; end++) {
    // Rounding makes steps of 2.5 µs into 2 and 3, and of 1.25 into 1 and 2.
    if (steps[end - 1] >= 0 && steps[end - 1] <= 2.01 * tick) continue;
    if (end - start > longest.length) longest = times.subarray(start, end);
    start = end;
  }
  if (longest.length < Math.max(3, times.length / 4)) return undefined;
  const fit = fitLine(longest);
  // A clock that ticks more slowly than the samples come repeats itself, and so strays by up to a tick.
  return fit.scatter <= Math.max(1, tick / fit.step) && fit.step * fit.count > 1.5 * tick ? fit : undefined;
}

/** The roundest rate that fits the times. Without a unit they are seconds, unless they count in whole steps. */
export function rateOfTimes({ step, scatter, count }: EvenTimes, unit?: string): number | null {
  const seconds = secondsIn(unit) ?? (step < 0.999 ? 1 : Number.NaN);
  return tidyRate(1 / (step * seconds), (4 * scatter) / count + 1e-12);
}
