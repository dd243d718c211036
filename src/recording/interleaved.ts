import { range } from "../base/lists.js";
import { allocateSamples, bytesPerSample, decodeFrames, type Encoding, type FrameField, viewOf } from "./encoding.js";
import type { BinaryLayout, Chunk } from "./recording.js";

export function interleavedFields(encoding: Encoding, channels: number): FrameField[] {
  const { type, bigEndian, normalised } = encoding;
  return range(channels).map((channel) => ({ type, bigEndian, normalised, offset: channel * bytesPerSample(type) }));
}

/** Turns a stream of bytes, cut anywhere, into the samples of `fields`. */
export class FrameDecoder {
  /** Bytes of a frame that is not whole yet. Any that are left at the end mean that the stream was cut off. */
  pendingBytes = 0;
  private readonly pending: Uint8Array;
  private buffers: Chunk = [];
  private capacity = 0;

  constructor(
    frameBytes: number,
    private readonly fields: readonly FrameField[],
  ) {
    this.pending = new Uint8Array(frameBytes);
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
      this.buffers = this.fields.map(({ type }) => allocateSamples(type, this.capacity));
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
    const outs = this.buffers.map((buffer) => buffer.subarray(firstFrame, endFrame));
    decodeFrames(this.fields, viewOf(bytes), start, this.pending.length, outs);
  }
}

/** Decodes a live stream of interleaved samples. `wanted` lists the channels that a chunk gives, in order. */
export class InterleavedDecoder extends FrameDecoder {
  constructor(layout: BinaryLayout, wanted: readonly number[] = range(layout.channels)) {
    const fields = interleavedFields(layout, layout.channels);
    super(
      layout.channels * bytesPerSample(layout.type),
      wanted.map((channel) => fields[channel]),
    );
  }
}
