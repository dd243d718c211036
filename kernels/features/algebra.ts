import { sumsOfLanes } from "./lanes";

/**
 * `result` = `matrix` × `vector`, eight rows at a time, which keeps both multipliers busy. The matrix is `groups` of
 * [columns / 4, 8 rows, 4], and `widths` gives the bytes of `vector` that each takes, as a triangle leaves the rest out.
 */
export function transform(matrix: usize, groups: usize, widths: usize, vector: usize, result: usize): void {
  for (let group: usize = 0; group < groups; group++, result += 32) {
    let a = f32x4.splat(0);
    let b = a;
    let c = a;
    let d = a;
    let e = a;
    let f = a;
    let g = a;
    let h = a;
    for (let at = vector, end = vector + load<usize>(widths + group * 4); at < end; at += 16, matrix += 128) {
      const factor = v128.load(at);
      a = f32x4.relaxed_madd(v128.load(matrix), factor, a);
      b = f32x4.relaxed_madd(v128.load(matrix, 16), factor, b);
      c = f32x4.relaxed_madd(v128.load(matrix, 32), factor, c);
      d = f32x4.relaxed_madd(v128.load(matrix, 48), factor, d);
      e = f32x4.relaxed_madd(v128.load(matrix, 64), factor, e);
      f = f32x4.relaxed_madd(v128.load(matrix, 80), factor, f);
      g = f32x4.relaxed_madd(v128.load(matrix, 96), factor, g);
      h = f32x4.relaxed_madd(v128.load(matrix, 112), factor, h);
    }
    v128.store(result, sumsOfLanes(a, b, c, d));
    v128.store(result, sumsOfLanes(e, f, g, h), 16);
  }
}

function dot(a: usize, b: usize, bytes: usize): f64 {
  let even = f64x2.splat(0);
  let odd = even;
  let at: usize = 0;
  for (; at + 32 <= bytes; at += 32) {
    even = f64x2.add(even, f64x2.mul(v128.load(a + at), v128.load(b + at)));
    odd = f64x2.add(odd, f64x2.mul(v128.load(a + at, 16), v128.load(b + at, 16)));
  }
  even = f64x2.add(even, odd);
  let total = f64x2.extract_lane(even, 0) + f64x2.extract_lane(even, 1);
  for (; at < bytes; at += 8) total += load<f64>(a + at) * load<f64>(b + at);
  return total;
}

/** Cholesky's factor, in the lower triangle of `matrix` [size, size] of doubles. Rounding cannot make a pivot negative. */
export function factorise(matrix: usize, size: usize): void {
  for (let row: usize = 0; row < size; row++) {
    const own = matrix + row * size * 8;
    for (let at: usize = 0, other = matrix; at < row * 8; at += 8, other += size * 8) {
      store<f64>(own + at, (load<f64>(own + at) - dot(own, other, at)) / load<f64>(other + at));
    }
    const diagonal = load<f64>(own + row * 8);
    store<f64>(own + row * 8, sqrt(max(diagonal - dot(own, own, row * 8), 1e-9 * diagonal)));
  }
}
