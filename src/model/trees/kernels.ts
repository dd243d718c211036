/** Features whose bins lie side by side, and whose histogram is built in one pass. */
export const BLOCK = 16;
/** A bin is one byte. */
export const MOST_BINS = 256;

/** See `kernels/trees`. */
export interface TreeKernels {
  sortColumn(column: number, rows: number, sorted: number, spare: number, counts: number): void;
  assignBins(column: number, rows: number, cuts: number, byColumn: number, byRow: number): void;
  softmaxRows(scores: number, labels: number, bytes: number, classes: number, probabilities: number): void;
  gradientPairs(
    probabilities: number,
    labels: number,
    bytes: number,
    label: number,
    pairs: number,
    total: number,
    scales: number,
  ): void;
  buildHistogram(rows: number, count: number, byRow: number, pairs: number, bins: number, histogram: number): void;
  subtractHistogram(parent: number, child: number, bytes: number): void;
  bestSplit(
    histogram: number,
    width: number,
    bins: number,
    hessian: number,
    gradient: number,
    lambda: number,
    tooLight: number,
    split: number,
  ): 0 | 1;
  partition(rows: number, count: number, bins: number, lastLeft: number, target: number): number;
  scoreRow(table: number, groups: number, classes: number, scores: number): void;
  addLeaf(rows: number, count: number, value: number, scores: number): void;
}
