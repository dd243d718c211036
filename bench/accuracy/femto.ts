// Verdicts on real runs of a bearing test bench, whose speed stands in for a composition. Each run is a build.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { groupBy } from "../../src/base/lists.js";
import { mean, median } from "../../src/base/statistics.js";
import { csvTable } from "../../src/base/write-csv.js";
import type { BuildResult } from "../../src/jobs/report.js";
import type { Bench } from "../bench.js";
import { checkMean, cliAsync, covers, inParallel, THREADS } from "./product.js";
import { DATA } from "./real.js";

const FOLDER = join(DATA, "femto");
const RATE = 25_600;
const WINDOWS = [512, 2560];
/** In rpm. The tolerance is half their spacing. */
const SPEEDS = [1500, 1650, 1800];
const TOLERANCE = 75;

/** The test runs, each with its speed and a table of its layers. */
function testRuns(bench: Bench): { name: string; speed: number; source: string; height: number }[] {
  const lines = readFileSync(join(FOLDER, "test.csv"), "utf8").trim().split(/\r?\n/).slice(1);
  const rows = lines
    .map((line) => line.split(","))
    .map(([file, label, build, layer]) => ({ file, label, build, layer }));
  return [...groupBy(rows, ({ build }) => build)].map(([name, layers]) => {
    const source = bench.path(`femto-${name}.csv`);
    writeFileSync(
      source,
      csvTable(
        ["file", "layer"],
        layers.map(({ file, layer }) => [join(FOLDER, file), layer]),
      ),
    );
    return { name, speed: Number(layers[0].label), source, height: layers.length };
  });
}

export async function femto(bench: Bench): Promise<void> {
  const runs = testRuns(bench).slice(0, bench.quick ? 1 : undefined);
  const trials = runs.flatMap((run) => SPEEDS.map((planned) => ({ ...run, planned })));
  const models = await inParallel(WINDOWS, async (window) => {
    const [dataset, model] = ["dataset", "safetensors"].map((kind) => bench.path(`femto-${window}.${kind}`));
    await cliAsync("prepare", join(FOLDER, "train.csv"), "--rate", RATE, "--window", window, "--out", dataset);
    await cliAsync("train", dataset, "--seed", 1, ...THREADS, "--out", model);
    return { window, model };
  });

  for (const { window, model } of models) {
    const judged = await inParallel(trials, async ({ name, speed, source, height, planned }) => {
      const [plan, out] = ["csv", "record"].map((kind) => bench.path(`femto-${window}-${name}-${planned}.${kind}`));
      writeFileSync(plan, `from,to,composition,tolerance\n1,${height},${planned},${TOLERANCE}\n`);
      const { layers } = await cliAsync<BuildResult>(
        "qualify",
        model,
        source,
        "--plan",
        plan,
        ...THREADS,
        "--out",
        out,
      );
      const isTrue = planned === speed;
      const wrong = layers.filter(({ verdict }) => verdict === (isTrue ? "fail" : "pass"));
      if (wrong.length > 0) console.error(`  ${wrong.length} wrong: ${name} against ${planned}, windows of ${window}`);
      return layers.map((layer) => ({ ...layer, speed, isTrue, isWrong: wrong.includes(layer) }));
    });
    const layers = judged.flat();
    const [onPlan, offPlan] = [true, false].map((wanted) => layers.filter(({ isTrue }) => isTrue === wanted));
    const row = (what: string, value: number, unit = "", limit = {}): void =>
      checkMean(bench, `femto, windows of ${window}: ${what}`, [value], unit, limit);
    row(`of ${layers.length} verdicts, so many are wrong`, layers.filter(({ isWrong }) => isWrong).length, "", {
      most: 0,
    });
    row("intervals that cover the truth", 100 * mean(onPlan.map((layer) => Number(covers(layer, layer.speed)))), " %", {
      least: 90,
    });
    row(
      "their median width",
      median(onPlan.flatMap(({ interval }) => (interval ? interval[1] - interval[0] : []))),
      " rpm",
    );
    for (const [plan, some] of Object.entries({ "the true plan": onPlan, "another speed": offPlan })) {
      for (const wanted of ["pass", "fail", "inconclusive"])
        row(
          `of ${some.length} layers against ${plan}, ${wanted}`,
          some.filter(({ verdict }) => verdict === wanted).length,
        );
    }
  }
}
