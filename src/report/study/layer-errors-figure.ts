import * as Plot from "@observablehq/plot";
import { groupBy } from "../../base/lists.js";
import { withUnit } from "../../base/wording.js";
import { gradeColours, MUTED } from "../kit/colours.js";
import { type Figure, figure, gradeLegend } from "../kit/figure.js";
import { extent, FIGURE_WIDTH, formatTick, frame, panel, wholeTicks } from "../kit/panel.js";
import { type ModelContext, titled } from "./model-figures.js";
import type { LayerErrors } from "./results.js";

/** More builds share one panel. The page's table still tells them apart. */
const MOST_BUILDS_APART = 12;

/** Errors that come in whole layers, or with height, look quite unlike noise. */
export function layerErrorsFigure(context: ModelContext, layers: readonly LayerErrors[]): Figure {
  const { grades, unit } = context;
  const colours = gradeColours(grades);
  const isNumbered = layers.every(({ layer }) => layer !== null);
  const points = layers.map((each, index) => ({ ...each, x: isNumbered ? (each.layer as number) : index + 1 }));
  const places = points.map(({ x }) => x);
  const x = wholeTicks(
    places.reduce((a, b) => Math.min(a, b)),
    places.reduce((a, b) => Math.max(a, b)),
    10,
  );
  const dots = { x: "x", fill: ({ grade }: LayerErrors) => colours[grade], r: points.length > 300 ? 1.5 : 3 };
  const xLabel = isNumbered ? "Layer" : "Recording";
  const builds = [...groupBy(points, ({ build }) => build)];
  const areApart = builds.length > 1 && builds.length <= MOST_BUILDS_APART;
  const hasValues = points.some(({ valueError }) => valueError !== null);
  const domain = extent([[0], points.map(({ valueError }) => valueError ?? 0)], 0.08);
  const panels = (areApart ? builds : [[null, points] as const]).flatMap(([build, own]) => {
    const size = areApart ? { width: FIGURE_WIDTH / 2, height: 190, heading: `Build ${build}` } : { height: 220 };
    const wrong = panel({
      ...{ ...size, x, xLabel, yLabel: "Windows wrong (%)" },
      y: { domain: [0, 100], grid: true, ticks: 5, inset: 6 },
      marks: [Plot.dot(own, { ...dots, y: ({ wrong }) => 100 * wrong }), frame()],
    });
    if (!hasValues) return wrong;
    const marks = [Plot.ruleY([0], { stroke: MUTED }), Plot.dot(own, { ...dots, y: "valueError" }), frame()];
    const y = { domain, grid: true, ticks: 5, tickFormat: formatTick };
    return [wrong, panel({ ...size, x, xLabel, yLabel: withUnit("Mean error", unit), y, marks })];
  });
  return figure({
    ...titled(context, "layers", `Errors by ${xLabel.toLowerCase()}`),
    caption: `One point for each ${xLabel.toLowerCase()}${builds.length > 1 ? ` of ${builds.length} builds` : ""}, coloured by its true grade.${hasValues ? " The error is the value that was read, less the true one." : ""}`,
    legend: gradeLegend(grades, unit),
    panels,
    header: ["build", "layer", "file", "grade", "windows", "wrong", "unfamiliar", withUnit("value_error", unit)],
    rows: layers.map(({ build, layer, file, grade, windows, wrong, unfamiliar, valueError }) => [
      ...[build, layer, file, grades[grade].label],
      ...[windows, wrong, unfamiliar, valueError],
    ]),
  });
}
