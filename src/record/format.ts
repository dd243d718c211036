import { createHash } from "node:crypto";
import type { Database } from "./sqlite.js";
import { type StoredWindow, WINDOW_COLUMNS } from "./windows.js";

export const RECORD_FILE = "record.sqlite";
export const SIGNALS_FOLDER = "signals";
export const RECORD_VERSION = 3;
/** "Aloy", which marks the file as ours. */
export const APPLICATION_ID = 0x416c6f79;
export const EMPTY_CHAIN = "0".repeat(64);

const LAYER_FIELDS = ["layer", "planned", "label", "value", "windows", "verdict", "cause", "reason"];
const FORBIDDEN = [
  "UPDATE ON entries",
  "DELETE ON entries",
  "UPDATE ON windows",
  "DELETE ON windows",
  "DELETE ON head",
];
const REFUSAL = "BEGIN SELECT RAISE(ABORT, 'A record is append-only.'); END;";

const extracted = (fields: readonly string[]): string =>
  fields.map((field) => `json_extract(body, '$.${field}') AS ${field}`).join(", ");

/** The query of each view, in a record of this version. */
export function viewsOf(version: number): Record<string, string> {
  const added = version > 1 ? `, ${extracted(["part", "height"])}` : "";
  return {
    layers: `SELECT entry, time, ${extracted(LAYER_FIELDS)}, json_extract(body, '$.interval[0]') AS low,
      json_extract(body, '$.interval[1]') AS high${added} FROM entries WHERE kind = 'layer'`,
    inputs: `SELECT entry, ${extracted(["file", "sha256"])} FROM entries WHERE kind = 'input'`,
  };
}

const columnsSql = (names: readonly string[]): string[] => names.map((name) => `${name} ${WINDOW_COLUMNS[name].type}`);
const VIEWS = Object.entries(viewsOf(RECORD_VERSION))
  .map(([name, query]) => `DROP VIEW IF EXISTS record.${name}; CREATE VIEW record.${name} AS ${query};`)
  .join("\n");

export const SCHEMA = `
  PRAGMA record.application_id = ${APPLICATION_ID};
  PRAGMA record.user_version = ${RECORD_VERSION};
  CREATE TABLE record.entries (entry INTEGER PRIMARY KEY, time TEXT NOT NULL, kind TEXT NOT NULL, body TEXT NOT NULL, hash TEXT NOT NULL);
  CREATE TABLE record.windows (
    entry INTEGER NOT NULL, ${columnsSql(Object.keys(WINDOW_COLUMNS)).join(", ")}, PRIMARY KEY (entry, position)
  ) WITHOUT ROWID;
  CREATE TABLE record.head (entry INTEGER NOT NULL, hash TEXT NOT NULL);
  INSERT INTO head VALUES (0, '${EMPTY_CHAIN}');
  ${VIEWS}
  ${FORBIDDEN.map((change) => `CREATE TRIGGER record.no_${change.toLowerCase().replaceAll(" ", "_")} BEFORE ${change} ${REFUSAL}`).join("\n")}
  CREATE TRIGGER record.no_step_back BEFORE UPDATE ON head WHEN new.entry <= old.entry ${REFUSAL}
  CREATE TRIGGER record.no_insert_before_head BEFORE INSERT ON entries WHEN new.entry <= (SELECT entry FROM head) ${REFUSAL}
  CREATE TRIGGER record.no_late_window BEFORE INSERT ON windows WHEN new.entry <= (SELECT entry FROM head) ${REFUSAL}
`;

export function versionOf(database: Database): number {
  return database.rows<[number]>("PRAGMA record.user_version")[0][0];
}

/** The columns that the table `windows` has, without its entry. */
export function windowColumnsOf(database: Database): string[] {
  return database.rows<[string]>("SELECT name FROM pragma_table_xinfo('windows', 'record')").flat().slice(1);
}

/** Makes room in an older record for what is written today. No entry changes, and so no digest. */
export function migrate(database: Database): void {
  const lacking = Object.keys(WINDOW_COLUMNS).slice(windowColumnsOf(database).length);
  if (lacking.length === 0 && versionOf(database) === RECORD_VERSION) return;
  database.inTransaction(() => {
    for (const column of columnsSql(lacking)) database.exec(`ALTER TABLE windows ADD COLUMN ${column}`);
    database.exec(`${VIEWS} PRAGMA record.user_version = ${RECORD_VERSION}`);
  });
}

export interface Link {
  entry: number;
  time: string;
  kind: string;
  /** JSON, hashed as it is stored. */
  body: string;
  windows: readonly StoredWindow[];
}

/** The hash of an entry covers the hash before it, and so all that came before. */
export function hashOf(previous: string, { entry, time, kind, body, windows }: Link): string {
  return createHash("sha256")
    .update([previous, entry, time, kind, body, JSON.stringify(windows)].join("\n"))
    .digest("hex");
}
