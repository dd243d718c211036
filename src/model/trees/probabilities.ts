import { softmax } from "../../base/statistics.js";
import { Arena, instantiate, kernelModule } from "../../base/wasm.js";
import type { Forest } from "./forest.js";
import type { TreeKernels } from "./kernels.js";

/** Trees that `scoreRow` walks side by side. */
const GROUP = 8;
/** Words of a node in the kernel's layout. */
const NODE = 4;

/** Gives the probabilities of the row at `start`, which the next call overwrites. */
type RowScorer = (features: Float32Array, start: number) => Float32Array;

const scorers = new WeakMap<Forest, RowScorer>();

/** Lays the forest out as `kernels/trees/walk.ts` describes. */
function rowScorer({ width, classes, starts, left, feature, value }: Forest): RowScorer {
  const arena = new Arena();
  const kernels = instantiate<TreeKernels>(kernelModule("trees"), arena.memory);
  const row = arena.floats(width);
  const scores = arena.floats(classes);
  const words = arena.integers(NODE * (left.length + 1));
  const floats = new Float32Array(words.buffer, words.byteOffset, words.length);
  const addressOf = (node: number): number => words.byteOffset + 4 * NODE * node;
  const place = (node: number, right: number, tested: number, threshold: number, leaf: number): void => {
    words[NODE * node] = addressOf(right);
    words[NODE * node + 1] = row.byteOffset + 4 * tested;
    floats[NODE * node + 2] = threshold;
    floats[NODE * node + 3] = leaf;
  };
  // An empty leaf stands in for the trees that a class's last group lacks.
  const empty = left.length;
  place(empty, empty, 0, Number.NaN, 0);

  const groups = Math.ceil((starts.length - 1) / classes / GROUP);
  const table = arena.integers(classes * groups * (GROUP + 1));
  for (let at = 0; at < table.length; at++) table[at] = at % (GROUP + 1) < GROUP ? addressOf(empty) : 0;
  const depths = new Int32Array(left.length);
  for (let tree = 0; tree < starts.length - 1; tree++) {
    const root = starts[tree];
    const round = Math.floor(tree / classes);
    const group = ((tree % classes) * groups + Math.floor(round / GROUP)) * (GROUP + 1);
    table[group + (round % GROUP)] = addressOf(root);
    for (let node = root; node < starts[tree + 1]; node++) {
      const child = root + left[node];
      if (child === root) place(node, node, 0, Number.NaN, value[node]);
      else {
        place(node, child + 1, feature[node], value[node], 0);
        depths[child] = depths[child + 1] = depths[node] + 1;
      }
      table[group + GROUP] = Math.max(table[group + GROUP], depths[node]);
    }
  }
  return (features, start) => {
    for (let index = 0; index < width; index++) row[index] = features[start + index];
    kernels.scoreRow(table.byteOffset, groups, classes, scores.byteOffset);
    return softmax(scores);
  };
}

/**
 * From `features` [rows, width] to [rows, classes]. The first call lays the forest out for the kernel, so pass the
 * same object each time, unchanged. A forest from a file must have passed `checkForest`.
 */
export function forestProbabilities(forest: Forest, features: Float32Array): Float32Array {
  const { width, classes } = forest;
  const rows = features.length / width;
  if (!Number.isInteger(rows)) throw new RangeError(`${features.length} features do not make rows of ${width}.`);
  const score = scorers.get(forest) ?? rowScorer(forest);
  scorers.set(forest, score);
  const probabilities = new Float32Array(rows * classes);
  for (let row = 0; row < rows; row++) probabilities.set(score(features, row * width), row * classes);
  return probabilities;
}
