import { chmodSync, copyFileSync, existsSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { InputError, requireKnownVersion } from "../base/errors.js";
import { splitByPart, summariseBuild, wholeLayers } from "../verdict/parts.js";
import { PlateMapper } from "../verdict/plate-map.js";
import type {
  BuildEvent,
  BuildSummary,
  Caveat,
  MapRow,
  Qualification,
  RecordHeader,
  Stamped,
} from "../verdict/qualification.js";
import { withSecondVerdicts } from "../verdict/second-verdicts.js";
import { mapRow } from "../verdict/track-map.js";
import type { InputFile, LayerResult } from "../verdict/verdict.js";
import { brokenChain, type VerifiedEntry, verifiedEntries } from "./chain.js";
import { APPLICATION_ID, RECORD_FILE, RECORD_VERSION, versionOf } from "./format.js";
import { sharing } from "./sharing.js";
import { Database, namingDatabase } from "./sqlite.js";
import { windowRow } from "./windows.js";

/** Is given each entry, with its hash and its windows, as the record is read. */
export type EntryListener = (entry: VerifiedEntry) => void;

function gather(database: Database, path: string, onEntry?: EntryListener, until?: number): Qualification {
  let header!: Stamped<RecordHeader>;
  let finish: { time: string; summary: BuildSummary } | undefined;
  let mapper: PlateMapper | undefined;
  let sensorChanges: BuildSummary["sensorChanges"];
  let digest = "";
  const caveats: Caveat[] = [];
  const inputs: InputFile[] = [];
  const events: Stamped<BuildEvent>[] = [];
  const [reviews, measured]: [Qualification["reviews"], Qualification["measured"]] = [[], []];
  const given: Stamped<LayerResult>[] = [];
  const share = sharing();
  const rows = new Map<number, MapRow>();
  for (const verified of verifiedEntries(database, path)) {
    const { entry, time, kind, body, hash, windows } = verified;
    if (kind === "start") {
      header = { ...body, entry, time };
      mapper = body.plate && new PlateMapper(body.plate, body.model);
    } else if (kind === "caveat") caveats.push(body);
    else if (kind === "input") inputs.push(body);
    else if (kind === "observation") {
      sensorChanges = body.sensors?.changes ?? sensorChanges;
      mapper?.addInterfaces(body);
    } else if (kind === "event") events.push({ ...body, entry, time });
    else if (kind === "review") reviews.push({ ...body, entry, time });
    else if (kind === "measured") measured.push({ ...body, entry, time });
    else if (kind === "layer") {
      given.push(share({ ...body, entry, time }));
      if (mapper) mapper.add(body, windows.map(windowRow));
      else {
        const first = body.second && given.findLast(({ layer, second }) => layer === body.layer && !second);
        rows.set(entry, (first && rows.get(first.entry)) || mapRow(header.plan, body, windows.map(windowRow)));
      }
    } else if (kind === "finish") finish = { time, summary: body };
    digest = hash;
    onEntry?.(verified);
    if (entry === until) break;
  }
  const { entry: _, time: started, ...start } = header;
  if (start.mode === "qualify" && !finish) throw brokenChain(path, "its last entries are missing");

  const layers = withSecondVerdicts(given).sort((a, b) => a.layer - b.layer);
  const summary = finish?.summary ?? summariseBuild(start, layers, caveats, false, { sensorChanges });
  const [map, finished] = [layers.flatMap(({ entry }) => rows.get(entry) ?? []), finish?.time ?? null];
  const verdicts = start.plate
    ? { layers: wholeLayers(layers), parts: splitByPart(start, layers), plateMap: mapper?.map }
    : { layers };
  return { ...start, digest, started, finished, summary, ...verdicts, map, inputs, events, reviews, measured };
}

/** All that an open record holds. One that no longer matches its chain is refused. */
export function readOpenRecord(
  database: Database,
  path: string,
  onEntry?: EntryListener,
  until?: number,
): Qualification {
  try {
    return namingDatabase(path, () => gather(database, path, onEntry, until));
  } catch (error) {
    if ((error as { code?: string }).code !== "SQLITE_ERROR") throw error;
    throw brokenChain(path, `its tables are not as they were (${(error as Error).message})`);
  }
}

/** Opens the file of a record, if it is one that this version can read. */
export function openRecordFile(path: string, mode: "ro" | "rw", name = path): Database {
  if (!statSync(path).isFile()) throw new InputError(`${path} is a folder, where a record is needed.`);
  const database = new Database(path, { mode });
  try {
    const [[application]] = namingDatabase(name, () => database.rows("PRAGMA record.application_id"));
    if (application !== APPLICATION_ID) throw new InputError(`${name} is not a record of alloyscope.`);
    requireKnownVersion(name, "record", versionOf(database), RECORD_VERSION);
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

function readFile(
  path: string,
  name: string,
  mode: "ro" | "rw",
  onEntry?: EntryListener,
  until?: number,
): Qualification {
  const database = openRecordFile(path, mode, name);
  try {
    return readOpenRecord(database, name, onEntry, until);
  } finally {
    database.close();
  }
}

/** Checks the chain of the record at `path`, and gives all that it holds, or held `until` an entry. It may be read-only, or being written. */
export function readRecord(path: string, onEntry?: EntryListener, until?: number): Qualification {
  try {
    return readFile(path, path, "ro", onEntry, until);
  } catch (error) {
    if (!/^SQLITE_(CANTOPEN|READONLY)/.test((error as { cause?: { code?: string } }).cause?.code ?? "")) throw error;
  }
  // Its writer did not close it, and SQLite must write beside such a file to read it.
  const folder = mkdtempSync(join(tmpdir(), "alloyscope-"));
  try {
    const copy = join(folder, RECORD_FILE);
    for (const suffix of ["", "-wal", "-journal"].filter((end) => existsSync(path + end))) {
      copyFileSync(path + suffix, copy + suffix);
      chmodSync(copy + suffix, 0o600);
    }
    return readFile(copy, path, "rw", onEntry, until);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
