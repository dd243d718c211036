import type { BinaryLayout } from "../recording/recording.js";

/** A channel of a recording, by its index from 0, or by its name or path inside the file. */
export interface ChannelChoice {
  channel: number | string;
  /** Volts for each unit of the file. */
  scale?: number;
}

export interface Sensor extends ChannelChoice {
  name: string;
  /** The corner of a fourth-order Butterworth low-pass, in Hz. */
  lowpass?: number;
}

export interface Trigger extends ChannelChoice {
  threshold: number;
}

/** How recordings become windows. It is plain JSON, which data sets, models and records carry. */
export interface Rig {
  /** Samples a second. */
  rate: number;
  /** Samples a window. */
  window: number;
  /** Without a trigger, a whole recording is one track. */
  trigger?: Trigger;
  sensors: Sensor[];
  /** How many channels a recording must have. Set where every channel was taken for a sensor. */
  channels?: number;
  binary?: BinaryLayout;
  /** Seconds with the laser off that end a layer in a continuous recording. */
  layerPause?: number;
}
