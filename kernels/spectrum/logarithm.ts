const ROOT_HALF_BITS = 0x3f3504f3;

/**
 * Replaces `count` values, rounded up to a multiple of four, by ln(max(value, floor)). What is not finite gives NaN.
 * With x = m·2^e and m between √½ and √2, ln m = 2·atanh((m − 1) / (m + 1)); four terms leave an error below 3e-8.
 */
export function logarithms(values: usize, count: usize, floor: f32): void {
  const one = f32x4.splat(1);
  for (let at = values; at < values + count * 4; at += 16) {
    const x = f32x4.pmax(v128.load(at), f32x4.splat(floor));
    const exponent = i32x4.shr_s(i32x4.sub(x, i32x4.splat(ROOT_HALF_BITS)), 23);
    const mantissa = i32x4.sub(x, i32x4.shl(exponent, 23));
    const ratio = f32x4.div(f32x4.sub(mantissa, one), f32x4.add(mantissa, one));
    const square = f32x4.mul(ratio, ratio);
    let series = f32x4.relaxed_madd(square, f32x4.splat(2.0 / 7), f32x4.splat(2.0 / 5));
    series = f32x4.relaxed_madd(square, series, f32x4.splat(2.0 / 3));
    series = f32x4.relaxed_madd(square, series, f32x4.splat(2));
    const zeroIfFinite = f32x4.sub(x, x);
    const whole = f32x4.relaxed_madd(f32x4.convert_i32x4_s(exponent), f32x4.splat(Mathf.LN2), zeroIfFinite);
    v128.store(at, f32x4.relaxed_madd(ratio, series, whole));
  }
}
