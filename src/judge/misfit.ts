// What neither composition nor the sensors explain. A build that differs in ways that can be seen probably differs in
// the one that cannot, so it widens the build's error. Past a limit, it is another material or process.
import { type Misfit, pooledMisfit } from "../model/measurement/evidence.js";
import type { Rarity } from "./budget.js";
import { Z_95 } from "./normal.js";
import { LIMITS, PRIORS } from "./priors.js";

/** The multiple of the usual misfit that a layer surely has. One too small to show its own has that of the `earlier` ones. */
function sureMisfit(own: Misfit | undefined, earlier: readonly Misfit[], { deviations }: Rarity): number {
  const [ratio, variance] = own ?? [0, Infinity];
  const all = own ? [...earlier, own] : earlier;
  if (all.length === 0) return 0;
  const [usual, doubt] = pooledMisfit(all);
  const ofRun = Math.min(usual - deviations * Math.sqrt(doubt), ratio + Z_95 * Math.sqrt(variance));
  return Math.max(ratio - deviations * Math.sqrt(variance), ofRun);
}

export function isForeign(
  own: Misfit | undefined,
  rarity: Rarity,
  earlier: readonly Misfit[] = [],
  limit = LIMITS.misfit,
): boolean {
  return sureMisfit(own, earlier, rarity) > limit;
}

/** The factor on the variance that a build's layers share. */
export function wideningOf(own: Misfit | undefined, earlier: readonly Misfit[], rarity: Rarity): number {
  return 1 + PRIORS.misfitShare * Math.max(sureMisfit(own, earlier, rarity) - 1, 0);
}
