import { InputError } from "../base/errors.js";
import { groupBy } from "../base/lists.js";
import { sum } from "../base/statistics.js";
import { count, listOf } from "../base/wording.js";
import {
  groupBySet,
  META_EXAMPLE,
  type ParameterSet,
  parameterSetOf,
  type StatedParameters,
  statedTogether,
} from "../plate/parameters.js";
import type { Dataset, Track } from "./dataset.js";

/** Each set has a fit of its own, which takes seconds and a megabyte. */
const MOST_SETS = 64;

/** The tracks of one parameter set, by the index of their grade. */
export interface SetTracks {
  set: ParameterSet;
  byGrade: Map<number, Track[]>;
}

/** Gives the tracks that lack parameters those that were `stated` for all. */
export function withParameters(tracks: readonly Track[], stated: StatedParameters): Track[] {
  return tracks.map((track) => ({ ...track, parameters: statedTogether(track.parameters, stated) }));
}

/** Leaves out the tracks that have no power and speed. */
export function tracksBySet({ tracks }: Pick<Dataset, "tracks">): SetTracks[] {
  const stated = tracks.filter(({ parameters }) => parameterSetOf(parameters));
  return groupBySet(stated, ({ parameters }) => parameters as ParameterSet).map(({ set, items }) => ({
    set,
    byGrade: new Map([...groupBy(items, ({ grade }) => grade)].sort(([one], [other]) => one - other)),
  }));
}

/** The sets to train on. All tracks must have one, or none. */
export function setsToTrain(dataset: Dataset): SetTracks[] {
  const { path, tracks, sources } = dataset;
  const [sets, unstated] = [tracksBySet(dataset), tracks.filter(({ parameters }) => !parameterSetOf(parameters))];
  if (sets.length > MOST_SETS)
    throw new InputError(`${path} has ${sets.length} laser parameter sets, but a model may have at most ${MOST_SETS}.`);
  if (sets.length === 0 || unstated.length === 0) return sets;
  const files = listOf([...new Set(unstated.map(({ source }) => sources[source].file))], 3);
  throw new InputError(
    `${path} has a laser power and speed for some tracks, and none for ${count(unstated.length, "track")} of ${files}.\n` +
      `Give theirs with ${META_EXAMPLE}. If a layer has several sets, prepare it with --plan and --scan.`,
  );
}

/** A track that is shorter than a window counts as one. */
export function windowsIn(tracks: readonly Track[], window: number): number {
  return sum(tracks.map(({ length }) => Math.max(Math.floor(length / window), 1)));
}
