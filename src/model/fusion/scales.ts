import { groupBy, range } from "../../base/lists.js";
import { Random } from "../../base/random.js";
import { clamp, sum } from "../../base/statistics.js";
import type { Dataset, Span, Track } from "../../dataset/dataset.js";
import { tracksBySet } from "../../dataset/parameter-sets.js";
import { type LabelledWindow, labelled, wholeTracks } from "../../dataset/windows.js";
import { FEWEST_SAMPLES } from "./band-features.js";
import type { Lengths } from "./fusion-model.js";

/** The share of each grade's laser time that must lie in tracks long enough for the first scale. */
const LEAST_SHARE = 0.1;

/** Full windows, and then lengths that halve. Where few tracks are as long as a window, the first scale reaches lower. */
export function scaleLengths({ rig, tracks }: Dataset): Lengths[] {
  const timeIn = (some: readonly Track[], shortest = 0): number =>
    sum(some.map(({ length }) => (length >= shortest ? length : 0)));
  const byGrade = [...groupBy(tracks, ({ grade }) => grade).values()];
  // So must that of each parameter set that matters, unless its tracks are far shorter, as those of supports are.
  const bySet = tracksBySet({ tracks })
    .flatMap((set) => [...set.byGrade.values()])
    .filter((own) => timeIn(own, rig.window / 4) * byGrade.length >= LEAST_SHARE * timeIn(tracks));
  const isCommon = (shortest: number): boolean =>
    [...byGrade, ...bySet].every((own) => timeIn(own, shortest) >= LEAST_SHARE * timeIn(own));
  const halves = range(32)
    .map((halvings) => Math.ceil(rig.window / 2 ** halvings))
    .filter((shortest, place) => place === 0 || shortest >= FEWEST_SAMPLES);
  const common = halves.filter(isCommon);
  return (common.length > 0 ? common : [1]).map((shortest, place, all) => ({
    shortest,
    longest: place === 0 ? rig.window : all[place - 1] - 1,
  }));
}

/** Which scale scores so many samples. The last takes all that are shorter still. */
export function scaleOf(scales: readonly Lengths[], length: number): number {
  const place = scales.findIndex(({ shortest }) => length >= shortest);
  return place < 0 ? scales.length - 1 : place;
}

/** At most `most` of the items, evenly spaced. */
export function evenly<Item>(items: readonly Item[], most: number): Item[] {
  const kept = Math.min(items.length, Math.ceil(most));
  return range(kept).map((place) => items[Math.floor((place * items.length) / kept)]);
}

export function evenlyByGrade<Item extends { grade: number }>(items: readonly Item[], most: number): Item[] {
  const grades = [...groupBy(items, ({ grade }) => grade).values()];
  return grades.flatMap((own) => evenly(own, most / grades.length));
}

/**
 * About `most` crops of these lengths, from all over the tracks. They overlap by three quarters at most. A track's first
 * crop lies at its start, where the melt pool is still forming, as all of a short track does.
 */
export function cropsOf(
  dataset: Dataset,
  { shortest, longest }: Lengths,
  most: number,
  seed: number,
): LabelledWindow[] {
  const random = new Random(seed, shortest);
  const longEnough = wholeTracks(dataset).filter(({ length }) => length >= shortest);
  const byGrade = [...groupBy(longEnough, ({ track }) => dataset.tracks[track].grade).values()];
  const each = most / byGrade.length;
  return byGrade.flatMap((all) => {
    const spans = evenly(all, each / 3);
    const perSample = each / sum(spans.map(({ length }) => length));
    return spans.flatMap(({ track, offset, length: room }) => {
      const count = clamp(Math.round(room * perSample), 1, Math.floor((4 * (room - shortest)) / shortest) + 1);
      return range(count).map((place) => {
        const whole = room <= longest && place === 0;
        const length = whole ? room : shortest + random.below(Math.min(longest, room) + 1 - shortest);
        const start = Math.floor(((room - length) * place) / Math.max(count - 1, 1));
        return labelled(dataset, { track, offset: offset + start, length });
      });
    });
  });
}

/** Tells whether a crop lies wholly inside one of the spans. */
export function insideOf(spans: readonly Span[]): (crop: Span) => boolean {
  const byTrack = groupBy(spans, ({ track }) => track);
  return ({ track, offset, length }) =>
    byTrack.get(track)?.some((span) => span.offset <= offset && offset + length <= span.offset + span.length) ?? false;
}
