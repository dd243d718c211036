import { range } from "../base/lists.js";
import { clamp } from "../base/statistics.js";
import type { FrameField } from "./encoding.js";
import { bytesPerSample, type Encoding } from "./encoding.js";
import { FrameDecoder, interleavedFields } from "./interleaved.js";
import { LIMITS } from "./limits.js";
import type { Chunk } from "./recording.js";
import type { ByteSource, SourceFile } from "./source-file.js";
import type { ChannelGroup } from "./stored.js";

/** Samples that lie side by side, in a file or in a packed part of one. */
export interface StoredSamples {
  bytes: ByteSource;
  /** How many bytes there really are, whatever the header claims. */
  heldBytes: number;
}

interface Frames {
  names: readonly string[];
  frames: number;
  rate?: number | null;
}

/** The one reader of stored samples: frames of `frameBytes`, with a field for each of `names`. */
export function framedGroup(
  file: SourceFile,
  { bytes, heldBytes }: StoredSamples,
  { fields, frameBytes }: { fields: readonly FrameField[]; frameBytes: number },
  { names, frames, rate = null }: Frames,
): ChannelGroup {
  const samples = clamp(Math.floor(heldBytes / frameBytes), 0, frames);
  if (samples < frames) file.markCutOff();
  return {
    channels: names.map((name) => ({ name, samples, rate, intended: frames })),
    async *read(columns, rows = samples): AsyncGenerator<Chunk> {
      if (samples === 0) return;
      const decoder = new FrameDecoder(
        frameBytes,
        columns.map((column) => fields[column]),
      );
      for await (const block of bytes(0, Math.min(rows, samples) * frameBytes)) {
        const chunk = decoder.push(block);
        if (chunk) yield chunk;
      }
    },
  };
}

export function interleavedGroup(
  file: SourceFile,
  stored: StoredSamples,
  encoding: Encoding,
  frames: Frames,
): ChannelGroup {
  const channels = frames.names.length;
  const frameBytes = channels * bytesPerSample(encoding.type);
  return framedGroup(file, stored, { fields: interleavedFields(encoding, channels), frameBytes }, frames);
}

/** "0", "1" and so on, for the channels of a file that does not name them. */
export function indexNames(file: SourceFile, channels: number): string[] {
  if (channels > LIMITS.channels) throw file.overLimit("channels", LIMITS.channels);
  return range(channels).map(String);
}

/** An array's channels and samples. Time runs along the longer axis, or down the rows of a square. */
interface ArrayAxes {
  names: string[];
  frames: number;
  /** The index, in the array's shape, of the axis of time. */
  timeAxis: number;
  /** The index of the axis of channels, if there are several. */
  channelAxis?: number;
}

/** The axes of an array that can be a signal, or else what it is, such as "a 3-D array". Axes of 1 do not count. */
export function arrayAxes(name: string, shape: readonly number[]): ArrayAxes | string {
  if (shape.includes(0)) return "an empty array";
  const long = range(shape.length).filter((axis) => shape[axis] > 1);
  if (long.length === 0) return "a single number";
  if (long.length > 2) return `a ${long.length}-D array of ${shape.join(" × ")}`;
  const [timeAxis, channelAxis] = long.sort((a, b) => shape[b] - shape[a]);
  const frames = shape[timeAxis];
  if (channelAxis === undefined) return { names: [name], frames, timeAxis };
  if (shape[channelAxis] > LIMITS.channels)
    return `an array of ${shape.join(" × ")}, past the limit of ${LIMITS.channels} channels`;
  const names = range(shape[channelAxis]).map((index) => name && `${name}[${index}]`);
  return { names, frames, timeAxis, channelAxis };
}

/** The channels of an array whose last axis runs fastest, or whose first does if it is `columnMajor`. */
export function arrayGroups(
  file: SourceFile,
  stored: StoredSamples,
  encoding: Encoding,
  { names, frames, timeAxis, channelAxis }: ArrayAxes,
  columnMajor: boolean,
): ChannelGroup[] {
  if (channelAxis === undefined || channelAxis > timeAxis !== columnMajor)
    return [interleavedGroup(file, stored, encoding, { names, frames })];
  return names.map((name, index) => {
    const channel = storedFrom(stored, index * frames * bytesPerSample(encoding.type));
    return interleavedGroup(file, channel, encoding, { names: [name], frames });
  });
}

/** The rest of stored bytes, from `origin`. */
export function storedFrom({ bytes, heldBytes }: StoredSamples, origin: number): StoredSamples {
  return { bytes: (start, length) => bytes(origin + start, length), heldBytes: heldBytes - origin };
}

/** The bytes of a file from `origin`, up to `length` of them. */
export function samplesFrom(file: SourceFile, origin: number, length = file.size): StoredSamples {
  return {
    bytes: (start, count) => file.blocks(origin + start, count),
    heldBytes: Math.min(length, file.size - origin),
  };
}
