import { Arena } from "../../base/wasm.js";
import { Welch } from "../../signal/spectrum.js";

/** Each band is about this much wider than it is high, or more where there are many sensors. */
const BAND_GROWTH = 0.12;
const MOST_COARSE = 256;
/** Of a window's level, every so many frames are enough. A prime, so as to follow no period of the machine. */
const LEVEL_STEP = 7;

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
 * Each sensor's last feature is its mean over its deviation, which the spectrum leaves out and a gain does not change.
 */
export class Features {
  /** Both are overwritten by `measure`. */
  readonly fine: Float32Array;
  readonly coarse: Float32Array;
  private readonly welch: Welch;
  private readonly edges: number[];

  constructor(
    segment: number,
    readonly sensors: number,
    arena: Arena = new Arena(),
  ) {
    this.welch = new Welch(segment, sensors, arena);
    this.edges = bandEdges(this.welch.bins, sensors);
    this.fine = new Float32Array(sensors * (this.welch.bins + 1));
    this.coarse = new Float32Array(sensors * this.edges.length);
  }

  measure(samples: Float32Array): void {
    const { fine, coarse, edges, sensors } = this;
    const { bins } = this.welch;
    const spectrum = this.welch.logPower(samples);
    const step = samples.length > 1000 * sensors ? LEVEL_STEP * sensors : sensors;
    for (let sensor = 0; sensor < sensors; sensor++) {
      fine.set(spectrum.subarray(sensor * bins, (sensor + 1) * bins), sensor * (bins + 1));
      for (let band = 0; band < edges.length - 1; band++) {
        let total = 0;
        for (let bin = edges[band]; bin < edges[band + 1]; bin++) total += spectrum[sensor * bins + bin];
        coarse[sensor * edges.length + band] = total / (edges[band + 1] - edges[band]);
      }
      let count = 0;
      let sum = 0;
      let squares = 0;
      for (let at = sensor; at < samples.length; at += step) {
        count++;
        sum += samples[at];
        squares += samples[at] * samples[at];
      }
      const level = Math.asinh(sum / Math.sqrt(Math.max(count * squares - sum * sum, 1e-14 * sum * sum, 1e-60)));
      fine[(sensor + 1) * (bins + 1) - 1] = level;
      coarse[(sensor + 1) * edges.length - 1] = level;
    }
  }
}
