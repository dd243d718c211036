import { type Dataset, type Metadata, Module } from "h5wasm/node";
import { InputError } from "../../base/errors.js";
import type { ChannelGroup } from "../contents.js";
import { allocateSamples, decodeSamples, type Encoding, isStoredType } from "../encoding.js";
import type { Field } from "../interleaved.js";
import { LIMITS } from "../limits.js";
import type { Chunk } from "../recording.js";
import type { SourceFile } from "../source-file.js";

export const CLASSES = { integer: 0, float: 1, string: 3, enum: 8 } as const;
const SLAB_BYTES = 2 ** 21;
const CHUNK_SAMPLES = 2 ** 15;

/** How the channels lie in a data set: along an axis, or as the fields of its records. */
export interface Slab {
  names: string[];
  fields: Field[];
  frames: number;
  timeAxis: number;
  channelAxis?: number;
}

/** The library hands over little-endian values, whatever the file holds. */
export function encodingOf({ type, size, signed }: Metadata): Encoding | undefined {
  const isInteger = type === CLASSES.integer || type === CLASSES.enum;
  const name = `${isInteger ? (signed ? "int" : "uint") : type === CLASSES.float ? "float" : ""}${8 * size}`;
  return isStoredType(name) ? { type: name } : undefined;
}

/** The library's error is a trace through its C code, whose last step names the cause. */
export function briefly(error: unknown): unknown {
  if (error instanceof InputError || !(error instanceof Error)) return error;
  return new Error([...error.message.matchAll(/\(\): (.*)/g)].at(-1)?.[1] ?? error.message);
}

/** Reads a data set in slabs along time. Its bytes are decoded here, as `Dataset.slice` lacks float16 and copies. */
export function datasetGroup(file: SourceFile, dataset: Dataset, slab: Slab): ChannelGroup {
  const { names, fields, frames, timeAxis, channelAxis } = slab;
  const { size, chunks, total_size } = dataset.metadata;
  const shape = dataset.metadata.shape ?? [];
  file.requirePlausibleSize(Math.max(total_size, frames) * size, file.size);
  // A packed chunk is unpacked whole at each call, so a slab ends where a chunk does.
  const granule = chunks && dataset.filters.length > 0 ? Math.min(chunks[timeAxis], frames) : 1;
  if (granule * size * (channelAxis === undefined ? 1 : names.length) > LIMITS.unpackedBytes)
    throw file.overLimit("bytes in one compressed chunk", LIMITS.unpackedBytes);

  async function* read(columns: readonly number[]): AsyncGenerator<Chunk> {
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
      throw file.blame(briefly(error));
    } finally {
      Module._free(pointer);
    }
  }
  return { channels: names.map((name) => ({ name, samples: frames, rate: null })), read };
}
