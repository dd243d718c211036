import { FACTOR, imaginary, POINT, real } from "./fft";

/** Bytes of points that are summed by themselves, which keeps rounding out of a long signal's mean. */
const PART: usize = 32 * POINT;

function gather(a: usize, b: usize, c: usize, d: usize): v128 {
  return v128.load32_lane(d, v128.load32_lane(c, v128.load32_lane(b, v128.load32_zero(a), 1), 2), 3);
}

/** Stores a point from two samples of each of four signals, less `pivot`, and gives the sum of its parts. */
function putPair(point: usize, ofFirstTwo: v128, ofLastTwo: v128, pivot: v128): v128 {
  const re = f32x4.sub(v128.shuffle<f64>(ofFirstTwo, ofLastTwo, 0, 2), pivot);
  const im = f32x4.sub(v128.shuffle<f64>(ofFirstTwo, ofLastTwo, 1, 3), pivot);
  v128.store(point, re);
  v128.store(point, im, 16);
  return f32x4.add(re, im);
}

/**
 * Makes points of the signals that start at `a` to `d`, less their means and times `taper` [points, 2].
 * Real parts lie `step` bytes apart, and each imaginary part `partner` bytes after its real part.
 */
export function loadSignals(
  a: usize,
  b: usize,
  c: usize,
  d: usize,
  step: usize,
  partner: usize,
  taper: usize,
  data: usize,
  points: usize,
): void {
  const end = data + points * POINT;
  // Sums are taken about the first sample, so that a high level costs no precision and a flat signal gives zeros.
  const pivot = gather(a, b, c, d);
  let sum = f32x4.splat(0);
  for (let point = data; point < end; ) {
    let part = f32x4.splat(0);
    const stop = min(point + PART, end);
    // Samples that lie side by side are turned over in squares of four.
    for (
      ;
      step === 8 && partner === 4 && point + POINT < stop;
      point += 2 * POINT, a += 16, b += 16, c += 16, d += 16
    ) {
      const earlyAB = v128.shuffle<f32>(v128.load(a), v128.load(b), 0, 4, 1, 5);
      const earlyCD = v128.shuffle<f32>(v128.load(c), v128.load(d), 0, 4, 1, 5);
      const lateAB = v128.shuffle<f32>(v128.load(a), v128.load(b), 2, 6, 3, 7);
      const lateCD = v128.shuffle<f32>(v128.load(c), v128.load(d), 2, 6, 3, 7);
      part = f32x4.add(part, inline.always(putPair(point, earlyAB, earlyCD, pivot)));
      part = f32x4.add(part, inline.always(putPair(point + POINT, lateAB, lateCD, pivot)));
    }
    for (; point < stop; point += POINT, a += step, b += step, c += step, d += step) {
      const re = f32x4.sub(gather(a, b, c, d), pivot);
      const im = f32x4.sub(gather(a + partner, b + partner, c + partner, d + partner), pivot);
      v128.store(point, re);
      v128.store(point, im, 16);
      part = f32x4.add(part, f32x4.add(re, im));
    }
    sum = f32x4.add(sum, part);
  }
  const mean = f32x4.div(sum, f32x4.splat(f32(points) * 2));
  for (let point = data; point < end; point += POINT, taper += FACTOR) {
    v128.store(point, f32x4.mul(f32x4.sub(real(point), mean), v128.load32_splat(taper)));
    v128.store(point, f32x4.mul(f32x4.sub(imaginary(point), mean), v128.load32_splat(taper, 4)), 16);
  }
}

/** All bits set in the first `count` lanes. */
function firstLanes(count: i32): v128 {
  return i32x4.lt_s(i32x4(0, 1, 2, 3), i32x4.splat(count));
}

function addSquare(sum: usize, re: v128, im: v128, lanes: v128): void {
  v128.store(sum, f32x4.add(v128.load(sum), v128.and(f32x4.relaxed_madd(re, re, f32x4.mul(im, im)), lanes)));
}

/** Adds the squared magnitudes of the first `signals` lanes to `sums`, whose bins lie `stride` bytes apart. */
export function addPower(data: usize, bins: usize, signals: i32, sums: usize, stride: usize): void {
  const lanes = firstLanes(signals);
  for (let bin: usize = 0; bin < bins; bin++) {
    addSquare(sums + bin * stride, real(data + bin * POINT), imaginary(data + bin * POINT), lanes);
  }
}

/**
 * As `addPower`, for signals whose even samples were the real parts and whose odd samples were the imaginary parts.
 * Adds 4·|X|² in `points` + 1 bins. `halfRoots` are the factors e^(−πik / points).
 */
export function addPackedPower(
  data: usize,
  points: usize,
  halfRoots: usize,
  signals: i32,
  sums: usize,
  stride: usize,
): void {
  const lanes = firstLanes(signals);
  for (let bin: usize = 0, mirror = points; bin <= mirror; bin++, mirror--) {
    const low = data + bin * POINT;
    const high = bin ? data + mirror * POINT : data;
    const evenRe = f32x4.add(real(low), real(high));
    const evenIm = f32x4.sub(imaginary(low), imaginary(high));
    const oddRe = f32x4.add(imaginary(low), imaginary(high));
    const oddIm = f32x4.sub(real(high), real(low));
    const cos = v128.load32_splat(halfRoots + bin * FACTOR);
    const sin = v128.load32_splat(halfRoots + bin * FACTOR, 4);
    const turnedRe = f32x4.relaxed_nmadd(oddIm, sin, f32x4.mul(oddRe, cos));
    const turnedIm = f32x4.relaxed_madd(oddRe, sin, f32x4.mul(oddIm, cos));
    addSquare(sums + bin * stride, f32x4.add(evenRe, turnedRe), f32x4.add(evenIm, turnedIm), lanes);
    if (bin < mirror)
      addSquare(sums + mirror * stride, f32x4.sub(evenRe, turnedRe), f32x4.sub(evenIm, turnedIm), lanes);
  }
}

/** Turns `sums` [bins, 4, sensors] into `power` [sensors, bins], times `weights` [bins] over `segments`, and clears them. */
export function averageSegments(
  sums: usize,
  bins: usize,
  sensors: usize,
  weights: usize,
  segments: f32,
  power: usize,
): void {
  const row = sensors * 4;
  const share = f32(1) / segments;
  for (let first = sums; first < sums + row; first += 4) {
    for (let bin: usize = 0, sum = first; bin < bins; bin++, sum += 4 * row, power += 4) {
      const total = load<f32>(sum) + load<f32>(sum + row) + (load<f32>(sum + 2 * row) + load<f32>(sum + 3 * row));
      store<f32>(power, total * share * load<f32>(weights + bin * 4));
    }
  }
  for (let sum = sums; sum < sums + bins * 4 * row; sum += 16) v128.store(sum, f32x4.splat(0));
}

/** Sums `sums` [bins, 4] times `weights` [bins] between the bins in `edges` [bands + 1] into `energies` [bands, 4], and clears them. */
export function sumBands(sums: usize, bins: usize, weights: usize, edges: usize, bands: usize, energies: usize): void {
  for (let band: usize = 0; band < bands; band++) {
    let energy = f32x4.splat(0);
    for (let bin = load<usize>(edges + band * 4), end = load<usize>(edges + band * 4, 4); bin < end; bin++) {
      energy = f32x4.relaxed_madd(v128.load(sums + bin * 16), v128.load32_splat(weights + bin * 4), energy);
    }
    v128.store(energies + band * 16, energy);
  }
  for (let bin: usize = 0; bin < bins; bin++) v128.store(sums + bin * 16, f32x4.splat(0));
}
