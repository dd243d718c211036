import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { hashFile } from "../base/file-hash.js";
import type { JobOptions } from "../base/job.js";
import type { Dataset, SourceRecording } from "../dataset/dataset.js";
import type { LabelledWindow } from "../dataset/windows.js";
import type { RecordingExcerpt } from "../report/study/results.js";
import { openForRig } from "../signal/open-for-rig.js";
import type { Rig } from "../signal/rig.js";

/** The length of an excerpt, in windows. */
const EXCERPT_WINDOWS = 8;

/** A source's path is as it was typed, so it is also tried from beside the data set. */
async function findUnchanged(
  { file, sha256 }: SourceRecording,
  datasetPath: string,
  signal?: AbortSignal,
): Promise<string | undefined> {
  for (const path of new Set([resolve(file), resolve(dirname(datasetPath), file)])) {
    if (existsSync(path) && (await hashFile(path, signal)) === sha256) return path;
  }
}

/** The trigger, if any, and the sensors, in volts where the rig says so, and not filtered. */
async function readStretch(path: string, rig: Rig, start: number, length: number): Promise<number[][]> {
  const channels = [...(rig.trigger ? [rig.trigger] : []), ...rig.sensors];
  const stretch = channels.map((): number[] => []);
  const recording = await openForRig(path, rig);
  try {
    let position = 0;
    for await (const chunk of recording.read()) {
      for (const [channel, { scale = 1 }] of channels.entries()) {
        const part = chunk[channel].subarray(Math.max(start - position, 0), start + length - position);
        for (const sample of part) stretch[channel].push(sample * scale);
      }
      position += chunk[0].length;
      if (position >= start + length) break;
    }
  } finally {
    await recording.close();
  }
  return stretch;
}

/** The recording around the first of `windows`. A data set keeps no trigger, so this needs the file it was cut from. */
export async function excerptOf(
  dataset: Dataset,
  windows: readonly LabelledWindow[],
  { onWarning, signal }: JobOptions,
): Promise<RecordingExcerpt | undefined> {
  const { rig, tracks, sources, layout } = dataset;
  if (layout !== "recordings") return undefined;
  const { source } = tracks[windows[0].track];
  const path = await findUnchanged(sources[source], dataset.path, signal);
  if (!path) {
    onWarning?.(`${sources[source].file} has moved or changed, so the report shows no recording with its windows.`);
    return undefined;
  }
  const shown = windows
    .slice(0, EXCERPT_WINDOWS)
    .filter(({ track }) => tracks[track].source === source)
    .map(({ track, offset, length }) => ({ start: tracks[track].start + offset - tracks[track].offset, length }));
  const start = Math.max(shown[0].start - Math.floor(rig.window / 2), 0);
  const sensors = await readStretch(path, rig, start, EXCERPT_WINDOWS * rig.window);
  return { file: basename(path), start, trigger: rig.trigger && sensors.shift(), sensors, windows: shown };
}
