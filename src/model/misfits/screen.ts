import type { JobOptions } from "../../base/job.js";
import { groupBy } from "../../base/lists.js";
import { clamp, mean, sum } from "../../base/statistics.js";
import { count } from "../../base/wording.js";
import type { Dataset, Track } from "../../dataset/dataset.js";
import { tracksBySet } from "../../dataset/parameter-sets.js";
import { windowsOf } from "../../dataset/windows.js";
import { measureCrops } from "../fusion/measure.js";
import { evenly, scaleLengths } from "../fusion/scales.js";
import { type Misfit, misfitsInWords } from "../model.js";
import { findOutliers } from "./outliers.js";

/** Recordings of one label and parameter set that it takes to say what is usual. */
const FEWEST_PEERS = 5;
/** Windows that stand for a recording, and for all together. */
const WINDOWS = { fewest: 4, most: 16, all: 4000 };
/** Beyond this share of their peers they are no accidents, but part of what the label means. */
const MOST_LEFT_OUT = 0.2;
const FEWEST_OF_A_BUILD = 3;

/** A track's recording, or its layer or group where a file has several. */
function nameOf({ sources, layout }: Dataset, { source, build, layer, group }: Track): string {
  const within = layout === "recordings" ? { layer } : { build, layer, group };
  const details = Object.entries(within).flatMap(([what, which]) => (which === null ? [] : `${what} ${which}`));
  return `${sources[source].file}${details.length > 0 ? ` (${details.join(", ")})` : ""}`;
}

/** For each label at each parameter set, the tracks of each recording that has any of `shortest` samples. */
function peersIn(dataset: Dataset, shortest: number): Track[][][] {
  const sets = tracksBySet(dataset).map(({ byGrade }) => byGrade);
  return (sets.length > 0 ? sets : [groupBy(dataset.tracks, ({ grade }) => grade)])
    .flatMap((byGrade) => [...byGrade.values()])
    .map((own) => [...groupBy(own, (track) => nameOf(dataset, track)).values()])
    .map((peers) => peers.filter((tracks) => tracks.some(({ length }) => length >= shortest)))
    .filter(({ length }) => length >= FEWEST_PEERS);
}

/**
 * Names the recordings that do not fit their label, and gives the data set without them, where they are few. They
 * would widen every limit and interval.
 */
export async function withoutMisfits(
  dataset: Dataset,
  run: JobOptions & { threads: number; keepMisfits?: boolean },
): Promise<{ dataset: Dataset; misfits: Misfit[] }> {
  const [{ shortest }] = scaleLengths(dataset);
  const all = peersIn(dataset, shortest);
  if (all.length === 0) return { dataset, misfits: [] };
  const each = clamp(WINDOWS.all / sum(all.map(({ length }) => length)), WINDOWS.fewest, WINDOWS.most);
  const windows = groupBy(windowsOf(dataset, undefined, shortest), ({ track }) => dataset.tracks[track]);
  const crops = all.map((peers) =>
    peers.map((tracks) =>
      evenly(
        tracks.flatMap((track) => windows.get(track) ?? []),
        each,
      ),
    ),
  );
  const order = {
    kind: { shortest, longest: shortest },
    crops: crops.flat(2).map((crop) => ({ ...crop, length: shortest })),
  };
  const [features] = await measureCrops(dataset.samples, [order], run);
  let next = 0;
  const measured = crops.map((peers) => ({
    grade: peers[0][0].grade,
    samples: peers.map((own) => own.map(() => features[next++])),
  }));
  const outliers = findOutliers(measured);
  const recordings = measured.flatMap(({ grade, samples }, kind) =>
    samples.map((sample, at) => ({ kind, grade, sample, tracks: all[kind][at], build: all[kind][at][0].build })),
  );
  const shareOff = (some: typeof recordings): number => mean(some.map(({ sample }) => Number(outliers.has(sample))));
  const isCommon = (kind: number): boolean => shareOff(recordings.filter((each) => each.kind === kind)) > MOST_LEFT_OUT;
  // How far whole builds differ is what the calibration must learn.
  const isOfBuild = (build: string | null): boolean => {
    const own = recordings.filter((each) => each.build === build);
    return own.length >= FEWEST_OF_A_BUILD && shareOff(own) > 0.5;
  };
  const [misfits, kept]: Misfit[][] = [[], []];
  const leftOut = new Set<Track>();
  for (const { kind, grade, sample, tracks, build } of recordings.filter((each) => outliers.has(each.sample))) {
    const stays = run.keepMisfits || isCommon(kind) || isOfBuild(build);
    const [label, resembles = null] = [grade, outliers.get(sample) ?? -1].map((index) => dataset.grades[index]?.label);
    (stays ? kept : misfits).push({ name: nameOf(dataset, tracks[0]), label, resembles });
    if (!stays) for (const track of tracks) leftOut.add(track);
  }
  const warn = (some: readonly Misfit[], outcome: string): void => {
    if (some.length > 0)
      run.onWarning?.(
        `${count(some.length, "recording does", "recordings do")} not fit the label. ${outcome}\n${misfitsInWords(some)}`,
      );
  };
  warn(misfits, "Training and its score leave out the following. If they are sound, add --keep-misfits.");
  warn(kept, "The following are trained on all the same, and may widen every interval.");
  return { dataset: { ...dataset, tracks: dataset.tracks.filter((track) => !leftOut.has(track)) }, misfits };
}
