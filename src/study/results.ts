import { join } from "node:path";
import type { JobOptions } from "../base/job.js";
import { percent } from "../base/wording.js";
import type { Dataset } from "../dataset/dataset.js";
import { countedWindows, type LabelledWindow, windowsOf } from "../dataset/windows.js";
import { heldOutOutcomes } from "../model/held-out.js";
import { accuracyOf, calibrationOf, confusionOf, type Outcome } from "../model/metrics.js";
import type { Model } from "../model/model.js";
import { relianceOf } from "../model/reliance.js";
import { featureImportance } from "../model/trees/forest.js";
import type { TreeParameters } from "../model/trees/parameters.js";
import { windowKeys } from "../model/window-keys.js";
import type { ModelResults } from "../report/study/results.js";
import { EmbeddingTable } from "./embeddings.js";
import type { Entry } from "./entries.js";
import { describeModel, sampledEmbeddings } from "./model.js";
import { PooledTrees } from "./trees.js";

const EMBEDDINGS_FOLDER = "embeddings";
const POOLED =
  "As published, the embeddings of training and test windows were pooled and split again for the trees, " +
  "so most of the scored windows trained the encoder.";

type Run = JobOptions & { threads: number; trees: TreeParameters };

/** Turns a study's trained models into what its report shows, and saves their embeddings in the folder `staging`. */
export class Assessor {
  readonly windows: LabelledWindow[];
  private keys: Float64Array | undefined;

  constructor(
    private readonly dataset: Dataset,
    private readonly staging: string,
  ) {
    this.windows = countedWindows(dataset);
  }

  /** Whether the published protocol scores this model's trees on pooled embeddings. */
  private static pools({ fitted, heldOut }: Model): boolean {
    return fitted.head === "trees" && heldOut?.split === "random";
  }

  private async outcomesOf(
    { settings }: Entry,
    model: Model,
    heldOut: Outcome[],
    run: Run,
    known?: EmbeddingTable,
  ): Promise<Outcome[]> {
    if (!settings || !Assessor.pools(model)) return heldOut;
    const table = known ?? (await EmbeddingTable.of(model, this.dataset, this.windows, run));
    return new PooledTrees(table, model.seed, { ...run, ...run.trees }).splitAgain(settings.heldOut);
  }

  /** The accuracy alone, for a further seed. */
  async accuracy(entry: Entry, model: Model, heldOut: Outcome[], run: Run): Promise<number> {
    return accuracyOf(await this.outcomesOf(entry, model, heldOut, run)).accuracy;
  }

  private async latentResults(
    name: string,
    model: Model,
    table: EmbeddingTable,
    run: Run,
  ): Promise<Partial<ModelResults>> {
    const { dataset, windows } = this;
    const { fitted, trainedKeys, seed } = model;
    this.keys ??= windowKeys(dataset, windows);
    const known = new Set(trainedKeys);
    const trained = Array.from(this.keys, (key) => known.has(key));
    table.writeCsv(join(this.staging, EMBEDDINGS_FOLDER, `${name}.csv`), dataset, trained);

    const numbered = windows.map(({ grade }, window) => ({ window, grade, trained: trained[window] }));
    // After its final fit, fusion has next to no window that it has not seen.
    const shown = fitted.head === "trees" ? numbered.filter(({ trained }) => !trained) : numbered;
    const embeddings = sampledEmbeddings(shown, (window) => table.row(window));
    if (fitted.head !== "trees") return { embeddings };
    const foldAccuracies = await new PooledTrees(table, seed, { ...run, ...run.trees }).foldAccuracies();
    return { embeddings, trees: { foldAccuracies, importance: featureImportance(fitted.forest) } };
  }

  async results(entry: Entry, model: Model, unseen: Outcome[], run: Run): Promise<ModelResults> {
    const { dataset, windows } = this;
    const { fitted, grades, history, heldOut, epochs, seed } = model;
    if (!heldOut) throw new Error(`${model.path} has no held-out score.`);
    const table = fitted.embeddingWidth > 0 ? await EmbeddingTable.of(model, dataset, windows, run) : undefined;
    const outcomes = await this.outcomesOf(entry, model, unseen, run, table);
    const byOffset = new Map(heldOutOutcomes(model).map((seen) => [model.heldOutWindows.offset?.[seen.row], seen]));
    const explained = windowsOf(dataset, undefined, 1).flatMap((window) => {
      const seen = byOffset.get(window.offset);
      return seen ? { ...seen, ...window } : [];
    });
    const pooling = ` ${POOLED} Without that, ${entry.name} scores ${percent(accuracyOf(unseen).accuracy)}, by which it is ranked.`;
    return {
      name: entry.name,
      description: describeModel(model, entry.method),
      score: {
        ...accuracyOf(outcomes),
        method: heldOut.method + (Assessor.pools(model) ? pooling : ""),
        optimistic: heldOut.split === "random",
      },
      confusion: confusionOf(outcomes, grades.length),
      calibration: calibrationOf(outcomes),
      contrasts: (await relianceOf(model, dataset, explained, run)).contrasts,
      history,
      training: { epochs, seed, batch: entry.settings?.batch },
      paperAccuracy: dataset.layout === "paper" ? entry.published : undefined,
      ...(table && (await this.latentResults(entry.name, model, table, run))),
    };
  }
}
