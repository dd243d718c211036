import type { Fault } from "../model/scoring/window-result.js";
import type { Plan } from "../plate/plan.js";
import type { PlatePlan } from "../plate/plate-plan.js";
import type { Entry, KeptSignals } from "../record/entries.js";
import type { Finding } from "../verdict/findings.js";
import type { BuildSummary, Caveat, OperatorAction, SensorChange, Stamped } from "../verdict/qualification.js";
import type { Standing } from "../verdict/standing.js";
import type { Alarm, LayerResult, Verdict } from "../verdict/verdict.js";

/** An entry of the record, as it is announced. */
export type RecordedEvent = Stamped<
  | ({ event: "layer" } & LayerResult)
  | ({ event: "alarm" } & Alarm)
  | ({ event: "operator" } & OperatorAction)
  | ({ event: "caveat" } & Caveat)
  | ({ event: "signals" } & KeptSignals)
  | { event: "resumed"; software: string }
  | ({ event: "finish" } & BuildSummary)
>;

export type RecordedAlarm = Extract<RecordedEvent, { event: "alarm" }>;

/** The last word of a monitor that cannot go on, as when its disk is full. It is in no record. */
export type Failure = Alarm & { event: "alarm"; entry: null; time: string };

export type MonitorEvent = RecordedEvent | Failure;

export const STATES = [
  "waiting",
  "on-plan",
  "inconclusive",
  "off-plan",
  "alarm",
  "silent",
  "uncertain",
  "paused",
  "ended",
  "stopped",
] as const;

export type State = (typeof STATES)[number];

export interface SensorHealth {
  name: string;
  /** "unknown" before the first window, and while no signals come. */
  state: "unknown" | "good" | "faulty";
  fault: Fault["kind"] | "stuck-trigger" | null;
}

/** How the build stands now. */
export interface Status {
  machine: string;
  /** When the record was begun, which tells one build from another. */
  build: string;
  time: string;
  /** The build so far, and why, in whole sentences. */
  standing: Standing;
  reason: string;
  /** Whether it needs a review for a caveat alone, and no layer was held back. */
  isCaveatOnly: boolean;
  /** Whether a review has rejected any part. No review can be added while a monitor runs. */
  isRejected: boolean;
  /** The moment, and the same in whole sentences. */
  state: State;
  message: string;
  /** The layer that is being printed, or is next. */
  layer: number;
  lastLayer: number;
  plannedLayers: number;
  isLayerCertain: boolean;
  isPaused: boolean;
  counts: BuildSummary["counts"];
  /** Layers that are on record, and whose verdict waits for later ones. */
  waiting: number;
  sensorChanges: SensorChange[];
  unacknowledged: number;
  /** The newest of those, so that one who has missed the events still knows them. */
  alarms: RecordedAlarm[];
  /** The worst three of `findingCount`. */
  findings: Omit<Finding, "sites">[];
  findingCount: number;
  /** What is wrong with the monitor's outputs, in whole sentences. */
  troubles: string[];
  sensors: SensorHealth[];
  /** Null until the build has ended. */
  verdict: Verdict | null;
  /** The record's latest entry. */
  entry: number;
  url: string;
  meta: Record<string, string>;
}

/** Whether layers may be printed that nobody scores. An open alarm hides a silence, but the sensors then show it. */
export function isUnwatched(state: State | "offline", sensors: readonly { state: string }[] | undefined): boolean {
  if (state === "alarm") return sensors?.every((sensor) => sensor.state === "unknown") ?? false;
  return state === "offline" || state === "stopped" || state === "silent";
}

/** What does not change during a build. */
export interface BuildFacts {
  machine: string;
  build: string;
  /** The dashboard, as others reach it. */
  url: string;
  source: string;
  canSetLayer: boolean;
  /** Samples in an `Excerpt`. */
  excerptLength: number;
  /** The folder of the record. */
  out: string;
  plan: Plan;
  /** The parts that a review has rejected. Null stands for a build that has no parts. */
  rejected: (string | null)[];
  /** Of a plate whose parts are told apart. */
  plans?: PlatePlan;
  grades: { label: string; value: number | null }[];
  unit?: string;
  meta: Record<string, string>;
}

/** A moment of the raw signals, thinned out for display. */
export interface Trace {
  milliseconds: number;
  /** The frequency of the last bin of each spectrum. */
  hertz: number;
  channels: {
    name: string;
    /** The lowest and the highest sample of each stretch, by turns. JSON makes null of what is not finite. */
    samples: number[];
    /** The least range to draw them in, so that a dead sensor looks dead. */
    leastSpan: number;
    /** Decibels, from 0 Hz up. The trigger has none. */
    spectrum: number[] | null;
  }[];
}

/** A stretch of a layer's recording. `at`, its middle, and `length` count samples. */
export interface Excerpt {
  file: string;
  at: number;
  length: number;
  offsetMilliseconds: number;
  trace: Trace;
}

/** What a dashboard asks for, several times a second. */
export interface News {
  status: Status;
  events: RecordedEvent[];
  /** The entry to go on from. */
  next: number;
  /** Numbers the traces. There is none if the reader has this one. */
  sweep: number;
  trace: Trace | null;
}

/** The event that an entry stands for, if it stands for one. */
export function eventsOf(stored: Entry): RecordedEvent[] {
  const stamp = { entry: stored.entry, time: stored.time };
  if (stored.kind === "start" || stored.kind === "input" || stored.kind === "observation" || stored.kind === "levels")
    return [];
  if (stored.kind !== "event") return [{ event: stored.kind, ...stored.body, ...stamp } as RecordedEvent];
  if (stored.body.kind === "alarm") return [{ event: "alarm", ...stored.body.alarm, ...stamp }];
  const { kind, ...body } = stored.body;
  return [{ event: kind, ...body, ...stamp } as RecordedEvent];
}
