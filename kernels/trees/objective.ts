// Arrays of rows are `bytes` long, a multiple of 16. Rows of padding have the label −1.
// Nothing here is fused, so that every processor rounds alike and grows the same trees.

function step(series: v128, x: v128, coefficient: f32): v128 {
  return f32x4.add(f32x4.mul(series, x), f32x4.splat(coefficient));
}

/** e^x for x ≤ 0, as 2^n · e^r with |r| ≤ ½ ln 2, to 2e-7. It stops at e^−40, well short of the slow subnormal floats. */
function exponential(power: v128): v128 {
  const x = f32x4.pmax(power, f32x4.splat(-40));
  // Adding 1.5 · 2²³ rounds to a whole number, and leaves that in the low bits.
  const rounder = f32x4.splat(12582912);
  const shifted = f32x4.add(f32x4.mul(x, f32x4.splat(Mathf.LOG2E)), rounder);
  const r = f32x4.sub(x, f32x4.mul(f32x4.sub(shifted, rounder), f32x4.splat(Mathf.LN2)));
  let series = step(f32x4.splat(1.0 / 720), r, 1.0 / 120);
  series = step(step(step(series, r, 1.0 / 24), r, 1.0 / 6), r, 0.5);
  series = step(step(series, r, 1), r, 1);
  return i32x4.add(series, i32x4.shl(shifted, 23));
}

/** From `scores` to `probabilities`, both [classes, rows]. Rows of padding get 0. */
export function softmaxRows(scores: usize, labels: usize, bytes: usize, classes: usize, probabilities: usize): void {
  const size = classes * bytes;
  for (let row: usize = 0; row < bytes; row += 16) {
    let highest = v128.load(scores + row);
    for (let at = row + bytes; at < size; at += bytes) highest = f32x4.pmax(highest, v128.load(scores + at));
    let total = f32x4.splat(0);
    for (let at = row; at < size; at += bytes) {
      const weight = inline.always(exponential(f32x4.sub(v128.load(scores + at), highest)));
      v128.store(probabilities + at, weight);
      total = f32x4.add(total, weight);
    }
    const share = v128.andnot(f32x4.div(f32x4.splat(1), total), i32x4.shr_s(v128.load(labels + row), 31));
    for (let at = row; at < size; at += bytes) {
      v128.store(probabilities + at, f32x4.mul(v128.load(probabilities + at), share));
    }
  }
}

function gradientOf(probability: v128, labels: v128, label: i32): v128 {
  return f32x4.sub(probability, v128.and(i32x4.eq(labels, i32x4.splat(label)), f32x4.splat(1)));
}

/** XGBoost's 2p(1 − p). */
function hessianOf(probability: v128): v128 {
  return f32x4.mul(f32x4.add(probability, probability), f32x4.sub(f32x4.splat(1), probability));
}

/** The largest power of two that keeps the sum of these lanes below 2³⁰, which leaves a bit for rounding. */
function scaleFor(sums: v128): f32 {
  const low = f32x4.extract_lane(sums, 0) + f32x4.extract_lane(sums, 1);
  const high = f32x4.extract_lane(sums, 2) + f32x4.extract_lane(sums, 3);
  return reinterpret<f32>(reinterpret<i32>(f32(1 << 30) / max<f32>(low + high, 1e-6)) & 0x7f800000);
}

function rounded(values: v128, scale: f32): v128 {
  return i32x4.relaxed_trunc_f32x4_s(f32x4.nearest(f32x4.mul(values, f32x4.splat(scale))));
}

/**
 * Writes each row's pair for the class `label` to `pairs` and their sum to `total`.
 * `scales` gets the two floats by which the Hessians and the gradients were multiplied.
 */
export function gradientPairs(
  probabilities: usize,
  labels: usize,
  bytes: usize,
  label: i32,
  pairs: usize,
  total: usize,
  scales: usize,
): void {
  let hessians = f32x4.splat(0);
  let gradients = f32x4.splat(0);
  for (let row: usize = 0; row < bytes; row += 16) {
    const probability = v128.load(probabilities + row);
    hessians = f32x4.add(hessians, hessianOf(probability));
    gradients = f32x4.add(gradients, f32x4.abs(gradientOf(probability, v128.load(labels + row), label)));
  }
  const hessianScale = scaleFor(hessians);
  const gradientScale = scaleFor(gradients);
  store<f32>(scales, hessianScale);
  store<f32>(scales, gradientScale, 4);

  let sum = i32x4.splat(0);
  for (let row: usize = 0; row < bytes; row += 16) {
    const probability = v128.load(probabilities + row);
    const hessian = rounded(hessianOf(probability), hessianScale);
    const gradient = rounded(gradientOf(probability, v128.load(labels + row), label), gradientScale);
    const low = i32x4.shuffle(hessian, gradient, 0, 4, 1, 5);
    const high = i32x4.shuffle(hessian, gradient, 2, 6, 3, 7);
    v128.store(pairs + row * 2, low);
    v128.store(pairs + row * 2, high, 16);
    sum = i32x4.add(sum, i32x4.add(low, high));
  }
  store<i64>(total, i64x2.extract_lane(sum, 0) + i64x2.extract_lane(sum, 1));
}
