import type { WindowRow } from "../verdict/layer-tally.js";

/** A window as the record has it. On a plate, it has its part and its place. */
export type RecordedWindow = WindowRow & { part?: string };

type Cell = string | number | null;
/** A row of `windows`, without its entry. */
export type StoredWindow = Cell[];

interface Column {
  type: string;
  of(window: RecordedWindow, place: { layer: number; part?: string; position: number }): Cell | undefined;
}

/** Seven digits are all that a float32 has, and they survive SQLite's own printing of numbers. */
function rounded(value: number | null | undefined): number | null {
  return Number.isFinite(value) ? Number((value as number).toPrecision(7)) : null;
}

/** A new column goes at the end, and may be null. No earlier hash then changes, as `hashedCells` shows. */
export const WINDOW_COLUMNS: Record<string, Column> = {
  position: { type: "INTEGER NOT NULL", of: (_, { position }) => position },
  layer: { type: "INTEGER NOT NULL", of: (_, { layer }) => layer },
  track: { type: "INTEGER NOT NULL", of: ({ track }) => track },
  start: { type: "INTEGER NOT NULL", of: ({ start }) => start },
  length: { type: "INTEGER NOT NULL", of: ({ length }) => length },
  label: { type: "TEXT", of: ({ label }) => label },
  confidence: { type: "REAL NOT NULL", of: ({ confidence }) => rounded(confidence) ?? 0 },
  value: { type: "REAL", of: ({ value }) => rounded(value) },
  fault: { type: "TEXT", of: ({ fault }) => fault?.kind },
  sensor: { type: "TEXT", of: ({ fault }) => fault?.sensor },
  part: { type: "TEXT", of: (_, { part }) => part },
  x: { type: "REAL", of: ({ x }) => rounded(x) },
  y: { type: "REAL", of: ({ y }) => rounded(y) },
  dx: { type: "REAL", of: ({ dx }) => rounded(dx) },
  dy: { type: "REAL", of: ({ dy }) => rounded(dy) },
};
const [NAMES, COLUMNS] = [Object.keys(WINDOW_COLUMNS), Object.values(WINDOW_COLUMNS)];
const COLUMNS_OF_VERSION_1 = 10;

/** A row as it is hashed: the columns that came after version 1 count up to the last that is not null. */
export function hashedCells(row: StoredWindow): StoredWindow {
  return row.slice(0, Math.max(COLUMNS_OF_VERSION_1, row.findLastIndex((cell) => cell !== null) + 1));
}

export function storedWindows(
  { layer, part }: { layer: number; part?: string },
  windows: readonly RecordedWindow[],
): StoredWindow[] {
  return windows.map((window, position) =>
    hashedCells(COLUMNS.map(({ of }) => of(window, { layer, part, position }) ?? null)),
  );
}

export function windowRow(row: StoredWindow): RecordedWindow {
  const [, , track, start, length, label, confidence, value, kind, sensor] = row;
  const window: Record<string, unknown> = { track, start, length, label, confidence, value };
  window.fault = kind === null ? null : { kind, sensor };
  for (let column = COLUMNS_OF_VERSION_1; column < row.length; column++)
    if (row[column] !== null) window[NAMES[column]] = row[column];
  return window as RecordedWindow;
}

/** The windows of the entry that the SQL expression `entry` gives, as JSON. An older record lacks the last columns. */
export function windowsQuery(entry: string, columns: readonly string[] = NAMES): string {
  return `SELECT json_group_array(json_array(${columns.join(", ")}))
    FROM (SELECT * FROM windows WHERE windows.entry = ${entry} ORDER BY position)`;
}
