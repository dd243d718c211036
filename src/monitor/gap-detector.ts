import { runsOf } from "../base/lists.js";
import type { Liveness } from "../build/sources/source.js";
import type { LiveBuild } from "./live-build.js";

/** Files that are copied side by side may arrive out of order. */
const PATIENCE_SECONDS = 2;

/** Gives a function to call now and then, which raises one alarm for each run of layers that the build has skipped. */
export function gapDetector(build: LiveBuild, source: Liveness): () => void {
  /** When each was first missed. */
  const missedAt = new Map<number, number>();
  return () => {
    const now = performance.now();
    const missing = build.state.missing.filter(
      (layer) => !build.state.reportedMissing.has(layer) && !source.isComing?.(layer),
    );
    for (const layer of missing) if (!missedAt.has(layer)) missedAt.set(layer, now);
    const overdue = missing.filter((layer) => now - (missedAt.get(layer) as number) >= PATIENCE_SECONDS * 1000);
    for (const run of runsOf(overdue, (before, layer) => layer === before + 1)) {
      const [first, last] = [run[0], run[run.length - 1]];
      const which = first === last ? `layer ${first}` : `layers ${first} ${run.length === 2 ? "and" : "to"} ${last}`;
      const message = `No recording has come for ${which}, and the build has gone on.`;
      build.alarm({ kind: "missing", layer: first, lastLayer: last, message });
    }
  };
}
