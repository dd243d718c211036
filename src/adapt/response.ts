import { range } from "../base/lists.js";
import { addScaled, difference, dot, rowsOf, Symmetric, type Vector } from "../model/algebra.js";
import type { BandLayout } from "../model/fusion/band-features.js";
import type { BandReader } from "../model/fusion/band-reader.js";
import type { Scale } from "../model/fusion/fusion-model.js";

/** A sensor's response is taken to be a sum of so many cosines over the frequencies. */
const COSINES = 6;
/** In log power: how large each of them may well be. */
const USUAL_SIZE = 1;

/** What other sensors would explain of a shift in the band features. */
export interface Response {
  /** For each sensor, the change of its log power in each band. */
  responses: Float64Array[];
  /** The squared Mahalanobis length of all that is left, in deviations of one window. */
  misfit: number;
}

/** Each band's middle, from 0 at 0 Hz to 1 at half the rate. */
export function bandPlaces({ edges, bands, segment }: BandLayout): number[] {
  return range(bands).map((band) => (edges[band] + edges[band + 1] - 1) / segment);
}

/**
 * Fits the `shift` of the features from `expected` by a smooth response of each sensor, tones, and a change of
 * composition. Another alloy or a dead sensor also changes the shape of the signals, which none of these can do.
 */
export function explainShift(
  shift: Vector,
  expected: Vector,
  scale: Scale,
  layout: BandLayout,
  reader: BandReader,
): Response {
  const { width, stride, sensors, bands } = layout;
  const places = bandPlaces(layout);
  const smooth = range(sensors).flatMap((sensor) =>
    range(COSINES + 1).map((order) => {
      const direction = new Float64Array(width);
      // The last one is the level, which an offset moves by itself.
      if (order === COSINES) direction[sensor * stride + bands] = 1;
      else
        direction.set(
          places.map((place) => Math.cos(Math.PI * order * place)),
          sensor * stride,
        );
      return direction;
    }),
  );
  const means = rowsOf(scale.means, width);
  const directions = [...smooth, ...means.slice(1).map((own, below) => difference(own, means[below]))];
  const whitening = rowsOf(scale.whitening, width);
  const whiten = (vector: Vector): Float64Array => Float64Array.from(whitening, (row) => dot(row, vector));
  const white = directions.map(whiten);
  const normal = new Symmetric(
    white.length,
    Float64Array.from(white.flatMap((one) => white.map((other) => dot(one, other)))),
  );
  // The gains are free. Each is the first cosine and the level together, which the whitening does not see.
  const factor = normal
    .addDiagonal((at) => (at < smooth.length && (at % (COSINES + 1)) % COSINES === 0 ? 1e-3 : USUAL_SIZE ** -2))
    .cholesky();

  let rest: Float64Array = Float64Array.from(shift);
  let [response, left] = [rest, rest];
  for (const _ of range(3)) {
    const target = whiten(rest);
    const sizes = factor.solve(white.map((direction) => dot(direction, target)));
    response = smooth.reduce((total, direction, at) => addScaled(total, direction, sizes[at]), new Float64Array(width));
    left = white.reduce((total, direction, at) => addScaled(total, direction, -sizes[at]), target);
    reader.features.set(addScaled(difference(shift, response), expected, 1));
    reader.imputeTones();
    rest = addScaled(difference(reader.features, expected), response, 1);
  }
  return {
    responses: range(sensors).map((sensor) => response.subarray(sensor * stride, sensor * stride + bands)),
    misfit: dot(left, left),
  };
}
