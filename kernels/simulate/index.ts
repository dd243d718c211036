// The simulator's passes over samples. All are float32, and each works up to three samples past `length`.
// `seeds` is eight non-zero integers, which start the random numbers.

/** Marsaglia's xorshift, a generator in each lane. */
function nextBits(bits: v128): v128 {
  const first = v128.xor(bits, i32x4.shl(bits, 13));
  const second = v128.xor(first, i32x4.shr_u(first, 17));
  return v128.xor(second, i32x4.shl(second, 5));
}

/** Two uniform numbers within ±2³¹ from the halves of each lane. */
function upperHalf(bits: v128): v128 {
  return f32x4.convert_i32x4_s(bits);
}

function lowerHalf(bits: v128): v128 {
  return f32x4.convert_i32x4_s(i32x4.shl(bits, 16));
}

/** One step of four resonators. `bank` is three vectors: their `drive`, `first` and `second`. */
function resonate(bank: usize, input: v128, last: v128, beforeLast: v128): v128 {
  return f32x4.relaxed_madd(v128.load(bank, 16), last, f32x4.relaxed_madd(v128.load(bank, 32), beforeLast, input));
}

/** The sum of the lanes of each of four vectors. */
function sums(a: v128, b: v128, c: v128, d: v128): v128 {
  const ab = f32x4.add(v128.shuffle<f32>(a, b, 0, 4, 1, 5), v128.shuffle<f32>(a, b, 2, 6, 3, 7));
  const cd = f32x4.add(v128.shuffle<f32>(c, d, 0, 4, 1, 5), v128.shuffle<f32>(c, d, 2, 6, 3, 7));
  return f32x4.add(v128.shuffle<f32>(ab, cd, 0, 1, 4, 5), v128.shuffle<f32>(ab, cd, 2, 3, 6, 7));
}

function weighted(weights: v128, a: v128, b: v128, c: v128, d: v128): v128 {
  return sums(f32x4.mul(weights, a), f32x4.mul(weights, b), f32x4.mul(weights, c), f32x4.mul(weights, d));
}

/**
 * The melt pool, as four resonators that noise and `events` ([length, 2], for the first two) drive.
 * `pool` is eight vectors: their bank; their state; their weights in the light, and in the jet; how cold the first four
 * samples are; and the steady light, the light of cold powder, and the coldness that four samples keep.
 */
export function meltPool(pool: usize, seeds: usize, events: usize, light: usize, jet: usize, length: i32): void {
  const drive = v128.load(pool);
  let bits = v128.load(seeds);
  let c = v128.load(pool, 48);
  let d = c;
  let cold = v128.load(pool, 96);
  for (let at: usize = 0; at < usize(length) << 2; at += 16) {
    const event = events + (at << 1);
    bits = nextBits(bits);
    const a = resonate(pool, f32x4.relaxed_madd(drive, upperHalf(bits), v128.load64_zero(event)), d, c);
    const b = resonate(pool, f32x4.relaxed_madd(drive, lowerHalf(bits), v128.load64_zero(event, 8)), a, d);
    bits = nextBits(bits);
    c = resonate(pool, f32x4.relaxed_madd(drive, upperHalf(bits), v128.load64_zero(event, 16)), b, a);
    d = resonate(pool, f32x4.relaxed_madd(drive, lowerHalf(bits), v128.load64_zero(event, 24)), c, b);
    const level = f32x4.relaxed_madd(v128.load32_splat(pool, 116), cold, v128.load32_splat(pool, 112));
    v128.store(light + at, f32x4.add(level, weighted(v128.load(pool, 64), a, b, c, d)));
    v128.store(jet + at, f32x4.add(f32x4.sub(f32x4.splat(1), cold), weighted(v128.load(pool, 80), a, b, c, d)));
    // The floor keeps it out of the subnormal numbers, which are slow.
    cold = f32x4.relaxed_madd(v128.load32_splat(pool, 120), cold, f32x4.splat(1e-20));
  }
}

/** Adds to `sound` the four `modes`, each driven by noise of its own with the strength of `jet`. */
export function radiate(modes: usize, seeds: usize, jet: usize, sound: usize, length: i32): void {
  const drive = v128.load(modes);
  let bits = v128.load(seeds, 16);
  let c = f32x4.splat(0);
  let d = c;
  let before = c;
  for (let at: usize = 0; at < usize(length) << 2; at += 16) {
    const from = jet + at;
    bits = nextBits(bits);
    const a = resonate(modes, f32x4.mul(f32x4.mul(drive, v128.load32_splat(from)), upperHalf(bits)), d, c);
    const b = resonate(modes, f32x4.mul(f32x4.mul(drive, v128.load32_splat(from, 4)), lowerHalf(bits)), a, d);
    bits = nextBits(bits);
    c = resonate(modes, f32x4.mul(f32x4.mul(drive, v128.load32_splat(from, 8)), upperHalf(bits)), b, a);
    d = resonate(modes, f32x4.mul(f32x4.mul(drive, v128.load32_splat(from, 12)), lowerHalf(bits)), c, b);
    const flow = sums(a, b, c, d);
    // A microphone hears the change of flow, not the flow, so nothing is left at 0 Hz.
    const change = f32x4.sub(flow, v128.shuffle<f32>(before, flow, 2, 3, 4, 5));
    v128.store(sound + at, f32x4.add(v128.load(sound + at), change));
    before = flow;
  }
}

/** Scales the samples, adds noise of the deviation `noise`, and clips. A sum of eight random bytes is near normal. */
export function amplify(samples: usize, length: i32, gain: f32, noise: f32, limit: f32, seeds: usize): void {
  const gains = f32x4.splat(gain);
  const step = f32x4.splat(noise / Mathf.sqrt((8 * 65535) / 12));
  const highest = f32x4.splat(limit);
  const lowest = f32x4.splat(-limit);
  let some = v128.load(seeds);
  let more = v128.load(seeds, 16);
  for (let at = samples; at < samples + (usize(length) << 2); at += 16) {
    some = nextBits(some);
    more = nextBits(more);
    const pairs = i16x8.add(i16x8.extadd_pairwise_i8x16_s(some), i16x8.extadd_pairwise_i8x16_s(more));
    const centred = f32x4.convert_i32x4_s(i32x4.add(i32x4.extadd_pairwise_i16x8_s(pairs), i32x4.splat(4)));
    const volts = f32x4.relaxed_madd(step, centred, f32x4.mul(gains, v128.load(at)));
    v128.store(at, f32x4.pmin(f32x4.pmax(volts, lowest), highest));
  }
}

/** Adds a sine. `start` is its first four samples and then their cosines; it turns by this angle in four samples. */
export function addSine(samples: usize, length: i32, start: usize, cosine: f32, sine: f32): void {
  const keep = f32x4.splat(cosine);
  const turn = f32x4.splat(sine);
  let sines = v128.load(start);
  let cosines = v128.load(start, 16);
  for (let at = samples; at < samples + (usize(length) << 2); at += 16) {
    v128.store(at, f32x4.add(v128.load(at), sines));
    const next = f32x4.relaxed_madd(keep, sines, f32x4.mul(turn, cosines));
    cosines = f32x4.relaxed_nmadd(turn, sines, f32x4.mul(keep, cosines));
    sines = next;
  }
}

/** A symmetric filter, with `taps` from the middle one outwards. It reads `reach` samples on each side of `source`. */
export function convolve(source: usize, target: usize, length: i32, taps: usize, reach: i32): void {
  for (let at: usize = 0; at < usize(length) << 2; at += 16) {
    const middle = source + at;
    let total = f32x4.mul(v128.load32_splat(taps), v128.load(middle));
    for (let lag: usize = 4; lag <= usize(reach) << 2; lag += 4) {
      const pair = f32x4.add(v128.load(middle - lag), v128.load(middle + lag));
      total = f32x4.relaxed_madd(v128.load32_splat(taps + lag), pair, total);
    }
    v128.store(target + at, total);
  }
}

/** Adds `source` times `gain` to `target`. */
export function addScaled(source: usize, target: usize, length: i32, gain: f32): void {
  const gains = f32x4.splat(gain);
  for (let at: usize = 0; at < usize(length) << 2; at += 16)
    v128.store(target + at, f32x4.relaxed_madd(gains, v128.load(source + at), v128.load(target + at)));
}
