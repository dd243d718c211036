import { range } from "../base/lists.js";
import { type Facts, splitPath } from "./facts.js";
import type { Channel, Chunk, Samples } from "./recording.js";
import type { HeaderSetting } from "./time/stated-rate.js";

/** A column of numbers as its reader finds it, be it a signal or times. Its name is empty if the file gives none. */
export interface StoredChannel extends Channel {
  /** The samples that it would have had if the file had not been cut off. */
  intended?: number;
  /** Its type says that it is times. */
  isTime?: boolean;
}

/** Channels that are stored together, and so are read in one pass. */
export interface ChannelGroup {
  channels: StoredChannel[];
  /** `columns` are indices into `channels`. Where only so many `rows` are wanted, a reader may stop after them. */
  read(columns: readonly number[], rows?: number): AsyncIterable<Chunk>;
}

/** An array of any shape. `values` gives a range of its numbers in the order in which they are stored. */
export type NamedArray = { name: string; shape: readonly number[] } & (
  | { columnMajor: boolean; values(start: number, count: number): AsyncIterable<Samples> }
  | { texts(): Promise<string[]> }
);

export const nameOf = ({ name }: NamedArray): string => splitPath(name).name;
export const sizeOf = ({ shape }: Pick<NamedArray, "shape">): number => shape.reduce((all, length) => all * length, 1);
export const longAxes = ({ shape }: NamedArray): number[] => range(shape.length).filter((axis) => shape[axis] > 1);

/** How far apart neighbours along an axis are stored. */
export function strideOf(array: NamedArray, axis: number): number {
  const isColumnMajor = "columnMajor" in array && array.columnMajor;
  return sizeOf({ shape: isColumnMajor ? array.shape.slice(0, axis) : array.shape.slice(axis + 1) });
}

/** What the reader of a format finds in a file. It leaves the meaning of times and rates to `time/`. */
export interface FileContents {
  format: string;
  groups: ChannelGroup[];
  /** The names are those of columns, and no paths. */
  isTable?: boolean;
  /** The format has no place for times, so every channel is a signal. */
  isAllSignal?: boolean;
  facts?: Facts;
  /** Given in place of `facts` where the reader has parsed them itself. */
  settings?: HeaderSetting[];
  arrays?: NamedArray[];
  /** What else is there, such as "cube (a 3-D array)", to explain a file without signals. */
  others?: string[];
  comment?: string;
  close?: () => void | Promise<void>;
}

/** A stored channel with its place in the file. */
export interface StoredColumn {
  group: ChannelGroup;
  /** Within its group, and within the file. */
  index: number;
  place: number;
  channel: StoredChannel;
  /** The path of the group or struct that holds it, and its name there. */
  scope: string;
  label: string;
  /** Equal for columns that can have been recorded together. */
  length: number | null;
}
