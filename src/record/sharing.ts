import { keepHeapLean } from "../base/lean-heap.js";
import type { LayerResult } from "../verdict/verdict.js";

const SHARED = ["allowed", "faults", "reason", "planned", "part", "cause", "verdict", "parameterSets"] as const;
/** So many distinct values are remembered at a time. */
const MOST_KNOWN = 50_000;
export const MANY_VERDICTS = 50_000;

/** Lets verdicts that were read from a record share what they have in common. A large plate has half a million. */
export function sharing(): <Result extends LayerResult>(result: Result) => Result {
  const known = new Map<string, unknown>();
  let results = 0;
  return (read) => {
    // V8 keeps a parsed object of this size compact, and one that was put together as a table of three times the size.
    const result: typeof read = JSON.parse(JSON.stringify(read));
    if (++results === MANY_VERDICTS) keepHeapLean();
    if (known.size > MOST_KNOWN) known.clear();
    for (const field of SHARED) {
      const value = result[field];
      if (!value) continue;
      const key = typeof value === "string" ? value : `\0${JSON.stringify(value)}`;
      if (known.has(key)) (result[field] as unknown) = known.get(key);
      else known.set(key, value);
    }
    return result;
  };
}
