import { join } from "node:path";
import { checkNumber } from "../base/check-number.js";
import { InputError } from "../base/errors.js";
import { range } from "../base/lists.js";
import { type FolderClaim, holdFolder } from "../base/output.js";
import { threadCount } from "../base/thread-pool.js";
import type { Dataset } from "../dataset/dataset.js";
import { splitDataset } from "../dataset/split.js";
import { openDataset } from "../dataset/store.js";
import { recipeOverrides } from "../model/paper/recipes.js";
import { treeParameters } from "../model/trees/parameters.js";
import { REPORT_FILE, studyReport, writeReport } from "../report/study/model-report.js";
import type { ModelResults, Score } from "../report/study/results.js";
import { type Entry, entriesOf } from "../study/entries.js";
import { estimateSeconds } from "../study/estimate.js";
import { StudyFolder } from "../study/folder.js";
import { assess, naming, type Repeat, type Run } from "../study/repeats.js";
import { Assessor } from "../study/results.js";
import { dataSummary, signalsOf } from "../study/signals.js";
import { type TrainOptions, train } from "./train.js";

/** The overrides, `epochs` among them, are for the paper's recipes. `fusion` always sizes its own schedule. */
export interface StudyOptions extends Omit<TrainOptions, "recipe" | "sensor" | "loss" | "meta"> {
  /** The folder to write. The same study resumes there; `force` replaces another. */
  out: string;
  /** Names of models, where "cnn-1" stands for all that read one sensor. By default, all. */
  recipes?: readonly string[];
  /** How many times each model is trained, with seeds that count up from `seed`. */
  seeds?: number;
  /** Is given what is to be done, before training starts. */
  onEstimate?: (estimate: StudyEstimate) => void;
}

export interface StudyEstimate {
  /** Models to train, and those that an earlier run finished. */
  left: number;
  kept: number;
  /** To train the models that are left, from a short measurement on this machine. */
  seconds: number;
}

export interface StudiedModel
  extends Score,
    Pick<ModelResults, "name" | "description" | "confusion" | "paperAccuracy" | "training" | "gap"> {
  /** One a seed. All other figures are of the first. */
  seedAccuracies: number[];
  /** The first seed's model file. */
  path: string;
}

export interface StudyResult {
  /** The path of `report.html`. */
  report: string;
  labels: string[];
  models: StudiedModel[];
  /** Such as which recipes were left out, and why. */
  notes: string[];
  simulated: boolean;
  seconds: number;
}

const MOST_SEEDS = 100;

async function trainRepeats(dataset: Dataset, repeats: Repeat[], folder: StudyFolder, run: Run): Promise<void> {
  for (const [index, { entry, seed, name }] of repeats.entries()) {
    const { trees, ...shared } = naming(run, `${name} (${index + 1} of ${repeats.length})`);
    const overrides = entry.settings && { ...entry.settings, pool: entry.settings.pool ?? undefined, trees };
    folder.begin(name);
    const out = folder.modelPath(name);
    folder.finish(name, await train(dataset, { ...shared, ...overrides, recipe: entry.recipe, seed, out }));
  }
}

/** Trains the paper's recipes and `fusion` on one data set, and writes the comparison as a report in `out`. */
export async function study(source: string | Dataset, options: StudyOptions): Promise<StudyResult> {
  const started = performance.now();
  const { out, split = "auto", keepMisfits, force, onProgress, onWarning, signal } = options;
  if (!out) throw new InputError("There is no folder to write the study to.\nGive --out.");
  if (split === "none") throw new InputError("--split is none, but a study compares scores.\nUse auto or random.");
  const seed = checkNumber("--seed", options.seed ?? 1, { least: 0, most: 2 ** 32 - MOST_SEEDS, whole: true });
  const seeds = checkNumber("--seeds", options.seeds ?? 1, { least: 1, most: MOST_SEEDS, whole: true });
  const overrides = recipeOverrides(options);
  const trees = treeParameters(options.trees);
  const run: Run = {
    split,
    trees,
    keepMisfits,
    threads: threadCount(options.threads),
    force,
    onProgress,
    onWarning,
    signal,
  };
  const dataset = typeof source === "string" ? await openDataset(source) : source;
  // Data that cannot be split is refused before anything is written.
  splitDataset(dataset, { mode: split, seed });

  const { entries, notes } = entriesOf(dataset, overrides, options);
  const repeatsOf = (entry: Entry): Repeat[] =>
    range(seeds).map((turn) => ({
      entry,
      seed: seed + turn,
      name: turn === 0 ? entry.name : `${entry.name}.seed-${seed + turn}`,
    }));
  const repeats = entries.flatMap(repeatsOf);
  const sortedOverrides = Object.fromEntries(Object.entries(overrides).sort());
  const folder = new StudyFolder(out, dataset.fingerprint, { seed, split, ...sortedOverrides, trees, keepMisfits });
  const claim: FolderClaim = { kind: "study", force, signal, inputs: [dataset.path] };
  const { grades, simulated } = dataset;
  const compared = await holdFolder(out, async (writeAll) => {
    await folder.claim(
      repeats.map(({ name }) => name),
      claim,
    );
    const left = repeats.filter(({ name }) => !folder.isFinished(name));
    options.onEstimate?.({
      left: left.length,
      kept: repeats.length - left.length,
      seconds: await estimateSeconds(
        dataset,
        left.map(({ entry }) => entry),
        run.threads,
      ),
    });
    await trainRepeats(dataset, left, folder, run);
    return writeAll({ ...claim, force: true }, async (staging) => {
      const assessor = new Assessor(dataset, staging);
      // The models that an earlier run of this study trained stay in its report.
      const finished = entriesOf(dataset, overrides, {})
        .entries.map((entry) => repeatsOf(entry).filter(({ name }) => folder.isFinished(name)))
        .filter(([first]) => first?.seed === seed);
      const results = await assess(assessor, finished, folder, run);
      const signals = await signalsOf(dataset, grades, assessor.windows, run);
      const data = dataSummary(dataset, grades, assessor.windows);
      writeReport(staging, studyReport({ data, signals, models: results, notes }));
      return results;
    });
  });
  folder.end();
  const models = compared.filter(({ name }) => entries.some((entry) => entry.name === name));
  return {
    report: join(out, REPORT_FILE),
    labels: grades.map(({ label }) => label),
    models: models.map(({ name, description, score, seedAccuracies, paperAccuracy, confusion, training, gap }) => ({
      name,
      description,
      ...score,
      seedAccuracies,
      paperAccuracy,
      confusion,
      training,
      gap,
      path: folder.modelPath(name),
    })),
    notes,
    simulated,
    seconds: (performance.now() - started) / 1000,
  };
}
