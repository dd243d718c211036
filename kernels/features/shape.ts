import { lanesBefore, sumOfLanes, sumsOfLanes } from "./lanes";

/**
 * Copies every `stride`th value to `lane`, less the first of them, so that a high level costs no precision. It reads and
 * writes up to three values past `length`.
 */
export function takeSensor(samples: usize, stride: usize, length: usize, lane: usize): void {
  const pivot = v128.load32_splat(samples);
  const step = stride * 4;
  for (const end = lane + length * 4; lane < end; lane += 16, samples += 4 * step) {
    const early = v128.load32_lane(samples + step, v128.load32_zero(samples), 1);
    const late = v128.load32_lane(samples + 3 * step, v128.load32_zero(samples + 2 * step), 1);
    v128.store(lane, f32x4.sub(v128.shuffle<f32>(early, late, 0, 1, 4, 5), pivot));
  }
}

/** The mean and the mean square of `count` values. */
export function meanAndSquare(values: usize, count: usize, result: usize): void {
  let total = f32x4.splat(0);
  let squares = total;
  let later = total;
  let laterSquares = total;
  const end = values + count * 4;
  // Two sums side by side, as each addition waits for the one before.
  for (; values + 32 <= end; values += 32) {
    const first = v128.load(values);
    const second = v128.load(values, 16);
    total = f32x4.add(total, first);
    later = f32x4.add(later, second);
    squares = f32x4.relaxed_madd(first, first, squares);
    laterSquares = f32x4.relaxed_madd(second, second, laterSquares);
  }
  total = f32x4.add(total, later);
  squares = f32x4.add(squares, laterSquares);
  for (; values < end; values += 16) {
    const some = v128.and(v128.load(values), lanesBefore(values, end));
    total = f32x4.add(total, some);
    squares = f32x4.relaxed_madd(some, some, squares);
  }
  store<f32>(result, sumOfLanes(total) / f32(count));
  store<f32>(result, sumOfLanes(squares) / f32(count), 4);
}

function stepAfter(block: usize): v128 {
  const next = f32x4.add(v128.load(block, 32), v128.load(block, 48));
  return f32x4.sub(next, f32x4.add(v128.load(block), v128.load(block, 16)));
}

function stepsWithin(block: usize): v128 {
  return f32x4.add(
    f32x4.abs(f32x4.sub(v128.load(block, 4), v128.load(block))),
    f32x4.abs(f32x4.sub(v128.load(block, 20), v128.load(block, 16))),
  );
}

/**
 * For each of `count` blocks of 8 samples, the step from its sum to the next block's, and the size of its own steps.
 * It works on up to three blocks more.
 */
export function takeBlocks(lane: usize, count: usize, steps: usize, envelope: usize): void {
  for (let at: usize = 0; at < count * 4; at += 16, lane += 128) {
    const a = inline.always(stepAfter(lane));
    const b = inline.always(stepAfter(lane + 32));
    const c = inline.always(stepAfter(lane + 64));
    const d = inline.always(stepAfter(lane + 96));
    v128.store(steps + at, inline.always(sumsOfLanes(a, b, c, d)));
    const e = inline.always(stepsWithin(lane));
    const f = inline.always(stepsWithin(lane + 32));
    const g = inline.always(stepsWithin(lane + 64));
    const h = inline.always(stepsWithin(lane + 96));
    v128.store(envelope + at, inline.always(sumsOfLanes(e, f, g, h)));
  }
}

/** Stores the mean excess of `count` values times `side` over 0.5, 1, 2 and 4. Zeros must fill up their last vector. */
function excesses(values: usize, count: usize, side: f32, result: usize): void {
  const zero = f32x4.splat(0);
  const half = f32x4.splat(0.5);
  const one = f32x4.splat(1);
  const two = f32x4.splat(2);
  const sides = f32x4.splat(side);
  let a = zero;
  let b = zero;
  let c = zero;
  let d = zero;
  for (const end = values + count * 4; values < end; values += 16) {
    const overHalf = f32x4.pmax(zero, f32x4.sub(f32x4.mul(v128.load(values), sides), half));
    const overOne = f32x4.pmax(zero, f32x4.sub(overHalf, half));
    const overTwo = f32x4.pmax(zero, f32x4.sub(overOne, one));
    a = f32x4.add(a, overHalf);
    b = f32x4.add(b, overOne);
    c = f32x4.add(c, overTwo);
    d = f32x4.add(d, f32x4.pmax(zero, f32x4.sub(overTwo, two)));
  }
  v128.store(result, f32x4.div(sumsOfLanes(a, b, c, d), f32x4.splat(f32(count))));
}

/**
 * Takes the mean off `count` values and divides them by their mean absolute deviation. Stores those two, and then
 * the mean excess of the values over 0.5, 1, 2 and 4, and of their negatives. Values past `limit` are cut back to it.
 */
export function standardise(values: usize, count: usize, limit: f32, result: usize): void {
  const end = values + count * 4;
  meanAndSquare(values, count, result);
  const mean = v128.load32_splat(result);
  const zero = f32x4.splat(0);
  let total = zero;
  for (let at = values; at < end; at += 16) {
    total = f32x4.add(total, v128.and(f32x4.abs(f32x4.sub(v128.load(at), mean)), lanesBefore(at, end)));
  }
  const spread = sumOfLanes(total) / f32(count);
  const unit = f32x4.splat(f32(1) / max<f32>(spread, 1e-30));
  for (let at = values; at < end; at += 16)
    v128.store(at, v128.and(f32x4.mul(f32x4.sub(v128.load(at), mean), unit), lanesBefore(at, end)));
  store<f32>(result, spread, 4);
  excesses(values, count, 1, result + 8);
  excesses(values, count, -1, result + 24);
  const most = f32x4.splat(limit);
  const least = f32x4.neg(most);
  for (let at = values; at < end; at += 16) v128.store(at, f32x4.pmin(f32x4.pmax(v128.load(at), least), most));
}

/** Stores the mean of `spectrum` over each of `bands`, whose first bins and last end are in `edges`. */
export function averageBands(spectrum: usize, edges: usize, bands: usize, result: usize): void {
  for (const last = edges + bands * 4; edges < last; edges += 4, result += 4) {
    const end = spectrum + load<usize>(edges, 4) * 4;
    let total = f32x4.splat(0);
    for (let at = spectrum + load<usize>(edges) * 4; at < end; at += 16)
      total = f32x4.add(total, v128.and(v128.load(at), lanesBefore(at, end)));
    store<f32>(result, sumOfLanes(total) / f32(load<usize>(edges, 4) - load<usize>(edges)));
  }
}
