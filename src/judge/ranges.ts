import type { Rarity } from "./budget.js";
import { sharedDeviation } from "./estimate.js";
import type { EstimatedLayer } from "./pooling.js";
import { BUDGET } from "./priors.js";

/** A range takes in each layer at which it may begin or end with at least this log-likelihood, beside the likeliest. */
const MARGIN = -Math.log(BUDGET.badLayerPassed);

/** The log-likelihood ratio between a layer that lies as far past one `end` of the tolerance as a good one lies before it. */
function scoreOf({ target: { planned, allowed }, estimate }: EstimatedLayer, end: number): number {
  const side = 2 * end - 1;
  const tolerance = side * (allowed[end] - planned[end]);
  if (!(tolerance > 0 && tolerance < Infinity)) return -Infinity;
  const room = Math.max(tolerance - sharedDeviation(estimate), tolerance / 2);
  return (2 * room * side * (estimate.value - allowed[end])) / estimate.noise;
}

/** Page's test over whole layers, for one `end` of the tolerance. It finds the ranges that are off plan. */
export class RangeSearch {
  private height = 0;
  private isOpen = false;

  constructor(private readonly end: number) {}

  /** Takes the last of `layers`. If it lies in a range that is off plan, gives that range so far. */
  add<Layer extends EstimatedLayer>(
    latest: Layer,
    layers: () => readonly Layer[],
    { surprise: limit }: Rarity,
  ): Layer[] | undefined {
    this.height = Math.min(Math.max(this.height + scoreOf(latest, this.end), 0), limit);
    const isOpen = this.height >= limit || (this.isOpen && this.height > limit - MARGIN);
    if (this.isOpen && !isOpen) this.height = 0;
    this.isOpen = isOpen;
    if (!isOpen) return undefined;
    const all = layers();
    let [total, most, from] = [0, -Infinity, all.length - 1];
    for (let at = from; at >= 0 && total > most - limit; at--) {
      total += scoreOf(all[at], this.end);
      most = Math.max(most, total);
      if (total > most - MARGIN) from = at;
    }
    return all.slice(from);
  }
}
