// The parts of the default model, alone and left out, by cross-validation on training data only.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { argmax, mean } from "../../src/base/statistics.js";
import { threadCount } from "../../src/base/thread-pool.js";
import { foldsOf } from "../../src/dataset/split.js";
import { openDataset } from "../../src/dataset/store.js";
import { wholeTracks } from "../../src/dataset/windows.js";
import type { Voter } from "../../src/model/fusion/experts/ensemble.js";
import { crossValidateExperts } from "../../src/model/fusion/experts/fit-experts.js";
import { EXPERTS } from "../../src/model/fusion/experts/learners.js";
import { expertWindows, FOLDS, MOST_WINDOWS } from "../../src/model/fusion/fit-fusion.js";
import { fitScales } from "../../src/model/fusion/fit-scales.js";
import type { Bench } from "../bench.js";
import { DATA, prepared } from "./real.js";
import { cube } from "./simulated.js";

const VOTERS: Voter[] = ["bands", ...EXPERTS];

async function accuracies(path: string): Promise<number[]> {
  const dataset = await openDataset(path);
  const run = { seed: 1, threads: threadCount() };
  const folds = foldsOf(dataset, { count: FOLDS, seed: run.seed });
  const { scales, heldOut } = await fitScales(dataset, folds, wholeTracks(dataset), run);
  const windows = expertWindows(dataset, heldOut, scales[0].shortest);
  const { ensemble } = await crossValidateExperts(dataset, windows, { folds, mostRows: MOST_WINDOWS }, run);
  const choices = [
    VOTERS,
    ...VOTERS.map((voter) => [voter]),
    ...VOTERS.map((voter) => VOTERS.filter((other) => other !== voter)),
  ];
  return choices.map(
    (voters) =>
      100 * mean(ensemble.probabilities(voters).map((own, row) => Number(argmax(own) === windows[row].grade))),
  );
}

export async function ablation(bench: Bench): Promise<void> {
  const names = readdirSync(DATA).filter((name) => existsSync(join(DATA, name, "train.csv")));
  const paths = [
    ...names.map((name) => prepared(bench, name, "train")),
    await cube(bench, "paper"),
    await cube(bench, "slope"),
  ];
  const header = ["Set", "All", ...VOTERS, ...VOTERS.map((voter) => `without ${voter}`)];
  const rows = [header, header.map(() => "---")];
  for (const [index, name] of [...names, "simulated, paper", "simulated, slope"].entries())
    rows.push([name, ...(await accuracies(paths[index])).map((accuracy) => accuracy.toFixed(1))]);
  bench.results.note(rows.map((cells) => `| ${cells.join(" | ")} |`).join("\n"));
}
