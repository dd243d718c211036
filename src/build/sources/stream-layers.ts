import { sum } from "../../base/statistics.js";
import { count } from "../../base/wording.js";
import type { AlarmFinder } from "../../judge/judge.js";
import type { ScoreEvent } from "../../model/scoring/window-result.js";
import { planRowOf } from "../../plate/plan.js";
import { type Burst, type Cut, LayerCutter } from "../../signal/layer-cutter.js";
import { DEFAULT_LAYER_PAUSE } from "../../signal/rig.js";
import { MOST_WINDOWS } from "../../verdict/layer-tally.js";
import type { Alarm, Doubt } from "../../verdict/verdict.js";
import type { Build } from "../build.js";
import { type ScoredLayer, tracksOf } from "../scored-layer.js";
import { ScanCutter } from "./scan-cutter.js";

type ScoredBurst = Burst & Omit<ScoredLayer, "layer"> & { durations: number[] };

/** Divides a continuous stream, live or recorded, into the layers of a build. A cutter says which each is. */
export class StreamLayers {
  private readonly cutter: LayerCutter<ScoredBurst> | ScanCutter<ScoredBurst>;
  /** The burst being printed. It is only watched for alarms, as its number may yet change. */
  private open: { events: ScoreEvent[]; watch: AlarmFinder } | null = null;
  private doubts: Doubt[] = [];
  private isLost = false;
  private hasBegun = false;
  private strays = 0;

  /** `isRepeat` picks out layers that an earlier run of the same recording has judged. */
  constructor(
    private readonly build: Build,
    firstLayer: number,
    private readonly isRepeat: (layer: number) => boolean = () => false,
  ) {
    const [scan, matcher] = [build.scan, build.judge.matcher];
    this.cutter = scan && matcher ? new ScanCutter(firstLayer, scan, matcher) : new LayerCutter(firstLayer);
  }

  /** The likeliest number of the layer that is being printed, or is next. */
  get layer(): number {
    return this.cutter.likeliest;
  }

  get isInLayer(): boolean {
    return this.open !== null;
  }

  /** Takes events in the order of the stream. A verdict comes at its layer's pause, or later if the layer was odd. */
  push(events: Iterable<ScoreEvent>): void {
    for (const event of events) {
      if (event.kind === "pause") {
        this.close({ ends: "pause" });
        continue;
      }
      this.open ??= { events: [], watch: this.build.watch(this.layer) };
      this.open.events.push(event);
      for (const alarm of this.open.watch([event])) this.alarm(this.hedged(alarm));
      if (this.open.events.length >= MOST_WINDOWS) {
        this.loseCount("the laser never paused");
        this.close({ ends: "stream" });
      }
    }
  }

  /** Keeps the layer that is being printed, or else the next, from passing. */
  doubt(doubt: Doubt): void {
    if (!this.doubts.some(({ reason }) => reason === doubt.reason)) this.doubts.push(doubt);
  }

  /** Makes layers inconclusive, from the one being printed, until a number is set. `why` is a clause. */
  loseCount(why: string): void {
    this.cutter.loseCount(why);
    this.build.state.isLayerCertain = false;
  }

  /** The stream has come back with the laser on, most likely in the layer in which it broke off. */
  carryOn(layer: number): void {
    if (this.cutter.upcoming !== null) return;
    this.cutter.carryOn(layer);
    this.build.state.layer = layer;
  }

  /** Gives the layer that is being printed, or else the next, this number for certain. */
  setLayer(layer: number): void {
    this.take(this.cutter.flush());
    this.cutter.setLayer(layer);
    this.build.state.isLayerCertain = true;
    if (this.open) {
      this.open.watch = this.build.watch(layer);
      for (const alarm of this.open.watch(this.open.events)) this.alarm(alarm);
    }
    this.take([]);
  }

  /** Settles every layer so far, as the stream has stopped at this sample. More events may follow. */
  flush(endsAt?: number): void {
    this.close({ ends: "stream", endsAt });
    this.take(this.cutter.flush());
    this.build.state.layer = this.layer;
  }

  /** Puts on record what is to be said of the stream as a whole. */
  end(): void {
    const message = `Not counted as layers: ${count(this.strays, "stray pulse")} of the laser.`;
    if (this.strays > 0) this.build.caveat({ kind: "stream", message, blocksPass: false });
  }

  private alarm(alarm: Alarm): void {
    if (!this.isRepeat(this.layer)) this.build.alarm(alarm);
  }

  /** An alarm is worth raising even if the row of the plan is in doubt, but then it says so. */
  private hedged(alarm: Alarm): Alarm {
    const rows = this.cutter.upcoming?.map((layer) => planRowOf(this.build.plan, layer));
    if (alarm.kind !== "composition" || (rows && rows[0] === rows[1])) return alarm;
    return { ...alarm, message: `${alarm.message} The layer's number is uncertain, and the plan's row with it.` };
  }

  private close(ending: Pick<ScoredLayer, "ends" | "endsAt">): void {
    if (!this.open) return;
    const { open, doubts } = this;
    const { lengths, start, end } = tracksOf(open.events);
    const { rate, layerPause = DEFAULT_LAYER_PAUSE } = this.build.model.rig;
    const begins = !this.hasBegun && start < layerPause * rate ? "stream" : "pause";
    [this.open, this.doubts, this.hasBegun] = [null, [], true];
    const burst = { start, end, laser: sum(lengths), tracks: lengths.length, events: open.events, doubts };
    this.take(this.cutter.add({ ...burst, durations: lengths, begins, ...ending }));
  }

  private take(cuts: readonly Cut<ScoredBurst>[]): void {
    const { build } = this;
    for (const cut of cuts) {
      if (cut.kind === "stray") {
        this.strays++;
        for (const doubt of cut.burst.doubts) this.doubt(doubt);
      } else if (!this.isRepeat(cut.layer)) {
        const { layer, bursts } = cut;
        const { ends, endsAt } = bursts[bursts.length - 1];
        const events = bursts.flatMap((burst) => burst.events);
        const doubts = [...cut.doubts, ...bursts.flatMap((burst) => burst.doubts)];
        build.add({ layer, events, doubts, begins: bursts[0].begins, ends, endsAt });
      }
    }
    const isCertain = this.cutter.upcoming !== null;
    Object.assign(build.state, { layer: this.layer, isLayerCertain: isCertain });
    if (!isCertain && !this.isLost) {
      const message = `The count of layers is lost. Layers are inconclusive until ${build.scan ? "the scan path shows their number, or it" : "their number"} is set.`;
      this.alarm({ kind: "numbering", layer: null, message });
    }
    this.isLost = !isCertain;
  }
}
