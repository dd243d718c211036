import { Arena } from "../../base/wasm.js";
import { Welch } from "../../signal/spectrum.js";

/** Each band is about this much wider than it is high, or more where there are many sensors. */
const BAND_GROWTH = 0.12;
const MOST_COARSE = 256;
/** The floor and the level are measured in so many stretches of a window, of at most so many samples. */
const STRETCHES = 31;
const STRETCH = 48;

/** The first bin of each band, and the end of the last. Bands widen with frequency, as a resonance's wandering does. */
function bandEdges(bins: number, sensors: number): number[] {
  for (let growth = BAND_GROWTH; ; growth *= 1.25) {
    const edges = [0];
    for (let edge = 0; edge < bins; edges.push(edge))
      edge = Math.min(edge + Math.max(2, Math.floor(edge * growth)), bins);
    if (edges.length * sensors <= MOST_COARSE || edges.length <= 4) return edges;
  }
}

/**
 * A window as two lists of features, each [sensors, …]: its log spectrum, and the same averaged over bands.
 * Each sensor's list ends with what a spectrum hides: its noise floor between bursts and spikes, which tells a change
 * of gain from a louder process, and its mean over its deviation, which a gain does not change.
 */
export class Features {
  /** Both are overwritten by `measure`. */
  readonly fine: Float32Array;
  readonly coarse: Float32Array;
  private readonly welch: Welch;
  private readonly edges: number[];
  private readonly roughness = new Float64Array(STRETCHES);

  constructor(
    segment: number,
    readonly sensors: number,
    arena: Arena = new Arena(),
  ) {
    this.welch = new Welch(segment, sensors, arena);
    this.edges = bandEdges(this.welch.bins, sensors);
    this.fine = new Float32Array(sensors * (this.welch.bins + 2));
    this.coarse = new Float32Array(sensors * (this.edges.length + 1));
  }

  measure(samples: Float32Array): void {
    const { fine, coarse, edges, sensors } = this;
    const { bins } = this.welch;
    const spectrum = this.welch.logPower(samples);
    for (let sensor = 0; sensor < sensors; sensor++) {
      const [fineAt, coarseAt] = [sensor * (bins + 2), sensor * (edges.length + 1)];
      fine.set(spectrum.subarray(sensor * bins, (sensor + 1) * bins), fineAt);
      for (let band = 0; band < edges.length - 1; band++) {
        let total = 0;
        for (let bin = edges[band]; bin < edges[band + 1]; bin++) total += fine[fineAt + bin];
        coarse[coarseAt + band] = total / (edges[band + 1] - edges[band]);
      }
      const extras = this.floorAndLevel(samples, sensor);
      fine.set(extras, fineAt + bins);
      coarse.set(extras, coarseAt + edges.length - 1);
    }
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
