import { CholeskyDecomposition, Matrix, solve } from "ml-matrix";
import { batches, groupBy, range } from "../../base/lists.js";
import { mean } from "../../base/statistics.js";
import type { Grade } from "../../dataset/dataset.js";
import { matrixProduct } from "../../network/matrix-product.js";
import { dot, gainDirection } from "./familiarity.js";
import type { Familiarity } from "./fusion-model.js";

/** Features of training windows. `independent` is how many windows they are worth, as crops may overlap. */
interface Examples {
  rows: Float32Array[];
  grades: number[];
  independent: number;
}

/** The least shrinkage towards the diagonal. Estimating it from a few windows a grade fails badly, so it has a floor. */
const LEAST_SHRINKAGE = { spectrum: 0.5, coarse: 0.05 };
/** No feature is taken to be steadier than this, in log power. */
const LEAST_DEVIATION = 0.02;
/** A sensor's gain may wander by 2.5 % between builds, which is twice that in log power. */
export const GAIN_DEVIATION = 0.05;
/** The ridge's least shrinkage. Single bins tell grades apart by detail that says little of the grades between. */
const RIDGE_SHRINKAGE = { spectrum: 2, coarse: 0.02 };

/** The mean row of each grade. */
export function gradeMeans({ rows, grades }: Pick<Examples, "rows" | "grades">, gradeCount: number): Float64Array[] {
  const members = groupBy(rows.keys(), (row) => grades[row]);
  return range(gradeCount).map((grade) => {
    const own = members.get(grade) ?? [];
    const centre = new Float64Array(rows[0].length);
    for (const row of own)
      for (let column = 0; column < centre.length; column++) centre[column] += rows[row][column] / own.length;
    return centre;
  });
}

/** The covariance within grades. */
function scatterOf({ rows, grades }: Pick<Examples, "rows" | "grades">, means: readonly Float64Array[]): Matrix {
  const width = rows[0].length;
  const total = new Float64Array(width * width);
  for (const part of batches(range(rows.length), 256)) {
    const values = new Float32Array(part.length * width);
    for (const [place, row] of part.entries()) {
      for (let column = 0; column < width; column++)
        values[place * width + column] = rows[row][column] - means[grades[row]][column];
    }
    const residuals = { values, rows: part.length, columns: width };
    const product = matrixProduct({ ...residuals, transposed: true }, residuals);
    for (let at = 0; at < total.length; at++) total[at] += product[at];
  }
  return Matrix.from1DArray(width, width, total).div(Math.max(rows.length - means.length, 1));
}

/** Adds to each feature's variance its own multiple of that variance. */
function shrunk(covariance: Matrix, shrinkage: readonly number[]): Matrix {
  const added = covariance.diag().map((variance, index) => variance * shrinkage[index] + LEAST_DEVIATION ** 2);
  return Matrix.diag(added).add(covariance);
}

/** The shrinkage of `width` features of one kind: the fewer the windows for each, the more. */
function shrinkageFor(width: number, independent: number, least: number): number[] {
  return new Array(width).fill(Math.max(least, width / (8 * independent)));
}

/**
 * Shrinkage LDA for the grades and, where they have numbers, ridge regression on those: `Experts.linear`.
 * The first `spectral` features are single bins.
 */
export function fitLinear(examples: Examples, grades: readonly Grade[], spectral: number): Float32Array {
  const { rows: all, independent } = examples;
  const solverOf = (covariance: Matrix, least: typeof LEAST_SHRINKAGE): CholeskyDecomposition =>
    new CholeskyDecomposition(
      shrunk(covariance, [
        ...shrinkageFor(spectral, independent, least.spectrum),
        ...shrinkageFor(all[0].length - spectral, independent, least.coarse),
      ]),
    );
  const means = gradeMeans(examples, grades.length);
  const within = scatterOf(examples, means);
  const centre = new Matrix(means).mean("column");
  const offsets = new Matrix(means).subRowVector(centre).transpose();
  const weights = solverOf(within, LEAST_SHRINKAGE).solve(offsets);
  const rows = means.map((own, grade) => {
    const row = weights.getColumn(grade);
    return [...row, -(dot(row, own) + dot(row, centre)) / 2];
  });

  let ridge = centre.map(() => 0);
  if (grades[0].value !== null) {
    const values = grades.map(({ value }) => value ?? 0);
    const total = offsets.mmul(offsets.transpose()).div(grades.length).add(within);
    const covariances = offsets.mmul(Matrix.columnVector(values).sub(mean(values)));
    ridge = solverOf(total, RIDGE_SHRINKAGE).solve(covariances).getColumn(0);
  }
  return Float32Array.from([...rows, [...ridge, -dot(ridge, centre)]].flat());
}

/** Generalised least squares for each grade's gains, by the grade's own covariance as far as its windows give one. */
function fitGainReaders(
  examples: Examples,
  means: readonly Float64Array[],
  pooled: Matrix,
  { directions, wander }: Record<"directions" | "wander", Matrix>,
): Float32Array {
  const readers = means.flatMap((centre, grade) => {
    const rows = examples.rows.filter((_, row) => examples.grades[row] === grade);
    const windows = (examples.independent * rows.length) / examples.rows.length;
    const trust = windows / (windows + 2 * pooled.rows);
    const own = rows.length > 1 ? scatterOf({ rows, grades: rows.map(() => 0) }, [centre]) : pooled;
    const covariance = shrunk(
      Matrix.mul(own, trust).add(Matrix.mul(pooled, 1 - trust)),
      new Array(pooled.rows).fill(LEAST_SHRINKAGE.coarse),
    );
    const weighted = new CholeskyDecomposition(covariance.add(wander)).solve(directions).transpose();
    return solve(weighted.mmul(directions), weighted).to1DArray();
  });
  return Float32Array.from(readers);
}

/** `wanders` is the variance that each feature may gain between builds. */
export function fitFamiliarity(
  examples: Examples,
  gradeCount: number,
  sensors: number,
  wanders: number[],
): Familiarity {
  const wander = Matrix.diag(wanders);
  const means = gradeMeans(examples, gradeCount);
  const width = wanders.length;
  const pooled = shrunk(scatterOf(examples, means), shrinkageFor(width, examples.independent, LEAST_SHRINKAGE.coarse));
  const directions = new Matrix(range(sensors).map((sensor) => gainDirection(width, sensors, sensor))).transpose();
  const covariance = directions
    .mmul(directions.transpose())
    .mul(GAIN_DEVIATION ** 2)
    .add(pooled)
    .add(wander);
  const whitening = solve(new CholeskyDecomposition(covariance).lowerTriangularMatrix, Matrix.eye(width));
  return {
    means: Float32Array.from(means.flatMap((own) => [...own])),
    deviations: Float32Array.from(covariance.diag(), Math.sqrt),
    whitening: Float32Array.from(whitening.to1DArray()),
    gainReaders: fitGainReaders(examples, means, pooled, { directions, wander }),
  };
}
