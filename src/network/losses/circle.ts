import { matrixProduct } from "../matrix-product.js";
import type { LossResult } from "./result.js";

/**
 * Circle loss (Sun et al., 2020) on the cosine similarities s of all distinct pairs of the batch, pooled:
 * softplus(logsumexp over negatives of γ·αn·(s − m) + logsumexp over positives of −γ·αp·(s − 1 + m)),
 * where αn = max(s + m, 0) and αp = max(1 + m − s, 0) carry no gradient. It is 0 without both kinds of pair.
 */
export function circleLoss(
  embeddings: Float32Array,
  labels: ArrayLike<number>,
  { margin, scale }: { margin: number; scale: number },
): LossResult {
  const rows = labels.length;
  const points = { values: embeddings, rows, columns: embeddings.length / rows };
  const pairs = matrixProduct(points, { ...points, transposed: true }).slice();
  // Index 0 is for negative pairs and 1 for positive ones. Each pair's logit waits across the diagonal from its slope.
  const highest = Float64Array.of(Number.NEGATIVE_INFINITY, Number.NEGATIVE_INFINITY);
  for (let row = 0; row < rows; row++) {
    pairs[row * rows + row] = 0;
    for (let other = 0; other < row; other++) {
      const positive = Number(labels[row] === labels[other]);
      const similarity = pairs[row * rows + other];
      const slope = positive ? -scale * Math.max(1 + margin - similarity, 0) : scale * Math.max(similarity + margin, 0);
      const logit = slope * (similarity - (positive ? 1 - margin : margin));
      pairs[row * rows + other] = slope;
      pairs[other * rows + row] = logit;
      if (logit > highest[positive]) highest[positive] = logit;
    }
  }
  if (highest.includes(Number.NEGATIVE_INFINITY)) return { loss: 0, gradient: new Float32Array(embeddings.length) };

  const sums = new Float64Array(2);
  for (let row = 0; row < rows; row++) {
    for (let other = 0; other < row; other++) {
      const positive = Number(labels[row] === labels[other]);
      const below = pairs[other * rows + row] - highest[positive];
      // Shares this small change nothing, and would slow the product down as denormal numbers.
      const share = below < -40 ? 0 : Math.exp(below);
      sums[positive] += share;
      pairs[row * rows + other] *= share;
    }
  }
  const pooled = highest[0] + Math.log(sums[0]) + highest[1] + Math.log(sums[1]);
  const factors = sums.map((sum) => 1 / (1 + Math.exp(-pooled)) / sum);
  for (let row = 0; row < rows; row++) {
    for (let other = 0; other < row; other++) {
      pairs[row * rows + other] *= factors[Number(labels[row] === labels[other])];
      pairs[other * rows + row] = pairs[row * rows + other];
    }
  }
  return {
    loss: Math.max(pooled, 0) + Math.log1p(Math.exp(-Math.abs(pooled))),
    gradient: matrixProduct({ values: pairs, rows, columns: rows }, points).slice(),
  };
}
