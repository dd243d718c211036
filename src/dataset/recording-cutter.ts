import { InputError } from "../base/errors.js";
import type { JobOptions } from "../base/job.js";
import { duration, listOf } from "../base/wording.js";
import { refuseCutOff } from "../recording/cut-off.js";
import type { Chunk } from "../recording/recording.js";
import { openForRig } from "../signal/open-for-rig.js";
import { longestTrackOf, type Rig } from "../signal/rig.js";
import type { SignalEvent } from "../signal/segment.js";
import { SignalPath } from "../signal/signal-path.js";
import type { Track } from "./dataset.js";
import { labelsOfLayers } from "./layer-labels.js";
import type { Labelling, ListedRecording, TrackLabel } from "./listing.js";
import { samplesOf } from "./times-in-manifest.js";
import type { TrackCollector } from "./track-collector.js";

/** What one recording gave. */
export interface CutOutcome {
  simulated: boolean;
  /** Why it, or each of its intervals, gave no full window. */
  barren: { grade?: number; remark: string; isEmpty: boolean }[];
}

/** Samples of a recording that go through a signal path of their own, so that no window spans two labels. */
interface LabelledRange {
  from: number;
  to: number;
  /** The manifest's row, if it gave the range. */
  origin?: string;
  grade?: number;
  labelAt(sample: number): TrackLabel | null;
}

function rangesOf(labels: readonly Labelling[], rate: number): LabelledRange[] {
  const ranges = labels
    .map(({ label, interval }) => ({
      ...(interval ? samplesOf(interval, rate) : { from: 0, to: Number.POSITIVE_INFINITY }),
      origin: interval?.origin,
      grade: label.grade,
      labelAt: () => label,
    }))
    .sort((a, b) => a.from - b.from);
  for (const [index, { from, to, origin }] of ranges.entries()) {
    if (to <= from) throw new InputError(`${origin}: end must be later than start.`);
    if (from < ranges[index - 1]?.to)
      throw new InputError(
        `${origin}: it overlaps ${ranges[index - 1].origin?.replace(/.*, /, "")}.\nGive each moment one label.`,
      );
  }
  return ranges;
}

/** A range far past the end is in another unit, or counts from another moment. */
function requireWithin(ranges: readonly LabelledRange[], samples: number, file: string, rate: number): void {
  const late = ranges.find(
    ({ from, to, origin }) => origin && (from >= samples || (Number.isFinite(to) && to > 2 * samples)),
  );
  if (!late) return;
  throw new InputError(
    `${late.origin}: ${file} lasts ${duration(samples / rate)}, but the row reaches to ${duration((Number.isFinite(late.to) ? late.to : late.from) / rate)}.\n` +
      'Count from its first sample, in seconds, or head the columns with their unit, as in "start (ms)" or "start (samples)".',
  );
}

/** Sends a recording through the signal path, into the collector. `onShare` is told how much of it has been read. */
export async function cutRecording(
  listed: ListedRecording,
  source: number,
  collector: TrackCollector,
  onShare: (stage: string, share: number) => Promise<void>,
  onWarning: JobOptions["onWarning"],
): Promise<CutOutcome> {
  const { rig } = collector;
  const recording = await openForRig(listed.file, rig, "the rig", listed.open);
  const { path } = recording.files[0];
  let samples = 0;
  async function* read(stage: string, channels?: number): AsyncGenerator<Chunk> {
    samples = 0;
    for await (const chunk of recording.read(channels)) {
      yield chunk;
      samples += chunk[0].length;
      await onShare(stage, Math.min(1, samples / (recording.samples ?? Number.POSITIVE_INFINITY)));
    }
    refuseCutOff(recording.files);
  }

  const barren: CutOutcome["barren"] = [];
  try {
    refuseCutOff(recording.files);
    const ranges: LabelledRange[] =
      "labels" in listed
        ? rangesOf(listed.labels, rig.rate)
        : [
            {
              from: 0,
              to: Number.POSITIVE_INFINITY,
              labelAt: await labelsOfLayers(listed, rig, read("Finding layers", 1)),
            },
          ];
    let [next, longest, signalPath] = [0, 0, new SignalPath(rig)];
    const collect = (events: Iterable<SignalEvent>): void => {
      const { from, labelAt } = ranges[next];
      for (const event of events) {
        if (event.kind !== "segment") continue;
        longest = Math.max(longest, event.length);
        event.start += from;
        const label = labelAt(event.start);
        if (label) collector.add(event, source, label);
      }
    };
    const endRange = (): void => {
      collect(signalPath.end());
      const { grade, origin = path } = ranges[next++];
      if (longest < rig.window)
        barren.push({
          grade,
          remark: `${origin} gives no window. ${signalPath.whyNoWindow()}`,
          isEmpty: longest === 0,
        });
      if (next < ranges.length) [longest, signalPath] = [0, new SignalPath(rig)];
    };
    for await (const chunk of read("Preparing")) {
      for (const end = samples + chunk[0].length; ranges[next]?.from < end; endRange()) {
        const { from, to } = ranges[next];
        collect(signalPath.push(chunk.map((channel) => channel.subarray(Math.max(0, from - samples), to - samples))));
        if (to > end) break;
      }
      await collector.writer.keepUp();
    }
    requireWithin(ranges, samples, path, rig.rate);
    if (next < ranges.length) endRange();
  } finally {
    await recording.close();
    for (const warning of recording.files.flatMap(({ warnings }) => warnings.splice(0))) onWarning?.(warning);
  }
  return { simulated: recording.files[0].comment?.startsWith("Simulated by alloyscope") ?? false, barren };
}

/**
 * Sets aside the tracks of a stuck trigger, which hold time with the laser off. Where most tracks are that long, it is
 * the process that differs, and the rig learns of it so that a later build is not blamed on its trigger.
 */
export function settleLongTracks(
  collector: TrackCollector,
  files: readonly string[],
  { onWarning }: JobOptions,
): { rig: Rig; tracks: Track[] } {
  const { rig, tracks } = collector;
  const limit = longestTrackOf(rig);
  const isLong = ({ length }: Track): boolean => length > limit * rig.rate;
  const long = tracks.filter(isLong);
  if (!rig.trigger || long.length === 0) return { rig, tracks };
  if (rig.trigger.longestTrack === undefined && long.length > tracks.length / 2) {
    const seconds = long.reduce((longest, { length }) => Math.max(longest, length), 0) / rig.rate;
    onWarning?.(`Tracks last up to ${duration(seconds)}. If yours are shorter, the trigger's threshold is too low.`);
    return { rig: { ...rig, trigger: { ...rig.trigger, longestTrack: 2 * seconds } }, tracks };
  }
  const reason = `the trigger stayed high for more than ${duration(limit)}`;
  const stuck = listOf([...new Set(long.map(({ source }) => files[source]))], 5);
  onWarning?.(`In ${stuck}, ${reason}. If a track can last so long, raise the trigger's longestTrack in the rig.`);
  collector.setAside("track", reason, long.length);
  return { rig, tracks: tracks.filter((track) => !isLong(track)) };
}
