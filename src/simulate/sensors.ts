import { range } from "../base/lists.js";
import { mean } from "../base/statistics.js";
import { RATE } from "./card.js";

/** How the sensors differ from the day of calibration. Unlike a fault, a change leaves them working. */
export interface SensorChanges {
  /** Factors on all that a sensor gives, its noise floor included. */
  opticalGain: number;
  acousticGain: number;
  /** A factor on the light alone: the photodiode's noise floor stays. */
  light: number;
  /** The dB that the microphone's response gains in each 50 kHz. It is unchanged at 50 kHz. */
  tilt: number;
  /** A factor on the noise floor of both sensors. */
  noise: number;
  /** The amplitude in mV of 50 Hz on both sensors. A third of it is added at 150 Hz. */
  hum: number;
  /** The amplitude in mV of a new tone at the microphone, and its frequency in Hz. */
  tone: number;
  toneFrequency: number;
  /** The amplitude in mV of stray light that flickers at that frequency. */
  opticalTone: number;
  /** The mV by which the photodiode's zero lies higher, whatever its gain. */
  opticalOffset: number;
  /** The shielding gas at the microphone, in mV RMS. Builds, layers and gusts vary about it. */
  gas: number;
  /** A factor on the machine's own tone: 0 removes it. */
  machineTone: number;
}

export const UNCHANGED: SensorChanges = {
  ...{ opticalGain: 1, acousticGain: 1, light: 1, tilt: 0, noise: 1 },
  ...{ hum: 0, tone: 0, toneFrequency: 23_000, machineTone: 1, opticalTone: 0, opticalOffset: 0, gas: 0 },
};

export const CHANGE_RANGES: Record<keyof SensorChanges, readonly [lowest: number, highest: number]> = {
  ...{ opticalGain: [0, 100], acousticGain: [0, 100], light: [0, 100], tilt: [-6, 6], noise: [0, 100] },
  ...{ hum: [0, 5000], tone: [0, 5000], toneFrequency: [1, RATE / 2], machineTone: [0, 100] },
  ...{ opticalTone: [0, 5000], opticalOffset: [-5000, 5000], gas: [0, 5000] },
};

/** As the command line spells it, such as "optical-gain". */
export function changeName(key: string): string {
  return key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

const TILT_HERTZ = 50_000;
/** Taps on each side of the middle one. */
const TILT_REACH = 12;

/** A filter for the tilt, from its middle tap outwards: the cosine series of the wanted response. */
export function tiltTaps(decibels: number): number[] {
  const shares = range(256).map((index) => (index + 0.5) / 256);
  const gains = shares.map((share) => 10 ** ((decibels / 20) * ((share * RATE) / 2 / TILT_HERTZ - 1)));
  return range(TILT_REACH + 1).map((lag) =>
    mean(shares.map((share, at) => gains[at] * Math.cos(Math.PI * share * lag))),
  );
}
