import { batches, range } from "../base/lists.js";
import { sum } from "../base/statistics.js";
import { Arena } from "../base/wasm.js";
import { matrixProduct } from "../network/matrix-product.js";
import { type FeatureKernels, featureKernels } from "./kernels.js";

export type Vector = Float32Array | Float64Array;

/** As the kernel takes them. */
const ROWS_A_GROUP = 8;

// V8 compiles a loop for the kinds of array that it has seen, and is several times as slow once those are many. So the
// kind that the judge spends its time on has a loop of its own.
export function dot(a: ArrayLike<number>, b: ArrayLike<number>, offset = 0): number {
  const { length } = a;
  let total = 0;
  if (a instanceof Float64Array && b instanceof Float64Array)
    for (let index = 0; index < length; index++) total += a[index] * b[offset + index];
  else if (a instanceof Float64Array && b instanceof Float32Array)
    for (let index = 0; index < length; index++) total += a[index] * b[offset + index];
  else for (let index = 0; index < length; index++) total += a[index] * b[offset + index];
  return total;
}

/** Adds `factor` × `source` to `target`. */
export function addScaled<Target extends Vector>(target: Target, source: ArrayLike<number>, factor: number): Target {
  const { length } = target;
  if (target instanceof Float64Array && source instanceof Float64Array)
    for (let index = 0; index < length; index++) target[index] += factor * source[index];
  else if (target instanceof Float64Array && source instanceof Float32Array)
    for (let index = 0; index < length; index++) target[index] += factor * source[index];
  else for (let index = 0; index < length; index++) target[index] += factor * source[index];
  return target;
}

export function difference(a: ArrayLike<number>, b: ArrayLike<number>): Float64Array {
  return addScaled(new Float64Array(a), b, -1);
}

export function meanOf(rows: readonly ArrayLike<number>[]): Float64Array {
  const centre = new Float64Array(rows[0].length);
  for (const row of rows) addScaled(centre, row, 1 / rows.length);
  return centre;
}

export function rowsOf(matrix: Float32Array, width: number): Float32Array[] {
  return range(matrix.length / width).map((row) => matrix.subarray(row * width, (row + 1) * width));
}

export function stacked(rows: readonly ArrayLike<number>[]): Float32Array {
  const width = rows[0]?.length ?? 0;
  const matrix = new Float32Array(rows.length * width);
  for (const [index, row] of rows.entries()) matrix.set(row, index * width);
  return matrix;
}

let room: { kernels: FeatureKernels; doubles: Float64Array } | undefined;

/** A symmetric matrix, such as a covariance. */
export class Symmetric {
  constructor(
    readonly size: number,
    readonly values: Float64Array = new Float64Array(size * size),
  ) {}

  /** The mean outer product of each row less its centre, over `freedom`. */
  static scatter(rows: readonly Vector[], centreOf: (row: number) => Vector, freedom: number): Symmetric {
    const width = rows[0].length;
    const total = new Symmetric(width);
    for (const some of batches(range(rows.length), 256)) {
      const values = new Float32Array(some.length * width);
      for (const [place, row] of some.entries()) {
        const [own, centre] = [rows[row], centreOf(row)];
        for (let column = 0; column < width; column++) values[place * width + column] = own[column] - centre[column];
      }
      const residuals = { values, rows: some.length, columns: width };
      addScaled(total.values, matrixProduct({ ...residuals, transposed: true }, residuals), 1 / Math.max(freedom, 1));
    }
    return total;
  }

  at(row: number, column: number = row): number {
    return this.values[row * this.size + column];
  }

  plus(other: Symmetric, factor = 1): Symmetric {
    return new Symmetric(this.size, addScaled(this.values.slice(), other.values, factor));
  }

  /** In place. */
  addDiagonal(amountOf: (index: number) => number): this {
    for (let index = 0; index < this.size; index++) this.values[index * (this.size + 1)] += amountOf(index);
    return this;
  }

  /** In place. */
  addOuter(vector: ArrayLike<number>, factor: number): this {
    const { size, values } = this;
    for (let row = 0; row < size; row++) {
      const scale = factor * vector[row];
      if (scale === 0) continue;
      for (let column = 0, at = row * size; column < size; column++, at++) values[at] += scale * vector[column];
    }
    return this;
  }

  /** Only these rows and columns. */
  of(indices: readonly number[]): Symmetric {
    const picked = new Symmetric(indices.length);
    let at = 0;
    for (const row of indices)
      for (const column of indices) picked.values[at++] = this.values[row * this.size + column];
    return picked;
  }

  copy(): Symmetric {
    return new Symmetric(this.size, this.values.slice());
  }

  /** M v */
  times(vector: ArrayLike<number>, product: Float64Array = new Float64Array(this.size)): Float64Array {
    for (let row = 0; row < this.size; row++) product[row] = dot(vector, this.values, row * this.size);
    return product;
  }

  /** v′ M v */
  along(vector: ArrayLike<number>): number {
    return dot(vector, this.times(vector));
  }

  /** It must be positive definite. */
  cholesky(): Cholesky {
    if (!room || room.doubles.length < this.values.length) {
      const arena = new Arena();
      room = { kernels: featureKernels(arena), doubles: arena.doubles(2 * this.values.length) };
    }
    room.doubles.set(this.values);
    room.kernels.factorise(room.doubles.byteOffset, this.size);
    return new Cholesky(this.size, room.doubles.slice(0, this.values.length));
  }
}

/** M = L L′, with L in the lower triangle. */
export class Cholesky {
  constructor(
    private readonly size: number,
    private readonly lower: Float64Array,
  ) {}

  /** M⁻¹ v */
  solve(vector: ArrayLike<number>): Float64Array {
    const { size, lower } = this;
    const result = Float64Array.from(vector);
    for (let row = 0; row < size; row++) {
      let rest = result[row];
      for (let column = 0; column < row; column++) rest -= lower[row * size + column] * result[column];
      result[row] = rest / lower[row * (size + 1)];
    }
    for (let row = size - 1; row >= 0; row--) {
      const value = result[row] / lower[row * (size + 1)];
      result[row] = value;
      for (let column = 0; column < row; column++) result[column] -= lower[row * size + column] * value;
    }
    return result;
  }

  /** L⁻¹, which gives features of unit variance and no correlation. */
  whitening(): Float32Array {
    const { size, lower } = this;
    const inverse = new Float64Array(size * size);
    for (let row = 0; row < size; row++) {
      const own = row * size;
      inverse[own + row] = 1 / lower[own + row];
      for (let earlier = 0; earlier < row; earlier++) {
        const factor = lower[own + earlier] / lower[own + row];
        for (let column = 0; column <= earlier; column++)
          inverse[own + column] -= factor * inverse[earlier * size + column];
      }
    }
    return Float32Array.from(inverse);
  }

  inverse(): Float32Array {
    const whitening = { values: this.whitening(), rows: this.size, columns: this.size };
    return matrixProduct({ ...whitening, transposed: true }, whitening).slice();
  }
}

/** Linear discriminant analysis: for each mean, the weights of its log-likelihood and then the constant. */
export function discriminants(means: readonly Vector[], covariance: Symmetric): number[][] {
  const factor = covariance.cholesky();
  const centre = meanOf(means);
  return means.map((own) => {
    const weights = factor.solve(difference(own, centre));
    return [...weights, -(dot(weights, own) + dot(weights, centre)) / 2];
  });
}

/** Applies rows of weights, each with a constant at its end. */
export function affine(rows: Float32Array, features: ArrayLike<number>): Float32Array {
  const stride = features.length + 1;
  return new Float32Array(rows.length / stride).map(
    (_, row) => dot(features, rows, row * stride) + rows[(row + 1) * stride - 1],
  );
}

/** A matrix that lies where the SIMD kernel can apply it. */
export class Transform {
  private readonly kernels: FeatureKernels;
  private readonly matrix: Float32Array;
  private readonly widths: Int32Array;
  private readonly input: Float32Array;
  private readonly output: Float32Array;

  constructor(rows: readonly ArrayLike<number>[], arena: Arena) {
    const groups = batches(rows, ROWS_A_GROUP);
    const usedIn = (row: ArrayLike<number>): number => Array.from(row).findLastIndex((weight) => weight !== 0) + 1;
    const quads = groups.map((group) => Math.ceil(Math.max(...group.map(usedIn)) / 4));
    this.kernels = featureKernels(arena);
    this.input = arena.floats(rows[0].length + 3);
    this.output = arena.floats(ROWS_A_GROUP * groups.length).subarray(0, rows.length);
    this.widths = arena.integers(groups.length);
    this.widths.set(quads.map((count) => 16 * count));
    this.matrix = arena.floats(4 * ROWS_A_GROUP * sum(quads));
    let first = 0;
    for (const [index, group] of groups.entries()) {
      const columns = Math.min(4 * quads[index], rows[0].length);
      for (const [place, row] of group.entries())
        for (let at = 0; at < columns; at++)
          this.matrix[first + 4 * (ROWS_A_GROUP * (at >> 2) + place) + (at & 3)] = row[at];
      first += 4 * ROWS_A_GROUP * quads[index];
    }
  }

  /** The next call overwrites the result. */
  apply(vector: Vector): Float32Array {
    const { matrix, widths, input, output } = this;
    input.set(vector);
    this.kernels.transform(matrix.byteOffset, widths.length, widths.byteOffset, input.byteOffset, output.byteOffset);
    return output;
  }
}
