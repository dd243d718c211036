import { range } from "../../base/lists.js";
import { Arena, instantiate, kernelModule } from "../../base/wasm.js";
import { type BinnedFeatures, binFeatures } from "./bins.js";
import type { Nodes } from "./forest.js";
import { BLOCK, type TreeKernels } from "./kernels.js";
import type { TreeParameters } from "./parameters.js";

/** What one thread needs to grow a tree. Plain numbers are addresses. */
export interface Scratch {
  /** Each row's Hessian and gradient, as integers. */
  pairs: number;
  /** By how much the Hessians and the gradients were multiplied. */
  scales: Float32Array;
  /** Two lists of rows: each level of a tree sorts from one into the other. */
  orders: number[];
  /** One for each level. */
  histograms: number[];
  /** Where the kernels leave a pair, and after it a split's feature and bin. */
  found: Int32Array;
}

/** All that the threads of one fit share. Plain numbers are addresses, unless they say otherwise. */
export interface Workspace {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  parameters: TreeParameters;
  features: BinnedFeatures;
  /** The size of one number for each row, padded to whole vectors. */
  rowBytes: number;
  /** The size of one block's histogram. */
  blockBytes: number;
  labels: number;
  /** 0, 1, 2, … */
  allRows: number;
  /** [classes, rows] */
  scores: number;
  /** [classes, rows] */
  probabilities: number;
  /** Room for each class's tree of the current round. */
  trees: Nodes[];
  /** The number of nodes in each of those. */
  sizes: Int32Array;
  /** One for each thread. */
  scratch: Scratch[];
}

export function makeWorkspace(
  values: Float32Array,
  labels: Int32Array,
  classes: number,
  parameters: TreeParameters,
  threads: number,
): Workspace {
  const arena = new Arena();
  const module = kernelModule("trees");
  const rows = labels.length;
  const width = values.length / rows;
  const features = binFeatures(instantiate<TreeKernels>(module, arena.memory), arena, values, width, parameters.bins);
  const paddedLabels = arena.integers(4 * Math.ceil(rows / 4)).fill(-1);
  paddedLabels.set(labels);
  const allRows = arena.integers(rows);
  for (let row = 0; row < rows; row++) allRows[row] = row;

  const rowBytes = paddedLabels.byteLength;
  const blockBytes = features.bins * BLOCK * 8;
  const mostNodes = 2 * Math.min(2 ** parameters.depth, rows) - 1;
  return {
    module,
    memory: arena.memory,
    parameters,
    features,
    rowBytes,
    blockBytes,
    labels: paddedLabels.byteOffset,
    allRows: allRows.byteOffset,
    scores: arena.reserve(classes * rowBytes),
    probabilities: arena.reserve(classes * rowBytes),
    trees: range(classes).map(() => ({
      left: arena.integers(mostNodes),
      feature: arena.integers(mostNodes),
      value: arena.floats(mostNodes),
      gain: arena.floats(mostNodes),
      cover: arena.floats(mostNodes),
    })),
    sizes: arena.integers(classes),
    scratch: range(threads).map(() => ({
      pairs: arena.reserve(2 * rowBytes),
      scales: arena.floats(2),
      orders: [arena.reserve(rowBytes), arena.reserve(rowBytes)],
      histograms: range(parameters.depth).map(() => arena.reserve(Math.ceil(width / BLOCK) * blockBytes)),
      found: arena.integers(8),
    })),
  };
}
