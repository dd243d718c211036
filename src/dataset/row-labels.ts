import { range } from "../base/lists.js";
import { count } from "../base/wording.js";
import type { ArrayFile } from "../recording/arrays.js";
import { splitPath } from "../recording/facts.js";
import { longAxes, nameOf, sizeOf, strideOf } from "../recording/stored.js";
import { chooseColumn, unusedColumn } from "./choose-column.js";
import type { LabelledFile } from "./listing.js";

export const LABEL_NAME: RegExp = /^(y|labels?|class(es)?|targets?|grades?|compositions?)(_?train)?$/i;
export const LIST_NAME: RegExp = /^(value|build|layer|group)s?$/i;
const MOST_ITEMS = 2 ** 22;

/** An array with an item, or several numbers, for each window. */
export interface RowList {
  name: string;
  length: number;
  /** As text, [columns][rows]. */
  columns(): Promise<string[][]>;
}

/** The list with such a name: numbers, strings, or a MATLAB cell array. */
export function listIn(source: ArrayFile, name: RegExp): RowList | undefined {
  const array = source.arrays.find((each) => name.test(nameOf(each)) && sizeOf(each) > 1);
  if (!array) {
    const cells = [...source.facts].filter(
      ([path]) => /\{\d+\}$/.test(path) && name.test(splitPath(path).name.split("{")[0]),
    );
    const items = cells.map(([, value]) => String(value));
    if (items.length < 2) return undefined;
    return { name: cells[0][0].split("{")[0], length: items.length, columns: async () => [items] };
  }
  const [along, across, more] = longAxes(array).sort((a, b) => array.shape[b] - array.shape[a]);
  if (sizeOf(array) > MOST_ITEMS || more !== undefined) return undefined;
  const length = array.shape[along];
  async function columns(list = array as NonNullable<typeof array>): Promise<string[][]> {
    const items = "texts" in list ? await list.texts() : [];
    if ("values" in list)
      // Single precision makes 0.1 into 0.10000000149.
      for await (const part of list.values(0, sizeOf(list)))
        for (const value of part) items.push(String(Number.isInteger(value) ? value : Number(value.toPrecision(7))));
    const [down, sideways] = [along, across ?? 0].map((axis) => strideOf(list, axis));
    return range(list.shape[across] ?? 1).map((column) =>
      range(length).map((row) => items[row * down + column * sideways]),
    );
  }
  return { name: array.name, length, columns };
}

/** The class that each row of zeros and ones marks. A row without a mark has no label. */
function classesOf(source: ArrayFile, { name, length }: RowList, columns: readonly string[][]): string[] {
  return range(length).map((row) => {
    const marked = range(columns.length).filter((column) => columns[column][row] === "1");
    if (marked.length < 2) return marked.join();
    throw source.file.refusal(
      `has a "${name}" that marks two classes or more in some rows, such as row ${row}, counting from 0.\n` +
        "A model gives a window one label. Mark one class a row, or pick one column with --column.",
    );
  });
}

/** What the file says of each window. `column` picks from a list with several numbers a row. */
export async function readRowLabels(
  source: ArrayFile,
  labels: RowList,
  column?: string | number,
): Promise<Omit<LabelledFile, "file">[]> {
  const { path } = source.file;
  const [named, valued, [builds], [layers], [groups]] = await Promise.all(
    [labels, ...["value", "build", "layer", "group"].map((name) => listIn(source, new RegExp(`^${name}s?$`, "i")))].map(
      async (list = { name: "", length: labels.length, columns: async () => [[]] }) => {
        if (list.length === labels.length) return list.columns();
        throw source.file.refusal(
          `has ${list.length} items in "${list.name}", but ${labels.length} labels.\nGive one for each window.`,
        );
      },
    ),
  );
  if (column !== undefined && named.length === 1 && valued.length === 1) throw unusedColumn(path);
  const chosen = (name: string, columns: string[][]): string[] => {
    const found = `${path} has ${count(columns.length, "number")} a row in "${name}"`;
    return columns[columns.length > 1 ? chooseColumn(found, range(columns.length).map(String), column) : 0];
  };
  const isOneHot = named.length > 1 && named.every((own) => own.every((item) => item === "0" || item === "1"));
  const picksLabel = column !== undefined && valued.length === 1;
  const texts = isOneHot && !picksLabel ? classesOf(source, labels, named) : chosen(labels.name, named);
  const values = chosen("values", valued);
  return texts.map((label, row) => ({
    label,
    value: values[row] && Number.isFinite(Number(values[row])) ? Number(values[row]) : null,
    build: builds[row] ?? null,
    layer: /^\d+$/.test(layers[row]) ? Number(layers[row]) : null,
    group: groups[row] ?? null,
  }));
}
