import { groupBy, range } from "../base/lists.js";
import { argmax, sum } from "../base/statistics.js";
import type { Model } from "../model/model.js";

/** The parts of a model that judging needs. */
export type JudgingModel = Pick<
  Model,
  | "rig"
  | "grades"
  | "heldOutWindows"
  | "heldOut"
  | "data"
  | "knowsUnfamiliar"
  | "formatVersion"
  | "adaptation"
  | "trainedKeys"
>;

/** What the statistics take from one window. */
export interface Observation {
  /** False for a window that is unfamiliar or was set aside. Its grade and values then mean nothing. */
  usable: boolean;
  /** The likeliest grade, as an index into the model's. */
  grade: number;
  /** NaN where grades have no numbers. */
  value: number;
  sensorValues: ArrayLike<number>;
  steadyValue?: number;
  /** The share of a full window's samples that it has. */
  fullness: number;
  /** Whether it is the rest of a track after its full windows. */
  isTail?: boolean;
  /** What it is worth beside an independent window, up to 1. The windows of one track share some of their error. */
  worth: number;
}

/** A held-out window, whose true grade is known. */
export interface KnownObservation extends Observation {
  /** A piece of another window, which stands in for a short track. */
  isCrop: boolean;
  truth: number;
  group: number;
  build: number;
}

export function heldOutObservations({ heldOutWindows: held, grades, rig }: JudgingModel): KnownObservation[] {
  const sensors = held.sensorValues.length / held.grade.length;
  return range(held.grade.length).map((index) => ({
    usable: !held.unfamiliar[index] && (grades[0].value === null || Number.isFinite(held.value[index])),
    grade: argmax(held.probabilities.subarray(index * grades.length, (index + 1) * grades.length)),
    value: held.value[index],
    sensorValues: held.sensorValues.subarray(index * sensors, (index + 1) * sensors),
    steadyValue: held.steadyValue?.[index],
    fullness: Math.min(held.length[index] / rig.window, 1),
    worth: 1,
    isTail: held.inTrack[index] > 0 && held.length[index] < rig.window,
    isCrop: held.crop[index] === 1,
    truth: held.grade[index],
    group: held.group[index],
    build: held.build[index],
  }));
}

/** The held-out layers. A group that spans grades or builds counts once for each. */
export function layersOf<Window extends KnownObservation>(windows: readonly Window[]): Window[][] {
  return [...groupBy(windows, ({ build, group, truth }) => `${build} ${group} ${truth}`).values()];
}

/** The windows of a held-out layer whose errors are their own: its full ones, or else all but crops. */
export function distinct<Window extends KnownObservation>(layer: readonly Window[]): Window[] {
  const whole = layer.filter(({ isCrop }) => !isCrop);
  const full = whole.filter(({ fullness }) => fullness === 1);
  return [full, whole].find(({ length }) => length >= Math.max(whole.length / 4, 1)) ?? [...layer];
}

/** The mean of something over the laser time of some windows. */
export function meanOf(windows: readonly Observation[], of: (window: Observation) => number): number {
  return sum(windows.map((window) => of(window) * window.fullness)) / sum(windows.map(({ fullness }) => fullness));
}
