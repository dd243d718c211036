import type { DataReader, SchemaElement } from "hyparquet";
import { readVarInt } from "hyparquet/src/thrift.js";
import { allocateSamples, bytesPerSample, decodeSamples, type StoredType, viewOf } from "../encoding.js";
import type { Samples } from "../recording.js";

const TYPES: Record<string, StoredType> = { FLOAT: "float32", DOUBLE: "float64", INT32: "int32", INT64: "int64" };
/** An index and its place in a byte fit one word. */
const WIDEST_INDEX = 24;

/** How a column's plain values are stored, unless they need the library to convert them. */
export function denseTypeOf({ type = "INT96", converted_type, logical_type }: SchemaElement): StoredType | undefined {
  const isUnsigned = converted_type?.startsWith("UINT") || (logical_type?.type === "INTEGER" && !logical_type.isSigned);
  if ((logical_type?.type ?? converted_type) === "DECIMAL") return undefined;
  return isUnsigned && TYPES[type] ? (`u${TYPES[type]}` as StoredType) : TYPES[type];
}

/** Looks up `count` indices of `width` bits that start at byte `from`. It reads up to three bytes past them. */
function lookUp(
  view: DataView,
  from: number,
  width: number,
  dictionary: Samples,
  out: Samples,
  at: number,
  count: number,
): void {
  const mask = (1 << width) - 1;
  for (let index = 0, bit = 0; index < count; index++, bit += width)
    out[at + index] = dictionary[(view.getInt32(from + (bit >>> 3), true) >>> (bit & 7)) & mask];
}

/** Runs of one index and runs of packed ones, through the dictionary. */
function fillFromDictionary(reader: DataReader, width: number, dictionary: Samples, out: Samples): void {
  for (let at = 0; at < out.length; ) {
    const run = readVarInt(reader);
    const count = Math.min(run & 1 ? 8 * (run >>> 1) : run >>> 1, out.length - at);
    lookUp(reader.view, reader.offset, width, dictionary, out, at, run & 1 ? count : 1);
    if (!(run & 1)) out.fill(out[at], at, at + count);
    reader.offset += run & 1 ? (run >>> 1) * width : Math.ceil(width / 8);
    at += count;
  }
}

/** Decodes the usual pages of a column, which have no nulls, several times as fast as the library's arrays of boxed numbers. */
export class DensePages {
  private out: Samples = new Float32Array(0);
  private padded = new Uint8Array(0);

  constructor(
    private readonly type: StoredType,
    private readonly isNullable: boolean,
  ) {}

  /** The values of an unpacked page of version 1, valid until the next, or undefined if the library must read it. */
  decode(page: Uint8Array, encoding: string, count: number, dictionary?: Samples): Samples | undefined {
    const reader = { view: viewOf(page), offset: 0 };
    if (this.isNullable) {
      reader.offset = 4;
      if (readVarInt(reader) !== 2 * count || page[reader.offset] !== 1) return undefined;
      reader.offset = 4 + reader.view.getUint32(0, true);
    }
    if (this.out.length < count) this.out = allocateSamples(this.type, count);
    const out = this.out.subarray(0, count);
    const values = page.subarray(reader.offset);
    if (encoding === "PLAIN" && values.length >= count * bytesPerSample(this.type))
      decodeSamples({ type: this.type }, viewOf(values), 0, bytesPerSample(this.type), out);
    else if (dictionary && encoding.endsWith("DICTIONARY") && values[0] <= WIDEST_INDEX) {
      if (this.padded.length < values.length + 4) this.padded = new Uint8Array(2 * values.length + 4);
      this.padded.set(values);
      fillFromDictionary(
        { view: viewOf(this.padded.subarray(0, values.length + 4)), offset: 1 },
        values[0],
        dictionary,
        out,
      );
    } else return undefined;
    return out;
  }
}
