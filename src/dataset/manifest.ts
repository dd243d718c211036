import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { InputError } from "../base/errors.js";
import type { JobOptions } from "../base/job.js";
import { range } from "../base/lists.js";
import { portablePath, readTable, spellingKey, type TableRow } from "../base/read-table.js";
import { count, listOf } from "../base/wording.js";
import { PARAMETER_HEADERS, parametersInRow, QUANTITIES } from "../plate/parameters.js";
import { uncertaintyIn, unitOfLabels } from "../plate/units.js";
import type { Wiring } from "../signal/rig.js";
import { leadOf, leadsOf } from "../signal/rig-files.js";
import { chooseColumn, unusedColumn } from "./choose-column.js";
import { isLayerCandidate, layerInName } from "./layer-files.js";
import { type LabelledFile, type Listing, listingOf, NO_VALUE, naturalOrder, oneSpelling } from "./listing.js";
import { isDataset } from "./store.js";
import { intervalIn, TIME_HEADERS } from "./times-in-manifest.js";

interface ListingOptions extends Pick<JobOptions, "onWarning"> {
  layerPattern?: string;
  column?: string | number;
}

const MOST_NESTING = 8;
/** Such as "value", "Value (wt % Ni)", "value_cu" and "value2". */
const VALUE_HEADER = /^values?(?![a-z])/i;

/** Where no layer is given and every file's name states one, the names give them. A bare number may count anything. */
function withNamedLayers(entries: LabelledFile[], { layerPattern }: ListingOptions): LabelledFile[] {
  if (entries.some(({ layer }) => layer !== null)) return entries;
  const layers = entries.map(({ file }) =>
    layerPattern !== undefined || /layer/i.test(basename(file)) ? layerInName(file, layerPattern) : undefined,
  );
  const unnamed = entries.find((_, index) => layers[index] === undefined);
  if (!unnamed) return entries.map((entry, index) => ({ ...entry, layer: layers[index] as number }));
  if (layerPattern === undefined) return entries;
  throw new InputError(`--layer-pattern "${layerPattern}" finds no layer in ${unnamed.file}.`);
}

/** The header with the column that `--column` picks as its `value`, and null for the other columns of values. */
function withOneValue(path: string, cells: string[], column?: string | number): (string | null)[] {
  const isWanted = (cell: string): boolean => spellingKey(cell) === spellingKey(String(column));
  const places = range(cells.length).filter((place) => VALUE_HEADER.test(cells[place]) || isWanted(cells[place]));
  if (column === undefined && places.length < 2) return cells;
  if (places.length === 0) throw unusedColumn(path);
  const names = places.map((place) => cells[place]);
  const chosen = places[chooseColumn(`${path} has ${count(names.length, "column")} of values`, names, column)];
  const value = `value ${/[([].*/.exec(cells[chosen]) ?? ""}`;
  return cells.map((cell, place) => (place === chosen ? value : places.includes(place) ? null : cell));
}

/** The recording in a row of the manifest at `path`. */
export function fileInRow(row: Pick<TableRow<"file">, "text" | "error">, path: string): string {
  const typed = portablePath(row.text("file"));
  const file = isAbsolute(typed) ? typed : join(dirname(path), typed);
  if (existsSync(file)) return file;
  throw row.error(`${file} does not exist.\nGive each file's path from the manifest's folder.`);
}

/** Reads a CSV of `file` and `label`, and perhaps `value`, `uncertainty`, `build`, `layer`, `group`, `start`, `end` and the laser's parameters. */
export function readManifest(path: string, options: ListingOptions = {}, rig?: Wiring): Listing {
  const rows = readTable(path, {
    kind: "manifest",
    required: ["file", "label"],
    optional: ["value", "uncertainty", "unit", "build", "layer", "group", "start", "end", ...QUANTITIES],
    headers: { ...TIME_HEADERS, ...PARAMETER_HEADERS },
    rename: (cells) => withOneValue(path, cells, options.column),
    onWarning: options.onWarning,
  });
  const [spellBuild, spellGroup] = [oneSpelling(), oneSpelling()];
  const namesBuilds = rows.some((row) => row.text("build") !== "");
  const firstRows = new Map<string, { row: number; file: string; isWhole: boolean }>();
  const entries = rows.map((row): LabelledFile => {
    const file = fileInRow(row, path);
    const interval = intervalIn(row, path);
    const realPath = leadOf(rig, realpathSync.native(file));
    const first = firstRows.get(realPath) ?? { row: row.row, file: leadOf(rig, file), isWhole: !interval };
    if (first.row !== row.row && (first.isWhole || !interval))
      throw row.error(
        `${file} is in row ${first.row} too.\nList each recording once, or give each row a start and an end.`,
      );
    firstRows.set(realPath, first);
    // Taken for a build of its own, a blank would put one build on both sides of a split.
    if (namesBuilds && row.text("build") === "") throw row.error("build is empty.\nName it in every row, or in none.");
    const label = row.text("label");
    if (NO_VALUE.test(label)) throw row.error(`label is ${label}.\nGive the recording's label, or remove the row.`);
    return {
      file: first.file,
      interval,
      label,
      value: row.number("value"),
      ...uncertaintyIn(row),
      build: spellBuild(row.text("build")) || null,
      layer: row.wholeNumber("layer"),
      group: spellGroup(row.text("group")) || null,
      parameters: parametersInRow(row),
    };
  });
  const lacking = (["start", "end"] as const).filter((column) => !rows.some((row) => row.has(column)));
  if (lacking.length === 1 && entries.some(({ interval }) => interval))
    throw new InputError(
      `${path} labels by time, but has no column ${lacking[0]}.\nGive both start and end, or neither.`,
    );
  // Beside values, a label is only a name.
  const unit = unitOfLabels(path, rows, [
    entries.some(({ value }) => value !== null) ? "value" : "label",
    "uncertainty",
  ]);
  return { ...listingOf(path, withNamedLayers(entries, options)), unit: unit ?? rows[0].units.label };
}

/** The paths in a folder, without those that systems hide there. */
function visibleIn(folder: string): string[] {
  const names = readdirSync(folder).filter((name) => !/^(\.|__MACOSX$|Thumbs\.db$|desktop\.ini$)/i.test(name));
  return names.sort(naturalOrder).map((name) => join(folder, name));
}

const isSubfolder = (path: string): boolean => statSync(path).isDirectory() && !isDataset(path);

export function filesUnder(folder: string, depth: number): string[] {
  if (depth > MOST_NESTING) throw new InputError(`${folder} lies more than ${MOST_NESTING} folders deep.`);
  return visibleIn(folder).flatMap((path) => (isSubfolder(path) ? filesUnder(path, depth + 1) : path));
}

/** Lists a folder that has one subfolder a label. */
export function readLabelledFolders(folder: string, options: ListingOptions = {}, rig?: Wiring): Listing {
  const leftOut: string[] = [];
  const entries = visibleIn(folder)
    .filter(isSubfolder)
    .flatMap((subfolder): LabelledFile[] => {
      const files = filesUnder(subfolder, 1);
      const recordings = new Set(files.filter(isLayerCandidate));
      leftOut.push(...(recordings.size === 0 ? [subfolder] : files.filter((file) => !recordings.has(file))));
      const label = basename(subfolder);
      return leadsOf(rig, [...recordings]).map((file) => ({
        file,
        label,
        value: null,
        build: null,
        layer: null,
        group: null,
      }));
    });
  if (entries.length === 0) {
    throw new InputError(
      `${folder} has no subfolders with recordings, no manifest.csv, and none of the paper's files.\n` +
        "Put each label's recordings in a subfolder, give a manifest, or label a build's layers with --plan.",
    );
  }
  if (leftOut.length > 0) options.onWarning?.(`Left out, as there is no recording in it: ${listOf(leftOut, 5)}.`);
  return listingOf(folder, withNamedLayers(entries, options));
}
