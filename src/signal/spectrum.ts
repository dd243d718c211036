import { Arena } from "../base/wasm.js";
import { LANES, Periodograms } from "./spectrum-periodogram.js";

export function hann(length: number): Float32Array {
  return new Float32Array(length).map((_, index) => Math.sin((Math.PI * index) / length) ** 2);
}

/** An even number of segments that overlap by about half, and reach from the first sample to the last. */
export function spreadSegments(length: number, segment: number): { segments: number; hop: number } {
  const segments = 2 * Math.max(Math.round(length / segment - 0.5), 1);
  return { segments, hop: Math.floor((length - segment) / (segments - 1)) };
}

function halfOverlapping(length: number, segment: number): { segments: number; hop: number } {
  const hop = Math.ceil(segment / 2);
  return { segments: Math.floor((length - segment) / hop) + 1, hop };
}

/**
 * Welch's power spectrum, as `scipy.signal.welch(x, nperseg=segment)` gives it: Hann, half overlap, each segment's
 * mean removed, a one-sided density at a rate of 1. A sample that is not finite spoils its own sensor only.
 */
export class Welch {
  /** Frequencies of a spectrum: segment / 2 + 1. */
  readonly bins: number;
  private readonly periodograms: Periodograms;
  /** [bins, 4, sensors] */
  private readonly sums: number;
  private readonly spectrum: Float32Array;

  /** Objects of one thread may share an `arena`. */
  constructor(
    readonly segment: number,
    readonly sensors: number,
    arena: Arena = new Arena(),
    private readonly placeSegments: typeof spreadSegments = halfOverlapping,
  ) {
    if (!Number.isInteger(segment) || segment < 2 || !Number.isInteger(sensors) || sensors < 1) {
      throw new RangeError(`A spectrum needs segments of 2 samples or more and a sensor, not ${segment} × ${sensors}.`);
    }
    this.periodograms = new Periodograms(arena, hann(segment), sensors);
    this.bins = this.periodograms.bins;
    this.sums = arena.floats(this.bins * LANES * sensors).byteOffset;
    this.spectrum = arena.floats(sensors * this.bins);
  }

  /** From `samples` [length, sensors], at least a segment long, to [sensors, bins]. The next call overwrites the result. */
  power(samples: Float32Array): Float32Array {
    const { segment, sensors } = this;
    const length = samples.length / sensors;
    if (!Number.isInteger(length) || length < segment) {
      throw new RangeError(`A spectrum needs a whole number of samples a sensor, ${segment} or more, not ${length}.`);
    }
    const { segments, hop } = this.placeSegments(length, segment);
    this.periodograms.load(samples, hop);
    return this.average(segments);
  }

  private average(segments: number): Float32Array {
    const { periodograms, sensors, sums, spectrum } = this;
    const signals = segments * sensors;
    const row = LANES * sensors;
    for (let first = 0; first < signals; first += LANES) {
      periodograms.add(first, signals, sums + 4 * (first % row), 4 * row);
    }
    const { kernels, weights } = periodograms;
    kernels.averageSegments(sums, this.bins, sensors, weights.byteOffset, segments, spectrum.byteOffset);
    return spectrum;
  }

  /** ln(max(power, floor)), for a floor of 1e-37 or more. The next call overwrites the result. */
  logPower(samples: Float32Array, floor = 1e-30): Float32Array {
    return this.logarithms(this.power(samples), floor);
  }

  /** The same, read in place from the arena: `length` samples of each sensor, in `lanes` that lie `across` bytes apart. */
  logPowerOfLanes(lanes: number, across: number, length: number, floor = 1e-30): Float32Array {
    const { segments, hop } = this.placeSegments(length, this.segment);
    this.periodograms.point(lanes, 4, across, hop);
    return this.logarithms(this.average(segments), floor);
  }

  private logarithms(spectrum: Float32Array, floor: number): Float32Array {
    this.periodograms.kernels.logarithms(spectrum.byteOffset, spectrum.length, floor);
    return spectrum;
  }
}
