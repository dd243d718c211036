import type { SensorHealth } from "./segment.js";

/** Looks over the first `length` samples of one sensor. */
export function healthOf(samples: Float32Array, length: number): SensorHealth {
  let lowest = Number.POSITIVE_INFINITY;
  let highest = Number.NEGATIVE_INFINITY;
  let atLowest = 0;
  let atHighest = 0;
  for (let index = 0; index < length; index++) {
    const value = samples[index];
    if (value > lowest && value < highest) continue;
    if (!Number.isFinite(value)) return { finite: false, flat: false, pinned: 0 };
    if (value <= lowest) {
      atLowest = value === lowest ? atLowest + 1 : 0;
      lowest = value;
    }
    if (value >= highest) {
      atHighest = value === highest ? atHighest + 1 : 0;
      highest = value;
    }
  }
  const flat = lowest === highest;
  return { finite: true, flat, pinned: (flat ? atLowest : atLowest + atHighest) / length };
}
