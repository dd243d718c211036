import { normalQuantile } from "./quantiles.js";

/**
 * The chances that a good build is held back somewhere by one kind of test, and that it fails by one. They are bounds
 * that hold if the model errs as it did on held-out layers. There are about ten kinds of test.
 */
const DOUBT_CHANCE = 0.004;
const FAIL_CHANCE = 2e-4;
/** Even a short plan is budgeted as so many layers, or each of them would be doubted lightly. */
const FEWEST_LAYERS = 20;

/** How rare something must be to count against a layer, given how many layers have the chance to show it. */
export interface Rarity {
  /** The negative logarithm of the chance. */
  surprise: number;
  /** The same as a number of standard deviations, either way. */
  deviations: number;
}

/** False alarms are budgeted for a whole plan. */
export interface Budget {
  doubt: Rarity;
  fail: Rarity;
  /** How many layers a lasting fault can have to show itself. */
  layers: number;
  /** How many deviations the noisiest of all runs of so many layers usually lies out. */
  worstOf(span: number): number;
}

/** `share` is that of a build's false alarms which these layers may have. */
export function budgetOf(layers: number, share = 1): Budget {
  const chances = Math.max(layers, FEWEST_LAYERS) / share;
  const rarity = (overall: number): Rarity => ({
    surprise: -Math.log(overall / chances),
    deviations: -normalQuantile(overall / chances / 2),
  });
  const worstOf = (span: number): number => Math.sqrt(2 * Math.log(Math.max(chances / span, 1)));
  return { doubt: rarity(DOUBT_CHANCE), fail: rarity(FAIL_CHANCE), layers, worstOf };
}
