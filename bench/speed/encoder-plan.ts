import type { Dataset } from "../../src/dataset/dataset.js";
import { windowsOf } from "../../src/dataset/windows.js";
import type { TrainingPlan } from "../../src/model/fit-network.js";
import { paperPlan } from "../../src/model/paper/plan.js";
import { PAPER_RECIPES } from "../../src/model/paper/recipes.js";

/** One epoch of `cnn-4`, dropout included, over as many full batches as a data set has. */
export function encoderPlan(dataset: Dataset, batch: number): TrainingPlan {
  const spans = dataset.tracks.map(({ offset, length }, track) => ({ track, offset, length }));
  const windows = windowsOf(dataset, spans);
  const recipe = { ...PAPER_RECIPES["cnn-4"], batch, epochs: 1 };
  return paperPlan(dataset, recipe, windows.slice(windows.length % batch), [], 1);
}
