import type { FileHash } from "../base/file-hash.js";

/** Samples in the file's own units. Readers give float64 only where float32 would lose digits. */
export type Samples = Float32Array | Float64Array;

/** One array for each channel that was asked for, all of one length. A reader may reuse the arrays for its next chunk. */
export type Chunk = Samples[];

export interface Channel {
  /** The name or path inside the file, or else the channel's index as text. */
  name: string;
  /** Null where only reading to the end can tell, as in text. */
  samples: number | null;
  /** Samples a second, or null where the file does not say. */
  rate: number | null;
  unit?: string;
  /** What the stored integers were divided by, as in PCM audio: 32,768 for 16 bits. */
  fullScale?: number;
}

export const SAMPLE_TYPES = [
  "int8",
  "uint8",
  "int16",
  "uint16",
  "int24",
  "int32",
  "uint32",
  "int64",
  "uint64",
  "float32",
  "float64",
] as const;
export type SampleType = (typeof SAMPLE_TYPES)[number];

/** The layout of headerless binary, in a file or a live stream: samples interleaved by channel. */
export interface BinaryLayout {
  type: SampleType;
  channels: number;
  /** Little-endian unless true. */
  bigEndian?: boolean;
  /** Integers are divided by their range, to ±1, as in audio. */
  normalised?: boolean;
  /** Bytes to skip at the start of a file. */
  headerBytes?: number;
}

export interface OpenOptions {
  /** The layout of a file that has no header. Files in any other format ignore it. */
  binary?: BinaryLayout;
  /** The rate that the user expects. It changes no rate, but settles a file that can be read in two ways. */
  rate?: number;
  /** Gives NaN for rows that were lost, so that a sample's place tells its time, and refuses uneven times. */
  onGrid?: boolean;
  /** That of this file is given its bytes as they are read. */
  hashes?: readonly FileHash[];
}

/** Rows that a file's times show to be lost, after so many samples. None are lost where time stands still or runs back. */
export interface TimeGap {
  after: number;
  rows: number;
}

/** An open file of synchronous channels. It is read in chunks and never whole. */
export interface Recording {
  path: string;
  format: string;
  /** The signals of the file, in its own order, without time or index columns. */
  channels: Channel[];
  /** What the writer said of the whole file, such as that it is simulated. */
  comment?: string;
  /** What the user should know about this file. Reading may add to it. */
  warnings: string[];
  /** Whether the file ends before its own structure says that it should. Reading may set it. */
  cutOff: boolean;
  /** The gaps that reading has met so far. */
  gaps: TimeGap[];
  /** Reads the channels with these indices from the start. Channels that differ in rate or length are refused. */
  read(channels: readonly number[]): AsyncIterable<Chunk>;
  close(): Promise<void>;
}
