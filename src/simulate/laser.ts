import type { ParameterSet } from "../plate/parameters.js";
import type { Path } from "./geometry.js";
import { ALLOYS, type Composition } from "./process.js";

/** The paper's parameters for blends, and those of supports, in W and mm/s. */
export const NOMINAL: ParameterSet = { power: 200, speed: 600 };
const SUPPORT: ParameterSet = { power: 150, speed: 900 };

/** Planned parameters in W and mm/s, for the vectors that match every other field. */
export interface Laser {
  power: number;
  speed: number;
  /** The planned grade, whatever is melted. */
  grade?: Composition;
  /** Without it, hatches and contours. */
  kind?: Path["kind"];
  part?: string;
  layers?: readonly [first: number, last: number];
}

/** Factors on the laser's power and speed. */
export interface Factors {
  power: number;
  speed: number;
}

export function usualSet(kind: Path["kind"]): ParameterSet {
  return kind === "support" ? SUPPORT : NOMINAL;
}

/** A path's own parameters, where it has any. Rounding makes 285 W come back from its share as 285. */
export function setOf({ power, speed }: Pick<Path, "power" | "speed">, otherwise = NOMINAL): ParameterSet {
  return {
    power: power === undefined ? otherwise.power : Number((power * NOMINAL.power).toPrecision(12)),
    speed: speed ?? otherwise.speed,
  };
}

/** The set that all of them have, if there is one. No plan or manifest may state 0 W. */
export function sharedSet([first, ...others]: readonly ParameterSet[]): ParameterSet | undefined {
  const isShared = others.every(({ power, speed }) => power === first.power && speed === first.speed);
  return isShared && first?.power > 0 ? first : undefined;
}

/** What the laser is told to do for a path of a planned `grade`. It never depends on the powder. */
export function plannedSet(
  path: Omit<Path, "points">,
  grade: Composition,
  { lasers, plate, layer = 1 }: { lasers: readonly Laser[]; plate: readonly unknown[]; layer?: number },
): ParameterSet {
  const laser = lasers.findLast(
    ({ layers: [first, last] = [layer, layer], ...each }) =>
      first <= layer &&
      layer <= last &&
      (each.grade ?? grade) === grade &&
      (each.part ?? path.part) === path.part &&
      (each.kind ? each.kind === path.kind : path.kind !== "support"),
  );
  // The more particular holds: a part's own values yield only to an entry that names a part or a kind.
  if (laser) return setOf(laser.part === undefined && !laser.kind ? path : {}, laser);
  return setOf(path, plate.length === 0 && typeof grade !== "number" ? ALLOYS[grade] : usualSet(path.kind));
}
