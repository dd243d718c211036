import { sum } from "../../base/statistics.js";

/** One entry a node. A tree's nodes lie together, with the root first and children after their parent. */
export interface Nodes {
  /** The left child, counted from the tree's root; the right child follows it. 0 in a leaf. */
  left: Int32Array;
  /** What the node tests. 0 in a leaf. */
  feature: Int32Array;
  /** Rows below this go left. In a leaf, what it adds to the score of the tree's class. */
  value: Float32Array;
  /** What the split took off the loss, as XGBoost counts it. 0 in a leaf. */
  gain: Float32Array;
  /** The sum of the Hessians of the training rows that came here. */
  cover: Float32Array;
}

/** Gradient-boosted trees. Tree number t scores class t mod `classes`. */
export interface Forest extends Nodes {
  /** Features a row. */
  width: number;
  classes: number;
  /** The root of each tree, and then the number of nodes. */
  starts: Int32Array;
}

export const NODE_FIELDS = ["left", "feature", "value", "gain", "cover"] as const;

/**
 * The mean gain of each feature's splits, as shares that add up to 1: XGBoost's `feature_importances_`.
 * All are 0 where no tree has a split.
 */
export function featureImportance({ width, left, feature, gain }: Forest): Float64Array {
  const gains = new Float64Array(width);
  const splits = new Float64Array(width);
  for (let node = 0; node < left.length; node++) {
    if (left[node] === 0) continue;
    gains[feature[node]] += gain[node];
    splits[feature[node]]++;
  }
  const means = gains.map((total, index) => total / (splits[index] || 1));
  const whole = sum(means) || 1;
  return means.map((mean) => mean / whole);
}
