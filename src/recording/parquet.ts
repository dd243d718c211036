import {
  type AsyncBuffer,
  type FileMetaData,
  parquetMetadataAsync,
  parquetScan,
  parquetSchema,
  type SchemaElement,
} from "hyparquet";
import { compressors } from "hyparquet-compressors";
import type { Contents } from "./contents.js";
import { LIMITS } from "./limits.js";
import { NamedArrays } from "./named-arrays.js";
import type { Chunk } from "./recording.js";
import type { SourceFile } from "./source-file.js";

const CHUNK_SAMPLES = 2 ** 15;
const NUMERIC_TYPES = ["INT32", "INT64", "FLOAT", "DOUBLE"];
/** The row labels that pandas saves. */
const PANDAS_INDEX = /^__index_level_\d+__$/;
const SECONDS_A_DAY = 86_400n;

/** Time stamps become seconds within their day, since a double cannot hold nanoseconds since 1970. */
function secondsOf(ticksASecond: bigint): (ticks: bigint) => number {
  return (ticks) => Number(ticks % (SECONDS_A_DAY * ticksASecond)) / Number(ticksASecond);
}
const PARSERS = {
  timestampFromMilliseconds: secondsOf(10n ** 3n),
  timestampFromMicroseconds: secondsOf(10n ** 6n),
  timestampFromNanoseconds: secondsOf(10n ** 9n),
};

function kindOf({
  name,
  type,
  converted_type,
  logical_type,
  repetition_type,
}: SchemaElement): "signal" | "time" | "other" {
  const meaning = logical_type?.type ?? converted_type ?? "";
  if (repetition_type === "REPEATED") return "other";
  if (meaning.startsWith("TIMESTAMP")) return "time";
  if (PANDAS_INDEX.test(name) || /^(DATE|TIME)/.test(meaning)) return "other";
  return NUMERIC_TYPES.includes(type ?? "") || meaning === "FLOAT16" || meaning === "DECIMAL" ? "signal" : "other";
}

function requireReadableSize(file: SourceFile, { num_rows, row_groups }: FileMetaData): void {
  file.requirePlausibleSize(8 * Number(num_rows), file.size);
  for (const { num_rows: rows, columns } of row_groups) {
    const sizes = columns.map(({ meta_data }) => Number(meta_data?.total_uncompressed_size ?? 0));
    if ([8 * Number(rows), ...sizes].some((size) => size > LIMITS.unpackedBytes))
      throw file.overLimit("bytes in a column of one row group", LIMITS.unpackedBytes);
  }
}

function toSamples(values: ArrayLike<unknown>, start: number, out: Float64Array): Float64Array {
  const samples = out.subarray(0, values.length - start);
  for (let index = 0; index < samples.length; index++) samples[index] = Number(values[start + index] ?? Number.NaN);
  return samples;
}

/** Reads the numeric columns of a Parquet table, a row group at a time. A null is a missing sample. */
export async function readParquet(file: SourceFile): Promise<Contents> {
  const source: AsyncBuffer = {
    byteLength: file.size,
    slice(start: number, end = file.size): ArrayBuffer {
      const bytes = new ArrayBuffer(Math.max(0, Math.min(end, file.size) - Math.max(start, 0)));
      file.fill(Buffer.from(bytes), Math.max(start, 0));
      return bytes;
    },
  };
  const arrays = new NamedArrays(file);
  try {
    const metadata = await parquetMetadataAsync(source);
    requireReadableSize(file, metadata);
    const scan = await parquetScan({ file: source, metadata, compressors, parsers: PARSERS });
    const samples = Number(metadata.num_rows);
    for (const { key, value } of metadata.key_value_metadata ?? []) arrays.addSetting(key, Number(value));
    for (const { element } of parquetSchema(metadata).children) {
      const { name } = element;
      async function* read(): AsyncGenerator<Chunk> {
        const out = new Float64Array(Math.min(CHUNK_SAMPLES, samples));
        for (const rows of scan.ranges) {
          const values = await scan
            .readColumn({ column: name, ...rows })
            .catch((error) => Promise.reject(file.blame(error)));
          if (values.length !== rows.rowEnd - rows.rowStart) throw file.damaged(`the column "${name}" lacks rows`);
          for (let start = 0; start < values.length; start += out.length) yield [toSamples(values, start, out)];
        }
      }
      const kind = kindOf(element);
      if (kind === "other") arrays.addOther(name, "no real numbers");
      else
        arrays.addGroup({ channels: [{ name, samples, rate: null, unit: kind === "time" ? "s" : undefined }], read });
    }
    return await arrays.contents("parquet");
  } catch (error) {
    throw file.blame(error);
  }
}
