import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { prepare } from "../src/jobs/prepare.js";
import { qualify } from "../src/jobs/qualify.js";
import { simulate } from "../src/jobs/simulate.js";
import { type TrainedModel, train } from "../src/jobs/train.js";
import { parseScenarios } from "../src/simulate/notation.js";
import { scratchFolder } from "./support/environment.js";
import { planText } from "./support/plans.js";

// On this process a tilt of the microphone mimics copper.
const PRINTER = { process: "slope", seed: 31, remelt: 0, tracks: 40 } as const;
const LAYERS = 8;
const folder = scratchFolder();
const at = (...names) => join(folder, ...names);
let model: TrainedModel;
let build = 10;

beforeAll(async () => {
  await simulate({ ...PRINTER, out: at("cubes"), builds: 3, grades: [20, 40, 60], layers: 3 });
  model = await train(await prepare(at("cubes/manifest.csv"), { rig: "paper", out: at("dataset") }));
  writeFileSync(at("plan.csv"), planText(`1,${LAYERS},40,10`));
});

async function judged(truth: number, flags: object) {
  const out = at(`build-${++build}`);
  await simulate({ ...PRINTER, out, build, ...parseScenarios({ grades: `${truth}`, ...flags }), layers: LAYERS });
  const result = await qualify(model, out, { plan: at("plan.csv"), out: `${out}.record` });
  return { ...result, verdicts: result.layers.map(({ verdict }) => verdict) };
}

test("a tilt of 2 dB is measured, and neither fails a true 40 nor passes a true 25", async () => {
  const [good, bad] = [await judged(40, { sensor: ["tilt=2"] }), await judged(25, { sensor: ["tilt=2"] })];
  expect(good.verdicts).not.toContain("fail");
  expect(bad.verdicts).not.toContain("pass");
  expect(good.layers.filter(({ interval: [low, high] }) => low < 40 && 40 < high).length).toBeGreaterThan(6);
  expect(good.sensorChanges).toMatchObject([
    { sensor: "optical", hasChanged: false, gain: expect.closeTo(1, 1) },
    {
      sensor: "acoustic",
      tilt: expect.closeTo(2, 0),
      message: expect.stringMatching(/gains [12]\.\d dB for each 50 kHz of frequency/),
    },
  ]);
});

test.each([
  ["a new tone on both sensors", { sensor: ["tone=20", "optical-tone=20", "tone-frequency=6100"] }, 1],
  ["another zero", { sensor: ["optical-offset=1000"] }, 1],
  ["a gain that steps", { sensor: ["optical-gain=0.75@5-8"] }, 0.75],
  ["a gain that creeps", { sensorCreep: ["optical-gain=1.3@1-8"] }, 1.3],
])("with %s, good layers pass and wrong ones do not", async (_, flags, gain) => {
  const [good, bad] = [await judged(40, flags), await judged(60, flags)];
  expect(good.verdicts.filter((verdict) => verdict === "pass").length).toBeGreaterThan(6);
  expect(bad.verdicts).not.toContain("pass");
  expect(Math.abs(good.sensorChanges[0].gain / gain - 1)).toBeLessThan(0.08);
});

test("a gain near the most that is corrected fails no good layer", async () => {
  for (const gain of [1.9, 2.4, 3])
    expect((await judged(40, { sensor: [`acoustic-gain=${gain}`] })).verdicts).not.toContain("fail");
});

test("another alloy in the ends of tracks does not pass for more gas", async () => {
  const { verdicts } = await judged(40, { wrong: ["IN718@all,last=25"], sensor: ["gas=40"] });
  expect(verdicts).not.toContain("pass");
});

test("another alloy does not pass for a changed sensor", async () => {
  const { layers, verdicts } = await judged(40, { wrong: ["316L@1-3", "IN718@4-6", "AlSi10Mg@7-8"] });
  expect(verdicts).not.toContain("pass");
  expect(layers.filter(({ cause }) => cause === "unfamiliar").length).toBeGreaterThan(3);
});
