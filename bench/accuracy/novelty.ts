// A model of the pyrometer's solid lines alone, on the voids. $REAL_DATA names the folder that holds them.
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { mean } from "../../src/base/statistics.js";
import { csvTable } from "../../src/base/write-csv.js";
import type { WindowPrediction } from "../../src/jobs/predict.js";
import type { Bench } from "../bench.js";
import { checkMean, cli, trainedWithEachSeed } from "./product.js";
import { DATA } from "./real.js";

/** The area under the ROC curve of the best of eight peers, in per cent. */
const LEAST = { test: 97, "other-run": 76.7 };

function linesOf(part: string, label: string): string[] {
  return readFileSync(join(DATA, "pyrometer", `${part}.csv`), "utf8")
    .split(/\r?\n/)
    .map((line) => line.split(","))
    .filter((row) => row[1] === label)
    .map(([file]) => join(DATA, "pyrometer", file));
}

/** The share of pairs in which the void scores higher. A tie counts half. */
function areaUnderCurve(solid: number[], voids: number[]): number {
  return mean(voids.flatMap((high) => solid.map((low) => (1 + Math.sign(high - low)) / 2)));
}

export async function novelty(bench: Bench): Promise<void> {
  const [manifest, dataset] = [bench.path("pyrometer-solid.csv"), bench.path("pyrometer-solid")];
  const rows = linesOf("train", "solid").map((file) => [file, "solid"]);
  writeFileSync(manifest, csvTable(["file", "label"], rows));
  cli("prepare", manifest, "--rate", 100_000, "--one-grade", "--out", dataset, "--force");
  const models = await trainedWithEachSeed(bench, dataset);
  for (const [part, least] of Object.entries(LEAST)) {
    const scores = models.map(({ path }) =>
      ["solid", "void"].map((label) =>
        cli<WindowPrediction>("predict", path, ...linesOf(part, label), "--by", "file").map(
          (row) => row.novelty ?? Number.NaN,
        ),
      ),
    );
    const areas = scores.map(([solid, voids]) => 100 * areaUnderCurve(solid, voids));
    checkMean(bench, `pyrometer, ${part}: area under the ROC curve of novelty`, areas, " %", { least });
    for (const [place, label] of ["solid", "void"].entries()) {
      const shares = scores.map((own) => 100 * mean(own[place].map((score) => Number(score > 1))));
      checkMean(bench, `pyrometer, ${part}: ${label} lines past 1`, shares, " %");
    }
  }
  const [seconds, sizes] = [models.map((model) => model.seconds), models.map(({ path }) => statSync(path).size / 1e6)];
  checkMean(bench, "pyrometer, solid lines: training", seconds, " s");
  checkMean(bench, "pyrometer, solid lines: model file", sizes, " MB");
}
