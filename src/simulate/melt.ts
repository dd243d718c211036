import type { Random } from "../base/random.js";
import { type Card, MARGIN, RATE } from "./card.js";
import type { Process } from "./process.js";

/** Samples in which the sound dies after the laser goes off. */
export const RING_DOWN = 120;

/** Seconds. */
const POOL_FORMING = 80e-6;
const WANDER_TIME = 4e-3;
const SPIKE_RISE = 4e-6;

const POOL_DAMPING = 0.35;
/** Volts. No flash returns more light than the laser sends. */
const BRIGHTEST_SPIKE = 3;
const LARGEST_BURST = 3;
/** The deviation of the kernels' uniform noise. */
export const NOISE = 2 ** 32 / Math.sqrt(12);
/** A drive too weak to be seen, which keeps a decay out of the subnormal numbers. */
const FLOOR = 1e-25;

/** What is left after one sample of something that decays in `seconds`. */
function retention(seconds: number): number {
  return Math.exp(-1 / (seconds * RATE));
}

/** y[n] = drive · x[n] + first · y[n − 1] + second · y[n − 2], which keeps the variance of white noise. */
export function resonator(hertz: number, damping: number): { drive: number; first: number; second: number } {
  const radius = Math.exp((-Math.PI * hertz * damping) / RATE);
  const first = 2 * radius * Math.cos((2 * Math.PI * hertz) / RATE);
  const second = -(radius ** 2);
  return { first, second, drive: Math.sqrt(((1 + second) * ((1 - second) ** 2 - first ** 2)) / (1 - second)) };
}

/** Marks each collapse of the cavity in `events`, [length, 2]: the height of its spike, and that of its burst. */
function scatterCollapses(process: Process, random: Random, events: Float32Array, length: number): void {
  const wait = (): number => (-Math.log(1 - random.uniform()) * RATE) / process.collapseRate;
  events.fill(0, 0, 2 * length);
  for (let time = wait(); time < length; time += wait()) {
    const sample = Math.floor(time);
    const size = Math.exp(random.normal(0, process.spikeSpread));
    events[2 * sample] += BRIGHTEST_SPIKE * Math.tanh((process.spikeHeight * size) / BRIGHTEST_SPIKE);
    const isCoupled = random.uniform() < process.coupling / (1 + process.coupling);
    events[2 * (isCoupled ? sample : random.below(length)) + 1] +=
      process.burstHeight * Math.min(Math.sqrt(size), LARGEST_BURST);
  }
}

/** The numbers of the kernel `meltPool`. Its four resonators are the spike, the burst, the ripple and the wander. */
function poolOf(process: Process, random: Random, cold: number): number[] {
  const { reflection, lightRipple, soundRipple } = process;
  const ripple = resonator(process.poolFrequency, POOL_DAMPING);
  const [spike, rise, burst] = [retention(process.spikeDecay), retention(SPIKE_RISE), retention(process.burstDecay)];
  const [wander, warming] = [retention(WANDER_TIME), retention(POOL_FORMING)];
  // biome-ignore format: a vector a line
  return [
    FLOOR, FLOOR, ripple.drive / NOISE, (process.wander * Math.sqrt(1 - wander ** 2)) / NOISE,
    spike + rise, burst, ripple.first, wander,
    -spike * rise, 0, ripple.second, 0,
    0, 0, 0, random.normal(0, process.wander),
    1 - rise, 0, reflection * lightRipple, reflection,
    // A deeper cavity traps more light and gives off more vapour, so the two ripple in opposite senses.
    0, 1, -soundRipple, 0,
    cold * warming, cold * warming ** 2, cold * warming ** 3, cold * warming ** 4,
    // Cold powder reflects more and gives off no vapour.
    reflection, 0.3 * reflection, warming ** 4,
  ];
}

/** The bank of the kernel `radiate`: four broad modes of the vapour jet. */
function modesOf(process: Process, frequencies: readonly number[]): number[] {
  const weights = frequencies.map((_, mode) => process.brightness ** mode * (mode % 3 === 0 ? 1 : process.body));
  const volts = process.loudness / Math.hypot(...weights) / NOISE;
  const bank = new Array<number>(12);
  for (const [mode, hertz] of frequencies.entries()) {
    const { drive, first, second } = resonator(hertz * process.pitch, process.damping);
    const differenceGain = 2 * Math.sin((2 * Math.PI * hertz) / RATE);
    bank[mode] = (drive * volts * weights[mode]) / differenceGain;
    bank[4 + mode] = first;
    bank[8 + mode] = second;
  }
  return bank;
}

export interface Melt {
  process: Process;
  /** The frequencies of the acoustic modes. */
  modes: readonly number[];
  /** In samples; at most `LONGEST_MELT`. */
  start: number;
  length: number;
  /** Samples that the sound takes to reach the microphone. */
  flight: number;
  /** False where it goes on from the melt before. */
  isCold: boolean;
}

/** Writes the light of one melt to the card, and adds its sound. Melts must come in the order of time. */
export function melt(card: Card, { process, modes, start, length, flight, isCold }: Melt, random: Random): void {
  const { kernels, events, jet } = card;
  const [, optical, acoustic] = card.channels;
  scatterCollapses(process, random, events, length);
  const seeds = card.seed(random);
  const pool = card.pass(poolOf(process, random, Number(isCold)));
  kernels.meltPool(pool, seeds, events.byteOffset, optical.byteOffset + 4 * start, jet.byteOffset, length);
  optical.fill(0, start + length, start + length + 4);
  jet.fill(0, length, length + MARGIN);
  const sound = acoustic.byteOffset + 4 * (start + flight);
  kernels.radiate(card.pass(modesOf(process, modes)), seeds, jet.byteOffset, sound, length + RING_DOWN);
}
