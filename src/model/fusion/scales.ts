import { range } from "../../base/lists.js";
import { Random } from "../../base/random.js";
import { clamp } from "../../base/statistics.js";
import type { Dataset, Span } from "../../dataset/dataset.js";
import { windowsOf } from "../../dataset/windows.js";
import { type Crop, evenCrops, evenlyByGrade } from "./crops.js";

/** The lengths from `shortest` up to `longest` that share experts, and the segment of their spectrum. */
export interface ScaleDesign {
  shortest: number;
  longest: number;
  segment: number;
}

const SHORTEST_TRACK = 128;
const HALVINGS = 4;
/** More features than this cost much time to fit, and more windows than users have. */
const MOST_FEATURES = 1100;
const TRACKS_A_GRADE = 20;

/** Full windows first. Where tracks can be shorter, lengths that halve follow, cut also where the encoder gives out. */
export function scaleDesigns({ rig, tracks }: Dataset, shortestEncoded: number): ScaleDesign[] {
  const { window, sensors, trigger } = rig;
  const halves = range(HALVINGS).map((halving) => Math.ceil(window / 2 ** (halving + 1)));
  const edges = halves.map((edge) => (edge < shortestEncoded && 2 * edge > shortestEncoded ? shortestEncoded : edge));
  const short =
    trigger || tracks.some(({ length }) => length < window) ? edges.filter((edge) => edge >= SHORTEST_TRACK) : [];
  return [window, ...short].map((shortest, place, all) => {
    const wanted = Math.min(
      shortest / (place === 0 ? 3.5 : 8),
      Math.max(512, shortest / 16),
      (2 * MOST_FEATURES) / sensors.length,
    );
    return {
      shortest,
      longest: place === 0 ? window : all[place - 1] - 1,
      segment: clamp(2 ** Math.floor(Math.log2(wanted)), 16, 4096),
    };
  });
}

/**
 * Up to `most` examples of a scale from the spans. A short track is cut from the start of a long one, since the
 * melt pool is still forming there; where tracks are few, from the start of each window.
 */
export function examplesOf(
  dataset: Dataset,
  spans: readonly Span[],
  { shortest, longest }: ScaleDesign,
  most: number,
): Crop[] {
  const { rig, grades, tracks } = dataset;
  if (shortest === rig.window) return evenCrops(dataset, spans, shortest, most);
  const random = new Random(shortest);
  const starts = spans.length >= TRACKS_A_GRADE * grades.length ? spans : windowsOf(dataset, spans, shortest);
  const crops = starts
    .filter(({ length }) => length >= shortest)
    .map(({ track, offset, length }) => ({
      track,
      offset,
      length: length <= longest ? length : shortest + random.below(longest + 1 - shortest),
      grade: tracks[track].grade,
    }));
  return evenlyByGrade(crops, most);
}
