import { InputError } from "./errors.js";

export interface NumberRule {
  least: number;
  most: number;
  whole?: boolean;
}

/** Refuses an option that lies outside its range. `name` is as the user knows it, such as "--epochs". */
export function checkNumber(name: string, value: number, { least, most, whole }: NumberRule): number {
  if ((whole ? Number.isInteger : Number.isFinite)(value) && value >= least && value <= most) return value;
  throw new InputError(
    `${name} is ${value}, but it must be a ${whole ? "whole " : ""}number from ${least} to ${most}.`,
  );
}
