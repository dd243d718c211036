import { type AsyncBuffer, parquetMetadataAsync, parquetSchema, type SchemaElement } from "hyparquet";
import type { Contents } from "./contents.js";
import { NamedArrays } from "./named-arrays.js";
import { columnPages } from "./parquet-pages.js";
import type { Chunk } from "./recording.js";
import type { SourceFile } from "./source-file.js";

const CHUNK_SAMPLES = 2 ** 15;
const NUMERIC_TYPES = ["INT32", "INT64", "FLOAT", "DOUBLE"];
/** The row labels that pandas saves. */
const PANDAS_INDEX = /^__index_level_\d+__$/;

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

/** Reads the numeric columns of a Parquet table, a page at a time. A null is a missing sample. */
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
    const samples = Number(metadata.num_rows);
    file.requirePlausibleSize(8 * samples, file.size);
    for (const { key, value } of metadata.key_value_metadata ?? []) arrays.addSetting(key, Number(value));
    const schema = parquetSchema(metadata);
    for (const column of schema.children) {
      const { element } = column;
      const { name } = element;
      async function* read(): AsyncGenerator<Chunk> {
        for (const page of columnPages(file, metadata, [schema, column]))
          for (let start = 0; start < page.length; start += CHUNK_SAMPLES)
            yield [page.subarray(start, start + CHUNK_SAMPLES)];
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
