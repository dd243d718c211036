import { resolve } from "node:path";
import { batches } from "../base/lists.js";
import { lineOf } from "../plate/place.js";
import type { Estimates } from "../verdict/build-summary.js";
import type { JudgedLayer, LayerObservation } from "../verdict/observation.js";
import { summariseBuild } from "../verdict/parts.js";
import type { BuildEvent, BuildSummary, Qualification, RecordHeader, Stamped } from "../verdict/qualification.js";
import type { Alarm, InputFile, LayerInput, LayerResult } from "../verdict/verdict.js";
import { type Entry, type EntryBodies, parseBody } from "./entries.js";
import { hashOf, SCHEMA } from "./format.js";
import { readOpenRecord } from "./reader.js";
import { sharing } from "./sharing.js";
import { Database, namingDatabase } from "./sqlite.js";
import {
  hashedCells,
  type RecordedWindow,
  type StoredWindow,
  storedWindows,
  WINDOW_COLUMNS,
  windowRow,
  windowsQuery,
} from "./windows.js";

export type { Entry };

/** What goes into a record together: a layer as it was observed, and the verdicts and alarms that are due. */
export interface Judged {
  observation?: LayerObservation;
  input?: InputFile;
  alarms?: readonly Alarm[];
  due: readonly JudgedLayer[];
}

const PAGE_ENTRIES = 200;
/** A statement is kept for each smaller number too. */
const WINDOWS_A_STATEMENT = 32;

const SQL = {
  head: "SELECT entry, hash FROM head",
  entry: "INSERT INTO entries VALUES (?, ?, ?, ?, ?)",
  advance: "UPDATE head SET entry = ?, hash = ?",
  later: "SELECT entry, time, kind, body FROM entries WHERE entry > ? ORDER BY entry LIMIT ?",
  latestPlaces: `SELECT part, layer, x, y, dx, dy FROM windows
    JOIN (SELECT part, max(layer) AS top FROM windows GROUP BY part) USING (part) WHERE layer > top - 2 AND x NOT NULL ORDER BY layer`,
  bodies: "SELECT entry, body FROM entries WHERE kind = ? AND entry > ? ORDER BY entry LIMIT 1000",
  layerInputs: `SELECT input.body, layer.body ->> 'layer' FROM entries input
    LEFT JOIN entries layer ON layer.entry = input.entry + 1 AND layer.kind IN ('observation', 'layer') WHERE input.kind = 'input' ORDER BY input.entry`,
};

/** Appends to a record. Each call is one transaction, and in a file it is on the disk when the call returns. */
export class RecordWriter {
  /** The latest entry and its hash, within a transaction. */
  private head: [number, string] = [0, ""];

  /** `path` names the record in messages. `onClose` runs before the database is closed. */
  constructor(
    private readonly database: Database,
    private readonly path: string,
    private readonly onClose?: () => void,
  ) {}

  /** Begins a record with no name, which `saveAs` puts in a file. */
  static draft(header: RecordHeader): RecordWriter {
    const database = new Database();
    database.exec(`PRAGMA record.journal_mode = MEMORY; ${SCHEMA}`);
    const writer = new RecordWriter(database, "The record");
    writer.add("start", header);
    return writer;
  }

  add<Kind extends keyof EntryBodies>(kind: Kind, body: EntryBodies[Kind]): Stamped<EntryBodies[Kind]> {
    return this.transact(() => this.append(kind, body));
  }

  /** All of it goes in together or not at all. */
  addLayers({ observation, input, alarms = [], due }: Judged): Stamped<LayerResult>[] {
    if (!observation && due.length === 0) return [];
    return this.transact(() => {
      if (input) this.append("input", input);
      if (observation) this.append("observation", observation);
      for (const alarm of alarms) this.append("event", { kind: "alarm", alarm });
      return due.map(({ result, windows }) => this.append("layer", result, storedWindows(result, windows)));
    });
  }

  /** Where each part was melted in the last few layers that have it: a line from the start to the end of each window. */
  latestPlaces(): { part: string; layer: number; line: number[] }[] {
    const rows = this.database.rows<[string, number, number, number, number, number]>(SQL.latestPlaces);
    return rows.map(([part, layer, x, y, dx, dy]) => ({
      part,
      layer,
      line: lineOf({ x, y, dx, dy }),
    }));
  }

  addEvent(event: BuildEvent): Stamped<BuildEvent> {
    return this.add("event", event);
  }

  /** Ends the build with its verdict. */
  finish(estimates?: Estimates): BuildSummary {
    return this.transact(() => {
      const [header] = this.bodies("start");
      const [layers, caveats] = [this.bodies("layer"), this.bodies("caveat")];
      const summary = summariseBuild(header, layers, caveats, true, estimates);
      this.append("finish", summary);
      return summary;
    });
  }

  /** Checks the chain, and gives all that the record holds. */
  read(): Qualification {
    return readOpenRecord(this.database, this.path);
  }

  /** Up to `most` entries that follow the one with this number. */
  entriesAfter(last: number, most: number): Entry[] {
    const rows = this.database.rows<[number, string, string, string]>(SQL.later, last, most);
    return rows.map(([entry, time, kind, body]) => ({ entry, time, kind, body: parseBody(kind, body) }) as Entry);
  }

  *entries(): Iterable<Entry> {
    for (
      let page = this.entriesAfter(0, PAGE_ENTRIES);
      page.length > 0;
      page = this.entriesAfter(page[page.length - 1].entry, PAGE_ENTRIES)
    )
      yield* page;
  }

  /** Each recording, with the layer whose entry follows its own. A long recording has none. */
  layerInputs(): LayerInput[] {
    const pairs = this.database.rows<[string, number | null]>(SQL.layerInputs);
    return pairs.map(([input, layer]) => ({ ...JSON.parse(input), layer: layer ?? NaN }));
  }

  get digest(): string {
    return this.database.rows<[number, string]>(SQL.head)[0][1];
  }

  /** The number of the latest entry. */
  get lastEntry(): number {
    return this.database.rows<[number]>(SQL.head)[0][0];
  }

  /** The windows of the layer with this `entry`. */
  windowsOf(entry: number): RecordedWindow[] {
    const [[json]] = this.database.rows<[string]>(windowsQuery("?"), Math.trunc(entry) || 0);
    return JSON.parse(json).map(hashedCells).map(windowRow);
  }

  /** Copies the record into a new file, which nothing then holds open. */
  saveAs(path: string): void {
    // An absolute path cannot be taken for a "file:" address.
    namingDatabase(path, () => this.database.run("VACUUM record INTO ?", resolve(path)));
  }

  close(): void {
    try {
      namingDatabase(this.path, () => this.onClose?.());
    } finally {
      this.database.close();
    }
  }

  private transact<T>(work: () => T): T {
    const { database } = this;
    return namingDatabase(this.path, () =>
      database.inTransaction(() => {
        [this.head] = database.rows<[number, string]>(SQL.head);
        const result = work();
        database.run(SQL.advance, ...this.head);
        return result;
      }),
    );
  }

  /** The bodies of all entries of one kind, in order. */
  bodies<Kind extends keyof EntryBodies>(kind: Kind): EntryBodies[Kind][] {
    const [bodies, share] = [[] as Entry["body"][], sharing()];
    const pageAfter = (entry: number): [number, string][] => this.database.rows(SQL.bodies, kind, entry);
    for (let page = pageAfter(0); page.length > 0; page = pageAfter(page[page.length - 1][0])) {
      for (const body of page.map(([, json]) => parseBody(kind, json) as Entry["body"]))
        bodies.push(kind === "layer" ? share(body as LayerResult) : body);
    }
    return bodies as EntryBodies[Kind][];
  }

  private append<Kind extends keyof EntryBodies>(
    kind: Kind,
    content: EntryBodies[Kind],
    windows: readonly StoredWindow[] = [],
  ): Stamped<EntryBodies[Kind]> {
    const { database } = this;
    const [last, previous] = this.head;
    const [entry, time, body] = [last + 1, new Date().toISOString(), JSON.stringify(content)];
    const parsed = parseBody(kind, body);
    if (typeof parsed === "string") throw new Error(`A new entry ${parsed}.`);
    const hash = hashOf(previous, { entry, time, kind, body, windows });
    database.run(SQL.entry, entry, time, kind, body, hash);
    for (const some of batches(windows, WINDOWS_A_STATEMENT)) {
      const names = Object.keys(WINDOW_COLUMNS).slice(0, Math.max(...some.map(({ length }) => length)));
      const cells: unknown[] = [];
      for (const window of some) cells.push(entry, ...names.map((_, column) => window[column] ?? null));
      const rows = some.map(() => `(?${", ?".repeat(names.length)})`);
      database.run(`INSERT INTO windows (entry, ${names}) VALUES ${rows}`, ...cells);
    }
    this.head = [entry, hash];
    return { ...content, entry, time };
  }
}
