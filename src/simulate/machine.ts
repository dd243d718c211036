import { range } from "../base/lists.js";
import { Random } from "../base/random.js";
import { drawVariation, type Process } from "./process.js";
import { RATE, resonator } from "./track.js";

/** Trigger, optical and acoustic, in volts. */
export type Channels = [trigger: Float32Array, optical: Float32Array, acoustic: Float32Array];

/** Volts. */
export const FULL_SCALE = 5;
export const TRIGGER_HIGH = 4.9;
const TRIGGER_NOISE = 0.004;
const OPTICAL_NOISE = 0.004;
const ACOUSTIC_NOISE = 0.012;
const TONE = 0.035;
const RUMBLE = 0.15;
const SCRAPE = 0.04;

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
}

export function drawMachine(random: Random, drift: number): Machine {
  const factor = (deviation: number): number => Math.exp(random.normal(0, drift * deviation));
  return {
    variation: drawVariation(random, drift * BUILD_SHARE),
    opticalGain: factor(GAIN_DEVIATION),
    acousticGain: factor(GAIN_DEVIATION),
    toneHertz: 4000 * factor(TONE_DEVIATION),
  };
}

export function silence(length: number): Channels {
  return [new Float32Array(length), new Float32Array(length), new Float32Array(length)];
}

function normalTable(size: number): Float64Array {
  const random = new Random(size);
  const half = range(size / 2).map(() => random.normal());
  return Float64Array.from([...half, ...half.map((value) => -value)]);
}

/** Eleven random bits pick a normal deviate, many times faster than computing one. */
const NORMAL = normalTable(2048);

/** Turns light and sound into what the card records: with the gas pump's tone, the amplifiers' noise, and their gains. */
export function record([trigger, optical, acoustic]: Channels, machine: Machine, random: Random): void {
  const { opticalGain, acousticGain } = machine;
  const step = (2 * Math.PI * machine.toneHertz) / RATE;
  const turn = 2 * Math.cos(step);
  const phase = random.uniform(0, 2 * Math.PI);
  let tone = TONE * Math.sin(phase);
  let lastTone = TONE * Math.sin(phase - step);
  for (let index = 0; index < trigger.length; index++) {
    const bits = random.bits();
    const nextTone = turn * tone - lastTone;
    lastTone = tone;
    tone = nextTone;
    trigger[index] += TRIGGER_NOISE * NORMAL[(bits >>> 21) & 0x7fe];
    optical[index] = opticalGain * (optical[index] + OPTICAL_NOISE * NORMAL[bits & 0x7ff]);
    acoustic[index] = acousticGain * (acoustic[index] + tone + ACOUSTIC_NOISE * NORMAL[(bits >>> 11) & 0x7ff]);
  }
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
      const next = drive * volts * NORMAL[random.bits() & 0x7ff] + second * beforeLast + first * last;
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
