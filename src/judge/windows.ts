import { groupBy, range } from "../base/lists.js";
import { argmax, sum } from "../base/statistics.js";
import type { Model } from "../model/model.js";
import { valuesOf } from "../plate/grade.js";

/** What the statistics take from one window. */
export interface Window {
  /** False for one that is unfamiliar or was set aside. Its grade and value then mean nothing. */
  usable: boolean;
  /** The likeliest grade, as an index into the model's. */
  grade: number;
  /** NaN where grades have no numbers. */
  value: number;
  /** The share of a full window's samples that it has. */
  fullness: number;
  /** Whether it is the rest of a track after its full windows. */
  isTail?: boolean;
  /** Beside an independent window, up to 1. The windows of one track share some of their error. */
  weight: number;
  /** See `WindowReading`. */
  inflation: number;
}

/** A held-out window, whose true grade is known. */
export interface KnownWindow extends Window {
  /** A piece of another window, which stands in for a short track. */
  isCrop: boolean;
  truth: number;
  group: number;
  build: number;
}

export function knownWindows({ heldOutWindows: held, grades, rig }: Model): KnownWindow[] {
  const [values, hasNumbers] = [held.reading ?? held.value, valuesOf(grades).length > 0];
  return range(held.grade.length).map((index) => ({
    usable: !held.unfamiliar[index] && (!hasNumbers || Number.isFinite(values[index])),
    grade: argmax(held.probabilities.subarray(index * grades.length, (index + 1) * grades.length)),
    value: values[index],
    fullness: Math.min(held.length[index] / rig.window, 1),
    weight: 1,
    inflation: 1,
    isTail: held.inTrack[index] > 0 && held.length[index] < rig.window,
    isCrop: held.crop[index] === 1,
    truth: held.grade[index],
    group: held.group[index],
    build: held.build[index],
  }));
}

/** The held-out layers. A group that spans grades or builds counts once for each. */
export function layersOf(windows: readonly KnownWindow[]): KnownWindow[][] {
  return [...groupBy(windows, ({ build, group, truth }) => `${build} ${group} ${truth}`).values()];
}

/** The windows of a held-out layer whose errors are their own: its full ones, or else all but crops. */
export function distinct(layer: readonly KnownWindow[]): KnownWindow[] {
  const whole = layer.filter(({ isCrop }) => !isCrop);
  const full = whole.filter(({ fullness }) => fullness === 1);
  return [full, whole].find(({ length }) => length >= Math.max(whole.length / 4, 1)) ?? [...layer];
}

/** The mean value over the laser time of some windows. */
export function meanValue(windows: readonly Window[]): number {
  return sum(windows.map(({ value, fullness }) => value * fullness)) / sum(windows.map(({ fullness }) => fullness));
}
