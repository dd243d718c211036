import { range } from "../../base/lists.js";
import type { Rig } from "../../signal/rig.js";
import { dot } from "../algebra.js";
import type { BandLayout } from "../fusion/band-features.js";

/** Noise is looked for at these shares of a sensor's power. It shows first in the bands where the melt is faint. */
export const NOISE_SHARES = [0.0003, 0.003, 0.03, 0.3];
/** It is white up to one of these shares of half the rate, and falls off above as behind a filter of either order. */
const CORNERS = [1 / 256, 1 / 64, 1 / 16, 1 / 4, 4];
const ORDERS = [1, 2];
/** Or it is an octave or two wide, about one of these. */
const HUMPS = [1 / 64, 1 / 16, 1 / 4];

/** What noise of each colour does to `features`, where it has this `share` of the power of `sensor`. Gas only rumbles. */
export function noiseDirections(
  { rate, sensors }: Pick<Rig, "rate" | "sensors">,
  layout: BandLayout,
  features: ArrayLike<number>,
  sensor: number,
  share: number,
  isGas = false,
): Float64Array[] {
  const { bands, edges, stride, width } = layout;
  const lowpass = (corner: number, order: number): number[] =>
    range(bands).map((band) => 1 / (1 + (layout.placeOf(band) / corner) ** (2 * order)));
  const passed = lowpass((2 * (sensors[sensor].lowpass ?? Infinity)) / rate, 4);
  const widths = range(bands).map((band) => edges[band + 1] - edges[band]);
  const melt = range(bands).map((band) => Math.exp(features[sensor * stride + band]));
  const bump = (middle: number): number[] =>
    range(bands).map((band) => 1 / (1 + (layout.placeOf(band) / middle - middle / layout.placeOf(band)) ** 2));
  const colours = isGas
    ? CORNERS.slice(0, 3).map((corner) => lowpass(corner, 2))
    : [...CORNERS.flatMap((corner) => ORDERS.map((order) => lowpass(corner, order))), ...HUMPS.map(bump)];
  return colours.map((colour) => {
    const scale = (share * dot(melt, widths)) / dot(colour, widths);
    const direction = new Float64Array(width);
    direction.set(
      melt.map((power, band) => Math.log1p((scale * colour[band] * passed[band]) / power)),
      sensor * stride,
    );
    return direction;
  });
}
