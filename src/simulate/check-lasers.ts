import { checkNumber } from "../base/check-number.js";
import { InputError } from "../base/errors.js";
import { listOf } from "../base/wording.js";
import type { BuildSettings } from "./build.js";
import { checkPartName, PART_NUMBERS } from "./check-plate.js";
import { KINDS } from "./geometry.js";
import { type Laser, NOMINAL } from "./laser.js";

const POWER = { least: 1, most: PART_NUMBERS.power.most * NOMINAL.power };
const OFF = { least: 0.1, most: 10 };

export function checkLaser({ power, speed, kind }: Laser): void {
  checkNumber("The laser's power in W", power, POWER);
  checkNumber("The laser's speed in mm/s", speed, PART_NUMBERS.speed);
  if (kind !== undefined && !KINDS.includes(kind))
    throw new InputError(`The kind of vector is "${kind}".\nThe kinds are ${listOf(KINDS)}.`);
}

export function checkLaserUse(settings: BuildSettings, names: readonly string[], hasScan: boolean): void {
  const { lasers, offSpeed, offPower, grades, plate } = settings;
  if (hasScan && lasers.length > 0) {
    throw new InputError(
      "--laser was given, but with --scan the scan file gives the power and speed.\n" +
        "State them in that file, or depart from it with --off-power and --off-speed.",
    );
  }
  const planned = [...new Set([...grades, ...plate.flatMap(({ grade }) => grade ?? [])])];
  for (const { grade, part } of lasers) {
    if (part !== undefined) checkPartName(part, names);
    if (grade !== undefined && !planned.includes(grade))
      throw new InputError(
        `--laser names the grade "${grade}", which is not planned.\nThe plan has ${listOf(planned)}.`,
      );
  }
  for (const { amount } of offSpeed) checkNumber("The factor on the speed", amount, OFF);
  for (const { amount } of offPower) checkNumber("The factor on the power", amount, OFF);
}
