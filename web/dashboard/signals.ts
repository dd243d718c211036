import type uPlot from "uplot";
import type { Trace } from "../../src/monitor/events.js";
import { markup } from "../../src/report/kit/markup.js";
import { axis, chartIn } from "../shared/chart.js";
import { colour, find, show } from "../shared/dom.js";

/** How fast a scale closes in again after a peak, at each sweep. A steady scale is easier to read. */
const SHRINK = 0.03;

function steadyRange(leastSpan: number): uPlot.Range.Function {
  let [low, high] = [Infinity, -Infinity];
  return (_, least, most) => {
    if (least === null) return [0, 1];
    const give = high > low ? SHRINK * (high - low) : 0;
    [low, high] = [Math.min(least, low + give), Math.max(most, high - give)];
    const margin = Math.max(0.08 * (high - low), (leastSpan - (high - low)) / 2) || 1;
    return [low - margin, high + margin];
  };
}

function evenly(length: number, span: number, first = 0): number[] {
  return Array.from({ length }, (_, index) => first + (index * span) / (length - 1));
}

function ticksIn(unit: string): uPlot.Axis.Values {
  return (_, splits) => splits.map((split) => `${Number(split.toPrecision(6))} ${unit}`);
}

/** Traces, and the sensors' spectra, in the element that `place` selects. */
export class SignalCharts {
  private traces: uPlot[] = [];
  private spectrum: uPlot | undefined;

  constructor(private readonly place: string) {}

  update(trace: Trace, offsetMilliseconds = 0): void {
    const { channels, milliseconds, hertz } = trace;
    const spectra = channels.flatMap(({ spectrum }) => (spectrum ? [spectrum] : []));
    this.spectrum ??= this.create(trace);
    this.spectrum.setData([evenly(spectra[0].length, hertz / 1000), ...spectra]);
    for (const [index, { samples }] of channels.entries())
      this.traces[index].setData([evenly(samples.length, milliseconds, offsetMilliseconds), samples]);
  }

  private create({ channels }: Trace): uPlot {
    const lineOf = (index: number): uPlot.Series => ({
      stroke: () => colour(`channel-${index}`),
      width: 1.25,
      points: { show: false },
    });
    const scales = (leastSpan = 0): uPlot.Scales => ({ x: { time: false }, y: { range: steadyRange(leastSpan) } });
    show(
      this.place,
      markup`<div class="signals"><div class="traces" role="img" aria-label="Traces">${channels.map(
        ({ name }, index) => markup`<div class="chart channel-${index}"><span>${name}</span></div>`,
      )}</div><div class="chart spectrum" role="img" aria-label="Spectrum"></div></div>`,
    );
    this.traces = channels.map(({ leastSpan }, index) => {
      const isLast = index === channels.length - 1;
      const axes = [
        axis({ size: isLast ? 26 : 0, space: 70, values: isLast ? ticksIn("ms") : () => [] }),
        axis({ size: 48, space: 24 }),
      ];
      const options = {
        scales: scales(leastSpan),
        series: [{}, lineOf(index)],
        axes,
        padding: [6, 22, 0, 0] as uPlot.Padding,
      };
      return chartIn(find(`${this.place} .channel-${index}`), options, [[], []]);
    });
    const lines = channels.flatMap(({ spectrum }, index) => (spectrum ? [lineOf(index)] : []));
    const axes = [axis({ size: 26, space: 70, values: ticksIn("kHz") }), axis({ size: 60, values: ticksIn("dB") })];
    const options = { scales: scales(), series: [{}, ...lines], axes, padding: [6, 26, 0, 0] as uPlot.Padding };
    return chartIn(find(`${this.place} .spectrum`), options, [[], ...lines.map(() => [])]);
  }
}
