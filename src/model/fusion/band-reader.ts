import { range } from "../../base/lists.js";
import { clamp } from "../../base/statistics.js";
import type { Arena } from "../../base/wasm.js";
import { affine, meanOf, rowsOf, Transform, type Vector } from "../algebra.js";
import type { BandLayout } from "./band-features.js";
import type { BandFit, BandReading } from "./fusion-model.js";

/** A band is imputed if the other features put it this many deviations from where it is. */
const TONE_DEVIATIONS = 4;
/** Tones are narrow, so a sensor has at most this share of its bands imputed. */
const MOST_IMPUTED = 0.25;
/** How far past the end grades a window may lie, as a share of the way to their neighbours. */
const REACH = 0.5;

/** The nearest point among the grades, and on the straight lines between neighbours if the grades are `ordered`. */
export function nearestOn(
  points: readonly Vector[],
  window: Vector,
  ordered: boolean,
  reach = 0,
): { distance: number; position: number } {
  let best = { distance: Number.POSITIVE_INFINITY, position: 0 };
  for (let grade = 0; grade < points.length - Number(ordered); grade++) {
    const [from, to] = [points[grade], points[grade + Number(ordered)]];
    let away = 0;
    let along = 0;
    let span = 0;
    for (let index = 0; index < from.length; index++) {
      const offset = window[index] - from[index];
      const step = to[index] - from[index];
      away += offset * offset;
      along += offset * step;
      span += step * step;
    }
    const share =
      span > 0 ? clamp(along / span, grade === 0 ? -reach : 0, grade === points.length - 2 ? 1 + reach : 1) : 0;
    const distance = away - 2 * share * along + share * share * span;
    if (distance < best.distance) best = { distance, position: clamp(grade + share, 0, points.length - 1) };
  }
  return best;
}

/** What a fit's `lengthSlopes` are multiplied by. */
export function stretchIn({ isByBlocks }: BandFit, layout: BandLayout, length: number): number {
  return isByBlocks ? layout.stretchOf(length) : Math.log(Math.max(length / layout.shortest, 1));
}

/** Applies a `BandFit` to the features of windows. */
export class BandReader {
  /** The last window's features, less the fit's centre and with its tones imputed. */
  readonly features: Float32Array;
  private readonly precision: Transform;
  /** The rows of the whitening, the gain readers, the value readers and the discriminants. */
  private readonly readers: Transform;
  private readonly points: Float32Array[];
  private readonly gradeGains: Float32Array[];
  /** What is added to the value readers, so that they give 0 for the mean of the grades, and to the discriminants. */
  private readonly origins: Float64Array;
  private readonly constants: number[];
  private readonly imputed: Uint8Array;
  private readonly bands: number[];

  constructor(
    private readonly fit: BandFit,
    private readonly layout: BandLayout,
    arena: Arena,
  ) {
    const { width, sensors } = layout;
    const discriminants = rowsOf(fit.discriminants, width + 1);
    this.features = new Float32Array(width);
    this.imputed = new Uint8Array(width);
    this.bands = range(width).filter((feature) => layout.isBand(feature));
    this.precision = new Transform(rowsOf(fit.precision, width), arena);
    const rows = [fit.whitening, fit.gainReaders, fit.valueReaders].flatMap((matrix) => rowsOf(matrix, width));
    this.readers = new Transform([...rows, ...discriminants.map((row) => row.subarray(0, width))], arena);
    this.constants = discriminants.map((row) => row[width]);
    const grades = rowsOf(fit.means, width).map((means) => this.readers.apply(means).slice());
    this.points = grades.map((read) => read.subarray(0, width));
    this.origins = meanOf(grades.map((read) => read.subarray(width + sensors, rows.length))).map((usual) => -usual);
    this.gradeGains = grades.map((read) => read.subarray(width, width + sensors));
  }

  /** Takes off the fit's centre. */
  centre(measured: Float32Array, length: number): Float32Array {
    const { features, fit, layout } = this;
    const stretch = stretchIn(fit, layout, length);
    for (let at = 0; at < features.length; at++)
      features[at] = measured[at] - fit.centre[at] - stretch * fit.lengthSlopes[at];
    return features;
  }

  /** The grades' log-likelihoods from the spectrum's bands alone, of what `centre` gave. */
  embedding(): Float32Array {
    return affine(
      this.fit.embedder,
      this.bands.map((feature) => this.features[feature]),
    );
  }

  /** Replaces the few bands that a new or a lost tone has moved by what the other features predict for them. */
  imputeTones(): void {
    const { features, imputed, bands } = this;
    const { width, stride, sensors } = this.layout;
    const { precision } = this.fit;
    const pull = this.precision.apply(features);
    const left = new Array<number>(sensors).fill(Math.floor(MOST_IMPUTED * this.layout.bands));
    imputed.fill(0);
    // Coordinate descent on the Mahalanobis distance.
    for (let step = 0; step < 60; step++) {
      let worst = -1;
      let most = 0.1;
      for (const band of bands) {
        const gain = pull[band] ** 2 / precision[band * (width + 1)];
        if (gain > most && (imputed[band] || (gain > TONE_DEVIATIONS ** 2 && left[Math.floor(band / stride)] > 0))) {
          worst = band;
          most = gain;
        }
      }
      if (worst < 0) return;
      if (!imputed[worst]) left[Math.floor(worst / stride)]--;
      imputed[worst] = 1;
      const change = pull[worst] / precision[worst * (width + 1)];
      features[worst] -= change;
      for (let at = 0; at < width; at++) pull[at] -= change * precision[worst * width + at];
    }
  }

  /** Of what `centre` gave. */
  read(length: number): BandReading {
    const { width, sensors } = this.layout;
    const { points, gradeGains, origins, constants } = this;
    this.imputeTones();
    const read = this.readers.apply(this.features);
    const logitsAt = read.length - constants.length;
    const { distance, position } = nearestOn(points, read, this.fit.valueReaders.length > 0, REACH);
    const [below, above, share] = [gradeGains[Math.floor(position)], gradeGains[Math.ceil(position)], position % 1];
    const logits = read.slice(logitsAt);
    for (let grade = 0; grade < logits.length; grade++) logits[grade] += constants[grade];
    const gains: number[] = [];
    for (let sensor = 0; sensor < sensors; sensor++)
      gains.push(read[width + sensor] - (1 - share) * below[sensor] - share * above[sensor]);
    const readings: number[] = [];
    for (let at = 0; at < origins.length; at++) readings.push(read[width + sensors + at] + origins[at]);
    return { length, logits, readings, distance, nearest: Math.round(position), gains };
  }
}
