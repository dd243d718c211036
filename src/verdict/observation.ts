import type { Misfit, NoiseEvidence, SensorEvidence } from "../model/measurement/evidence.js";
import type { ScoreEvent } from "../model/scoring/window-result.js";
import type { StatedParameters } from "../plate/parameters.js";
import type { WindowRow } from "./layer-tally.js";
import type { MarkedInterface } from "./plate-map.js";
import type { SensorChange } from "./qualification.js";
import type { Doubt, LayerResult } from "./verdict.js";

/** What the usable windows of a layer read, before the sensors' changes are taken off. */
export interface Reading {
  value: number;
  /** The variance that other layers do not share, and that which they do. */
  noise: number;
  build: number;
  /** What one unit of each sensor change adds to it. */
  sensitivity: number[];
  /** The parameter set whose errors it has, if not the first. */
  set?: number;
  /** Where the layer has others too, at a reference. */
  windows?: number;
}

/** The fields of a verdict that need no judging. */
export type LayerFacts = Omit<LayerResult, "verdict" | "cause" | "reason" | "interval">;

/** An event with what a scan path states for it, and with why it cannot be judged at any parameters, if it cannot. */
export type StatedEvent = ScoreEvent & { parameters?: StatedParameters; bar?: Doubt };

/** What a source has of one part in one layer. The part is undefined where a build has none. */
export interface PartLayer {
  part: string | undefined;
  layer: number;
  events: readonly StatedEvent[];
  doubts: Doubt[];
  /** Why it needs no verdict, if it needs none. */
  excuse?: string;
  /** What its verdict is to carry besides. */
  notes?: Pick<LayerFacts, "joins" | "height">;
}

/** All that was observed of one part in one layer. */
export interface PartObservation {
  facts: LayerFacts;
  /** Why it needs no verdict, if it needs none. */
  excuse?: string;
  /** What keeps it from passing, the gravest first. */
  doubts: Doubt[];
  reading?: Reading;
  /** Whether the reading may decide anything. If not, there is a doubt that says why. */
  isTelling?: boolean;
  misfit?: Misfit;
  /** What fails it, whatever it reads as a whole. */
  proof?: Doubt;
  /** Some windows that read further off than chance explains. */
  patch?: Doubt;
  /** A composition alarm that was raised while it was printed. */
  alarm?: Doubt;
  /** What each detector adds to its evidence over layers, in the order of the target's. */
  evidence?: number[];
  /** By the name of the detector, where its worst stretch lay, if that stood out at all. */
  suspects?: Record<string, Doubt>;
  /** The reason for its pass, where all of it lies at references and is like them. */
  match?: string;
  /** Where it lies at the references that it is like. */
  references?: ReferenceMean[];
  /** The references at which the layers before it are now seen to depart. */
  holdsEarlier?: number[];
  /** They are here until the verdict takes them. A monitor records them if it waits, so that a restart loses none. */
  windows?: WindowRow[];
}

/** Where the tracks of one layer and length lie from a reference, along its axes. */
export interface ReferenceMean {
  set: number;
  scale: number;
  centre: number[];
  /** The variance that their scatter gives each. */
  noise: number;
  /** What the sensors' changes and their background may have added to it. */
  slack?: number[][];
  /** Set where it is nearer the reference than the layers before it, and a step away from them. */
  isRestart?: true;
}

/** Short slices of the tracks on both sides of the interface between two bodies, in one layer. */
export interface Crossing extends Pick<MarkedInterface, "marks"> {
  bodies: [string, string];
  /** `distance` is from the planned interface, in mm towards the second body. */
  slices: { body: string; distance: number; event?: StatedEvent }[];
}

/** What slices read, in bins of their distance, from 0 for the first body's composition to 1 for the second's. */
export interface Profile {
  counts: number[];
  sums: number[];
  squares: number;
  /** Summed over the slices: how many others of its track lie at about its distance. */
  fellows: number;
  /** Summed over the slices: the speed of its track towards the second body, in mm/s. */
  speeds: number;
}

export interface InterfaceObservation extends MarkedInterface, Pick<Crossing, "bodies"> {
  /** How many there were, whether or not they could be read. */
  slices: number;
  profile: Profile;
}

/** What a record keeps of a layer as soon as it ends. Every verdict is worked out from these alone. It is plain JSON. */
export interface LayerObservation {
  layer: number;
  parts: PartObservation[];
  interfaces?: InterfaceObservation[];
  /** From all parts together, and the changes that are estimated once it is counted. */
  sensors?: SensorEvidence & { noises: NoiseEvidence; hasBackground?: true; changes: SensorChange[] };
  /** Set where a stream began with no pause before it. */
  isUnannounced?: true;
}

/** A verdict with the windows that it rests on. */
export interface JudgedLayer {
  result: LayerResult;
  windows: WindowRow[];
}
