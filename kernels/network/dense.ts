import { add, madd } from "./vector";

/**
 * C [rows, columns] = A [rows, inner] × B [inner, columns], plus `bias` [columns] unless that is 0.
 * A is read through its strides, so it may be transposed. `columns` is a multiple of 4.
 */
export function multiply(
  a: usize,
  aRow: usize,
  aStep: usize,
  b: usize,
  bias: usize,
  c: usize,
  rows: i32,
  inner: i32,
  columns: i32,
): void {
  const width = <usize>columns * 4;
  for (let row = 0; row < rows; row += 4) {
    // Past the end, the last row is done again.
    const row0 = <usize>row;
    const row1 = <usize>min(row + 1, rows - 1);
    const row2 = <usize>min(row + 2, rows - 1);
    const row3 = <usize>min(row + 3, rows - 1);
    for (let column: usize = 0; column < width; column += 16) {
      let sum0 = bias ? v128.load(bias + column) : f32x4.splat(0);
      let sum1 = sum0;
      let sum2 = sum0;
      let sum3 = sum0;
      let left = a;
      let right = b + column;
      for (let term = 0; term < inner; term++, left += aStep, right += width) {
        const factor = v128.load(right);
        sum0 = madd(v128.load32_splat(left + row0 * aRow), factor, sum0);
        sum1 = madd(v128.load32_splat(left + row1 * aRow), factor, sum1);
        sum2 = madd(v128.load32_splat(left + row2 * aRow), factor, sum2);
        sum3 = madd(v128.load32_splat(left + row3 * aRow), factor, sum3);
      }
      v128.store(c + row0 * width + column, sum0);
      v128.store(c + row1 * width + column, sum1);
      v128.store(c + row2 * width + column, sum2);
      v128.store(c + row3 * width + column, sum3);
    }
  }
}

export function transpose(from: usize, to: usize, rows: i32, columns: i32): void {
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++, from += 4)
      store<f32>(to + <usize>(column * rows + row) * 4, load<f32>(from));
  }
}

/** Zeroes each value whose twin in `gates` is not positive: ReLU with itself as the gates, and its gradient otherwise. */
export function rectify(values: usize, gates: usize, count: i32): void {
  for (let at: usize = 0; at < <usize>count * 4; at += 16) {
    v128.store(values + at, v128.and(v128.load(values + at), f32x4.gt(v128.load(gates + at), f32x4.splat(0))));
  }
}

/** `to` [columns] = `factor` × the sum of the rows of `from` [rows, columns]. */
export function sumRows(from: usize, rows: i32, columns: i32, factor: f32, to: usize): void {
  const width = <usize>columns * 4;
  for (let column: usize = 0; column < width; column += 16) {
    let sum = f32x4.splat(0);
    for (let row: usize = 0; row < <usize>rows; row++) sum = add(sum, v128.load(from + row * width + column));
    v128.store(to + column, f32x4.mul(sum, f32x4.splat(factor)));
  }
}

/** The gradient of `sumRows`: each row of `to` [rows, columns] = `factor` × `from` [columns]. */
export function spreadRow(from: usize, rows: i32, columns: i32, factor: f32, to: usize): void {
  const width = <usize>columns * 4;
  for (let column: usize = 0; column < width; column += 16) {
    const value = f32x4.mul(v128.load(from + column), f32x4.splat(factor));
    for (let row: usize = 0; row < <usize>rows; row++) v128.store(to + row * width + column, value);
  }
}
