import * as Plot from "@observablehq/plot";
import { range } from "../../base/lists.js";
import { clamp } from "../../base/statistics.js";
import { count, duration, formatNumber } from "../../base/wording.js";
import { CONTRAST, gradeColours, INK } from "../kit/colours.js";
import { type Figure, figure, gradeName, lineSymbol } from "../kit/figure.js";
import { extent, formatTick, frame, panel } from "../kit/panel.js";
import { fitLabels } from "../kit/text-fit.js";
import type { DataSummary, RecordingExcerpt, SensorSignals } from "./results.js";

/** About one a pixel. */
const COLUMNS = 600;
const WINDOW_SHADE = "#cfe1f5";

export function unitOf(sensor: SensorSignals | undefined): string {
  return sensor?.unit ?? "a.u.";
}

/** A bare number, which a file without names gives, would not read as a sensor in a title. */
export function sensorTitle(name: string): string {
  return /^\d+$/.test(name) ? `sensor ${name}` : name;
}

/** Two round levels well inside a range. Automatic ticks can leave a low row with nothing but 0, and so no scale. */
function twoTicks([low, high]: [number, number]): number[] {
  const margin = (high - low) / 8;
  const swing = Math.min(-low, high) - margin / 2;
  if (swing > margin) {
    const digit = 10 ** Math.floor(Math.log10(swing));
    return [-1, 1].map((sign) => sign * Math.floor(swing / digit) * digit);
  }
  const step = 10 ** Math.floor(Math.log10(2 * margin));
  return [Math.ceil((low + margin) / step) * step, Math.floor((high - margin) / step) * step];
}

/** The samples that a line needs in order to look like the whole trace: the extremes of each column, in order. */
function outline(samples: ArrayLike<number>): number[] {
  const stride = Math.ceil(samples.length / COLUMNS);
  return range(Math.ceil(samples.length / stride) || 0).flatMap((column) => {
    let [lowest, highest] = [column * stride, column * stride];
    for (let index = lowest; index < Math.min((column + 1) * stride, samples.length); index++) {
      if (samples[index] < samples[lowest]) lowest = index;
      if (samples[index] > samples[highest]) highest = index;
    }
    return lowest === highest ? [lowest] : [Math.min(lowest, highest), Math.max(lowest, highest)];
  });
}

function trace(samples: ArrayLike<number>, timeOf: (index: number) => number, options: Plot.LineOptions): Plot.Line {
  return Plot.line(outline(samples), { x: timeOf, y: (index) => samples[index], strokeWidth: 0.7, ...options });
}

export function recordingFigure(data: DataSummary, excerpt: RecordingExcerpt, sensors: SensorSignals[]): Figure {
  const { rig } = data;
  const channels = [
    ...(excerpt.trigger ? [{ name: "Trigger", samples: excerpt.trigger, unit: unitOf(sensors[0]) }] : []),
    ...excerpt.sensors.map((samples, index) => ({
      name: rig.sensors[index].name,
      samples,
      unit: unitOf(sensors[index]),
    })),
  ];
  const { length } = channels[0].samples;
  const timeOf = (index: number): number => (1000 * (excerpt.start + index)) / rig.rate;
  const windows = excerpt.windows
    .map((window) => ({ from: window.start - excerpt.start, to: window.start + window.length - excerpt.start }))
    .filter(({ from, to }) => from >= 0 && to <= length);
  const threshold = excerpt.trigger && rig.trigger ? [rig.trigger.threshold] : [];
  const panels = channels.map(({ name, samples, unit }, row) => {
    const last = row === channels.length - 1;
    const levels = row === 0 ? threshold : [];
    return panel({
      heading: sensorTitle(name),
      height: last ? 150 : 116,
      marginBottom: last ? 44 : 10,
      xLabel: last ? "Time (ms)" : undefined,
      yLabel: `Signal (${unit})`,
      x: { domain: [timeOf(0), timeOf(length)], tickFormat: last ? undefined : () => "" },
      y: { domain: extent([samples, levels], 0.08), ticks: 3, tickFormat: formatTick },
      marks: [
        Plot.rect(windows, {
          x1: ({ from }) => timeOf(from),
          x2: ({ to }) => timeOf(to),
          fill: WINDOW_SHADE,
          insetLeft: 1.5,
          insetRight: 1.5,
        }),
        trace(samples, timeOf, { stroke: INK }),
        Plot.ruleY(levels, { stroke: CONTRAST, strokeDasharray: "5 3" }),
        frame(),
      ],
    });
  });
  const windowAt = (index: number): number | null =>
    windows.findIndex(({ from, to }) => index >= from && index < to) + 1 || null;
  return figure({
    name: "recording",
    title: "How a recording is cut into windows",
    caption: `From ${excerpt.file}, before any filter. Each shaded stretch is one window of up to ${count(rig.window, "sample")} (${duration(rig.window / rig.rate)})${threshold.length > 0 ? ", cut while the trigger is high" : ""}.`,
    caveats: data,
    legend: [
      { label: "Window", colour: WINDOW_SHADE },
      ...threshold.map((level) => ({
        label: `Trigger threshold, ${formatNumber(level)} ${channels[0].unit}`,
        colour: CONTRAST,
        symbol: lineSymbol("5 3"),
      })),
    ],
    panels,
    header: ["time_ms", "window", ...channels.map(({ name }) => name)],
    rows: range(length).map((index) => [
      timeOf(index),
      windowAt(index),
      ...channels.map(({ samples }) => samples[index]),
    ]),
  });
}

export function examplesFigure(data: DataSummary, sensor: SensorSignals, stem: string): Figure {
  const { grades, rig } = data;
  const colours = gradeColours(grades);
  const { labels, width } = fitLabels(grades.map((grade) => gradeName(grade, data.unit)));
  const timeOf = (index: number): number => (1000 * index) / rig.rate;
  const length = Math.max(...sensor.examples.map((samples) => samples.length));
  const domain = extent(sensor.examples, 0.05);
  const rowHeight = clamp(600 / grades.length, 30, 62);
  const drawing = panel({
    height: 54 + rowHeight * grades.length,
    marginRight: width + 14,
    xLabel: "Time (ms)",
    yLabel: `Signal (${unitOf(sensor)})`,
    x: { domain: [0, timeOf(length)] },
    y: { domain, ticks: twoTicks(domain), tickFormat: formatTick },
    fy: { domain: range(grades.length), axis: "right", tickFormat: (grade: number) => labels[grade], padding: 0.14 },
    marks: [
      sensor.examples.map((samples, grade) => trace(samples, timeOf, { fy: () => grade, stroke: colours[grade] })),
      frame(),
    ],
  });
  return figure({
    name: `${stem} windows`,
    title: `Example windows: ${sensorTitle(sensor.name)}`,
    caption: "One window of each grade, all on the same scale.",
    caveats: data,
    panels: [drawing],
    header: ["time_ms", ...grades.map(({ label }) => label)],
    rows: range(length).map((index) => [timeOf(index), ...sensor.examples.map((samples) => samples[index])]),
  });
}
