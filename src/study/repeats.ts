import type { OutputOptions } from "../base/job.js";
import { groupBy } from "../base/lists.js";
import type { SplitMode } from "../dataset/split.js";
import { loadModel } from "../model/file/model-file.js";
import type { TreeParameters } from "../model/trees/parameters.js";
import type { ModelResults } from "../report/study/results.js";
import { gapsOf, sharedOutcomes } from "./comparison.js";
import type { Entry } from "./entries.js";
import type { StudyFolder } from "./folder.js";
import type { Assessor } from "./results.js";

/** One training of an entry. */
export interface Repeat {
  entry: Entry;
  seed: number;
  /** Of its file. */
  name: string;
}

export type Run = OutputOptions & { split: SplitMode; threads: number; trees: TreeParameters; keepMisfits?: boolean };

/** Options whose progress and warnings say which model they are of. */
export function naming(run: Run, name: string): Run {
  return {
    ...run,
    onProgress: (progress) => run.onProgress?.({ ...progress, stage: `${name}: ${progress.stage}` }),
    onWarning: (message) => run.onWarning?.(`${name}: ${message}`),
  };
}

/** `byEntry` holds each entry's repeats. The models of one seed are scored on the same windows. */
export async function assess(
  assessor: Assessor,
  byEntry: Repeat[][],
  folder: StudyFolder,
  run: Run,
): Promise<(ModelResults & { seedAccuracies: number[] })[]> {
  const results: Awaited<ReturnType<typeof assess>> = [];
  const seeds = [...groupBy(byEntry.flat(), ({ seed }) => seed).values()];
  for (const [turn, repeats] of seeds.entries()) {
    const models = await Promise.all(repeats.map(({ name }) => loadModel(folder.modelPath(name))));
    const { outcomes, areShared } = sharedOutcomes(models);
    const gaps = areShared && turn === 0 ? gapsOf(outcomes) : [];
    for (const [index, { entry, name }] of repeats.entries()) {
      const trial = [entry, models[index], outcomes[index], naming(run, name)] as const;
      if (turn > 0)
        results[byEntry.findIndex((own) => own[0].entry === entry)].seedAccuracies.push(
          await assessor.accuracy(...trial),
        );
      else {
        const first = await assessor.results(...trial);
        results.push({ ...first, gap: gaps[index], seedAccuracies: [first.score.accuracy] });
      }
    }
  }
  return results;
}
