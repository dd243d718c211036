// C = A · conj(B) in each of the 32 bins. All three products of a convolution have this form:
//   outputs = inputs · conj(filters)     input gradients = gradients · conj(conj(filtersᵀ))
//   filter gradients = inputsᵀ · conj(gradients)
// Spectra lie as [bin, row, channels / 4, real or imaginary, 4].
import { madd, msub } from "./vector";

/** Keeps the bins of one tile out of each other's cache sets. */
const BIN_PADDING: usize = 64;

export function binStrideOf(rows: i32, channels: i32): usize {
  return <usize>(rows * ((channels + 3) & ~3) * 8) + BIN_PADDING;
}

/** Four rows by four columns of C. The sum runs over `runs` runs of `steps` terms, with a gap in A between runs. */
function fourRows(
  a: usize,
  aRow: usize,
  aStep: usize,
  steps: i32,
  runs: i32,
  b: usize,
  c: usize,
  width: usize,
  adding: bool,
): void {
  let re0 = f32x4.splat(0);
  let im0 = re0;
  let re1 = re0;
  let im1 = re0;
  let re2 = re0;
  let im2 = re0;
  let re3 = re0;
  let im3 = re0;
  if (adding) {
    re0 = v128.load(c);
    im0 = v128.load(c, 16);
    re1 = v128.load(c + width);
    im1 = v128.load(c + width, 16);
    re2 = v128.load(c + 2 * width);
    im2 = v128.load(c + 2 * width, 16);
    re3 = v128.load(c + 3 * width);
    im3 = v128.load(c + 3 * width, 16);
  }
  do {
    let step = steps;
    do {
      const bRe = v128.load(b);
      const bIm = v128.load(b, 16);
      let aRe = v128.load32_splat(a);
      let aIm = v128.load32_splat(a, 16);
      re0 = madd(aIm, bIm, madd(aRe, bRe, re0));
      im0 = madd(aIm, bRe, msub(aRe, bIm, im0));
      aRe = v128.load32_splat(a + aRow);
      aIm = v128.load32_splat(a + aRow, 16);
      re1 = madd(aIm, bIm, madd(aRe, bRe, re1));
      im1 = madd(aIm, bRe, msub(aRe, bIm, im1));
      aRe = v128.load32_splat(a + 2 * aRow);
      aIm = v128.load32_splat(a + 2 * aRow, 16);
      re2 = madd(aIm, bIm, madd(aRe, bRe, re2));
      im2 = madd(aIm, bRe, msub(aRe, bIm, im2));
      aRe = v128.load32_splat(a + 3 * aRow);
      aIm = v128.load32_splat(a + 3 * aRow, 16);
      re3 = madd(aIm, bIm, madd(aRe, bRe, re3));
      im3 = madd(aIm, bRe, msub(aRe, bIm, im3));
      a += aStep;
      b += width;
    } while (--step);
    a += 16;
  } while (--runs);
  v128.store(c, re0);
  v128.store(c, im0, 16);
  v128.store(c + width, re1);
  v128.store(c + width, im1, 16);
  v128.store(c + 2 * width, re2);
  v128.store(c + 2 * width, im2, 16);
  v128.store(c + 3 * width, re3);
  v128.store(c + 3 * width, im3, 16);
}

/** One row, in the same order of operations, so that a result does not depend on its place in a batch. */
function oneRow(a: usize, steps: i32, runs: i32, b: usize, c: usize, width: usize): void {
  let re = f32x4.splat(0);
  let im = re;
  do {
    let step = steps;
    do {
      const bRe = v128.load(b);
      const bIm = v128.load(b, 16);
      const aRe = v128.load32_splat(a);
      const aIm = v128.load32_splat(a, 16);
      re = madd(aIm, bIm, madd(aRe, bRe, re));
      im = madd(aIm, bRe, msub(aRe, bIm, im));
      a += 4;
      b += width;
    } while (--step);
    a += 16;
  } while (--runs);
  v128.store(c, re);
  v128.store(c, im, 16);
}

/** [rows, inner] × conj [inner, columns] → [rows, columns] */
export function mixChannels(a: usize, b: usize, c: usize, rows: i32, inner: i32, columns: i32): void {
  const runs = (inner + 3) >> 2;
  const steps = min(inner, 4);
  const aRow = <usize>runs * 32;
  const width = <usize>columns * 8;
  for (let bin = 0; bin < 32; bin++) {
    let row: usize = 0;
    for (; row + 4 <= <usize>rows; row += 4) {
      for (let column: usize = 0; column < width; column += 32) {
        inline.always(
          fourRows(a + row * aRow, aRow, 4, steps, runs, b + column, c + row * width + column, width, false),
        );
      }
    }
    for (; row < <usize>rows; row++) {
      for (let column: usize = 0; column < width; column += 32) {
        inline.always(oneRow(a + row * aRow, steps, runs, b + column, c + row * width + column, width));
      }
    }
    a += binStrideOf(rows, inner);
    b += binStrideOf(runs * 4, columns);
    c += binStrideOf(rows, columns);
  }
}

/** [inputs, outputs] += [rows, inputs]ᵀ × conj [rows, outputs] */
export function correlateChannels(a: usize, b: usize, c: usize, rows: i32, inputs: i32, outputs: i32): void {
  const quads = <usize>((inputs + 3) >> 2);
  const width = <usize>outputs * 8;
  for (let bin = 0; bin < 32; bin++) {
    for (let quad: usize = 0; quad < quads; quad++) {
      for (let column: usize = 0; column < width; column += 32) {
        inline.always(
          fourRows(a + quad * 32, 4, quads * 32, rows, 1, b + column, c + quad * 4 * width + column, width, true),
        );
      }
    }
    a += binStrideOf(rows, inputs);
    b += binStrideOf(rows, outputs);
    c += binStrideOf(<i32>quads * 4, outputs);
  }
}
