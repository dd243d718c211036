import { normalQuantile } from "./normal.js";
import { BUDGET } from "./priors.js";

/** How rare something must be to count against a layer, given how many layers and tests have the chance to show it. */
export interface Rarity {
  /** The negative logarithm of the chance. */
  surprise: number;
  /** The same as a number of standard deviations, one way. */
  deviations: number;
}

export interface Budget {
  doubt: Rarity;
  /** For a layer that differs from its neighbours, and for a stretch that is there in layer after layer. */
  likely: Rarity;
  fail: Rarity;
  /** For a layer that rests on a reference, where few other tests run. */
  reference: Rarity;
  /** Of the plan. */
  layers: number;
}

/**
 * Ten detectors look in a layer, and ten over layers. Five of those sum all their scores too, and six run while it is
 * printed. The layer as a whole is tested either way, alone and in ranges, and for its misfit.
 */
const TESTS = { doubt: 10 + 8 + 5 + 6 + 5, likely: 4, fail: 4, reference: 2 };
/** The likeliest faults are one wrong layer, and a small part that is wrong in each. Their tests, either way, get this share. */
const SHARE_OF_LIKELY = 1 / 3;

/** Divides the budget for good builds evenly among the layers of all `parts`, and then among the tests of each. */
export function budgetOf(layers: number, parts = 1): Budget {
  const chances = Math.max(layers, BUDGET.fewestLayers) * parts;
  const rarity = (chance: number): Rarity => ({
    surprise: -Math.log(chance / chances),
    deviations: -normalQuantile(chance / chances),
  });
  const doubts = BUDGET.goodBuildHeld - BUDGET.goodBuildFailed;
  return {
    doubt: rarity(((1 - SHARE_OF_LIKELY) * doubts) / TESTS.doubt),
    likely: rarity((SHARE_OF_LIKELY * doubts) / TESTS.likely),
    fail: rarity(BUDGET.goodBuildFailed / TESTS.fail),
    reference: rarity(doubts / TESTS.reference),
    layers,
  };
}
