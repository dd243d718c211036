import * as Plot from "@observablehq/plot";
import { groupBy } from "../../base/lists.js";
import { argmax } from "../../base/statistics.js";
import { type Picture, picture } from "../kit/figure.js";
import { frame, panel } from "../kit/panel.js";
import type { Chart, LayerRow } from "./chart.js";
import { LayerAxis } from "./layer-axis.js";

/** By their letters in `LayerRow.tracks`. They differ in lightness, so that the map reads in grey too. */
export const TRACK_STATES: Record<string, { label: string; colour: string }> = {
  p: { label: "As planned", colour: "#d3e9e1" },
  o: { label: "Off the plan", colour: "#a81d13" },
  s: { label: "Off the plan, in a passed layer", colour: "#dba9a3" },
  u: { label: "Unfamiliar signals", colour: "#e69f00" },
  f: { label: "Sensor fault", colour: "#1b2430" },
  n: { label: "Not judged", colour: "#6f7a89" },
};
const SEVERITY: Record<LayerRow["verdict"], number> = { missing: 0, skipped: 0, pass: 2, inconclusive: 4, fail: 6 };

/** Neighbouring cells in one state, from `start` to `end` in % of the layer. */
export function trackRuns({ tracks, verdict }: LayerRow): { state: string; start: number; end: number }[] {
  return Array.from(tracks.matchAll(/(.)\1*/g), ({ 0: run, 1: state, index }) => ({
    // Drawn faintly, so that noise does not drown the faults.
    state: verdict === "pass" && state === "o" ? "s" : state,
    start: (100 * index) / tracks.length,
    end: (100 * (index + run.length)) / tracks.length,
  }));
}

/** The layers' tracks. A column that several layers share shows the worst of them, since a mean would hide it. */
export function mapFigure(chart: Chart): Picture {
  const axis = new LayerAxis(chart.layers);
  const severityOf = ({ tracks, verdict }: LayerRow): number =>
    SEVERITY[verdict] + (tracks.replaceAll("p", "").length / tracks.length || 0);
  const stretches = [...groupBy(chart.layers, ({ layer }) => axis.columnOf(layer)[0]).values()].flatMap((members) => {
    const worst = members[argmax(members.map(severityOf))];
    const [left, right] = axis.columnOf(worst.layer);
    return trackRuns(worst).map((run) => ({ ...run, left, right }));
  });
  const byState = groupBy(stretches, ({ state }) => state);
  // One shape for each state takes far less room than one element for each stretch.
  const marks = [...byState].map(([state, own]) => {
    const corners = own.flatMap(({ left, right, start, end }) => [
      [left, start],
      [right, start],
      [right, end],
      [left, end],
      [NaN, NaN],
    ]);
    return Plot.line(corners, { fill: TRACK_STATES[state].colour, shapeRendering: "crispEdges" });
  });
  const drawing = panel({
    ...axis.panelOptions(true),
    height: 280,
    yLabel: "Tracks, in scan order (% of layer)",
    y: { domain: [0, 100], ticks: 5 },
    marks: [marks, frame()],
  });
  const shared = axis.layersAColumn > 1 ? `the worst of ${axis.layersAColumn} layers` : "a layer";
  return picture({
    name: "map",
    title: `Map of layers by tracks${chart.part === null ? "" : `: ${chart.part}`}`,
    caption: `Each column is ${shared}; it is blank where nothing was recorded. Single tracks are noisy, so a good layer has scattered marks too.`,
    caveats: chart,
    legend: Object.values(TRACK_STATES),
    panels: [axis.verdictLanes(), drawing],
  });
}
