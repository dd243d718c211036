import type { LayerRange } from "../../verdict/review.js";
import { type Content, type Markup, markup } from "../kit/markup.js";
import { table } from "../kit/table.js";
import { layerAddress, type State, type Tone } from "./words.js";

/** A cell of a table that the report and the certificate both show. */
export interface Cell extends Partial<State> {
  /** In small print, below. */
  note?: string;
  /** They stand in place of the word, as links where there can be links. With none, the word links to the part. */
  layers?: { part: string | null; ranges: LayerRange[] };
  /** Files beside the record. They stand in place of the word where there can be links. */
  files?: string[];
}

export interface TextColumn<Row> {
  heading: string;
  /** Its unit. */
  note?: string;
  cell: (row: Row) => Cell | string;
  numeric?: boolean;
  /** It holds sentences, and takes the width that is left. */
  wide?: boolean;
}

export interface TextTable {
  columns: Omit<TextColumn<never>, "cell">[];
  rows: Cell[][];
}

/** Columns that are `false` are left out. */
export function textTable<Row>(rows: readonly Row[], wanted: readonly (TextColumn<Row> | false)[]): TextTable {
  const columns = wanted.filter((column) => column !== false);
  const asCell = (cell: Cell | string): Cell => (typeof cell === "string" ? { word: cell || "–" } : cell);
  return { columns, rows: rows.map((row) => columns.map(({ cell }) => asCell(cell(row)))) };
}

export function rangeText([from, to]: LayerRange): string {
  return from === to ? String(from) : `${from}–${to}`;
}

const ICONS: Record<Tone, Markup> = {
  pass: markup`<circle cx="8" cy="8" r="8" stroke="none"/><path d="M4.2 8.3l2.6 2.6l5-5.4" fill="none"/>`,
  fail: markup`<path d="M4.7 0h6.6L16 4.7v6.6L11.3 16H4.7L0 11.3V4.7z" stroke="none"/><path d="M5 5l6 6m0-6l-6 6"/>`,
  inconclusive: markup`<path d="M8 0l8 15H0z" stroke="none"/><path d="M8 5.5v4.2m0 2.7v.1"/>`,
};

/** A shape and a word beside the colour. */
export function status({ word, tone }: Partial<State>): Markup {
  if (!tone) return markup`${word}`;
  return markup`<b class="status ${tone}"><svg class="icon" viewBox="0 0 16 16" aria-hidden="true" fill="currentColor" stroke="white" stroke-width="1.8" stroke-linecap="round">${ICONS[tone]}</svg>${word}</b>`;
}

function cellMarkup({ layers, files, note, ...state }: Cell): Content {
  if (files?.length)
    return files.map(
      (file) => markup`<div><a href="./${file.split("/").map(encodeURIComponent).join("/")}">${file}</a></div>`,
    );
  if (layers?.ranges.length === 0) return markup`<a href="${layerAddress(null, layers.part)}">${state.word}</a>`;
  const links = layers?.ranges.map(
    (range, index) =>
      markup`${index > 0 && ", "}<a class="unbroken" href="${layerAddress(range[0], layers.part)}">${rangeText(range)}</a>`,
  );
  return [links ?? status(state), note && markup`<small>${note}</small>`];
}

export function tableMarkup({ columns, rows }: TextTable): Markup {
  return table(
    rows,
    columns.map((column, index) => ({ ...column, cell: (row: Cell[]) => cellMarkup(row[index]) })),
  );
}
