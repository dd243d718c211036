import { range, runsOf } from "../base/lists.js";
import type { ParameterSet } from "../plate/parameters.js";
import { type BuildSettings, type PlanRow, plannedGradeOf } from "./build.js";
import { CUBE, type PlatePart } from "./geometry.js";
import { plannedSet, sharedSet } from "./laser.js";

function shapesOf({ part }: PlanRow, plate: readonly PlatePart[]): PlatePart[] {
  if (plate.length === 0) return [{ name: CUBE }];
  const graded = new Set(plate.filter(({ grade }) => grade !== undefined).map(({ name }) => name));
  return plate.filter(({ name }) => (part === undefined ? !graded.has(name) : name === part));
}

/** The shapes that a row speaks for in one layer: those with hatches, else the tubes, else the supports. */
function chiefOf(shapes: PlatePart[]): PlatePart[] {
  const solid = shapes.filter(({ shape }) => shape !== "support");
  return [solid.filter(({ shape }) => shape !== "tube"), solid].find(({ length }) => length > 0) ?? shapes;
}

/** The row with its parameter set, split wherever that changes. Where its parts differ, it states none. */
export function withSets(row: PlanRow, settings: BuildSettings): (PlanRow & Partial<ParameterSet>)[] {
  const shapes = shapesOf(row, settings.plate);
  const layers = range(row.to - row.from + 1).map((offset) => {
    const layer = row.from + offset;
    const grade = row.composition === "transition" ? plannedGradeOf(settings, layer) : row.composition;
    const printed = shapes.filter(({ layers: [first, last] = [layer, layer] }) => first <= layer && layer <= last);
    const sets = chiefOf(printed.length > 0 ? printed : shapes).map(({ name, shape, power, speed }) => {
      const kind = shape === "support" ? shape : shape === "tube" ? "contour" : "hatch";
      return plannedSet({ part: name, kind, power, speed }, grade, { ...settings, layer });
    });
    return { layer, ...sharedSet(sets) };
  });
  return runsOf(layers, (a, b) => a.power === b.power && a.speed === b.speed).map((run) => {
    const [{ layer, power, speed }] = run;
    return { ...row, from: layer, to: layer + run.length - 1, power, speed };
  });
}
