import { isUtf8 } from "node:buffer";
import { closeSync, openSync, readSync, statSync } from "node:fs";
import { distance } from "fastest-levenshtein";
import Papa from "papaparse";
import { InputError } from "./errors.js";
import { readSmallFile } from "./read-small-file.js";
import { decodeText, isUtf16 } from "./text.js";
import { count, listOf } from "./wording.js";

const SEPARATORS = [",", ";", "\t", "|"];
const IS_SEPARATOR = new Uint8Array(256).map((_, byte) => Number(SEPARATORS.includes(String.fromCharCode(byte))));
/** A cell in a row of units under the header. */
const UNIT = /^([([].*[)\]]|[a-z. ]*%|-+|[mµμuc]m|[mµμu]?s|k?W|m?m\/s)$/i;
/** A length that a header names without brackets: "from_mm", "from in mm". */
const BARE_LENGTH = /[\s_/]+(?:in[\s_]+)?([mµμuc]m)[:*\s]*$/i;
const TOTAL = /^((grand )?totals?|sum|summe|gesamt):?$/i;
const MOST_BYTES = 64 * 2 ** 20;
/** As in a spreadsheet. */
const MOST_LINES = 2 ** 20;
/** A path fits in a cell. */
const LONGEST_CELL = 4096;
const MOST_CELLS = 20_000_000;
/** The header must lie within so many rows and bytes of the top. */
const HEAD_ROWS = 50;
const HEAD_BYTES = 2 ** 16;

/** What two spellings of one name have in common: they may differ in letter case and spaces. */
export function spellingKey(text: string): string {
  return text.normalize("NFKC").toLowerCase().replace(/\s+/g, "");
}

/** The one of `names` that `typed` is probably a slip for. */
export function likelyMeant<Name extends string>(typed: string, names: readonly Name[]): Name | undefined {
  const slip = spellingKey(typed);
  const scored = names.map((name) => {
    const key = spellingKey(name);
    const shares = (slip.length > 2 && key.startsWith(slip)) || (key.length > 2 && slip.includes(key));
    return { name, edits: shares ? 1 : distance(slip, key), allowed: key.length > 3 ? 2 : 1 };
  });
  return scored.filter(({ edits, allowed }) => edits <= allowed).sort((a, b) => a.edits - b.edits)[0]?.name;
}

/** One row under the header. Every cell is trimmed, and a column that is absent reads as empty. */
export class TableRow<Column extends string> {
  constructor(
    private readonly path: string,
    /** As a spreadsheet numbers it, from 1 at the top of the file. */
    readonly row: number,
    private readonly cells: Partial<Record<Column, string>>,
    private readonly separator: string,
    /** As the header gives them, in brackets or in a row under it: "wt % Cu" for `value (wt % Cu)`. */
    readonly units: Partial<Record<Column, string>>,
  ) {}

  /** An error that names the file and this row. */
  error(message: string): InputError {
    return new InputError(`${this.path}, row ${this.row}: ${message}`);
  }

  has(column: Column): boolean {
    return this.cells[column] !== undefined;
  }

  text(column: Column): string {
    return this.cells[column] ?? "";
  }

  /** The cell as a number, such as "2,5", "±5" or "20 wt %", or null where it is empty or holds words. */
  numberIfAny(column: Column, unit = this.units[column] ?? ""): number | null {
    const digits = this.text(column)
      .slice(0, (this.text(column).endsWith(unit) && -unit.length) || undefined)
      .trim()
      .normalize("NFKC")
      .replace(/^(±|\+\/?-)\s*|\s*((wt|at|vol)\.?[\s-]*)?%$/gi, "")
      .replace("−", "-")
      .replace(/(?<=\d)[\s'’](?=\d{3}\b)/g, "")
      // Beside a decimal mark of the other kind, a comma or point marks thousands.
      .replace(/^[+-]?\d{1,3}([.,])\d{3}(\1\d{3})*(?=(?!\1)[.,]\d+$)/, (whole) => whole.replace(/[.,]/g, ""));
    if (this.mayBeThousands(digits)) {
      throw this.error(
        `${column} is "${this.text(column)}", which may hold a decimal mark or a thousands separator.\n` +
          "Write it with no thousands separator, and with more or fewer than three decimals.",
      );
    }
    const value = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i.test(digits) ? Number(digits.replace(",", ".")) : NaN;
    return Number.isFinite(value) ? value : null;
  }

  /** The cell as a number, or null where it is empty. Words are refused. */
  number(column: Column): number | null {
    const value = this.numberIfAny(column);
    if (value === null && this.text(column) !== "")
      throw this.error(`${column} is "${this.text(column)}", where a number is needed.`);
    return value;
  }

  /** The cell as 0, 1, 2 and so on, or null where it is empty. */
  wholeNumber(column: Column): number | null {
    const text = this.text(column);
    // Of "1,200" only one reading is whole, but of "1,000" both are.
    if (this.mayBeThousands(text) && !text.endsWith("000")) return Number(text.replace(/[.,]/, ""));
    const value = this.number(column);
    if (value !== null && !(Number.isSafeInteger(value) && value >= 0))
      throw this.error(`${column} is "${this.text(column)}", where a whole number from 0 up is needed.`);
    return value;
  }

  /** Whether three digits follow the mark that this file's locale would use for thousands. */
  private mayBeThousands(digits: string): boolean {
    return /^[+-]?[1-9]\d{0,2}([.,])\d{3}$/.exec(digits)?.[1] === (this.separator === ";" ? "." : ",");
  }
}

interface TableShape<Column extends string> {
  /** What the file is, for messages: "plan", "manifest". */
  kind: string;
  /** Columns, in lower case, that must be there and filled in every row. */
  required: readonly Column[];
  optional?: readonly Column[];
  /** The headers that stand for an optional column, perhaps with its unit as a group. No other is a slip for it. */
  headers?: Partial<Record<Column, RegExp>>;
  /** Gives the header as it is to be read, with null for a column to pass over. */
  rename?: (cells: string[]) => (string | null)[];
  /** Is told of columns that are like none of ours, and so are left out. */
  onWarning?: (message: string) => void;
}

/** "Tolerance (wt %)" is the column `tolerance`, and "To_Composition" is `to composition`. */
function columnKey(cell: string): string {
  const key = spellingKey(cell.replace(BARE_LENGTH, "")).replace(/^#|[([].*[)\]][:*]?$|[:*]$/g, "");
  return key.replace(/^to[_-]?(?=composition$)/, "to ");
}

function unitIn(cell: string): string | undefined {
  return /[([（](.*)[)\]）][:*\s]*$/.exec(cell)?.[1].trim() || BARE_LENGTH.exec(cell)?.[1];
}

function parse(text: string, separator: string, preview = 0): Papa.ParseResult<string[]> {
  const lines = text.replace(/\r\n?/g, "\n");
  return Papa.parse<string[]>(lines, { delimiter: separator, newline: "\n", preview });
}

/** Spaces around quotes hide the quotes from the parser. */
function tidy(cell: string): string {
  return cell.replace(/^\s+"(.*)"\s*$/, "$1").trim();
}

interface Header {
  separator: string;
  index: number;
  cells: string[];
}

/** The separator and the row that give the most of `columns`. */
function findHeader(text: string, columns: readonly string[]): Header {
  let best = { separator: ",", index: 0, cells: [] as string[], score: 0 };
  for (const separator of SEPARATORS) {
    for (const [index, row] of parse(text.slice(0, HEAD_BYTES), separator, HEAD_ROWS).data.entries()) {
      const cells = row.map(tidy);
      const keys = cells.map(columnKey);
      const score = columns.filter((column) => keys.includes(column)).length;
      if (score > best.score) best = { separator, index, cells, score };
    }
  }
  return best;
}

/** Whether the file opens like a table with all these columns. It reads only the top, so a recording costs nothing. */
export function hasColumns(path: string, columns: readonly string[]): boolean {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
  const head = Buffer.alloc(HEAD_BYTES);
  const file = openSync(path, "r");
  try {
    const keys = findHeader(decodeText(head.subarray(0, readSync(file, head))), columns).cells.map(columnKey);
    return columns.every((column) => keys.includes(column));
  } finally {
    closeSync(file);
  }
}

function readText(path: string, kind: string): string {
  const bytes = readSmallFile(path, kind, MOST_BYTES);
  if (!isUtf8(bytes) && !isUtf16(bytes))
    throw new InputError(`${path} is not UTF-8 text, which a ${kind} must be.\nSave it as "CSV UTF-8".`);
  // A parsed line or cell takes far more memory than its few bytes.
  let [lines, cells] = [0, 0];
  for (let at = 0; at < bytes.length; at++) {
    if (bytes[at] === 13 || (bytes[at] === 10 && bytes[at - 1] !== 13)) lines++;
    else cells += IS_SEPARATOR[bytes[at]];
  }
  if (lines > MOST_LINES || cells > MOST_CELLS)
    throw new InputError(
      `${path} has more than the ${count(MOST_LINES, "row")} or ${count(MOST_CELLS, "cell")} that a ${kind} may have.`,
    );
  return decodeText(bytes);
}

/** "t_start_ms" as "start (ms)". */
function properHeader(cell: string, { headers = {} }: TableShape<string>): string {
  for (const [column, pattern] of Object.entries(headers)) {
    const match = pattern?.exec(cell.replace(/\s*[([].*[)\]]$/, ""));
    const unit = unitIn(cell) ?? match?.[1];
    if (match) return unit ? `${column} (${unit})` : column;
  }
  return cell;
}

function checkHeader(path: string, cells: readonly string[], shape: TableShape<string>): void {
  const { kind, required, optional = [] } = shape;
  const known = [...required, ...optional];
  const keys = cells.map(columnKey);
  const twice = known.find((column) => keys.indexOf(column) !== keys.lastIndexOf(column));
  if (twice) throw new InputError(`${path} has the column "${twice}" twice.\nRemove or rename one.`);

  const absent = known.filter((column) => !keys.includes(column) && !shape.headers?.[column]);
  const strangers = cells.filter((_, index) => keys[index] !== "" && !known.includes(keys[index]));
  for (const stranger of strangers) {
    const meant = likelyMeant(columnKey(stranger), absent);
    if (meant)
      throw new InputError(`${path} has a column "${stranger}". Did you mean "${meant}"?\nRename it, or remove it.`);
  }
  const missing = required.filter((column) => absent.includes(column));
  if (missing.length > 0) {
    const found = cells.length > 0 ? `has no column ${listOf(missing)}` : "has no header row";
    const extras = optional.length > 0 ? `, and may have ${listOf(optional)}` : "";
    throw new InputError(`${path} ${found}.\nA ${kind} is a CSV with the columns ${listOf(required)}${extras}.`);
  }
  if (strangers.length > 0)
    shape.onWarning?.(`${path}: a ${kind} has no use for ${listOf(strangers.map((name) => `"${name}"`))}.`);
}

/** Reads a CSV as people and spreadsheets save it: any usual separator, any letter case, titles and empty rows. */
export function readTable<Column extends string>(path: string, shape: TableShape<Column>): TableRow<Column>[] {
  const text = readText(path, shape.kind);
  const columns = [...shape.required, ...(shape.optional ?? [])];
  const header = findHeader(text, columns);
  const typedKeys = header.cells.map(columnKey);
  header.cells = (shape.rename?.(header.cells) ?? header.cells).map((cell) => properHeader(cell ?? "", shape));
  checkHeader(path, header.cells, shape);
  const keys = header.cells.map(columnKey);
  const width = typedKeys.findLastIndex((key) => key !== "") + 1;

  const { data, errors } = parse(text, header.separator);
  const unclosed = errors.find(({ code }) => code === "MissingQuotes");
  if (unclosed) throw new InputError(`${path}, row ${(unclosed.row ?? 0) + 1}: a quotation mark is never closed.`);

  const rows: TableRow<Column>[] = [];
  const units: Partial<Record<Column, string>> = {};
  const takeUnits = (cells: readonly (string | undefined)[]): void => {
    for (const column of columns) units[column] ??= cells[keys.indexOf(column)];
  };
  takeUnits(header.cells.map(unitIn));
  for (let index = header.index + 1; index < data.length; index++) {
    if (data[index].some(({ length }) => length > LONGEST_CELL))
      throw new InputError(`${path}, row ${index + 1}: a cell has more than ${count(LONGEST_CELL, "character")}.`);
    const cells = data[index].map(tidy);
    const isRemark = /^(#|```)/.test(cells[0]) && cells.slice(1).every((cell) => cell === "");
    const repeatsHeader = cells.every((cell, column) => columnKey(cell) === typedKeys[column]);
    const isFiller = cells.every((cell) => cell === "" || (rows.length === 0 && UNIT.test(cell)));
    if (isFiller) takeUnits(cells.map((cell) => unitIn(cell) ?? (/[%msW]$/i.test(cell) ? cell : undefined)));
    if (isRemark || repeatsHeader || isFiller) continue;

    if (
      TOTAL.test(cells[0]) &&
      rows.length > 0 &&
      data
        .slice(index + 1, index + 9)
        .flat()
        .join("")
        .trim() === ""
    ) {
      shape.onWarning?.(`${path}, row ${index + 1}: "${cells[0]}" is taken for a row of totals, and left out.`);
      continue;
    }

    const named = Object.fromEntries(columns.map((column) => [column, cells[keys.indexOf(column)]]));
    const row = new TableRow(path, index + 1, named as Record<Column, string>, header.separator, units);
    if (cells.slice(width).some((cell) => cell !== "")) {
      const cure =
        header.separator === ","
          ? "A decimal comma splits a cell in two: write a decimal point, or put the cell in quotes."
          : "Name the extra column, or remove it.";
      throw row.error(`it has more cells than the header's ${width}.\n${cure}`);
    }
    const empty = shape.required.find((column) => row.text(column) === "");
    if (empty) throw row.error(`${empty} is empty, and every row of a ${shape.kind} needs one.`);
    rows.push(row);
  }
  if (rows.length === 0) throw new InputError(`${path} has no rows under its header.`);
  return rows;
}

/** A path as typed on any system. Forward slashes work on Windows too. */
export function portablePath(typed: string): string {
  return typed.replaceAll("\\", "/");
}
