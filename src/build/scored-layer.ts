import type { ScoreEvent } from "../model/scoring/window-result.js";
import type { Doubt, InputFile } from "../verdict/verdict.js";

/**
 * Where the listening to a layer began or ended: in a pause of the laser, at the edge of the layer's own file, or
 * where a stream or a long recording does.
 */
export type Edge = "pause" | "file" | "stream";

/** All that a source has scored of one layer. Every source gives these, and nothing else differs between them. */
export interface ScoredLayer {
  layer: number;
  events: ScoreEvent[];
  /** What the source knows against it, such as that its file is cut off. */
  doubts: Doubt[];
  begins: Edge;
  ends: Edge;
  /** The sample at which the listening ended, where that was in no pause. */
  endsAt?: number;
  input?: InputFile;
}

/** The laser-on samples of each track, and the samples at which the first begins and the last ends. */
export function tracksOf(events: readonly ScoreEvent[]): { lengths: number[]; start: number; end: number } {
  const lengths = new Map<number, number>();
  let [start, end] = [Infinity, -Infinity];
  for (const event of events) {
    if (!("length" in event)) continue;
    lengths.set(event.track, (lengths.get(event.track) ?? 0) + event.length);
    [start, end] = [Math.min(start, event.start), Math.max(end, event.start + event.length)];
  }
  return { lengths: [...lengths.values()], start, end };
}
