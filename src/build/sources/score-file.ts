import { statSync } from "node:fs";
import { asInputError, InputError, mayPass } from "../../base/errors.js";
import { FileHash } from "../../base/file-hash.js";
import { count } from "../../base/wording.js";
import type { LayerFile } from "../../dataset/layer-files.js";
import type { ScoreEvent } from "../../model/scoring/window-result.js";
import type { Chunk } from "../../recording/recording.js";
import { gapsRemark } from "../../recording/time/follow.js";
import { hashing, type LostStretch, openForRig, type RigRecording } from "../../signal/open-for-rig.js";
import { filesOf } from "../../signal/rig-files.js";
import { MOST_WINDOWS } from "../../verdict/layer-tally.js";
import type { Doubt, InputFile } from "../../verdict/verdict.js";
import type { Build } from "../build.js";
import type { ScoredLayer } from "../scored-layer.js";
import { incomplete } from "../wholeness.js";

/** How reading a file went. */
interface FileOutcome {
  /** Undefined if the file could not even be hashed. */
  input?: InputFile;
  /** The recording's other files, where the rig has several. */
  siblings: InputFile[];
  /** Samples read of each channel. */
  samples: number;
  hasWindow: boolean;
  doubts: Doubt[];
  /** Of the rows that it lost. They concern only the layers that they touch. */
  gapDoubts: Doubt[];
  warnings: string[];
  /** What stopped the reading, if anything did. */
  error?: string;
}

export interface FileTask {
  file: string;
  /** It is then hashed, and not read. */
  isSkipped: boolean;
}

/** All that the file of a layer holds. It can pass between threads. */
export interface ScoredFile extends FileOutcome {
  events: ScoreEvent[];
}

type FileScorer = Pick<Build, "model" | "scorer">;

export interface ReadOptions {
  signal?: AbortSignal;
  /** Whether the caller will try again, and so wants an error that `mayPass` thrown. */
  triesAgain?: boolean;
  /** Lets a replay hand the samples out at its own speed. */
  pace?: (chunks: AsyncIterable<Chunk>) => AsyncIterable<Chunk>;
}

/** Is given the events of a file, with the share of it that has been read where that is known, and what it has lost. */
type Listener = (events: ScoreEvent[], share: number | null, lost: () => LostStretch[]) => void | Promise<void>;

async function readThrough(
  scorer: FileScorer["scorer"],
  recording: RigRecording,
  outcome: FileOutcome,
  listener: Listener,
  { signal, pace }: ReadOptions,
): Promise<void> {
  const total = recording.samples;
  const stream = scorer.stream({ patient: true });
  const take = async (events: ScoreEvent[]): Promise<void> => {
    signal?.throwIfAborted();
    outcome.hasWindow ||= events.some(({ kind }) => kind === "window");
    await listener(events, total && outcome.samples / total, recording.lost);
  };
  const chunks = recording.read();
  for await (const chunk of pace?.(chunks) ?? chunks) {
    outcome.samples += chunk[0].length;
    await take(await stream.push(chunk));
  }
  await take(await stream.end());
  if (!outcome.hasWindow) throw new InputError(`${recording.path} has no window to score. ${stream.whyNoWindow()}`);
  for (const { path, cutOff, gaps } of recording.files) {
    if (cutOff) outcome.doubts.push(incomplete(`${path} is cut off.`));
    if (gaps.length > 0) outcome.gapDoubts.push(incomplete(`${path} ${gapsRemark(gaps)}`));
  }
}

/** Hashes a file, and scores it for a listener. Whatever is wrong with the file becomes a doubt, so the build goes on. */
export async function scoreFile(
  scoring: FileScorer,
  file: string,
  listener: Listener | null,
  reading: ReadOptions,
): Promise<FileOutcome> {
  const outcome: FileOutcome = { samples: 0, hasWindow: false, siblings: [], doubts: [], gapDoubts: [], warnings: [] };
  try {
    const { rig } = scoring.model;
    const files = filesOf(rig, file);
    const before = files.map((each) => statSync(each));
    const hashes = files.filter((_, index) => before[index].isFile()).map((each) => new FileHash(each));
    try {
      if (!listener) return outcome;
      const recording = await openForRig(file, rig, "this model", hashing(hashes));
      try {
        await readThrough(scoring.scorer, recording, outcome, listener, reading);
      } finally {
        await recording.close();
      }
      outcome.warnings = recording.files.flatMap(({ warnings }) => warnings);
    } finally {
      // The record names a file that could not be read, too.
      const inputs: InputFile[] = [];
      for (const hash of hashes) inputs.push({ file: hash.path, sha256: await hash.digest(reading.signal) });
      [outcome.input, ...outcome.siblings] = inputs;
    }
    for (const [index, each] of files.entries()) {
      const { size, mtimeMs } = statSync(each);
      if (size !== before[index].size || mtimeMs !== before[index].mtimeMs)
        outcome.doubts.push(incomplete(`${each} changed while it was read.`));
    }
  } catch (error) {
    outcome.error = asInputError(error, (error as NodeJS.ErrnoException).path ?? file)?.message;
    if (!outcome.error || (reading.triesAgain && mayPass(error))) throw error;
    const cause = (error as NodeJS.ErrnoException).code === "ENOENT" ? "missing" : "unreadable";
    outcome.doubts.push({ cause, reason: outcome.error.split("\n")[0] });
  }
  return outcome;
}

export async function scoreWholeFile(
  scoring: FileScorer,
  { file, isSkipped }: FileTask,
  reading: ReadOptions = {},
  onEvents?: (events: ScoreEvent[]) => void,
): Promise<ScoredFile> {
  const events: ScoreEvent[] = [];
  const listener = (more: ScoreEvent[]): void => {
    onEvents?.(more);
    for (const event of more) if (events.length < MOST_WINDOWS) events.push(event);
  };
  const outcome = await scoreFile(scoring, file, isSkipped ? null : listener, reading);
  if (events.length === MOST_WINDOWS)
    outcome.doubts.push({
      cause: "little-judged",
      reason: `Only its first ${count(MOST_WINDOWS, "window")} were judged.`,
    });
  return { ...outcome, events };
}

export type LayerOfFile = ScoredLayer & Pick<ScoredFile, "error">;

export function asLayer(
  build: Build,
  layer: number,
  { samples, warnings, siblings, gapDoubts, ...scored }: ScoredFile,
): LayerOfFile {
  for (const warning of warnings) build.warn(warning);
  for (const sibling of siblings) build.record((writer) => writer.add("input", sibling));
  return { ...scored, doubts: [...scored.doubts, ...gapDoubts], layer, begins: "file", ends: "file", endsAt: samples };
}

/** Is given the file of one layer, and raises its alarms at once. It gets a verdict only when it is added to the build. */
export async function scoreLayerFile(
  build: Build,
  { file, layer }: LayerFile,
  reading: ReadOptions,
): Promise<LayerOfFile> {
  build.state.layer = Math.max(build.state.layer, layer);
  const watch = build.watch(layer);
  const raise = (events: ScoreEvent[]): void => {
    for (const alarm of watch(events)) build.alarm(alarm);
  };
  return asLayer(build, layer, await scoreWholeFile(build, { file, isSkipped: build.skips(layer) }, reading, raise));
}
