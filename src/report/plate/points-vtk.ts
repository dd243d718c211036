import { batches } from "../../base/lists.js";
import { VERSION } from "../../base/package.js";
import { allowanceOf } from "../../plate/plan.js";
import { STROKE_CELLS } from "../../verdict/plate-map.js";
import type { Qualification } from "../../verdict/qualification.js";
import { sceneOf } from "./plate-section.js";

const VERDICTS = ["pass", "inconclusive", "fail"];

/** The plate's map as legacy VTK, for ParaView: a point in the middle of each stroke that has a reading. */
export function pointsVtk(build: Qualification): string | undefined {
  const map = sceneOf(build)?.map;
  if (!map) return undefined;
  const plans = new Map(
    build.parts?.flatMap(
      ({ part, plan, bodies }) => bodies?.map((own) => [own.body, own.plan] as const) ?? [[part, plan] as const],
    ),
  );
  const indices = new Map(map.parts.map(({ part }, index) => [part, index]));
  const columns = {
    points: [],
    step: [],
    composition: [],
    outside_tolerance: [],
    verdict: [],
    layer: [],
    part: [],
  } as Record<string, string[]>;
  let points = 0;
  for (const { part, layer, height = layer, verdict, strokes } of map.patches) {
    const [low, high] = allowanceOf(plans.get(part) ?? [], layer)?.allowed ?? [-Infinity, Infinity];
    const read = batches(strokes, STROKE_CELLS).filter((cells) => typeof cells[4] === "number") as number[][];
    const add = (name: string, cellOf: (stroke: number[]) => string | number): void => {
      if (read.length > 0) columns[name].push(read.map(cellOf).join(" "));
    };
    points += read.length;
    add("points", ([x0, y0, x1, y1]) => `${(x0 + x1) / 200} ${(y0 + y1) / 200} ${height}`);
    add("step", ([x0, y0, x1, y1]) => `${(x1 - x0) / 100} ${(y1 - y0) / 100} 0`);
    add("composition", (stroke) => stroke[4]);
    add("outside_tolerance", (stroke) =>
      Number((Math.max(stroke[4] - high, 0) + Math.min(stroke[4] - low, 0)).toPrecision(3)),
    );
    add("verdict", () => VERDICTS.indexOf(verdict));
    add("layer", () => layer);
    add("part", () => indices.get(part) ?? -1);
  }
  const array = (name: string, type: string, width = 1): string =>
    `${name} ${width} ${points} ${type}\n${columns[name].join("\n")}`;
  const z = map.patches[0].height === undefined ? "z is the layer's number" : "z in mm";
  return [
    "# vtk DataFile Version 3.0",
    `Measured composition, by alloyscope ${VERSION}: x and y in mm, ${z}${build.model.data.simulated ? "; simulated" : ""}`,
    "ASCII",
    "DATASET POLYDATA",
    `FIELD FieldData 1\npart_names 1 ${map.parts.length} string`,
    ...map.parts.map(({ part }) => encodeURIComponent(part)),
    `\nPOINTS ${points} float`,
    columns.points.join("\n"),
    // Filters such as Threshold keep or drop whole cells, so each point has its own.
    `VERTICES ${points} ${2 * points}`,
    Array.from({ length: points }, (_, index) => `1 ${index}`).join("\n"),
    `POINT_DATA ${points}\nSCALARS composition float 1\nLOOKUP_TABLE default`,
    columns.composition.join("\n"),
    "FIELD FieldData 5",
    array("outside_tolerance", "float"),
    ...["verdict", "layer", "part"].map((name) => array(name, "int")),
    `${array("step", "float", 3)}\n`,
  ].join("\n");
}
