import { InputError } from "../base/errors.js";
import { listOf } from "../base/wording.js";
import type { Scan } from "../plate/scan/scan.js";
import { withBodies } from "./bodies.js";
import { type BuildSettings, DEFAULT_BUILD } from "./build.js";
import { checkLaser } from "./check-lasers.js";
import { checkSettings } from "./check-settings.js";
import type { PlatePart } from "./geometry.js";
import { namesHatchSet, PLATES } from "./plates.js";

export interface GivenBuild extends Partial<Omit<BuildSettings, "plate" | "height" | "isAllOwnGrades">> {
  /** The parts, or the name of a ready-made plate. */
  plate?: readonly PlatePart[] | keyof typeof PLATES;
}

/** Fills in and checks a build's settings. */
export function completeBuild({ plate: given = [], ...changed }: GivenBuild, scan?: Scan): BuildSettings {
  const settings = { ...DEFAULT_BUILD, ...changed };
  if (typeof given === "string" && !Object.hasOwn(PLATES, given))
    throw new InputError(`The plate is "${given}".\nThe plates are ${listOf(Object.keys(PLATES))}.`);
  for (const laser of settings.lasers) checkLaser(laser);
  const plate =
    typeof given === "string"
      ? PLATES[given](settings.grades, settings.grades.length * settings.layers, settings.lasers)
      : withBodies(given);
  // Crossed coupons carry these sets themselves.
  const lasers = settings.lasers.filter((laser) => given !== "crossed" || !namesHatchSet(laser));
  const names = [...new Set((scan?.parts ?? plate).map(({ name }) => name))];
  if (names.length > 0 && changed.tracks !== undefined)
    throw new InputError("The tracks of a plate come from its shapes.\nLeave out --tracks.");

  const own = names.map((name) => plate.find((part) => part.name === name && part.grade !== undefined)?.grade);
  const isAllOwnGrades = names.length > 0 && !own.includes(undefined);
  const grades = isAllOwnGrades ? own.filter((grade) => grade !== undefined).slice(0, 1) : settings.grades;
  const layers = changed.layers ?? (scan ? Math.ceil(scan.lastLayer / grades.length) : settings.layers);
  const height = Math.min(grades.length * layers, scan?.lastLayer ?? Number.POSITIVE_INFINITY);
  const complete = { ...settings, plate, lasers, grades, layers, height, isAllOwnGrades };
  checkSettings(complete, names, scan !== undefined);
  return complete;
}
