import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../base/errors.js";
import { hasColumns, readTable } from "../base/read-table.js";
import { isLayerCandidate } from "./layer-files.js";
import { fileInRow, filesUnder } from "./manifest.js";
import { isPaperLayout } from "./paper-layout.js";
import { isDataset } from "./store.js";

/** What a path stands for where labels do not matter: the files of a manifest, or a folder's in the order of their names. */
export function inputsAt(path: string): string[] {
  if (/\.(csv|tsv|txt)$/i.test(path) && !isLayerCandidate(path) && hasColumns(path, ["file"]))
    return [...new Set(readTable(path, { kind: "manifest", required: ["file"] }).map((row) => fileInRow(row, path)))];
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory() || isDataset(path) || isPaperLayout(path))
    return [path];
  const own = readdirSync(path)
    .map((name) => join(path, name))
    .filter(isLayerCandidate);
  const files = own.length > 0 ? own : filesUnder(path, 0).filter(isLayerCandidate);
  if (files.length === 0)
    throw new InputError(`${path} holds no recording.\nGive the files, or the folder that they are in.`);
  return files.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
}
