// Trains each of the paper's recipes here and in PyTorch, from the same weights and batches, and here with a second seed.
// PYTHON=/path/to/python npx tsx bench/parity.ts
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { range } from "../src/base/lists.js";
import { Random } from "../src/base/random.js";
import { percent } from "../src/base/wording.js";
import type { Dataset } from "../src/dataset/dataset.js";
import { splitDataset } from "../src/dataset/split.js";
import { windowsOf } from "../src/dataset/windows.js";
import { prepare } from "../src/jobs/prepare.js";
import { simulate } from "../src/jobs/simulate.js";
import { train } from "../src/jobs/train.js";
import { paperPlan } from "../src/model/paper/plan.js";
import { PAPER_RECIPES, type PaperRecipeName } from "../src/model/paper/recipes.js";
import { treeParameters } from "../src/model/trees/parameters.js";
import { layoutOf, valuesOf } from "../src/network/architecture.js";
import { drawTriplets } from "../src/network/losses/triplet.js";

const WINDOWS = 2000;
/** In the recipes' batches of 256, these epochs would be only 120 steps, too few for any to settle. */
const SETTINGS = { epochs: 20, batch: 32, dropout: 0, validation: 0 };
const [SEED, SECOND_SEED] = [1, 2];

interface Result {
  accuracy: number;
  /** The mean over the last epoch. */
  loss: number;
}

async function here(dataset: Dataset, recipe: PaperRecipeName, seed: number): Promise<Result> {
  const { heldOut, history } = await train(dataset, { ...SETTINGS, recipe, seed, force: true });
  return { accuracy: heldOut?.accuracy ?? Number.NaN, loss: history[history.length - 1].loss };
}

function inPyTorch(dataset: Dataset, name: PaperRecipeName, seed: number): Result {
  const recipe = { ...PAPER_RECIPES[name], ...SETTINGS };
  const split = splitDataset(dataset, { share: recipe.heldOut, seed });
  const [trained, heldOut] = [split.train, split.heldOut].map((spans) => windowsOf(dataset, spans));
  const plan = paperPlan(dataset, recipe, trained, [], seed);
  const { architecture, weights } = plan.start;
  const steps = range(plan.epochs * plan.stepsPerEpoch).map((step) => {
    const batch = plan.batchAt(step);
    // Training seeds its dropout from this stream before it draws the triplets.
    const random = new Random(seed, step, 1);
    random.bits();
    return { ...batch, rate: plan.rateAt(step), triplets: drawTriplets(batch.labels, random) };
  });
  const tensors = layoutOf(architecture).tensors.map((tensor) => [tensor.name, [...valuesOf(weights, tensor)]]);
  const input = JSON.stringify({
    ...plan,
    start: { architecture, tensors: Object.fromEntries(tensors) },
    samples: dataset.samples.path,
    trees: treeParameters(),
    steps,
    trained,
    heldOut,
  });
  const script = join(import.meta.dirname, "peers/parity.py");
  return JSON.parse(execFileSync(process.env.PYTHON ?? "python3", [script], { input, encoding: "utf8" }));
}

const folder = mkdtempSync(join(tmpdir(), "alloyscope-parity-"));
try {
  const { out } = await simulate({ out: join(folder, "simulated"), layout: "paper", windows: WINDOWS });
  const dataset = await prepare(out, { out: join(folder, "simulated.dataset") });
  console.log(`Held-out accuracy (and last loss) after ${SETTINGS.epochs} epochs, on ${WINDOWS} simulated windows\n`);
  console.log("| Recipe | alloyscope | PyTorch | alloyscope, second seed |\n|---|---|---|---|");
  for (const recipe of Object.keys(PAPER_RECIPES) as PaperRecipeName[]) {
    const results = [
      await here(dataset, recipe, SEED),
      inPyTorch(dataset, recipe, SEED),
      await here(dataset, recipe, SECOND_SEED),
    ];
    const cells = results.map(({ accuracy, loss }) => `${percent(accuracy)} (${loss.toFixed(3)})`);
    console.log(`| \`${recipe}\` | ${cells.join(" | ")} |`);
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
