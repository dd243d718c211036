import { groupBy, range } from "../../base/lists.js";
import type { Random } from "../../base/random.js";
import { clamp, sum } from "../../base/statistics.js";
import type { Dataset, Span } from "../../dataset/dataset.js";

export interface Crop extends Span {
  grade: number;
}

/** The spans that hold a crop of `length`, by grade. */
function spansByGrade({ tracks }: Dataset, spans: readonly Span[], length: number): Map<number, Span[]> {
  const longEnough = spans.filter((span) => span.length >= length);
  return groupBy(longEnough, ({ track }) => tracks[track].grade);
}

/** Draws crops of one length from anywhere inside the spans: each grade as often, and within it by laser-on time. */
export function cropDrawer(
  dataset: Dataset,
  spans: readonly Span[],
  length: number,
): (random: Random, count: number) => Crop[] {
  const grades = [...spansByGrade(dataset, spans, length)].map(([grade, own]) => {
    const ends = Float64Array.from(own, (span) => span.length);
    for (let index = 1; index < ends.length; index++) ends[index] += ends[index - 1];
    return { grade, own, ends };
  });
  return (random, count) => {
    random.shuffle(grades.sort((a, b) => a.grade - b.grade));
    return Array.from({ length: count }, (_, index) => {
      const { grade, own, ends } = grades[index % grades.length];
      const target = random.uniform(0, ends[ends.length - 1]);
      let [low, high] = [0, ends.length - 1];
      while (low < high) {
        const middle = (low + high) >> 1;
        if (ends[middle] > target) high = middle;
        else low = middle + 1;
      }
      return {
        grade,
        track: own[low].track,
        offset: own[low].offset + random.below(own[low].length - length + 1),
        length,
      };
    });
  };
}

/** At most `most` of the crops, evenly spaced within each grade. */
export function evenlyByGrade<Item extends Crop>(crops: readonly Item[], most: number): Item[] {
  const grades = [...groupBy(crops, ({ grade }) => grade).values()];
  return grades.flatMap((own) => {
    const kept = Math.min(own.length, Math.ceil(most / grades.length));
    return range(kept).map((place) => own[Math.floor((place * own.length) / kept)]);
  });
}

/** Up to `most` crops from all over the spans. Where windows are few, they overlap by up to three quarters. */
export function evenCrops({ tracks }: Dataset, spans: readonly Span[], length: number, most: number): Crop[] {
  const hop = Math.ceil(clamp(sum(spans.map((span) => span.length)) / most, length / 4, length));
  const crops = spans.flatMap(({ track, offset, length: room }) =>
    range(Math.floor((room - length) / hop) + 1).map((place) => ({
      grade: tracks[track].grade,
      track,
      offset: offset + place * hop,
      length,
    })),
  );
  return evenlyByGrade(crops, most);
}
