import { range } from "../../base/lists.js";
import { secondsIn, splitUnit, statedRate } from "../timing.js";
import { cellValue, isNumber } from "./cells.js";
import type { FoundTable } from "./find-table.js";

const UNIT = /^([kmuµμn\ufffd]?(v|volts?|a|pa|g|n|w)|db|m\/s.{0,2}|°c|%|-|counts?|a\.?u\.?|sequence|)$/i;
const SETTING = /^([^=:]{1,60})[=:]?\s*(.*)$/;
const QUANTITY = /^([\d.,' ]*\d(?:e[+-]?\d+)?)\s*(.*)$/i;

export interface ColumnLabel {
  /** Empty where the file gives none. */
  name: string;
  unit?: string;
}

function isUnit(cell: string): boolean {
  return /^[([].*[)\]]$/.test(cell) || UNIT.test(cell) || secondsIn(cell) !== undefined;
}

/** The name and unit of each column, from the rows just above the body. */
export function columnLabels({ heading, kinds }: FoundTable): ColumnLabel[] {
  const numeric = range(kinds.length).filter((column) => kinds[column] === "number");
  // The first column may go unnamed, as an index does.
  const signals = numeric.length > 1 ? numeric.slice(1) : numeric;
  const namesAll = (row: string[] = []): boolean =>
    row.length >= kinds.length &&
    !/[=:]$/.test(row[0]) &&
    2 * signals.filter((column) => row[column]).length > signals.length;
  const last = heading.at(-1) ?? [];
  const hasUnits =
    namesAll(heading.at(-2)) && 2 * numeric.filter((column) => isUnit(last[column] ?? "")).length > numeric.length;
  const names = heading.at(hasUnits ? -2 : -1);
  if (!names || !namesAll(names)) return kinds.map(() => ({ name: "" }));

  // Rigol heads every channel "Voltage (V)", and names them further up.
  const areDistinct = (row: string[]): boolean => new Set(signals.map((column) => row[column])).size === signals.length;
  const distinct = areDistinct(names)
    ? names
    : heading.findLast((row) => namesAll(row) && areDistinct(row) && !row.some(isNumber));
  return kinds.map((_, column) => ({
    name: (signals.includes(column) && distinct?.[column]) || names[column],
    unit: (hasUnits && last[column]?.replace(/^[([]|[)\]]$|^-$/g, "")) || splitUnit(names[column]).unit,
  }));
}

function rateOfSetting(
  label: string,
  quantity: string,
  unitBeside = "",
  decimal: FoundTable["decimal"],
): number | null {
  const [, digits = "", unit] = QUANTITY.exec(quantity.slice(0, 80)) ?? [];
  const value = cellValue(digits, decimal) ?? cellValue(digits, decimal === "." ? "," : ".");
  return statedRate(label.replace(/\s*[=:]$/, "").trim(), value ?? Number.NaN, unit || unitBeside || undefined);
}

/** The rate that a preamble states: as "Sample rate: 400 kHz", in the next cell, or under "Increment" as Rigol does. */
export function rateInHeading(
  { heading, decimal, separator }: FoundTable,
  firstRows: readonly string[][],
): number | null {
  // Tektronix writes its settings beside the first rows.
  const rows = [...heading, ...firstRows].map((cells) => (separator === " " ? [cells.join(" ")] : cells));
  for (const [line, cells] of rows.entries()) {
    for (const [column, cell] of cells.entries()) {
      if (!/[a-z]/i.test(cell)) continue;
      // "400,000 Hz" falls into two cells where commas separate.
      const rest = cells
        .slice(column)
        .join("\t")
        .replace(/(?<=\d)\t(?=000\b)/g, "")
        .split("\t");
      const [, label = "", quantity] = SETTING.exec(rest[0].replace(/^([^=:\d]+) (?=\d)/, "$1=")) ?? [];
      const below = /^increment$/i.test(cell) ? heading[line + 1]?.[column] : undefined;
      const rate = rateOfSetting(label, quantity || rest[1] || below || "", rest[quantity ? 1 : 2], decimal);
      if (rate) return rate;
      if (column >= 16) break;
    }
  }
  return null;
}
