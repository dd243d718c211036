import type { Contents } from "./contents.js";
import { allocateSamples, bytesPerSample, decodeSamples, type Encoding, isStoredType, viewOf } from "./encoding.js";
import { LIMITS } from "./limits.js";
import type { Samples } from "./recording.js";
import { SourceFile } from "./source-file.js";
import { arrayAxes, arrayGroups, samplesFrom } from "./strided.js";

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

export interface NpyHeader extends Encoding {
  shape: number[];
  fortranOrder: boolean;
  /** Where the values start. */
  firstByte: number;
}

/** The header for little-endian float32 in C order. Its length is fixed, so it can be rewritten once the shape is known. */
export function npyHeader(shape: readonly number[]): Buffer {
  const axes = shape.length === 1 ? `${shape[0]},` : shape.join(", ");
  const text = `{'descr': '<f4', 'fortran_order': False, 'shape': (${axes}), }`.padEnd(NPY_HEADER_BYTES - 11);
  return Buffer.from(`${MAGIC}\x01\x00${String.fromCharCode(NPY_HEADER_BYTES - 10)}\x00${text}\n`, "latin1");
}

export function npyHeaderLength(file: SourceFile, prefix: Buffer): number {
  if (prefix.length < NPY_PREFIX_BYTES || prefix.toString("latin1", 0, MAGIC.length) !== MAGIC)
    throw file.damaged("it does not start as a NumPy array does");
  const length = prefix[6] === 1 ? 10 + prefix.readUInt16LE(8) : 12 + prefix.readUInt32LE(8);
  if (length > LIMITS.headerBytes) throw file.overLimit("bytes in one header", LIMITS.headerBytes);
  return length;
}

/** Parses a whole header. For an array of anything but real numbers, it gives what the array holds. */
export function parseNpyHeader(file: SourceFile, bytes: Buffer): NpyHeader | string {
  const text = bytes.toString("latin1");
  if (/['"]descr['"]: ?\[/.test(text)) return "records with named fields";
  const type = /['"]descr['"]: ?['"]([<>|=]?)(\w)(\d*)/.exec(text);
  const order = /['"]fortran_order['"]: ?(True|False)/.exec(text);
  const axes = /['"]shape['"]: ?\(([\d, L]*)\)/.exec(text);
  if (!type || !order || !axes) throw file.damaged("its NumPy header lacks the type, the order or the shape");
  const [, byteOrder, kind, width] = type;
  const name = `${KINDS[kind]}${8 * Number(width)}`;
  if (!isStoredType(name)) return OTHER_KINDS[kind] ?? `values of the type ${kind}${width}`;
  const shape = (axes[1].match(/\d+/g) ?? []).map(Number);
  if (!shape.every(Number.isSafeInteger)) throw file.damaged("its NumPy header gives an impossible shape");
  return {
    type: name,
    bigEndian: byteOrder === ">",
    shape,
    fortranOrder: order[1] === "True",
    firstByte: bytes.length,
  };
}

function headerOf(file: SourceFile): NpyHeader | string {
  return parseNpyHeader(file, file.header(0, npyHeaderLength(file, file.bytes(0, NPY_PREFIX_BYTES))));
}

export function readNpy(file: SourceFile): Contents {
  const header = headerOf(file);
  if (typeof header === "string") return { format: "npy", groups: [], others: [header] };
  const axes = arrayAxes("", header.shape);
  if (typeof axes === "string") return { format: "npy", groups: [], others: [axes] };
  const groups = arrayGroups(file, samplesFrom(file, header.firstByte), header, axes, header.fortranOrder);
  return { format: "npy", groups };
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
      const header = headerOf(this.file);
      if (typeof header === "string") throw this.file.refusal(`holds ${header}, where real numbers are needed.`);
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

/** The header of an NPY file of real numbers, which must hold all that its header claims. */
export function readNpyHeader(path: string): NpyHeader {
  const table = new NpyRows(path);
  table.close();
  return table.header;
}
