import * as Plot from "@observablehq/plot";
import { groupBy } from "../../base/lists.js";
import { clamp } from "../../base/statistics.js";
import { withUnit } from "../../base/wording.js";
import type { LayerResult } from "../../verdict/verdict.js";
import { ACCENT, INK } from "../kit/colours.js";
import { DOT_SYMBOL, type LegendEntry, lineSymbol, type Picture, picture } from "../kit/figure.js";
import { type Markup, markup } from "../kit/markup.js";
import { extent, formatTick, frame, labelledRows, type Panel, panel } from "../kit/panel.js";
import type { Chart, LayerRow } from "./chart.js";
import { type AxisOptions, LayerAxis, VERDICT_COLOURS } from "./layer-axis.js";
import { STATES } from "./words.js";

const ALLOWED_SHADE = "#dbe7f3";
/** Bands whose heights differ by less than this share of the axis look the same. */
const FINEST_STEP = 1 / 100;

/** What the plan allows over a range of layers, in units of the y axis. */
interface Band {
  from: number;
  to: number;
  low: number;
  high: number;
  /** Null in a transition. */
  target: number | null;
}

/** What was measured in a layer, in units of the y axis. */
interface Marker {
  layer: number;
  verdict: LayerResult["verdict"];
  y: number;
  low: number;
  high: number;
}

/** In the order of drawing, so that nothing covers a failed layer. */
const MARKERS: Record<LayerResult["verdict"], { options: Plot.DotOptions; symbol: Markup }> = {
  skipped: {
    options: { fill: "white", strokeWidth: 1 },
    symbol: markup`<circle r="3.5" fill="none" stroke="currentColor"/>`,
  },
  pass: { options: { fill: VERDICT_COLOURS.pass, strokeWidth: 0 }, symbol: DOT_SYMBOL },
  inconclusive: {
    options: { symbol: "triangle", fill: VERDICT_COLOURS.inconclusive, strokeWidth: 0.5 },
    symbol: markup`<path d="M0-5l5 9h-10z"/>`,
  },
  fail: {
    options: { symbol: "times", strokeWidth: 1.8 },
    symbol: markup`<path d="M-4-4l8 8m0-8l-8 8" stroke="currentColor" stroke-width="2"/>`,
  },
};
const MEASURED_SYMBOL = markup`<path d="M0-5l5 5l-5 5l-5-5z" fill="white" stroke="currentColor" stroke-width="1.5"/>`;
const VERDICTS = Object.keys(MARKERS) as LayerResult["verdict"][];

/** Joins neighbouring bands that would look alike, since a plan may have a row for each of thousands of layers. */
function joinedBands(axis: LayerAxis, bands: Band[]): Band[] {
  const [lowest, highest] = extent([bands.map(({ low }) => low), bands.map(({ high }) => high)]);
  const level = (y: number): number => Math.round(y / (FINEST_STEP * (highest - lowest)));
  const alike = groupBy(bands, ({ low, high, target }) => `${level(low)} ${level(high)} ${target === null}`);
  return [...alike.values()].flatMap((members) => {
    const joined: Band[] = [];
    for (const band of members) {
      const last = joined.at(-1);
      if (last && band.from - last.to <= axis.layersAColumn) last.to = band.to;
      else joined.push({ ...band });
    }
    return joined;
  });
}

function bandMarks(axis: LayerAxis, bands: Band[]): Plot.Markish {
  const joined = joinedBands(axis, bands);
  const across = { x1: ({ from }: Band) => from - 0.5, x2: ({ to }: Band) => to + 0.5 };
  return [
    Plot.rect(joined, {
      ...across,
      y1: "low",
      y2: "high",
      fill: ALLOWED_SHADE,
      stroke: ALLOWED_SHADE,
      strokeWidth: 0.5,
    }),
    Plot.ruleY(joined, { ...across, y: "target", stroke: INK }),
  ];
}

/** Where layers share a column, each verdict keeps its extremes there: nothing is averaged. */
function readingMarks(axis: LayerAxis, readings: Marker[], keepsEveryLevel = false): Plot.Markish {
  const radius = clamp((0.38 * (axis.right - axis.left)) / (axis.last - axis.first + 1), 1.3, 3.2);
  return VERDICTS.map((verdict) => {
    const own = readings.filter((reading) => reading.verdict === verdict);
    const columns = groupBy(own, ({ layer, y }) => `${axis.columnOf(layer)[0]} ${keepsEveryLevel && y}`);
    const extremes = [...columns.values()].flatMap((members) => {
      const [lowest, highest] = [
        (a: Marker, b: Marker) => (b.low < a.low ? b : a),
        (a: Marker, b: Marker) => (b.high > a.high ? b : a),
      ];
      return [...new Set([members.reduce(lowest), members.reduce(highest)])];
    });
    const stroke = VERDICT_COLOURS[verdict];
    const r = verdict === "fail" || verdict === "inconclusive" ? Math.max(1.15 * radius, 2.6) : radius;
    return [
      Plot.ruleX(
        extremes.filter(({ low, high }) => low < high),
        { x: "layer", y1: "low", y2: "high", stroke, strokeOpacity: 0.55 },
      ),
      Plot.dot(extremes, { x: "layer", y: "y", stroke, r, ...MARKERS[verdict].options }),
    ];
  });
}

/** The values over the build, less what `offsetOf` gives for each layer. Layers without an offset are left out. */
function valuePanel(
  chart: Chart,
  axis: LayerAxis,
  offsetOf: (layer: LayerRow) => number | null,
  options: Plot.PlotOptions & { height: number; yLabel: string },
): Panel {
  const offsets = new Map(axis.layers.map((row) => [row.layer, offsetOf(row)]));
  const [bands, readings]: [Band[], Marker[]] = [[], []];
  for (const { layer, verdict, target, allowed, value, stretch, low, high } of axis.layers) {
    const offset = offsets.get(layer) ?? null;
    if (offset === null) continue;
    if (allowed) {
      const [low, high] = allowed.map((end) => end - offset);
      bands.push({ from: layer, to: layer, low, high, target: target === null ? null : target - offset });
    }
    if (value === null || verdict === "missing") continue;
    const [y, ...ends] = (stretch === null ? [value, low ?? value, high ?? value] : [stretch, stretch, value]).map(
      (one) => one - offset,
    );
    readings.push({ layer, verdict, y, low: Math.min(...ends), high: Math.max(...ends) });
  }
  const measured = chart.measured.flatMap(([layer, value]) => {
    const offset = offsets.get(layer) ?? null;
    return offset === null ? [] : [[layer, value - offset]];
  });
  const all = [...bands, ...readings];
  const domain = extent([all.map(({ low }) => low), all.map(({ high }) => high), measured.map(([, y]) => y)], 0.05);
  const ticks = options.height / 45;
  // A line scan has many points to a pixel.
  const pixelOf = ([layer, y]: number[]): string =>
    `${axis.columnOf(layer)[0]} ${Math.round((y * options.height) / (3 * (domain[1] - domain[0])))}`;
  const points = [...groupBy(measured, pixelOf).values()].map(([point]) => point);
  const r = points.length > 100 ? 1.5 : 3;
  return panel({
    ...options,
    y: { domain, ticks, tickFormat: formatTick },
    marks: [
      bandMarks(axis, bands),
      Plot.gridY({ ticks }),
      readingMarks(axis, readings),
      Plot.dot(points, { symbol: "diamond2", fill: "white", stroke: ACCENT, strokeWidth: r / 2, r }),
      frame(),
    ],
  });
}

/** The value over the build, and below it the difference from the plan, in which a narrow tolerance can be seen. */
function valuePanels(chart: Chart, axis: LayerAxis): Panel[] {
  return [
    valuePanel(chart, axis, () => 0, {
      ...axis.panelOptions(false),
      height: 230,
      yLabel: withUnit("Composition", chart.unit),
    }),
    valuePanel(chart, axis, ({ target }) => target, {
      ...axis.panelOptions(true),
      height: 190,
      yLabel: withUnit("Off plan", chart.unit),
    }),
  ];
}

function gradePanel({ grades }: Chart, axis: LayerAxis, rows: ReturnType<typeof labelledRows>): Panel {
  const rowOf = new Map(grades.map(({ label }, row) => [label, row]));
  const bands = axis.layers.flatMap(({ layer, allowed }) =>
    [...new Set(allowed)].map((row) => ({ from: layer, to: layer, low: row - 0.4, high: row + 0.4, target: null })),
  );
  const readings = axis.layers.flatMap(({ layer, verdict, label }) => {
    const y = rowOf.get(label ?? "");
    return y === undefined || verdict === "missing" ? [] : [{ layer, verdict, y, low: y, high: y }];
  });
  return panel({
    ...rows,
    ...axis.panelOptions(true),
    yLabel: "Grade",
    marks: [bandMarks(axis, bands), readingMarks(axis, readings, true), frame()],
  });
}

/** Planned against measured composition over the height of a part. */
export function compositionFigure(chart: Chart, options: AxisOptions = {}): Picture & { axis: LayerAxis } {
  const { grades, layers, part } = chart;
  const numbered = grades[0].value !== null;
  const labels = grades.map(({ label }) => label);
  const rows = labelledRows(labels, clamp(240 / grades.length, 16, 36), options.width);
  const axis = new LayerAxis(layers, { ...options, labelRoom: numbered ? 0 : rows.marginLeft });
  const seen = new Set(layers.filter(({ label }) => label !== null).map(({ verdict }) => verdict));
  const legend: LegendEntry[] = [
    ...(numbered ? [{ label: "Planned", colour: INK, symbol: lineSymbol() }] : []),
    { label: numbered ? "Tolerance" : "Planned", colour: ALLOWED_SHADE },
    ...VERDICTS.filter((verdict) => seen.has(verdict)).map((verdict) => ({
      label: STATES[verdict].word,
      colour: VERDICT_COLOURS[verdict],
      symbol: MARKERS[verdict].symbol,
    })),
    ...(chart.measured.length > 0 ? [{ label: "Finished part", colour: ACCENT, symbol: MEASURED_SYMBOL }] : []),
  ];
  const caption = [
    `Each layer's verdict, and ${numbered ? "its estimated composition" : "the grade seen in most of its windows"}.`,
    layers.some(({ low }) => low !== null) && "Whiskers are 95 % intervals.",
    layers.some(({ stretch }) => stretch !== null) &&
      "Where only some tracks are off plan, the point is theirs, and its line leads to the mean of the layer.",
    layers.some(({ label, verdict }) => label === null && verdict !== "missing") &&
      "A layer whose composition was not measured has a verdict but no point.",
    axis.layersAColumn > 1 && `Of every ${axis.layersAColumn} layers, the extremes of each verdict are drawn.`,
  ];
  const drawn = picture({
    name: "composition",
    title:
      part === null
        ? "Planned and measured composition"
        : `Planned and measured composition: ${chart.of === undefined ? "" : `${chart.of}, body `}${part}`,
    caption: caption.filter(Boolean).join(" "),
    caveats: chart,
    legend,
    width: axis.width,
    panels: [axis.verdictLanes(), ...(numbered ? valuePanels(chart, axis) : [gradePanel(chart, axis, rows)])],
  });
  return { ...drawn, axis };
}
