import { InputError } from "../../base/errors.js";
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

interface Rule {
  /** The paper's value, or XGBoost's where the paper gives none. */
  standard: number;
  least: number;
  most: number;
  whole?: true;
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
    const { standard, least, most, whole } = RULES[name];
    const value = given[name] ?? standard;
    if (!(whole ? Number.isInteger : Number.isFinite)(value) || value < least || value > most) {
      const kind = whole ? "a whole number" : "a number";
      throw new InputError(`The trees' ${name} is ${value}, but it must be ${kind} from ${least} to ${most}.`);
    }
    parameters[name] = value;
  }
  return parameters;
}
