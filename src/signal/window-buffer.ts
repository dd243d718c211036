import type { Chunk } from "../recording/recording.js";
import { healthOf } from "./health.js";
import { Lowpass } from "./lowpass.js";
import type { Rig } from "./rig.js";
import type { Segment } from "./segment.js";

interface Lane {
  samples: Float32Array;
  scale: number;
  lowpass: Lowpass | undefined;
}

function interleave(lane: Lane, length: number, into: Float32Array, first: number, stride: number): void {
  const { samples, scale } = lane;
  for (let index = 0, at = first; index < length; index++, at += stride) into[at] = samples[index] * scale;
}

/** Gathers up to a window of every sensor. All work waits until it is emptied, so tiny chunks cost only their copy. */
export class WindowBuffer {
  length = 0;
  private readonly lanes: Lane[];
  private readonly interleaved: Float32Array;

  constructor({ rate, window, sensors }: Rig) {
    this.lanes = sensors.map(({ scale = 1, lowpass }) => ({
      samples: new Float32Array(window),
      scale,
      lowpass: lowpass === undefined ? undefined : new Lowpass(lowpass, rate),
    }));
    this.interleaved = new Float32Array(window * sensors.length);
  }

  /** Adds samples `from` up to `to` of the sensors, which are the chunk's last channels. */
  append(chunk: Chunk, from: number, to: number): void {
    let channel = chunk.length - this.lanes.length;
    for (const { samples } of this.lanes) {
      const source = chunk[channel++];
      samples.set(to - from === source.length ? source : source.subarray(from, to), this.length);
    }
    this.length += to - from;
  }

  /** Empties the buffer, as scaled and filtered samples that last until the next call. */
  take(): Pick<Segment, "length" | "samples" | "health"> {
    const { length, lanes, interleaved } = this;
    const health = lanes.map((lane) => healthOf(lane.samples, length));
    this.drop();
    for (const [sensor, lane] of lanes.entries()) interleave(lane, length, interleaved, sensor, lanes.length);
    return { length, samples: interleaved.subarray(0, length * lanes.length), health };
  }

  /** Empties the buffer. The filters still hear its samples, so that a track starts without a transient. */
  drop(): void {
    for (const { samples, lowpass } of this.lanes) lowpass?.apply(samples, this.length);
    this.length = 0;
  }
}
