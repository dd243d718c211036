import { statSync } from "node:fs";
import { InputError } from "../../base/errors.js";
import { range, runsOf } from "../../base/lists.js";
import { type CutRows, type CutTrack, segmenter, sensorsIn, tracksOfRows } from "../../dataset/cut-rows.js";
import { FILE_OF_ARRAYS } from "../../dataset/cut-windows.js";
import type { Dataset } from "../../dataset/dataset.js";
import { type PaperOptions, readPaperRows } from "../../dataset/paper-layout.js";
import { readSpans } from "../../dataset/sample-reader.js";
import { isDataset, openDataset } from "../../dataset/store.js";
import { listTracks } from "../../dataset/track-groups.js";
import { windowsFor } from "../../dataset/unlabelled-windows.js";
import { columnsOf } from "../../network/losses/loss.js";
import { ArrayFile } from "../../recording/arrays.js";
import { refuseCutOff } from "../../recording/cut-off.js";
import { requireRate } from "../../signal/conform.js";
import { openForRig, type RigRecording } from "../../signal/open-for-rig.js";
import { inputsOf } from "../../signal/rig.js";
import type { Model } from "../model.js";
import { inWindowsOf } from "../same-signals.js";
import { scoreRecording } from "./score-recording.js";
import type { ScoreStream } from "./scorer.js";
import type { ScoreEvent } from "./window-result.js";

/** What `predict` gives rows under one name. */
export interface FileToScore {
  file: string;
  score(stream: ScoreStream): AsyncIterable<ScoreEvent[]>;
}

/** An input of `predict` that fits the model. The caller closes it. */
export interface OpenInput {
  files: FileToScore[];
  /** Complete once it has been scored. */
  warnings?(): string[];
  close?(): Promise<void>;
}

const WINDOWS_A_READ = 64;

function cutFile({ rig }: Model, file: string, tracks: AsyncIterable<CutTrack> | Iterable<CutTrack>): FileToScore {
  async function* score(stream: ScoreStream): AsyncGenerator<ScoreEvent[]> {
    const segmentsOf = segmenter(rig);
    for await (const track of tracks) yield await stream.pushCut(segmentsOf(track));
    yield await stream.end();
  }
  return { file, score };
}

/** A data set's tracks, under the names of the files that they were cut from. */
function ofDataset(model: Model, dataset: Dataset): OpenInput {
  const { tracks, sources, samples: file, rig } = inWindowsOf(model, dataset);
  const fileOf = (track: number): string => sources[tracks[track].source].file;
  function* read(indices: readonly number[]): Generator<CutTrack> {
    for (const track of indices) {
      const { start, offset, length } = tracks[track];
      for (let from = 0, step = WINDOWS_A_READ * rig.window; from < length; from += step) {
        const [rows] = readSpans(file, [{ track, offset: offset + from, length: Math.min(step, length - from) }]);
        yield { track, start, from, samples: rig.sensors.map((_, sensor) => columnsOf(rows, file.sensors, sensor, 1)) };
      }
    }
  }
  const runs = runsOf(range(tracks.length), (before, track) => fileOf(before) === fileOf(track));
  return { files: runs.map((indices) => cutFile(model, fileOf(indices[0]), read(indices))) };
}

function ofRows(model: Model, rows: CutRows): OpenInput {
  const { rig, chosenFrom } = model;
  const channel = { name: rows.path, samples: null, rate: rows.rate(rig.misstatedRate ?? rig.rate) };
  requireRate(rig, { ...inputsOf(rig)[0], rate: undefined }, rows.path, channel, "this model");
  const sensors =
    chosenFrom && rows.sensors.length > 1
      ? [sensorsIn(rows, { ...rig, sensors: chosenFrom.sensors }, "this model")[chosenFrom.column]]
      : sensorsIn(rows, rig, "this model");
  return { files: [cutFile(model, rows.path, tracksOfRows(rows, sensors))] };
}

async function ofRecording({ rig }: Model, file: string): Promise<OpenInput> {
  const recording = await openForRig(file, rig, "this model");
  try {
    refuseCutOff(recording.files);
  } catch (error) {
    await recording.close();
    throw error;
  }
  const warnings = (): string[] => recording.files.flatMap((each) => each.warnings);
  return { files: [recorded(recording)], warnings, close: recording.close };
}

function recorded(recording: RigRecording): FileToScore {
  return { file: recording.path, score: (stream) => scoreRecording(recording, stream) };
}

/** Cut windows, or a group for each track. Undefined if the file is one recording. */
async function ofArrays(model: Model, source: ArrayFile): Promise<OpenInput | undefined> {
  const rows = windowsFor(source, model.rig);
  if (rows) return ofRows(model, rows);
  const groups = listTracks(source);
  const files: FileToScore[] = [];
  for (const { file, open } of groups.length > 1 ? groups : []) {
    try {
      const recording = await openForRig(file, model.rig, "this model", open);
      files.push({ ...recorded(recording), file: recording.files[0].path });
    } catch (error) {
      // A recording may have a group for each channel.
      if (files.length === 0 && error instanceof InputError) break;
      throw error;
    }
  }
  return files.length > 0 ? { files } : undefined;
}

/** Opens a recording, a file of cut windows or tracks, the folder of the paper's files, or a data set. */
export async function openToScore(model: Model, path: string | Dataset, options: PaperOptions): Promise<OpenInput> {
  if (typeof path !== "string") return ofDataset(model, path);
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory())
    return isDataset(path) ? ofDataset(model, await openDataset(path)) : ofRows(model, readPaperRows(path, options));
  if (!FILE_OF_ARRAYS.test(path)) return ofRecording(model, path);
  const source = await ArrayFile.open(path);
  let cut: OpenInput | undefined;
  try {
    cut = await ofArrays(model, source);
  } finally {
    if (!cut) await source.close();
  }
  return cut ? { ...cut, warnings: () => source.file.warnings, close: () => source.close() } : ofRecording(model, path);
}
