import { range } from "../base/lists.js";
import type { Random } from "../base/random.js";
import { Arena, instantiate, kernelModule } from "../base/wasm.js";

export const RATE = 400_000;

/** Trigger, optical and acoustic, in volts; then the mirrors' x and y, where they are asked for. */
export type Channels = [trigger: Float32Array, optical: Float32Array, acoustic: Float32Array, ...Float32Array[]];

interface Kernels {
  meltPool(pool: number, seeds: number, events: number, light: number, jet: number, length: number): void;
  radiate(modes: number, seeds: number, jet: number, sound: number, length: number): void;
  amplify(samples: number, length: number, gain: number, noise: number, limit: number, seeds: number): void;
  addSine(samples: number, length: number, start: number, cosine: number, sine: number): void;
  convolve(source: number, target: number, length: number, taps: number, reach: number): void;
  addScaled(source: number, target: number, length: number, gain: number): void;
}

/** Spare samples after each array, for the kernels' overrun and a filter's reach. */
export const MARGIN = 256;
/** The most samples that are melted at a time. */
export const LONGEST_MELT = 8192;
/** Samples after which a sine starts afresh, before rounding has moved it. */
const SINE_RUN = 16_384;

/** Seconds. Sound weakens with the length of its path, of which this much is the way from the pool to the microphone. */
const DIRECT_PATH = 0.0003;

let shared: Card | undefined;

/** The memory in which the kernels make one layer's signals. A thread needs only one. */
export class Card {
  private readonly arena = new Arena();
  readonly kernels = instantiate<Kernels>(kernelModule("simulate"), this.arena.memory);
  readonly events = this.arena.floats(2 * (LONGEST_MELT + MARGIN));
  readonly jet = this.arena.floats(LONGEST_MELT + MARGIN);
  private readonly numbers = this.arena.floats(32);
  private readonly seeds = this.arena.integers(8);
  private readonly lanes: Float32Array[];
  channels: Channels = silence(0);

  private constructor(private readonly room: number) {
    this.lanes = range(4).map(() => this.arena.floats(room + 2 * MARGIN).subarray(MARGIN));
  }

  /** The thread's card, with silent channels of this length, which last until the next call. */
  static for(length: number): Card {
    if (!shared || shared.room < length) shared = new Card(Math.ceil(1.5 * length));
    const [trigger, optical, acoustic] = shared.lanes.slice(0, 3).map((lane) => lane.fill(0, 0, length + MARGIN));
    shared.channels = [trigger.subarray(0, length), optical.subarray(0, length), acoustic.subarray(0, length)];
    return shared;
  }

  /** Room for one more channel, which any step may overwrite. */
  get scratch(): Float32Array {
    return this.lanes[3];
  }

  /** The address of `values`, until the next call. */
  pass(values: ArrayLike<number>): number {
    this.numbers.set(values);
    return this.numbers.byteOffset;
  }

  /** The address of fresh seeds. */
  seed(random: Random): number {
    for (let index = 0; index < this.seeds.length; index++) this.seeds[index] = random.bits() || 1;
    return this.seeds.byteOffset;
  }

  /** Adds a sine of `volts` in amplitude to one of the channels, at a random phase. */
  addTone(samples: Float32Array, hertz: number, volts: number, random: Random): void {
    const step = (2 * Math.PI * hertz) / RATE;
    const phase = random.uniform(0, 2 * Math.PI);
    for (let from = 0; from < samples.length && volts !== 0; from += SINE_RUN) {
      const run = samples.subarray(from, from + SINE_RUN);
      const angles = range(4).map((lane) => phase + (from + lane) * step);
      const start = this.pass([Math.sin, Math.cos].flatMap((wave) => angles.map((angle) => volts * wave(angle))));
      this.kernels.addSine(run.byteOffset, run.length, start, Math.cos(4 * step), Math.sin(4 * step));
    }
  }

  /** Filters one of the channels without delay, with `taps` from the middle one outwards. */
  filter(samples: Float32Array, taps: readonly number[]): void {
    const copy = this.scratch;
    copy.fill(0, samples.length, samples.length + MARGIN).set(samples);
    this.kernels.convolve(copy.byteOffset, samples.byteOffset, samples.length, this.pass(taps), taps.length - 1);
  }

  /** Adds copies of one of the channels, each so many `seconds` late and weaker the later, with `share` of its RMS in all. */
  addEchoes(samples: Float32Array, seconds: readonly number[], share: number): void {
    const scale = share / Math.hypot(...seconds.map((delay) => 1 / (DIRECT_PATH + delay)));
    this.scratch.set(samples);
    for (const delay of seconds) {
      const late = samples.subarray(Math.round(delay * RATE));
      this.kernels.addScaled(this.scratch.byteOffset, late.byteOffset, late.length, scale / (DIRECT_PATH + delay));
    }
  }
}

export function silence(length: number): Channels {
  return [new Float32Array(length), new Float32Array(length), new Float32Array(length)];
}
