import { join } from "node:path";
import type { JobOptions } from "../base/job.js";
import { groupBy } from "../base/lists.js";
import { type FolderClaim, writeFolder } from "../base/output.js";
import { argmax, mean } from "../base/statistics.js";
import { count, formatNumber, percent } from "../base/wording.js";
import type { Dataset } from "../dataset/dataset.js";
import type { LabelledWindow } from "../dataset/windows.js";
import type { Accuracy, ClassScores, ConfidenceCalibration } from "../model/metrics.js";
import type { Model } from "../model/model.js";
import { type Reliance, relianceOf } from "../model/reliance.js";
import type { Prediction } from "../model/scoring/prediction.js";
import { featureImportance } from "../model/trees/forest.js";
import { evaluationReport, REPORT_FILE, writeReport } from "../report/study/model-report.js";
import type { BuildScore, Errors, LayerErrors, ModelResults } from "../report/study/results.js";
import { describeModel, sampledEmbeddings } from "./model.js";
import { dataSummary, signalsOf } from "./signals.js";

export interface Evaluation extends Accuracy, ClassScores, Errors {
  /** The model's, in the order of `confusion`. */
  labels: string[];
  /** Windows, as [true label][predicted label]. */
  confusion: number[][];
  calibration: ConfidenceCalibration;
  /** The same for each build, where there are several. */
  builds: BuildScore[];
  unit?: string;
  /** How many of the windows the model was trained on. */
  trainedOn: number;
  /** The score on the other windows, where there are both. */
  unseen: Accuracy | null;
  simulated: boolean;
  /** With `out`: the path of the report, and what the model relies on. */
  report?: string;
  reliance?: Reliance;
}

interface Evaluated {
  model: Model;
  dataset: Dataset;
  /** Their grades index the model's. */
  outcomes: (LabelledWindow & Prediction)[];
  evaluation: Evaluation;
}

function methodOf({ windows, trainedOn, unseen }: Evaluation): string {
  const trained = `Every window of the data set was scored. The model was trained on ${formatNumber(trainedOn)} of these ${formatNumber(windows)}.`;
  return unseen
    ? `${trained} On the other ${count(unseen.windows, "window")}, its accuracy is ${percent(unseen.accuracy)}.`
    : trained;
}

function errorsByLayer({ model, dataset, outcomes }: Evaluated): LayerErrors[] {
  const layers = groupBy(outcomes, ({ track, grade }) => {
    const { build, layer, source } = dataset.tracks[track];
    return `${grade} ${layer === null ? source : `${layer} ${build}`}`;
  });
  return [...layers.values()].map((own) => {
    const [{ grade, track }] = own;
    const { build, layer, source } = dataset.tracks[track];
    const truth = model.grades[grade].value;
    const errors = own.map(({ value }) => value - (truth ?? Number.NaN)).filter(Number.isFinite);
    return {
      ...{ build, layer, file: dataset.sources[source].file, grade, windows: own.length },
      wrong: mean(own.map(({ probabilities }) => Number(argmax(probabilities) !== grade))),
      unfamiliar: mean(own.map(({ fault }) => Number(fault !== null))),
      valueError: errors.length > 0 ? mean(errors) : null,
    };
  });
}

/** Measures what the model relies on, and writes the report of an evaluation into the folder `out`. */
export async function reportEvaluation(
  { model, dataset, outcomes, evaluation }: Evaluated,
  options: JobOptions & FolderClaim & { out: string; threads?: number },
): Promise<Evaluation> {
  const { accuracy, interval, windows, groups, confusion, calibration, trainedOn, unfamiliar, valueError } = evaluation;
  const { fitted, grades, recipe, history } = model;
  const reliance = await relianceOf(model, dataset, outcomes, { ...options, sensorsAlone: true });
  const numbered = outcomes.map(({ grade }, window) => ({ grade, window, trained: trainedOn > 0 }));
  const results: ModelResults = {
    name: recipe,
    description: describeModel(model),
    score: { accuracy, interval, windows, groups, method: methodOf(evaluation), optimistic: trainedOn > 0 },
    confusion,
    calibration,
    history,
    reliance,
    contrasts: reliance.contrasts,
    layers: errorsByLayer({ model, dataset, outcomes, evaluation }),
    ...(fitted.embeddingWidth > 0 && {
      embeddings: sampledEmbeddings(numbered, (window) => outcomes[window].embedding),
    }),
    ...(fitted.head === "trees" && { trees: { foldAccuracies: [], importance: featureImportance(fitted.forest) } }),
  };
  const report = evaluationReport({
    data: { ...dataSummary(dataset, grades, outcomes), unit: model.unit ?? dataset.unit },
    ...{ file: model.path, sha256: model.sha256, unfamiliar, valueError, builds: evaluation.builds },
    signals: await signalsOf(dataset, grades, outcomes, options),
    model: results,
  });
  await writeFolder(options.out, options, async (staging) => writeReport(staging, report));
  return { ...evaluation, report: join(options.out, REPORT_FILE), reliance };
}
