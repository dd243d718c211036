import { count } from "../base/wording.js";
import { placed } from "../build/parts/build-judge.js";
import { BuildProgress } from "../build/progress.js";
import type { BuildSetup } from "../build/set-up.js";
import { type PlatePlan, planOfPart } from "../plate/plate-plan.js";
import type { Entry } from "../record/entries.js";
import { placeOf, zoneOf } from "../verdict/bodies.js";
import { DriftDetector } from "../verdict/drift.js";
import { Findings } from "../verdict/findings.js";
import type { LayerObservation } from "../verdict/observation.js";
import type { BuildSummary, Caveat } from "../verdict/qualification.js";
import { FINAL_STANDINGS, isGraver, standingOf } from "../verdict/standing.js";
import type { Alarm, LayerResult } from "../verdict/verdict.js";
import { eventsOf, type RecordedAlarm, type RecordedEvent, type State, type Status } from "./events.js";

const STATE_AFTER = { pass: "on-plan", fail: "off-plan", inconclusive: "inconclusive", skipped: "waiting" } as const;

/** Kinds of alarm that, without a layer, tell of a condition which lasts until something ends it. */
const OF_SILENCE = ["silence", "source"];
const CONDITIONS = [...OF_SILENCE, "numbering"];

/** Each part has its own composition, but a fault of the signals or of their source is one for the whole plate. */
export function subjectOf(alarm: Alarm): string {
  return alarm.kind === "composition" ? `${alarm.kind} ${zoneOf(alarm)}` : alarm.kind;
}

export function hasLaserTime({ parts }: LayerObservation): boolean {
  return parts.some(({ facts }) => facts.laserSeconds > 0);
}

function hasOnlyPasses({ counts, plannedLayers }: BuildSummary): boolean {
  return counts.inconclusive === 0 && counts.pass >= Math.max(plannedLayers, 1);
}

/** What the entries of a record add up to. A resumed monitor gets it back by taking them again. */
export class BuildState extends BuildProgress {
  /** Why the monitor has stopped before the end of the build, if it has. */
  stopped: string | null = null;
  /** The layers since the operator paused, or null if there is no pause. */
  layersInPause: number | null = null;
  latest: LayerResult | null = null;
  /** Drifts that have shown, and have yet to raise their alarms. */
  readonly newDrifts: Pick<Alarm, "part" | "body" | "message">[] = [];
  summary: BuildSummary | null = null;
  /** Each layer counts once, by its gravest verdict. One in which a part still waits has not passed. */
  readonly counts = { pass: 0, fail: 0, inconclusive: 0, skipped: 0 };
  readonly plannedLayers = this.awaited.size;
  /** By their entries, the oldest first. */
  readonly openAlarms = new Map<number, RecordedAlarm>();
  readonly acknowledged = new Set<number>();
  private readonly verdicts = new Map<number, Partial<Record<"gravest" | "counted", LayerResult["verdict"]>>>();
  private readonly alarmsOfOpenLayers = new Map<number, Map<string, Alarm>>();
  readonly reportedMissing = new Set<number>();
  /** The caveats that block a pass. */
  readonly blockers: Caveat[] = [];
  readonly findings: Findings;
  /** The entry of the alarm for each of the `CONDITIONS` that lasts. */
  private readonly conditions = new Map<string, number>();
  /** The highest layer with a verdict since the count was last set. */
  private frontier = -Infinity;
  private readonly drifts = new Map<string | undefined, DriftDetector>();
  private readonly plans: PlatePlan;

  constructor({ plan, plate, model }: BuildSetup, firstLayer?: number) {
    super(plan, firstLayer);
    this.plans = plate.plans;
    this.findings = new Findings(model);
  }

  get isPaused(): boolean {
    return this.layersInPause !== null;
  }

  /** Planned layers that the build has gone past, and that have no recording. */
  get missing(): number[] {
    const missing: number[] = [];
    for (const layer of this.awaited) {
      if (layer > this.highest) break;
      missing.push(layer);
    }
    return missing;
  }

  /** Whether this alarm was raised since its layer last had a verdict, or its condition began. */
  hasRaised(alarm: Alarm): boolean {
    if (alarm.layer === null) return this.conditions.has(alarm.kind);
    return this.alarmsOfOpenLayers.get(alarm.layer)?.has(subjectOf(alarm)) === true;
  }

  override endSilence(): void {
    super.endSilence();
    for (const kind of OF_SILENCE) this.conditions.delete(kind);
  }

  override alarmsOn(layer: number): Alarm[] {
    return [...(this.alarmsOfOpenLayers.get(layer)?.values() ?? [])];
  }

  takeEntry(entry: Entry): void {
    for (const event of eventsOf(entry)) this.take(event);
    if (entry.kind !== "observation") return;
    this.takeObservation(entry.body.layer);
    this.endSilence();
    if (entry.body.parts.every(({ doubts }) => doubts.every(({ cause }) => cause !== "uncertain-number")))
      this.conditions.delete("numbering");
    if (this.layersInPause !== null && hasLaserTime(entry.body)) this.layersInPause++;
  }

  private take(event: RecordedEvent): void {
    if (event.event === "layer") this.takeLayer(event);
    else if (event.event === "finish") this.summary = event;
    else if (event.event === "caveat" && event.blocksPass) this.blockers.push(event);
    else if (event.event === "alarm") this.takeAlarm(event);
    else if (event.event === "operator") {
      if (event.action === "pause") this.layersInPause = 0;
      if (event.action === "resume") this.layersInPause = null;
      if (event.action === "set-layer") {
        [this.layer, this.frontier] = [event.layer as number, -Infinity];
        // A number that was set in a silence is as unsure as the old one, if the silence goes on.
        this.conditions.clear();
      }
      if (this.openAlarms.delete(event.alarm as number)) this.acknowledged.add(event.alarm as number);
    }
  }

  private takeAlarm(alarm: RecordedAlarm): void {
    const { entry, kind, layer, lastLayer, message } = alarm;
    this.openAlarms.set(entry, alarm);
    if (layer === null) {
      if (CONDITIONS.includes(kind)) this.conditions.set(kind, entry);
      if (OF_SILENCE.includes(kind)) this.silence ??= message;
    } else if (kind === "missing")
      for (let missing = layer; missing <= (lastLayer ?? layer); missing++) this.reportedMissing.add(missing);
    else
      this.alarmsOfOpenLayers.set(
        layer,
        (this.alarmsOfOpenLayers.get(layer) ?? new Map()).set(subjectOf(alarm), alarm),
      );
  }

  /** The build so far. */
  standing(): Pick<Status, "standing" | "reason" | "isCaveatOnly"> {
    const { summary, counts } = this;
    if (!summary) return standingOf({ counts, blocker: this.blockers[0]?.message, missing: this.missing.length });
    const isCaveatOnly = summary.verdict === "inconclusive" && [summary, ...(summary.parts ?? [])].every(hasOnlyPasses);
    return { standing: FINAL_STANDINGS[summary.verdict], reason: summary.reason, isCaveatOnly };
  }

  /** The one thing about this moment that an operator most needs to know. */
  moment(): { state: State; message: string } {
    const { summary, stopped, silence, latest } = this;
    if (summary) return { state: "ended", message: summary.reason };
    if (stopped) return { state: "stopped", message: stopped };
    const line = silence ?? (this.isBack ? "The signals are back." : "");
    if (this.openAlarms.size > 0) return { state: "alarm", message: `${line} ${this.alarmInWords()}`.trim() };
    if (this.isPaused) return { state: "paused", message: "Silence raises no alarm until the build is resumed." };
    if (silence) return { state: "silent", message: silence };
    if (!this.isLayerCertain)
      return { state: "uncertain", message: `${line} Layers are inconclusive until their number is set.`.trim() };
    if (!latest) return { state: "waiting", message: "No layer has been judged yet." };
    return { state: STATE_AFTER[latest.verdict], message: `Layer ${latest.layer}: ${placed(latest.reason, latest)}` };
  }

  override takeLayer(result: LayerResult): void {
    super.takeLayer(result);
    const { layer, verdict, othersWait } = result;
    const known = this.verdicts.get(layer) ?? {};
    const gravest = isGraver(verdict, known.gravest) ? verdict : (known.gravest ?? verdict);
    const counted = othersWait && !isGraver(gravest, "pass") ? known.counted : gravest;
    if (known.counted) this.counts[known.counted]--;
    if (counted) this.counts[counted]++;
    this.verdicts.set(layer, { gravest, counted });
    if (!othersWait && !result.second) this.alarmsOfOpenLayers.delete(layer);
    if (this.openAlarms.size === 0 && verdict === "pass") this.isBack = false;
    const [{ part, body }, zone] = [result, zoneOf(result)];
    // Of a plate's parts, the one that is worst off in the highest layer speaks for the moment.
    const { latest } = this;
    const isNews = layer > this.frontier || (layer === this.frontier && isGraver(verdict, latest?.verdict));
    if (!result.second && isNews) [this.latest, this.frontier] = [result, layer];
    this.findings.add(result);
    const watch = this.drifts.get(zone) ?? new DriftDetector(zone ? planOfPart(this.plans, zone) : this.plan);
    this.drifts.set(zone, watch);
    const drift = watch.add(result);
    if (drift) this.newDrifts.push({ ...placeOf(result), message: placed(drift.message, { part, body }) });
  }

  /** Whether it is still so. Of the signals, `moment` says how they are now. */
  private stillHolds({ entry, kind, layer, lastLayer }: RecordedAlarm): boolean {
    if (layer === null)
      return !CONDITIONS.includes(kind) || (kind === "numbering" && this.conditions.get(kind) === entry);
    return kind !== "missing" || this.missing.some((missing) => missing >= layer && missing <= (lastLayer ?? layer));
  }

  private alarmInWords(): string {
    const alarm = [...this.openAlarms.values()].findLast((open) => this.stillHolds(open));
    if (!alarm) return `${count(this.openAlarms.size, "alarm")} must be acknowledged.`;
    return alarm.layer === null ? alarm.message : `Layer ${alarm.layer}: ${alarm.message}`;
  }
}
