import { InputError } from "../../base/errors.js";
import { type JobOptions, reportProgress } from "../../base/job.js";
import { ThreadPool, threadCount } from "../../base/thread-pool.js";
import { count } from "../../base/wording.js";
import { type Forest, NODE_FIELDS } from "./forest.js";
import { treeTasks } from "./grow.js";
import { BLOCK } from "./kernels.js";
import { type TreeParameters, treeParameters } from "./parameters.js";
import { makeWorkspace } from "./workspace.js";

export interface TreeOptions extends Partial<TreeParameters>, JobOptions {
  /** The most threads to use. The forest does not depend on it. */
  threads?: number;
}

/** Up to here, rounding in float sums cannot make the integer sums overflow. */
const MOST_ROWS = 10_000_000;
/** Rows × (features + 4 × classes), which keeps a fit within the 4 GB of WebAssembly. */
const MOST_CELLS = 1_000_000_000;
/** Rows × features × trees below which a fit is over before a worker has paid for its start. */
const WORK_FOR_THREADS = 20_000_000;

function checkRows(features: Float32Array, width: number, labels: Int32Array, classes: number): void {
  const rows = labels.length;
  if (!Number.isInteger(width) || width < 1 || features.length !== rows * width) {
    throw new RangeError(`${features.length} features do not make ${rows} rows of ${width}.`);
  }
  if (!Number.isInteger(classes) || classes < 2 || rows === 0) {
    throw new InputError(`Trees need rows and two classes or more, but there are ${rows} rows of ${classes}.`);
  }
  if (rows > MOST_ROWS || rows * (width + 4 * classes) > MOST_CELLS) {
    const size = `${count(rows, "row")} of ${count(width, "feature")} in ${classes} classes`;
    throw new InputError(`${size} are more than the trees can hold.\nTrain on fewer windows.`);
  }
  for (let row = 0; row < rows; row++) {
    if (labels[row] < 0 || labels[row] >= classes) {
      throw new RangeError(`Row ${row} has the label ${labels[row]}, but there are ${classes} classes.`);
    }
    for (let feature = 0; feature < width; feature++) {
      const value = features[row * width + feature];
      if (!Number.isFinite(value)) {
        throw new InputError(`Feature ${feature} of row ${row} is ${value}, but trees need finite numbers.`);
      }
    }
  }
}

/**
 * Gradient boosting as XGBoost does it with `multi:softprob` and `hist`.
 * `features` are [rows, width], and `labels` count the classes from 0.
 */
export async function fitTrees(
  features: Float32Array,
  width: number,
  labels: Int32Array,
  classes: number,
  options: TreeOptions = {},
): Promise<Forest> {
  const parameters = treeParameters(options);
  const { rounds } = parameters;
  checkRows(features, width, labels, classes);
  const work = labels.length * Math.max(width, BLOCK) * classes * rounds;
  const threads = Math.min(threadCount(options.threads), work < WORK_FOR_THREADS ? 1 : classes);
  const space = makeWorkspace(features, labels, classes, parameters, threads);

  const starts = [0];
  const nodes: Record<(typeof NODE_FIELDS)[number], number[]> = {
    left: [],
    feature: [],
    value: [],
    gain: [],
    cover: [],
  };
  const pool = new ThreadPool("trees", treeTasks, space, threads);
  try {
    for (let round = 0; round < rounds; round++) {
      await pool.run("softmax", 1);
      await pool.run("grow", classes);
      for (const [label, tree] of space.trees.entries()) {
        for (const field of NODE_FIELDS) {
          for (let node = 0; node < space.sizes[label]; node++) nodes[field].push(tree[field][node]);
        }
        starts.push(nodes.left.length);
      }
      await reportProgress(options, { stage: "Fitting trees", done: round + 1, total: rounds });
    }
  } finally {
    await pool.close();
  }
  return {
    width,
    classes,
    starts: new Int32Array(starts),
    left: new Int32Array(nodes.left),
    feature: new Int32Array(nodes.feature),
    value: new Float32Array(nodes.value),
    gain: new Float32Array(nodes.gain),
    cover: new Float32Array(nodes.cover),
  };
}
