// Protobuf messages by the numbers of their fields, for the few that are read and written here.
import { BinaryReader, BinaryWriter, WireType } from "@bufbuild/protobuf/wire";

/** A number is an integer, a `Float32Array` is one float, and a list is a repeated field. */
export interface Message {
  [field: number]: Field | Field[];
}
type Field = number | string | Uint8Array | Float32Array | Message;

export function encoded(message: Message): Uint8Array {
  const writer = new BinaryWriter();
  for (const [key, values] of Object.entries<Field | Field[]>({ ...message })) {
    const field = Number(key);
    for (const value of [values].flat()) {
      if (typeof value === "number") writer.tag(field, WireType.Varint).int64(value);
      else if (value instanceof Float32Array) writer.tag(field, WireType.Bit32).float(value[0]);
      else if (typeof value === "string") writer.tag(field, WireType.LengthDelimited).string(value);
      else writer.tag(field, WireType.LengthDelimited).bytes(value instanceof Uint8Array ? value : encoded(value));
    }
  }
  return writer.finish();
}

export class MalformedMessage extends Error {}

const MOST_FIELDS = 2 ** 20;

/** A message that was read. A field that is absent, or of another type, has its default. */
export class Fields {
  private readonly values = new Map<number, (number | Uint8Array)[]>();

  constructor(bytes: Uint8Array) {
    const reader = new BinaryReader(bytes);
    try {
      for (let read = 0; reader.pos < reader.len; read++) {
        if (read > MOST_FIELDS) throw new Error("a message has too many fields");
        const [field, type] = reader.tag();
        const values = this.values.get(field) ?? [];
        this.values.set(field, values);
        if (type === WireType.Varint) values.push(Number(reader.int64()));
        else if (type === WireType.Bit32) values.push(reader.float());
        else if (type === WireType.Bit64) values.push(reader.double());
        else if (type === WireType.LengthDelimited) values.push(reader.bytes());
        else throw new Error("a field has no known type");
      }
    } catch (error) {
      throw new MalformedMessage((error as Error).message);
    }
  }

  has(field: number): boolean {
    return this.values.has(field);
  }

  number(field: number): number {
    return this.values.get(field)?.findLast((value) => typeof value === "number") ?? 0;
  }

  text(field: number): string {
    return new TextDecoder().decode(this.blobs(field).at(-1));
  }

  message(field: number): Fields {
    return new Fields(this.blobs(field).at(-1) ?? new Uint8Array());
  }

  messages(field: number): Fields[] {
    return this.blobs(field).map((bytes) => new Fields(bytes));
  }

  /** A repeated field, packed or not. */
  floats(field: number): Float32Array {
    const pieces = (this.values.get(field) ?? []).map((value) =>
      typeof value === "number" ? new Uint8Array(Float32Array.of(value).buffer) : value,
    );
    const { buffer, length } = new Uint8Array(pieces.length === 1 ? pieces[0] : Buffer.concat(pieces));
    if (length % 4 !== 0) throw new MalformedMessage("a list ends within a number");
    return new Float32Array(buffer);
  }

  /** The first `most` of a repeated field, packed or not. */
  integers(field: number, most: number): number[] {
    const all: number[] = [];
    try {
      for (const value of this.values.get(field) ?? []) {
        if (typeof value === "number") all.push(value);
        else
          for (const reader = new BinaryReader(value); reader.pos < reader.len && all.length < most; )
            all.push(Number(reader.int64()));
      }
    } catch (error) {
      throw new MalformedMessage((error as Error).message);
    }
    return all;
  }

  private blobs(field: number): Uint8Array[] {
    return this.values.get(field)?.filter((value) => typeof value !== "number") ?? [];
  }
}
