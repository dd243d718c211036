import { closeSync, openSync, readSync } from "node:fs";
import { asInputError, InputError } from "../base/errors.js";
import type { SampleFile, Span } from "./dataset.js";

/** Reads a data set's samples straight into the caller's memory. It blocks, for use in worker threads. */
export class SampleReader {
  private readonly descriptor: number;

  constructor(private readonly file: SampleFile) {
    try {
      this.descriptor = openSync(file.path, "r");
    } catch (error) {
      throw asInputError(error, file.path) ?? error;
    }
  }

  /** Fills the start of `into` with `length` rows from row `offset` on, as [length, sensors]. */
  read(offset: number, length: number, into: Float32Array): void {
    const { sensors, only } = this.file;
    const rows = only ? new Float32Array(length * only.of) : into;
    this.readRows(offset, length, only?.of ?? sensors, rows);
    if (only) for (let row = 0; row < length; row++) into[row] = rows[row * only.of + only.column];
  }

  private readRows(offset: number, length: number, sensors: number, into: Float32Array): void {
    const { path, firstByte } = this.file;
    const rowBytes = sensors * Float32Array.BYTES_PER_ELEMENT;
    const bytes = length * rowBytes;
    for (let done = 0; done < bytes; ) {
      const got = readSync(this.descriptor, into, done, bytes - done, firstByte + offset * rowBytes + done);
      if (got === 0) throw new InputError(`${path} ends before row ${offset + length}.\nPrepare the data set again.`);
      done += got;
    }
  }

  close(): void {
    closeSync(this.descriptor);
  }
}

/** The samples of a few spans, each [length, sensors]. */
export function readSpans(file: SampleFile, spans: readonly Span[]): Float32Array[] {
  const reader = new SampleReader(file);
  try {
    return spans.map(({ offset, length }) => {
      const samples = new Float32Array(length * file.sensors);
      reader.read(offset, length, samples);
      return samples;
    });
  } finally {
    reader.close();
  }
}
