// U+FFFD is what a µ from Latin-1 becomes when it is read as UTF-8.
const MICRO = "[uµμ\ufffd]";
const TIME_UNIT = new RegExp(
  `^(?:(p|n|${MICRO}|m|pico|nano|micro|milli)?(?:s|secs?|seconds?|sekunden?)|(min|minutes?|h|hours?|days?))(?: since .*)?$`,
  "i",
);
const SECONDS: Record<string, number> = { p: 1e-12, n: 1e-9, m: 1e-3, mil: 1e-3, min: 60, h: 3600, d: 86_400 };
const RATE_UNIT =
  /^(k|m|g|kilo|mega|giga)?(hz|hertz|sps|(s|sa|samples?|scans?|pts?|1)?(\/| per )s(ec(ond)?)?|s\^?-1)?$/i;
const HERTZ: Record<string, number> = { k: 1e3, m: 1e6, g: 1e9 };
const SIGNAL_UNIT = new RegExp(
  `^(k|m|${MICRO}|n|kilo|milli|micro)?(v|volts?|a|amps?|amperes?|pa|pascals?|w|watts?|g)$`,
  "i",
);
const PREFIXES: Record<string, number> = { k: 1e3, m: 1e-3, mil: 1e-3, n: 1e-9 };

/** What a prefix is worth, by its first three letters or its first. Any other is micro. */
function sizeOf(prefix: string | undefined, sizes: Record<string, number>): number {
  const word = prefix?.toLowerCase();
  return word ? (sizes[word.slice(0, 3)] ?? (word === "micro" ? undefined : sizes[word[0]]) ?? 1e-6) : 1;
}

/** Seconds in a unit such as "µs" or "milliseconds since 2024-05-01", or undefined if it is no unit of time. */
export function secondsIn(unit = ""): number | undefined {
  const match = TIME_UNIT.exec(unit.trim());
  return match ? sizeOf(match[1] ?? match[2], SECONDS) : undefined;
}

/** Hertz in a unit such as "kHz" or "MS/s", or undefined if it is no unit of rate. */
export function hertzIn(unit: string): number | undefined {
  const match = RATE_UNIT.exec(unit.trim());
  return match?.[0] ? sizeOf(match[1], HERTZ) : undefined;
}

/** A sensor's unit as its kind and its size: "mV" and "millivolts" are 0.001 "v". Undefined for any other. */
export function signalUnit(unit = ""): { kind: string; size: number } | undefined {
  const match = SIGNAL_UNIT.exec(unit.trim());
  return match ? { kind: match[2][0].toLowerCase(), size: sizeOf(match[1], PREFIXES) } : undefined;
}

/** "Time (ms)", "t [ms]", "t/ms", "in ms", "time_ms" and "C1 in mV" as a name and a unit. */
export function splitUnit(label: string): { name: string; unit?: string } {
  const bracketed = /[([（]([^()[\]]{0,20}[^()[\]\d][^()[\]]{0,20})[)\]）]$/.exec(label);
  if (bracketed) return { name: label.slice(0, bracketed.index).trim(), unit: bracketed[1].trim() };
  const [suffix, unit] = /(?:(?:^|[ _])in[ _]| \/ |[ _/])([^ _/]{1,12})$/.exec(label) ?? [];
  const name = label.slice(0, label.length - (suffix?.length ?? 0)).trim();
  // "phase_a" and "velocity m/s" hold no unit of current or time.
  const isOfTime = secondsIn(unit) && /^(t|)$|time|elapsed|zeit|temps|tiempo/i.test(name);
  const isOfSignal = signalUnit(unit) && (suffix?.includes("in") || /^.?V$/.test(unit));
  return isOfTime || isOfSignal ? { name, unit } : { name: label };
}
