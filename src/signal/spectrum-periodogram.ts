import { sum } from "../base/statistics.js";
import { type Arena, instantiate, kernelModule } from "../base/wasm.js";
import { type Fft, type FftKernels, planFft, unitFactors } from "./spectrum-fft.js";

/** The signals that one vector holds. */
export const LANES = 4;

/** See `kernels/spectrum`. */
interface SpectrumKernels extends FftKernels {
  loadSignals(
    a: number,
    b: number,
    c: number,
    d: number,
    step: number,
    partner: number,
    taper: number,
    data: number,
    points: number,
  ): void;
  addPower(data: number, bins: number, signals: number, sums: number, stride: number): void;
  addPackedPower(data: number, points: number, halfRoots: number, signals: number, sums: number, stride: number): void;
  averageSegments(sums: number, bins: number, sensors: number, weights: number, segments: number, power: number): void;
  sumBands(sums: number, bins: number, weights: number, edges: number, bands: number, energies: number): void;
  logarithms(values: number, count: number, floor: number): void;
}

/**
 * Periodograms of equally spaced segments of interleaved samples, each with its mean removed, four at a time.
 * A signal is one sensor of one segment: signal number `segment * sensors + sensor`.
 */
export class Periodograms {
  readonly kernels: SpectrumKernels;
  readonly bins: number;
  /** Turns what `add` sums into a one-sided density at a rate of 1. [bins] */
  readonly weights: Float32Array;
  private readonly points: number;
  private readonly fft: Fft;
  private readonly taper: number;
  private readonly halfRoots: number;
  private room: Float32Array = new Float32Array(0);
  private samples = 0;
  private hop = 0;
  /** In bytes, from one sample of a sensor to its next, and to the same of the next sensor. */
  private step = 0;
  private across = 0;

  /** `taper` has the length of a segment. An even length may be `packed` into half as many complex points. */
  constructor(
    private readonly arena: Arena,
    taper: Float32Array,
    private readonly sensors: number,
    private readonly packed: boolean = taper.length % 2 === 0,
  ) {
    const { length } = taper;
    this.kernels = instantiate(kernelModule("spectrum"), arena.memory);
    this.bins = Math.floor(length / 2) + 1;
    this.points = this.packed ? length / 2 : length;
    this.fft = planFft(this.kernels, arena, this.points, this.packed ? this.points : this.bins);
    this.halfRoots = unitFactors(arena, this.bins, (bin) => bin / this.points);

    const pairs = arena.floats(2 * this.points);
    for (let index = 0; index < length; index++) pairs[this.packed ? index : 2 * index] = taper[index];
    this.taper = pairs.byteOffset;

    const scale = (this.packed ? 1 / 4 : 1) / sum(taper.map((value) => value * value));
    this.weights = arena.floats(this.bins).fill(2 * scale);
    this.weights[0] = scale;
    if (length % 2 === 0) this.weights[this.bins - 1] = scale;
  }

  /** Takes the samples that `add` reads, [length, sensors], with segments that start `hop` samples apart. */
  load(samples: Float32Array, hop: number): void {
    if (samples.length >= this.room.length) {
      this.room = this.arena.floats(Math.max(samples.length + 1, 2 * this.room.length));
    }
    // V8 copies shared memory byte by byte unless both sides are aligned alike.
    const shift = (samples.byteOffset / 4) % 2;
    this.room.set(samples, shift);
    this.point(this.room.byteOffset + 4 * shift, 4 * this.sensors, 4, hop);
  }

  /** The same for samples that are in the arena already. */
  point(samples: number, step: number, across: number, hop: number): void {
    this.samples = samples;
    this.step = step;
    this.across = across;
    this.hop = hop;
  }

  /** Adds the power of up to four signals, from `first` and below `end`, to one vector a bin, `stride` bytes apart. */
  add(first: number, end: number, sums: number, stride: number): void {
    const signals = Math.min(LANES, end - first);
    const spectra = this.transform(first, end);
    if (this.packed) this.kernels.addPackedPower(spectra, this.points, this.halfRoots, signals, sums, stride);
    else this.kernels.addPower(spectra, this.bins, signals, sums, stride);
  }

  /** The address of the same signals' transforms: for each point four real parts, and then four imaginary ones. */
  transform(first: number, end: number): number {
    const { kernels, points, fft, step } = this;
    const last = end - 1;
    kernels.loadSignals(
      this.addressOf(first),
      this.addressOf(Math.min(first + 1, last)),
      this.addressOf(Math.min(first + 2, last)),
      this.addressOf(Math.min(first + 3, last)),
      this.packed ? 2 * step : step,
      this.packed ? step : 0,
      this.taper,
      fft.input,
      points,
    );
    return fft.run();
  }

  private addressOf(signal: number): number {
    const sensor = signal % this.sensors;
    return this.samples + ((signal - sensor) / this.sensors) * this.hop * this.step + sensor * this.across;
  }
}
