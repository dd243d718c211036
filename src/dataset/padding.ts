import type { Chunk } from "../recording/recording.js";

/** A run of equal samples is padding if it is more than so many times as long as any inside its row. */
const BEYOND_CHANCE = 2;

const areEqual = (row: Chunk, one: number, other: number): boolean =>
  row.every((samples) => samples[one] === samples[other]);

/** Where the run of equal samples that starts at `edge` ends, going by `step`. */
function endOfRun(row: Chunk, edge: number, step: number): number {
  let at = edge + step;
  while (at >= 0 && at < row[0].length && areEqual(row, at, edge)) at += step;
  return at;
}

/** Finds what fills rows up to one length, before or after their signal: NaN, or one number in every sensor. */
export class Padding {
  /** The values that pad some row beyond doubt. They are then cut off any row, however few of them it has. */
  private readonly fills = new Set<string>();

  learn(row: Chunk): void {
    const last = row[0].length - 1;
    const [from, to] = [endOfRun(row, 0, 1), endOfRun(row, last, -1)];
    if (from > to || Math.max(from, last - to) <= BEYOND_CHANCE) return;
    let longest = 1;
    for (let at = from; at <= to; ) {
      const end = endOfRun(row, at, 1);
      [longest, at] = [Math.max(longest, end - at), end];
    }
    if (from > BEYOND_CHANCE * longest) this.fills.add(fillAt(row, 0));
    if (last - to > BEYOND_CHANCE * longest) this.fills.add(fillAt(row, last));
  }

  /** A row that is all padding stays whole, to be reported as flat or not finite. */
  signalIn(row: Chunk): [from: number, to: number] {
    const { length } = row[0];
    let from = this.fills.has(fillAt(row, 0)) ? endOfRun(row, 0, 1) : 0;
    let to = this.fills.has(fillAt(row, length - 1)) ? endOfRun(row, length - 1, -1) + 1 : length;
    const isMissing = (at: number): boolean => row.some((samples) => Number.isNaN(samples[at]));
    while (from < to && isMissing(from)) from++;
    while (from < to && isMissing(to - 1)) to--;
    return from < to ? [from, to] : [0, length];
  }
}

/** Names the values at one end of a row, apart from the same at its other end. */
function fillAt(row: Chunk, edge: number): string {
  return `${edge} ${row.map((samples) => samples[edge])}`;
}
