import { groupBy } from "../../base/lists.js";
import { hertz } from "../../base/wording.js";
import type { SourceFile } from "../source-file.js";
import type { StoredColumn } from "../stored.js";
import { secondsIn } from "../units.js";
import { findAxes, type TimeAxis } from "./axes.js";
import { rateOfClock } from "./clock.js";
import { unevenRemark } from "./follow.js";
import { chooseRate, type HeaderSetting, ratesAgree, type StatedRate, statedRate } from "./stated-rate.js";

/** A column that is a signal, with the times of its samples if the file has them. */
export interface TimedColumn extends StoredColumn {
  axis?: TimeAxis;
}

/** The groups that a column lies in, from the file to the column itself: "", "run", "run/mic". */
function scopesOf({ channel: { name }, scope }: StoredColumn): string[] {
  const inner = [...name.matchAll(/[/.[]|$/g)].map(({ index }) => name.slice(0, index));
  return [...new Set(["", ...inner, scope])];
}

/** What is left of `name` beside a channel's own name: "fs" of "fs_mic" or "MicFs". */
function besideName(name: string, label: string): string | undefined {
  const [whole, own] = [name.toLowerCase(), label.toLowerCase().replace(/\[\d+\]$/, "")];
  if (own === "" || whole.length <= own.length) return undefined;
  return whole.startsWith(own) ? name.slice(own.length) : whole.endsWith(own) ? name.slice(0, -own.length) : undefined;
}

/** The rates that are stated for a column or around it. Failing that, the file's only rate. */
function ratesAround(
  column: StoredColumn,
  settings: Map<string, HeaderSetting[]>,
  stated: Map<string, StatedRate[]>,
): StatedRate[] {
  const { name, rate } = column.channel;
  const own = (settings.get(column.scope) ?? []).flatMap((setting) => {
    const found = statedRate({ ...setting, name: besideName(setting.name, column.label) ?? "" });
    return found ? { ...found, name: setting.name, scope: name } : [];
  });
  if (rate) own.push({ scope: name, name, value: rate, rate, isVague: rate === 1 });
  const around = [...own, ...scopesOf(column).flatMap((scope) => stated.get(scope) ?? [])];
  if (around.length > 0) return around;
  const all = [...stated.values()].flat();
  const plain = all.some(({ isVague }) => !isVague) ? all.filter(({ isVague }) => !isVague) : all;
  return plain.every((other) => other.rate === plain[0].rate) ? plain.slice(0, 1) : [];
}

/** Of the axes of a column's length: the one named after it, in its nearest group, of times, and last before it. */
function axisFor(column: StoredColumn, peers: readonly TimeAxis[]): TimeAxis | undefined {
  const scopes = scopesOf(column);
  const usable = peers.filter(({ clock, isUneven }) => clock || isUneven);
  const near = usable.filter((axis) => scopes.includes(axis.column.scope));
  const merits = (axis: TimeAxis): number[] => [
    Number(besideName(axis.name, column.label) !== undefined),
    axis.column.scope.length,
    Number(axis.clock !== undefined && !axis.isCounter && axis.evidence !== "values"),
    Number(!axis.isCounter),
    Number(axis.clock !== undefined) + Number(secondsIn(axis.unit) !== undefined),
    axis.column.place < column.place ? axis.column.place : -axis.column.place,
  ];
  const better = (a: TimeAxis, b: TimeAxis): TimeAxis => {
    const theirs = merits(b);
    return (merits(a)
      .map((merit, index) => merit - theirs[index])
      .find(Boolean) ?? 0) >= 0
      ? a
      : b;
  };
  return near.length > 0 ? near.reduce(better) : usable.length === 1 ? usable[0] : undefined;
}

/** Times are measured, so they outrank what a header states. */
function rateOf(file: SourceFile, stated?: StatedRate, axis?: TimeAxis, expected?: number): number | null {
  if (axis?.isUneven) file.warn(unevenRemark(axis));
  if (!axis?.clock) return axis?.isUneven ? null : (stated?.rate ?? null);
  // Times without a unit may be in milli- or microseconds.
  const units = secondsIn(axis.unit) ? [secondsIn(axis.unit) as number] : [1, 1e-3, 1e-6, 1e-9];
  const fits = (step: number, rate = Number.NaN): boolean => units.some((unit) => ratesAgree(1 / (step * unit), rate));
  const known = stated?.rate ?? expected;
  if (known && !axis.isCounter && !fits(axis.clock.step, known)) axis.refit((step) => fits(step, known));
  const { clock } = axis;
  const measured = axis.isCounter && clock.step >= 1 ? null : rateOfClock(clock, axis.first, axis.unit);
  if (stated && (!measured || axis.evidence === "values" || fits(clock.step, stated.rate))) return stated.rate;
  if (measured && stated && stated.rate !== 1)
    file.warn(
      `states a rate of ${hertz(stated.rate)}, but its times step at ${hertz(measured)}. The rate of the times is used.`,
    );
  return measured && expected && ratesAgree(measured, expected, Math.min(0.01, clock.wobble / clock.step))
    ? expected
    : measured;
}

/** Sets times and row numbers apart from signals, and gives each signal its rate. `expected` settles what is ambiguous. */
export async function timeColumns(
  file: SourceFile,
  columns: readonly StoredColumn[],
  settings: readonly HeaderSetting[],
  expected?: number,
): Promise<TimedColumn[]> {
  const axes = await findAxes(file, columns);
  const axesByLength = groupBy(axes, ({ column }) => column.length);
  const taken = new Set(axes.map(({ column }) => column));
  const byScope = <Item extends HeaderSetting>(items: readonly Item[]): Map<string, Item[]> =>
    groupBy(items, ({ scope }) => scope);
  const [all, stated] = [byScope(settings), byScope(settings.flatMap((setting) => statedRate(setting) ?? []))];
  return columns
    .filter((column) => !taken.has(column))
    .map((column) => {
      const axis = axisFor(column, axesByLength.get(column.length) ?? []);
      const rate = rateOf(file, chooseRate(file, ratesAround(column, all, stated), expected), axis, expected);
      return { ...column, channel: { ...column.channel, rate }, axis };
    });
}
