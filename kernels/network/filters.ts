// Between a block's filters, [16 taps, inputs, outputs], and their spectra, [bin, inputs rounded up to 4, outputs].
import { analyse, synthesise, TILE } from "./fourier";
import { binStrideOf } from "./spectral-product";
import { mul } from "./vector";

/** Undoes the gain of a transform there and back. */
const ROUND_TRIP: f32 = 1.0 / 32;

/** Transforms the filters of input channels `first` up to `end`. */
export function analyseFilters(
  filters: usize,
  spectra: usize,
  inputs: i32,
  outputs: i32,
  first: i32,
  end: i32,
  workspace: usize,
): void {
  const tile = workspace + TILE;
  const tapStride = <usize>(inputs * outputs * 4);
  const binStride = binStrideOf((inputs + 3) & ~3, outputs);
  memory.fill(tile, 0, 1024);
  for (let at = <usize>(first * outputs * 4); at < <usize>(end * outputs * 4); at += 16) {
    for (let tap: usize = 0; tap < 16; tap++) {
      v128.store(tile + tap * 16, mul(v128.load(filters + tap * tapStride + at), f32x4.splat(ROUND_TRIP)));
    }
    analyse(tile, 16, spectra + at * 2, binStride, workspace);
  }
}

/** Gives the gradient of the filters, and clears `spectra` for the next sum. */
export function synthesiseFilters(spectra: usize, filters: usize, inputs: i32, outputs: i32, workspace: usize): void {
  const tile = workspace + TILE;
  const tapStride = <usize>(inputs * outputs * 4);
  const binStride = binStrideOf((inputs + 3) & ~3, outputs);
  for (let at: usize = 0; at < tapStride; at += 16) {
    synthesise(spectra + at * 2, binStride, tile, tile + 768, workspace);
    for (let tap: usize = 0; tap < 16; tap++) {
      v128.store(filters + tap * tapStride + at, mul(v128.load(tile + tap * 16), f32x4.splat(ROUND_TRIP)));
    }
  }
  for (let at = spectra; at < spectra + 32 * binStride; at += 32) {
    v128.store(at, f32x4.splat(0));
    v128.store(at, f32x4.splat(0), 16);
  }
}

function transposeSquare(from: usize, fromRow: usize, to: usize, toRow: usize, sign: v128): void {
  const row0 = mul(v128.load(from), sign);
  const row1 = mul(v128.load(from + fromRow), sign);
  const row2 = mul(v128.load(from + 2 * fromRow), sign);
  const row3 = mul(v128.load(from + 3 * fromRow), sign);
  const left01 = v128.shuffle<f32>(row0, row1, 0, 4, 1, 5);
  const left23 = v128.shuffle<f32>(row2, row3, 0, 4, 1, 5);
  const right01 = v128.shuffle<f32>(row0, row1, 2, 6, 3, 7);
  const right23 = v128.shuffle<f32>(row2, row3, 2, 6, 3, 7);
  v128.store(to, v128.shuffle<f32>(left01, left23, 0, 1, 4, 5));
  v128.store(to + toRow, v128.shuffle<f32>(left01, left23, 2, 3, 6, 7));
  v128.store(to + 2 * toRow, v128.shuffle<f32>(right01, right23, 0, 1, 4, 5));
  v128.store(to + 3 * toRow, v128.shuffle<f32>(right01, right23, 2, 3, 6, 7));
}

/** The conjugate transpose of the spectra of input channels `first` up to `end`, for the backward pass. */
export function adjoinFilters(spectra: usize, adjoint: usize, inputs: i32, outputs: i32, first: i32, end: i32): void {
  const fromRow = <usize>outputs * 8;
  const toRow = <usize>inputs * 8;
  for (let bin = 0; bin < 32; bin++) {
    for (let input = <usize>first; input < <usize>end; input += 4) {
      for (let output: usize = 0; output < <usize>outputs; output += 4) {
        const from = spectra + input * fromRow + output * 8;
        const to = adjoint + output * toRow + input * 8;
        transposeSquare(from, fromRow, to, toRow, f32x4.splat(1));
        transposeSquare(from + 16, fromRow, to + 16, toRow, f32x4.splat(-1));
      }
    }
    spectra += binStrideOf(inputs, outputs);
    adjoint += binStrideOf(outputs, inputs);
  }
}
