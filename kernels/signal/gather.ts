// Each makes `count` samples of those that lie `stride` bytes apart, and may read and write up to three more.

export function float32(from: usize, stride: usize, count: usize, _gain: f32, to: usize): void {
  for (const end = to + count * 4; to < end; to += 16, from += 4 * stride) {
    store<u32>(to, load<u32>(from));
    store<u32>(to, load<u32>(from + stride), 4);
    store<u32>(to, load<u32>(from + 2 * stride), 8);
    store<u32>(to, load<u32>(from + 3 * stride), 12);
  }
}

export function float64(from: usize, stride: usize, count: usize, _gain: f32, to: usize): void {
  for (const end = to + count * 8; to < end; to += 16, from += 2 * stride) {
    store<u64>(to, load<u64>(from));
    store<u64>(to, load<u64>(from + stride), 8);
  }
}

export function int16(from: usize, stride: usize, count: usize, gain: f32, to: usize): void {
  const gains = f32x4.splat(gain);
  for (const end = to + count * 4; to < end; to += 16, from += 4 * stride) {
    const counts = i32x4(
      load<i16>(from),
      load<i16>(from + stride),
      load<i16>(from + 2 * stride),
      load<i16>(from + 3 * stride),
    );
    v128.store(to, f32x4.mul(f32x4.convert_i32x4_s(counts), gains));
  }
}
