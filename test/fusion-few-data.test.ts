import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { prepare } from "../src/jobs/prepare.js";
import { simulate } from "../src/jobs/simulate.js";
import { train } from "../src/jobs/train.js";
import { runCli } from "./support/cli.js";
import { scratchFolder } from "./support/environment.js";

const folder = scratchFolder();
const at = (name) => join(folder, name);

test("data too few for folds give a model only without a split, and it passes no layer", async () => {
  await simulate({ out: at("cube"), grades: [20, 100], layers: 1, tracks: 12, remelt: 0 });
  writeFileSync(at("cube/groups.csv"), "file,label,group\nlayer_0001.wav,20,a\nlayer_0002.wav,100,b\n");
  const dataset = await prepare(at("cube/groups.csv"), { rig: "paper", out: at("cube.dataset") });
  await expect(train(dataset, { epochs: 1 })).rejects.toThrow(/too few groups.*--split none/s);

  const model = await train(dataset, { epochs: 1, split: "none" });
  expect(model.heldOut).toBeNull();
  const plan = ["--plan", at("cube/plan.csv"), "--tolerance", "50"];
  const { stdout } = await runCli(folder, "qualify", model.path, at("cube"), ...plan, "--out", at("record"), "--json");
  expect(JSON.parse(stdout).layers.map(({ verdict }) => verdict)).toEqual(["inconclusive", "inconclusive"]);
});
