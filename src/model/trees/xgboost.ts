import { range } from "../../base/lists.js";
import type { Forest } from "./forest.js";

const FORMAT_VERSION = [2, 0, 0];
const NO_PARENT = 2 ** 31 - 1;

function treeDocument(forest: Forest, tree: number): object {
  const span = [forest.starts[tree], forest.starts[tree + 1]];
  const left = Array.from(forest.left.subarray(...span));
  const value = forest.value.subarray(...span);
  const parents = left.map(() => NO_PARENT);
  for (const [node, child] of left.entries()) if (child > 0) parents.fill(node, child, child + 2);
  const zeros = left.map(() => 0);
  return {
    id: tree,
    tree_param: {
      num_deleted: "0",
      num_feature: String(forest.width),
      num_nodes: String(left.length),
      size_leaf_vector: "1",
    },
    parents,
    left_children: left.map((child) => (child > 0 ? child : -1)),
    right_children: left.map((child) => (child > 0 ? child + 1 : -1)),
    split_indices: Array.from(forest.feature.subarray(...span)),
    split_conditions: value,
    split_type: zeros,
    default_left: zeros,
    base_weights: value.map((weight, node) => (left[node] > 0 ? 0 : weight)),
    loss_changes: forest.gain.subarray(...span),
    sum_hessian: forest.cover.subarray(...span),
    categories: [],
    categories_nodes: [],
    categories_segments: [],
    categories_sizes: [],
  };
}

/** The forest as a model that `xgboost.Booster` and `XGBClassifier` load. */
export function xgboostJson(forest: Forest): string {
  const { width, classes } = forest;
  const trees = range(forest.starts.length - 1);
  const model = {
    gbtree_model_param: { num_parallel_tree: "1", num_trees: String(trees.length) },
    iteration_indptr: range(trees.length / classes + 1).map((round) => round * classes),
    tree_info: trees.map((tree) => tree % classes),
    trees: trees.map((tree) => treeDocument(forest, tree)),
  };
  const learner = {
    attributes: {},
    feature_names: [],
    feature_types: [],
    gradient_booster: { name: "gbtree", model },
    learner_model_param: {
      base_score: "0",
      boost_from_average: "0",
      num_class: String(classes),
      num_feature: String(width),
      num_target: "1",
    },
    objective: { name: "multi:softprob", softmax_multiclass_param: { num_class: String(classes) } },
  };
  // XGBoost refuses a float without a decimal point, which JSON.stringify cannot write. Nine digits keep every bit.
  const withFloatsAsText = (_key: string, value: unknown): unknown =>
    value instanceof Float32Array ? Array.from(value, (float) => float.toExponential(8)) : value;
  return JSON.stringify({ learner, version: FORMAT_VERSION }, withFloatsAsText).replace(/"(-?\d\.\d+e[-+]\d+)"/g, "$1");
}
