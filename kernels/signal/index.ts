// The passes over a window's samples. Each lane is one sensor: float32, and padded to a whole vector.

export { float32, float64, int16 } from "./gather";

const EXPONENT: u32 = 0x7f800000;
/** Keeps the state of a silent channel out of the subnormal numbers, which are slow. In float32 it is 0. */
const FLOOR: f64 = 1e-60;

function countEqual(lane: usize, length: i32, value: f32): i32 {
  const wanted = f32x4.splat(value);
  const end = lane + (usize(length) << 2);
  let counts = i32x4.splat(0);
  let at = lane;
  for (; at + 16 <= end; at += 16) counts = i32x4.sub(counts, f32x4.eq(v128.load(at), wanted));
  let total =
    i32x4.extract_lane(counts, 0) +
    i32x4.extract_lane(counts, 1) +
    i32x4.extract_lane(counts, 2) +
    i32x4.extract_lane(counts, 3);
  for (; at < end; at += 4) total += i32(load<f32>(at) === value);
  return total;
}

/** How many samples equal the lowest or the highest: -1 if one is not finite, and twice `length` if all are equal. */
export function countExtremes(lane: usize, length: i32): i32 {
  const end = lane + (usize(length) << 2);
  let lows = v128.load32_splat(lane);
  let highs = lows;
  let spoilt = i32x4.splat(0);
  // Copies of the first sample pad the last vector, and change no extreme.
  v128.store(end, lows);
  for (let at = lane; at < end; at += 16) {
    const values = v128.load(at);
    lows = f32x4.pmin(values, lows);
    highs = f32x4.pmax(values, highs);
    spoilt = v128.or(spoilt, f32x4.sub(values, values));
  }
  if (v128.any_true(spoilt)) return -1;
  lows = f32x4.pmin(lows, v128.shuffle<f32>(lows, lows, 2, 3, 0, 1));
  highs = f32x4.pmax(highs, v128.shuffle<f32>(highs, highs, 2, 3, 0, 1));
  const lowest = min(f32x4.extract_lane(lows, 0), f32x4.extract_lane(lows, 1));
  const highest = max(f32x4.extract_lane(highs, 0), f32x4.extract_lane(highs, 1));
  return countEqual(lane, length, lowest) + countEqual(lane, length, highest);
}

/** The next output of a section of (1 + 1/z)² / (1 + a1/z + a2/z²), from its last inputs and outputs. */
function section(x: v128, x1: v128, x2: v128, y1: v128, y2: v128, a1: v128, a2: v128): v128 {
  return f64x2.relaxed_nmadd(a1, y1, f64x2.relaxed_nmadd(a2, y2, f64x2.add(f64x2.add(x, x2), f64x2.add(x1, x1))));
}

/**
 * Two sections in a row, from `lane` to `output`. A sample that is not finite stays, and is passed over. `filter` is eleven
 * float64: the gain, a1 and a2 of each section, and the last two of the input, the middle and the output.
 *
 * With a `lead`, which needs finite samples, a second run starts so many samples on, side by side with the first. It has
 * forgotten its wrong start by the time that it passes the first one's end, and what it wrote until then is written over.
 */
export function lowpass(lane: usize, length: i32, lead: i32, filter: usize, output: usize): void {
  const gain = v128.load64_splat(filter);
  const a1 = v128.load64_splat(filter, 8);
  const a2 = v128.load64_splat(filter, 16);
  const b1 = v128.load64_splat(filter, 24);
  const b2 = v128.load64_splat(filter, 32);
  let x1 = v128.load64_splat(filter, 40);
  let x2 = v128.load64_splat(filter, 48);
  let u1 = v128.load64_splat(filter, 56);
  let u2 = v128.load64_splat(filter, 64);
  let y1 = v128.load64_splat(filter, 72);
  let y2 = v128.load64_splat(filter, 80);
  const floor = f64x2.splat(FLOOR);
  const ahead = usize(lead) << 2;
  const end = lane + (usize(length - lead) << 2);
  for (let at = lane, to = output; at < end; at += 4, to += 4) {
    if ((load<u32>(at) & EXPONENT) === EXPONENT) {
      store<u32>(to, load<u32>(at));
      continue;
    }
    const x = f64x2.add(f64x2.promote_low_f32x4(v128.load32_lane(at + ahead, v128.load32_zero(at), 1)), floor);
    const u = inline.always(section(x, x1, x2, u1, u2, a1, a2));
    const y = inline.always(section(u, u1, u2, y1, y2, b1, b2));
    const both = f32x4.demote_f64x2_zero(f64x2.mul(gain, y));
    v128.store32_lane(to + ahead, both, 1);
    v128.store32_lane(to, both, 0);
    x2 = x1;
    x1 = x;
    u2 = u1;
    u1 = u;
    y2 = y1;
    y1 = y;
  }
  v128.store64_lane(filter, x1, 1, 40);
  v128.store64_lane(filter, x2, 1, 48);
  v128.store64_lane(filter, u1, 1, 56);
  v128.store64_lane(filter, u2, 1, 64);
  v128.store64_lane(filter, y1, 1, 72);
  v128.store64_lane(filter, y2, 1, 80);
}

/** Writes a lane times `scale` to every `stride`th float from `column`. It writes up to three rows past `length`. */
export function scatter(lane: usize, length: i32, scale: f32, column: usize, stride: i32): void {
  const scales = f32x4.splat(scale);
  const step = usize(stride) << 2;
  const end = lane + (usize(length) << 2);
  for (let at = lane, to = column; at < end; at += 16, to += step << 2) {
    const values = f32x4.mul(v128.load(at), scales);
    v128.store32_lane(to, values, 0);
    v128.store32_lane(to + step, values, 1);
    v128.store32_lane(to + 2 * step, values, 2);
    v128.store32_lane(to + 3 * step, values, 3);
  }
}
