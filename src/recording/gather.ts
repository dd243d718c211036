import { instantiate, kernelModule, PAGE_BYTES } from "../base/wasm.js";
import type { Samples } from "./recording.js";

/** See `kernels/signal/gather.ts`. Each makes `count` samples of those that lie `stride` bytes apart. */
type Kernels = Record<string, (from: number, stride: number, count: number, gain: number, to: number) => void>;

/** Of the stored bytes at a time, which with their samples fill a part of the second-level cache. */
const ROOM = PAGE_BYTES;
const [BYTES_AT, SAMPLES_AT] = [PAGE_BYTES, PAGE_BYTES + ROOM + 64];
/** The kernels read up to three frames past the last. */
export const LONGEST_STRIDE = 2 ** 12;

let bench: { kernels: Kernels; bytes: Uint8Array } | undefined;

/** A little-endian channel of one of the commonest types, and where its samples go. */
export interface Wanted {
  type: "float32" | "float64" | "int16";
  /** In bytes, within a frame. */
  offset: number;
  gain: number;
  out: Samples;
}

/** Parts frames of `stride` bytes into channels, twice as fast as JavaScript can. */
export function gather(frames: Uint8Array, stride: number, channels: readonly Wanted[]): void {
  if (!bench) {
    const memory = new WebAssembly.Memory({ initial: 5 });
    bench = { kernels: instantiate(kernelModule("signal"), memory), bytes: new Uint8Array(memory.buffer) };
  }
  const { kernels, bytes } = bench;
  const [total, step] = [channels[0].out.length, Math.floor(ROOM / stride)];
  for (let first = 0; first < total; first += step) {
    const count = Math.min(step, total - first);
    bytes.set(frames.subarray(first * stride, (first + count) * stride), BYTES_AT);
    for (const { type, offset, gain, out } of channels) {
      kernels[type](BYTES_AT + offset, stride, count, gain, SAMPLES_AT);
      out.set(
        new (type === "float64" ? Float64Array : Float32Array)(bytes.buffer as ArrayBuffer, SAMPLES_AT, count),
        first,
      );
    }
  }
}
