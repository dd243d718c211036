import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { asInputError, InputError } from "../base/errors.js";
import type { FileHash } from "../base/file-hash.js";
import { formatNumber } from "../base/wording.js";
import { LIMITS } from "./limits.js";
import type { TimeGap } from "./recording.js";

/** Small enough that a block and its decoded samples stay in the processor's cache. */
export const BLOCK_BYTES = 2 ** 18;

/** Gives a range of bytes in blocks, each valid until the next. It ends early where the bytes do. */
export type ByteSource = (start: number, length: number) => Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

/** An open file, and what its reader has to say about it. */
export class SourceFile {
  size: number;
  readonly warnings: string[] = [];
  cutOff = false;
  gaps: TimeGap[] = [];
  private descriptor: number;
  private rewritten?: Buffer;

  /** `hash` gets the bytes as they are read. */
  constructor(
    readonly path: string,
    private readonly hash?: FileHash,
  ) {
    try {
      this.descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    } catch (error) {
      throw asInputError(error, path) ?? error;
    }
    const stats = fstatSync(this.descriptor);
    this.size = stats.size;
    if (stats.isFile() && stats.size > 0) return;
    this.close();
    if (stats.isDirectory()) throw this.refusal("is a folder, where a file is needed.");
    throw this.refusal(stats.isFile() ? "is empty." : "is a pipe or a device, where a file is needed.");
  }

  /** From now on, the file reads as what `rewrite` makes of its bytes. `form` says what it is, should it be too large. */
  rewrite(form: string, rewrite: (bytes: Buffer) => string): void {
    if (this.size > LIMITS.rewrittenBytes) throw this.overLimit(`bytes of ${form}`, LIMITS.rewrittenBytes);
    this.rewritten = Buffer.from(rewrite(this.bytes(0, this.size)));
    this.size = this.rewritten.length;
  }

  /** Fills `target` from `position`, and gives the part of it that the file could fill. */
  fill(target: Buffer, position: number): Buffer {
    const hash = this.rewritten ? undefined : this.hash;
    // A reader steps over padding and chunks that it does not know.
    const passed = position - (hash?.hashed ?? position);
    if (passed > 0 && passed <= BLOCK_BYTES) this.bytes(position - passed, passed);
    let filled = this.rewritten && position < this.size ? this.rewritten.copy(target, 0, position) : 0;
    while (filled < target.length && position + filled < this.size) {
      const wanted = Math.min(target.length - filled, this.size - position - filled);
      const got = readSync(this.descriptor, target, filled, wanted, position + filled);
      if (got === 0) throw this.refusal("became shorter while it was being read.");
      filled += got;
    }
    const bytes = target.subarray(0, filled);
    hash?.take(bytes, position);
    return bytes;
  }

  /** Up to `length` bytes. Nothing is allocated for what the file does not hold. */
  bytes(start: number, length: number): Buffer {
    return this.fill(Buffer.allocUnsafe(Math.max(0, Math.min(length, this.size - start))), start);
  }

  /** Exactly `length` bytes of a header. */
  header(start: number, length: number): Buffer {
    if (start + length > this.size) throw this.damaged("it ends inside a header");
    if (length > LIMITS.headerBytes) throw this.overLimit("bytes in one header", LIMITS.headerBytes);
    return this.bytes(start, length);
  }

  *blocks(start: number, length: number): Generator<Buffer> {
    const end = Math.min(start + length, this.size);
    const block = Buffer.allocUnsafe(Math.max(0, Math.min(BLOCK_BYTES, end - start)));
    for (let position = start; position < end; position += block.length) {
      yield this.fill(block.subarray(0, end - position), position);
    }
  }

  /** `remark` continues a sentence that opens with the file's path, here and in `refusal`. */
  warn(remark: string): void {
    const warning = `${this.path} ${remark}`;
    if (!this.warnings.includes(warning)) this.warnings.push(warning);
  }

  markCutOff(): void {
    this.cutOff = true;
    this.warn("was cut off, as by a crash or an unfinished copy. Its whole samples are read.");
  }

  refusal(remark: string): InputError {
    return new InputError(`${this.path} ${remark}`);
  }

  damaged(cause: string): InputError {
    return this.refusal(`is damaged: ${cause}.\nCopy or export it again.`);
  }

  overLimit(what: string, limit: number): InputError {
    return this.refusal(
      `has more than ${formatNumber(limit)} ${what}, which is the most that alloyscope reads.\n` +
        "Export only the signals, or split the file.",
    );
  }

  /** Refuses an array that would take far longer to unpack than its file suggests. */
  requirePlausibleSize(unpackedBytes: number, packedBytes: number): void {
    if (unpackedBytes <= Math.max(LIMITS.unpackedBytes, LIMITS.packingRatio * packedBytes)) return;
    throw this.refusal(
      `has ${formatNumber(packedBytes)} bytes that unpack to over ${LIMITS.packingRatio} times as many, ` +
        "which no signal does.\nIf it is a recording after all, save it without compression.",
    );
  }

  /** What a library or a decompressor threw at this file, as the user's to put right. */
  blame(error: unknown): InputError {
    return asInputError(error, this.path) ?? this.damaged(error instanceof Error ? error.message : String(error));
  }

  close(): void {
    if (this.descriptor >= 0) closeSync(this.descriptor);
    this.descriptor = -1;
  }
}
