import { InputError } from "../../base/errors.js";
import { type Forest, NODE_FIELDS } from "./forest.js";

function treeFault({ width, starts, left, feature }: Forest, tree: number): string | undefined {
  const root = starts[tree];
  const size = starts[tree + 1] - root;
  if (size < 1 || root + size > left.length) return "has no place among the nodes";
  const parents = new Int32Array(size);
  for (let node = 0; node < size; node++) {
    if (feature[root + node] < 0 || feature[root + node] >= width) return "tests a feature that does not exist";
    const child = left[root + node];
    if (child === 0) continue;
    // As children follow their parent, every walk ends.
    if (child <= node || child + 1 >= size) return "has a branch that leads back, or out of the tree";
    parents[child]++;
    parents[child + 1]++;
  }
  return parents.subarray(1).every((count) => count === 1) ? undefined : "has a node with no parent or with several";
}

function forestFault(forest: Forest): string | undefined {
  const { width, classes, starts, left, feature, value, gain, cover } = forest;
  const floats = [value, gain, cover];
  const typed =
    [starts, left, feature].every((array) => array instanceof Int32Array) &&
    floats.every((array) => array instanceof Float32Array);
  if (!typed) return "a tensor of the trees is missing or of the wrong type";
  if (!Number.isInteger(width) || width < 1) return `the trees take ${width} features`;
  const trees = starts.length - 1;
  if (!Number.isInteger(classes) || classes < 2 || trees < 1 || trees % classes !== 0) {
    return `${trees} trees do not make whole rounds for ${classes} classes`;
  }
  if (starts[0] !== 0 || NODE_FIELDS.some((field) => forest[field].length !== starts[trees])) {
    return "the tensors of the trees differ in length";
  }
  if (!floats.every((array) => array.every(Number.isFinite))) return "the trees hold a number that is not finite";
  for (let tree = 0; tree < trees; tree++) {
    const fault = treeFault(forest, tree);
    if (fault) return `tree ${tree} ${fault}`;
  }
  return undefined;
}

/** Refuses a forest, read from the file at `path`, that would send a walk astray. */
export function checkForest(forest: Forest, path: string): void {
  const fault = forestFault(forest);
  if (fault) throw new InputError(`${path} is damaged: ${fault}.\nCopy the model again, or train it again.`);
}
