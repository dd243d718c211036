import type { AlarmFinder } from "../judge/judge.js";
import type { Model } from "../model/model.js";
import type { Scorer } from "../model/scoring/scorer.js";
import { type Plan, planRowOf } from "../plate/plan.js";
import type { Scan } from "../plate/scan/scan.js";
import type { Judged, RecordWriter } from "../record/writer.js";
import type { Caveat } from "../verdict/qualification.js";
import type { Alarm } from "../verdict/verdict.js";
import { overlapCaveats } from "./caveats.js";
import { BuildJudge } from "./parts/build-judge.js";
import type { BuildProgress } from "./progress.js";
import type { ScoredLayer } from "./scored-layer.js";
import { type BuildSetup, hasBodies } from "./set-up.js";

export interface BuildWiring<State> {
  scorer: Scorer;
  writer: RecordWriter;
  state: State;
  /** Whether layers are being printed as they are scored, so that a verdict should not wait. */
  isLive: boolean;
  onWarning?: (message: string) => void;
}

/** The one path of a build: a source brings it the layers that it has scored, and it judges and records them. */
export class Build<State extends BuildProgress = BuildProgress> {
  readonly model: Model;
  readonly plan: Plan;
  readonly scan: Scan | undefined;
  readonly hasBodies: boolean;
  readonly scorer: Scorer;
  readonly state: State;
  readonly judge: BuildJudge;
  readonly warn: (message: string) => void;
  private readonly writer: RecordWriter;
  private readonly isResumable: boolean;

  constructor(setup: BuildSetup, { scorer, writer, state, isLive, onWarning }: BuildWiring<State>) {
    const { model, plan } = setup;
    this.model = model;
    this.plan = plan;
    this.scan = setup.plate.scan;
    this.hasBodies = hasBodies(setup);
    this.scorer = scorer;
    this.writer = writer;
    this.isResumable = writer.bodies("start")[0].mode === "monitor";
    this.state = state;
    this.warn = onWarning ?? (() => {});
    this.judge = new BuildJudge(setup, state, isLive, (caveat) => this.caveat(caveat));
    this.judge.resume(writer);
  }

  /** A layer that the plan skips is hashed, and not read. */
  skips(layer: number): boolean {
    return planRowOf(this.plan, layer)?.kind === "skip";
  }

  /** Judges a layer. Each comes here once, in the order of printing, unless its file is written again. */
  add(scored: ScoredLayer): void {
    this.recordLayers({ ...this.judge.add(scored), input: scored.input });
  }

  /** Ends the record. Planned layers below `printedUpTo` that have no recording get a verdict too. */
  finish(printedUpTo = Infinity): void {
    for (const layer of [...this.state.awaited].filter((awaited) => awaited < printedUpTo))
      this.recordLayers({ due: this.judge.missing(layer) });
    this.recordLayers({ due: this.judge.end() });
    const hashes = this.writer.layerInputs().flatMap(({ layer, sha256 }) => (this.skips(layer) ? [] : sha256));
    for (const caveat of overlapCaveats(this.model, hashes)) this.caveat(caveat);
    this.record((writer) => writer.finish(this.judge.estimates()));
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
  watch(_layer: number): AlarmFinder {
    return () => [];
  }

  alarm(_alarm: Alarm): void {}

  /** All that are due together are written together. `qualify` is never resumed, so it keeps no windows that wait. */
  protected recordLayers({ observation, ...judged }: Judged): void {
    const parts = observation?.parts.map((part) => (this.isResumable ? part : { ...part, windows: undefined })) ?? [];
    this.writer.addLayers({ ...judged, observation: observation && { ...observation, parts } });
    if (observation) this.state.takeObservation(observation.layer);
    for (const { result } of judged.due) this.state.takeLayer(result);
  }
}
