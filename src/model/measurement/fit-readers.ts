import { groupBy, range } from "../../base/lists.js";
import { sum } from "../../base/statistics.js";
import { addScaled, dot, meanOf, rowsOf, Symmetric, stacked, type Vector } from "../algebra.js";
import type { BandLayout } from "../fusion/band-features.js";
import type { BandFit } from "../fusion/fusion-model.js";
import type { SensorChanges } from "../fusion/sensor-changes.js";
import { directionsOf, estimatedDirections } from "./directions.js";

/** A crop's features, less their mean. */
export interface Row {
  features: Vector;
  grade: number;
  /** Its layer, or whatever else was held out as one. */
  group: number;
  /** Where in its track it lies, and how long it is. */
  kind: string;
}

export interface ReaderSetting {
  layout: BandLayout;
  changes: SensorChanges;
  /** Samples in a full window. */
  window: number;
  values: readonly number[];
}

/** A layer averages the noise of about so many full windows, and nothing that its windows share. */
const AVERAGED = 25;
/** A few dozen layers show their scatter in hundreds of features only roughly, so it counts with this weight. */
const LAYER_WEIGHT = 1 / 3;
/** In log power: what any feature may gain by itself in a later build, so that no reader leans on one alone. */
const WANDER = 0.01;

/** The least-squares line through the grades' means, as the features at the mean value and their slope. */
function lineOf(rows: readonly Row[], values: readonly number[]): (value: number) => Float64Array {
  const grades = [...groupBy(rows, ({ grade }) => grade)];
  const centres = grades.map(([, own]) => meanOf(own.map(({ features }) => features)));
  const middle = sum(grades.map(([grade]) => values[grade])) / grades.length;
  const offsets = grades.map(([grade]) => values[grade] - middle);
  const [origin, slope] = [meanOf(centres), new Float64Array(centres[0].length)];
  for (const [at, centre] of centres.entries()) addScaled(slope, centre, offsets[at] / (dot(offsets, offsets) || 1));
  return (value) => addScaled(origin.slice(), slope, value - middle);
}

/** The scatter about the line of the means of rows that share something, each as far as its rows can show it. */
function sharedScatter(sets: readonly Row[][], at: (grade: number) => Vector, averaged: number): Symmetric {
  const strays = sets.map((own) => {
    const stray = addScaled(meanOf(own.map(({ features }) => features)), at(own[0].grade), -1);
    return stray.map((value) => value * Math.sqrt(Math.min(own.length, averaged)));
  });
  const zero = new Float64Array(strays[0].length);
  return Symmetric.scatter(strays, () => zero, strays.length);
}

/** The weights that read 1 for each unit of `slope` with the least variance, from the features that are `used`. */
function readerOf(errors: Symmetric, slope: Vector, used: readonly number[]): Float64Array {
  const own = used.map((feature) => slope[feature]);
  const weights = errors.of(used).cholesky().solve(own);
  const [full, scale] = [new Float64Array(errors.size), dot(weights, own) || 1];
  for (const [place, feature] of used.entries()) full[feature] = weights[place] / scale;
  return full;
}

/**
 * Being linear, the readers take blends, mixed windows and very short ones without bias, and go on past the end grades.
 * `within` is the covariance of one window.
 */
export function fitReaders(
  rows: readonly Row[],
  within: Symmetric,
  { layout, changes, window, values }: ReaderSetting,
): Pick<BandFit, "valueReaders" | "measurement"> {
  const { sensors, width } = layout;
  const line = lineOf(rows, values);
  const [slope, points] = [addScaled(line(1), line(0), -1), values.map(line)];
  // The shorter the pieces, the more of them a layer averages, and the more a bias counts beside their noise.
  const averaged = (AVERAGED * window) / layout.shortest;
  const scatterBy = (keyOf: (row: Row) => string, most: number): Symmetric =>
    sharedScatter([...groupBy(rows, (row) => `${row.grade} ${keyOf(row)}`).values()], (grade) => points[grade], most);
  // What layers and builds differ by, a track's start, inside and end, and the amplifiers' noise must not move a reading.
  const errors = within
    .plus(
      scatterBy(({ group }) => `${group}`, averaged),
      LAYER_WEIGHT,
    )
    .plus(scatterBy(({ kind }) => kind, AVERAGED))
    .plus(changes.noise, averaged)
    .addDiagonal(() => AVERAGED * WANDER ** 2);

  // A window by itself cannot tell how its sensors stand, so its value all but ignores their changes.
  const blind = errors.plus(changes.tones, AVERAGED);
  for (const [at, { changed }] of directionsOf(sensors).entries())
    blind.addOuter(changes.directions[at], averaged * changed ** 2);
  const sets = [range(width), ...range(sensors > 1 ? sensors : 0).map((sensor) => layout.featuresOf(sensor))];
  const directions = estimatedDirections(sensors).map((_, at) => changes.directions[at]);
  const heeded = directions.length > 0 ? errors : blind;
  const whitening = heeded.cholesky().whitening();
  const whiten = (vector: Vector): number[] => rowsOf(whitening, width).map((row) => dot(row, vector));
  return {
    valueReaders: stacked([...sets.map((used) => readerOf(blind, slope, used)), readerOf(heeded, slope, sets[0])]),
    measurement: {
      whitening,
      slope: Float32Array.from(whiten(slope)),
      directions: stacked(directions.map(whiten)),
      toneBands: changes.toneBands,
    },
  };
}
