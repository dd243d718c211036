import type { Pause, Piece, Pulses, StuckTrigger } from "../../signal/segment.js";

export const FAULT_KINDS = ["non-finite", "dead", "clipped", "noisy", "gain", "swapped", "unknown"] as const;

/** Why a window cannot be trusted. `sensor` is null where no single sensor can be blamed. */
export interface Fault {
  kind: (typeof FAULT_KINDS)[number];
  sensor: string | null;
}

/** What a model makes of one window. */
export interface WindowResult {
  kind: "window";
  track: number;
  /** Samples from the start of the recording. */
  start: number;
  /** Samples from the start of its track. */
  offset: number;
  /** Samples scored: the rig's window, or fewer for the tail of a track or a short track. */
  length: number;
  /** Where the laser went, as a `Piece` has it. */
  path?: number[];
  /** A hash of its samples, by which a copy is known. */
  key: number;
  /** The likeliest grade, or null where the window was set aside because it is flat or not finite. */
  label: string | null;
  /** The probability of `label`; 0 without one. */
  confidence: number;
  /** One for each grade of the model; empty without a label. */
  probabilities: number[];
  /** The composition as a number, which may lie between grades. Null without a label, or where grades have no numbers. */
  value: number | null;
  /** The same from each sensor alone. Empty where the model has no such readings, or there is no value. */
  sensorValues: number[];
  /** Higher is less like training, and about 1 is the limit of held-out windows. Absent without a label. */
  novelty?: number;
  /** Its band features, less their centre, for the judge to read. A model of version 1 has none. */
  features?: Float32Array;
  /** [length, sensors]. Kept only where the window may have to be cut between two bodies. */
  samples?: Float32Array;
  /** True if the signals are unlike those of training. Label and value are then no evidence. */
  unfamiliar: boolean;
  /** Set exactly when `unfamiliar` is. */
  fault: Fault | null;
}

/** Laser time that is not scored: the strip between two bodies or, by a model of version 1, a tail or a very short track. */
export interface Unscored extends Piece {
  kind: "unscored";
}

/** What scoring a stream gives, in the order of the stream. */
export type ScoreEvent = WindowResult | Unscored | Pause | Pulses | StuckTrigger;
