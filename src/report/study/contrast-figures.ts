import * as Plot from "@observablehq/plot";
import { groupBy } from "../../base/lists.js";
import { argmax, clamp, sum } from "../../base/statistics.js";
import { count } from "../../base/wording.js";
import type { Contrast } from "../../model/reliance.js";
import { ACCENT, INK } from "../kit/colours.js";
import { type Figure, figure } from "../kit/figure.js";
import { FIGURE_WIDTH, formatTick, frame, frequencyUnit, labelledRows, panel } from "../kit/panel.js";
import { type ModelContext, titled } from "./model-figures.js";
import { sensorTitle } from "./trace-figures.js";

/** In points. The colours reach at least so far, so that chance does not look like a finding. */
const LEAST_RANGE = 20;

const inPoints = ({ shift }: { shift: number }): number => 100 * shift;

function labelsOf({ grades }: ModelContext, contrast: Contrast): string[] {
  return contrast.grades.map((grade) => grades[grade].label);
}

function rowsFor(
  context: ModelContext,
  contrasts: readonly Contrast[],
  sheet?: number,
): ReturnType<typeof labelledRows> {
  const names = contrasts.map((contrast) => labelsOf(context, contrast).join(" vs "));
  const rows = labelledRows(names, clamp(300 / names.length, 16, 28), sheet);
  return { ...rows, height: rows.height + 16 };
}

function method(what: string, contrasts: readonly Contrast[]): string {
  const windows = count(sum(contrasts.map((contrast) => contrast.windows)), "window");
  return `Each of ${windows} took ${what} from a window of a neighbouring grade. The numbers are the points by which the probability between the two grades then moved to that neighbour.`;
}

function bandsFigure(context: ModelContext, contrasts: readonly Contrast[]): Figure {
  const cells = contrasts.flatMap((contrast, row) => contrast.bands.map((band) => ({ ...band, row, contrast })));
  const { unit, size } = frequencyUnit(cells[cells.length - 1].high);
  const range = Math.max(LEAST_RANGE, inPoints(cells[argmax(cells.map(inPoints))]));
  const panels = [...groupBy(cells, ({ sensor }) => sensor)].map(([sensor, own]) =>
    panel({
      ...rowsFor(context, contrasts),
      heading: sensorTitle(sensor),
      xLabel: `Frequency (${unit})`,
      x: { ticks: 10, tickFormat: formatTick },
      color: { type: "linear", domain: [0, range], range: ["#f7f9fc", "#124a87"], clamp: true },
      marks: [
        Plot.rect(own, {
          ...{ x1: ({ low }) => low / size, x2: ({ high }) => high / size, fill: inPoints, inset: 0.5 },
          ...{ y1: ({ row }) => row - 0.5, y2: ({ row }) => row + 0.5 },
        }),
        [false, true].map((dark) =>
          Plot.text(
            own.filter((cell) => inPoints(cell) >= 0.5 && inPoints(cell) > 0.55 * range === dark),
            {
              x: ({ low, high }) => (low + high) / 2 / size,
              y: "row",
              text: (cell) => inPoints(cell).toFixed(0),
              fill: dark ? "white" : INK,
            },
          ),
        ),
        frame(),
      ],
    }),
  );
  return figure({
    ...titled(context, "grade bands", "Bands that tell neighbouring grades apart"),
    caption: `${method("one band of one sensor", contrasts)} The lowest band includes the level. A band can show little because others carry the same evidence.`,
    panels,
    header: ["grade", "neighbour", "windows", "sensor", "low_hz", "high_hz", "shift"],
    rows: cells.map(({ contrast, sensor, low, high, shift }) => [
      ...labelsOf(context, contrast),
      contrast.windows,
      sensor,
      low,
      high,
      shift,
    ]),
  });
}

function sensorsFigure(context: ModelContext, contrasts: readonly Contrast[]): Figure {
  const bars = contrasts.flatMap((contrast, row) => contrast.sensors.map((sensor) => ({ ...sensor, row, contrast })));
  const panels = [...groupBy(bars, ({ sensor }) => sensor)].map(([sensor, own]) =>
    panel({
      ...rowsFor(context, contrasts, FIGURE_WIDTH / 2),
      ...{
        width: FIGURE_WIDTH / 2,
        marginRight: 36,
        heading: sensorTitle(sensor),
        xLabel: "Probability moved (points)",
      },
      x: { domain: [0, 100], grid: true, ticks: 5, clamp: true },
      marks: [
        Plot.rect(own, { x1: 0, x2: inPoints, y1: ({ row }) => row - 0.32, y2: ({ row }) => row + 0.32, fill: ACCENT }),
        Plot.text(own, {
          x: 100,
          y: "row",
          text: (bar) => formatTick(Math.round(inPoints(bar))),
          textAnchor: "end",
          dx: 26,
        }),
        frame(),
      ],
    }),
  );
  return figure({
    ...titled(context, "grade sensors", "Sensors that tell neighbouring grades apart"),
    caption: `${method("all of one sensor", contrasts)} A sensor that the model does not read moves nothing.`,
    panels,
    header: ["grade", "neighbour", "windows", "sensor", "shift"],
    rows: bars.map(({ contrast, sensor, shift }) => [...labelsOf(context, contrast), contrast.windows, sensor, shift]),
  });
}

/** Which sensors, and which of their bands, tell each grade from its neighbours. */
export function contrastFigures(context: ModelContext, contrasts: readonly Contrast[]): Figure[] {
  return [
    ...(contrasts[0].sensors.length > 1 ? [sensorsFigure(context, contrasts)] : []),
    bandsFigure(context, contrasts),
  ];
}
