import { count } from "../base/wording.js";
import type { Doubt } from "./verdict.js";

function holds(sorted: Float64Array, key: number): boolean {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < key) low = middle + 1;
    else high = middle;
  }
  return sorted[low] === key;
}

/** No two windows have the same samples, so a layer with a window that was seen before was not itself recorded. */
export class CopyFinder {
  /** One key a layer, so that memory stays small. */
  private readonly layers = new Map<number, number>();

  constructor(private readonly trainedKeys: Float64Array) {}

  remember(layer: number, key: number | undefined): void {
    if (key !== undefined && !this.layers.has(key)) this.layers.set(key, layer);
  }

  doubt(layer: number, keys: readonly number[]): Doubt | undefined {
    const copied = (reason: string): Doubt => ({ cause: "copied", reason });
    const trained = keys.filter((key) => holds(this.trainedKeys, key)).length;
    if (trained > 0) return copied(`The model was trained on ${trained} of its windows, so it is not a new recording.`);
    const original = keys.map((key) => this.layers.get(key)).find((other) => other !== undefined && other !== layer);
    if (original !== undefined)
      return copied(`It has the same samples as layer ${original}, so one of them is a copy.`);
    const repeats = keys.length - new Set(keys).size;
    return repeats > 0 ? copied(`The samples of ${count(repeats, "window")} in it come twice.`) : undefined;
  }
}
