import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { range } from "../src/base/lists.js";
import { mean, sum } from "../src/base/statistics.js";
import { adapt } from "../src/jobs/adapt.js";
import { prepare } from "../src/jobs/prepare.js";
import { qualify } from "../src/jobs/qualify.js";
import { simulate } from "../src/jobs/simulate.js";
import { type TrainedModel, train } from "../src/jobs/train.js";
import { accuracyOf, calibrationOf } from "../src/model/metrics.js";
import { openScorer } from "../src/model/scoring/open-scorer.js";
import { predictorOf } from "../src/model/scoring/predictor.js";
import type { Scorer } from "../src/model/scoring/scorer.js";
import { simulateLayer } from "../src/simulate/layer.js";
import { layerTracks } from "../src/simulate/tracks.js";
import { runCli } from "./support/cli.js";
import { repository, scratchFolder } from "./support/environment.js";
import { planText } from "./support/plans.js";

const folder = scratchFolder();
const at = (...names) => join(folder, ...names);
let model: TrainedModel;
let scorer: Scorer;

beforeAll(async () => {
  await simulate({ out: at("cube"), layers: 5, tracks: 40, remelt: 0, seed: 3 });
  model = await train(await prepare(at("cube/manifest.csv"), { rig: "paper", out: at("cube.dataset") }));
  scorer = await openScorer(model);
});
afterAll(() => scorer.close());

async function events(settings, chunk = Number.POSITIVE_INFINITY, own = scorer) {
  const channels = simulateLayer({ seed: 3, build: 2, ...settings });
  const stream = own.stream();
  const all = [];
  for (let from = 0; from < channels[0].length; from += chunk) {
    all.push(...(await stream.push(channels.map((samples) => samples.subarray(from, from + chunk)))));
  }
  return [...all, ...(await stream.end())];
}
const windows = async (settings, own = scorer) =>
  (await events(settings, undefined, own)).filter(({ length }) => length === model.rig.window);
const shareOf = (items, isOne) => mean(items.map((item) => Number(isOne(item))));
const valueIn = (seen) => sum(seen.map(({ value, length }) => value * length)) / sum(seen.map(({ length }) => length));

test("scores itself on every window, and keeps no expert that the bands make needless", () => {
  expect(model).toMatchObject({ recipe: "fusion", trainWindows: 1000, heldOut: { windows: 1000, split: "layers" } });
  expect(model.fitted.experts).toBeNull();
  expect(model.path).toBe(at("cube.safetensors"));
});

test("is accurate, calibrated and at home on another build", async () => {
  const outcomes = [];
  for (const [grade, { value }] of model.grades.entries()) {
    const seen = await windows({ composition: value, layer: grade + 1, tracks: 100 });
    outcomes.push(...seen.map((window) => ({ ...window, grade, group: grade })));
  }
  expect(accuracyOf(outcomes).accuracy).toBeGreaterThan(0.78);
  expect(calibrationOf(outcomes).error).toBeLessThan(0.08);
  expect(shareOf(outcomes, ({ unfamiliar }) => unfamiliar)).toBeLessThan(0.05);
});

test.each([30, 50, 70])("reads a blend of %i per cent that it never saw, by each sensor too", async (composition) => {
  const seen = await windows({ composition, tracks: 100 });
  expect(Math.abs(valueIn(seen) - composition)).toBeLessThan(5);
  for (const sensor of [0, 1])
    expect(Math.abs(mean(seen.map(({ sensorValues }) => sensorValues[sensor])) - composition)).toBeLessThan(8);
  expect(shareOf(seen, ({ unfamiliar }) => unfamiliar)).toBeLessThan(0.1);
});

test.each([
  { hum: 10 },
  { tone: 35 },
  { machineTone: 0 },
  { noise: 1.25 },
  { light: 0.7 },
  { opticalGain: 1.3, acousticGain: 0.8 },
  { tilt: 2 },
])("the change %o moves no reading, and makes no window unfamiliar", async (sensors) => {
  const [before, after] = [await events({ composition: 40 }), await events({ composition: 40, sensors })];
  expect(Math.abs(valueIn(after) - valueIn(before))).toBeLessThan(2);
  expect(shareOf(after, ({ unfamiliar }) => unfamiliar)).toBeLessThan(0.05);
});

test("reads a short window alike whether or not it ends on a whole block", async () => {
  const [, optical, acoustic] = simulateLayer({ seed: 3, build: 2, composition: 40, tracks: 100 });
  const predict = predictorOf(model, 1);
  const starts = layerTracks({ composition: 40, tracks: 100 }).flatMap(({ start }) =>
    range(10).map((piece) => start + 500 * (piece + 1)),
  );
  const pieceAt = (start, length) =>
    new Float32Array(2 * length).map((_, at) => [optical, acoustic][at % 2][start + (at >> 1)]);
  const [whole, longer] = [176, 183].map((length) =>
    mean(starts.map((start) => predict([pieceAt(start, length)])[0].value)),
  );
  expect(Math.abs(longer - whole)).toBeLessThan(1);
});

test("a blend far past the last grade is not taken for one within the tolerance and a changed sensor", async () => {
  await simulate({ out: at("rich"), seed: 3, build: 9, grades: [118], layers: 6 });
  writeFileSync(at("top.csv"), planText("1,6,100,15"));
  const { counts } = await qualify(model, at("rich"), { plan: at("top.csv"), out: at("rich.record") });
  expect(counts).toMatchObject({ pass: 0, fail: 0, inconclusive: 6 });
});

test.each(["316L", "IN718", "AlSi10Mg"])("%s is unfamiliar", async (composition) => {
  expect(shareOf(await windows({ composition }), ({ unfamiliar }) => unfamiliar)).toBeGreaterThan(0.8);
});

test.each([
  { kind: "dead", sensor: "optical" },
  { kind: "clipped", sensor: "acoustic" },
  { kind: "noisy", sensor: "optical" },
  { kind: "gain", sensor: "optical", amount: 5 },
  { kind: "gain", sensor: "acoustic", amount: 0.2 },
  { kind: "swapped" },
])("names the fault $kind of $sensor", async (fault) => {
  const seen = await windows({ composition: 60, faults: [fault] });
  expect(shareOf(seen, ({ unfamiliar }) => unfamiliar)).toBeGreaterThan(0.95);
  expect(
    shareOf(seen, (window) => window.fault?.kind === fault.kind && window.fault.sensor === (fault.sensor ?? null)),
  ).toBeGreaterThan(0.85);
});

test("scores every sample of every track, short ones and tails too", async () => {
  const settings = { seed: 3, build: 2, composition: 80, shortTracks: 1, tracks: 100 };
  const seen = await events(settings);
  expect(seen.every(({ label }) => label !== null)).toBe(true);
  expect(sum(seen.map(({ length }) => length))).toBe(sum(layerTracks(settings).map(({ length }) => length)));
  expect(Math.abs(valueIn(seen) - 80)).toBeLessThan(5);
  expect(shareOf(seen, ({ unfamiliar }) => unfamiliar)).toBeLessThan(0.1);
});

test("gives the same results for any size of chunk", async () => {
  const settings = { composition: 40, shortTracks: 0.5, tracks: 20 };
  expect(await events(settings, 997)).toEqual(await events(settings));
});

describe("adapt", () => {
  const changed = { tilt: 3, acousticGain: 0.35, opticalGain: 2.5 };
  const sensors = Object.entries(changed).map(([change, amount]) => ({ [change]: amount }));

  /** A manifest of four layers of each of the `grades`, under these `labels`. */
  async function known(name, { grades = [40], labels = grades, ...scenario } = {}) {
    await simulate({ out: at(name), seed: 3, build: 4, grades, layers: 4, tracks: 30, remelt: 0, ...scenario });
    const rows = range(4 * grades.length).map((layer) => `layer_000${layer + 1}.wav,${labels[layer >> 2]},200,600`);
    writeFileSync(at(name, "known.csv"), ["file,label,power,speed", ...rows].join("\n"));
    return at(name, "known.csv");
  }

  test("after both sensors change, one grade brings the others back", async () => {
    const adapted = await adapt(model, await known("changed", { sensors }), {
      out: at("adapted"),
      meta: { machine: "M3" },
    });
    expect(adapted).toMatchObject({
      meta: { machine: "M3" },
      adaptation: { parent: model.sha256, layers: 4, onTrust: true },
    });
    expect(adapted.adaptation.unchecked).toBeGreaterThan(0.3);
    expect(adapted.adaptation.changes[0]).toMatch(/^Sensor optical: \+[78]\.\d dB/);
    expect(adapted.adaptation.changes[1]).toMatch(/^Sensor acoustic: -\d.* a tilt of \+[23]\.\d dB in 50 kHz/);
    const own = await openScorer(adapted, { threads: 1 });
    for (const composition of [20, 80]) {
      const settings = { composition, sensors: changed };
      expect(shareOf(await events(settings), ({ unfamiliar }) => unfamiliar)).toBeGreaterThan(0.2);
      const seen = await events(settings, undefined, own);
      expect(shareOf(seen, ({ unfamiliar }) => unfamiliar)).toBeLessThan(0.1);
      expect(Math.abs(valueIn(seen) - composition)).toBeLessThan(6);
    }
    await own.close();
  });

  test("changes that make both sensors read high are accepted from one grade", async () => {
    const mimics = [{ light: 1.35 }, { acousticGain: 1.4 }, { tilt: 2 }];
    const { adaptation } = await adapt(model, await known("mimics", { sensors: mimics }), { out: at("mimics.model") });
    expect(adaptation.changes[0]).toMatch(/^Sensor optical: \+2\.\d dB/);
  });

  test("takes layers whose tracks are all shorter than a window", async () => {
    const part = { plate: [{ name: "pin", shape: "block", size: 4, contours: 0 }], tracks: undefined };
    const adapted = await adapt(model, await known("short", { ...part, sensors }), { out: at("short.model") });
    const own = await openScorer(adapted, { threads: 1 });
    expect(Math.abs(valueIn(await events({ composition: 60, sensors: changed }, undefined, own)) - 60)).toBeLessThan(8);
    await own.close();
  });

  test("two grades are not taken on trust", async () => {
    const { adaptation } = await adapt(model, await known("two", { grades: [30, 60], sensors }), {
      out: at("two.model"),
    });
    expect(adaptation).toMatchObject({ labels: ["30", "60"], onTrust: false });
  });

  test.each([
    ["alloy", { wrong: [{ composition: "IN718" }] }, /differ in their shape, as with another alloy/],
    ["dead", { faults: [{ kind: "dead", sensor: "acoustic" }] }, /sensor acoustic seems dead/],
    ["dropout", { faults: [{ kind: "dropout", sensor: "optical" }] }, /sensor optical is flat/],
    ["clipped", { faults: [{ kind: "clipped", sensor: "acoustic" }] }, /sensor acoustic is clipped/],
    ["label", { labels: [60] }, /labelled 60, but read (3[5-9]|4[0-5]).*, which no change of the sensors explains/],
    ["gap", { grades: [40, 60], labels: [40, 80] }, /labelled 80, but read [56]\d/],
    ["range", { labels: [130] }, /knows only 20 to 100/],
  ])("refuses a wrong %s", async (name, scenario, message) => {
    await expect(adapt(model, await known(name, scenario), { out: at("refused") })).rejects.toThrow(message);
  });

  test("refuses a model of version 1, and never replaces the parent", async () => {
    const old = join(repository, "test/fixtures/version-1/fusion.safetensors");
    const first = await runCli(folder, "adapt", old, "cube.dataset", "--out", "new");
    expect([first.code, first.stderr]).toEqual([2, expect.stringMatching(/Train again from the same data set/)]);
    expect((await runCli(folder, "adapt", model.path, "cube.dataset", "--out", model.path, "--force")).code).toBe(2);
  });
});
