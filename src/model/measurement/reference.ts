// A reference is a parameter set that was calibrated with one grade. No curve says in which direction another powder
// would move the features, and a test in all of them at once drowns in their noise. So they are reduced to the few ways
// in which the melt varies from track to track, and to the broad shape of each spectrum.
import { batches, groupBy, range } from "../../base/lists.js";
import { Random } from "../../base/random.js";
import { clamp, mean, median, sum } from "../../base/statistics.js";
import { addScaled, difference, dot, meanOf, rowsOf, Symmetric, stacked, type Vector } from "../algebra.js";
import type { BandLayout } from "../fusion/band-features.js";
import type { ReferenceFit } from "../fusion/fusion-model.js";
import type { SensorChanges } from "../fusion/sensor-changes.js";
import { directionsOf, estimatedDirections } from "./directions.js";
import { Subspace } from "./subspace.js";

/** Windows of a track that lie further apart than so many share nothing, as the melt pool has moved on. */
export const TRACK_WINDOWS = 8;
/** Principal components, and cosines over the spectrum of each of the first few sensors. */
const AXES = { components: 14, cosines: 3, sensors: 4 };
/** No feature is taken to be steadier than this. */
const LEAST_DEVIATION = 0.02;
/** In variances of a window: the least by which layers differ along each axis, and builds. */
const LEAST_VARIANCE = { layer: 0.015, build: 0.05 };
/** A few layers show the size of what stands out in them only roughly, so it counts so many times. */
const STANDING_OUT = 4;
/**
 * What is allowed for along one direction, as louder gas or a sensor's gain, counts with this weight. A test of many axes
 * would otherwise let a layer lie six or seven times as far out along it.
 */
export const SLACK_WEIGHT = 1 / 4;
/** A tone raises at most so many neighbouring bands. */
const TONE_BANDS = 4;

/** A crop's features, less their mean. */
export interface ReferenceRow {
  features: Vector;
  track: number;
  group: number;
  build: number;
  /** Where in its track it lies. */
  place: string;
}

/** The windows of each track, or of each stretch of a long one. Their means have independent errors. */
export function independentRuns<Window extends { track: number }>(windows: readonly Window[]): Window[][] {
  return [...groupBy(windows, ({ track }) => track).values()].flatMap((own) => batches(own, TRACK_WINDOWS));
}

/** The eigenvectors with the largest eigenvalues, by orthogonal iteration. */
function leadingAxes(matrix: Symmetric, count: number): Float64Array[] {
  const random = new Random(count);
  let axes: Float64Array[] = range(count).map(() => new Float64Array(matrix.size).map(() => random.normal()));
  for (const _ of range(30)) axes = new Subspace(axes.map((axis) => matrix.times(axis))).basis;
  return axes;
}

function scatterOf(points: readonly Vector[], freedom: number): Symmetric {
  const zero = new Float64Array(points[0].length);
  return Symmetric.scatter(points, () => zero, Math.max(freedom, 1));
}

/** Rows that give the axes of a window, each with a variance of 1. */
function readerOf(rows: readonly ReferenceRow[], layout: BandLayout, toneBands: readonly number[]): Float64Array[] {
  const covariance = scatterOf(
    rows.map(({ features }) => features),
    rows.length - 1,
  );
  covariance.addDiagonal(() => LEAST_DEVIATION ** 2);
  // The machine's own tones move from band to band between builds.
  const scales = range(layout.width).map((at) =>
    toneBands.some((band) => Math.abs(band - at) <= 1) ? 0 : covariance.at(at) ** -0.5,
  );
  const { width, stride, bands } = layout;
  const correlation = new Symmetric(
    width,
    covariance.values.map((value, at) => value * scales[at % width] * scales[Math.floor(at / width)]),
  );
  const shapes = range(Math.min(layout.sensors, AXES.sensors)).flatMap((sensor) =>
    range(AXES.cosines).map((order) =>
      new Float64Array(width).map((_, at) => {
        const band = at - sensor * stride;
        return band >= 0 && band < bands && scales[at] > 0 ? Math.cos((Math.PI * order * (band + 0.5)) / bands) : 0;
      }),
    ),
  );
  const { basis } = new Subspace([...leadingAxes(correlation, AXES.components), ...shapes]);
  const projected = basis.map((axis) => correlation.times(axis));
  const within = new Symmetric(
    basis.length,
    Float64Array.from(basis.flatMap((axis) => projected.map((other) => dot(axis, other)))),
  );
  return rowsOf(within.cholesky().whitening(), basis.length).map((weights) =>
    basis
      .reduce((total, axis, at) => addScaled(total, axis, weights[at]), new Float64Array(width))
      .map((value, at) => value * scales[at]),
  );
}

/** Each group's points, less the mean of the group. */
function straysIn(groups: Iterable<readonly Vector[]>): { strays: Float64Array[]; freedom: number } {
  const all = [...groups];
  const strays = all.flatMap((points) => {
    const centre = meanOf(points);
    return points.map((point) => difference(point, centre));
  });
  return { strays, freedom: strays.length - all.length };
}

/** `noises` is what a little noise of each colour does. Undefined where there are too few layers to show how they differ. */
export function fitReference(
  rows: readonly ReferenceRow[],
  layout: BandLayout,
  changes: SensorChanges,
  noises: readonly Vector[],
): ReferenceFit | undefined {
  const reader = readerOf(rows, layout, changes.toneBands);
  const size = reader.length;
  const onAxes = (features: Vector): Float64Array => Float64Array.from(reader, (weights) => dot(weights, features));
  const read = rows.map((row) => ({ ...row, point: onAxes(row.features) }));
  const centreOf = (some: readonly { point: Vector }[]): Float64Array => meanOf(some.map(({ point }) => point));
  const layers = [...groupBy(read, ({ group }) => group).values()].map((own) => ({
    build: own[0].build,
    tracks: independentRuns(own).map(centreOf),
  }));
  if (layers.length < 2) return undefined;
  const builds = [...groupBy(layers, ({ build }) => build).values()].map((own) =>
    own.map(({ tracks }) => meanOf(tracks)),
  );
  const varianceOf = ({ strays, freedom }: ReturnType<typeof straysIn>): number =>
    sum(strays.map((stray) => dot(stray, stray))) / size / Math.max(freedom, 1);
  const noise =
    varianceOf(straysIn(layers.map(({ tracks }) => tracks))) * mean(layers.map(({ tracks }) => 1 / tracks.length));

  // What layers differ by is even along the axes, but for a few that stand above the edge of Marchenko and Pastur, as gas does.
  const ofLayers = straysIn(builds.length < layers.length ? builds : [builds.flat()]);
  const scatter = scatterOf(ofLayers.strays, ofLayers.freedom);
  const edge = (noise + LEAST_VARIANCE.layer) * (1 + Math.sqrt(size / ofLayers.freedom)) ** 2;
  const standing = leadingAxes(scatter, 3).filter((axis) => scatter.along(axis) > edge);
  const uneven = new Symmetric(size);
  for (const axis of standing) uneven.addOuter(axis, STANDING_OUT * scatter.along(axis));
  const even = Math.max(
    varianceOf(ofLayers) - sum(standing.map((axis) => scatter.along(axis))) / size - noise,
    LEAST_VARIANCE.layer,
  );
  for (const direction of noises) uneven.addOuter(onAxes(direction), SLACK_WEIGHT);
  // Another section has other shares of the starts, insides and ends of tracks.
  for (const own of groupBy(read, ({ place }) => place).values()) uneven.addOuter(centreOf(own), 1);

  const ofBuilds = straysIn([builds.map(meanOf)]);
  const build = uneven
    .plus(scatterOf(ofBuilds.strays, ofBuilds.freedom))
    .addDiagonal(() =>
      Math.max(varianceOf(ofBuilds) - ((noise + even) * builds.length) / layers.length, even, LEAST_VARIANCE.build),
    );
  // A few builds cannot show how far steady sensors differ from day to day.
  for (const [at, { steady }] of directionsOf(layout.sensors).entries())
    build.addOuter(onAxes(changes.directions[at]), SLACK_WEIGHT * steady ** 2);
  return {
    reader: stacked(reader),
    directions: stacked(estimatedDirections(layout.sensors).map((_, at) => onAxes(changes.directions[at]))),
    noises: stacked(noises.map(onAxes)),
    layer: Float32Array.from(uneven.addDiagonal(() => even).values),
    // The reference is itself the mean of a few builds, and one alone cannot show how far they differ.
    build: Float32Array.from(build.values, (value) => value * (1 + 2 / builds.length ** 2)),
    builds: builds.length,
  };
}

/** What hum or a tone can account for in some features: bands that stand above their neighbours, and the signal's shape. */
export function narrowPart(features: Vector, { sensors, stride, bands }: BandLayout): Float64Array {
  const narrow = Float64Array.from(features);
  for (const sensor of range(sensors)) {
    const spectrum = Array.from(narrow.subarray(sensor * stride, sensor * stride + bands));
    for (const [band, own] of spectrum.entries()) {
      const from = clamp(band - TONE_BANDS, 0, Math.max(bands - 2 * TONE_BANDS - 1, 0));
      narrow[sensor * stride + band] = Math.max(own - median(spectrum.slice(from, from + 2 * TONE_BANDS + 1)), 0);
    }
  }
  return narrow;
}
