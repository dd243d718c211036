import type { Contents } from "./contents.js";
import { allocateSamples, bytesPerSample, decodeSamples, type Encoding, isStoredType, viewOf } from "./encoding.js";
import type { Field } from "./interleaved.js";
import { LIMITS } from "./limits.js";
import { NamedArrays } from "./named-arrays.js";
import type { Samples } from "./recording.js";
import { SourceFile } from "./source-file.js";
import { framedGroup, type StoredSamples, samplesFrom } from "./strided.js";

const MAGIC = "\x93NUMPY";
/** The magic, the version and the length of the header, with room for the longer length of version 2. */
export const NPY_PREFIX_BYTES = 12;
export const NPY_HEADER_BYTES = 128;

const KINDS: Record<string, string> = { f: "float", i: "int", u: "uint", b: "uint" };
const OTHER_KINDS: Record<string, string> = {
  c: "complex numbers",
  U: "text",
  S: "text",
  O: "pickled Python objects",
  M: "dates",
  m: "time spans",
};

interface NpyHeader extends Encoding {
  shape: number[];
  fortranOrder: boolean;
  /** Where the values start. */
  firstByte: number;
}

/** The header for little-endian floats in C order. Its length is fixed, so it can be rewritten once the shape is known. */
export function npyHeader(shape: readonly number[], type: "float32" | "float64" = "float32"): Buffer {
  const descr = `<f${bytesPerSample(type)}`;
  const axes = shape.length === 1 ? `${shape[0]},` : shape.join(", ");
  const text = `{'descr': '${descr}', 'fortran_order': False, 'shape': (${axes}), }`.padEnd(NPY_HEADER_BYTES - 11);
  return Buffer.from(`${MAGIC}\x01\x00${String.fromCharCode(NPY_HEADER_BYTES - 10)}\x00${text}\n`, "latin1");
}

export function npyHeaderLength(file: SourceFile, prefix: Buffer): number {
  if (prefix.length < NPY_PREFIX_BYTES || prefix.toString("latin1", 0, MAGIC.length) !== MAGIC)
    throw file.damaged("it does not start as a NumPy array does");
  const length = prefix[6] === 1 ? 10 + prefix.readUInt16LE(8) : 12 + prefix.readUInt32LE(8);
  if (length > LIMITS.headerBytes) throw file.overLimit("bytes in one header", LIMITS.headerBytes);
  return length;
}

/** The encoding that a type such as "<f4" stands for, or else what it holds. */
function encodingOf(type: string): Encoding | string {
  const [, byteOrder, kind, width] = /^([<>|=]?)(\w?)(\d*)/.exec(type) as string[];
  const name = `${KINDS[kind]}${8 * Number(width)}`;
  if (isStoredType(name)) return { type: name, bigEndian: byteOrder === ">" };
  return OTHER_KINDS[kind] ?? `values of the type ${type}`;
}

/** A whole header, with the type still as Python spells it. */
function parseHeader(file: SourceFile, bytes: Buffer): Omit<NpyHeader, keyof Encoding> & { descr: string } {
  const text = bytes.toString("utf8");
  const descr = /['"]descr['"]: ?(?:['"]([^'"]*)|(\[(?:.*\])?))/.exec(text);
  const order = /['"]fortran_order['"]: ?(True|False)/.exec(text);
  const axes = /['"]shape['"]: ?\(([\d, L]{0,1000})\)/.exec(text);
  if (!descr || !order || !axes) throw file.damaged("its NumPy header lacks the type, the order or the shape");
  const shape = (axes[1].match(/\d+/g) ?? []).map(Number);
  if (!shape.every(Number.isSafeInteger)) throw file.damaged("its NumPy header gives an impossible shape");
  return { descr: descr[1] ?? descr[2], shape, fortranOrder: order[1] === "True", firstByte: bytes.length };
}

/** The numeric fields of a record array, such as "[('mic', '<f4'), ('tag', '|S8')]", unless it has nested fields. */
function recordFields(descr: string): { fields: Field[]; names: string[]; frameBytes: number } | undefined {
  const member = /\('([^']*)', '([<>|=]?([^O\W])(\d+)[^']*)'\)/g;
  if (!/^\[[, ]*\]$/.test(descr.replace(member, ""))) return undefined;
  const record = { fields: [] as Field[], names: [] as string[], frameBytes: 0 };
  for (const [, name, type, kind, width] of descr.matchAll(member)) {
    const encoding = encodingOf(type);
    if (typeof encoding !== "string") {
      record.fields.push({ ...encoding, offset: record.frameBytes });
      record.names.push(name);
    }
    record.frameBytes += Number(width) * (kind === "U" ? 4 : 1);
  }
  return record.fields.length > 0 ? record : undefined;
}

/** Adds the array that starts with `headerBytes` to `arrays`. `name` is empty for a file of one array. */
export async function addNpyArray(
  arrays: NamedArrays,
  name: string,
  headerBytes: Buffer,
  stored: StoredSamples,
): Promise<void> {
  const { descr, shape, fortranOrder } = parseHeader(arrays.file, headerBytes);
  if (descr.startsWith("[")) {
    const record = recordFields(descr);
    if (!record || shape.length !== 1) return arrays.addOther(name, "nested records");
    const names = record.names.map((field) => (name ? `${name}/${field}` : field));
    return arrays.addGroup(framedGroup(arrays.file, stored, record, { names, frames: shape[0] }));
  }
  const encoding = encodingOf(descr);
  if (typeof encoding === "string") arrays.addOther(name, encoding);
  else await arrays.addArray(name, { ...stored, encoding, shape, columnMajor: fortranOrder });
}

function headerBytesOf(file: SourceFile): Buffer {
  return file.header(0, npyHeaderLength(file, file.bytes(0, NPY_PREFIX_BYTES)));
}

export async function readNpy(file: SourceFile): Promise<Contents> {
  const arrays = new NamedArrays(file);
  const header = headerBytesOf(file);
  await addNpyArray(arrays, "", header, samplesFrom(file, header.length));
  return arrays.contents("npy");
}

/** An NPY file as a table, whose rows are read a few at a time. A 1-D array has one column. It must be whole. */
export class NpyRows {
  readonly header: NpyHeader;
  readonly rows: number;
  readonly columns: number;
  private readonly file: SourceFile;
  private bytes = Buffer.alloc(0);
  private values: Samples = new Float32Array(0);

  constructor(path: string) {
    this.file = new SourceFile(path);
    try {
      const { descr, ...layout } = parseHeader(this.file, headerBytesOf(this.file));
      const encoding = encodingOf(descr);
      if (typeof encoding === "string") throw this.file.refusal(`holds ${encoding}, where real numbers are needed.`);
      const header = { ...layout, ...encoding };
      const [rows = 1, ...rest] = header.shape;
      if (header.fortranOrder && rest.filter((length) => length > 1).length > 1)
        throw this.file.refusal(`holds an array of ${header.shape.join(" × ")}, where rows and columns are needed.`);
      this.header = header;
      this.rows = rows;
      this.columns = rest.reduce((product, length) => product * length, 1);
      if (header.firstByte + rows * this.columns * bytesPerSample(header.type) > this.file.size)
        throw this.file.damaged(`it is too short for its array of ${header.shape.join(" × ")}, so it was cut off`);
    } catch (error) {
      this.file.close();
      throw error;
    }
  }

  /** Up to `count` rows from `first`, one after another whatever the file's order. Valid until the next call. */
  read(first: number, count: number): Samples {
    const { header, columns, file } = this;
    const rows = Math.max(0, Math.min(count, this.rows - first));
    const width = bytesPerSample(header.type);
    if (rows * columns > this.values.length) {
      this.values = allocateSamples(header.type, rows * columns);
      this.bytes = Buffer.allocUnsafe(rows * columns * width);
    }
    const values = this.values.subarray(0, rows * columns);
    const view = viewOf(this.bytes);
    if (!header.fortranOrder) {
      file.fill(this.bytes.subarray(0, values.length * width), header.firstByte + first * columns * width);
      decodeSamples(header, view, 0, width, values);
      return values;
    }
    for (let column = 0; column < columns; column++) {
      const target = this.bytes.subarray(column * rows * width, (column + 1) * rows * width);
      file.fill(target, header.firstByte + (column * this.rows + first) * width);
    }
    for (let row = 0; row < rows; row++) {
      decodeSamples(header, view, row * width, rows * width, values.subarray(row * columns, (row + 1) * columns));
    }
    return values;
  }

  close(): void {
    this.file.close();
  }
}
