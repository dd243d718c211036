import { range } from "../base/lists.js";
import { sum } from "../base/statistics.js";
import { BandLayout } from "../model/fusion/band-features.js";
import type { Model } from "../model/model.js";
import type { Chunk } from "../recording/recording.js";
import type { Rig } from "../signal/rig.js";
import { Welch } from "../signal/spectrum.js";
import type { Trace } from "./events.js";

const SWEEP_MILLISECONDS = 200;
const WINDOWS_SHOWN = 4;
const MOST_SAMPLES = 2 ** 15;
const MOST_CHANNELS = 5;
const COLUMNS = 400;
const SEGMENT = 512;

function rounded(value: number): number {
  return Number(value.toPrecision(3));
}

/** The extremes of each column, so that thinning hides no spike. */
function envelope(samples: Float32Array, scale: number): number[] {
  const columns = Math.min(COLUMNS, samples.length);
  return range(columns).flatMap((column) => {
    const end = Math.floor(((column + 1) * samples.length) / columns);
    let [low, high] = [Infinity, -Infinity];
    for (let index = Math.floor((column * samples.length) / columns); index < end; index++) {
      low = Math.min(low, samples[index]);
      high = Math.max(high, samples[index]);
    }
    return [rounded(low * scale), rounded(high * scale)];
  });
}

/** Four deviations of each sensor in training, by its spectrum there. A model without bands gives none. */
export function usualSpans({ fitted, rig }: Model): number[] {
  const scale = fitted.scales.at(-1);
  if (!scale) return [];
  const { bands, edges, stride, segment } = new BandLayout(scale.shortest, rig.sensors.length);
  return rig.sensors.map((_, sensor) => {
    const powers = range(bands).map(
      (band) => (edges[band + 1] - edges[band]) * Math.exp(scale.centre[sensor * stride + band]),
    );
    return rounded(4 * Math.sqrt(sum(powers) / segment));
  });
}

/** Like an oscilloscope, it takes a short sweep of the signals a few times a second and lets the rest go by. */
export class Oscilloscope {
  /** Counts the finished sweeps. */
  sweeps = 0;
  /** Samples a sweep. */
  readonly length: number;
  private readonly inputs: { name: string; scale?: number }[];
  private readonly welch: Welch;
  private filling: Float32Array[];
  private finished: Float32Array[];
  private filled = 0;
  private dueAt = 0;
  private trace: Trace | null = null;

  constructor(
    private readonly rig: Rig,
    private readonly spans: readonly number[],
  ) {
    const length = Math.min(WINDOWS_SHOWN * rig.window, MOST_SAMPLES);
    this.length = length;
    this.inputs = [...(rig.trigger ? [{ ...rig.trigger, name: "trigger" }] : []), ...rig.sensors].slice(
      0,
      MOST_CHANNELS,
    );
    this.filling = this.inputs.map(() => new Float32Array(length));
    this.finished = this.inputs.map(() => new Float32Array(length));
    this.welch = new Welch(Math.min(SEGMENT, 2 ** Math.floor(Math.log2(length))), 1);
  }

  push(chunk: Chunk): void {
    if (performance.now() < this.dueAt) return;
    const taken = Math.min(chunk[0].length, this.filling[0].length - this.filled);
    for (const [index, sweep] of this.filling.entries()) sweep.set(chunk[index].subarray(0, taken), this.filled);
    this.filled += taken;
    if (this.filled < this.filling[0].length) return;
    [this.filling, this.finished] = [this.finished, this.filling];
    this.filled = 0;
    this.dueAt = performance.now() + SWEEP_MILLISECONDS;
    this.trace = null;
    this.sweeps++;
  }

  /** The latest sweep. It is worked out only when somebody looks. */
  latest(): Trace {
    const { rate, trigger } = this.rig;
    this.trace ??= {
      milliseconds: (1000 * this.finished[0].length) / rate,
      hertz: rate / 2,
      channels: this.inputs.map(({ name, scale = 1 }, index) => {
        const samples = this.finished[index];
        const decibels = (power: number): number => rounded(10 * Math.log10((power * scale ** 2) / rate));
        const spectrum = trigger && index === 0 ? null : Array.from(this.welch.power(samples), decibels);
        const leastSpan = this.spans[index - Number(!!trigger)] ?? 0;
        return { name, samples: envelope(samples, scale), leastSpan, spectrum };
      }),
    };
    return this.trace;
  }
}
