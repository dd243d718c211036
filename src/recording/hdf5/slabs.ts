import type { Dataset, Metadata } from "h5wasm/node";
import type { FrameField } from "../encoding.js";
import { allocateSamples, decodeSamples, type Encoding, isStoredType } from "../encoding.js";
import { LIMITS } from "../limits.js";
import type { Chunk, Samples } from "../recording.js";
import type { ChannelGroup } from "../stored.js";
import type { Session } from "./library.js";

export const CLASSES = { integer: 0, float: 1, string: 3, bitfield: 4, enum: 8 } as const;
const SLAB_BYTES = 2 ** 21;
const CHUNK_SAMPLES = 2 ** 15;

/** How the channels lie in a data set: along an axis, or as the fields of its records. */
export interface Slab {
  names: string[];
  fields: FrameField[];
  frames: number;
  timeAxis: number;
  channelAxis?: number;
}

/** The library hands over little-endian values, but for the fields of a table that mixes byte orders. */
export function encodingOf({ type, size, signed }: Metadata): Encoding | undefined {
  const isInteger = type === CLASSES.integer || type === CLASSES.enum || type === CLASSES.bitfield;
  const name = `${isInteger ? (signed ? "int" : "uint") : type === CLASSES.float ? "float" : ""}${8 * size}`;
  return isStoredType(name) ? { type: name } : undefined;
}

/** Reads a data set in slabs along time. Its bytes are decoded here, as `Dataset.slice` lacks float16 and copies. */
export function datasetGroup(
  { file, library: { Module }, blame }: Session,
  dataset: Dataset,
  slab: Slab,
): ChannelGroup {
  const { names, fields, frames, timeAxis, channelAxis } = slab;
  const { size, chunks, total_size } = dataset.metadata;
  const shape = dataset.metadata.shape ?? [];
  file.requirePlausibleSize(Math.max(total_size, frames) * size, file.size);
  // A packed chunk is unpacked whole at each call, so a slab ends where a chunk does.
  const granule = chunks && dataset.filters.length > 0 ? Math.min(chunks[timeAxis], frames) : 1;
  if (granule * size * (channelAxis === undefined ? 1 : names.length) > LIMITS.unpackedBytes)
    throw file.overLimit("bytes in one compressed chunk", LIMITS.unpackedBytes);

  async function* read(columns: readonly number[], rows = slab.frames): AsyncGenerator<Chunk> {
    const frames = Math.min(rows, slab.frames);
    // Whole rows come several times as fast as parts of rows.
    const isByRow = channelAxis !== undefined && channelAxis > timeAxis;
    const first = channelAxis === undefined || isByRow ? 0 : Math.min(...columns);
    const span = channelAxis === undefined ? 1 : isByRow ? names.length : Math.max(...columns) - first + 1;
    const slabFrames = Math.min(frames, granule * Math.ceil(SLAB_BYTES / (granule * span * size)));
    const buffers = columns.map((column) => allocateSamples(fields[column].type, Math.min(CHUNK_SAMPLES, frames)));
    const pointer = Module._malloc(slabFrames * span * size);
    if (pointer === 0) throw file.overLimit("bytes to unpack at once", LIMITS.unpackedBytes);
    const along = (time: number, channel: number, other: number): bigint[] | null =>
      shape.length > 0
        ? shape.map((_, axis) => BigInt(axis === timeAxis ? time : axis === channelAxis ? channel : other))
        : null;
    try {
      for (let start = 0; start < frames; start += slabFrames) {
        const length = Math.min(slabFrames, frames - start);
        const [counts, origin] = [along(length, span, 1), along(start, first, 0)];
        Module.get_dataset_data(dataset.file_id, dataset.path, counts, origin, along(1, 1, 1), BigInt(pointer));
        const stride = isByRow ? span * size : size;
        const channelStride = channelAxis === undefined ? 0 : isByRow ? size : length * size;
        for (let done = 0; done < length; done += CHUNK_SAMPLES) {
          const heap = new DataView(Module.HEAPU8.buffer, pointer >>> 0);
          yield columns.map((column, index) => {
            const samples = buffers[index].subarray(0, length - done);
            const at = (column - first) * channelStride + fields[column].offset + done * stride;
            decodeSamples(fields[column], heap, at, stride, samples);
            return samples;
          });
        }
      }
    } catch (error) {
      throw blame(error);
    } finally {
      Module._free(pointer);
    }
  }
  return { channels: names.map((name) => ({ name, samples: frames, rate: null })), read };
}

/** A range of a data set's values, in the order in which they are stored. It is read in whole rows of its first axis. */
export async function* storedValues(
  { file, library: { Module }, blame }: Session,
  dataset: Dataset,
  encoding: Encoding,
  start: number,
  count: number,
): AsyncGenerator<Samples> {
  const { size, total_size, chunks } = dataset.metadata;
  const shape = dataset.metadata.shape ?? [];
  const rowValues = total_size / (shape[0] ?? 1);
  const granule = chunks?.[0] ?? 1;
  const slabRows = Math.min(shape[0] ?? 1, granule * Math.ceil(SLAB_BYTES / (granule * rowValues * size)));
  const pointer = slabRows * rowValues * size <= LIMITS.unpackedBytes ? Module._malloc(slabRows * rowValues * size) : 0;
  if (pointer === 0) throw file.overLimit("bytes to unpack at once", LIMITS.unpackedBytes);
  const along = (first: number, rest?: number): bigint[] | null =>
    shape.length > 0 ? shape.map((length, axis) => BigInt(axis === 0 ? first : (rest ?? length))) : null;
  try {
    for (let row = Math.floor(start / rowValues); row * rowValues < start + count; row += slabRows) {
      const rows = Math.min(slabRows, Math.ceil((start + count) / rowValues) - row);
      Module.get_dataset_data(dataset.file_id, dataset.path, along(rows), along(row, 0), along(1, 1), BigInt(pointer));
      const first = Math.max(0, start - row * rowValues);
      const values = allocateSamples(
        encoding.type,
        Math.min(rows * rowValues, start + count - row * rowValues) - first,
      );
      decodeSamples(encoding, new DataView(Module.HEAPU8.buffer, pointer >>> 0), first * size, size, values);
      yield values;
    }
  } catch (error) {
    throw blame(error);
  } finally {
    Module._free(pointer);
  }
}
