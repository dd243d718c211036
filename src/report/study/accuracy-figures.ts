import * as Plot from "@observablehq/plot";
import { groupBy } from "../../base/lists.js";
import { sum } from "../../base/statistics.js";
import { count } from "../../base/wording.js";
import type { ConfidenceCalibration } from "../../model/metrics.js";
import type { Reliance } from "../../model/reliance.js";
import { ACCENT, CONTRAST, INK, MUTED } from "../kit/colours.js";
import { DOT_SYMBOL, type Figure, figure, lineSymbol } from "../kit/figure.js";
import { markup } from "../kit/markup.js";
import { extent, FIGURE_WIDTH, formatTick, frame, frequencyUnit, labelledRows, panel } from "../kit/panel.js";
import { type ModelContext, titled } from "./model-figures.js";
import type { ModelResults, Study } from "./results.js";
import { sensorTitle } from "./trace-figures.js";

/** The accuracy of always naming the commonest grade. */
export function guessingOf({ confusion, score }: Pick<ModelResults, "confusion" | "score">): number {
  return Math.max(...confusion.map(sum)) / score.windows;
}

export function comparisonFigure({ data, models }: Study): Figure {
  const guessing = 100 * Math.max(...models.map(guessingOf));
  const rows = models.map((model, row) => ({ ...model, row }));
  const seeds = rows.flatMap(({ row, seedAccuracies = [] }) =>
    seedAccuracies.length > 1 ? seedAccuracies.map((accuracy) => [100 * accuracy, row + 0.27]) : [],
  );
  const published = rows.flatMap(({ row, paperAccuracy }) =>
    paperAccuracy === undefined ? [] : [[100 * paperAccuracy, row - 0.27]],
  );
  const [lowest] = extent([
    [guessing],
    rows.map(({ score }) => 100 * score.interval[0]),
    [...seeds, ...published].map(([x]) => x),
  ]);
  const drawing = panel({
    ...labelledRows(
      models.map(({ name }) => name),
      36,
    ),
    xLabel: "Accuracy (%)",
    x: { domain: [Math.max(10 * Math.floor((lowest - 2) / 10), 0), 100], grid: true, insetRight: 8 },
    marks: [
      Plot.ruleY(rows, { y: "row", strokeOpacity: 0.1 }),
      Plot.ruleY(rows, {
        y: "row",
        x1: ({ score }) => 100 * score.interval[0],
        x2: ({ score }) => 100 * score.interval[1],
        stroke: ACCENT,
        strokeWidth: 2,
      }),
      Plot.dot(rows, { y: "row", x: ({ score }) => 100 * score.accuracy, fill: ACCENT, r: 4.5 }),
      Plot.ruleX([guessing], { strokeDasharray: "5 3" }),
      Plot.dot(seeds, { stroke: MUTED, strokeWidth: 1, r: 2.3 }),
      Plot.dot(published, { fill: CONTRAST, symbol: "diamond2", stroke: CONTRAST, r: 3.5 }),
      frame(),
    ],
  });
  return figure({
    name: "accuracy",
    title: "Accuracy of each model",
    caption: `The share of scored windows that each model gave the right grade.${data.simulated && published.length > 0 ? " The paper's figures are of a real build, so they are not like for like." : ""}`,
    caveats: { ...data, optimistic: models.some(({ score }) => score.optimistic) },
    legend: [
      { label: "This study, with 95 % interval", colour: ACCENT, symbol: markup`${lineSymbol()}${DOT_SYMBOL}` },
      { label: "Guessing", colour: INK, symbol: lineSymbol("5 3") },
      ...(seeds.length > 0
        ? [{ label: "Each seed", colour: MUTED, symbol: markup`<circle r="2.5" fill="none" stroke="currentColor"/>` }]
        : []),
      ...(published.length > 0
        ? [{ label: "The paper (optimistic)", colour: CONTRAST, symbol: markup`<path d="M0-5l5 5l-5 5l-5-5z"/>` }]
        : []),
    ],
    panels: [drawing],
    header: [
      "model",
      "accuracy",
      "interval_low",
      "interval_high",
      "windows",
      "optimistic",
      "seed_accuracies",
      "paper_accuracy",
    ],
    rows: models.map(({ name, score, seedAccuracies, paperAccuracy }) => [
      name,
      score.accuracy,
      ...score.interval,
      score.windows,
      score.optimistic,
      seedAccuracies?.map((accuracy) => accuracy.toFixed(5)).join(" "),
      paperAccuracy,
    ]),
  });
}

export function sensorsAloneFigure(context: ModelContext, reliance: Reliance): Figure {
  const { sensorsAlone: alone, accuracy: together, windows } = reliance;
  const all = [...alone, { sensor: "All sensors", accuracy: together }];
  const bars = all.map(({ accuracy }, row) => ({
    row,
    x: 100 * accuracy,
    colour: row < alone.length ? "#8db4de" : ACCENT,
  }));
  const drawing = panel({
    ...labelledRows(
      all.map(({ sensor }) => sensorTitle(sensor)),
      28,
    ),
    marginRight: 56,
    xLabel: "Accuracy (%)",
    x: { domain: [0, 100], grid: true },
    marks: [
      Plot.rect(bars, { x1: 0, x2: "x", y1: ({ row }) => row - 0.32, y2: ({ row }) => row + 0.32, fill: "colour" }),
      Plot.text(bars, { x: 100, y: "row", text: ({ x }) => `${x.toFixed(1)} %`, textAnchor: "end", dx: 52 }),
      Plot.ruleX([100 / context.grades.length], { strokeDasharray: "5 3" }),
      frame(),
    ],
  });
  return figure({
    ...titled(context, "sensors", "Accuracy with each sensor alone"),
    caption: `On ${count(windows, "window")}. Each kept one sensor, took the others from windows of every grade in turn, and was graded by the mean of the probabilities. The model was not trained again: one that is trained on a sensor alone may do better.`,
    legend: [{ label: "Guessing", colour: INK, symbol: lineSymbol("5 3") }],
    panels: [drawing],
    header: ["sensor", "accuracy"],
    rows: all.map(({ sensor, accuracy }) => [sensor, accuracy]),
  });
}

export function bandRelianceFigure(context: ModelContext, { bands, windows }: Reliance): Figure {
  const { unit, size } = frequencyUnit(Math.max(...bands.map(({ high }) => high)));
  // At least one point, so that differences of a few windows do not fill the panel.
  const domain = extent([[0, 1], bands.map(({ accuracyLost }) => 100 * accuracyLost)]);
  const bySensor = groupBy(bands, ({ sensor }) => sensor);
  const panels = [...bySensor].map(([sensor, own]) =>
    panel({
      width: bySensor.size > 1 ? FIGURE_WIDTH / 2 : FIGURE_WIDTH,
      height: 220,
      heading: sensorTitle(sensor),
      xLabel: `Frequency (${unit})`,
      yLabel: "Accuracy lost (points)",
      x: { ticks: 6, tickFormat: formatTick },
      y: { domain, grid: true, nice: true, ticks: 5, tickFormat: formatTick },
      marks: [
        Plot.rect(own, {
          x1: ({ low }) => low / size,
          x2: ({ high }) => high / size,
          y1: 0,
          y2: ({ accuracyLost }) => 100 * accuracyLost,
          fill: ACCENT,
          stroke: "white",
          strokeWidth: 0.6,
        }),
        Plot.ruleY([0], { stroke: MUTED }),
        frame(),
      ],
    }),
  );
  return figure({
    ...titled(context, "bands", "Frequency bands that matter"),
    caption: `The points of accuracy that ${count(windows, "window")} lose when one band of one sensor is exchanged for that of a window of a neighbouring grade. The lowest band includes the level. A band can show little loss because others carry the same evidence.`,
    panels,
    header: ["sensor", "low_hz", "high_hz", "accuracy_lost"],
    rows: bands.map(({ sensor, low, high, accuracyLost }) => [sensor, low, high, accuracyLost]),
  });
}

export function reliabilityFigure(context: ModelContext, calibration: ConfidenceCalibration): Figure {
  const bins = calibration.bins.filter(({ windows }) => windows > 0);
  const total = sum(bins.map(({ windows }) => windows));
  const points = bins.map(({ confidence, accuracy }) => [100 * confidence, 100 * accuracy]);
  const axis = { domain: [0, 100], grid: true, ticks: 5, inset: 6 };
  const shared = { width: FIGURE_WIDTH / 2, height: 290, xLabel: "Confidence (%)", x: axis };
  const panels = [
    panel({
      ...shared,
      yLabel: "Accuracy (%)",
      y: axis,
      marks: [
        Plot.line(
          [
            [0, 0],
            [100, 100],
          ],
          { stroke: MUTED, strokeDasharray: "5 3", strokeWidth: 1 },
        ),
        Plot.line(points, { stroke: ACCENT }),
        Plot.dot(points, { fill: ACCENT, r: 3.5 }),
        frame(),
      ],
    }),
    panel({
      ...shared,
      yLabel: "Share of windows (%)",
      y: { ...axis, insetBottom: 0 },
      marks: [
        Plot.ruleX(bins, {
          x: ({ confidence }) => 100 * confidence,
          y: ({ windows }) => (100 * windows) / total,
          stroke: ACCENT,
          strokeWidth: 9,
        }),
        frame(),
      ],
    }),
  ];
  return figure({
    ...titled(context, "reliability", "Reliability of the confidence"),
    caption: `Windows in bins of confidence: how often each bin was right (left), and how many it holds (right). Points below the diagonal are overconfident. The expected calibration error is ${calibration.error.toFixed(3)}.`,
    legend: [
      { label: "This model", colour: ACCENT, symbol: DOT_SYMBOL },
      { label: "Perfect calibration", colour: MUTED, symbol: lineSymbol("5 3") },
    ],
    panels,
    header: ["confidence", "accuracy", "windows"],
    rows: bins.map(({ confidence, accuracy, windows }) => [confidence, accuracy, windows]),
  });
}
