import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Papa from "papaparse";
import { beforeAll, describe, expect, test } from "vitest";
import { range } from "../src/base/lists.js";
import { Random } from "../src/base/random.js";
import { evaluate, inspect, loadModel, predict, prepare, study, train } from "../src/index.js";
import { melt, noise, saveArrays } from "./support/arrays.js";
import { hasShared, scratchFolder, shared } from "./support/environment.js";
import { readAll } from "./support/recordings.js";

const folder = scratchFolder();
const at = (...names: string[]) => join(folder, ...names);
const random = new Random(1);
let files = 0;
const save = (arrays, attributes?) => saveArrays(at(`${files++}.h5`), arrays, attributes);

async function prepared(source: string | Promise<string>, options = {}) {
  const warnings: string[] = [];
  const onWarning = (text: string) => warnings.push(text);
  const dataset = await prepare(await source, { out: at(`${files++}.dataset`), onWarning, ...options });
  return { ...dataset, lengths: dataset.tracks.map(({ length }) => length), warnings: warnings.join("\n") };
}

async function rowsOf(model, source, options = {}) {
  const rows = [];
  for await (const row of predict(model, await source, options)) rows.push(row);
  return rows;
}

describe("padding", () => {
  const y = range(12).map((row) => row % 2);
  const lengths = [64, 40, 40, 63, 51, 62, 33, 35, 63, 50, 48, 47];
  const filler = (length: number, fill: number) => Array(64 - length).fill(fill);

  test.each([
    ["zeros after", (row) => [...row, ...filler(row.length, 0)]],
    ["zeros before", (row) => [...filler(row.length, 0), ...row]],
    ["-999 after", (row) => [...row, ...filler(row.length, -999)]],
    ["NaN before", (row) => [...filler(row.length, Number.NaN), ...row]],
  ])("of %s each row is cut off, however short it is", async (_, pad) => {
    const X = lengths.map((length) => [pad(noise(random, length)), pad(noise(random, length))]);
    const warnings = expect.stringContaining("padding in 11 rows");
    expect(await prepared(save({ X, y }))).toMatchObject({ lengths, windowWasChosen: true, warnings });
  });

  test("is not seen in coarse counts, whose last samples are often equal", async () => {
    const X = range(200).map(() => noise(random, 64).map(Math.round));
    const { lengths } = await prepared(save({ X, y: range(200).map((row) => Number(row < 100)) }));
    expect(new Set(lengths)).toEqual(new Set([64]));
  });

  test("that follows the label leaves rows of one length, unless a window is given", async () => {
    const X = y.map((label, row) => [...noise(random, 20 + 30 * label + row), ...filler(20 + 30 * label + row, 0)]);
    const warnings = expect.stringContaining("tell their labels apart");
    expect(await prepared(save({ X, y }))).toMatchObject({ lengths: Array(12).fill(20), warnings });
    expect((await prepared(save({ X, y }), { window: 20 })).lengths.slice(0, 2)).toEqual([20, 51]);
  });
});

describe("labels", () => {
  const X = range(6).map(() => noise(random, 32));
  const oneHot = (...marks: number[][]) => marks.map((own) => range(3).map((column) => Number(own.includes(column))));

  test.each([
    [[0, -1, 0, 1, -1, 1], { 0: 2, 1: 2 }, 2],
    [[20, 20, -1, 40, Number.NaN, 40], { 20: 2, 40: 2 }, 2],
    [oneHot([0], [0], [], [2], [2], [2]), { 0: 2, 2: 3 }, 1],
    [[-1, -1, -1, 1, 1, 1], { "-1": 3, 1: 3 }, 0],
    [[-2, -2, -1, -1, 0, 0], { "-2": 2, "-1": 2, 0: 2 }, 0],
  ])("%j give the classes %j", async (y, classes, unlabelled) => {
    const dataset = await prepared(save({ X, y }));
    expect([dataset.classes, dataset.setAside.reduce((all, { count }) => all + count, 0)]).toEqual([
      classes,
      unlabelled,
    ]);
  });

  test("with two marks in a row are refused", () =>
    expect(prepared(save({ X, y: oneHot([0], [0], [1], [1, 2], [2], [2]) }))).rejects.toThrow(/marks two .* row 3/));

  const pairs = range(6).map((row) => (row < 3 ? [20, 7] : [40, 5]));
  test.each([{ y: pairs }, { y: [0, 0, 0, 1, 1, 1], values: pairs }])(
    "of two quantities need a column",
    async (lists) => {
      const path = await save({ X, ...lists });
      await expect(prepared(path)).rejects.toThrow(/2 numbers a row .* reads one quantity.\n.*--column/);
      await expect(prepared(path, { column: 2 })).rejects.toThrow(/--column 2 is not one of them/);
      expect((await prepared(path, { column: 1 })).grades).toMatchObject([{ value: 5 }, { value: 7 }]);
    },
  );

  test.each([
    ["value (wt % Cu),Value (wt % Ni)", "ni", "wt % Ni"],
    ["value_cu,value_ni", "1", undefined],
  ])("in a manifest with %s need a column, and may be -1", async (header, column, unit) => {
    const recordings = await Promise.all(range(3).map(() => save({ mic: noise(random, 64) })));
    const rows = ["0,20,7", "2,40,5", "-1,,"].map((cells, row) => `${recordings[row]},${cells}`);
    writeFileSync(at("manifest.csv"), [`file,label,${header}`, ...rows].join("\n"));
    await expect(prepared(at("manifest.csv"))).rejects.toThrow(/2 columns of values, but a model reads one quantity/);
    const dataset = await prepared(at("manifest.csv"), { column });
    expect(dataset).toMatchObject({ unit, grades: [{ value: 5 }, { value: 7 }], setAside: [{ what: "recording" }] });
  });
});

describe("a process whose copper shows in one band of one sensor", () => {
  const y = range(72).map((row) => 20 + 20 * Math.floor(row / 24));
  const windows = () => y.map((copper) => [noise(random, 256), melt(random, copper)]);
  const [X, fresh] = [windows(), windows()];
  const groups = range(72).map((row) => Math.floor(row / 4));
  let [dataset, model] = [];
  beforeAll(async () => {
    const rig = { trigger: { channel: 0, threshold: 1 }, sensors: { light: 1, sound: { channel: 2, lowpass: 2000 } } };
    dataset = await prepared(save({ X, y, groups }), { rig });
    model = await loadModel((await study(dataset, { out: at("study"), threads: 1 })).models[0].path);
  });
  const largest = (figure: string, grade: number) =>
    Papa.parse(readFileSync(at("study/figures", figure), "utf8").trim(), { header: true, dynamicTyping: true })
      .data.filter((row) => row.grade === grade)
      .filter(({ shift }) => shift > 0.3);

  test.each([20, 40])("a study finds that band between %i and its neighbour, and no other", (grade) => {
    const found = { neighbour: grade + 20, sensor: "sound" };
    expect(largest("fusion-grade-sensors.csv", grade)).toMatchObject([found]);
    expect(largest("fusion-grade-bands.csv", grade)).toMatchObject([{ ...found, low_hz: 3000, high_hz: 3250 }]);
  });

  test.each([
    ["with labels", { X: fresh, y }],
    ["without labels", { X: fresh, groups, layers: groups }],
    ["with the sensors last", { X: fresh.map(([light, sound]) => light.map((sample, at) => [sample, sound[at]])) }],
    ["in an array a sensor", { sound: fresh.map((row) => row[1]), light: fresh.map((row) => row[0]) }],
  ])("predict takes windows %s in their order, and does not filter them", async (_, arrays) => {
    const rows = await rowsOf(model, save(arrays));
    expect(rows.map(({ track }) => track)).toEqual(range(72));
    expect(rows.filter(({ label }, row) => Number(label) === y[row]).length).toBeGreaterThan(66);
  });

  test("predict gives a data set what it gives the file that it came from", async () => {
    expect(await rowsOf(model, dataset.path)).toEqual(await rowsOf(model, dataset.sources[0].file));
  });

  test("predict keeps a row that is dead, and cuts off padding", async () => {
    const damaged = [fresh[0], fresh[1].map((row) => row.toSpliced(200, 56, ...Array(56).fill(0)))];
    const rows = await rowsOf(model, save({ X: [damaged[0].map((row) => row.map(() => 0)), ...damaged] }));
    expect(rows).toMatchObject([{ label: null }, { track: 1, length: 256 }, { track: 2, length: 200 }]);
  });

  test.each([
    [{ X: fresh }, { fs: 20_000 }, /sampled at 20 kHz, but this model was trained at 10 kHz/],
    [{ X: fresh.map((row) => row[1]) }, {}, /windows of 1 sensor, but this model needs 2/],
  ])("predict refuses windows of another rig (%#)", (arrays, attributes, message) =>
    expect(rowsOf(model, save(arrays, attributes))).rejects.toThrow(message),
  );

  test("fusion on one sensor reads no other, in arrays and in data sets", async () => {
    const alone = await train(dataset, { sensor: "Sound", threads: 1, out: at("sound.safetensors") });
    const rows = await rowsOf(alone, save({ X: fresh.map(([light, sound]) => [light.map(() => 0), sound]) }));
    expect(rows.filter(({ label }, row) => Number(label) === y[row]).length).toBeGreaterThan(66);
    expect(await evaluate(alone, dataset)).toMatchObject({ trainedOn: 72, accuracy: expect.closeTo(1, 1) });
  });
});

test("samples that netCDF never wrote are missing, but in plain HDF5 they are numbers", async () => {
  const mic = [...noise(random, 30), ...Array(10).fill(9.969209968386869e36)];
  const missing = async (attributes) => (await inspect(await save({ mic }, attributes))).channels[0].missing;
  expect([await missing({ _NCProperties: "version=2" }), await missing({})]).toEqual([10, 0]);
});

test.each([
  ["0.000195", 5120, 5120],
  ["3.9e-5", 25_600, 25_600],
  ["0.000195", 5100, 1 / 0.000195],
  ["2.5e-6", 402_000, 400_000],
])("an interval of %s s, where %i Hz is expected, is a rate of %d Hz", async (dt, rate, found) => {
  const { channels } = await readAll(await save({ mic: noise(random, 30) }, { dt: Number(dt) }), { rate });
  expect(channels[0].rate).toBeCloseTo(found, 2);
});

describe.skipIf(!hasShared)("arrays as labs save them", () => {
  const lab = (name: string) => shared("more-cases", name);

  test("the same noise, padded to one length, cannot be told apart", async () => {
    const { heldOut } = await train(await prepared(lab("zero-padded.npz")), { threads: 1 });
    expect(heldOut.accuracy).toBeLessThan(0.68);
  });

  test("rows padded with NaN all give a window", async () =>
    expect(await prepared(lab("nan-padded.npz"))).toMatchObject({ windows: 60, rig: { window: 100 } }));

  test("a rig leaves a flat sensor out", async () => {
    await expect(prepared(lab("flat-sensor.npz"))).rejects.toThrow(/sensor 2 is flat.*--rig/);
    const dataset = await prepared(lab("flat-sensor.npz"), { rig: lab("flat-sensor.rig.yaml") });
    expect(dataset).toMatchObject({ windows: 60, samples: { sensors: 2 } });
  });

  test("two labels in a row are refused", () =>
    expect(prepared(lab("two-labels-a-row.npz"))).rejects.toThrow(/"y" that marks two classes/));

  test.each(["unwritten-floats.nc", "unwritten-counts.nc"])("%s lacks its last samples", async (name) =>
    expect((await inspect(lab(name))).channels).toMatchObject([{ samples: 20_000, missing: 5000 }]),
  );

  test("a rounded Delta_X fits the true rate", async () =>
    expect((await readAll(lab("rounded-step.lvm"), { rate: 5120 })).channels).toMatchObject([{ rate: 5120 }]));
});
