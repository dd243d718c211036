import type { Samples } from "../recording/recording.js";
import type { Trigger } from "./rig.js";

const HYSTERESIS = 0.2;

/** The fewest samples that make a track: 0.1 ms, less than a melt pool takes to form. Shorter pulses are stray. */
export function shortestTrack(rate: number): number {
  return Math.max(8, Math.round(rate * 1e-4));
}

/**
 * Follows the laser from chunk to chunk. It goes on above the threshold and off only below 80 % of it, so edge noise
 * cannot split a track. A NaN changes nothing.
 */
export class TriggerScanner {
  /** Whether the laser is on, as of the last edge found. */
  on = false;
  private readonly scale: number;
  private readonly rise: number;
  private readonly fall: number;

  constructor({ threshold, scale = 1 }: Pick<Trigger, "threshold" | "scale">) {
    this.scale = scale;
    this.rise = threshold;
    this.fall = threshold - HYSTERESIS * Math.abs(threshold);
  }

  /** The index, from `from` on, of the sample that switches `on`; or the length, if none does. */
  nextEdge(samples: Samples, from: number): number {
    const edge = this.on
      ? firstAbove(samples, from, -this.scale, -this.fall)
      : firstAbove(samples, from, this.scale, this.rise);
    if (edge < samples.length) this.on = !this.on;
    return edge;
  }
}

function firstAbove(samples: Samples, from: number, scale: number, level: number): number {
  const length = samples.length;
  let index = from;
  // Four a turn take half the time.
  for (; index + 4 <= length; index += 4) {
    if (samples[index] * scale > level || samples[index + 1] * scale > level) break;
    if (samples[index + 2] * scale > level || samples[index + 3] * scale > level) break;
  }
  for (; index < length; index++) if (samples[index] * scale > level) return index;
  return length;
}
