import { InputError } from "../../base/errors.js";
import { Random } from "../../base/random.js";
import { count } from "../../base/wording.js";
import { type Dataset, sensorIndex } from "../../dataset/dataset.js";
import type { LabelledWindow } from "../../dataset/windows.js";
import { type Architecture, newNetwork, roundUpToFour, shortestLength } from "../../network/architecture.js";
import type { TrainingPlan } from "../fit-network.js";
import type { PaperRecipe } from "./recipes.js";

const FILTERS = [4, 8, 16, 32, 64];

function architectureOf(dataset: Dataset, recipe: PaperRecipe): Architecture {
  const { window, sensors } = dataset.rig;
  const pool = recipe.pool ?? (window >= shortestLength(FILTERS.length, 3) ? 3 : 2);
  const shortest = shortestLength(FILTERS.length, pool);
  if (window < shortest) {
    throw new InputError(
      `${dataset.path} has windows of ${count(window, "sample")}, but the paper's blocks need ${shortest} at pool ${pool}.\n` +
        `Prepare longer windows, or use ${pool === 3 ? "--pool 2" : "the default recipe"}.`,
    );
  }
  const classes = recipe.loss === "cross-entropy" ? [roundUpToFour(dataset.grades.length)] : [];
  return {
    sensors: sensors.length,
    sensor: recipe.sensor === null ? null : sensorIndex(dataset, recipe.sensor),
    scaling: "window",
    filters: FILTERS,
    pool,
    ending: { kind: "flatten", window },
    dense: [recipe.dense, recipe.dense, ...classes],
  };
}

/** A recipe's training on `windows`, which are shuffled afresh for each epoch. */
export function paperPlan(
  dataset: Dataset,
  recipe: PaperRecipe,
  windows: readonly LabelledWindow[],
  validation: LabelledWindow[],
  seed: number,
): TrainingPlan {
  const { loss, margin, scale, batch, momentum, weightDecay } = recipe;
  const width = loss === "cross-entropy" ? dataset.grades.length : recipe.dense;
  const stepsPerEpoch = Math.ceil(windows.length / batch);
  let shuffled = { epoch: -1, windows };
  return {
    start: newNetwork(architectureOf(dataset, recipe), new Random(seed)),
    loss: { kind: loss, width, margin, scale },
    optimiser: { kind: recipe.optimiser, momentum, weightDecay },
    dropout: recipe.dropout,
    epochs: recipe.epochs,
    stepsPerEpoch,
    validation,
    rateAt: (step) => recipe.learningRate * recipe.decayFactor ** Math.floor(step / stepsPerEpoch / recipe.decayEvery),
    batchAt: (step) => {
      const epoch = Math.floor(step / stepsPerEpoch);
      if (shuffled.epoch !== epoch) shuffled = { epoch, windows: new Random(seed, epoch).shuffle([...windows]) };
      const first = (step % stepsPerEpoch) * batch;
      const members = shuffled.windows.slice(first, first + batch);
      return {
        offsets: members.map(({ offset }) => offset),
        labels: members.map(({ grade }) => grade),
        length: dataset.rig.window,
      };
    },
  };
}
