import { threadsForFiles } from "../base/task-pool.js";
import { Build } from "../build/build.js";
import type { QualifyOptions } from "../build/options.js";
import { BuildProgress } from "../build/progress.js";
import { beginRecord } from "../build/record-folder.js";
import { type BuildSetup, hasBodies, setUpBuild } from "../build/set-up.js";
import { FilesSource, pathsOf } from "../build/sources/files.js";
import { type BuildFiles, findBuildFiles } from "../dataset/layer-files.js";
import type { Model } from "../model/model.js";
import { openScorer } from "../model/scoring/open-scorer.js";
import type { Scorer } from "../model/scoring/scorer.js";
import type { RecordWriter } from "../record/writer.js";
import { type BuildResult, resultOf, writeReport } from "../report/build/write-report.js";

/** `qualify`, with a scorer that is already at work. With `fileThreads`, further threads open scorers of their own. */
export async function qualifyWith(
  setup: BuildSetup,
  scorer: Scorer,
  files: BuildFiles,
  options: QualifyOptions,
  fileThreads = 1,
): Promise<BuildResult> {
  const { firstLayer, signal, onProgress, onWarning } = options;
  const inputs = pathsOf(files);
  async function fill(writer: RecordWriter): Promise<void> {
    const build = new Build(setup, { scorer, writer, state: new BuildProgress(setup.plan), isLive: false, onWarning });
    await new FilesSource(build, { files, firstLayer, onProgress, threads: fileThreads }).run(signal);
    signal?.throwIfAborted();
    build.finish();
  }
  return resultOf(
    options.out,
    await beginRecord(setup, options, { mode: "qualify", inputs, recordings: inputs, fill, writeReport }),
  );
}

/** Judges a finished build against its plan, and writes its record and report into the folder `out`. */
export async function qualify(
  model: Model | string,
  sources: string | readonly string[],
  options: QualifyOptions,
): Promise<BuildResult> {
  const setup = await setUpBuild(model, options);
  let scorer: Scorer | undefined;
  try {
    const files = findBuildFiles([sources].flat(), options, setup.model.rig);
    const fileThreads = threadsForFiles(pathsOf(files), options.threads);
    scorer = await openScorer(setup.model, {
      threads: fileThreads > 1 ? 1 : options.threads,
      keepsSamples: hasBodies(setup),
    });
    return await qualifyWith(setup, scorer, files, options, fileThreads);
  } finally {
    setup.plate.close();
    await scorer?.close();
  }
}
