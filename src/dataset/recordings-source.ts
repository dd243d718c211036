import { statSync } from "node:fs";
import { InputError } from "../base/errors.js";
import { type JobOptions, reportProgress } from "../base/job.js";
import { sum } from "../base/statistics.js";
import { inOrderOnThreads, threadsForFiles } from "../base/task-pool.js";
import { threadCount } from "../base/thread-pool.js";
import { PAPER_RIG } from "../signal/rig.js";
import { filesOf } from "../signal/rig-files.js";
import type { RigSettings } from "../signal/rig-settings.js";
import { settleRig } from "../signal/settle-rig.js";
import { chooseWindow } from "./choose-window.js";
import { type CutTask, cutWhole, type WholeCut } from "./cut-whole.js";
import type { SourceRecording } from "./dataset.js";
import { withDelays } from "./find-delays.js";
import { type Collected, type LabelledSource, whileHashing } from "./labelled-source.js";
import type { Listing } from "./listing.js";
import { type CutOutcome, cutRecording, settleLongTracks } from "./recording-cutter.js";
import type { TrackCollector } from "./track-collector.js";

/** A thread holds several recordings in memory, so larger files are streamed one after another. */
const LARGEST_WHOLE_FILE = 2 ** 26;

/** A new thread's code takes a third of a second to warm, which only this much reading repays. */
const BYTES_WORTH_A_THREAD = 2 ** 28;

function threadsToCut(files: readonly string[], wanted?: number): number {
  const sizes = files.map((file) => statSync(file).size);
  if (sizes.some((size) => size > LARGEST_WHOLE_FILE)) return 1;
  if (wanted !== undefined) return Math.min(threadCount(wanted), files.length);
  const threads = Math.min(threadsForFiles(files), Math.floor(sum(sizes) / BYTES_WORTH_A_THREAD));
  // Cutting in turn already fills two cores, as the other hashes and writes, and it copies less.
  return threads > 2 ? threads : 1;
}

interface Cutting {
  tasks: CutTask[];
  files: string[];
  collector: TrackCollector;
  take(outcome: CutOutcome): void;
  options: JobOptions;
}

function cutInTurn({ tasks, files, collector, take, options }: Cutting): Promise<SourceRecording[]> {
  return whileHashing(files, async () => {
    for (const [index, { listed, source }] of tasks.entries()) {
      const onShare = (stage: string, share: number): Promise<void> =>
        reportProgress(options, { stage, done: index + share, total: tasks.length });
      take(await cutRecording(listed, source, collector, onShare, options.onWarning));
    }
  });
}

async function cutOnThreads(
  { tasks, files, collector, take, options }: Cutting,
  threads: number,
): Promise<SourceRecording[]> {
  const { rig } = collector;
  const hashes = new Map<string, string>();
  let done = 0;
  const report = (): Promise<void> => reportProgress(options, { stage: "Preparing", done, total: tasks.length });
  const doHere = (task: CutTask): Promise<WholeCut> => cutWhole(rig, task, report);
  for await (const cut of inOrderOnThreads(tasks, {
    worker: "cut-whole",
    setup: rig,
    threads,
    doHere,
    signal: options.signal,
  })) {
    for (const warning of cut.warnings) options.onWarning?.(warning);
    for (const [piece, label] of cut.pieces) collector.onSegment?.(piece, label);
    for (const [file, sha256] of cut.hashes) hashes.set(file, sha256);
    take(cut.outcome);
    collector.merge(cut, cut.blocks);
    await collector.writer.keepUp();
    done++;
  }
  return files.map((file) => ({ file, sha256: hashes.get(file) as string }));
}

export async function recordingsSource(
  { grades, unit, recordings, setAside, byPart }: Listing,
  given: RigSettings,
  options: JobOptions & { rig?: unknown; rate?: unknown; threads?: number },
): Promise<LabelledSource> {
  const [{ file, open }] = recordings;
  const leads = [...new Set(recordings.map((each) => each.file))];
  // Tracks are stored whole, so any window serves to cut them, and one can be chosen afterwards.
  const choosesWindow = given.window === undefined && given.windowSeconds === undefined;
  const settled = await settleRig(choosesWindow ? { ...given, window: PAPER_RIG.window } : given, file, options, open);
  const rig = open ? settled : await withDelays(settled, leads);
  const files = [...leads, ...leads.flatMap((lead) => filesOf(rig, lead).slice(1))];
  return {
    layout: open ? "windows" : "recordings",
    rig,
    grades,
    unit,
    files,
    filesOf: (grade) => [
      ...new Set(
        recordings.flatMap((each) =>
          "layers" in each || each.labels.some(({ label }) => label.grade === grade) ? each.file : [],
        ),
      ),
    ],
    async collect(collector): Promise<Collected> {
      for (const { what, reason, count } of setAside) collector.setAside(what, reason, count);
      const barren: Collected["barren"] = [];
      const parts = byPart?.(rig);
      collector.onSegment = parts && ((segment, label) => parts.take(segment, label));
      let simulated = false;
      const take = (cut: CutOutcome): void => {
        simulated ||= cut.simulated;
        for (const { grade, remark, isEmpty } of cut.barren) {
          if (grade === undefined && (isEmpty || !choosesWindow)) throw new InputError(remark);
          if (grade !== undefined) barren.push({ grade, remark, isEmpty });
          if (isEmpty) collector.setAside("recording", "it has no track");
        }
      };
      const tasks = recordings.map((listed, index) => ({ listed, source: open ? 0 : index }));
      const threads = open ? 1 : threadsToCut(files, options.threads);
      const cutting = { tasks, files, collector, take, options };
      const sources = await (threads > 1 ? cutOnThreads(cutting, threads) : cutInTurn(cutting));
      const kept = settleLongTracks(collector, files, options);
      if (choosesWindow && kept.tracks.length > 0) kept.rig = { ...kept.rig, window: chooseWindow(kept.tracks) };
      const hooks = {
        ...options,
        window: kept.rig.window,
        setAside: (reason: string): void => collector.setAside("track", reason),
      };
      const tracks = parts?.label(kept.tracks, grades, hooks) ?? kept.tracks;
      return { ...kept, windowWasChosen: choosesWindow, tracks, sources, simulated, barren };
    },
  };
}
