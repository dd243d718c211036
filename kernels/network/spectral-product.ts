// C = A · conj(B) in each of the 32 bins. All three products of a convolution have this form:
//   outputs = inputs · conj(filters)     input gradients = gradients · conj(conj(filtersᵀ))
//   filter gradients = inputsᵀ · conj(gradients)
// Spectra lie as [bin, row, channels / 4, real or imaginary, 4], on 32-byte boundaries.
import { madd, msub } from "./vector";

/** Keeps the bins of one tile out of each other's cache sets. */
const BIN_PADDING: usize = 64;

export function binStrideOf(rows: i32, channels: i32): usize {
  return <usize>(rows * ((channels + 3) & ~3) * 8) + BIN_PADDING;
}

/** Moves on to the next real part, over the imaginary ones where the step lands on them. */
function advance(a: usize, step: usize): usize {
  return a + step + ((a + step) & 16);
}

/** Four rows by four columns of C. The sum runs down B, from `b` to `bEnd`. */
function fourRows(
  a: usize,
  aRow: usize,
  aStep: usize,
  b: usize,
  bEnd: usize,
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
    const bRe = v128.load(b);
    const bIm = v128.load(b, 16);
    let factor = v128.load32_splat(a);
    re0 = madd(factor, bRe, re0);
    im0 = msub(factor, bIm, im0);
    factor = v128.load32_splat(a + aRow);
    re1 = madd(factor, bRe, re1);
    im1 = msub(factor, bIm, im1);
    factor = v128.load32_splat(a + 2 * aRow);
    re2 = madd(factor, bRe, re2);
    im2 = msub(factor, bIm, im2);
    factor = v128.load32_splat(a + 3 * aRow);
    re3 = madd(factor, bRe, re3);
    im3 = msub(factor, bIm, im3);
    // Never true. It keeps V8 from loading all eight factors first, for which x86 has too few registers.
    if (b === 0) break;
    factor = v128.load32_splat(a, 16);
    re0 = madd(factor, bIm, re0);
    im0 = madd(factor, bRe, im0);
    factor = v128.load32_splat(a + aRow, 16);
    re1 = madd(factor, bIm, re1);
    im1 = madd(factor, bRe, im1);
    factor = v128.load32_splat(a + 2 * aRow, 16);
    re2 = madd(factor, bIm, re2);
    im2 = madd(factor, bRe, im2);
    factor = v128.load32_splat(a + 3 * aRow, 16);
    re3 = madd(factor, bIm, re3);
    im3 = madd(factor, bRe, im3);
    a = adding ? a + aStep : advance(a, aStep);
    b += width;
  } while (b < bEnd);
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
function oneRow(a: usize, b: usize, bEnd: usize, c: usize, width: usize): void {
  let re = f32x4.splat(0);
  let im = re;
  do {
    const bRe = v128.load(b);
    const bIm = v128.load(b, 16);
    const aRe = v128.load32_splat(a);
    const aIm = v128.load32_splat(a, 16);
    re = madd(aIm, bIm, madd(aRe, bRe, re));
    im = madd(aIm, bRe, msub(aRe, bIm, im));
    a = advance(a, 4);
    b += width;
  } while (b < bEnd);
  v128.store(c, re);
  v128.store(c, im, 16);
}

/** Four columns of one bin of C, for `rows` rows, a multiple of 4. */
function mixColumns(a: usize, aRow: usize, b: usize, bEnd: usize, c: usize, width: usize, rows: usize): void {
  for (const aEnd = a + rows * aRow; a < aEnd; a += 4 * aRow, c += 4 * width) {
    inline.always(fourRows(a, aRow, 4, b, bEnd, c, width, false));
  }
}

/** [rows, inner] × conj [inner, columns] → [rows, columns] */
export function mixChannels(a: usize, b: usize, c: usize, rows: i32, inner: i32, columns: i32): void {
  const aRow = <usize>((inner + 3) & ~3) * 8;
  const width = <usize>columns * 8;
  const bBytes = <usize>inner * width;
  const whole = <usize>(rows & ~3);
  for (let bin = 0; bin < 32; bin++) {
    for (let column: usize = 0; column < width; column += 32) {
      mixColumns(a, aRow, b + column, b + bBytes, c + column, width, whole);
    }
    for (let row = whole; row < <usize>rows; row++) {
      for (let column: usize = 0; column < width; column += 32) {
        inline.always(oneRow(a + row * aRow, b + column, b + bBytes, c + row * width + column, width));
      }
    }
    a += binStrideOf(rows, inner);
    b += binStrideOf((inner + 3) & ~3, columns);
    c += binStrideOf(rows, columns);
  }
}

/** [inputs, outputs] += [rows, inputs]ᵀ × conj [rows, outputs] */
export function correlateChannels(a: usize, b: usize, c: usize, rows: i32, inputs: i32, outputs: i32): void {
  const aRow = <usize>((inputs + 3) & ~3) * 8;
  const width = <usize>outputs * 8;
  for (let bin = 0; bin < 32; bin++) {
    const bEnd = b + <usize>rows * width;
    for (let quad: usize = 0; quad < aRow; quad += 32) {
      const target = c + (quad >> 3) * width;
      for (let column: usize = 0; column < width; column += 32) {
        inline.always(fourRows(a + quad, 4, aRow, b + column, bEnd, target + column, width, true));
      }
    }
    a += binStrideOf(rows, inputs);
    b += binStrideOf(rows, outputs);
    c += binStrideOf((inputs + 3) & ~3, outputs);
  }
}
