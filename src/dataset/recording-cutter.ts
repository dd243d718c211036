import { type JobOptions, reportProgress } from "../base/job.js";
import { duration, listOf } from "../base/wording.js";
import { refuseCutOff } from "../recording/cut-off.js";
import { openRecording } from "../recording/open.js";
import type { Chunk } from "../recording/recording.js";
import { longestTrackOf, type Rig } from "../signal/rig.js";
import { rigChannels } from "../signal/rig-channels.js";
import type { SignalEvent } from "../signal/segment.js";
import { SignalPath } from "../signal/signal-path.js";
import type { Track } from "./dataset.js";
import { labelsOfLayers } from "./layer-labels.js";
import type { ListedRecording } from "./listing.js";
import type { TrackCollector } from "./track-collector.js";

/** What one recording gave. */
interface Cut {
  simulated: boolean;
  /** Why it gave no full window, if it gave none. */
  whyNoWindow?: string;
}

/** Sends source number `source` of `sources` through the signal path, into the collector. */
export async function cutRecording(
  listed: ListedRecording,
  { source, sources }: { source: number; sources: number },
  collector: TrackCollector,
  options: JobOptions,
): Promise<Cut> {
  const { rig } = collector;
  const signalPath = new SignalPath(rig);
  let windows = 0;
  const recording = await openRecording(listed.file, { binary: rig.binary });
  async function* read(channels: number[], stage: string): AsyncGenerator<Chunk> {
    const length = recording.channels[channels[0]].samples ?? Number.POSITIVE_INFINITY;
    let samples = 0;
    for await (const chunk of recording.read(channels)) {
      samples += chunk[0].length;
      yield chunk;
      await reportProgress(options, { stage, done: source + samples / length, total: sources });
    }
    refuseCutOff(recording);
  }

  try {
    refuseCutOff(recording);
    const channels = rigChannels(rig, recording);
    const labelAt =
      "label" in listed ? () => listed.label : await labelsOfLayers(listed, rig, read([channels[0]], "Finding layers"));
    const collect = (events: Iterable<SignalEvent>): void => {
      for (const event of events) {
        if (event.kind !== "segment") continue;
        if (event.length === rig.window) windows++;
        const label = labelAt(event.start);
        if (label) collector.add(event, source, label);
      }
    };
    for await (const chunk of read(channels, "Preparing")) {
      collect(signalPath.push(chunk));
      await collector.writer.keepUp();
    }
    collect(signalPath.end());
  } finally {
    await recording.close();
  }
  for (const warning of recording.warnings) options.onWarning?.(warning);
  return {
    simulated: recording.comment?.startsWith("Simulated by alloyscope") ?? false,
    whyNoWindow: windows === 0 ? signalPath.whyNoWindow() : undefined,
  };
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
