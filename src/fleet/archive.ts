import { readdir, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { batches, groupBy } from "../base/lists.js";
import { digestOf } from "../monitor/server/access.js";
import { Errands } from "../monitor/server/errands.js";
import { RECORD_FILE } from "../record/format.js";
import { journalModeIn } from "../record/journal-mode.js";
import type { PastBuild } from "./past-build.js";
import { newestFirst } from "./trends.js";

const LOOK_SECONDS = 5;
const DEEPEST = 5;
const MOST_FOLDERS = 50_000;
const RECORDS_AN_ERRAND = 20;
/** The stamp of a record with another computer's write-ahead log, which cannot be read safely. */
const IN_USE = "in use";

export type ListedBuild = PastBuild & { id: string };

/** The records under some folders. Each is read once, and again when it changes. */
export class Archive {
  /** Changes whenever the list does. */
  version = Date.now();
  /** Records that have been found, and not yet read. */
  unread = 0;
  trouble: string | null = null;
  private readonly listed = new Map<string, { stamp: string; build: ListedBuild }>();
  private sorted: { builds: ListedBuild[]; byStart: Map<unknown, ListedBuild[]> } | undefined;
  private readonly errands: Errands;

  constructor(
    private readonly folders: readonly string[],
    private readonly signal: AbortSignal,
  ) {
    this.errands = new Errands(signal);
  }

  /** Those that cannot be read, and then the latest printed first. */
  get builds(): ListedBuild[] {
    return this.sort().builds;
  }

  /** A monitor names its build by the time at which the record was begun. */
  recordOf(machine: string, build: string | undefined): ListedBuild | undefined {
    return this.sort()
      .byStart.get(build)
      ?.find((record) => record.machine === machine);
  }

  private sort(): NonNullable<Archive["sorted"]> {
    if (this.sorted) return this.sorted;
    const builds = newestFirst([...this.listed.values()].map(({ build }) => build));
    this.sorted = { builds, byStart: groupBy(builds, ({ started }) => started) };
    return this.sorted;
  }

  private noteChange(): void {
    this.version++;
    this.sorted = undefined;
  }

  async follow(): Promise<void> {
    while (this.folders.length > 0 && !this.signal.aborted) {
      const began = performance.now();
      const stamps = await this.find();
      // A large or slow share is looked at less often.
      const rest = Math.max(1000 * LOOK_SECONDS, 10 * (performance.now() - began));
      await this.read(stamps);
      await sleep(rest, undefined, { signal: this.signal }).catch(() => {});
    }
  }

  /** Each record's file, with a stamp that changes when it does. */
  private async find(): Promise<Map<string, string>> {
    const stamps = new Map<string, string>();
    const queue = this.folders.map((folder) => ({ folder: resolve(folder), depth: 0 }));
    let trouble: string | null = null;
    for (const [index, { folder, depth }] of queue.entries()) {
      if (index === MOST_FOLDERS) trouble = `Only the first ${MOST_FOLDERS} folders are searched for records.`;
      if (index === MOST_FOLDERS || this.signal.aborted) break;
      try {
        const entries = await readdir(folder, { withFileTypes: true });
        const files = entries
          .map(({ name }) => name)
          .filter((name) => [RECORD_FILE, `${RECORD_FILE}-wal`].includes(name));
        if (files.includes(RECORD_FILE)) {
          const isInUse = files.length > 1 && journalModeIn(folder) !== "WAL" && process.platform !== "darwin";
          const stats = await Promise.all(files.map((name) => stat(join(folder, name))));
          const stamp = stats.map(({ size, mtimeMs }) => `${size} ${mtimeMs}`).join();
          stamps.set(join(folder, RECORD_FILE), isInUse ? IN_USE : stamp);
        } else if (depth < DEEPEST) {
          const inner = entries.filter((entry) => !entry.isFile() && !entry.name.startsWith("."));
          for (const { name } of inner) queue.push({ folder: join(folder, name), depth: depth + 1 });
        }
      } catch (error) {
        const { code } = error as NodeJS.ErrnoException;
        if (depth === 0 || (code !== "ENOTDIR" && code !== "ENOENT")) trouble = `${folder} cannot be read (${code}).`;
      }
    }
    this.trouble = trouble;
    return stamps;
  }

  private async read(stamps: Map<string, string>): Promise<void> {
    for (const record of this.listed.keys()) if (!stamps.has(record) && this.listed.delete(record)) this.noteChange();
    const due = [...stamps.keys()].filter((record) => this.listed.get(record)?.stamp !== stamps.get(record));
    this.unread = due.filter((record) => !this.listed.has(record)).length;
    const list = (found: PastBuild): void => {
      const [{ record }, before] = [found, this.listed.get(found.record)?.build];
      const build = { id: digestOf(record).slice(0, 16), ...found };
      if (!before) this.unread--;
      this.listed.set(record, { stamp: stamps.get(record) as string, build });
      if (!isDeepStrictEqual(before, build)) this.noteChange();
    };
    const byUse = groupBy(due, (record) => stamps.get(record) === IN_USE);
    for (const record of byUse.get(true) ?? [])
      list({ record, problem: `${record} is open on another computer, or was left open by a monitor that died.` });
    for (const records of batches(byUse.get(false) ?? [], RECORDS_AN_ERRAND))
      for (const build of await this.summarise(records)) list(build);
  }

  /** If the reading dies or takes too long, one record must not cost the others. */
  private async summarise(records: string[]): Promise<PastBuild[]> {
    try {
      return JSON.parse(String(await this.errands.run("past-builds", records)));
    } catch {
      if (this.signal.aborted) return [];
      if (records.length === 1) return [{ record: records[0], problem: `${records[0]} could not be read to its end.` }];
      const builds: PastBuild[] = [];
      for (const record of records) builds.push(...(await this.summarise([record])));
      return builds;
    }
  }
}
