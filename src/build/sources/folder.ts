import { basename } from "node:path";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { hashFile } from "../../base/file-hash.js";
import { duration } from "../../base/wording.js";
import { isOpenForWriting } from "../../recording/hdf5/superblock.js";
import type { LayerInput } from "../../verdict/verdict.js";
import type { Build } from "../build.js";
import type { HeardLayer } from "../heard-layer.js";
import { incomplete } from "../wholeness.js";
import { type Arrival, FolderWatch } from "./folder-watch.js";
import { hearLayerFile } from "./hear-file.js";
import type { Liveness, Source } from "./source.js";

const LOOK_MILLISECONDS = 200;
/** Formats that show when they are cut off. A first layer has nothing else to be measured by. */
const STATES_ITS_LENGTH = /\.(wave?|rf64|bwf|np[yz]|mat|parquet|pq|h5|hdf5?|he5)$/i;
/** Once a later layer's file is there, one that looks unfinished gets so many times `settle` to grow. */
const PATIENCE = 5;
/** A file may be written only once its layer has been printed, and a layer may be larger than the last. */
const LASER_TIMES_OF_QUIET = 2;

interface FolderSetting {
  folder: string;
  layerPattern: string | undefined;
  settle: number;
  silence: number;
  /** The recordings that the record held at the start. */
  earlier: readonly LayerInput[];
  /** The files that have just been found to be among those. */
  recorded: Set<string>;
}

/** Judges the files that appear in a folder, each once it is whole. */
export class FolderSource implements Source, Liveness {
  readonly liveness = this;
  private readonly folder: FolderWatch;
  private readonly setting: Omit<FolderSetting, "earlier">;
  /** The hash of each file that has been judged, by name. */
  private readonly hashes: Map<string, string>;
  /** Working through a backlog is no silence. */
  private workedAt: number | null;
  /** The file that is next, while it is not surely whole. */
  private draft: { arrival: Arrival; heard: HeardLayer } | null = null;

  constructor(
    private readonly build: Build,
    { earlier, ...setting }: FolderSetting,
  ) {
    this.setting = setting;
    this.folder = new FolderWatch(setting.folder, setting.layerPattern, build.warn, build.model.rig);
    this.hashes = new Map(earlier.map(({ file, sha256 }) => [basename(file), sha256]));
    this.workedAt = earlier.length > 0 ? performance.now() : null;
  }

  get activeAt(): number | null {
    return Math.max(this.folder.changedAt ?? 0, this.workedAt ?? 0) || null;
  }

  get allowance(): number {
    return (this.isBusy ? PATIENCE * this.setting.settle : 0) + LASER_TIMES_OF_QUIET * this.build.judge.wholeness.usual;
  }

  get isBusy(): boolean {
    return this.folder.waiting.length > 0;
  }

  isComing(layer: number): boolean {
    return this.folder.waiting.some((arrival) => arrival.layer === layer);
  }

  async run(signal: AbortSignal): Promise<boolean> {
    for (;;) {
      await this.judgeWaiting(signal);
      await sleep(LOOK_MILLISECONDS, undefined, { signal });
    }
  }

  async settle(isOver: boolean): Promise<void> {
    if (isOver) await this.judgeWaiting();
  }

  fallSilent(seconds: number): string {
    return `No file in ${this.setting.folder} has appeared or grown for ${duration(seconds)}.`;
  }

  /** Takes the files in the order of their layers. Without a `signal` the build has ended, and none is waited for. */
  private async judgeWaiting(signal?: AbortSignal): Promise<void> {
    const { settle, silence } = this.setting;
    this.folder.look();
    const { waiting } = this.folder;
    const isStill = ({ changedAt }: Arrival, seconds: number): boolean =>
      !signal || performance.now() - changedAt >= 1000 * seconds;
    for (const [index, arrival] of waiting.entries()) {
      if (!isStill(arrival, settle)) {
        // A file that never stops changing must not hold up the layers after it.
        if (waiting.slice(index + 1).some((later) => isStill(later, PATIENCE * settle))) continue;
        return;
      }
      // An HDF5 file looks whole after each flush. Only its writer's flag says that more may come.
      const isOpen = isOpenForWriting(arrival.file);
      if (isOpen && !isStill(arrival, silence)) continue;
      if (this.draft?.arrival !== arrival) {
        this.workedAt = performance.now();
        if (await this.wasJudged(arrival)) {
          this.folder.markDone(arrival);
          continue;
        }
        this.draft = { arrival, heard: await hearLayerFile(this.build, arrival, { signal }) };
        if (isOpen) this.draft.heard.doubts.push(incomplete(`The writer of ${arrival.file} has not closed it.`));
      }
      const { heard } = this.draft;
      const hasSuccessor = arrival !== waiting.at(-1) || this.build.state.isRecorded(arrival.layer + 1);
      if (!this.looksWhole(arrival, heard) && !isStill(arrival, hasSuccessor ? PATIENCE * settle : silence)) return;
      if (signal && !this.folder.isUnchanged(arrival)) return;
      this.accept(arrival, heard);
      await setImmediate();
    }
  }

  private async wasJudged({ name, file }: Arrival): Promise<boolean> {
    const known = this.hashes.get(name);
    if (this.setting.recorded.delete(file)) return true;
    return known !== undefined && (await hashFile(file).catch(() => null)) === known;
  }

  private looksWhole({ name, layer }: Arrival, heard: HeardLayer): boolean {
    return this.build.skips(layer) || (this.build.judge.looksFinished(heard) ?? STATES_ITS_LENGTH.test(name));
  }

  private accept(arrival: Arrival, heard: HeardLayer): void {
    const { file, layer, name } = arrival;
    this.draft = null;
    this.folder.markDone(arrival);
    if (heard.input) this.hashes.set(name, heard.input.sha256);
    if (this.build.state.isRecorded(layer)) {
      if (this.build.skips(layer) || !heard.input) return;
      const message = `${file} was written after the layer had its verdict. It is judged again, and both verdicts count.`;
      this.build.alarm({ kind: "rewritten", layer, message });
    }
    this.build.add(heard);
  }
}
