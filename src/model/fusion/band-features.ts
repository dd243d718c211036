import { range } from "../../base/lists.js";
import { clamp } from "../../base/statistics.js";
import type { Arena } from "../../base/wasm.js";
import { spreadSegments, Welch } from "../../signal/spectrum.js";
import { type FeatureKernels, featureKernels } from "../kernels.js";
import type { Lengths } from "./fusion-model.js";

/** A window of fewer samples is mirrored up to this many. */
export const FEWEST_SAMPLES = 32;
/** Samples for each point of the slow series. */
const BLOCK = 8;
const MOST_BANDS = 256;
/** The time to fit grows with the cube of the features, so rigs with more sensors go without these. */
const MOST_SENSORS = { slowSpectra: 8, slowSeries: 16 };
/** Of a series' values: their mean excess over four thresholds, on both sides. */
const EXCESSES = 8;

/** The first bin of each band, and the end of the last. Bands widen with frequency, as a resonance's wandering does. */
export function bandEdges(bins: number, sensors: number, leastGrowth = 0.12): number[] {
  for (let growth = leastGrowth; ; growth *= 1.25) {
    const edges = [0];
    for (let edge = 0; edge < bins; edges.push(edge))
      edge = Math.min(edge + Math.max(2, Math.floor(edge * growth)), bins);
    if (edges.length * sensors <= MOST_BANDS || edges.length <= 4) return edges;
  }
}

export const powerOfTwoBelow = (limit: number): number => 2 ** Math.floor(Math.log2(limit));

const blocksIn = (length: number): number => Math.floor(length / BLOCK) - 1;

/** Lengthens samples [length, sensors] to `least`, by going back and forth through them. */
export function mirrored(samples: Float32Array, sensors: number, least: number): Float32Array {
  const length = samples.length / sensors;
  if (length >= least) return samples;
  return new Float32Array(least * sensors).map((_, at) => {
    const turn = Math.floor(at / sensors) % (2 * length);
    return samples[Math.min(turn, 2 * length - 1 - turn) * sensors + (at % sensors)];
  });
}

/**
 * Where each band feature lies. A sensor has `stride` of them: the bands of its log spectrum, its log power, and the
 * depth of its envelope. Then come, for two slow series, their excesses and the bands of their spectra: the envelope,
 * and the signal's steps with the largest cut back, which shows a ripple under spikes. A gain moves only the first two.
 */
export class BandLayout {
  readonly shortest: number;
  readonly segment: number;
  readonly edges: number[];
  readonly bands: number;
  /** 0 where the windows are too short for spectra of the slow series. */
  readonly slowSegment: number;
  readonly slowEdges: number[];
  readonly stride: number;
  readonly width: number;

  constructor(
    least: number,
    readonly sensors: number,
  ) {
    const shortest = Math.max(least, FEWEST_SAMPLES);
    this.shortest = shortest;
    this.segment = clamp(powerOfTwoBelow(Math.min(shortest / 2.4, Math.max(1024, shortest / 16))), 8, 4096);
    this.edges = bandEdges(this.segment / 2 + 1, sensors);
    this.bands = this.edges.length - 1;
    const slowSegment = Math.min(powerOfTwoBelow(shortest / BLOCK / 2.4), 512);
    this.slowSegment = slowSegment < 8 || sensors > MOST_SENSORS.slowSpectra ? 0 : slowSegment;
    this.slowEdges = this.slowSegment ? bandEdges(slowSegment / 2 + 1, 4 * sensors, 0.25) : [0];
    this.stride =
      this.bands + 1 + (sensors > MOST_SENSORS.slowSeries ? 0 : 1 + 2 * (EXCESSES + this.slowEdges.length - 1));
    this.width = sensors * this.stride;
  }

  featuresOf(sensor: number): number[] {
    return range(this.stride).map((feature) => sensor * this.stride + feature);
  }

  levelOf(sensor: number): number {
    return sensor * this.stride + this.bands;
  }

  /** The middle of a band, from 0 at 0 Hz to 1 at half the rate. */
  placeOf(band: number): number {
    return (this.edges[band] + this.edges[band + 1] - 1) / this.segment;
  }

  isBand(feature: number): boolean {
    return feature % this.stride < this.bands;
  }

  /** How much longer than the shortest a window is, as a logarithm. Features grow with its whole blocks, in steps. */
  stretchOf(length: number): number {
    return Math.log(Math.max(blocksIn(length) / blocksIn(this.shortest), 1));
  }

  /** What one unit more of a sensor's log power does to the features. */
  gainDirection(sensor: number): Float64Array {
    return new Float64Array(this.width).fill(1, sensor * this.stride, sensor * this.stride + this.bands + 1);
  }
}

/** Measures the band features of windows of one scale. */
export class BandFeatures {
  readonly layout: BandLayout;
  readonly width: number;
  /** Of the last window: each sensor's mean, over its deviation. */
  readonly offsets: number[] = [];
  private readonly features: Float32Array;
  private readonly kernels: FeatureKernels;
  private readonly welch: Welch;
  private readonly slowWelch: Welch | undefined;
  /** In the kernels' memory. */
  private readonly samples: Float32Array;
  /** The address of the first sensor's samples by themselves, and the bytes to the next sensor's. */
  private readonly lanes: number;
  private readonly across: number;
  private readonly edges: Int32Array;
  private readonly slowEdges: Int32Array;
  private readonly steps: Float32Array;
  private readonly envelope: Float32Array;
  private readonly found: Float32Array;

  constructor({ shortest, longest }: Lengths, sensors: number, arena: Arena) {
    this.layout = new BandLayout(shortest, sensors);
    const { segment, slowSegment, width, edges, slowEdges } = this.layout;
    const room = Math.max(longest, FEWEST_SAMPLES);
    this.width = width;
    this.features = arena.floats(width);
    this.kernels = featureKernels(arena);
    this.welch = new Welch(segment, sensors, arena, spreadSegments);
    this.slowWelch = slowSegment ? new Welch(slowSegment, 1, arena, spreadSegments) : undefined;
    this.samples = arena.floats((room + 4) * sensors);
    this.across = 16 * Math.ceil(room / 4 + BLOCK);
    this.lanes = arena.reserve(this.across * sensors);
    [this.edges, this.slowEdges] = [edges, slowEdges].map((own) => {
      const copy = arena.integers(own.length);
      copy.set(own);
      return copy;
    });
    this.steps = arena.floats(Math.ceil(room / BLOCK) + 4);
    this.envelope = arena.floats(this.steps.length);
    this.found = arena.floats(2 + EXCESSES);
  }

  /** From [length, sensors]. The next call overwrites the result. */
  measure(window: Float32Array): Float32Array {
    const { features, kernels, steps, envelope, found, lanes, across } = this;
    const { sensors, shortest, bands, stride } = this.layout;
    const samples = mirrored(window, sensors, shortest);
    const length = samples.length / sensors;
    const blocks = blocksIn(length);
    this.samples.set(samples);
    for (let sensor = 0; sensor < sensors; sensor++)
      kernels.takeSensor(this.samples.byteOffset + 4 * sensor, sensors, length, lanes + sensor * across);
    const spectrum = this.welch.logPowerOfLanes(lanes, across, length).byteOffset;
    for (let sensor = 0; sensor < sensors; sensor++) {
      const levelAt = sensor * stride + bands;
      const lane = lanes + sensor * across;
      this.average(spectrum + 4 * sensor * this.welch.bins, this.edges, sensor * stride);
      kernels.meanAndSquare(lane, length, found.byteOffset);
      const offset = samples[sensor] + found[0];
      const variance = Math.max(found[1] - found[0] ** 2, 1e-30);
      features[levelAt] = Math.log(offset ** 2 + variance);
      this.offsets[sensor] = offset / Math.sqrt(variance + 1e-12 * offset ** 2);
      if (sensors > MOST_SENSORS.slowSeries) continue;
      kernels.takeBlocks(lane, blocks, steps.byteOffset, envelope.byteOffset);
      const next = this.describe(steps.byteOffset, blocks, 1, levelAt + 2);
      this.describe(envelope.byteOffset, blocks, Number.POSITIVE_INFINITY, next);
      features[levelAt + 1] = Math.log(found[1] / (found[0] + 1e-30) + 0.01);
    }
    return features;
  }

  /** Writes a slow series' features from `first` on, and gives their end. */
  private describe(series: number, length: number, limit: number, first: number): number {
    const { features, found, slowWelch, slowEdges } = this;
    this.kernels.standardise(series, length, limit, found.byteOffset);
    // The offset keeps a single large value from being an outlier where there usually is none.
    for (let at = 0; at < EXCESSES; at++) features[first + at] = Math.log(found[2 + at] + 0.002 + 2 / length);
    if (slowWelch)
      this.average(slowWelch.logPowerOfLanes(series, 0, length, 1e-6).byteOffset, slowEdges, first + EXCESSES);
    return first + EXCESSES + slowEdges.length - 1;
  }

  private average(spectrum: number, edges: Int32Array, first: number): void {
    this.kernels.averageBands(spectrum, edges.byteOffset, edges.length - 1, this.features.byteOffset + 4 * first);
  }
}
