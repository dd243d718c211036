import { readdirSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../base/errors.js";
import type { JobOptions } from "../base/job.js";
import { range } from "../base/lists.js";
import { deviation, mean, median } from "../base/statistics.js";
import { listOf } from "../base/wording.js";
import { NpyRows } from "../recording/npy.js";
import type { Chunk } from "../recording/recording.js";
import { PAPER_RIG } from "../signal/rig.js";
import type { CutRows } from "./cut-rows.js";
import { labelledAmong } from "./listing.js";

/** wt % CuCrZr in 316L. */
const VALUES = [20, 40, 60, 80, 100];
const SAMPLES_A_READ = 2 ** 16;
const ROWS_FOR_A_LEVEL = 64;
/** A window's mean, in its deviations, that sound stays under and light passes. */
const LEVELS = { sound: 0.25, light: 0.5 };

export interface PaperOptions extends JobOptions {
  /** For the paper's files: whether D1 is optical and D2 acoustic. By default their levels tell. */
  swapSensors?: boolean;
}

function fileIn(folder: string, stem: string): string | undefined {
  const names = readdirSync(folder).filter((name) => new RegExp(`^${stem}_\\d+\\.npy$`, "i").test(name));
  if (names.length > 1) throw new InputError(`${folder} holds ${listOf(names)}.\nKeep the files of one window length.`);
  return names.length === 0 ? undefined : join(folder, names[0]);
}

export function isPaperLayout(folder: string): boolean {
  return readdirSync(folder).some((name) => /^D[12]_(raw|class)space_\d+\.npy$/i.test(name));
}

function withRows<Result>(path: string, use: (table: NpyRows) => Result): Result {
  const table = new NpyRows(path);
  try {
    return use(table);
  } finally {
    table.close();
  }
}

function readClasses(path: string, windows: number): number[] {
  return withRows(path, (table) => {
    if (table.rows * table.columns === windows && Math.min(table.rows, table.columns) === 1) {
      return Array.from(table.read(0, table.rows));
    }
    throw new InputError(`${path} is ${table.header.shape.join(" × ")}, but ${windows} windows need one class each.`);
  });
}

/** The code of each composition: classes count from 0 or from 1, or are compositions already. */
function codingOf(path: string, classes: readonly number[]): number[] {
  const found = [...new Set(classes)].sort((a, b) => a - b);
  const codings = [[0, 1, 2, 3, 4], [1, 2, 3, 4, 5], VALUES].filter((codes) => found.every((c) => codes.includes(c)));
  if (codings.length === 1) return codings[0];
  throw new InputError(
    `${path} holds the classes ${listOf(found)}, where the paper's are 1 to 5 or 0 to 4.\n` +
      `Save each window's composition in it: ${VALUES.join(", ")}.`,
  );
}

function required(folder: string, stem: string, path = fileIn(folder, stem)): string {
  if (path) return path;
  throw new InputError(`${folder} has some of the paper's files, but no ${stem}_5000.npy.`);
}

/** The shape of a file, and the usual level of rows from all over it. */
function survey(table: NpyRows): { rows: number; columns: number; level: number } {
  const { rows, columns } = table;
  const some = Math.min(rows, table.header.fortranOrder ? ROWS_FOR_A_LEVEL / 8 : ROWS_FOR_A_LEVEL);
  const levels = range(some).map((place) => {
    const row = table.read(Math.floor((place * rows) / some), 1).filter(Number.isFinite);
    return Math.abs(mean(row)) / deviation(row);
  });
  return { rows, columns, level: median(levels.filter(Number.isFinite)) };
}

/** Whether D1 is the optical file. Light has a level and sound has none, but the user has the last word. */
function isSwapped(files: string[], levels: number[], { swapSensors, onWarning }: PaperOptions): boolean {
  const light = [0, 1].find((file) => levels[file] > LEVELS.light && levels[1 - file] < LEVELS.sound);
  const swaps = swapSensors ?? light === 0;
  if (light === undefined || (light === 1 ? !swaps : swapSensors)) return swaps;
  const seen = `D1 and D2 seem swapped: ${files[light]} has a level, as light does, and ${files[1 - light]} has none, like sound.`;
  onWarning?.(
    swapSensors === undefined
      ? `${seen} So D1 is taken as optical and D2 as acoustic. --no-swap-sensors overrules that.`
      : `${seen} They are taken the other way, as --${swaps ? "" : "no-"}swap-sensors says.`,
  );
  return swaps;
}

/** The windows of the paper's published files, already cut and filtered. `files` are the optical and the acoustic one. */
export function readPaperRows(folder: string, options: PaperOptions): CutRows & { files: string[] } {
  const [d1, d2] = [required(folder, "D1_rawspace"), required(folder, "D2_rawspace")];
  const [first, second] = [d1, d2].map((path) => withRows(path, survey));
  if (first.rows !== second.rows || first.columns !== second.columns || first.columns < 2 || first.rows === 0) {
    throw new InputError(
      `${d1} is ${first.rows} × ${first.columns} and ${d2} is ${second.rows} × ${second.columns}, ` +
        "but both must be windows × samples, such as 28024 × 5000.",
    );
  }
  const files = isSwapped([d1, d2], [first.level, second.level], options) ? [d1, d2] : [d2, d1];
  function* read(): Generator<Chunk> {
    const tables = files.map((path) => new NpyRows(path));
    const rowsARead = Math.ceil(SAMPLES_A_READ / first.columns) * (tables[0].header.fortranOrder ? 64 : 1);
    try {
      for (let row = 0; row < first.rows; row += rowsARead) yield tables.map((table) => table.read(row, rowsARead));
    } finally {
      for (const table of tables) table.close();
    }
  }
  const sensors = PAPER_RIG.sensors.map(({ name }) => name);
  return { path: folder, files, sensors, count: first.rows, length: first.columns, rate: () => null, read };
}

/** The composition of each of so many windows, or NaN where it has no class, and the file that says so. */
export function readPaperClasses(
  folder: string,
  windows: number,
  { onWarning }: JobOptions,
): { file: string; compositions: number[] } {
  const twin = fileIn(folder, "D2_classspace");
  const file = required(folder, "D1_classspace", fileIn(folder, "D1_classspace") ?? twin);
  const classes = readClasses(file, windows);
  const isLabelled = labelledAmong(classes.map(String));
  const known = classes.filter((code) => isLabelled(String(code)));
  const coding = codingOf(file, known);
  if (twin && String(readClasses(twin, windows)) !== String(classes))
    throw new InputError(`${file} and ${twin} differ, so the windows of D1 and D2 cannot be paired.`);
  if (known.filter((code, row) => code !== known[row - 1]).length > new Set(known).size)
    onWarning?.(`The classes in ${file} are not in blocks. If the rows were shuffled, scores are optimistic.`);
  return { file, compositions: classes.map((code) => VALUES[coding.indexOf(code)] ?? Number.NaN) };
}
