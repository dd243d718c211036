import type { Arena } from "../../base/wasm.js";
import { BLOCK, MOST_BINS, type TreeKernels } from "./kernels.js";

/** Features as the numbers of their bins, in shared memory. */
export interface BinnedFeatures {
  rows: number;
  width: number;
  /** The most that any feature has. */
  bins: number;
  /** The least value of each bin but the first, [width, 256], padded with infinity. */
  cuts: Float32Array;
  /** [width, rows] */
  byColumn: Uint8Array;
  /** [blocks, rows, 16] */
  byRow: Uint8Array;
}

/** A bin for each value where there are few enough; otherwise bins of equal counts. */
function cutsOf(sorted: Float32Array, bins: number): number[] {
  const distinct: number[] = [];
  for (let row = 1; row < sorted.length && distinct.length < bins; row++) {
    if (sorted[row] > sorted[row - 1]) distinct.push(sorted[row]);
  }
  if (distinct.length < bins) return distinct;

  const cuts: number[] = [];
  for (let row = 0; cuts.length < bins - 1; ) {
    // Sharing out only the rows that are left keeps a common value from using up the bins.
    row += Math.ceil((sorted.length - row) / (bins - cuts.length));
    while (row < sorted.length && sorted[row] === sorted[row - 1]) row++;
    if (row >= sorted.length) break;
    cuts.push(sorted[row]);
  }
  return cuts;
}

/** `features` are finite, [rows, width]. */
export function binFeatures(
  kernels: TreeKernels,
  arena: Arena,
  features: Float32Array,
  width: number,
  mostBins: number,
): BinnedFeatures {
  const rows = features.length / width;
  const cuts = arena.floats(width * MOST_BINS).fill(Number.POSITIVE_INFINITY);
  const byColumn = arena.bytes(width * rows);
  const byRow = arena.bytes(Math.ceil(width / BLOCK) * rows * BLOCK);
  const [column, sorted, spare] = [arena.floats(rows), arena.floats(rows), arena.floats(rows)];
  const counts = arena.integers(256);
  let bins = 1;
  for (let feature = 0; feature < width; feature++) {
    for (let row = 0; row < rows; row++) column[row] = features[row * width + feature];
    kernels.sortColumn(column.byteOffset, rows, sorted.byteOffset, spare.byteOffset, counts.byteOffset);
    const featureCuts = cutsOf(sorted, mostBins);
    cuts.set(featureCuts, feature * MOST_BINS);
    bins = Math.max(bins, featureCuts.length + 1);
    const inBlock = feature % BLOCK;
    kernels.assignBins(
      column.byteOffset,
      rows,
      cuts.byteOffset + 4 * feature * MOST_BINS,
      byColumn.byteOffset + feature * rows,
      byRow.byteOffset + (feature - inBlock) * rows + inBlock,
    );
  }
  return { rows, width, bins, cuts, byColumn, byRow };
}
