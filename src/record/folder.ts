import { existsSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { InputError } from "../base/errors.js";
import type { Move } from "../base/moves.js";
import { nameAside } from "../base/output.js";
import { VERSION } from "../base/package.js";
import type { Model } from "../model/model.js";
import type { Plan } from "../plate/plan.js";
import type { Qualification, RecordHeader } from "../verdict/qualification.js";
import { migrate, RECORD_FILE, SIGNALS_FOLDER } from "./format.js";
import { journalModeIn } from "./journal-mode.js";
import { openRecordFile, readOpenRecord } from "./reader.js";
import { Database, namingDatabase } from "./sqlite.js";
import { RecordWriter } from "./writer.js";

const LOCK_FILE = ".record.lock";

/** What a new record says before its first layer. */
export function recordHeader(
  model: Model,
  build: Pick<RecordHeader, "mode" | "planFile" | "plan" | "plate" | "meta" | "machine" | "printed">,
): RecordHeader {
  const { recipe, seed, rig, grades, meta, trainWindows, epochs, heldOut, shortestWindow, knowsUnfamiliar } = model;
  const card = { recipe, seed, rig, grades, meta, trainWindows, epochs, heldOut, shortestWindow, knowsUnfamiliar };
  const { formatVersion, adaptation, parameterSets, unit, path: file, sha256 } = model;
  const data = { ...model.data, sourceHashes: [] };
  return {
    ...build,
    software: VERSION,
    model: { ...card, formatVersion, adaptation, parameterSets, unit, data, file, sha256 },
  };
}

/** Takes the folder's lock, and gives its release. The system lets go of it if the process dies, so it is never stale. */
function lock(folder: string): () => void {
  const path = join(folder, LOCK_FILE);
  let database: Database | undefined;
  try {
    database = new Database(path, { mode: "rwc", waitSeconds: 0 });
    namingDatabase(path, () => database?.exec("PRAGMA record.journal_mode = OFF; BEGIN EXCLUSIVE"));
    return () => database?.close();
  } catch (error) {
    database?.close();
    if ((error as { cause?: { code?: string } }).cause?.code !== "SQLITE_BUSY") throw error;
    throw new InputError(`A monitor is writing the record in ${folder}.\nStop it, or choose another --out.`);
  }
}

/** Refuses a folder whose record a monitor is writing. */
export function requireIdle(folder: string): void {
  if (existsSync(join(folder, LOCK_FILE))) lock(folder)();
}

/** The moves that give the folder's record, if it has one, a name with the time in it. The first is the record's own. */
export function movesAside(folder: string): Move[] {
  const path = join(folder, RECORD_FILE);
  if (!existsSync(path)) return [];
  requireIdle(folder);
  const aside = nameAside(path);
  const moves: [string, string][] = [
    // After a crash, the latest verdicts lie in the log beside the record.
    ...["", "-wal", "-shm", "-journal"].map((suffix): [string, string] => [path + suffix, aside + suffix]),
    [join(folder, SIGNALS_FOLDER), aside.replace(/sqlite$/, SIGNALS_FOLDER)],
  ];
  return moves.filter(([from]) => existsSync(from));
}

interface Reopening extends Pick<RecordHeader, "plate"> {
  mayHaveEnded?: boolean;
}

function requireSameBuild(
  path: string,
  earlier: Qualification,
  model: Pick<Model, "sha256">,
  plan: Plan,
  { mayHaveEnded = false, plate }: Reopening,
): void {
  // Rows may move within their file, and files may move.
  const essence = (facts: unknown): unknown =>
    JSON.parse(JSON.stringify(facts ?? null, (key, value) => (key === "row" || key === "file" ? undefined : value)));
  const differ = (one: unknown, other: unknown): boolean => !isDeepStrictEqual(essence(one), essence(other));
  const refusals: [boolean, string][] = [
    [
      earlier.finished !== null && !mayHaveEnded,
      "is the record of a build that has ended, whose dashboard --reopen serves",
    ],
    [earlier.model.sha256 !== model.sha256, `was begun with another model, ${earlier.model.file}`],
    [differ(earlier.plate?.files, plate?.files), "was begun with another scan path or other parts"],
    [differ([earlier.plan, earlier.plate?.plans], [plan, plate?.plans]), "was begun with another plan or tolerance"],
  ];
  const refusal = refusals.find(([applies]) => applies)?.[1];
  if (refusal) throw new InputError(`${path} ${refusal}.\nChoose another --out, or add --force to set it aside.`);
}

/** Leaves the record whole in its one file, so that a copy of that file is a copy of the record. */
function foldLog(database: Database): void {
  database.exec("PRAGMA record.wal_checkpoint(TRUNCATE)");
  try {
    database.exec("PRAGMA busy_timeout = 0; PRAGMA record.journal_mode = DELETE");
  } catch {
    // A reader has the record open. The log is empty, and goes when the reader does.
  }
}

interface OpenRecord {
  writer: RecordWriter;
  earlier: Qualification;
}

/** Opens the record in `folder` for its one writer, and gives what it holds. `check` may refuse it before any change. */
export function openToAppend(folder: string, check?: (earlier: Qualification) => void): OpenRecord {
  const path = join(folder, RECORD_FILE);
  const unlock = lock(folder);
  let database: Database | undefined;
  try {
    const open = openRecordFile(path, "rw");
    database = open;
    const earlier = readOpenRecord(open, path);
    check?.(earlier);
    namingDatabase(path, () => {
      open.exec(`PRAGMA record.journal_mode = ${journalModeIn(folder)}`);
      open.exec("PRAGMA record.synchronous = FULL; PRAGMA fullfsync = ON");
      migrate(open);
    });
    const onClose = (): void => {
      try {
        foldLog(open);
      } finally {
        unlock();
      }
    };
    return { writer: new RecordWriter(open, path, onClose), earlier };
  } catch (error) {
    database?.close();
    unlock();
    throw error;
  }
}

/** Opens the unfinished record in `folder`, if it is that of the same build. */
export function reopenRecord(
  folder: string,
  model: Pick<Model, "sha256">,
  plan: Plan,
  reopening: Reopening = {},
): OpenRecord {
  const path = join(folder, RECORD_FILE);
  return openToAppend(folder, (earlier) => requireSameBuild(path, earlier, model, plan, reopening));
}
