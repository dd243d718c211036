import { checkNumber, type NumberRule } from "../../base/check-number.js";
import { MOST_BINS } from "./kernels.js";

/** Each means what it does in XGBoost. */
export interface TreeParameters {
  /** Each round adds one tree a class. */
  rounds: number;
  /** The learning rate, `eta`. */
  rate: number;
  depth: number;
  /** The least gain of a split. */
  gamma: number;
  /** The L2 penalty on leaves. */
  lambda: number;
  /** The least sum of Hessians in a leaf. */
  minChildWeight: number;
  /** The most bins of a feature. */
  bins: number;
}

interface Rule extends NumberRule {
  /** The paper's value, or XGBoost's where the paper gives none. */
  standard: number;
}

const RULES: Record<keyof TreeParameters, Rule> = {
  rounds: { standard: 100, least: 1, most: 100_000, whole: true },
  rate: { standard: 0.3, least: 1e-6, most: 1 },
  depth: { standard: 6, least: 1, most: 20, whole: true },
  gamma: { standard: 0.1, least: 0, most: 1e9 },
  lambda: { standard: 1, least: 0, most: 1e9 },
  minChildWeight: { standard: 1, least: 0, most: 1e9 },
  bins: { standard: MOST_BINS, least: 2, most: MOST_BINS, whole: true },
};

/** Checks the parameters that are given, and fills in the rest. */
export function treeParameters(given: Partial<TreeParameters> = {}): TreeParameters {
  const parameters = {} as TreeParameters;
  for (const name of Object.keys(RULES) as (keyof TreeParameters)[]) {
    parameters[name] = checkNumber(`The trees' ${name}`, given[name] ?? RULES[name].standard, RULES[name]);
  }
  return parameters;
}
