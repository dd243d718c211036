import type { Fault } from "../model/scoring/window-result.js";
import type { ParameterSet } from "../plate/parameters.js";

export type Verdict = "pass" | "fail" | "inconclusive";

/** What decided a layer's verdict, for programs. `reason` says it in words. */
export type Cause =
  | "on-plan"
  | "matches-reference"
  | "departs"
  | "unknown-parameters"
  | "several-lasers"
  | "skipped"
  | "off-plan"
  | "part-off-plan"
  | "near-limit"
  | "missing"
  | "unreadable"
  | "incomplete"
  | "uncertain-number"
  | "unplanned"
  | "unmatched"
  | "too-few-windows"
  | "little-judged"
  | "sensor-fault"
  | "unfamiliar"
  /** Only in records of versions 1 and 2. */
  | "sensors-disagree"
  | "copied"
  | "uncalibrated";

/** Something that keeps a layer from passing. */
export interface Doubt {
  cause: Cause;
  /** Whole sentences. */
  reason: string;
  /** What the tracks that it names read, where they are a stretch with a composition of its own. */
  stretchValue?: number;
}

/** How many windows had one kind of fault. A stuck trigger counts tracks. */
export interface FaultCount {
  kind: Fault["kind"] | "stuck-trigger";
  sensor: string | null;
  count: number;
}

/** The verdict on one layer. It is plain JSON. */
export interface LayerResult {
  layer: number;
  /** On a plate, the part that this verdict is on, or `NO_PART`. Left out for the layer as a whole. */
  part?: string;
  /** Where that part has bodies, the one that it is on. */
  body?: string;
  /** The top of the layer above the plate, in mm, where that is known. */
  height?: number;
  /** The plan's composition, "transition" or "skip". Null where the plan does not cover the layer. */
  planned: string | null;
  /** The lowest and highest value that the plan allows. Null without numbers. */
  allowed: [number, number] | null;
  /** The grade nearest to its value or, without numbers, that of most windows. Null if no window could be judged. */
  label: string | null;
  /** Its own, whether or not it is pooled. Null without numbers, or if no window could be judged. */
  value: number | null;
  /** 95 %. Null without a value, or where the model cannot be calibrated. */
  interval: [number, number] | null;
  /** Windows that count as evidence. */
  windows: number;
  /** Windows that do not: unfamiliar, flat or not finite. */
  unfamiliar: number;
  verdict: Verdict | "skipped";
  cause: Cause;
  /** Whole sentences. */
  reason: string;
  tracks: number;
  laserSeconds: number;
  /** The laser time in `windows`. */
  judgedSeconds: number;
  faults: FaultCount[];
  /** The laser's, where they were stated. That which the reading rests on comes first. */
  parameterSets?: ParameterSet[];
  /** The laser time at parameter sets that measure composition, where that is not all of it. */
  measuredSeconds?: number;
  /** Where the verdict rests on a stretch of its tracks, what those read. `value` is still the whole layer's. */
  stretchValue?: number;
  /** Set where the verdict is on these neighbouring layers together, with what they read. */
  pooled?: { from: number; to: number; value: number | null; interval: [number, number] | null };
  /** The least key of its windows, by which a later copy of the layer is known. */
  key?: number;
  /** Set on a verdict that later layers brought about. It has no windows, and takes the place of the layer's first. */
  second?: true;
  /** Set where other parts' verdicts on the same layer were still to come. */
  othersWait?: true;
  /** The islands that this one has turned out to be one part with. */
  joins?: string[];
}

/** The laser seconds in which a fault is found 9 times in 10, as estimated by simulation. */
export interface Detectable {
  /** How far off the plan the fault is, in the unit of the grades. Null without numbers: any other grade. */
  size: number | null;
  oneLayer: number;
  /** In each of `layers` neighbouring layers. */
  lasting: number;
  /** The share of the tracks of those layers, where the wrong ones lie scattered. */
  scattered: number;
  layers: number;
}

/** A recording that a record was made from. */
export interface InputFile {
  file: string;
  sha256: string;
}

/** A recording, with the layer that it was taken for. */
export type LayerInput = InputFile & Pick<LayerResult, "layer">;

/** A warning while a layer is still being printed, or about the line itself. */
export interface Alarm {
  /** The judge raises "composition" and "signal", once a layer each. A monitor adds kinds of its own. */
  kind: string;
  layer: number | null;
  /** Of a run of layers that are missing. */
  lastLayer?: number;
  /** On a plate, the part that it is about, and its body if it has any. */
  part?: string;
  body?: string;
  /** Windows of the layer that had been seen. */
  windows?: number;
  message: string;
}
