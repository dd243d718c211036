/** The gain, two coefficients for each of two sections, and six past values. */
export const FILTER_NUMBERS = 11;

/** One pair of poles, by the bilinear transform: gain × (1 + 1/z)² / (1 + a1/z + a2/z²). */
function section(warped: number, poleAngle: number): { gain: number; a1: number; a2: number } {
  const damping = 2 * Math.cos(poleAngle) * warped;
  const square = warped * warped;
  const a0 = 1 + damping + square;
  return { gain: square / a0, a1: (2 * (square - 1)) / a0, a2: (1 - damping + square) / a0 };
}

/** A fourth-order Butterworth low-pass at rest, as the kernel takes it: scipy's `butter(4, corner, fs=rate)`. */
export function butterworth(corner: number, rate: number): Float64Array {
  const warped = Math.tan((Math.PI * corner) / rate);
  const [first, second] = [section(warped, Math.PI / 8), section(warped, (3 * Math.PI) / 8)];
  const filter = new Float64Array(FILTER_NUMBERS);
  filter.set([first.gain * second.gain, first.a1, first.a2, second.a1, second.a2]);
  return filter;
}

/** The samples after which a filter's state has decayed below the precision of float64. a2 is its poles' squared radius. */
export function memoryOf(filter: Float64Array): number {
  return Math.ceil((2 * 45) / -Math.log(Math.max(filter[2], filter[4])));
}
