import type { Arena } from "../../base/wasm.js";
import { Welch } from "../../signal/spectrum.js";
import { bandEdges } from "../fusion/band-features.js";

/** The floor and the level are measured in so many stretches of a window, of at most so many samples. */
const STRETCHES = 31;
const STRETCH = 48;
/** The envelope has a point for so many samples or more, and at most so many points. */
const ENVELOPE = { step: 8, points: 640 };
const ENVELOPE_QUANTILES = [0.1, 0.5, 0.75, 0.9, 0.97, 0.995];

/**
 * A window as a list of features in three parts, each [sensors, …]. First its log spectrum. Then the coarse features:
 * the same averaged over bands, the noise floor between bursts and spikes, which tells a change of gain from a louder
 * process, and the mean over the deviation, which a gain does not change. Last the shape of its envelope.
 */
export class Features {
  /** Both are overwritten by `measure`; `coarse` is a view of `fine`. */
  readonly fine: Float32Array;
  readonly coarse: Float32Array;
  private readonly shape: Float32Array;
  private readonly welch: Welch;
  private readonly edges: number[];
  private readonly roughness = new Float64Array(STRETCHES);
  private readonly envelope = new Float32Array(ENVELOPE.points);

  constructor(
    segment: number,
    readonly sensors: number,
    arena: Arena,
  ) {
    this.welch = new Welch(segment, sensors, arena);
    this.edges = bandEdges(this.welch.bins, sensors);
    const spectral = sensors * this.welch.bins;
    const shapeAt = spectral + sensors * (this.edges.length + 1);
    this.fine = new Float32Array(shapeAt + sensors * ENVELOPE_QUANTILES.length);
    this.coarse = this.fine.subarray(spectral, shapeAt);
    this.shape = this.fine.subarray(shapeAt);
  }

  measure(samples: Float32Array): void {
    const { fine, coarse, edges, sensors } = this;
    const { bins } = this.welch;
    fine.set(this.welch.logPower(samples));
    for (let sensor = 0; sensor < sensors; sensor++) {
      const coarseAt = sensor * (edges.length + 1);
      averageBands(fine, sensor * bins, edges, coarse, coarseAt);
      coarse.set(this.floorAndLevel(samples, sensor), coarseAt + edges.length - 1);
      this.shape.set(this.envelopeShape(samples, sensor), sensor * ENVELOPE_QUANTILES.length);
    }
  }

  /** Log quantiles of the local size of the first difference, over its mean. They tell bursts from a steady sound. */
  private envelopeShape(samples: Float32Array, sensor: number): number[] {
    const { sensors } = this;
    const differences = samples.length / sensors - 1;
    const step = Math.max(ENVELOPE.step, Math.ceil(differences / ENVELOPE.points));
    const envelope = this.envelope.subarray(0, Math.floor(differences / step));
    let total = 0;
    for (let point = 0, at = sensor; point < envelope.length; point++) {
      let size = 0;
      for (const end = at + step * sensors; at < end; at += sensors)
        size += Math.abs(samples[at + sensors] - samples[at]);
      envelope[point] = size;
      total += size;
    }
    envelope.sort();
    const usual = total / envelope.length || 1;
    return ENVELOPE_QUANTILES.map((share) => Math.log(envelope[Math.floor(share * envelope.length)] / usual + 0.01));
  }

  /** The floor is the median power of the second difference over the stretches. */
  private floorAndLevel(samples: Float32Array, sensor: number): [number, number] {
    const { sensors, roughness } = this;
    const hop = Math.floor((samples.length / sensors - 2) / STRETCHES);
    const length = Math.min(hop, STRETCH);
    let sum = 0;
    let squares = 0;
    for (let stretch = 0; stretch < STRETCHES; stretch++) {
      let at = stretch * hop * sensors + sensor;
      let power = 0;
      for (const end = at + length * sensors; at < end; at += sensors) {
        const middle = samples[at + sensors];
        const bend = samples[at] - 2 * middle + samples[at + 2 * sensors];
        power += bend * bend;
        sum += middle;
        squares += middle * middle;
      }
      roughness[stretch] = power / length;
    }
    const count = STRETCHES * length;
    const variance = Math.max(squares / count - (sum / count) ** 2, 1e-14 * (sum / count) ** 2, 1e-60);
    // A coarsely sampled signal can rest on one value for most of a window.
    const floor = roughness.sort()[STRETCHES >> 1] + 1e-7 * variance;
    return [Math.log(floor), Math.asinh(sum / count / Math.sqrt(variance))];
  }
}

/** Writes the mean of `spectrum` over each band, from bin `first` on. */
function averageBands(
  spectrum: Float32Array,
  first: number,
  edges: readonly number[],
  into: Float32Array,
  at: number,
): void {
  for (let band = 0; band < edges.length - 1; band++) {
    let total = 0;
    for (let bin = edges[band]; bin < edges[band + 1]; bin++) total += spectrum[first + bin];
    into[at + band] = total / (edges[band + 1] - edges[band]);
  }
}
