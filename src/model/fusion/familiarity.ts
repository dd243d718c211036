import { range } from "../../base/lists.js";
import { argmax, clamp, mean } from "../../base/statistics.js";
import type { Fault } from "../window-result.js";
import type { Evidence, Familiarity } from "./fusion-model.js";

/** A sensor that is this far down in log power (26 dB) hears nothing. */
const DEAD_LEVEL = -6;

export function dot(a: ArrayLike<number>, b: ArrayLike<number>, offset = 0): number {
  let total = 0;
  for (let index = 0; index < a.length; index++) total += a[index] * b[offset + index];
  return total;
}

/** What a change of one sensor's gain does to the coarse features: it lifts all its bands alike. */
export function gainDirection(width: number, sensors: number, sensor: number): Float64Array {
  const each = width / sensors;
  return new Float64Array(width).fill(1, sensor * each, (sensor + 1) * each - 1);
}

/** Takes the orthonormal `directions` out of a vector. */
function without(vector: Float64Array, directions: readonly Float64Array[]): Float64Array {
  const rest = vector.slice();
  for (const direction of directions) {
    const along = dot(rest, direction);
    for (let index = 0; index < rest.length; index++) rest[index] -= along * direction[index];
  }
  return rest;
}

/** The nearest point among the grades, and on the straight lines between neighbours if the grades are `ordered`. */
function nearestOn(
  points: readonly Float64Array[],
  ordered: boolean,
  window: Float64Array,
): { distance: number; nearest: number } {
  let best = { distance: Number.POSITIVE_INFINITY, nearest: 0 };
  for (const [grade, from] of points.entries()) {
    const to = (ordered && points[grade + 1]) || from;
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
    const share = span > 0 ? clamp(along / span, 0, 1) : 0;
    const distance = away - 2 * share * along + share * share * span;
    if (distance < best.distance) best = { distance, nearest: grade + Math.round(share) };
  }
  return best;
}

/** Measures how far a window's coarse features lie from training, and tells why. */
export class FamiliarityGauge {
  private readonly width: number;
  private readonly gains: Float64Array[] = [];
  private readonly points: Float64Array[];
  private readonly gainlessPoints: Float64Array[];

  constructor(
    private readonly model: Familiarity,
    private readonly sensors: readonly string[],
    private readonly ordered: boolean,
  ) {
    this.width = model.deviations.length;
    for (const sensor of sensors.keys()) {
      const direction = without(this.whiten(gainDirection(this.width, sensors.length, sensor)), this.gains);
      const length = Math.hypot(...direction);
      this.gains.push(direction.map((value) => value / length));
    }
    this.points = range(model.means.length / this.width).map((grade) =>
      this.whiten(model.means.subarray(grade * this.width)),
    );
    this.gainlessPoints = this.points.map((point) => without(point, this.gains));
  }

  private whiten(features: ArrayLike<number>): Float64Array {
    const { width } = this;
    const { whitening } = this.model;
    const white = new Float64Array(width);
    for (let row = 0; row < width; row++) {
      let total = 0;
      for (let column = 0; column <= row; column++) total += whitening[row * width + column] * features[column];
      white[row] = total;
    }
    return white;
  }

  measure(coarse: Float32Array): Omit<Evidence, "scores"> {
    const white = this.whiten(coarse);
    const { distance, nearest } = nearestOn(this.points, this.ordered, white);
    const gainless = nearestOn(this.gainlessPoints, this.ordered, without(white, this.gains));
    return { distance, nearest, gainDistance: distance - gainless.distance };
  }

  /** The likeliest cause of an unfamiliar window. `limits` are the distances past which a window is unfamiliar. */
  diagnose(coarse: Float32Array, { distance, gainDistance }: Evidence, limits: Float32Array): Fault {
    const { sensors, width } = this;
    const each = width / sensors.length;
    const gainless = nearestOn(this.gainlessPoints, this.ordered, without(this.whiten(coarse), this.gains));
    const strays = sensors.map((_, sensor) => this.strayOf(coarse, sensor));
    const suspects = range(sensors.length).sort((a, b) => strays[b].misfit - strays[a].misfit);

    if (distance - gainDistance <= limits[gainless.nearest]) {
      const shifts = sensors.map((_, sensor) => this.strayOf(coarse, sensor, gainless.nearest).shift);
      const worst = argmax(shifts.map(Math.abs));
      const alone = shifts.every(
        (shift, sensor) => sensor === worst || Math.abs(shift) < 0.7 * Math.abs(shifts[worst]),
      );
      return { kind: "gain", sensor: alone ? sensors[worst] : null };
    }
    const [first, second] = suspects;
    if (second !== undefined) {
      const swapped = coarse.slice();
      swapped.set(coarse.subarray(first * each, (first + 1) * each), second * each);
      swapped.set(coarse.subarray(second * each, (second + 1) * each), first * each);
      if (this.measure(swapped).distance < distance / 2) return { kind: "swapped", sensor: null };
      if (strays[first].misfit < 4 * strays[second].misfit) return { kind: "unknown", sensor: null };
    }
    const { shift, lowest } = strays[first];
    if (shift < DEAD_LEVEL || lowest < 1.5 * DEAD_LEVEL) return { kind: "dead", sensor: sensors[first] };
    // Noise only adds. Any other change in one sensor may as well be the process's, so the sensor is not blamed.
    return shift > 0.5 && lowest > -2 ? { kind: "noisy", sensor: sensors[first] } : { kind: "unknown", sensor: null };
  }

  /** How one sensor's bands differ from those of `grade`, or of the grade that they fit best. */
  private strayOf(
    coarse: Float32Array,
    sensor: number,
    grade?: number,
  ): { misfit: number; shift: number; lowest: number } {
    const { means, deviations } = this.model;
    const each = this.width / this.sensors.length;
    const bands = range(each - 1).map((band) => sensor * each + band);
    const strays = (grade === undefined ? range(this.points.length) : [grade]).map((candidate) => {
      const gaps = bands.map((band) => coarse[band] - means[candidate * this.width + band]);
      const misfit = mean(gaps.map((gap, index) => (gap / deviations[bands[index]]) ** 2));
      return { misfit, shift: mean(gaps), lowest: Math.min(...gaps) };
    });
    return strays[argmax(strays.map(({ misfit }) => -misfit))];
  }
}
