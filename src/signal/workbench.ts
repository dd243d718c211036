import { instantiate, kernelModule, PAGE_BYTES } from "../base/wasm.js";
import type { Samples } from "../recording/recording.js";
import { FILTER_NUMBERS, memoryOf } from "./lowpass.js";
import type { SensorHealth } from "./segment.js";

interface Kernels {
  countExtremes(lane: number, length: number): number;
  lowpass(lane: number, length: number, lead: number, filter: number, output: number): void;
  scatter(lane: number, length: number, scale: number, column: number, stride: number): void;
}

/** The kernels work on whole vectors, and so up to this many samples past the end. */
const OVERRUN = 4;
/** The filter's numbers come before it. */
const LANE_AT = PAGE_BYTES + 128;

let shared: Workbench | undefined;

/**
 * Where the kernels work on one sensor's samples at a time. It keeps nothing from one window to the next, so a thread
 * needs only one, and a signal path owns no memory that could not be freed. Its memory is not shared, as V8 copies
 * shared memory a word or a byte at a time.
 */
export class Workbench {
  /** [length, sensors] */
  readonly rows: Float32Array;
  private readonly kernels: Kernels;
  private readonly filterState: Float64Array;
  private readonly lane: Float32Array;
  private length = 0;
  /** The address of the samples: the lane, or the room behind it once they are filtered. */
  private samples = LANE_AT;

  private constructor(window: number, values: number) {
    const memory = new WebAssembly.Memory({ initial: Math.ceil((LANE_AT + 4 * (2 * window + values)) / PAGE_BYTES) });
    this.kernels = instantiate(kernelModule("signal"), memory);
    this.filterState = new Float64Array(memory.buffer, PAGE_BYTES, FILTER_NUMBERS);
    this.lane = new Float32Array(memory.buffer, LANE_AT, window);
    this.rows = new Float32Array(memory.buffer, LANE_AT + 8 * window, values);
  }

  /** The thread's workbench, with room for such a window. */
  static for(window: number, sensors: number): Workbench {
    const samples = 4 * Math.ceil((window + OVERRUN) / 4);
    if (!shared || shared.lane.length < samples || shared.rows.length < samples * sensors) {
      shared = new Workbench(
        Math.max(2 * samples, shared?.lane.length ?? 0),
        Math.max(2 * samples * sensors, shared?.rows.length ?? 0),
      );
    }
    return shared;
  }

  /** Takes one sensor's samples, in one piece or two. */
  load(first: Samples, rest?: Samples): void {
    this.samples = LANE_AT;
    this.lane.set(first);
    if (rest) this.lane.set(rest, first.length);
    this.length = first.length + (rest?.length ?? 0);
  }

  health(): SensorHealth {
    const { length } = this;
    const extremes = this.kernels.countExtremes(LANE_AT, length);
    if (extremes < 0) return { finite: false, flat: false, pinned: 0 };
    const flat = extremes === 2 * length;
    return { finite: true, flat, pinned: (flat ? length - 1 : extremes - 2) / length };
  }

  /** Runs the samples through `filter`, which remembers them. */
  filter(filter: Float64Array, { finite }: SensorHealth = this.health()): void {
    const lead = finite ? Math.max(Math.floor((this.length - memoryOf(filter)) / 2), 0) : 0;
    this.samples = LANE_AT + this.lane.byteLength;
    this.filterState.set(filter);
    this.kernels.lowpass(LANE_AT, this.length, lead, this.filterState.byteOffset, this.samples);
    filter.set(this.filterState);
  }

  /** Makes the samples, times `scale`, one column of `rows`. */
  scatter(scale: number, sensor: number, sensors: number): void {
    const column = this.rows.byteOffset + sensor * Float32Array.BYTES_PER_ELEMENT;
    this.kernels.scatter(this.samples, this.length, scale, column, sensors);
  }
}
