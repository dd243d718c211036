import type { ModelCard } from "../model/model.js";
import type { Plan } from "../plate/plan.js";
import type { PlateFacts } from "../plate/plate.js";
import type { WholePart } from "./bodies.js";
import type { PlateMap } from "./plate-map.js";
import type { Measured, Review } from "./review.js";
import type { Alarm, FaultCount, InputFile, LayerResult, Verdict } from "./verdict.js";

/** Something that a reader must know to weigh the verdict. */
export interface Caveat {
  kind:
    | "uncalibrated"
    | "unresolved"
    | "between-grades"
    | "single-build"
    | "parameters-unstated"
    | "reference-only"
    | "unknown-parameters"
    | "random-split"
    | "blind-to-unfamiliar"
    | "simulated"
    | "trained-on-inputs"
    /** Only in records of version 1. */
    | "copied-inputs"
    | "other-process"
    | "wide-tolerance"
    | "old-model"
    | "adapted"
    | "earlier-rejection"
    | "plate"
    | "interface"
    | "stream";
  /** Whole sentences. */
  message: string;
  /** Whether it keeps the build from passing. */
  blocksPass: boolean;
  /** The parts that it bears on, if not on all. */
  parts?: string[];
}

/** A slow move away from the plan, within one row of it. */
export interface Drift {
  composition: string;
  /** The first and the last layer that were compared. */
  from: number;
  to: number;
  /** The layer at which it first showed. */
  noticedAt: number;
  /** How far the value has moved from `from` to `to`. */
  change: number;
  /** The layer at which it leaves the tolerance at its latest pace. Null if it has stopped or turned, or its row ends first. */
  crossesAt: number | null;
  message: string;
}

/** A planned change of powder, and where it really happened. */
export interface PowderChange {
  before: string;
  after: string;
  /** The change is on time if it shows in these layers: any transition, and the first layer of the new row. */
  planned: [number, number];
  /** The first layer that is more like the new composition than the old. Null if there is none. */
  seenAt: number | null;
  /** Layers after `planned`, or before it if negative. Null if it was not seen, or unjudged layers hide it. */
  late: number | null;
  message: string;
}

export interface SensorSummary {
  /** A sensor of the rig, "trigger", or null for signals that no single sensor explains. */
  sensor: string | null;
  /** Empty for a sensor that never had a fault. */
  faults: Omit<FaultCount, "sensor">[];
  /** Layers that did not pass because of faults, chiefly of this sensor. */
  layers: number[];
}

/** How a sensor differs from calibration, as the signals show it. */
export interface SensorChange {
  sensor: string;
  /** A factor on its amplitude. */
  gain: number;
  /** In dB for each 50 kHz. */
  tilt: number;
  /** Whether a change is more likely than not, and larger than a steady sensor shows. */
  hasChanged: boolean;
  message: string;
}

/** The least fault that a pass rules out, as estimated by simulation. Shares are 0 to 1. */
export interface DetectionLimit {
  /** How far off the plan the fault is, in the unit of the grades. Null without numbers: any other grade. */
  size: number | null;
  oneLayer: { share: number; seconds: number };
  /** For a fault that is there in each of `layers` neighbouring layers. */
  lasting: { share: number; seconds: number; layers: number };
  /** The share of the tracks in each of those layers, where the wrong ones lie scattered. Older records have none. */
  scattered?: { share: number };
  /** Layers so small that only a lasting fault would be found in them. */
  smallLayers: number;
  /** All of it, in whole sentences. */
  message: string;
}

/** What the layers add up to. */
export interface BuildSummary {
  verdict: Verdict;
  /** Whole sentences. */
  reason: string;
  counts: Record<Verdict | "skipped", number>;
  /** Layers that the plan gives a composition or a transition. */
  plannedLayers: number;
  /** The share of the recorded laser time that lay in windows that count as evidence, 0 to 1. */
  shareJudged: number;
  /** Null if no layer's composition was measured. Unfinished records and those of version 1 have none. */
  detectionLimit?: DetectionLimit | null;
  drifts: Drift[];
  powderChanges: PowderChange[];
  sensors: SensorSummary[];
  /** As of the last layer. Empty without a measurement model. Records of versions 1 and 2 have none. */
  sensorChanges?: SensorChange[];
  caveats: Caveat[];
  /** Where parts are told apart. The other fields are then of the plate's layers as wholes. */
  parts?: PartSummary[];
}

export interface PartSummary extends BuildSummary {
  part: string;
  /** Where it is of several materials. The other fields are then of its layers as wholes. */
  bodies?: BodySummary[];
  interfaces?: Interface[];
}

/** What all the layers of a body read together, and what the plan asks of them on average. */
export interface BodyMean {
  mean: number;
  /** 95 %. */
  interval: [number, number];
  planned: number;
}

/** The mean is left out where no composition was measured, and until the build ends. */
export interface BodySummary extends BuildSummary, Partial<BodyMean> {
  body: string;
}

/** Where two bodies of a part really meet. */
export interface Interface {
  bodies: [string, string];
  /** In mm from its planned place, towards the second body, with its 95 % interval. Null if it was not located. */
  offset: number | null;
  interval: [number, number] | null;
  /** Of the strip in which it may lie, in mm. */
  width: number;
  isInPlace: boolean;
  /** Whole sentences. */
  message: string;
}

/** One track of a layer, or a few neighbours where a layer has very many. Without a trigger, windows stand for tracks. */
export interface MapCell {
  /** Single windows are noisy, so a good layer has some "off-plan" cells too. */
  state: "on-plan" | "off-plan" | "unfamiliar" | "sensor-fault" | "unjudged";
  label: string | null;
  value: number | null;
}

/** A layer's tracks in the order of scanning, in at most 100 cells. */
export interface MapRow {
  layer: number;
  cells: MapCell[];
}

/** What a person did at the monitor. None of it changes a verdict. */
export interface OperatorAction {
  action: "pause" | "resume" | "set-layer" | "acknowledge" | "end";
  operator: string;
  note?: string;
  /** The layer that was set, or that was being printed. */
  layer?: number;
  /** The `entry` of the alarm that was acknowledged. */
  alarm?: number;
}

export type BuildEvent =
  | { kind: "alarm"; alarm: Alarm }
  | ({ kind: "operator" } & OperatorAction)
  /** The monitor opened the record again. */
  | { kind: "resumed"; software: string };

/** `entry` is its place in the record's chain, and `time` is ISO 8601 in UTC. */
export type Stamped<Thing> = Thing & { entry: number; time: string };

/** What a record says before its first layer. */
export interface RecordHeader {
  /** The command that wrote it. */
  mode: "qualify" | "monitor";
  /** The version of alloyscope. */
  software: string;
  /** The rig is part of the card. Its `data.sourceHashes` is left empty. */
  model: ModelCard & { file: string; sha256: string };
  /** The name under which a monitor published the build. */
  machine?: string;
  /** The time of the oldest recording's file, where they were made before the record. */
  printed?: string;
  planFile: string;
  /** On a plate, the outline of its parts' plans. */
  plan: Plan;
  plate?: PlateFacts;
  /** The user's `--meta`, such as part, machine and powder lot. */
  meta: Record<string, string>;
}

/** All that a report shows, as read from a record whose chain holds. It is plain JSON. */
export interface Qualification extends RecordHeader {
  /** The last hash of the chain, in hexadecimal. */
  digest: string;
  started: string;
  /** Null while a monitor has not ended the build. */
  finished: string | null;
  summary: BuildSummary;
  /** In the order of their numbers. A stream whose layer number was set back can hold a number twice. */
  layers: Stamped<LayerResult>[];
  /** On a plate, each part's plan and verdicts, of which `layers` has the worst. `partOf` gives one as a build. */
  parts?: WholePart<Stamped<LayerResult>>[];
  plateMap?: PlateMap;
  /** One row for each of `layers`. A plate has none. */
  map: MapRow[];
  inputs: InputFile[];
  events: Stamped<BuildEvent>[];
  reviews: Stamped<Review>[];
  measured: Stamped<Measured>[];
}
