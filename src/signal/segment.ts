/** Some of one track's laser time. */
export interface Piece {
  /** Counts the tracks of the stream from 0. */
  track: number;
  /** Samples from the start of the stream. */
  start: number;
  length: number;
  /** Where the laser went, if that is known: x and y in mm of an odd number of points, evenly spaced in time. */
  path?: number[];
}

/** A full window of one track, or what is left of the track after its last one. */
export interface Segment extends Piece {
  kind: "segment";
  /** Samples from the start of the track, so a track shorter than a window has 0 here. */
  offset: number;
  /** Scaled and filtered, [length, sensors]. Valid only until the next event. */
  samples: Float32Array;
  /** What was seen of each sensor before filtering, which would hide it. */
  health: SensorHealth[];
}

export interface SensorHealth {
  /** False if a sample is NaN or infinite. */
  finite: boolean;
  /** True if all samples are equal. */
  flat: boolean;
  /** The share of samples that equal the segment's own highest or lowest value, beyond one of each: clipping. */
  pinned: number;
}

/** The laser has been off for the rig's `layerPause`, after at least one track. */
export interface Pause {
  kind: "pause";
  /** The sample at which the laser went off. */
  start: number;
}

/** The trigger has been high for longer than any track lasts. Said once a track; segments keep coming. */
export interface StuckTrigger {
  kind: "stuck-trigger";
  track: number;
  start: number;
  /** Set where the sensors show the laser go off, but the track is not yet too long. Some rigs scan like that. */
  isSuspected?: true;
}

/** So much of a layer's laser time came in pulses too short to be tracks. Said at its end, if it is more than strays. */
export interface Pulses {
  kind: "pulses";
  /** The sample at which its last track ended. */
  start: number;
  share: number;
}

export type SignalEvent = Segment | Pause | Pulses | StuckTrigger;
