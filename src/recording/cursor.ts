import type { SourceFile } from "./source-file.js";

/** Reads the fields of a header in turn. Running past its end is the file's fault. */
export class Cursor {
  private position = 0;

  constructor(
    private readonly file: SourceFile,
    private readonly bytes: Buffer,
    readonly bigEndian: boolean,
  ) {}

  get remaining(): number {
    return this.bytes.length - this.position;
  }

  take(length: number): Buffer {
    if (length > this.remaining) throw this.file.damaged("a header is shorter than its own fields");
    this.position += length;
    return this.bytes.subarray(this.position - length, this.position);
  }

  uint16(): number {
    return this.bigEndian ? this.take(2).readUInt16BE() : this.take(2).readUInt16LE();
  }

  uint32(): number {
    return this.bigEndian ? this.take(4).readUInt32BE() : this.take(4).readUInt32LE();
  }

  /** Exact up to 2^53, which is more than any file holds. */
  uint64(): number {
    return Number(this.bigEndian ? this.take(8).readBigUInt64BE() : this.take(8).readBigUInt64LE());
  }

  text(length: number): string {
    return this.take(length).toString("utf8");
  }
}
