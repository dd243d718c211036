import { checkNumber, type NumberRule } from "../base/check-number.js";
import { InputError } from "../base/errors.js";
import { listOf } from "../base/wording.js";
import { type PlatePart, SHAPES } from "./geometry.js";

const MOST_PARTS = 1000;

export const PART_NUMBERS = {
  size: { least: 0.1, most: 300 },
  top: { least: 0.1, most: 300 },
  x: { least: -500, most: 500 },
  y: { least: -500, most: 500 },
  hatch: { least: 0.01, most: 300 },
  contours: { least: 0, most: 20, whole: true },
  core: { least: 1, most: 100, whole: true },
  crossing: { least: 0, most: 1, whole: true },
  speed: { least: 10, most: 20_000 },
  power: { least: 0, most: 10 },
} satisfies Partial<Record<keyof PlatePart, NumberRule>>;

export function checkPartName(name: string, names: readonly string[]): void {
  if (names.includes(name)) return;
  const others = names.length > 0 ? `The parts are ${listOf(names)}.` : "Give --plate, --part or --scan.";
  throw new InputError(`There is no part "${name}".\n${others}`);
}

export function checkPlate(plate: readonly PlatePart[], names: readonly string[], hasScan: boolean): void {
  checkNumber("The number of parts", plate.length, { least: 0, most: MOST_PARTS });
  for (const part of plate) {
    const { name, shape } = part;
    if (hasScan) {
      if (shape) throw new InputError(`Part ${name} has a shape, but the scan file gives the shapes.`);
      checkPartName(name, names);
    } else if (!/^[\p{L}\p{N}][\p{L}\p{N}_ .-]{0,39}$/u.test(name)) {
      throw new InputError(`"${name}" cannot name a part.\nUse up to 40 letters, digits, spaces, dots and dashes.`);
    } else if (!shape || !SHAPES.includes(shape)) {
      throw new InputError(`The shape of part ${name} is ${shape ?? "missing"}.\nThe shapes are ${listOf(SHAPES)}.`);
    }
    for (const [key, rule] of Object.entries(PART_NUMBERS)) {
      const value = part[key as keyof typeof PART_NUMBERS];
      if (value !== undefined) checkNumber(`The ${key} of part ${name}`, value, rule);
    }
  }
}
