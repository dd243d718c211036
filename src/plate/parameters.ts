import { spellingKey, type TableRow } from "../base/read-table.js";
import { formatNumber } from "../base/wording.js";

/** What the laser is told to do: a power in W and a speed in mm/s, with a focus in mm where it is known. */
export interface ParameterSet {
  power: number;
  speed: number;
  focus?: number;
}

/** What one source says of it, which may be nothing. */
export type StatedParameters = Partial<ParameterSet>;
type Quantity = keyof ParameterSet;

/** Values this close differ by a rounding: a share of the power or speed, and mm of focus. */
const ROUNDING = { share: 0.01, focus: 0.051 };

/** What a column's header, or a key of `--meta`, may call each. A header may end in its unit. */
export const PARAMETER_HEADERS: Record<Quantity, RegExp> = {
  power: /^(?:laser[ _-]?)?power(?:[ _/]+(?:in )?(k?W))?$/i,
  speed: /^(?:(?:scan(?:ning)?|laser)[ _-]?)?(?:speed|velocity)(?:[ _]+(?:in )?(mm?[/_]?s))?$/i,
  focus: /^(?:laser[ _-]?)?(?:de)?focus(?:[ _-]?(?:shift|offset))?(?:[ _/]+(?:in )?(mm))?$/i,
};
export const QUANTITIES = ["power", "speed", "focus"] as const;

/** The size of each unit, by its letters. */
const UNITS: Record<Quantity, Record<string, number>> = {
  power: { "": 1, w: 1, watt: 1, watts: 1, kw: 1000 },
  speed: { "": 1, mms: 1, mmsec: 1, ms: 1000, mmmin: 1 / 60 },
  focus: { "": 1, mm: 1, um: 0.001, μm: 0.001 },
};
const NEEDED = { power: "above 0 in W or kW", speed: "above 0 in mm/s or m/s", focus: "in mm" };
const UNIT_AT_END = /[^\d]*$/;

function inOurUnit(quantity: Quantity, amount: number | null, unit: string): number | undefined {
  const value = (amount ?? NaN) * UNITS[quantity][spellingKey(unit).replace(/[/_·.]|[-−]1$/g, "")];
  return value > 0 || (quantity === "focus" && Number.isFinite(value)) ? Number(value.toPrecision(10)) : undefined;
}

function statedBy(amountOf: (quantity: Quantity) => number | undefined): StatedParameters {
  const values = QUANTITIES.map((quantity) => [quantity, amountOf(quantity)]);
  return Object.fromEntries(values.filter(([, value]) => value !== undefined));
}

/** From the columns `power`, `speed` and `focus` of a plan or a manifest. */
export function parametersInRow(row: Pick<TableRow<Quantity>, keyof TableRow<Quantity>>): StatedParameters {
  return statedBy((quantity) => {
    const text = row.text(quantity);
    if (/^(-|n\/?a|)$/i.test(text)) return undefined;
    const unit = UNIT_AT_END.exec(text)?.[0] ?? "";
    const value = inOurUnit(quantity, row.numberIfAny(quantity, unit), unit || (row.units[quantity] ?? ""));
    if (value !== undefined) return value;
    const typed = `${text.slice(0, 40)} ${unit ? "" : (row.units[quantity] ?? "")}`.trim();
    throw row.error(`${quantity} is "${typed}", where a number ${NEEDED[quantity]} is needed.`);
  });
}

export const META_EXAMPLE = "--meta, as in --meta power=200 --meta speed=600";

export function isParameterKey(key: string): boolean {
  return QUANTITIES.some((quantity) => PARAMETER_HEADERS[quantity].test(key));
}

/** The user's `--meta` is free text, so what is no amount, such as "80 %", states nothing. */
export function parametersInMeta(
  meta: Record<string, string> = {},
  onWarning?: (message: string) => void,
): StatedParameters {
  return statedBy((quantity) => {
    const [key, text = ""] = Object.entries(meta).find(([name]) => PARAMETER_HEADERS[quantity].test(name)) ?? [];
    if (key === undefined) return undefined;
    const [, digits, unit] = /^([+-]?(?:0,\d+|\d+(?:\.\d+|,\d{1,2})?))(\D*)$/.exec(spellingKey(text)) ?? [];
    const unitInKey = PARAMETER_HEADERS[quantity].exec(key)?.[1] ?? "";
    const value = digits ? inOurUnit(quantity, Number(digits.replace(",", ".")), unit || unitInKey) : undefined;
    if (value === undefined)
      onWarning?.(
        `--meta ${key} is "${text}", which states no ${quantity}. That needs one number ${NEEDED[quantity]}, with no thousands separator.`,
      );
    return value;
  });
}

function isComplete(stated?: StatedParameters): stated is ParameterSet {
  return stated?.power !== undefined && stated.speed !== undefined;
}

/** A later source fills in only where the earlier one lacks a power or a speed. */
export function statedTogether(earlier?: StatedParameters, later?: StatedParameters): StatedParameters | undefined {
  if (isComplete(earlier) || !later) return earlier;
  return earlier ? statedBy((quantity) => earlier[quantity] ?? later[quantity]) : later;
}

/** Undefined if all the sources together lack a power or a speed. */
export function parameterSetOf(...sources: (StatedParameters | undefined)[]): ParameterSet | undefined {
  const stated = sources.reduce(statedTogether, undefined);
  return isComplete(stated) ? stated : undefined;
}

/** Sets that differ by a rounding are one. A focus that only one of them states does not part them. */
export function isSameSet(one: ParameterSet, other: ParameterSet): boolean {
  const isClose = (a: number, b: number): boolean => Math.abs(a - b) <= ROUNDING.share * Math.max(a, b);
  const focus = Math.abs((one.focus ?? NaN) - (other.focus ?? NaN));
  return isClose(one.power, other.power) && isClose(one.speed, other.speed) && !(focus > ROUNDING.focus);
}

/** The items of each set, in the order of power and speed. A set is named after its first item. */
export function groupBySet<Item>(
  items: readonly Item[],
  setOf: (item: Item) => ParameterSet,
): { set: ParameterSet; items: Item[] }[] {
  const groups: { set: ParameterSet; items: Item[] }[] = [];
  for (const item of items) {
    const set = setOf(item);
    const group = groups.find((other) => isSameSet(other.set, set));
    if (!group) groups.push({ set: { ...set }, items: [item] });
    else if (group.items.push(item) && set.focus !== undefined) group.set.focus ??= set.focus;
  }
  return groups.sort(({ set: a }, { set: b }) => a.power - b.power || a.speed - b.speed);
}

/** "200 W and 600 mm/s". */
export function setInWords({ power, speed, focus }: ParameterSet): string {
  const words = `${formatNumber(power)} W and ${formatNumber(speed)} mm/s`;
  return focus === undefined ? words : `${words} (focus ${formatNumber(focus)} mm)`;
}
