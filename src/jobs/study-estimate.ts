import { sum } from "../base/statistics.js";
import type { Dataset } from "../dataset/dataset.js";
import { type LabelledWindow, windowsOf } from "../dataset/windows.js";
import { paperPlan } from "../model/paper/plan.js";
import type { PaperRecipe } from "../model/paper/recipes.js";
import { Trainer } from "../network/trainer.js";
import type { Entry } from "./study-entries.js";

/** The first part lets the workers start and the kernels be optimised; the second is timed. */
const PROBE_MS = 250;
/** What scoring a window costs, beside training on it. */
const SCORING_SHARE = 1 / 3;

/** Times a few training steps of the paper's network on all sensors, in seconds a window. */
async function probe(
  dataset: Dataset,
  recipe: PaperRecipe,
  windows: LabelledWindow[],
  threads: number,
): Promise<number> {
  const plan = paperPlan(dataset, { ...recipe, sensor: null }, windows, [], 0);
  const batch = plan.batchAt(0);
  const capacity = { windows: batch.offsets.length, length: batch.length, threads };
  const trainer = new Trainer(plan.start.architecture, dataset.samples, capacity);
  trainer.engine.weights.set(plan.start.weights);
  const timeSteps = async (): Promise<number> => {
    const started = performance.now();
    let steps = 0;
    for (; performance.now() - started < PROBE_MS; steps++) {
      (await trainer.forward(batch, plan.dropout, steps)).gradients.fill(1);
      await trainer.backward();
    }
    return (performance.now() - started) / 1000 / steps / capacity.windows;
  };
  try {
    await timeSteps();
    return await timeSteps();
  } finally {
    await trainer.close();
  }
}

/** The seconds that it will take to train the paper's recipes among `entries`, each from its start. */
export async function estimateSeconds(dataset: Dataset, entries: readonly Entry[], threads: number): Promise<number> {
  const recipes = entries.flatMap(({ settings }) => settings ?? []);
  if (recipes.length === 0) return 0;
  const windows = windowsOf(dataset);
  const passes = recipes.map(
    ({ epochs, heldOut, validation }) =>
      epochs * (1 - heldOut - validation + SCORING_SHARE * validation) + SCORING_SHARE,
  );
  return sum(passes) * windows.length * (await probe(dataset, recipes[0], windows, threads));
}
