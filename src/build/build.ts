import { overlapCaveats } from "../judge/caveats.js";
import type { JudgedLayer } from "../judge/layer-judge.js";
import type { Model } from "../model/model.js";
import type { Scorer } from "../model/scoring/scorer.js";
import { type Plan, planRowOf } from "../plate/plan.js";
import type { Scan } from "../plate/scan/scan.js";
import type { RecordWriter } from "../record/writer.js";
import type { Caveat } from "../verdict/qualification.js";
import type { Alarm } from "../verdict/verdict.js";
import type { HeardLayer } from "./heard-layer.js";
import { LevelMeter } from "./level-meter.js";
import { type AlarmWatch, BuildJudge } from "./parts/build-judge.js";
import type { BuildProgress } from "./progress.js";
import type { BuildSetup } from "./set-up.js";

export interface BuildWiring<State> {
  scorer: Scorer;
  writer: RecordWriter;
  state: State;
  /** Whether layers are being printed as they are heard, so that a verdict should not wait. */
  isLive: boolean;
  onWarning?: (message: string) => void;
}

/** The one path of a build: a source brings it the layers that it has heard, and it judges and records them. */
export class Build<State extends BuildProgress = BuildProgress> {
  readonly model: Model;
  readonly plan: Plan;
  readonly scan: Scan | undefined;
  readonly scorer: Scorer;
  readonly state: State;
  readonly judge: BuildJudge;
  readonly warn: (message: string) => void;
  private readonly writer: RecordWriter;
  private readonly plansOfParts: Plan[];
  private readonly meter: LevelMeter;

  constructor(setup: BuildSetup, { scorer, writer, state, isLive, onWarning }: BuildWiring<State>) {
    const { model, plan } = setup;
    this.model = model;
    this.plan = plan;
    this.scan = setup.plate.scan;
    const { own } = setup.plate.plans;
    this.plansOfParts = own.length > 0 ? own.map(({ rows }) => rows) : [plan];
    this.meter = new LevelMeter(model.rig);
    this.scorer = this.meter.around(scorer);
    this.writer = writer;
    this.state = state;
    this.warn = onWarning ?? (() => {});
    this.judge = new BuildJudge(setup, writer, {
      isLive,
      hasVerdict: (layer) => state.hasVerdict(layer),
      isLayerCertain: () => state.isLayerCertain,
      onCaveat: (caveat) => this.caveat(caveat),
    });
  }

  /** A layer that the plan skips is hashed, and not read. */
  skips(layer: number): boolean {
    return planRowOf(this.plan, layer)?.kind === "skip";
  }

  /** Judges a layer. Each comes here once, in the order of printing, unless its file is written again. */
  add(heard: HeardLayer): void {
    // On a plate, levels compare only between layers with the same mix of parts.
    const mix = this.plansOfParts.flatMap((plan) => planRowOf(plan, heard.layer)?.composition ?? []);
    this.meter.endLayer(mix.sort().join(" + "), heard.levels);
    this.recordLayers(this.judge.add(heard));
  }

  /** Gives their verdicts to layers that wait for the next. More may still follow. */
  flush(): void {
    this.recordLayers(this.judge.flush());
  }

  /** Ends the record. Planned layers below `printedUpTo` that nobody heard get a verdict first. */
  finish(printedUpTo = Infinity): void {
    this.flush();
    for (const layer of [...this.state.awaited].filter((awaited) => awaited < printedUpTo))
      this.recordLayers(this.judge.missing(layer));
    this.recordLayers(this.judge.end());
    const inputs = this.writer.layerInputs();
    const hashes = inputs.filter(({ verdict }) => verdict !== "skipped").map(({ sha256 }) => sha256);
    for (const caveat of overlapCaveats(this.model, hashes)) this.caveat(caveat);
    this.record((writer) => writer.add("levels", { levels: this.meter.levels() }));
    this.record((writer) => writer.finish());
  }

  /** Each is recorded once, even if the build is resumed. */
  caveat(caveat: Caveat): void {
    if (this.writer.bodies("caveat").some(({ message }) => message === caveat.message)) return;
    if (this.record((writer) => writer.add("caveat", caveat))) this.warn(caveat.message);
  }

  /** Says whether it was written. */
  record(write: (writer: RecordWriter) => void): boolean {
    write(this.writer);
    return true;
  }

  /** Only a monitor has someone to alarm. */
  watch(_layer: number): AlarmWatch {
    return () => [];
  }

  alarm(_alarm: Alarm): void {}

  /** All that are due together are written together. */
  protected recordLayers(due: readonly JudgedLayer[]): void {
    this.writer.addLayers(due);
    for (const { result } of due) this.state.takeLayer(result);
  }
}
