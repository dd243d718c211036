import type { TaskMaker } from "../../base/thread-pool.js";
import { instantiate } from "../../base/wasm.js";
import { BLOCK, MOST_BINS, type TreeKernels } from "./kernels.js";
import type { Scratch, Workspace } from "./workspace.js";

/** XGBoost takes a smaller gain for rounding error. */
const LEAST_GAIN = 1e-6;

/** Hessians and gradients of some rows, added up in the integer units of the tree. */
interface Sums {
  hessian: number;
  gradient: number;
}

/** A node that is still to be split or made a leaf. Its rows are `count` entries of its level's list, from `first`. */
interface Bud extends Sums {
  node: number;
  depth: number;
  first: number;
  count: number;
}

/** Grows trees depth first, which needs only one histogram a level and keeps it in the cache. */
class Grower {
  private label = 0;
  private size = 0;
  private hessianScale = 1;
  private gradientScale = 1;
  private leastHessian = 1;

  constructor(
    private readonly kernels: TreeKernels,
    private readonly space: Workspace,
    private readonly scratch: Scratch,
  ) {}

  /** Fits the class's next tree to the current probabilities, and adds it to the class's scores. */
  growTree(label: number): void {
    const { rowBytes, labels, features, parameters, sizes } = this.space;
    const { pairs, scales, found, histograms } = this.scratch;
    const probabilities = this.space.probabilities + label * rowBytes;
    this.kernels.gradientPairs(probabilities, labels, rowBytes, label, pairs, found.byteOffset, scales.byteOffset);
    this.label = label;
    this.size = 1;
    this.hessianScale = scales[0];
    this.gradientScale = scales[1];
    this.leastHessian = Math.max(Math.ceil(parameters.minChildWeight * this.hessianScale), 1);

    const root = { node: 0, depth: 0, first: 0, count: features.rows, hessian: found[0], gradient: found[1] };
    if (this.maySplit(root)) this.buildHistogram(root, histograms[0]);
    this.grow(root, histograms[0]);
    sizes[label] = this.size;
  }

  /** `histogram` is the bud's own if it may split, and is used up. */
  private grow(bud: Bud, histogram: number): void {
    const children = this.maySplit(bud) && this.split(bud, histogram);
    if (!children) {
      this.makeLeaf(bud);
      return;
    }
    // Only the smaller child's rows are read: the larger child is what they leave of the parent.
    const [left, right] = children;
    const smaller = left.count <= right.count ? left : right;
    const larger = smaller === left ? right : left;
    const spare = this.scratch.histograms[smaller.depth];
    if (this.maySplit(smaller) || this.maySplit(larger)) this.buildHistogram(smaller, spare);
    if (this.maySplit(larger)) {
      const { features, blockBytes } = this.space;
      this.kernels.subtractHistogram(histogram, spare, Math.ceil(features.width / BLOCK) * blockBytes);
    }
    this.grow(larger, histogram);
    this.grow(smaller, spare);
  }

  private maySplit({ depth, count, hessian }: Bud): boolean {
    return depth < this.space.parameters.depth && count > 1 && hessian >= 2 * this.leastHessian;
  }

  private rowsAt(depth: number, first: number): number {
    return (depth === 0 ? this.space.allRows : this.scratch.orders[depth % 2]) + 4 * first;
  }

  private buildHistogram({ depth, first, count }: Bud, histogram: number): void {
    const { rows, width, bins, byRow } = this.space.features;
    for (let block = 0; block * BLOCK < width; block++) {
      const blockBins = byRow.byteOffset + block * rows * BLOCK;
      const target = histogram + block * this.space.blockBytes;
      this.kernels.buildHistogram(this.rowsAt(depth, first), count, blockBins, this.scratch.pairs, bins, target);
    }
  }

  /** Makes the best split and gives the children, unless it gains too little. */
  private split(bud: Bud, histogram: number): [Bud, Bud] | undefined {
    const { kernels, leastHessian } = this;
    const { rows, width, bins, cuts, byColumn } = this.space.features;
    const { lambda, gamma } = this.space.parameters;
    const { found } = this.scratch;
    const { hessian, gradient, first, count } = bud;
    const penalty = lambda * this.hessianScale;
    if (!kernels.bestSplit(histogram, width, bins, hessian, gradient, penalty, leastHessian - 1, found.byteOffset)) {
      return undefined;
    }
    const leftSums = { hessian: found[0], gradient: found[1] };
    const rightSums = { hessian: hessian - found[0], gradient: gradient - found[1] };
    const gain = this.similarity(leftSums) + this.similarity(rightSums) - this.similarity(bud);
    if (gain <= LEAST_GAIN || gain < gamma) return undefined;

    const feature = found[2];
    const bin = found[3];
    const node = this.size;
    const depth = bud.depth + 1;
    this.size += 2;
    this.write(bud, node, feature, cuts[feature * MOST_BINS + bin], gain);
    const column = byColumn.byteOffset + feature * rows;
    const onLeft = kernels.partition(this.rowsAt(bud.depth, first), count, column, bin, this.rowsAt(depth, first));
    return [
      { node, depth, first, count: onLeft, ...leftSums },
      { node: node + 1, depth, first: first + onLeft, count: count - onLeft, ...rightSums },
    ];
  }

  private makeLeaf(bud: Bud): void {
    const { parameters, scores, rowBytes } = this.space;
    const value = bud.hessian < this.leastHessian ? 0 : parameters.rate * this.weight(bud);
    this.write(bud, 0, 0, value, 0);
    this.kernels.addLeaf(this.rowsAt(bud.depth, bud.first), bud.count, value, scores + this.label * rowBytes);
  }

  /** Newton's step, −G / (H + λ). */
  private weight({ hessian, gradient }: Sums): number {
    return -gradient / this.gradientScale / (hessian / this.hessianScale + this.space.parameters.lambda);
  }

  /** G² / (H + λ) */
  private similarity(sums: Sums): number {
    return (-sums.gradient / this.gradientScale) * this.weight(sums);
  }

  private write({ node, hessian }: Bud, left: number, feature: number, value: number, gain: number): void {
    const tree = this.space.trees[this.label];
    tree.left[node] = left;
    tree.feature[node] = feature;
    tree.value[node] = value;
    tree.gain[node] = gain;
    tree.cover[node] = hessian / this.hessianScale;
  }
}

/** A round is one `softmax`, then one `grow` for each class. A tree is the same whichever thread grows it. */
export const treeTasks: TaskMaker<Workspace, "softmax" | "grow"> = (space, thread) => {
  const kernels = instantiate<TreeKernels>(space.module, space.memory);
  const grower = new Grower(kernels, space, space.scratch[thread]);
  const { scores, labels, rowBytes, trees, probabilities } = space;
  return {
    softmax: () => kernels.softmaxRows(scores, labels, rowBytes, trees.length, probabilities),
    grow: (label) => grower.growTree(label),
  };
};
