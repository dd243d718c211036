import { basename } from "node:path";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { asInputError, mayPass } from "../../base/errors.js";
import { hashFile } from "../../base/file-hash.js";
import { duration } from "../../base/wording.js";
import { isOpenForWriting } from "../../recording/hdf5/superblock.js";
import type { LayerInput } from "../../verdict/verdict.js";
import type { Build } from "../build.js";
import type { ScoredLayer } from "../scored-layer.js";
import { incomplete } from "../wholeness.js";
import { type Arrival, FolderWatch } from "./folder-watch.js";
import { scoreLayerFile } from "./score-file.js";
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
  private workedAt = 0;
  /** The file that is next, while it is not surely whole. */
  private draft: { arrival: Arrival; scored: ScoredLayer } | null = null;

  constructor(
    private readonly build: Build,
    { earlier, ...setting }: FolderSetting,
  ) {
    this.setting = setting;
    this.folder = new FolderWatch(setting.folder, setting.layerPattern, build.warn, build.model.rig);
    this.hashes = new Map(earlier.map(({ file, sha256 }) => [basename(file), sha256]));
  }

  get activeAt(): number | null {
    return this.folder.waiting.reduce((latest, { changedAt }) => Math.max(latest, changedAt), this.workedAt) || null;
  }

  get allowance(): number {
    return (this.isBusy ? PATIENCE * this.setting.settle : 0) + LASER_TIMES_OF_QUIET * this.build.judge.wholeness.usual;
  }

  get isBusy(): boolean {
    return this.folder.waiting.some((arrival) => !this.isStuck(arrival));
  }

  isComing(layer: number): boolean {
    return this.folder.waiting.some((arrival) => arrival.layer === layer && !this.isStuck(arrival));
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

  /** Such a file is still tried, but is no sign that its layer will come. */
  private isStuck({ heldSince = Infinity }: Arrival): boolean {
    return performance.now() - heldSince >= 1000 * this.setting.silence;
  }

  /** Takes the files in the order of their layers. Without a `signal` the build has ended, and none is waited for. */
  private async judgeWaiting(signal?: AbortSignal): Promise<void> {
    this.folder.look();
    for (const arrival of this.folder.waiting)
      if (this.setting.recorded.delete(arrival.file)) this.folder.markDone(arrival);
    const { waiting } = this.folder;
    for (const [index, arrival] of waiting.entries()) {
      try {
        if (!(await this.judgeIfWhole(arrival, waiting.slice(index + 1), signal))) return;
      } catch (error) {
        if (!mayPass(error)) throw error;
        if (arrival.heldSince === undefined)
          this.build.warn(`${asInputError(error, arrival.file)?.message} It will be tried again.`);
        arrival.heldSince ??= performance.now();
        if (performance.now() - arrival.heldSince < 1000 * PATIENCE * this.setting.settle) return;
      }
    }
  }

  /** Says whether the `later` files may have their turn. */
  private async judgeIfWhole(arrival: Arrival, later: readonly Arrival[], signal?: AbortSignal): Promise<boolean> {
    const { settle, silence } = this.setting;
    const isStill = ({ changedAt }: Arrival, seconds: number): boolean =>
      !signal || performance.now() - changedAt >= 1000 * seconds;
    // A file that never stops changing must not hold up the layers after it.
    if (!isStill(arrival, settle)) return later.some((other) => isStill(other, PATIENCE * settle));
    // An HDF5 file looks whole after each flush. Only its writer's flag says that more may come.
    const isOpen = isOpenForWriting(arrival.file);
    if (isOpen && !isStill(arrival, silence)) return true;
    if (this.draft?.arrival !== arrival) {
      if (arrival.heldSince === undefined) this.workedAt = performance.now();
      if (await this.wasJudged(arrival)) {
        this.folder.markDone(arrival);
        return true;
      }
      this.draft = { arrival, scored: await scoreLayerFile(this.build, arrival, { signal, triesAgain: !!signal }) };
      this.workedAt = performance.now();
      if (isOpen) this.draft.scored.doubts.push(incomplete(`The writer of ${arrival.file} has not closed it.`));
    }
    const { scored } = this.draft;
    const hasSuccessor = later.length > 0 || this.build.state.isRecorded(arrival.layer + 1);
    if (!this.looksWhole(arrival, scored) && !isStill(arrival, hasSuccessor ? PATIENCE * settle : silence))
      return false;
    if (signal && !this.folder.isUnchanged(arrival)) return false;
    this.accept(arrival, scored);
    await setImmediate();
    return true;
  }

  private async wasJudged({ name, file }: Arrival): Promise<boolean> {
    const known = this.hashes.get(name);
    return known !== undefined && (await hashFile(file).catch(() => null)) === known;
  }

  private looksWhole({ name, layer }: Arrival, scored: ScoredLayer): boolean {
    return this.build.skips(layer) || (this.build.judge.looksFinished(scored) ?? STATES_ITS_LENGTH.test(name));
  }

  private accept(arrival: Arrival, scored: ScoredLayer): void {
    const { file, layer, name } = arrival;
    this.draft = null;
    this.folder.markDone(arrival);
    if (scored.input) this.hashes.set(name, scored.input.sha256);
    if (this.build.state.isRecorded(layer)) {
      if (this.build.skips(layer) || !scored.input) return;
      const message = `${file} was written after the layer had its verdict. It is judged again, and both verdicts count.`;
      this.build.alarm({ kind: "rewritten", layer, message });
    }
    this.build.add(scored);
  }
}
