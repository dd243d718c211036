import { range } from "../base/lists.js";
import { allocateSamples, bytesPerSample, decodeSamples, type Encoding, viewOf } from "./encoding.js";
import type { Chunk } from "./recording.js";

export interface InterleavedLayout extends Encoding {
  channels: number;
}

/** Turns a stream of bytes, cut anywhere, into samples. A frame is one sample of each channel. */
export class InterleavedDecoder {
  /** Bytes of a frame that is not whole yet. Any that are left at the end mean that the stream was cut off. */
  pendingBytes = 0;
  private readonly pending: Uint8Array;
  private buffers: Chunk = [];
  private capacity = 0;

  /** `wanted` lists the channels to decode, in the order in which a chunk gives them. */
  constructor(
    private readonly layout: InterleavedLayout,
    private readonly wanted: readonly number[] = range(layout.channels),
  ) {
    this.pending = new Uint8Array(layout.channels * bytesPerSample(layout.type));
  }

  /** The frames that `bytes` completes, valid until the next call, or undefined if there are none. */
  push(bytes: Uint8Array): Chunk | undefined {
    const frameBytes = this.pending.length;
    const frames = Math.floor((this.pendingBytes + bytes.length) / frameBytes);
    if (frames === 0) {
      this.pending.set(bytes, this.pendingBytes);
      this.pendingBytes += bytes.length;
      return undefined;
    }
    if (frames > this.capacity) {
      this.capacity = frames + 1;
      this.buffers = this.wanted.map(() => allocateSamples(this.layout.type, this.capacity));
    }
    const joined = this.pendingBytes > 0 ? 1 : 0;
    const start = joined * (frameBytes - this.pendingBytes);
    if (joined) {
      this.pending.set(bytes.subarray(0, start), this.pendingBytes);
      this.decode(this.pending, 0, 0, 1);
    }
    this.decode(bytes, start, joined, frames);
    const rest = bytes.subarray(start + (frames - joined) * frameBytes);
    this.pending.set(rest);
    this.pendingBytes = rest.length;
    return this.buffers.map((buffer) => buffer.subarray(0, frames));
  }

  private decode(bytes: Uint8Array, start: number, firstFrame: number, endFrame: number): void {
    const view = viewOf(bytes);
    const width = bytesPerSample(this.layout.type);
    this.wanted.forEach((channel, index) => {
      const out = this.buffers[index].subarray(firstFrame, endFrame);
      decodeSamples(this.layout, view, start + channel * width, this.pending.length, out);
    });
  }
}
