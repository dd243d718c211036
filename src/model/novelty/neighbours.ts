import { mean, sum } from "../../base/statistics.js";
import type { Arena } from "../../base/wasm.js";
import { addScaled, difference, dot, meanOf, rowsOf, stacked, Transform } from "../algebra.js";
import type { Neighbours, StoredView } from "./novelty-model.js";
import { viewsOf } from "./views.js";

const NEIGHBOURS = 5;
/** In log power, or in a sensor's usual deviation. A feature that never varied in training must not decide alone. */
const LEAST_DEVIATION = 0.003;
/** Windows that are lifted past 1 keep their order, and stay below those that are far past it by themselves. */
const LIFTED_SLOPE = 0.1;

function standardised({ centre, deviations }: Omit<StoredView, "rows">, row: Float32Array): Float32Array {
  return row.map((value, at) => (value - centre[at]) / deviations[at]);
}

export function storeView(rows: readonly Float32Array[]): StoredView {
  const centre = Float32Array.from(meanOf(rows));
  const variances = new Float64Array(centre.length).fill(LEAST_DEVIATION ** 2);
  for (const row of rows)
    addScaled(
      variances,
      difference(row, centre).map((offset) => offset ** 2),
      1 / rows.length,
    );
  const deviations = Float32Array.from(variances, Math.sqrt);
  return { centre, deviations, rows: stacked(rows.map((row) => standardised({ centre, deviations }, row))) };
}

/** The mean distance to the k nearest neighbours (Angiulli and Pizzuti, 2002), in deviations a feature. */
export function distanceTo(view: StoredView, arena: Arena): (row: Float32Array) => number {
  const rows = rowsOf(view.rows, view.centre.length);
  const products = new Transform(rows, arena);
  const squares = rows.map((row) => dot(row, row));
  return (row) => {
    const own = standardised(view, row);
    const square = dot(own, own);
    const distances = products
      .apply(own)
      .map((product, other) => Math.sqrt(Math.max(square + squares[other] - 2 * product, 0) / own.length));
    return mean(distances.sort().subarray(0, NEIGHBOURS));
  };
}

/** The bands are the keener on a steady change such as another alloy, so what they find unfamiliar is lifted past 1. */
export function noveltyReader(
  { design, views }: Neighbours,
  arena: Arena,
): (window: Float32Array, isUnfamiliar: boolean) => number {
  const measure = viewsOf(design, arena);
  const distances = views.map((view) => distanceTo(view, arena));
  return (window, isUnfamiliar) => {
    const novelty = sum(measure(window).map((row, view) => views[view].weight * distances[view](row)));
    return isUnfamiliar ? Math.max(novelty, 1 + LIFTED_SLOPE * novelty) : novelty;
  };
}
