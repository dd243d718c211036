import { closest, distance } from "fastest-levenshtein";
import { checkNumber } from "../base/check-number.js";
import { InputError } from "../base/errors.js";
import { listOf } from "../base/wording.js";
import { hertzIn, secondsIn, signalUnit } from "../recording/units.js";

interface Units {
  /** Undefined for a unit of another kind. */
  sizeOf(unit: string): number | undefined;
  examples: string;
}

export const HERTZ: Units = { sizeOf: hertzIn, examples: "Hz, kHz or MS/s" };
export const SECONDS: Units = { sizeOf: secondsIn, examples: "s, ms or us" };
export const VOLTS: Units = {
  sizeOf: (unit) => (signalUnit(unit)?.kind === "v" ? signalUnit(unit)?.size : undefined),
  examples: "V or mV",
};

/** A unit that has no others beside it. */
export function only(name: string): Units {
  return { sizeOf: (unit) => (unit.toLowerCase() === name.toLowerCase() ? 1 : undefined), examples: name };
}

/** `Layer_Pause`, `layer pause` and `layerPause` are one key. */
export function plainKey(key: unknown): string {
  return String(key)
    .toLowerCase()
    .replace(/[\s_-]/g, "");
}

export function shown(value: unknown): string {
  if (value === undefined || value === null) return "missing";
  return typeof value === "object" ? "a list or a map" : `"${value}"`;
}

/** The pairs of a map or plain object. */
export function entriesOf(value: unknown, what: string): [unknown, unknown][] {
  if (value instanceof Map) return [...value];
  if (typeof value === "object" && value !== null && !Array.isArray(value)) return Object.entries(value);
  throw new InputError(`${what} must be lines of "key: value", with a space after each colon.`);
}

function unknownKey(typed: unknown, what: string, keys: readonly string[]): InputError {
  const plainKeys = keys.map(plainKey);
  const nearest = closest(plainKey(typed), plainKeys);
  const isNear = distance(plainKey(typed), nearest) <= Math.max(2, nearest.length / 3);
  const likely = isNear ? nearest : plainKeys.find((key) => plainKey(typed).includes(key));
  let hint = likely ? `Did you mean "${keys[plainKeys.indexOf(likely)]}"?` : `Its keys are ${listOf(keys)}.`;
  if (typeof typed === "number") hint = "Inside { }, a comma ends a value: write 0.5 and 150000 without one.";
  if (String(typed).includes(":")) hint = "Put a space after the colon.";
  return new InputError(`${what} has the unknown key "${typed}".\n${hint}`);
}

/** The values of a map under the proper spelling of their keys. No key is ignored. */
export function fieldsOf<Key extends string>(
  value: unknown,
  what: string,
  keys: readonly Key[],
): Partial<Record<Key, unknown>> {
  const fields: Partial<Record<Key, unknown>> = {};
  for (const [typed, field] of entriesOf(value, what)) {
    const key = keys.find((known) => plainKey(known) === plainKey(typed));
    if (key === undefined) throw unknownKey(typed, what, keys);
    if (key in fields) throw new InputError(`${what} gives "${key}" twice.\nKeep one.`);
    fields[key] = field;
  }
  return fields;
}

/** Reads `400000`, `400,000`, `400 000`, `4e5`, `400 kHz` and `0,5 V`. */
function parseQuantity(text: string, units?: Units): number {
  const [, digits = "", unit] = /^([+-]?[\d.,_'\s]+(?:e[+-]?\d+)?)\s*(\D*)$/i.exec(text.trim()) ?? [];
  const compact = digits.replace(/[_'\s]/g, "");
  const hasThousands = /^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(compact);
  const size = unit ? units?.sizeOf(unit) : 1;
  const amount = compact ? Number(compact.replaceAll(",", hasThousands ? "" : ".")) : Number.NaN;
  return Number((amount * (size ?? Number.NaN)).toPrecision(15));
}

/** A finite number, typed with or without one of `units`. */
export function quantity(value: unknown, what: string, units?: Units): number {
  const amount = typeof value === "string" ? parseQuantity(value, units) : value;
  if (typeof amount === "number" && Number.isFinite(amount)) return amount;
  const hint = units ? `\nIt may end in a unit, such as ${units.examples}.` : "";
  throw new InputError(`${what} is ${shown(value)}, but a number is needed.${hint}`);
}

export function positive(value: unknown, what: string, units?: Units): number {
  const amount = quantity(value, what, units);
  if (amount > 0) return amount;
  throw new InputError(`${what} is ${amount}, but it must be above 0.`);
}

export function whole(value: unknown, what: string, least: number, most: number): number {
  return checkNumber(what, quantity(value, what), { least, most, whole: true });
}
