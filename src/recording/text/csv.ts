import { range } from "../../base/lists.js";
import { formatNumber, hertz, listOf } from "../../base/wording.js";
import type { Contents } from "../contents.js";
import type { Chunk } from "../recording.js";
import type { SourceFile } from "../source-file.js";
import { type EvenTimes, evenTimes, isTime, rateOfTimes, secondsIn } from "../timing.js";
import { cellValue, clockSeconds, splitCells } from "./cells.js";
import { type FoundTable, findTable } from "./find-table.js";
import { searchHead } from "./head.js";
import { type ColumnLabel, columnLabels, rateInHeading } from "./heading.js";
import { DECIMAL_COMMA_ADVICE, readColumns } from "./text-table.js";

/** Names that mean time or an index only if the values agree: "x" may be an axis of an accelerometer. */
const AXIS_NAME =
  /^(|[txni#]|x[-_ ]?(axis|value)|(sample|row|point)s?[ _]?(no\.?|number|index|#)?|no\.?|nr\.?|id|idx|index|unnamed: 0)$/i;
const ROWS_FOR_RATE = 1000;
/** A few numbers may rise evenly by chance. */
const ROWS_FOR_UNNAMED_AXIS = 8;

/** A column of times or of row numbers, which is no sensor. */
interface Axis {
  column: number;
  even?: EvenTimes;
  unit?: string;
}

function findAxes(table: FoundTable, labels: readonly ColumnLabel[], lines: readonly string[]): Axis[] {
  const { kinds, separator, decimal } = table;
  const evenIn = (column: number, rows: number): EvenTimes | undefined => {
    const cells = lines.slice(0, rows).map((line) => splitCells(line, separator)[column] ?? "");
    const times = cells.map((cell) => (kinds[column] === "clock" ? clockSeconds(cell) : cellValue(cell, decimal)));
    return evenTimes(Float64Array.from(times.filter((time) => Number.isFinite(time)) as number[]));
  };
  const axes: Axis[] = [];
  for (const [column, kind] of kinds.entries()) {
    const { name, unit } = labels[column];
    const isLeading = kinds.slice(0, column).filter((other) => other === "number").length <= axes.length;
    if (kind === "clock") axes.push({ column, even: evenIn(column, ROWS_FOR_RATE), unit: "s" });
    else if (kind !== "number") continue;
    else if (isTime(name, unit)) axes.push({ column, even: evenIn(column, ROWS_FOR_RATE), unit });
    else if (isLeading && kinds.includes("number", column + 1) && AXIS_NAME.test(name)) {
      // A short look rules out a signal cheaply.
      const even = evenIn(column, 64) && evenIn(column, ROWS_FOR_RATE);
      if (even && (name || even.count >= ROWS_FOR_UNNAMED_AXIS)) axes.push({ column, even });
    }
  }
  return axes;
}

function chooseRate(file: SourceFile, axes: readonly Axis[], stated: number | null): number | null {
  for (const { even, unit } of axes) {
    const measured = even && rateOfTimes(even, unit);
    if (!measured) continue;
    if (!stated) return measured;
    // Times without a unit may be in milli- or microseconds.
    const scales = secondsIn(unit) ? [1] : [1, 1e3, 1e6, 1e9];
    if (scales.some((scale) => Math.abs((measured * scale) / stated - 1) < 0.01)) return stated;
    file.warn(`states a rate of ${hertz(stated)}, but its times step at ${hertz(measured)}. The times are believed.`);
    return measured;
  }
  return stated;
}

/** Watches a time column for lost rows, and for recordings that were joined. */
function jumpWatcher(file: SourceFile, { step, scatter }: EvenTimes): (times: Float64Array) => void {
  const slack = step * (0.5 + (scatter > 0.6 ? 2 * scatter : 0));
  let last = Number.NaN;
  let hasJumped = false;
  return (times) => {
    if (hasJumped) return;
    let previous = last;
    let row = 0;
    // Late times that are printed to six digits move in coarser steps.
    while (row < times.length && !(Math.abs(times[row] - previous - step) > slack + 1e-5 * Math.abs(previous)))
      previous = times[row++];
    last = previous;
    hasJumped = row < times.length;
    if (hasJumped) file.warn(`has times that jump from ${last} to ${times[row]}, so rows are missing or out of order.`);
  };
}

function refuseSplitNumbers(
  file: SourceFile,
  { heading, separator, width }: FoundTable,
  lines: readonly string[],
): void {
  const names = heading.at(-1)?.filter((name) => name !== "" && !/[=:]|^[\d.]+$/.test(name)).length ?? 0;
  const isAllIntegers = lines.slice(0, 64).every((line) => !/[."]/.test(line));
  if (separator === "," && isAllIntegers && names > 1 && width > names)
    throw file.refusal(
      `cannot be read: it names ${names} columns, but its rows have ${formatNumber(width)} cells. ${DECIMAL_COMMA_ADVICE}`,
    );
}

/** Reads CSV, TSV and columns of text as oscilloscopes, spreadsheets and scripts write them. */
export function readCsv(file: SourceFile): Contents {
  const { head, found: table } = searchHead(file, (lines) => findTable(file, lines));
  if (!table) return { format: "csv", groups: [], others: ["text"] };
  const lines = head.lines.slice(table.firstRow, table.firstRow + ROWS_FOR_RATE);
  refuseSplitNumbers(file, table, lines);
  const labels = columnLabels(table);
  const axes = findAxes(table, labels, lines);
  const settingsBeside = lines.slice(0, 20).map((line) => splitCells(line, table.separator));
  const rate = chooseRate(file, axes, rateInHeading(table, settingsBeside));

  const columns = range(table.width).filter((column) => !axes.some((axis) => axis.column === column));
  const signals = columns.filter((column) => table.kinds[column] === "number");
  const unread = columns.filter((column) => !signals.includes(column) && labels[column].name);
  if (unread.length > 0 && signals.length > 0)
    file.warn(
      `has columns without numbers, which are no channels: ${listOf(unread.map((column) => `"${labels[column].name}"`))}.`,
    );
  const channels = signals.map((column, index) => ({
    name: labels[column].name || String(index),
    samples: null,
    rate,
    unit: labels[column].unit,
  }));
  const clock = axes.find(({ column, even }) => even && table.kinds[column] === "number");

  async function* read(wanted: readonly number[]): AsyncGenerator<Chunk> {
    const watch = clock?.even && jumpWatcher(file, clock.even);
    const parsed = [...wanted.map((index) => signals[index]), ...(clock ? [clock.column] : [])];
    for (const chunk of readColumns(file, table as FoundTable, parsed)) {
      watch?.(chunk[wanted.length]);
      yield chunk.slice(0, wanted.length);
    }
  }
  return { format: "csv", groups: [{ channels, read }], others: ["times"] };
}
