import { gather, LONGEST_STRIDE, type Wanted } from "./gather.js";
import type { Samples, SampleType } from "./recording.js";

export type StoredType = SampleType | "float16" | "stamp128";

/** How one sample is stored. */
export interface Encoding {
  type: StoredType;
  bigEndian?: boolean;
  /** Integers of up to 32 bits are divided by their range, to ±1, as in audio. */
  normalised?: boolean;
}

/** Fills `out` from samples that start at byte `at` and lie `stride` bytes apart. */
type Loop = (view: DataView, at: number, stride: number, little: boolean, out: Samples, gain: number) => void;

function halfToFloat(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  const sign = bits >> 15 ? -1 : 1;
  if (exponent === 31) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  return exponent ? sign * (1024 + fraction) * 2 ** (exponent - 25) : sign * fraction * 2 ** -24;
}

// A loop for each type, so that each is compiled for one accessor and one kind of array.
const LOOPS: Record<StoredType, Loop> = {
  int8(view, at, stride, _, out, gain): void {
    for (let i = 0; i < out.length; i++, at += stride) out[i] = view.getInt8(at) * gain;
  },
  uint8(view, at, stride, _, out, gain): void {
    const zero = gain === 1 ? 0 : 128;
    for (let i = 0; i < out.length; i++, at += stride) out[i] = (view.getUint8(at) - zero) * gain;
  },
  int16(view, at, stride, little, out, gain): void {
    for (let i = 0; i < out.length; i++, at += stride) out[i] = view.getInt16(at, little) * gain;
  },
  uint16(view, at, stride, little, out): void {
    for (let i = 0; i < out.length; i++, at += stride) out[i] = view.getUint16(at, little);
  },
  int24(view, at, stride, little, out, gain): void {
    const [high, low] = little ? [2, 0] : [0, 1];
    for (let i = 0; i < out.length; i++, at += stride) {
      out[i] = ((view.getInt8(at + high) << 16) | view.getUint16(at + low, little)) * gain;
    }
  },
  int32(view, at, stride, little, out, gain): void {
    for (let i = 0; i < out.length; i++, at += stride) out[i] = view.getInt32(at, little) * gain;
  },
  uint32(view, at, stride, little, out): void {
    for (let i = 0; i < out.length; i++, at += stride) out[i] = view.getUint32(at, little);
  },
  int64(view, at, stride, little, out): void {
    for (let i = 0; i < out.length; i++, at += stride) out[i] = Number(view.getBigInt64(at, little));
  },
  uint64(view, at, stride, little, out): void {
    for (let i = 0; i < out.length; i++, at += stride) out[i] = Number(view.getBigUint64(at, little));
  },
  float16(view, at, stride, little, out): void {
    for (let i = 0; i < out.length; i++, at += stride) out[i] = halfToFloat(view.getUint16(at, little));
  },
  // LabVIEW's seconds since 1904, and their fraction.
  stamp128(view, at, stride, little, out): void {
    const [whole, fraction] = little ? [8, 0] : [0, 8];
    for (let i = 0; i < out.length; i++, at += stride)
      out[i] =
        Number(view.getBigInt64(at + whole, little)) + Number(view.getBigUint64(at + fraction, little)) / 2 ** 64;
  },
  float32(view, at, stride, little, out): void {
    for (let i = 0; i < out.length; i++, at += stride) out[i] = view.getFloat32(at, little);
  },
  float64(view, at, stride, little, out): void {
    for (let i = 0; i < out.length; i++, at += stride) out[i] = view.getFloat64(at, little);
  },
};

export function isStoredType(name: string): name is StoredType {
  return Object.hasOwn(LOOPS, name);
}

const WIDTHS = Object.fromEntries(Object.keys(LOOPS).map((type) => [type, Number(type.replace(/\D+/, "")) / 8]));

export function bytesPerSample(type: StoredType): number {
  return WIDTHS[type];
}

/** An array that holds samples of this type without loss. */
export function allocateSamples(type: StoredType, length: number): Samples {
  return type === "float32" || bytesPerSample(type) < 4 ? new Float32Array(length) : new Float64Array(length);
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

function bytesIn(view: DataView, from: number): Uint8Array {
  return new Uint8Array(view.buffer, view.byteOffset + from, view.byteLength - from);
}

/** Where a channel's sample lies within a frame, which is one sample of each channel. */
export interface FrameField extends Encoding {
  offset: number;
}

/** Fewer samples do not repay the call of a kernel. */
const FEWEST_GATHERED = 64;

/** Fills each of `outs`, which have one length, from its field in frames that start at byte `at` and lie `stride` bytes apart. */
export function decodeFrames(
  fields: readonly FrameField[],
  view: DataView,
  at: number,
  stride: number,
  outs: readonly Samples[],
): void {
  const wanted: Wanted[] = [];
  for (const [index, { type, bigEndian, normalised, offset }] of fields.entries()) {
    const [out, gain] = [outs[index], normalised ? 2 ** (1 - 8 * bytesPerSample(type)) : 1];
    const isCommon = !bigEndian && (type === "float32" || type === "float64" || type === "int16");
    if (isCommon && type !== "int16" && stride === bytesPerSample(type) && stride === out.BYTES_PER_ELEMENT)
      new Uint8Array(out.buffer, out.byteOffset).set(bytesIn(view, at + offset).subarray(0, out.byteLength));
    else if (isCommon && out.length >= FEWEST_GATHERED && stride <= LONGEST_STRIDE)
      wanted.push({ type, offset, gain, out });
    else LOOPS[type](view, at + offset, stride, !bigEndian, out, gain);
  }
  if (wanted.length > 0) gather(bytesIn(view, at), stride, wanted);
}

/** The same for one channel. */
export function decodeSamples(
  { type, bigEndian, normalised }: Encoding,
  view: DataView,
  at: number,
  stride: number,
  out: Samples,
): void {
  decodeFrames([{ type, bigEndian, normalised, offset: 0 }], view, at, stride, [out]);
}
