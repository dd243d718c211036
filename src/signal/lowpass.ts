/** Keeps the state of a silent channel out of the subnormal numbers, which are slow. In float32 it is 0. */
const FLOOR = 1e-60;

/** One of the two pole pairs, by the bilinear transform: gain × (1 + 2/z + 1/z²) / (1 + a1/z + a2/z²). */
function section(warped: number, poleAngle: number): { gain: number; a1: number; a2: number } {
  const damping = 2 * Math.cos(poleAngle) * warped;
  const square = warped * warped;
  const a0 = 1 + damping + square;
  return { gain: square / a0, a1: (2 * (square - 1)) / a0, a2: (1 - damping + square) / a0 };
}

/** A fourth-order Butterworth low-pass over a stream: scipy's `sosfilt(butter(4, corner, fs=rate, output="sos"), x)`. */
export class Lowpass {
  private readonly first: ReturnType<typeof section>;
  private readonly second: ReturnType<typeof section>;
  /** The last two values of the input, of the first section's output and of the second's. */
  private readonly state = new Float64Array(6);

  constructor(corner: number, rate: number) {
    const warped = Math.tan((Math.PI * corner) / rate);
    this.first = section(warped, Math.PI / 8);
    this.second = section(warped, (3 * Math.PI) / 8);
  }

  /** Filters the first `length` samples in place. One that is not finite stays as it is, and spoils no other. */
  apply(samples: Float32Array, length: number): void {
    const { a1, a2 } = this.first;
    const { a1: b1, a2: b2 } = this.second;
    const gain = this.first.gain * this.second.gain;
    const state = this.state;
    let x1 = state[0];
    let x2 = state[1];
    let u1 = state[2];
    let u2 = state[3];
    let y1 = state[4];
    let y2 = state[5];
    for (let index = 0; index < length; index++) {
      const x = samples[index] + FLOOR;
      if (x - x !== 0) continue;
      // The newest output comes last in each sum, so that only one product and one difference wait for it.
      const u = x + x1 + (x1 + x2) - a2 * u2 - a1 * u1;
      const y = u + u1 + (u1 + u2) - b2 * y2 - b1 * y1;
      samples[index] = gain * y;
      x2 = x1;
      x1 = x;
      u2 = u1;
      u1 = u;
      y2 = y1;
      y1 = y;
    }
    state.set([x1, x2, u1, u2, y1, y2]);
  }
}
