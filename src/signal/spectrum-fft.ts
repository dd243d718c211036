import type { Arena } from "../base/wasm.js";

export interface FftKernels {
  fft(data: number, spare: number, points: number, roots: number): number;
  multiply(source: number, factors: number, count: number, target: number, points: number): void;
}

/** A discrete Fourier transform of four complex signals at once. */
export interface Fft {
  /** The address at which the points go in. */
  input: number;
  /** Gives the address of the result. */
  run(): number;
}

/** Floats of a point: four real parts, then four imaginary parts. */
const POINT = 8;
/** Past this prime factor, Bluestein's two longer transforms cost less than one direct pass. */
const LARGEST_RADIX = 43;

/** Stores e^(−πi · halfTurns(k)) for each k below `count`, and gives the address. */
export function unitFactors(arena: Arena, count: number, halfTurns: (index: number) => number): number {
  const factors = arena.floats(2 * count);
  for (let index = 0; index < count; index++) {
    const angle = -Math.PI * halfTurns(index);
    factors[2 * index] = Math.cos(angle);
    factors[2 * index + 1] = Math.sin(angle);
  }
  return factors.byteOffset;
}

function hasOnlyFactorsUpTo(largest: number, value: number): boolean {
  let rest = value;
  for (let factor = 2; factor <= largest; factor++) while (rest % factor === 0) rest /= factor;
  return rest === 1;
}

/** The least product of fours and fives, the fastest radices, that is `least` or more. */
function fastSizeFrom(least: number): number {
  return least <= 1 ? 1 : Math.min(4 * fastSizeFrom(least / 4), 5 * fastSizeFrom(least / 5));
}

function directFft(kernels: FftKernels, arena: Arena, points: number): Fft {
  const input = arena.floats(points * POINT).byteOffset;
  const spare = arena.floats(points * POINT).byteOffset;
  const roots = unitFactors(arena, points, (index) => (2 * index) / points);
  return { input, run: () => kernels.fft(input, spare, points, roots) >>> 0 };
}

/**
 * Bluestein's form, for any length. With the chirp c(k) = e^(πik² / points), output k is c(k) · Σ x(n)·c(n) / c(n + k):
 * a correlation, which two transforms of a convenient size give.
 */
function chirpFft(kernels: FftKernels, arena: Arena, points: number, outputs: number): Fft {
  const lags = points + outputs - 1;
  const size = fastSizeFrom(lags);
  const { input, run } = directFft(kernels, arena, size);
  const halfTurns = (index: number): number => ((index * index) % (2 * points)) / points;
  const floatsAt = (address: number): Float32Array => new Float32Array(arena.memory.buffer, address, size * POINT);

  const filter = floatsAt(input);
  for (let lag = 0; lag < lags; lag++) {
    const at = ((size - lag) % size) * POINT;
    filter[at] = Math.cos(Math.PI * halfTurns(lag)) / size;
    filter[at + POINT / 2] = -Math.sin(Math.PI * halfTurns(lag)) / size;
  }
  const spectrum = floatsAt(run());
  const response = arena.floats(2 * size);
  for (let index = 0; index < response.length; index++) response[index] = spectrum[(index * POINT) / 2];

  const chirp = unitFactors(arena, points, (index) => -halfTurns(index));
  return {
    input,
    run(): number {
      kernels.multiply(input, chirp, points, input, size);
      kernels.multiply(run(), response.byteOffset, size, input, size);
      kernels.multiply(run(), chirp, outputs, input, outputs);
      return input;
    },
  };
}

/** A transform of `points` points, of which the first `outputs` are needed. */
export function planFft(kernels: FftKernels, arena: Arena, points: number, outputs: number): Fft {
  return hasOnlyFactorsUpTo(LARGEST_RADIX, points)
    ? directFft(kernels, arena, points)
    : chirpFft(kernels, arena, points, outputs);
}
