/** Flips the bits of a float so that it sorts as an unsigned integer. */
function sortKey(bits: i32): u32 {
  return bits ^ ((bits >> 31) | i32.MIN_VALUE);
}

function digitAddress(counts: usize, bits: i32, shift: u32): usize {
  return counts + ((sortKey(bits) >> shift) & 255) * 4;
}

/** Radix-sorts `rows` floats from `column` into `sorted`. `spare` is as long, and `counts` is [256]. */
export function sortColumn(column: usize, rows: usize, sorted: usize, spare: usize, counts: usize): void {
  for (let shift: u32 = 0; shift < 32; shift += 8) {
    const source = shift === 0 ? column : shift & 8 ? spare : sorted;
    const end = source + rows * 4;
    memory.fill(counts, 0, 256 * 4);
    for (let at = source; at < end; at += 4) {
      const count = digitAddress(counts, load<i32>(at), shift);
      store<usize>(count, load<usize>(count) + 4);
    }
    for (let count = counts, place = shift & 8 ? sorted : spare; count < counts + 256 * 4; count += 4) {
      const bytes = load<usize>(count);
      store<usize>(count, place);
      place += bytes;
    }
    for (let at = source; at < end; at += 4) {
      const bits = load<i32>(at);
      const next = digitAddress(counts, bits, shift);
      const place = load<usize>(next);
      store<i32>(place, bits);
      store<usize>(next, place + 4);
    }
  }
}

function passCuts(at: usize, count: usize, value: f32): usize {
  return at + usize(load<f32>(at + (count - 1) * 4) <= value) * count * 4;
}

/**
 * A value's bin is the number of `cuts` [256, padded with infinity] at or below it.
 * Writes it twice: to `byColumn` [rows], and to every sixteenth byte of `byRow`.
 */
export function assignBins(column: usize, rows: usize, cuts: usize, byColumn: usize, byRow: usize): void {
  for (let row: usize = 0; row < rows; row++) {
    const value = load<f32>(column + row * 4);
    let at = cuts;
    for (let count: usize = 128; count > 0; count >>= 1) at = passCuts(at, count, value);
    const bin = u8((at - cuts) / 4);
    store<u8>(byColumn + row, bin);
    store<u8>(byRow + row * 16, bin);
  }
}
