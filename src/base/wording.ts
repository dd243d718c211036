/** 12345.678 as "12,346" and 0.012345 as "0.01235": four significant digits, or all of the whole part. */
export function formatNumber(value: number): string {
  if (Math.abs(value) < 1000) return String(Number(value.toPrecision(4)));
  return String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** "1 layer", "1,200 layers". */
export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${formatNumber(amount)} ${amount === 1 ? singular : plural}`;
}

/** 0.976 as "97.6 %". */
export function percent(share: number, digits = 1): string {
  return `${(100 * share).toFixed(digits)} %`;
}

export function hertz(rate: number): string {
  const [scale, unit] = rate >= 1e6 ? [1e6, "MHz"] : rate >= 1e3 ? [1e3, "kHz"] : [1, "Hz"];
  return `${Number((rate / scale).toPrecision(7))} ${unit}`;
}

export function duration(seconds: number): string {
  if (seconds < 1) return `${Number((seconds * 1000).toPrecision(3))} ms`;
  if (seconds < 100) return `${Number(seconds.toPrecision(seconds < 10 ? 2 : 3))} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 100 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** "a, b and c", cut short past `most` items. */
export function listOf(items: readonly (string | number)[], most = 12): string {
  const shown = items.length > most ? [...items.slice(0, most), `${formatNumber(items.length - most)} more`] : items;
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}`;
}

/** An option as the command line spells it: "firstLayer" as "--first-layer". */
export function flagOf(option: string): string {
  return `--${option.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
}

/** A heading or axis title: "Composition (wt % Cu)", or the bare name where there is no unit. */
export function withUnit(name: string, unit: string | undefined): string {
  return unit ? `${name} (${unit})` : name;
}

/** An amount in a sentence: "40 wt % Cu", or the bare amount where there is no unit. */
export function inUnit(amount: string | number, unit: string | null | undefined): string {
  return unit ? `${amount} ${unit}` : `${amount}`;
}

/** A command as the user would type it. Double quotes serve in every shell, but only single ones keep `$` as text. */
export function commandLine(words: readonly string[]): string {
  const quoted = (word: string): string =>
    /["$`!]|\\$/.test(word) ? `'${word.replaceAll("'", "'\\''")}'` : `"${word}"`;
  return `alloyscope ${words.map((word) => (/^[\w.,/:=@\\-]+$/.test(word) ? word : quoted(word))).join(" ")}`;
}
