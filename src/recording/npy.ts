import { range } from "../base/lists.js";
import type { FrameField } from "./encoding.js";
import { allocateSamples, bytesPerSample, decodeSamples, type Encoding, isStoredType, viewOf } from "./encoding.js";
import { LIMITS } from "./limits.js";
import { NamedArrays } from "./named-arrays.js";
import type { Samples } from "./recording.js";
import { SourceFile } from "./source-file.js";
import type { FileContents, StoredChannel } from "./stored.js";
import { framedGroup, type StoredSamples, samplesFrom } from "./strided.js";

const MAGIC = "\x93NUMPY";
/** The magic, the version and the length of the header, with room for the longer length of version 2. */
export const NPY_PREFIX_BYTES = 12;
export const NPY_HEADER_BYTES = 128;

const KINDS: Record<string, string> = { f: "float", i: "int", u: "uint", b: "uint", M: "int", m: "int" };
const OTHER_KINDS: Record<string, string> = {
  c: "complex numbers",
  U: "text",
  S: "text",
  O: "pickled Python objects",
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

/** The unit of a type of time, such as "<M8[us]". */
function timeUnitOf(type: string): string | undefined {
  const unit = /\[(\w+)\]/.exec(type)?.[1];
  return { m: "min", D: "days" }[unit ?? ""] ?? unit;
}

/** A member of a record: its name, its type or its own members, and its shape if it is an array. */
type RecordMember = [name: string | string[], type: string | RecordMember[], shape?: number[]];

interface Records {
  fields: FrameField[];
  channels: Pick<StoredChannel, "name" | "unit" | "isTime">[];
  frameBytes: number;
  members: number;
}

/** Python's spelling of a record's members, such as "[('time', '<f8'), ('acc', '<f4', (3,))]". */
function parseMembers(file: SourceFile, descr: string): RecordMember[] {
  const asJson = (token: string): string =>
    token.length > 1 && /^['"]/.test(token) ? JSON.stringify(token.slice(1, -1)) : token === "(" ? "[" : "]";
  try {
    return JSON.parse(descr.replace(/'[^']*'|"[^"]*"|\(|,?\s*\)/g, asJson));
  } catch {
    throw file.damaged("its NumPy header gives no valid type");
  }
}

function addMembers(file: SourceFile, members: readonly RecordMember[], prefix: string, record: Records): void {
  if (prefix.split("/").length > LIMITS.nesting) throw file.overLimit("levels of nesting", LIMITS.nesting);
  for (const member of members) {
    const [title, type, shape] = Array.isArray(member) ? member : [];
    if (type === undefined) throw file.damaged("its NumPy header gives no valid type");
    const length = [shape ?? []].flat().reduce((product, axis) => product * axis, 1);
    const [encoding, unit] = Array.isArray(type) ? [] : [encodingOf(type), timeUnitOf(String(type))];
    // Text or a camera's frame beside the signals only takes up room.
    if (!Array.isArray(type) && (typeof encoding !== "object" || length > LIMITS.channels)) {
      record.frameBytes += length * widthOf(String(type));
      continue;
    }
    for (let index = 0; index < length; index++) {
      if (++record.members > LIMITS.entries) throw file.overLimit("fields in one record", LIMITS.entries);
      const name = `${prefix}${[title].flat().at(-1)}${length > 1 ? `[${index}]` : ""}`;
      if (Array.isArray(type)) addMembers(file, type, `${name}/`, record);
      else if (typeof encoding === "object") {
        record.fields.push({ ...encoding, offset: record.frameBytes });
        record.channels.push({ name, ...(unit && { unit, isTime: true }) });
        record.frameBytes += bytesPerSample(encoding.type);
      }
    }
  }
  if (!(record.frameBytes <= LIMITS.headerBytes)) throw file.overLimit("bytes in one record", LIMITS.headerBytes);
}

function widthOf(type: string): number {
  return Number(/\d+/.exec(type)?.[0] ?? 0) * (type.includes("U") ? 4 : 1);
}

/** The strings of an array of the type "<U8" or "|S8". */
async function readTexts(file: SourceFile, type: string, stored: StoredSamples, count: number): Promise<string[]> {
  const width = widthOf(type);
  if (Math.max(count, count * width) > LIMITS.headerBytes)
    throw file.overLimit("bytes in one array of text", LIMITS.headerBytes);
  const blocks: Buffer[] = [];
  for await (const block of stored.bytes(0, count * width)) blocks.push(Buffer.from(block));
  const bytes = Buffer.concat(blocks, count * width);
  if (type.startsWith(">U")) bytes.swap32();
  return range(count).map((index) => {
    const own = bytes.subarray(index * width, (index + 1) * width);
    const letters =
      type.includes("U") && range(width / 4).map((at) => String.fromCodePoint(own.readUInt32LE(4 * at) % 0x110000));
    return (letters ? letters.join("") : own.toString()).split("\0")[0];
  });
}

/** Adds the array that starts with `headerBytes` to `arrays`. `name` is empty for a file of one array. */
export async function addNpyArray(
  arrays: NamedArrays,
  name: string,
  headerBytes: Buffer,
  stored: StoredSamples,
): Promise<void> {
  const { file } = arrays;
  const { descr, shape, fortranOrder } = parseHeader(file, headerBytes);
  const size = shape.reduce((product, length) => product * length, 1);
  if (descr.startsWith("[")) {
    if (descr.includes("'|O'")) return arrays.addOther(name, `records with ${OTHER_KINDS.O}`);
    const record: Records = { fields: [], channels: [], frameBytes: 0, members: 0 };
    addMembers(file, parseMembers(file, descr), name && `${name}/`, record);
    if (record.fields.length === 0 || !shape.includes(size))
      return arrays.addOther(name, "records that are no table of numbers");
    const group = framedGroup(file, stored, record, { names: record.channels.map((own) => own.name), frames: size });
    for (const [index, channel] of group.channels.entries()) Object.assign(channel, record.channels[index]);
    return arrays.addGroup(group);
  }
  const encoding = encodingOf(descr);
  if (typeof encoding !== "string")
    return arrays.addArray(name, {
      ...stored,
      encoding,
      shape,
      columnMajor: fortranOrder,
      timeUnit: timeUnitOf(descr),
    });
  arrays.addOther(name, encoding);
  if (encoding === "text") await arrays.addWhole({ name, shape, texts: () => readTexts(file, descr, stored, size) });
}

function headerBytesOf(file: SourceFile): Buffer {
  return file.header(0, npyHeaderLength(file, file.bytes(0, NPY_PREFIX_BYTES)));
}

export async function readNpy(file: SourceFile): Promise<FileContents> {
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
