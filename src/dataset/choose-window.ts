import { groupBy } from "../base/lists.js";
import { clamp, quantile, sum, variance } from "../base/statistics.js";
import { PAPER_RIG } from "../signal/rig.js";
import type { Track } from "./dataset.js";

/** A longer track is cut into windows, however many tracks there are. */
const LONGEST_WHOLE_TRACK = 20_000;
/** With fewer tracks of a grade, a model has too little to learn from and to be scored on unless they are cut. */
const FEWEST_WHOLE_TRACKS = 3;
const WINDOWS_A_GRADE = 20;
const SHORTEST_WINDOW = 64;
/** The share of the variance of the lengths that the grade may explain. */
const MOST_EXPLAINED = 0.1;
const ROUND_NUMBERS = [1, 2, 2.5, 5];

/** The longest window of 1, 2, 2.5 or 5 times a power of ten that fits into `room`, and no longer than the paper's. */
function roundWindow(room: number): number {
  const unit = 10 ** Math.floor(Math.log10(room));
  return Math.min(
    Math.floor(unit * (ROUND_NUMBERS.findLast((digits) => digits * unit <= room) ?? 1)),
    PAPER_RIG.window,
  );
}

/** Where each track is one example, the window holds a whole one. Long recordings are cut so that each grade has enough. */
export function chooseWindow(tracks: readonly Track[]): number {
  const lengths = tracks.map(({ length }) => length);
  const byGrade = [...groupBy(tracks, ({ grade }) => grade).values()];
  // A few far longer tracks, such as contours, must not decide.
  const longest = lengths.reduce((most, length) => Math.max(most, length), 0);
  const usual = Math.ceil(quantile(lengths, 0.9));
  const whole = longest <= 4 * usual ? longest : usual;
  if (whole <= LONGEST_WHOLE_TRACK && byGrade.every(({ length }) => length >= FEWEST_WHOLE_TRACKS))
    return Math.max(whole, 2);
  const fewest = Math.min(...byGrade.map((own) => sum(own.map(({ length }) => length))));
  return roundWindow(
    clamp(fewest / WINDOWS_A_GRADE, Math.min(SHORTEST_WINDOW, Math.max(whole, 2)), Math.max(whole, 2)),
  );
}

/**
 * Where the lengths of tracks give their grade away, a model would learn them from how noisy its features are. This is
 * then the length that all but stubs have.
 */
export function commonLength(tracks: readonly Track[]): number | undefined {
  const lengthsOf = (some: readonly Track[]): number[] => some.map(({ length }) => length);
  const byGrade = [...groupBy(tracks, ({ grade }) => grade).values()].map(lengthsOf);
  const lengths = lengthsOf(tracks);
  const within = sum(byGrade.map((own) => variance(own) * (own.length - 1))) / (tracks.length - byGrade.length);
  if (!(within < (1 - MOST_EXPLAINED) * variance(lengths))) return undefined;
  const stub = Math.max(0.75 * quantile(lengths, 0.05), 2);
  return lengths.reduce((least, length) => (length >= stub ? Math.min(least, length) : least), Infinity);
}
