import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { evaluate } from "../src/jobs/evaluate.js";
import { train } from "../src/jobs/train.js";
import { loadRig } from "../src/signal/load-rig.js";
import { cliJson, runCli } from "./support/cli.js";
import { scratchFolder } from "./support/environment.js";
import { toneDataset } from "./support/tones.js";

const folder = scratchFolder();
let [dataset, model] = [];

beforeAll(async () => {
  dataset = await toneDataset(join(folder, "tones"));
  await toneDataset(join(folder, "fresh"), { seed: 2 });
  model = await train(dataset, { recipe: "cnn-2", epochs: 15, batch: 16, threads: 1 });
});

test("an evaluation finds the one sensor and the one band that tell the grades apart", async () => {
  const { accuracy, reliance, report } = await cliJson(
    folder,
    "evaluate",
    model.path,
    "fresh.dataset",
    "--out",
    "report",
  );
  expect(accuracy).toBeGreaterThan(0.9);
  expect(reliance).toMatchObject({ windows: 120, accuracy });
  const [hum, tone] = reliance.sensorsAlone;
  expect(hum.accuracy).toBeLessThan(0.5);
  expect(tone.accuracy).toBeGreaterThan(0.9);
  const mattering = reliance.bands.filter(({ accuracyLost }) => accuracyLost > 0.1);
  expect(mattering).toMatchObject([{ sensor: "tone", low: 2000, high: 2250 }]);
  expect(readFileSync(join(folder, report), "utf8")).not.toContain("Optimistic");
  expect((await runCli(folder, "evaluate", model.path, "fresh.dataset", "--out", "report")).code).toBe(2);
});

test("the report on windows that were trained on is marked optimistic", async () => {
  const { report } = await evaluate(model, dataset, { out: join(folder, "seen") });
  expect(readFileSync(report, "utf8")).toContain(`trained on ${model.trainWindows} of these 120`);
  expect(readFileSync(join(folder, "seen/figures/cnn-2-confusion.svg"), "utf8")).toContain("Optimistic");
});

test("inspect describes a data set and a model, and prints a rig that loads", async () => {
  expect(await cliJson(folder, "inspect", dataset.path)).toMatchObject({
    kind: "dataset",
    windows: 120,
    classes: { low: 40, middle: 40, high: 40 },
    seconds: 6,
  });
  expect(await cliJson(folder, "inspect", model.path)).toMatchObject({ kind: "model", heldOut: model.heldOut });
  for (const { path } of [dataset, model]) {
    const { stdout } = await runCli(folder, "inspect", path);
    writeFileSync(join(folder, "rig.yaml"), stdout.slice(stdout.indexOf("# Its rig")));
    expect(await loadRig(join(folder, "rig.yaml"))).toEqual(model.rig);
  }
});
