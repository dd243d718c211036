import { highestLane, lanesBefore, sumOfLanes } from "./lanes";

/** The means of `count` pairs. */
export function halve(source: usize, count: usize, target: usize): void {
  for (const end = target + count * 4; target < end; target += 4, source += 8) {
    store<f32>(target, (load<f32>(source) + load<f32>(source, 4)) / 2);
  }
}

function tap(at: usize, weight: usize, total: v128): v128 {
  return f32x4.relaxed_madd(v128.load(at), v128.load32_splat(weight), total);
}

/**
 * Convolves `count` samples with nine taps that lie `dilation` apart, and so reads 4 × `dilation` + 3 past each end.
 * `filter` is the taps and three thresholds. Stores the share of outputs above each, the highest and minus the lowest,
 * and then the means of |x|, x² and x |x|.
 */
export function poolConvolution(signal: usize, count: usize, dilation: usize, filter: usize, result: usize): void {
  const step = dilation * 4;
  const end = signal + count * 4;
  let first = i32x4.splat(0);
  let second = first;
  let third = first;
  let highest = first;
  let deepest = first;
  let sizes = first;
  let squares = first;
  let signedSquares = first;
  for (let at = signal; at < end; at += 16) {
    let left = f32x4.mul(v128.load(at), v128.load32_splat(filter, 16));
    let right = f32x4.mul(v128.load(at + step), v128.load32_splat(filter, 20));
    left = tap(at - step, filter + 12, left);
    right = tap(at + 2 * step, filter + 24, right);
    left = tap(at - 2 * step, filter + 8, left);
    right = tap(at + 3 * step, filter + 28, right);
    left = tap(at - 3 * step, filter + 4, left);
    right = tap(at + 4 * step, filter + 32, right);
    const inside = lanesBefore(at, end);
    const output = v128.and(f32x4.add(tap(at - 4 * step, filter, left), right), inside);
    first = i32x4.sub(first, v128.and(f32x4.gt(output, v128.load32_splat(filter, 36)), inside));
    second = i32x4.sub(second, v128.and(f32x4.gt(output, v128.load32_splat(filter, 40)), inside));
    third = i32x4.sub(third, v128.and(f32x4.gt(output, v128.load32_splat(filter, 44)), inside));
    highest = f32x4.pmax(highest, output);
    deepest = f32x4.pmin(deepest, output);
    const size = f32x4.abs(output);
    sizes = f32x4.add(sizes, size);
    squares = f32x4.relaxed_madd(output, output, squares);
    signedSquares = f32x4.relaxed_madd(output, size, signedSquares);
  }
  store<f32>(result, sumOfLanes(f32x4.convert_i32x4_s(first)) / f32(count));
  store<f32>(result, sumOfLanes(f32x4.convert_i32x4_s(second)) / f32(count), 4);
  store<f32>(result, sumOfLanes(f32x4.convert_i32x4_s(third)) / f32(count), 8);
  store<f32>(result, highestLane(highest), 12);
  store<f32>(result, highestLane(f32x4.neg(deepest)), 16);
  store<f32>(result, sumOfLanes(sizes) / f32(count), 20);
  store<f32>(result, sumOfLanes(squares) / f32(count), 24);
  store<f32>(result, sumOfLanes(signedSquares) / f32(count), 28);
}
