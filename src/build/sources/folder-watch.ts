import { readdirSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { isLayerCandidate, type LayerFile, layerInName } from "../../dataset/layer-files.js";
import { isRecordingName } from "../../recording/open.js";
import type { Wiring } from "../../signal/rig.js";
import { leadOf, siblingsOf } from "../../signal/rig-files.js";

/** Files that are done with are checked for changes in turn, so many at each look. */
const RECHECKS = 100;

/** A layer's file that is new, or has changed since it was done with. */
export interface Arrival extends LayerFile {
  name: string;
  version: string;
  /** By `performance.now()`. The file's own times are not used, as a share's clock may be wrong. */
  changedAt: number;
  /** When it first could not be read, for a reason that may pass. */
  heldSince?: number;
}

function versionOf({ ino, size, mtimeMs }: Stats): string {
  return `${ino} ${size} ${mtimeMs}`;
}

/** Follows the recordings in a folder by looking at it again and again, which works on network shares too. */
export class FolderWatch {
  private readonly arrivals = new Map<string, Arrival>();
  /** The version of each file that is done with, in the order in which they are next checked. */
  private readonly done = new Map<string, string>();
  private readonly ignored = new Set<string>();
  private trouble = "";

  constructor(
    private readonly folder: string,
    private readonly layerPattern: string | undefined,
    private readonly onWarning: (message: string) => void,
    private readonly rig: Wiring = {},
  ) {}

  /** The files that are not done with, in the order of their layers. */
  get waiting(): Arrival[] {
    return [...this.arrivals.values()].sort((a, b) => a.layer - b.layer);
  }

  look(): void {
    let trouble = "";
    // A share that has dropped out may come back. If it does not, its silence raises the alarm.
    const attempt = (work: () => void): void => {
      try {
        work();
      } catch (error) {
        trouble ||= (error as Error).message;
      }
    };
    attempt(() => {
      const names = readdirSync(this.folder).filter((name) => !this.done.has(name) && !this.ignored.has(name));
      for (const name of new Set([...names, ...this.arrivals.keys(), ...this.dueForRecheck()]))
        attempt(() => this.check(name));
    });
    if (trouble && trouble !== this.trouble) this.onWarning(`${this.folder} cannot be read: ${trouble}`);
    this.trouble = trouble;
  }

  /** Whether the file is still as it was at the last look. */
  isUnchanged({ name, version }: Arrival): boolean {
    this.check(name);
    return this.arrivals.get(name)?.version === version;
  }

  markDone({ name, version }: Arrival): void {
    this.arrivals.delete(name);
    this.done.set(name, version);
  }

  private dueForRecheck(): string[] {
    const due: string[] = [];
    for (const name of this.done.keys()) if (due.push(name) === RECHECKS) break;
    for (const name of due) {
      const version = this.done.get(name) as string;
      this.done.delete(name);
      this.done.set(name, version);
    }
    return due;
  }

  private check(name: string): void {
    if (!isRecordingName(name)) return;
    const file = join(this.folder, name);
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) {
      this.arrivals.delete(name);
      return;
    }
    if (leadOf(this.rig, file) !== file) {
      this.ignored.add(name);
      return;
    }
    // A recording of several files changes whenever one of them does.
    const siblings = siblingsOf(this.rig, file)?.slice(1) ?? [];
    const version = [stats, ...siblings.flatMap((each) => statSync(each, { throwIfNoEntry: false }) ?? [])]
      .map(versionOf)
      .join();
    if (version === (this.arrivals.get(name)?.version ?? this.done.get(name))) return;
    const layer = layerInName(name, this.layerPattern);
    if (layer === undefined) {
      this.ignored.add(name);
      if (isLayerCandidate(file))
        this.onWarning(`${file} is left out, as its name gives no layer. If it is one, give --layer-pattern.`);
      return;
    }
    this.arrivals.set(name, { file, layer, name, version, changedAt: performance.now() });
  }
}
