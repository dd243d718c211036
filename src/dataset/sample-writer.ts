import { type FileHandle, open } from "node:fs/promises";
import { crc32 } from "node:zlib";
import { NPY_HEADER_BYTES, npyHeader } from "../recording/npy.js";

const BLOCK_VALUES = 2 ** 18;
const FLUSHED_VALUES = 2 ** 22;
const MOST_WRITES_UNDER_WAY = 4;

/** Writes `samples.npy`. Full blocks go to the disk on other threads, while the next is being filled. */
export class SampleWriter {
  /** Of the samples so far, without the header. */
  crc32 = 0;
  private values = 0;
  private block = new Float32Array(BLOCK_VALUES);
  private filled = 0;
  private readonly spare: Float32Array<ArrayBuffer>[] = [];
  private flushing: Promise<void> = Promise.resolve();
  private isFlushing = false;
  private readonly writes: Promise<void>[] = [];

  private constructor(
    private readonly file: FileHandle,
    private readonly sensors: number,
  ) {}

  /** Lets `fill` append rows to a new file, and completes it. */
  static async write<T>(path: string, sensors: number, fill: (writer: SampleWriter) => Promise<T>): Promise<T> {
    const writer = new SampleWriter(await open(path, "w"), sensors);
    try {
      const result = await fill(writer);
      writer.sendBlock();
      await Promise.all([...writer.writes, writer.flushing]);
      await writer.writeAt(npyHeader([writer.rows, sensors]), 0);
      return result;
    } finally {
      await Promise.allSettled([...writer.writes, writer.flushing]);
      await writer.file.close();
    }
  }

  get rows(): number {
    return this.values / this.sensors;
  }

  /** Copies whole rows. Await `keepUp` now and then, which bounds the memory. */
  append(samples: Float32Array): void {
    for (let from = 0; from < samples.length; ) {
      const piece = samples.subarray(from, from + BLOCK_VALUES - this.filled);
      this.block.set(piece, this.filled);
      from += piece.length;
      this.filled += piece.length;
      this.values += piece.length;
      if (this.filled === BLOCK_VALUES) this.sendBlock();
    }
  }

  async keepUp(): Promise<void> {
    while (this.writes.length > MOST_WRITES_UNDER_WAY) await this.writes.shift();
  }

  private sendBlock(): void {
    const { block, filled } = this;
    const width = block.BYTES_PER_ELEMENT;
    const bytes = new Uint8Array(block.buffer, 0, filled * width);
    this.crc32 = crc32(bytes, this.crc32);
    const write = this.writeAt(bytes, NPY_HEADER_BYTES + (this.values - filled) * width);
    // A failure is thrown where the write is awaited.
    write.then(
      () => this.spare.push(block),
      () => {},
    );
    this.writes.push(write);
    this.flushMeanwhile();
    this.block = this.spare.pop() ?? new Float32Array(BLOCK_VALUES);
    this.filled = 0;
  }

  /** The data set is flushed before it takes its name, which would else wait for all of it. After a failure, none follows. */
  private flushMeanwhile(): void {
    if (this.isFlushing || this.values < FLUSHED_VALUES) return;
    this.isFlushing = true;
    this.flushing = this.file.datasync().then(() => {
      this.isFlushing = false;
    });
    this.flushing.catch(() => {});
  }

  private async writeAt(bytes: Uint8Array, position: number): Promise<void> {
    for (let done = 0; done < bytes.length; ) {
      done += (await this.file.write(bytes, done, bytes.length - done, position + done)).bytesWritten;
    }
  }
}
