import { groupBy } from "../base/lists.js";
import { sum } from "../base/statistics.js";
import { count } from "../base/wording.js";
import type { Fault, ScoreEvent, WindowResult } from "../model/scoring/window-result.js";
import { type Place, placeOf } from "../plate/place.js";
import type { Doubt, FaultCount } from "./verdict.js";

/** A window's result as a record keeps it. `track` counts from 0 within the layer. */
export type WindowRow = Pick<WindowResult, "track" | "start" | "length" | "label" | "confidence" | "value" | "fault"> &
  Partial<Place>;

/** Three and a half hours of laser time with the paper's rig. */
export const MOST_WINDOWS = 1_000_000;
const MOST_USABLE_IF_STUCK = 2 / 3;

const SYMPTOMS: Record<FaultCount["kind"], string> = {
  "non-finite": "gave samples that are not numbers",
  dead: "was dead",
  clipped: "clipped",
  noisy: "was noisy",
  gain: "had a different gain than in training",
  swapped: "seemed to be on another sensor's channel",
  unknown: "gave signals unlike those of training",
  "stuck-trigger": "stuck high",
};

export const STUCK_TRIGGER: Doubt = {
  cause: "sensor-fault",
  reason: "The trigger stuck high, so tracks cannot be told from the gaps between.",
};

export function isUsable({ label, fault }: WindowRow): boolean {
  return label !== null && fault === null;
}

export function isSensorFault({ fault }: WindowRow): boolean {
  return fault !== null && fault.kind !== "unknown";
}

function faultOf({ fault }: Pick<WindowRow, "fault">): Fault {
  return fault ?? { kind: "unknown", sensor: null };
}

/** Adds up those of one kind and sensor, the commonest first. */
export function joinedFaults(faults: readonly FaultCount[]): FaultCount[] {
  return [...groupBy(faults, ({ kind, sensor }) => `${kind} ${sensor}`).values()]
    .map((same) => ({ ...same[0], count: sum(same.map((fault) => fault.count)) }))
    .sort((a, b) => b.count - a.count);
}

/** The faults of the windows that are not usable. */
function countFaults(rows: readonly WindowRow[]): FaultCount[] {
  return joinedFaults(rows.filter((row) => !isUsable(row)).map((row) => ({ ...faultOf(row), count: 1 })));
}

/** Names the chief fault among `rows`, of which some are not usable: in `place`, or else in how many of them. */
export function faultDoubt(rows: readonly WindowRow[], place?: string): Doubt {
  const [{ kind, sensor, count: windows }] = countFaults(rows);
  const where = `in ${place ?? `${windows} of ${count(rows.length, "window")}`}`;
  if (kind === "unknown" && sensor === null) {
    const reason = `The signals are unlike those of training ${where}, as from another alloy or process.`;
    return { cause: "unfamiliar", reason };
  }
  const reason = `${sensor === null ? "A sensor" : `The ${sensor} sensor`} ${SYMPTOMS[kind]} ${where}.`;
  const orPowder = kind === "gain" || kind === "noisy" ? " Another powder or laser power can look the same." : "";
  return { cause: kind === "unknown" ? "unfamiliar" : "sensor-fault", reason: reason + orPowder };
}

/** Counts what a layer's events cover, and what they leave unjudged. */
export class LayerTally {
  readonly rows: WindowRow[] = [];
  /** Samples with the laser on, those of them in windows, and those in usable ones. */
  laser = 0;
  scored = 0;
  judged = 0;
  private overflowed = false;
  /** The place in the layer of each track of the stream, and the tracks in which the trigger stuck. */
  private readonly places = new Map<number, number>();
  private readonly stuck = new Set<number>();
  private readonly suspected = new Set<number>();

  /** With the layer's `firstTrack`, one part's tracks keep the numbers that they have in the layer. */
  constructor(private readonly firstTrack?: number) {}

  get tracks(): number {
    return this.places.size;
  }

  /** Where most windows are unfamiliar, the rest are only those that slipped through. Another gain picks them by level. */
  get isMostlyJudged(): boolean {
    const offGain = sum(this.rows.map(({ fault, length }) => (fault?.kind === "gain" ? length : 0)));
    return this.judged - offGain >= this.scored / 2;
  }

  /** Gives the row that the event adds, if it adds one. */
  add(event: ScoreEvent): WindowRow | undefined {
    if (event.kind === "pause" || event.kind === "pulses") return undefined;
    if (!this.places.has(event.track))
      this.places.set(event.track, this.firstTrack === undefined ? this.places.size : event.track - this.firstTrack);
    const track = this.places.get(event.track) as number;
    if (event.kind === "stuck-trigger") {
      (event.isSuspected ? this.suspected : this.stuck).add(track);
      return undefined;
    }
    this.laser += event.length;
    if (event.kind === "unscored") return undefined;
    this.overflowed = this.rows.length >= MOST_WINDOWS;
    if (this.overflowed) return undefined;

    const { start, length, label, confidence, value, unfamiliar } = event;
    const fault = unfamiliar || Number.isNaN(value) ? faultOf(event) : null;
    const row = { track, start, length, label, confidence, value, fault, ...(event.path && placeOf(event.path)) };
    this.rows.push(row);
    this.scored += length;
    if (isUsable(row)) this.judged += length;
    return row;
  }

  /** A track in which the laser seemed to go off is put down to the trigger if the model finds it strange too. */
  private stuckTracks(): Set<number> {
    const suspected = this.suspected.size > 0 ? this.rows.filter(({ track }) => this.suspected.has(track)) : [];
    const strange = [...groupBy(suspected, ({ track }) => track)].filter(
      ([, rows]) => rows.filter(isUsable).length < MOST_USABLE_IF_STUCK * rows.length,
    );
    return new Set([...this.stuck, ...strange.map(([track]) => track)]);
  }

  /** Behind a stuck trigger, the sensors are not to blame for giving no signal while the laser is off. */
  faults(): FaultCount[] {
    const tracks = this.stuckTracks();
    const stuck: FaultCount = { kind: "stuck-trigger", sensor: "trigger", count: tracks.size };
    return [...(tracks.size > 0 ? [stuck] : []), ...countFaults(this.rows.filter(({ track }) => !tracks.has(track)))];
  }

  breakdownOfTrigger(): Doubt | undefined {
    return this.stuckTracks().size > 0 ? STUCK_TRIGGER : undefined;
  }

  /** Faults that no good layer has, however rare they are. */
  breakdown(): Doubt | undefined {
    const ofTrigger = this.breakdownOfTrigger();
    if (ofTrigger || this.rows.every(({ label }) => label !== null)) return ofTrigger;
    const named = this.rows.filter((row) => row.label === null || isSensorFault(row));
    const { reason } = faultDoubt(named, `${countFaults(named)[0].count} of ${count(this.rows.length, "window")}`);
    return { cause: "sensor-fault", reason };
  }

  /** Why what was judged cannot speak for the layer, if it cannot. */
  shortfall(): Doubt | undefined {
    if (this.overflowed)
      return { cause: "little-judged", reason: `Only its first ${count(MOST_WINDOWS, "window")} were judged.` };
    if (this.rows.length > 0) return undefined;
    const reason = this.tracks === 0 ? "No laser time was recorded." : "Its tracks are too short to be scored.";
    return { cause: "too-few-windows", reason };
  }
}
