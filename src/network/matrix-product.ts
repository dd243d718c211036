import { Arena } from "../base/wasm.js";
import { roundUpToFour } from "./architecture.js";
import { type Kernels, networkKernels } from "./kernels.js";

/** Row-major values, read as they lie or transposed. `rows` and `columns` describe them as they lie. */
interface Factor {
  values: Float32Array;
  rows: number;
  columns: number;
  transposed?: boolean;
}

let workbench: { kernels: Kernels; floats: Float32Array } | undefined;

/** The product of two matrices, on the SIMD kernel. It is valid until the next call. */
export function matrixProduct(left: Factor, right: Factor): Float32Array {
  const [rows, inner] = left.transposed ? [left.columns, left.rows] : [left.rows, left.columns];
  const columns = right.transposed ? right.rows : right.columns;
  const width = roundUpToFour(columns);
  const needed = (inner + rows) * width + rows * inner;
  if (!workbench || workbench.floats.length < needed) {
    const arena = new Arena();
    workbench = { kernels: networkKernels(arena.memory), floats: arena.floats(2 * needed) };
  }
  const { kernels, floats } = workbench;
  const [productAt, leftAt] = [inner * width, (inner + rows) * width];
  floats.set(left.values.subarray(0, rows * inner), leftAt);
  for (let term = 0; term < inner; term++) {
    const [first, step] = right.transposed ? [term, inner] : [term * columns, 1];
    for (let column = 0; column < columns; column++)
      floats[term * width + column] = right.values[first + column * step];
  }
  const strides = left.transposed ? [4, rows * 4] : [inner * 4, 4];
  const base = floats.byteOffset;
  kernels.multiply(base + leftAt * 4, ...strides, base, 0, base + productAt * 4, rows, inner, width);
  const product = floats.subarray(productAt, leftAt);
  for (let row = 1; width > columns && row < rows; row++)
    product.copyWithin(row * columns, row * width, row * width + columns);
  return product.subarray(0, rows * columns);
}
