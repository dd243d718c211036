import { percent } from "../../base/wording.js";
import { Interfaces } from "../../judge/interfaces.js";
import { type AlarmFinder, Judge } from "../../judge/judge.js";
import type { ScoreEvent } from "../../model/scoring/window-result.js";
import { IslandLocator } from "../../plate/locate/islands.js";
import type { Follower } from "../../plate/locate/locator.js";
import { ScanLocator } from "../../plate/locate/scan-locator.js";
import type { Matcher } from "../../plate/match/matcher.js";
import { lineOf, type Place } from "../../plate/place.js";
import { NO_PART, planOfPart } from "../../plate/plate-plan.js";
import type { RecordWriter } from "../../record/writer.js";
import { onParts, withBody, zoneOf } from "../../verdict/bodies.js";
import type { Estimates } from "../../verdict/build-summary.js";
import type {
  Crossing,
  InterfaceObservation,
  JudgedLayer,
  LayerObservation,
  PartLayer,
  PartObservation,
  StatedEvent,
} from "../../verdict/observation.js";
import { partTitle } from "../../verdict/parts.js";
import type { Caveat } from "../../verdict/qualification.js";
import type { Alarm, Doubt, LayerResult } from "../../verdict/verdict.js";
import { DipDetector, type LateDoubt } from "../dips.js";
import type { BuildProgress } from "../progress.js";
import { type ScoredLayer, tracksOf } from "../scored-layer.js";
import type { BuildSetup } from "../set-up.js";
import { sectionOf, Wholeness } from "../wholeness.js";
import type { PlacedPiece } from "./body-cutter.js";
import { Divider, isPiece } from "./divider.js";

const NO_RECORDING: Doubt = { cause: "missing", reason: "It has no recording." };
const NO_LASER: Doubt = {
  cause: "missing",
  reason: "No laser time lies in it, though some does in the next layer or the last.",
};

type Gap = { part: string; layer: number };

/** Only a scan path can tell whether pulses too short to score are the tips of a part that was scored, or a whole part. */
function inPulses(events: readonly ScoreEvent[]): Doubt[] {
  return events
    .filter((event) => event.kind === "pulses")
    .map(({ share }) => ({
      cause: "little-judged",
      reason: `${percent(share, 0)} of its laser time is in pulses too short to be scored. A scan file (--scan) may show which part they belong to.`,
    }));
}

/** A layer with a composition alarm never passes. One that names none of its parts is any part's, unless some part explains it. */
function holdAlarms({ parts }: LayerObservation, alarms: readonly Alarm[]): void {
  const isExplained = parts.some(
    ({ isTelling, patch, evidence, doubts }) =>
      (isTelling && (patch || !evidence)) || doubts.some(({ cause }) => cause === "departs"),
  );
  const judged = parts.filter(({ excuse }) => excuse === undefined);
  for (const { message, ...alarm } of alarms.filter(({ kind }) => kind === "composition")) {
    const part = zoneOf(alarm);
    const named = judged.filter(({ facts }) => facts.part === part || facts.joins?.includes(part as string));
    for (const observed of named.length > 0 ? named : isExplained ? [] : judged)
      observed.alarm ??= { cause: "part-off-plan", reason: `It raised an alarm: ${message}` };
  }
}

/** An alarm or a reason, with the part and the height that it is about. */
export function placed(message: string, { part, body, height }: Pick<LayerResult, "part" | "body" | "height">): string {
  return part === undefined
    ? message
    : `${partTitle(part, body)}${height === undefined ? "" : `, ${height} mm up`}: ${message}`;
}

/** Brings layers before the judge: divided among their parts, and with all that is known of whether they are whole. */
export class BuildJudge {
  readonly wholeness: Wholeness;
  readonly judge: Judge;
  private readonly divider: Divider | undefined;
  private readonly interfaces: Interfaces;
  /** Of parts that only positions show. A scan path leaves nothing to guess. */
  private readonly dips = new Map<string, DipDetector>();
  private readonly joined = new Set<string>();
  /** The layers and parts that an earlier run found to lack laser time. */
  private readonly gaps = new Set<string>();

  constructor(
    private readonly setup: BuildSetup,
    private readonly progress: BuildProgress,
    isLive: boolean,
    private readonly onCaveat: (caveat: Caveat) => void,
  ) {
    const { model, plan, plate } = setup;
    this.divider = plate.parts && new Divider(plate, model, onCaveat);
    this.interfaces = new Interfaces(plate.interfaceWidth);
    this.judge = new Judge(model, plan, {
      count: plate.parts?.parts.length ?? 1,
      planOf: (part) => planOfPart(plate.plans, part),
    });
    this.wholeness = new Wholeness(model.rig, isLive);
  }

  /** Where there is a scan path, it can tell which layer some tracks are. */
  get matcher(): Matcher | undefined {
    return this.divider?.locator instanceof ScanLocator ? this.divider.locator.matcher : undefined;
  }

  /** Comes to where the record left off, by counting its observations again. Its verdicts stay as they are. */
  resume(writer: RecordWriter): void {
    const waiting = new Set<PartObservation>();
    for (const entry of writer.entries()) {
      if (entry.kind === "layer") {
        const { body, ...result } = entry.body;
        this.judge.take(body === undefined ? result : { ...result, part: body });
        if (result.reason === NO_LASER.reason) this.gaps.add(`${result.layer} ${zoneOf(entry.body)}`);
      }
      if (entry.kind !== "observation") continue;
      this.count(entry.body);
      for (const part of [...waiting, ...entry.body.parts]) waiting[part.windows ? "add" : "delete"](part);
    }
    const islands = this.divider?.locator;
    if (!(islands instanceof IslandLocator)) return;
    const places = [...waiting].flatMap(({ facts: { part = NO_PART, layer }, windows = [] }) =>
      windows.flatMap((window) => (window.x === undefined ? [] : { part, layer, line: lineOf(window as Place) })),
    );
    for (const { part, layer, line } of [...writer.latestPlaces(), ...places].sort((a, b) => a.layer - b.layer))
      islands.remember(part, layer, line);
  }

  /** Observes a layer, and gives the verdicts that are due with it. */
  add(scored: ScoredLayer): { observation: LayerObservation; due: JudgedLayer[] } {
    const { layer, events, begins } = scored;
    const doubts = this.setup.plate.scan ? scored.doubts : [...this.wholeness.doubtsOn(scored), ...inPulses(events)];
    const firstTrack = this.divider && events.find(isPiece)?.track;
    const { parts, crossings } = this.partsOf(layer, events, doubts);
    const interfaces = crossings.map((crossing) => this.observeInterface(layer, crossing, parts));
    const observation = this.judge.observe(layer, parts, firstTrack);
    if (interfaces.length > 0) observation.interfaces = interfaces;
    if (begins === "stream") observation.isUnannounced = true;
    holdAlarms(observation, this.progress.alarmsOn(layer));
    const gaps = this.count(observation);
    return { observation, due: this.marked([...this.emptyBelow(layer), ...this.judge.due(), ...this.absent(gaps)]) };
  }

  /** The verdicts on a layer that has no recording. */
  missing(layer: number): JudgedLayer[] {
    return this.marked(this.judge.unseen(layer, this.partsOf(layer, [], [NO_RECORDING]).parts));
  }

  /** The verdicts that still wait, and what only the end of the build can show. */
  end(): JudgedLayer[] {
    if (!this.divider) this.holdAgainst(undefined, this.wholeness.flush());
    for (const [part, watch] of this.dips) this.holdAgainst(part, watch.flush());
    const due = [...this.judge.due(true), ...this.absent(this.divider?.roll.endedEarly(this.joined) ?? [])];
    this.judge.forget();
    for (const { bodies, isInPlace, message } of this.estimates().interfaces ?? [])
      if (!isInPlace)
        this.onCaveat(onParts(this.setup.plate.plans, { kind: "interface", message, blocksPass: true, parts: bodies }));
    return this.marked(due);
  }

  /** What is known beyond the verdicts, once the build has ended. */
  estimates(): Estimates {
    const { judge } = this;
    return {
      sensorChanges: judge.sensorChanges,
      detects: (layers) => judge.detects(layers),
      meanOf: (body) => judge.means.get(body),
      interfaces: this.interfaces.summary((body) => judge.budgetOf(body).doubt),
    };
  }

  /** Whether a file that may still be written to need not be waited for. Null if nothing can tell. */
  looksFinished(scored: ScoredLayer): boolean | null {
    const { matcher } = this;
    if (!matcher) return this.wholeness.looksFinished(scored);
    return scored.doubts.length === 0 && matcher.match(scored.layer, tracksOf(scored.events).lengths)?.isWhole === true;
  }

  watch(layer: number): AlarmFinder {
    if (!this.divider) return this.judge.watch(layer);
    const { divider } = this;
    if (divider.hasSeveralLasers) return () => [];
    const follow = divider.locator.follow(layer);
    const isCertain = this.progress.isLayerCertain;
    // Durations may fit the wrong parts of a wrong layer.
    const follower: Follower = (piece) => (piece.path || isCertain ? follow(piece) : [null]);
    const height = this.setup.plate.heightOf?.(layer);
    const watching = new Map<string, AlarmFinder>();
    const waiting: ScoreEvent[] = [];
    let firstTrack: number | undefined;
    const take = (part: string, event: StatedEvent): Alarm[] => {
      const watch = watching.get(part) ?? this.judge.watch(layer, part, firstTrack);
      watching.set(part, watch);
      const alarms = watch([event]);
      const place = withBody(this.setup.plate.plans, { part });
      return part === NO_PART
        ? alarms
        : alarms.map((alarm) => ({ ...alarm, ...place, message: placed(alarm.message, { ...place, height }) }));
    };
    return (events) =>
      events.flatMap((event) => {
        if (!isPiece(event)) return take(NO_PART, event);
        firstTrack ??= event.track;
        waiting.push(event);
        return follower(event).flatMap((named) => {
          const piece = { ...waiting.shift(), parameters: named?.parameters } as PlacedPiece;
          return divider.follow(layer, piece, named?.part ?? NO_PART).flatMap((own) => take(own.part, own.event));
        });
      });
  }

  private partsOf(layer: number, events: readonly ScoreEvent[], doubts: Doubt[]): ReturnType<Divider["divide"]> {
    const whole = { parts: [{ part: undefined, layer, events, doubts }], crossings: [] };
    const { parts, crossings } = this.divider?.divide(layer, events, doubts) ?? whole;
    return { parts: parts.map((part) => this.withHeight(part)), crossings };
  }

  /** Holds back the body of `parts` that the other's powder has entered. */
  private observeInterface(layer: number, crossing: Crossing, parts: readonly PartLayer[]): InterfaceObservation {
    const profile = this.judge.profile(layer, crossing);
    const observed = {
      ...crossing,
      slices: crossing.slices.length,
      profile,
      offset: this.interfaces.offsetIn(profile),
    };
    for (const { body, doubt } of this.interfaces.doubtsOn(
      layer,
      observed,
      this.judge.budgetOf(crossing.bodies[0]).doubt,
    ))
      parts.find(({ part }) => part === body)?.doubts.push(doubt);
    return observed;
  }

  private withHeight(part: PartLayer): PartLayer {
    const height = this.setup.plate.heightOf?.(part.layer);
    return height === undefined ? part : { ...part, notes: { height, ...part.notes } };
  }

  /** Sets an observation beside those before it. Gives the earlier layers that it shows a part to be missing from. */
  private count(observation: LayerObservation): Gap[] {
    const { layer, parts } = observation;
    this.judge.add(observation);
    for (const observed of observation.interfaces ?? []) this.interfaces.add(layer, observed);
    const late = this.wholeness.add(observation);
    if (!this.divider) this.holdAgainst(undefined, late);
    if (!this.divider || this.setup.plate.scan) return [];
    for (const observed of parts) {
      const { part = NO_PART, joins = [] } = observed.facts;
      for (const other of joins) this.joined.add(other);
      const section = sectionOf(layer, [observed]);
      if (!section || !this.setup.model.rig.trigger) continue;
      const watch = this.dips.get(part) ?? new DipDetector();
      this.dips.set(part, watch);
      this.holdAgainst(part, watch.add(section));
    }
    return this.divider.roll.take(parts.map(({ facts }) => facts));
  }

  /** The layers just below this one that a scan path leaves empty. No recording of them will come. */
  private emptyBelow(layer: number): JudgedLayer[] {
    const { scan } = this.setup.plate;
    const due: JudgedLayer[][] = [];
    for (
      let below = layer - 1;
      scan && below > scan.firstLayer && below < scan.lastLayer && scan.lengthsIn(below).size === 0;
      below--
    )
      if (!this.progress.isRecorded(below)) due.unshift(this.missing(below));
    return due.flat();
  }

  private absent(gaps: readonly Gap[]): JudgedLayer[] {
    return gaps
      .filter(({ layer, part }) => !this.gaps.has(`${layer} ${part}`))
      .flatMap((gap) => this.judge.unseen(gap.layer, [this.withHeight({ ...gap, events: [], doubts: [NO_LASER] })]));
  }

  private holdAgainst(part: string | undefined, found: readonly LateDoubt[]): void {
    for (const { layer, doubt } of found) this.judge.doubt(part, layer, doubt);
  }

  /** Gives a body's verdict its part, and marks each that is not the last on its layer. */
  private marked(due: readonly JudgedLayer[]): JudgedLayer[] {
    const { waiting } = this.judge;
    const lasts = new Map(due.flatMap(({ result }) => (result.second ? [] : [[result.layer, result]])));
    return due.map(({ result, windows }) => {
      const isLast = result.second || (lasts.get(result.layer) === result && !waiting.has(result.layer));
      const named = withBody(this.setup.plate.plans, result);
      return { result: isLast ? named : { ...named, othersWait: true }, windows };
    });
  }
}
