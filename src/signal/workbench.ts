import { Arena, instantiate, kernelModule } from "../base/wasm.js";
import { FILTER_NUMBERS } from "./lowpass.js";
import type { SensorHealth } from "./segment.js";

interface Kernels {
  countExtremes(lane: number, length: number): number;
  lowpass(lane: number, length: number, filter: number): void;
  scatter(lane: number, length: number, scale: number, column: number, stride: number): void;
}

/** The kernels work on whole vectors, and so up to this many samples past the end. */
const OVERRUN = 4;

let shared: Workbench | undefined;

/**
 * Where the kernels work on one sensor's samples at a time. It keeps nothing from one window to the next, so a thread
 * needs only one, and a signal path owns no memory that could not be freed.
 */
export class Workbench {
  private readonly arena = new Arena();
  private readonly kernels = instantiate<Kernels>(kernelModule("signal"), this.arena.memory);
  private readonly filterState = this.arena.doubles(FILTER_NUMBERS);
  private readonly lane: Float32Array;
  private readonly rows: Float32Array;
  private length = 0;

  private constructor(
    private readonly window: number,
    private readonly values: number,
  ) {
    this.lane = this.arena.floats(window);
    this.rows = this.arena.floats(values);
  }

  /** The thread's workbench, with room for such a window. */
  static for(window: number, sensors: number): Workbench {
    const samples = window + OVERRUN;
    if (!shared || shared.window < samples || shared.values < samples * sensors) {
      shared = new Workbench(
        Math.max(2 * samples, shared?.window ?? 0),
        Math.max(2 * samples * sensors, shared?.values ?? 0),
      );
    }
    return shared;
  }

  load(samples: Float32Array): void {
    this.lane.set(samples);
    this.length = samples.length;
  }

  health(): SensorHealth {
    const { length } = this;
    const extremes = this.kernels.countExtremes(this.lane.byteOffset, length);
    if (extremes < 0) return { finite: false, flat: false, pinned: 0 };
    const flat = extremes === 2 * length;
    return { finite: true, flat, pinned: (flat ? length - 1 : extremes - 2) / length };
  }

  /** Runs the samples through `filter`, which remembers them. */
  filter(filter: Float64Array): void {
    this.filterState.set(filter);
    this.kernels.lowpass(this.lane.byteOffset, this.length, this.filterState.byteOffset);
    filter.set(this.filterState);
  }

  /** Makes the samples, times `scale`, one column of [length, sensors]. */
  scatter(scale: number, sensor: number, sensors: number): void {
    const column = this.rows.byteOffset + sensor * Float32Array.BYTES_PER_ELEMENT;
    this.kernels.scatter(this.lane.byteOffset, this.length, scale, column, sensors);
  }

  copyRows(into: Float32Array): void {
    into.set(this.rows.subarray(0, into.length));
  }
}
