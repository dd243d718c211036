// A histogram is [blocks, bins, 16] pairs. The block of 16 features is what fits the first-level cache.
const BLOCK: usize = 16;
const PAIR: usize = 8;
const BIN: usize = BLOCK * PAIR;

function addPair(histogram: usize, rowBins: usize, feature: usize, pair: i64): void {
  const cell = histogram + usize(load<u8>(rowBins + feature)) * BIN + feature * PAIR;
  store<i64>(cell, load<i64>(cell) + pair);
}

function addToFour(histogram: usize, rowBins: usize, first: usize, pair: i64): void {
  addPair(histogram, rowBins, first, pair);
  addPair(histogram, rowBins, first + 1, pair);
  addPair(histogram, rowBins, first + 2, pair);
  addPair(histogram, rowBins, first + 3, pair);
}

/** One block's histogram of `count` `rows`. `byRow` is that block's bins, [rows, 16]. */
export function buildHistogram(
  rows: usize,
  count: usize,
  byRow: usize,
  pairs: usize,
  bins: usize,
  histogram: usize,
): void {
  memory.fill(histogram, 0, bins * BIN);
  for (let at = rows, end = rows + count * 4; at < end; at += 4) {
    const row = load<usize>(at);
    const pair = load<i64>(pairs + row * PAIR);
    const rowBins = byRow + row * BLOCK;
    inline.always(addToFour(histogram, rowBins, 0, pair));
    inline.always(addToFour(histogram, rowBins, 4, pair));
    inline.always(addToFour(histogram, rowBins, 8, pair));
    inline.always(addToFour(histogram, rowBins, 12, pair));
  }
}

/** Leaves in `parent` the histogram of the sibling of `child`. */
export function subtractHistogram(parent: usize, child: usize, bytes: usize): void {
  for (const end = parent + bytes; parent < end; parent += 32, child += 32) {
    v128.store(parent, i32x4.sub(v128.load(parent), v128.load(child)));
    v128.store(parent, i32x4.sub(v128.load(parent, 16), v128.load(child, 16)), 16);
  }
}

/** G² / (H + λ) */
function similarity(hessian: v128, gradient: v128, lambda: v128): v128 {
  const sum = f32x4.convert_i32x4_s(gradient);
  return f32x4.div(f32x4.mul(sum, sum), f32x4.add(f32x4.convert_i32x4_s(hessian), lambda));
}

function firstCell(histogram: usize, bins: usize, feature: usize): usize {
  return histogram + (feature / BLOCK) * bins * BIN + (feature % BLOCK) * PAIR;
}

/**
 * Finds the split of most gain that leaves each side a Hessian above `tooLight`, trying four features at once. Of equals
 * it takes the first feature and bin, as XGBoost does. `lambda` is in the units of the pairs. Returns whether there is
 * one; `split` [8] then starts with the left side's pair, the feature and the last bin of the left side.
 */
export function bestSplit(
  histogram: usize,
  width: usize,
  bins: usize,
  hessian: i32,
  gradient: i32,
  lambda: f32,
  tooLight: i32,
  split: usize,
): bool {
  const hessians = i32x4.splat(hessian);
  const gradients = i32x4.splat(gradient);
  const lambdas = f32x4.splat(lambda);
  const limit = i32x4.splat(tooLight);
  let best: f32 = 0;
  let bestFeature: usize = 0;
  let bestCell: usize = 0;
  for (let first: usize = 0; first < width; first += 4) {
    let leftHessian = i32x4.splat(0);
    let leftGradient = leftHessian;
    let highest = leftHessian;
    let highestCell = leftHessian;
    for (let cell = firstCell(histogram, bins, first), end = cell + bins * BIN; cell < end; cell += BIN) {
      const low = v128.load(cell);
      const high = v128.load(cell, 16);
      leftHessian = i32x4.add(leftHessian, i32x4.shuffle(low, high, 0, 2, 4, 6));
      leftGradient = i32x4.add(leftGradient, i32x4.shuffle(low, high, 1, 3, 5, 7));
      const rightHessian = i32x4.sub(hessians, leftHessian);
      const right = similarity(rightHessian, i32x4.sub(gradients, leftGradient), lambdas);
      const allowed = i32x4.gt_s(i32x4.min_s(leftHessian, rightHessian), limit);
      // Floats that are not negative order as integers do, and cells only rise.
      const score = v128.and(f32x4.add(similarity(leftHessian, leftGradient, lambdas), right), allowed);
      highestCell = i32x4.max_u(highestCell, v128.and(i32x4.gt_s(score, highest), i32x4.splat(i32(cell))));
      highest = i32x4.max_s(highest, score);
    }
    v128.store(split, highest);
    v128.store(split, highestCell, 16);
    for (let lane: usize = 0; lane < 4; lane++) {
      if (load<f32>(split + lane * 4) <= best) continue;
      best = load<f32>(split + lane * 4);
      bestFeature = first + lane;
      bestCell = load<usize>(split + lane * 4, 16) + lane * PAIR;
    }
  }
  if (best === 0) return false;

  const start = firstCell(histogram, bins, bestFeature);
  let left: i64 = 0;
  for (let cell = start; cell <= bestCell; cell += BIN) left += load<i64>(cell);
  store<i64>(split, left);
  store<usize>(split, bestFeature, 8);
  store<usize>(split, (bestCell - start) / BIN, 12);
  return true;
}
