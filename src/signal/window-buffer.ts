import type { Chunk, Samples } from "../recording/recording.js";
import { butterworth } from "./lowpass.js";
import { MirrorTrail } from "./mirror-trail.js";
import type { Rig } from "./rig.js";
import type { Segment } from "./segment.js";
import { Workbench } from "./workbench.js";

const NONE = new Float32Array(0);

interface Lane {
  samples: Float32Array;
  scale: number;
  filter: Float64Array | undefined;
}

/**
 * Gathers up to a window of every sensor. All work waits until it is emptied, so tiny chunks cost only their copy, and
 * what lies within one chunk is read from there.
 */
export class WindowBuffer {
  length = 0;
  /** Samples that are in the lanes. The rest lie in `chunk`, up to `end`. */
  private kept = 0;
  private chunk: Chunk = [];
  private end = 0;
  private readonly lanes: Lane[];
  private readonly rows: Float32Array;
  private readonly bench: Workbench;
  private readonly firstChannel: number;
  private readonly trail: MirrorTrail | undefined;
  private hasPositions = false;

  constructor({ rate, window, trigger, sensors, position }: Rig) {
    this.firstChannel = trigger ? 1 : 0;
    this.trail = position && new MirrorTrail(position, window);
    this.lanes = sensors.map(({ scale = 1, lowpass }) => ({
      samples: new Float32Array(window),
      scale,
      filter: lowpass === undefined ? undefined : butterworth(lowpass, rate),
    }));
    this.rows = new Float32Array(window * sensors.length);
    this.bench = Workbench.for(window, sensors.length);
  }

  /** Adds samples `from` up to `to` of the sensors, and of the mirrors if the chunk has them too. Then empty it, or `keep`. */
  append(chunk: Chunk, from: number, to: number): void {
    this.chunk = chunk;
    this.end = to;
    this.hasPositions = chunk.length > this.firstChannel + this.lanes.length;
    if (this.hasPositions) this.trail?.put(chunk, from, to, this.length);
    this.length += to - from;
  }

  /** Copies what it needs of the latest chunk, whose arrays may then be used again. */
  keep(): void {
    for (const [sensor, { samples }] of this.lanes.entries()) samples.set(this.inChunk(sensor), this.kept);
    this.kept = this.length;
  }

  /** Empties the buffer, as scaled and filtered samples that last until the next call. */
  take(): Pick<Segment, "length" | "samples" | "health" | "path"> {
    const { length, lanes, bench } = this;
    const health = lanes.map(({ scale, filter }, sensor) => {
      this.load(sensor);
      const unfiltered = bench.health();
      if (filter) bench.filter(filter, unfiltered);
      bench.scatter(scale, sensor, lanes.length);
      return unfiltered;
    });
    // Another path may use the workbench before these are drawn.
    const samples = this.rows.subarray(0, length * lanes.length);
    samples.set(bench.rows.subarray(0, samples.length));
    this.length = this.kept = 0;
    const path = this.hasPositions ? this.trail?.pathOf(length) : undefined;
    return { length, samples, health, ...(path && { path }) };
  }

  /** Empties the buffer. The filters still take its samples, so that a track starts without a transient. */
  drop(): void {
    for (const [sensor, { filter }] of this.lanes.entries()) {
      if (!filter) continue;
      this.load(sensor);
      this.bench.filter(filter);
    }
    this.length = this.kept = 0;
  }

  private inChunk(sensor: number): Samples {
    const { chunk, end, length, kept } = this;
    return length === kept ? NONE : chunk[this.firstChannel + sensor].subarray(end - length + kept, end);
  }

  private load(sensor: number): void {
    this.bench.load(this.kept > 0 ? this.lanes[sensor].samples.subarray(0, this.kept) : NONE, this.inChunk(sensor));
  }
}
