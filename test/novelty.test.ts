import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { range } from "../src/base/lists.js";
import { Random } from "../src/base/random.js";
import { mean, median, sum } from "../src/base/statistics.js";
import { loadModel } from "../src/model/file/model-file.js";
import { forVerdicts } from "../src/model/fitted.js";
import { Quantiles } from "../src/model/fusion/experts/quantiles.js";
import { cliJson, runCli } from "./support/cli.js";
import { repository, scratchFolder } from "./support/environment.js";

const folder = scratchFolder();
const rows = async (...words: string[]) =>
  (await runCli(folder, "predict", ...words, "--json")).stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const noveltyOf = async (...words: string[]): Promise<number[]> => (await rows(...words)).map(({ novelty }) => novelty);

/** Writes lines of noise on a high level, which may dip for twenty samples, and gives their folder. */
function writeLines(name: string, count: number, { seed = 1, length = 200, sensors = 1, dip = 0, gain = 1 } = {}) {
  const random = new Random(seed);
  mkdirSync(join(folder, name), { recursive: true });
  for (const line of range(count)) {
    const start = random.below(Math.max(length - 20, 1));
    const sample = (at: number): number => gain * random.normal(at >= start && at < start + 20 ? 1000 - dip : 1000, 15);
    const values = range(length).map((at) => range(sensors).map(() => sample(at)));
    writeFileSync(join(folder, name, `${line}.csv`), [range(sensors).map((at) => `s${at}`), ...values].join("\n"));
  }
  return name;
}

async function trainOn(name: string, ...options: string[]): Promise<string> {
  await cliJson(folder, "prepare", name, "--rate", "100kHz", "--out", `${name}.dataset`, ...options);
  await cliJson(folder, "train", `${name}.dataset`, "--threads", "1", "--out", `${name}.model`);
  return `${name}.model`;
}

describe("a model of one grade", () => {
  beforeAll(async () => {
    writeLines("one/solid", 80);
    writeLines("good", 40, { seed: 2 });
    writeLines("voids", 40, { seed: 3, dip: 70 });
    await trainOn("one", "--one-grade");
  });

  test("keeps unseen good lines within about 1, and puts every void past it", async () => {
    const [good, voids] = [await noveltyOf("one.model", "good"), await noveltyOf("one.model", "voids")];
    expect(median(good)).toBeGreaterThan(0.6);
    expect(mean(good.map((novelty) => Number(novelty < 1)))).toBeGreaterThan(0.9);
    expect(Math.min(...voids)).toBeGreaterThan(Math.max(1, ...good));
  });

  test("still ranks voids above good lines when all are a tenth dimmer", async () => {
    const good = await noveltyOf("one.model", writeLines("dim", 20, { seed: 4, gain: 0.9 }));
    const voids = await noveltyOf("one.model", writeLines("dim-voids", 20, { seed: 5, gain: 0.9, dip: 70 }));
    expect(Math.min(...voids)).toBeGreaterThan(Math.max(...good));
  });

  test("is past 1 wherever the bands find a window unfamiliar", async () => {
    const seen = await rows("one.model", writeLines("quiet", 20, { seed: 9, gain: 0.6 }), "good", "voids");
    const flagged = seen.filter(({ unfamiliar }) => unfamiliar).map(({ novelty }) => novelty);
    expect(flagged.length).toBeGreaterThan(0);
    expect(Math.min(...flagged)).toBeGreaterThan(1);
  });

  test("does not depend on the sensor's unit", async () => {
    writeLines("small/solid", 80, { gain: 1e-3 });
    const model = await trainOn("small", "--one-grade");
    const small = await noveltyOf(model, writeLines("small-good", 40, { seed: 2, gain: 1e-3 }));
    expect(small).toEqual((await noveltyOf("one.model", "good")).map((novelty) => expect.closeTo(novelty, 2)));
  });

  test("gives short lines a like scale, a file the mean of its windows, and a flat line none", async () => {
    const short = median(await noveltyOf("one.model", writeLines("short", 20, { seed: 6, length: 70 })));
    expect(short).toBeGreaterThan(0.3);
    expect(short).toBeLessThan(1);
    const long = writeLines("long", 1, { seed: 7, length: 650, dip: 70 });
    const expected = sum((await rows("one.model", long)).map(({ novelty, length }) => novelty * length)) / 650;
    for (const by of ["track", "file"])
      expect(await noveltyOf("one.model", long, "--by", by)).toEqual([expect.closeTo(expected, 6)]);
    expect(await noveltyOf("one.model", writeLines("flat", 1, { gain: 0 }))).toEqual([null]);
  });

  test("prints it as the last fixed column", async () => {
    const { stdout } = await runCli(folder, "predict", "one.model", "good/0.csv");
    const [header, row] = stdout.split(/\r?\n/).map((line) => line.split(","));
    expect(header.slice(-3)).toEqual(["unit", "novelty", "p_solid"]);
    expect(Number(row.at(-2))).toBeCloseTo((await noveltyOf("one.model", "good/0.csv"))[0], 4);
  });

  test("leaves its neighbours out of verdicts", async () => {
    const { fitted, grades } = await loadModel(join(folder, "one.model"));
    expect(fitted.neighbours).toBeDefined();
    expect(forVerdicts(fitted, grades).neighbours).toBeUndefined();
  });

  test.each([
    ["two windows", 2, {}],
    ["three windows", 3, {}],
    ["windows of 16 samples", 30, { length: 16 }],
    ["24 sensors", 12, { sensors: 24 }],
  ])("can be trained on %s", async (name, count, shape: { length?: number; sensors?: number }) => {
    writeLines(`${name}/solid`, count, shape);
    const model = await trainOn(name, "--one-grade", "--window", String(shape.length ?? 200));
    const [good] = await noveltyOf(model, writeLines(`${name} good`, 1, { ...shape, seed: 8 }));
    const [loud] = await noveltyOf(model, writeLines(`${name} loud`, 1, { ...shape, seed: 8, gain: 10 }));
    expect(good).toBeGreaterThan(0);
    expect(loud).toBeGreaterThan(Math.max(good, 1));
  });
});

test("with several grades, a window is past 1 exactly where the model finds it unfamiliar", async () => {
  writeLines("two/solid", 30);
  writeLines("two/void", 30, { seed: 2, dip: 70 });
  const model = await trainOn("two");
  const seen = await rows(model, writeLines("usual", 10, { seed: 3 }), writeLines("loud", 10, { seed: 4, gain: 2 }));
  expect(new Set(seen.map(({ unfamiliar }) => unfamiliar)).size).toBe(2);
  expect(seen.map(({ novelty }) => novelty > 1)).toEqual(seen.map(({ unfamiliar }) => unfamiliar));
});

test.each([
  ["version-1/fusion", "version-1/layer.wav"],
  ["version-1/trees", "version-1/layer.wav"],
  ["version-2/bands", "version-1/layer.wav"],
  ["version-3/experts", "version-2/line.npy"],
])("the released model %s gives a novelty", async (model, recording) => {
  const paths = [`${model}.safetensors`, recording].map((name) => join(repository, "test/fixtures", name));
  for (const novelty of await noveltyOf(...paths)) expect(novelty).toBeGreaterThanOrEqual(0);
});

test("the quantiles' falls are those features that hold a step's depth in one direction", () => {
  const quantiles = new Quantiles(100, 2);
  const step = Float32Array.from(range(200), (at) => (at % 2 === 1 && at > 100 ? -3 : 0));
  const features = quantiles.measure(step);
  const widths = range(quantiles.falls.length / 8);
  expect(quantiles.falls.map((at) => features[at])).toEqual([
    ...widths.flatMap(() => [0, 0, 0, 0]),
    ...widths.flatMap(() => [3, 0, 0, 0]),
  ]);
});
