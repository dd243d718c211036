import { checkNumber } from "../base/check-number.js";
import { InputError } from "../base/errors.js";
import type { OutputOptions } from "../base/job.js";
import { holdFile } from "../base/output.js";
import { threadCount } from "../base/thread-pool.js";
import { flagOf, listOf, percent } from "../base/wording.js";
import { type Dataset, sensorIndex, withOneSensor } from "../dataset/dataset.js";
import { setsToTrain, withParameters } from "../dataset/parameter-sets.js";
import type { SplitMode } from "../dataset/split.js";
import { openDataset } from "../dataset/store.js";
import { assembleModel } from "../model/assemble.js";
import { Checkpoint } from "../model/file/checkpoint.js";
import { isModelFile, loadModel, saveModel } from "../model/file/model-file.js";
import { fitSets } from "../model/fit-sets.js";
import { fitFusion } from "../model/fusion/fit-fusion.js";
import { heldOutScores } from "../model/held-out.js";
import { withoutMisfits } from "../model/misfits/screen.js";
import type { Model, ModelContents } from "../model/model.js";
import { fitPaper } from "../model/paper/fit-paper.js";
import { PAPER_RECIPES, type PaperRecipe, type RecipeName, recipeOverrides } from "../model/paper/recipes.js";
import { type TreeParameters, treeParameters } from "../model/trees/parameters.js";
import { META_EXAMPLE, parametersInMeta } from "../plate/parameters.js";

/** Beside its own fields, any field of a paper recipe, to override it. */
export interface TrainOptions extends OutputOptions, Partial<PaperRecipe> {
  /** The file to write. By default it lies beside the data set: `cube.safetensors` for `cube.dataset`. */
  out?: string;
  recipe?: RecipeName;
  seed?: number;
  threads?: number;
  split?: SplitMode;
  trees?: Partial<TreeParameters>;
  /** Train also on the recordings that do not fit their label. They are named all the same. */
  keepMisfits?: boolean;
  /** Such as the machine, and the power and speed of the tracks for which the data set states none. */
  meta?: Record<string, string>;
}

export interface TrainedModel extends Model {
  seconds: number;
}

function recipeNamed(name: string): RecipeName {
  const names = ["fusion", ...Object.keys(PAPER_RECIPES)];
  if (names.includes(name.toLowerCase())) return name.toLowerCase() as RecipeName;
  throw new InputError(`There is no recipe "${name}".\nThe choices are ${listOf(names)}.`);
}

function refuseOverrides({ epochs, sensor, ...overrides }: Partial<PaperRecipe>, { trees = {} }: TrainOptions): void {
  const ofTrees = Object.entries(trees).flatMap(([name, value]) => (value === undefined ? [] : `tree-${name}`));
  const flags = [...Object.keys(overrides), ...ofTrees].map(flagOf);
  if (flags.length === 0) return;
  throw new InputError(
    `The recipe fusion chooses its own settings, so it takes no ${listOf(flags)}.\nAdd --recipe with one of the paper's, such as cnn-4.`,
  );
}

function warnIfGuessing(model: ModelContents, { onWarning }: TrainOptions): void {
  const { heldOut } = model;
  if (!heldOut) return;
  const guessing = Math.max(...heldOutScores(model).perClass.map(({ windows }) => windows)) / heldOut.windows;
  if (heldOut.interval[0] > guessing) return;
  onWarning?.(
    `The held-out accuracy, ${percent(heldOut.accuracy)}, cannot be told from guessing (${percent(guessing)}). ` +
      "Do not rely on this model: train on more data, or a network for longer.",
  );
}

function warnOfParameters({ rig, grades, parameterSets }: ModelContents, { onWarning }: TrainOptions): void {
  if (rig.trigger && parameterSets.length === 0)
    onWarning?.(
      "Nothing states both the laser's power and its speed, so no build will pass without a review: if they differed from grade to grade, " +
        "the model may be reading the laser and not the powder. State them in the columns power and speed of the manifest " +
        `or the plan, in the scan file, or for all tracks with ${META_EXAMPLE}.`,
    );
  if (parameterSets.length > 1 && parameterSets.every((set) => set.grades.length < grades.length))
    onWarning?.(
      "The laser's parameters differ from grade to grade, so the accuracy and the labels of predict show the laser as well as " +
        "the powder. Verdicts compare a layer only with what was printed at its own parameters.",
    );
}

/** Trains a model and saves it. An interrupted run leaves a checkpoint beside `out`, from which the same call resumes. */
export async function train(source: string | Dataset, options: TrainOptions = {}): Promise<TrainedModel> {
  const started = performance.now();
  const recipe = recipeNamed(options.recipe ?? "fusion");
  const seed = checkNumber("--seed", options.seed ?? 1, { least: 0, most: 2 ** 32, whole: true });
  const { split = "auto", meta = {}, keepMisfits, force, onProgress, onWarning, signal } = options;
  const threads = threadCount(options.threads);
  const overrides = recipeOverrides(options);
  const trees = treeParameters(options.trees);
  if (recipe === "fusion") refuseOverrides(overrides, options);
  const prepared = typeof source === "string" ? await openDataset(source) : source;
  const { sensors } = prepared.rig;
  // A network picks its sensor by itself.
  const column = recipe === "fusion" && overrides.sensor ? sensorIndex(prepared, overrides.sensor) : undefined;
  const chosenFrom = column !== undefined && sensors.length > 1 ? { sensors, column } : undefined;
  const whole = {
    ...(chosenFrom ? withOneSensor(prepared, chosenFrom.column) : prepared),
    tracks: withParameters(prepared.tracks, parametersInMeta(meta, options.onWarning)),
  };
  if (whole.grades.length < 2 && recipe !== "fusion") {
    throw new InputError(
      `${whole.path} has only one class, ${whole.grades[0].label}, but the recipe ${recipe} needs at least two.\nAdd recordings of another grade, or use \`train\` with its default recipe.`,
    );
  }
  const out = options.out ?? `${whole.path.replace(/(\.dataset)?[\\/]*$/, "")}.safetensors`;
  return holdFile(out, { force }, isModelFile, async () => {
    const checkpoint = new Checkpoint(
      out,
      whole.fingerprint,
      { recipe, seed, split, overrides, trees, keepMisfits },
      force,
    );
    if (checkpoint.resumed) onWarning?.(`Resuming from ${checkpoint.path}.`);

    const run = { seed, threads, split, trees, checkpoint, onProgress, onWarning, signal };
    const { dataset, misfits } = await withoutMisfits(whole, { ...run, keepMisfits });
    const sets = setsToTrain(dataset);
    const fit =
      recipe === "fusion"
        ? await fitFusion(dataset, run)
        : await fitPaper(dataset, { ...PAPER_RECIPES[recipe], ...overrides }, run);
    const contents = assembleModel(dataset, fit, {
      recipe,
      seed,
      meta,
      ...(chosenFrom && { chosenFrom }),
      ...(misfits.length > 0 && { misfits }),
      ...(await fitSets(dataset, sets, fit.fitted.scales, run)),
    });
    saveModel(out, contents);
    checkpoint.remove();
    warnIfGuessing(contents, options);
    warnOfParameters(contents, options);
    return { ...(await loadModel(out)), seconds: (performance.now() - started) / 1000 };
  });
}
