// Medians and median deviations find outliers before anything is fitted, as in Hampel's identifier. Only gross ones
// count: to leave out what is merely hard would flatter the score, and narrow the intervals.

import { range } from "../../base/lists.js";
import { argmax, mean, median } from "../../base/statistics.js";
import { affine, difference, discriminants, dot, meanOf, Symmetric, stacked } from "../algebra.js";

/** The band features of some windows of one recording. */
export type Sample = readonly Float32Array[];

/** The recordings of one grade and parameter set. */
export interface Peers {
  grade: number;
  samples: Sample[];
}

/** An outlier's windows lie so many times further from the medians than is usual. Real, sound recordings reach 1.7. */
const TIMES_AS_FAR = 2.5;
/** With fewer windows than this, one wild window can carry a recording, so the limit grows. */
const ENOUGH_WINDOWS = 6;
/** Or it is off by so many deviations, and by this share of the distance to another grade. */
const DEVIATIONS = 6;
const SHARE_OF_THE_WAY = 0.75;
/** In log power. No feature is taken to be steadier. */
const LEAST_DEVIATION = 0.02;
const LEAST_SHRINKAGE = 0.1;
const MAD_TO_DEVIATION = 1.4826;
const FOLDS = 5;

function mediansOf(rows: readonly ArrayLike<number>[]): Float64Array {
  return Float64Array.from(range(rows[0].length), (feature) => median(rows.map((row) => row[feature])));
}

/** Tells whether a sample, in all its features together, is unlike the peers with some index. */
function strangeness(all: readonly Peers[]): (sample: Sample, kind: number) => boolean {
  const centres = all.map(({ samples }) => mediansOf(samples.map(meanOf)));
  const offsets = all.flatMap(({ samples }, kind) =>
    samples.flat().map((row) => difference(row, centres[kind]).map(Math.abs)),
  );
  const spreads = mediansOf(offsets).map((spread) => Math.max(spread, LEAST_DEVIATION));
  const distanceOf = (sample: Sample, kind: number): number => {
    const scaled = sample.map((row) => centres[kind].map((centre, at) => (row[at] - centre) / spreads[at]));
    return Math.sqrt(mean(scaled.map((row) => dot(row, row))));
  };
  const distances = all.map(({ samples }, kind) => samples.map((sample) => distanceOf(sample, kind)));
  const least = Math.max(median(distances.flat()), 1);
  const limits = distances.map((own) => TIMES_AS_FAR * Math.max(median(own), least));
  return (sample, kind) =>
    distanceOf(sample, kind) > limits[kind] * Math.sqrt(Math.max(ENOUGH_WINDOWS / sample.length, 1));
}

/** Each sample's log-likelihood under each of the peers, by a discriminant analysis of `sound` ones other than itself. */
function crossValidated(all: readonly Peers[], sound: readonly Sample[][]): Map<Sample, Float32Array> {
  const scores = new Map<Sample, Float32Array>();
  for (const fold of range(FOLDS)) {
    const trained = sound.map((own) => own.filter((_, at) => at % FOLDS !== fold));
    const centres = trained.map((own) => meanOf(own.flat()));
    const kinds = trained.flatMap((own, kind) => own.flat().map(() => kind));
    const within = Symmetric.scatter(trained.flat(2), (row) => centres[kinds[row]], kinds.length);
    const shrinkage = Math.max(LEAST_SHRINKAGE, within.size / kinds.length);
    within.addDiagonal((feature) => shrinkage * within.at(feature) + LEAST_DEVIATION ** 2);
    const origin = meanOf(centres);
    const readers = stacked(
      discriminants(
        centres.map((centre) => difference(centre, origin)),
        within,
      ),
    );
    const seen = new Set(trained.flat());
    for (const sample of all.flatMap(({ samples }) => samples))
      if (!seen.has(sample)) scores.set(sample, affine(readers, difference(meanOf(sample), origin)));
  }
  return scores;
}

/** Each outlier, with the grade that it is like instead, if any. */
export function findOutliers(all: readonly Peers[]): Map<Sample, number | undefined> {
  const isStrange = strangeness(all);
  const sound = all.map(({ samples }, kind) => samples.filter((sample) => !isStrange(sample, kind)));
  const scores = crossValidated(all, sound);
  const scoresOf = (sample: Sample): Float32Array => scores.get(sample) as Float32Array;
  const outliers = new Map<Sample, number | undefined>();
  for (const [kind, { grade, samples }] of all.entries()) {
    const fitting = new Set(sound[kind]);
    const usualWindows = median(samples.map(({ length }) => length));
    for (const rival of range(all.length).filter((other) => all[other].grade !== grade)) {
      const sides = [kind, rival].map((side) => sound[side].map(scoresOf).map((score) => score[rival] - score[kind]));
      const [from, to] = sides.map(median);
      const [own, other] = [from, to].map((centre, side) => sides[side].map((odds) => Math.abs(odds - centre)));
      const deviation = MAD_TO_DEVIATION * Math.max(median(own), median([...own, ...other]));
      for (const [at, sample] of sound[kind].entries()) {
        const noise = deviation * Math.sqrt(Math.max(usualWindows / sample.length, 1));
        if (own[at] > Math.max(SHARE_OF_THE_WAY * (to - from), DEVIATIONS * noise)) fitting.delete(sample);
      }
    }
    for (const sample of samples.filter((each) => !fitting.has(each))) {
      const likeliest = argmax(scoresOf(sample));
      const isLike = all[likeliest].grade !== grade && !isStrange(sample, likeliest);
      outliers.set(sample, isLike ? all[likeliest].grade : undefined);
    }
  }
  return outliers;
}
