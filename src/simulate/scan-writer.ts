import { runsOf } from "../base/lists.js";
import type { ParameterSet } from "../plate/parameters.js";
import { lengthOf } from "./geometry.js";
import type { PlannedPath } from "./tracks.js";

/** In mm. */
const UNIT = 0.001;
const [CLOSED, OPEN] = [1, 2];

const inUnits = (millimetres: number): number => Math.round(millimetres / UNIT);

const isLine = ({ points, kind }: PlannedPath): boolean => points.length === 4 && kind !== "contour";

function settingCommands({ power, speed }: ParameterSet, before?: ParameterSet): string {
  return (power === before?.power ? "" : `$$POWER/${power}\n`) + (speed === before?.speed ? "" : `$$SPEED/${speed}\n`);
}

function shareCommand(a: PlannedPath, b: PlannedPath): boolean {
  return isLine(a) && isLine(b) && a.part === b.part && a.kind === b.kind && !settingCommands(a.planned, b.planned);
}

/** The text of an ASCII Common Layer Interface file, a layer at a time. `height` is a layer's, in mm. */
export function* scanFile<Layer>(
  parts: readonly string[],
  layers: readonly Layer[],
  pathsOf: (layer: Layer) => readonly PlannedPath[],
  height: number,
): Iterable<string> {
  const ids = new Map(parts.map((name, index) => [name, index + 1]));
  const labels = parts.map((name) => `$$LABEL/${ids.get(name)},${name}\n`).join("");
  yield `$$HEADERSTART\n$$ASCII\n$$UNITS/${UNIT}\n$$VERSION/200\n${labels}$$LAYERS/${layers.length}\n$$HEADEREND\n$$GEOMETRYSTART\n`;
  let stated: ParameterSet | undefined;
  for (const [below, layer] of layers.entries()) {
    const runs = runsOf(pathsOf(layer), shareCommand);
    const commands = runs.map((run) => {
      const [{ part, kind, points, planned }] = run;
      const settings = settingCommands(planned, stated);
      stated = planned;
      const numbers = run.flatMap((path) => path.points.map(inUnits));
      return isLine(run[0])
        ? `${settings}$$HATCHES/${ids.get(part)},${run.length},${numbers}\n`
        : `${settings}$$POLYLINE/${ids.get(part)},${kind === "contour" && lengthOf([...points.slice(0, 2), ...points.slice(-2)]) < UNIT ? CLOSED : OPEN},${points.length / 2},${numbers}\n`;
    });
    yield `$$LAYER/${inUnits((below + 1) * height)}\n${commands.join("")}`;
  }
  yield "$$GEOMETRYEND\n";
}
