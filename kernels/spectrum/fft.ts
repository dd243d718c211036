/** Bytes of a point: the real parts of four signals, then their imaginary parts. */
export const POINT: usize = 32;
/** Bytes of a factor, which all four signals share: one real part and one imaginary part. */
export const FACTOR: usize = 8;

export function real(point: usize): v128 {
  return v128.load(point);
}

export function imaginary(point: usize): v128 {
  return v128.load(point, 16);
}

function put(point: usize, re: v128, im: v128): void {
  v128.store(point, re);
  v128.store(point, im, 16);
}

function putProduct(point: usize, re: v128, im: v128, factor: usize): void {
  const cos = v128.load32_splat(factor);
  const sin = v128.load32_splat(factor, 4);
  put(point, f32x4.relaxed_nmadd(im, sin, f32x4.mul(re, cos)), f32x4.relaxed_madd(re, sin, f32x4.mul(im, cos)));
}

/** Stores (re + i·im) · the root of unity `turn` bytes into `roots`. The whole last pass turns by nothing. */
function putTurned(point: usize, re: v128, im: v128, roots: usize, turn: usize): void {
  if (turn) putProduct(point, re, im, roots + turn);
  else put(point, re, im);
}

// A butterfly reads points that lie `gap` bytes apart, and writes their transform `run` bytes apart.

function butterfly2(from: usize, gap: usize, to: usize, run: usize, roots: usize, turn: usize): void {
  const aRe = real(from);
  const aIm = imaginary(from);
  const bRe = real(from + gap);
  const bIm = imaginary(from + gap);
  put(to, f32x4.add(aRe, bRe), f32x4.add(aIm, bIm));
  inline.always(putTurned(to + run, f32x4.sub(aRe, bRe), f32x4.sub(aIm, bIm), roots, turn));
}

function butterfly4(from: usize, gap: usize, to: usize, run: usize, roots: usize, turn: usize): void {
  const b = from + gap;
  const c = b + gap;
  const d = c + gap;
  const evenSumRe = f32x4.add(real(from), real(c));
  const evenRe = f32x4.sub(real(from), real(c));
  const evenSumIm = f32x4.add(imaginary(from), imaginary(c));
  const evenIm = f32x4.sub(imaginary(from), imaginary(c));
  const oddSumRe = f32x4.add(real(b), real(d));
  const oddRe = f32x4.sub(real(b), real(d));
  const oddSumIm = f32x4.add(imaginary(b), imaginary(d));
  const oddIm = f32x4.sub(imaginary(b), imaginary(d));
  put(to, f32x4.add(evenSumRe, oddSumRe), f32x4.add(evenSumIm, oddSumIm));
  inline.always(putTurned(to + run, f32x4.add(evenRe, oddIm), f32x4.sub(evenIm, oddRe), roots, turn));
  inline.always(
    putTurned(to + 2 * run, f32x4.sub(evenSumRe, oddSumRe), f32x4.sub(evenSumIm, oddSumIm), roots, 2 * turn),
  );
  inline.always(putTurned(to + 3 * run, f32x4.sub(evenRe, oddIm), f32x4.add(evenIm, oddRe), roots, 3 * turn));
}

/** Any odd radix. Inputs j and radix − j share a cosine and, but for its sign, a sine; so do the outputs. */
function oddButterfly(radix: usize, from: usize, gap: usize, to: usize, run: usize, roots: usize, turn: usize): void {
  const rootStep = (gap / POINT) * FACTOR;
  let totalRe = real(from);
  let totalIm = imaginary(from);
  for (let input: usize = 1; input * 2 < radix; input++) {
    const a = from + input * gap;
    const b = from + (radix - input) * gap;
    const sumRe = f32x4.add(real(a), real(b));
    const sumIm = f32x4.add(imaginary(a), imaginary(b));
    put(b, f32x4.sub(real(a), real(b)), f32x4.sub(imaginary(a), imaginary(b)));
    put(a, sumRe, sumIm);
    totalRe = f32x4.add(totalRe, sumRe);
    totalIm = f32x4.add(totalIm, sumIm);
  }
  put(to, totalRe, totalIm);
  for (let output: usize = 1; output * 2 < radix; output++) {
    let cosRe = real(from);
    let cosIm = imaginary(from);
    let sinRe = f32x4.splat(0);
    let sinIm = sinRe;
    let power = output;
    for (let input: usize = 1; input * 2 < radix; input++) {
      const cos = v128.load32_splat(roots + power * rootStep);
      const sin = v128.load32_splat(roots + power * rootStep, 4);
      const sum = from + input * gap;
      const difference = from + (radix - input) * gap;
      cosRe = f32x4.relaxed_madd(real(sum), cos, cosRe);
      cosIm = f32x4.relaxed_madd(imaginary(sum), cos, cosIm);
      sinRe = f32x4.relaxed_madd(real(difference), sin, sinRe);
      sinIm = f32x4.relaxed_madd(imaginary(difference), sin, sinIm);
      power += output;
      power = select<usize>(power - radix, power, power >= radix);
    }
    const mirror = radix - output;
    inline.always(putTurned(to + output * run, f32x4.sub(cosRe, sinIm), f32x4.add(cosIm, sinRe), roots, output * turn));
    inline.always(putTurned(to + mirror * run, f32x4.add(cosRe, sinIm), f32x4.sub(cosIm, sinRe), roots, mirror * turn));
  }
}

/** first · a + second · b + base */
function blend(first: f32, a: v128, second: f32, b: v128, base: v128): v128 {
  return f32x4.relaxed_madd(f32x4.splat(first), a, f32x4.relaxed_madd(f32x4.splat(second), b, base));
}

const COS_72: f32 = 0.30901699437494745;
const COS_144: f32 = -0.8090169943749473;
const SIN_72: f32 = 0.9510565162951535;
const SIN_144: f32 = 0.5877852522924732;

/** Round window lengths are mostly fives, so this radix stays in registers. */
function butterfly5(from: usize, gap: usize, to: usize, run: usize, roots: usize, turn: usize): void {
  const b = from + gap;
  const c = b + gap;
  const d = c + gap;
  const e = d + gap;
  const outerRe = f32x4.add(real(b), real(e));
  const outerIm = f32x4.add(imaginary(b), imaginary(e));
  const innerRe = f32x4.add(real(c), real(d));
  const innerIm = f32x4.add(imaginary(c), imaginary(d));
  const nearRe = blend(COS_72, outerRe, COS_144, innerRe, real(from));
  const nearIm = blend(COS_72, outerIm, COS_144, innerIm, imaginary(from));
  const farRe = blend(COS_144, outerRe, COS_72, innerRe, real(from));
  const farIm = blend(COS_144, outerIm, COS_72, innerIm, imaginary(from));
  put(to, f32x4.add(real(from), f32x4.add(outerRe, innerRe)), f32x4.add(imaginary(from), f32x4.add(outerIm, innerIm)));

  const outerGapRe = f32x4.sub(real(b), real(e));
  const outerGapIm = f32x4.sub(imaginary(b), imaginary(e));
  const innerGapRe = f32x4.sub(real(c), real(d));
  const innerGapIm = f32x4.sub(imaginary(c), imaginary(d));
  const zero = f32x4.splat(0);
  let sinRe = blend(SIN_72, outerGapRe, SIN_144, innerGapRe, zero);
  let sinIm = blend(SIN_72, outerGapIm, SIN_144, innerGapIm, zero);
  inline.always(putTurned(to + run, f32x4.add(nearRe, sinIm), f32x4.sub(nearIm, sinRe), roots, turn));
  inline.always(putTurned(to + 4 * run, f32x4.sub(nearRe, sinIm), f32x4.add(nearIm, sinRe), roots, 4 * turn));
  sinRe = blend(SIN_144, outerGapRe, -SIN_72, innerGapRe, zero);
  sinIm = blend(SIN_144, outerGapIm, -SIN_72, innerGapIm, zero);
  inline.always(putTurned(to + 2 * run, f32x4.add(farRe, sinIm), f32x4.sub(farIm, sinRe), roots, 2 * turn));
  inline.always(putTurned(to + 3 * run, f32x4.sub(farRe, sinIm), f32x4.add(farIm, sinRe), roots, 3 * turn));
}

/** One pass over all points. `run` is the product of the radices before this one, in bytes. */
function pass(radix: usize, source: usize, target: usize, points: usize, run: usize, roots: usize): void {
  const gap = (points / radix) * POINT;
  let to = target;
  for (let start: usize = 0; start < gap; start += run, to += (radix - 1) * run) {
    const turn = (start / POINT) * FACTOR;
    for (let from = source + start, end = from + run; from < end; from += POINT, to += POINT) {
      if (radix === 4) inline.always(butterfly4(from, gap, to, run, roots, turn));
      else if (radix === 5) inline.always(butterfly5(from, gap, to, run, roots, turn));
      else if (radix === 2) inline.always(butterfly2(from, gap, to, run, roots, turn));
      else inline.always(oddButterfly(radix, from, gap, to, run, roots, turn));
    }
  }
}

/**
 * Stockham's mixed-radix FFT, which needs no reordering. Each pass moves the points between `data` and `spare`;
 * returns the one that holds the result. `roots` are the factors e^(−2πik / points).
 */
export function fft(data: usize, spare: usize, points: usize, roots: usize): usize {
  for (let left = points, run = POINT; left > 1; ) {
    let radix: usize = left % 4 ? 2 : 4;
    while (left % radix) radix++;
    // A constant radix gives the common passes loops of their own.
    if (radix === 4) inline.always(pass(4, data, spare, points, run, roots));
    else if (radix === 2) inline.always(pass(2, data, spare, points, run, roots));
    else if (radix === 5) inline.always(pass(5, data, spare, points, run, roots));
    else pass(radix, data, spare, points, run, roots);
    const result = spare;
    spare = data;
    data = result;
    left /= radix;
    run *= radix;
  }
  return data;
}

/** Sets `count` points of `target` to source · factors, and the rest of its `points` to zero. */
export function multiply(source: usize, factors: usize, count: usize, target: usize, points: usize): void {
  for (let index: usize = 0; index < count; index++) {
    const from = source + index * POINT;
    putProduct(target + index * POINT, real(from), imaginary(from), factors + index * FACTOR);
  }
  const zero = f32x4.splat(0);
  for (let index = count; index < points; index++) put(target + index * POINT, zero, zero);
}
