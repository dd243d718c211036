import { Build } from "../build/build.js";
import { placed } from "../build/parts/build-judge.js";
import type { ScoredLayer } from "../build/scored-layer.js";
import { type BuildSetup, plateFacts } from "../build/set-up.js";
import type { AlarmFinder } from "../judge/judge.js";
import { planRowOf } from "../plate/plan.js";
import { planOfPart } from "../plate/plate-plan.js";
import type { Judged, RecordWriter } from "../record/writer.js";
import { endedScene } from "../report/plate/plate-section.js";
import type { PlateScene } from "../report/plate/plate-views.js";
import { partOfBody, placeOf } from "../verdict/bodies.js";
import { worstFirst } from "../verdict/findings.js";
import { type PlateMap, PlateMapper } from "../verdict/plate-map.js";
import { isGraver } from "../verdict/standing.js";
import type { Alarm, Cause } from "../verdict/verdict.js";
import { type BuildState, hasLaserTime, subjectOf } from "./build-state.js";
import type { BuildFacts, Status } from "./events.js";
import type { Journal } from "./journal.js";
import type { ScorerTap } from "./scorer-tap.js";

/** Verdicts that call for the operator, even where the judge raised no alarm during the layer. */
const ALARM_KINDS: Partial<Record<Cause, string>> = {
  "off-plan": "composition",
  "part-off-plan": "composition",
  departs: "composition",
  "unknown-parameters": "parameters",
  "sensor-fault": "signal",
  unfamiliar: "signal",
  copied: "source",
  unreadable: "source",
  incomplete: "source",
  unplanned: "numbering",
  unmatched: "numbering",
};
/** One layer may well end just after the operator has paused. */
const LAYERS_THAT_BELIE_A_PAUSE = 2;
const ALARMS_IN_A_STATUS = 20;
const FINDINGS_IN_A_STATUS = 3;

interface LiveWiring {
  facts: BuildFacts;
  journal: Journal;
  state: BuildState;
  tap: ScorerTap;
  /** That of the record so far. */
  plateMap?: PlateMap;
  onWarning: (message: string) => void;
  /** Is told that the record cannot be written. */
  onFailure: (error: unknown) => void;
}

/** A build with an operator: it raises alarms, and announces all that it records. */
export class LiveBuild extends Build<BuildState> {
  readonly facts: BuildFacts;
  readonly journal: Journal;
  readonly tap: ScorerTap;
  readonly lastLayer: number;
  private readonly mapper: PlateMapper | undefined;
  /** Each output adds a function that says what is wrong with it now, if anything is. */
  readonly troubles: (() => string | null)[] = [];
  /** Is told of each layer before it is judged. */
  onScored?: (scored: ScoredLayer) => void;
  private readonly onFailure: (error: unknown) => void;
  private hasFailed = false;

  constructor(setup: BuildSetup, { facts, journal, state, tap, plateMap, onWarning, onFailure }: LiveWiring) {
    super(setup, { scorer: tap, writer: journal.writer, state, isLive: facts.source !== "replay", onWarning });
    this.facts = facts;
    const plate = plateFacts(setup);
    this.mapper = plate && new PlateMapper(plate, setup.model, plateMap);
    this.lastLayer = setup.plan.reduce((last, { to }) => Math.max(last, to), 0);
    this.journal = journal;
    this.tap = tap;
    this.onFailure = onFailure;
    for (const entry of journal.writer.entries()) state.takeEntry(entry);
    state.newDrifts.length = 0;
    state.isBack = false;
    journal.onEntry = (entry) => state.takeEntry(entry);
    journal.subscribe((event) => {
      if (event.entry === null) state.stopped = event.message;
    });
  }

  status(): Status {
    const { state, facts, lastLayer } = this;
    return {
      machine: facts.machine,
      build: facts.build,
      time: new Date().toISOString(),
      ...state.standing(),
      isRejected: facts.rejected.length > 0,
      ...state.moment(),
      // After the plan's last layer, none is next.
      layer: state.layer === lastLayer + 1 && state.highest === lastLayer ? lastLayer : state.layer,
      lastLayer,
      plannedLayers: state.plannedLayers,
      isLayerCertain: state.isLayerCertain,
      isPaused: state.isPaused,
      counts: { ...state.counts },
      waiting: this.judge.judge.waiting.size,
      sensorChanges: this.judge.judge.sensorChanges,
      unacknowledged: state.openAlarms.size,
      alarms: [...state.openAlarms.values()].slice(-ALARMS_IN_A_STATUS),
      findings: worstFirst(state.findings.list)
        .slice(0, FINDINGS_IN_A_STATUS)
        .map(({ sites: _, ...finding }) => finding),
      findingCount: state.findings.list.length,
      troubles: this.troubles.flatMap((trouble) => trouble() || []),
      sensors: this.tap.health(!state.silence && !state.stopped && !state.summary),
      verdict: state.summary?.verdict ?? null,
      entry: this.journal.head,
      url: facts.url,
      meta: facts.meta,
    };
  }

  /** The plate, with each part as good as it can still come to be. */
  scene(): PlateScene | undefined {
    const { mapper, state, model, facts } = this;
    const { plans } = facts;
    if (!mapper || !plans) return undefined;
    if (state.summary) return endedScene({ plateMap: mapper.map, summary: state.summary, model }, facts.rejected);
    const { missing, blockers } = state;
    const isHeld = (name: string): boolean =>
      blockers.some(({ parts }) => parts?.includes(partOfBody(plans, name) ?? name) ?? true) ||
      missing.some((layer) => planRowOf(planOfPart(plans, name), layer)?.kind !== "skip");
    const parts = mapper.map.parts.map((own) =>
      isGraver("inconclusive", own.verdict) && isHeld(own.part) ? { ...own, verdict: "inconclusive" as const } : own,
    );
    return { ...facts, map: { ...mapper.map, parts } };
  }

  override add(scored: ScoredLayer): void {
    this.onScored?.(scored);
    super.add(scored);
  }

  /** Says whether it was written. After one failure nothing is, so that the record has no hole. */
  override record(write: (writer: RecordWriter) => void): boolean {
    if (this.hasFailed) return false;
    try {
      this.journal.add(write);
    } catch (error) {
      this.hasFailed = true;
      this.onFailure(error);
    }
    return !this.hasFailed;
  }

  override watch(layer: number): AlarmFinder {
    this.tap.isLate = !this.facts.canSetLayer && layer < this.state.highest;
    return this.judge.watch(layer);
  }

  /** Each kind is raised once a layer, even if the layer is judged afresh after a restart. */
  override alarm(alarm: Alarm): void {
    if (!this.state.hasRaised(alarm)) this.record((writer) => writer.addEvent({ kind: "alarm", alarm }));
  }

  /** Alarms go in with the verdicts that raise them, so that no restart loses or repeats one. */
  protected override recordLayers(judged: Judged): void {
    const { state } = this;
    const alarms = new Map<string, Alarm>();
    if (judged.observation) this.mapper?.addInterfaces(judged.observation);
    for (const { result, windows: rows } of judged.due) {
      const { layer, verdict, cause, reason, windows } = result;
      const kind = verdict === "fail" ? "composition" : ALARM_KINDS[cause];
      const alarm = kind && {
        kind,
        layer,
        ...placeOf(result),
        windows,
        message: placed(reason, result),
      };
      const key = alarm && `${layer} ${subjectOf(alarm)}`;
      if (alarm && key && !alarms.has(key) && !state.hasRaised(alarm)) alarms.set(key, alarm);
      this.mapper?.add(result, rows);
    }
    this.record((writer) => writer.addLayers({ ...judged, alarms: [...alarms.values()] }));
    for (const drift of state.newDrifts.splice(0)) this.alarm({ kind: "drift", layer: null, ...drift });
    if (state.layersInPause === LAYERS_THAT_BELIE_A_PAUSE && judged.observation && hasLaserTime(judged.observation))
      this.alarm({
        kind: "paused",
        layer: null,
        message: "Layers are being printed, but the build is marked as paused.",
      });
  }
}
