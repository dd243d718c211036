import { InputError } from "../base/errors.js";
import type { OutputOptions } from "../base/job.js";
import { groupBy } from "../base/lists.js";
import { claimFolder, type FolderClaim } from "../base/output.js";
import { mean } from "../base/statistics.js";
import { count } from "../base/wording.js";
import type { Dataset } from "../dataset/dataset.js";
import { openDataset } from "../dataset/store.js";
import { windowsOf } from "../dataset/windows.js";
import { loadModel } from "../model/file/model-file.js";
import { shortestScored } from "../model/held-out.js";
import { type Accuracy, accuracyOf, calibrationOf, classScores, confusionOf } from "../model/metrics.js";
import type { Model } from "../model/model.js";
import { gradesInModel, inWindowsOf } from "../model/same-signals.js";
import { predictWindows } from "../model/scoring/predict-windows.js";
import { windowKeys } from "../model/window-keys.js";
import type { Errors } from "../report/study/results.js";
import type { Evaluation } from "../study/evaluation-report.js";

export type { Evaluation };

export interface EvaluateOptions extends OutputOptions {
  /** A folder for a report with figures, which also measures what the model relies on. */
  out?: string;
  threads?: number;
}

/** Scores a model on every window of a labelled data set. */
export async function evaluate(
  modelSource: string | Model,
  datasetSource: string | Dataset,
  options: EvaluateOptions = {},
): Promise<Evaluation> {
  const model = await loadModel(modelSource);
  if (model.grades.length < 2)
    throw new InputError(
      `${model.path} knows only the grade ${model.grades[0].label}, so it has no accuracy to measure.\nUse the novelty that \`predict\` gives, or \`qualify\` a build.`,
    );
  const dataset = inWindowsOf(
    model,
    typeof datasetSource === "string" ? await openDataset(datasetSource) : datasetSource,
  );
  const { out, force } = options;
  const claim: FolderClaim = { kind: "report of an evaluation", force, inputs: [model.path, dataset.path] };
  if (out) claimFolder(out, claim);
  const inModel = gradesInModel(model, dataset);
  const shortest = shortestScored(model);
  const windows = windowsOf(dataset, undefined, shortest).map((window) => ({
    ...window,
    grade: inModel[window.grade],
  }));
  if (windows.length === 0) throw new InputError(`${dataset.path} has no track of ${count(shortest, "sample")}.`);
  const predictions = await predictWindows(model, dataset, windows, options);
  const outcomes = windows.map((window, index) => ({ ...window, ...predictions[index] }));

  const known = new Set(model.trainedKeys);
  const keys = windowKeys(dataset, windows);
  const unseen = outcomes.filter((_, index) => !known.has(keys[index]));
  const trainedOn = outcomes.length - unseen.length;
  if (trainedOn > 0) {
    options.onWarning?.(
      `The model was trained on ${trainedOn === outcomes.length ? "all" : `${trainedOn} of`} these ${count(outcomes.length, "window")}, ` +
        "so this accuracy is optimistic. Evaluate on recordings that it has not seen.",
    );
  }
  const scoreOf = (some: typeof outcomes): Accuracy & Errors => {
    const error = mean(some.map(({ grade, value }) => Math.abs(value - (model.grades[grade].value ?? Number.NaN))));
    const unfamiliar = mean(some.map(({ fault }) => Number(fault !== null)));
    return { ...accuracyOf(some), unfamiliar, valueError: Number.isFinite(error) ? error : null };
  };
  const builds = [...groupBy(outcomes, ({ track }) => dataset.tracks[track].build)];
  const labels = model.grades.map(({ label }) => label);
  const confusion = confusionOf(outcomes, labels.length);
  const evaluation: Evaluation = {
    ...scoreOf(outcomes),
    labels,
    confusion,
    ...classScores(confusion, labels),
    unit: model.unit,
    calibration: calibrationOf(outcomes),
    builds: builds.length > 1 ? builds.map(([build, own]) => ({ build, ...scoreOf(own) })) : [],
    trainedOn,
    unseen: trainedOn > 0 && unseen.length > 0 ? accuracyOf(unseen) : null,
    simulated: dataset.simulated,
  };
  if (!out) return evaluation;
  // The figures' libraries take longer to load than a small evaluation takes.
  const { reportEvaluation } = await import("../study/evaluation-report.js");
  return reportEvaluation({ model, dataset, outcomes, evaluation }, { ...options, ...claim, out });
}
