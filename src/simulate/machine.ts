import type { Random } from "../base/random.js";
import type { Card, Channels } from "./card.js";
import { GAS_DEVIATION } from "./gas.js";
import { resonator } from "./melt.js";
import { drawVariation, type Printer, type Process } from "./process.js";
import { type SensorChanges, tiltTaps } from "./sensors.js";

/** Volts. */
export const FULL_SCALE = 5;
export const TRIGGER_HIGH = 4.9;
const TRIGGER_NOISE = 0.004;
const OPTICAL_NOISE = 0.004;
const ACOUSTIC_NOISE = 0.012;
const TONE = 0.035;
const MAINS_HERTZ = 50;
const RUMBLE = 0.15;
const SCRAPE = 0.04;
/** The reach of uniform noise with a deviation of 1. */
const UNIT_NOISE = Math.sqrt(3);

/** How far builds differ: as a share of the scatter between tracks, and as deviations of logarithms. */
const BUILD_SHARE = 0.2;
const GAIN_DEVIATION = 0.015;
const TONE_DEVIATION = 0.01;

/** The state in which one build finds the machine. */
export interface Machine {
  /** Powder lot, focus and gas flow, as factors on the process. */
  variation: Process;
  opticalGain: number;
  acousticGain: number;
  toneHertz: number;
  /** A factor on the noise of the gas. */
  gasFlow: number;
}

export function drawMachine(printer: Printer, random: Random, drift: number): Machine {
  const factor = (deviation: number): number => Math.exp(random.normal(0, drift * deviation));
  return {
    variation: drawVariation(printer, random, drift * BUILD_SHARE),
    opticalGain: factor(GAIN_DEVIATION),
    acousticGain: factor(GAIN_DEVIATION),
    toneHertz: printer.tone * factor(TONE_DEVIATION),
    gasFlow: factor(GAS_DEVIATION),
  };
}

/** Turns light and sound into what is recorded: with the gas pump's tone, the amplifiers' noise, and their gains. */
export function record(card: Card, machine: Machine, changes: SensorChanges, random: Random): Channels {
  const [trigger, optical, acoustic] = card.channels;
  const { light, tilt, noise, hum } = changes;
  card.addTone(acoustic, machine.toneHertz, TONE * changes.machineTone, random);
  card.addTone(acoustic, changes.toneFrequency, changes.tone / 1000, random);
  if (tilt !== 0) card.filter(acoustic, tiltTaps(tilt));

  const amplified = (samples: Float32Array, gain: number, floor: number): Float32Array => {
    card.kernels.amplify(samples.byteOffset, samples.length, gain, floor, FULL_SCALE, card.seed(random));
    return samples.slice();
  };
  const sensed = (samples: Float32Array, share: number, gain: number, floor: number): Float32Array => {
    // Hum is picked up after the gain.
    const volts = gain * share > 0 ? hum / 1000 / (gain * share) : 0;
    for (const harmonic of [1, 3]) card.addTone(samples, harmonic * MAINS_HERTZ, volts / harmonic, random);
    return amplified(samples, gain * share, gain * floor * noise);
  };
  const channels: Channels = [
    amplified(trigger, 1, TRIGGER_NOISE),
    sensed(optical, light, machine.opticalGain * changes.opticalGain, OPTICAL_NOISE),
    sensed(acoustic, 1, machine.acousticGain * changes.acousticGain, ACOUSTIC_NOISE),
  ];
  if (changes.opticalOffset !== 0) shift(channels[1], changes.opticalOffset / 1000);
  return channels;
}

function shift(samples: Float32Array, volts: number): void {
  for (let index = 0; index < samples.length; index++) samples[index] += volts;
  clip(samples, FULL_SCALE);
}

/** Adds the recoater: the rumble of its drive, and the hiss of its blade on the powder. */
export function addRecoater(sound: Float32Array, random: Random): void {
  for (const [hertz, volts] of [
    [900, RUMBLE],
    [11_000, SCRAPE],
  ]) {
    const { drive, first, second } = resonator(hertz, 0.6);
    let last = 0;
    let beforeLast = 0;
    for (let index = 0; index < sound.length; index++) {
      const next = drive * volts * random.uniform(-UNIT_NOISE, UNIT_NOISE) + second * beforeLast + first * last;
      beforeLast = last;
      last = next;
      sound[index] += next;
    }
  }
}

export function clip(samples: Float32Array, limit: number): void {
  for (let index = 0; index < samples.length; index++) {
    if (Math.abs(samples[index]) > limit) samples[index] = Math.sign(samples[index]) * limit;
  }
}
