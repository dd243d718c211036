import { InputError } from "../base/errors.js";
import { median } from "../base/statistics.js";
import { listOf } from "../base/wording.js";
import type { Grade } from "../plate/grade.js";
import type { StatedParameters } from "../plate/parameters.js";
import type { Rig } from "../signal/rig.js";

export type { Grade };

/** A file that a data set was cut from. */
export interface SourceRecording {
  file: string;
  sha256: string;
}

/** An unbroken stretch of stored samples with one grade. Tracks are stored in the order in which they were recorded. */
export interface Track {
  /** Index into `grades`. */
  grade: number;
  /** Index into `sources`. */
  source: number;
  build: string | null;
  layer: number | null;
  group: string | null;
  /** As far as they were stated. */
  parameters?: StatedParameters;
  /** Samples from the start of its recording. */
  start: number;
  /** Its first row in `samples.npy`. */
  offset: number;
  length: number;
}

/** A stretch of one track. */
export interface Span {
  /** Index into `tracks`. */
  track: number;
  /** Its first row in `samples.npy`. */
  offset: number;
  length: number;
}

/** Where the samples lie: little-endian float32, [rows, sensors], from `firstByte` of `path`. Plain data, for workers. */
export interface SampleFile {
  path: string;
  firstByte: number;
  sensors: number;
  /** Where only one sensor is read: its column, and how many the file has. */
  only?: { column: number; of: number };
}

/** A prepared data set. Its samples stay on disk. */
export interface Dataset {
  path: string;
  rig: Rig;
  grades: Grade[];
  /** Of the grades' values, such as "wt % Cu". Absent where none was given. */
  unit?: string;
  sources: SourceRecording[];
  tracks: Track[];
  samples: SampleFile;
  /** Changes whenever the samples, labels or rig do. */
  fingerprint: string;
  /** "paper" for the paper's published files, and "windows" for any other file of windows or tracks that are cut. */
  layout: "recordings" | "paper" | "windows";
  /** Whether `simulate` made its recordings, so that every result from it can say so. */
  simulated: boolean;
  /** For each sensor, the highest `pinned` share that is usual in its windows (the 99th percentile). */
  pinned: number[];
}

/** The index of the sensor that `--sensor` names. */
export function sensorIndex({ path, rig }: Dataset, name: string): number {
  const names = rig.sensors.map((sensor) => sensor.name);
  const index = names.findIndex((candidate) => candidate.toLowerCase() === name.trim().toLowerCase());
  if (index >= 0) return index;
  throw new InputError(`${path} has no sensor named ${name}; it has ${listOf(names)}.\nChoose one with --sensor.`);
}

/** The data set as if it had no other sensor. */
export function withOneSensor(dataset: Dataset, column: number): Dataset {
  const { rig, samples, pinned } = dataset;
  return {
    ...dataset,
    rig: { ...rig, sensors: [rig.sensors[column]] },
    samples: { ...samples, sensors: 1, only: { column, of: samples.sensors } },
    pinned: [pinned[column]],
  };
}

/** The usual distance between neighbouring grades. */
export function spacingOf(values: readonly number[]): number {
  const gaps = values.slice(1).map((value, index) => value - values[index]);
  return median(gaps.filter((gap) => gap > 0)) || 1;
}
