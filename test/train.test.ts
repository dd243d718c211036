import { copyFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { range } from "../src/base/lists.js";
import type { Dataset } from "../src/dataset/dataset.js";
import { splitDataset } from "../src/dataset/split.js";
import { evaluate } from "../src/jobs/evaluate.js";
import { type TrainedModel, train } from "../src/jobs/train.js";
import { refuseCollapse } from "../src/model/collapse.js";
import { loadModel, saveModel } from "../src/model/file/model-file.js";
import { cliJson, runCli } from "./support/cli.js";
import { hasShared, scratchFolder, shared } from "./support/environment.js";
import { pack } from "./support/recordings.js";
import { toneDataset } from "./support/tones.js";

const folder = scratchFolder();
const at = (name) => join(folder, name);
const quick = { recipe: "cnn-4", epochs: 25, batch: 16, optimiser: "adamw", threads: 2 };
let tones: Dataset;
let model: TrainedModel;

beforeAll(async () => {
  tones = await toneDataset(at("tones"));
  model = await train(tones, { ...quick, out: at("model.safetensors") });
});

/** Stops a training at its first sign of progress. */
async function interrupt(dataset, options) {
  const stop = new AbortController();
  await expect(train(dataset, { ...options, signal: stop.signal, onProgress: () => stop.abort() })).rejects.toThrow(
    /aborted/,
  );
}

describe("train", () => {
  test("learns, and gives the same file for the same seed and threads", async () => {
    expect(model.heldOut.accuracy).toBeGreaterThan(0.8);
    expect((await train(tones, { ...quick, out: at("twin") })).sha256).toBe(model.sha256);
    expect((await train(tones, { ...quick, seed: 2, out: at("other") })).sha256).not.toBe(model.sha256);
  });

  test("resumes to the very model of an unbroken run", async () => {
    const out = at("resumed");
    await interrupt(tones, { ...quick, out });
    expect([existsSync(out), existsSync(`${out}.checkpoint`)]).toEqual([false, true]);
    const warnings = [];
    const resumed = await train(tones, { ...quick, out, onWarning: (message) => warnings.push(message) });
    expect(warnings[0]).toMatch(/^Resuming/);
    expect(resumed.sha256).toBe(model.sha256);
    expect(existsSync(`${out}.checkpoint`)).toBe(false);
  });

  test("fusion leaves nothing when it is stopped, and does not depend on the threads", async () => {
    await interrupt(tones, { out: at("fusion") });
    expect(readdirSync(folder).filter((name) => name.includes("fusion"))).toEqual([]);
    const [one, two] = [
      await train(tones, { threads: 1, out: at("fusion") }),
      await train(tones, { threads: 2, out: at("fusion-2") }),
    ];
    expect(one.sha256).toBe(two.sha256);
  });

  test("never resumes on other data or with other settings", async () => {
    const options = { ...quick, out: at("stale") };
    await interrupt(tones, options);
    await expect(train(await toneDataset(at("changed"), { seed: 2 }), options)).rejects.toThrow(/on other data/);
    await expect(train(tones, { ...options, dropout: 0 })).rejects.toThrow(/other settings/);
    expect((await train(tones, { ...options, epochs: 1, force: true })).epochs).toBe(1);
  });

  test("fits nothing to a held-out window", async () => {
    const bytes = readFileSync(tones.samples.path);
    for (const { offset, length } of splitDataset(tones, { share: 0.3, seed: 1 }).heldOut) {
      const first = tones.samples.firstByte + offset * 8;
      bytes
        .subarray(first, first + length * 8)
        .swap64()
        .swap32();
    }
    writeFileSync(at("spoilt.npy"), bytes);
    const spoilt = await train(
      { ...tones, samples: { ...tones.samples, path: at("spoilt.npy") } },
      { ...quick, out: at("spoilt") },
    );
    expect([spoilt.fitted.network, spoilt.fitted.forest]).toEqual([model.fitted.network, model.fitted.forest]);
    expect(spoilt.heldOut.accuracy).toBeLessThan(0.6);
  });

  test("refuses embeddings that have collapsed to a point", () => {
    expect(() => refuseCollapse(new Float32Array(64).fill(0.5), 4, "data")).toThrow(/collapsed/);
  });

  test("--force replaces a model, and nothing else", async () => {
    writeFileSync(at("notes.txt"), "mine");
    await expect(train(tones, { ...quick, out: at("notes.txt"), force: true })).rejects.toThrow(/stays/);
    await expect(train(tones, { ...quick, out: model.path })).rejects.toThrow(/--force/);
  });

  test.each([
    [["--recipe", "cnn-9"], /choices are fusion/],
    [["--recipe", "cnn-1a"], /no sensor named acoustic; it has hum and tone/],
    [["--recipe", "cnn-2", "--pool", "3"], /need 2058 at pool 3/],
    [["--recipe", "cnn-2", "--epochs", "0"], /--epochs is 0/],
    [["--dropout", "0.1"], /takes no --dropout/],
    [["--split", "half"], /--split is "half"/],
  ])("%s is bad input, and leaves nothing", async (flags, message) => {
    const { code, stderr } = await runCli(folder, "train", tones.path, "--out", "never", ...flags);
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
    expect(readdirSync(folder).filter((name) => name.includes("never"))).toEqual([]);
  });
});

describe("evaluate", () => {
  test("says which windows the model was trained on, and scores the rest apart", async () => {
    const warnings = [];
    const result = await evaluate(model, tones, { onWarning: (message) => warnings.push(message) });
    expect([result.trainedOn, result.unseen.windows]).toEqual([model.trainWindows, 120 - model.trainWindows]);
    expect(warnings).toEqual([expect.stringMatching(/optimistic/)]);
    expect((await evaluate(model, await toneDataset(at("fresh"), { seed: 3 }))).trainedOn).toBe(0);
  });

  test("cuts the tracks into the model's windows, and refuses another rate", async () => {
    const long = await toneDataset(at("long"), { window: 600 });
    expect((await evaluate(model, long)).windows).toBe((3 * 40 * 600) / 500);
    await expect(evaluate(model, { ...long, rig: { ...long.rig, rate: 5000 } })).rejects.toThrow(/a rate of 5 kHz/);
  });
});

describe("predict", () => {
  const rows = async (...files) =>
    (await runCli(folder, "predict", model.path, ...files, "--json")).stdout.trim().split("\n").map(JSON.parse);

  test("gives what evaluate counts", async () => {
    const windows = await rows(at("tones/low/take.bin"));
    const { confusion, labels } = await evaluate(model, tones);
    expect(labels.map((label) => windows.filter((window) => window.label === label).length)).toEqual(
      confusion[labels.indexOf("low")],
    );
    expect(windows.map(({ start }) => start)).toEqual(range(40).map((window) => window * 500));
  });

  test("gives no label to a flat, non-finite or overflowing window, and names the sensor", async () => {
    const bytes = new Uint8Array(readFileSync(at("tones/low/take.bin")));
    const samples = [...new Float32Array(bytes.buffer, 0, 5 * 1000)];
    for (let row = 0; row < 500; row++) samples[1000 + 2 * row] = 3;
    samples[2001] = Number.NaN;
    for (let at = 3000; at < 4000; at += 2) samples[at] = Math.min(samples[at], 100);
    writeFileSync(at("faulty.bin"), pack("float32", samples));
    expect((await rows(at("faulty.bin"))).map(({ label, fault }) => [label !== null, fault])).toEqual([
      [true, null],
      [false, { kind: "dead", sensor: "hum" }],
      [false, { kind: "non-finite", sensor: "tone" }],
      [true, { kind: "clipped", sensor: "hum" }],
      [true, null],
    ]);
  });

  test("refuses a model whose metadata is wrong, though its checksum is right", async () => {
    saveModel(at("odd"), { ...model, rig: { ...model.rig, window: "long" } });
    await expect(loadModel(at("odd"))).rejects.toThrow(/odd is a damaged model: its rig.window is missing or wrong/);
  });

  test("prints nothing if any file is missing", async () => {
    const { code, stdout, stderr } = await runCli(folder, "predict", model.path, "tones/low/take.bin", "gone.bin");
    expect([code, stdout, stderr]).toEqual([2, "", expect.stringMatching(/gone.bin does not exist/)]);
  });

  test.each([
    ["cut", (bytes) => bytes.subarray(0, bytes.length - 4), /damaged model: it was cut off/],
    ["flipped", (bytes) => bytes.fill(7, bytes.length - 5000, bytes.length - 4999), /damaged model/],
    ["empty", () => "", /is empty/],
    ["foreign", () => "a,b\n1,2\n", /not an alloyscope model/],
    [
      "newer",
      (bytes) => Buffer.from(bytes.toString("latin1").replace('version\\":4', 'version\\":9'), "latin1"),
      /version 9.*\nUpgrade/,
    ],
  ])("refuses a model that is %s", async (name, spoil, message) => {
    copyFileSync(model.path, at(name));
    writeFileSync(at(name), spoil(readFileSync(at(name))));
    const { code, stderr } = await runCli(folder, "predict", name, "tones/low/take.bin");
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  });
});

test.skipIf(!hasShared)("cnn-4 learns real motor currents, end to end", async () => {
  for (const part of ["train", "test"]) {
    await cliJson(
      folder,
      "prepare",
      shared("data/motor", `${part}.csv`),
      "--rate",
      "1000",
      "--window",
      "1000",
      "--out",
      part,
    );
  }
  const trained = await cliJson(folder, "train", "train", "--recipe", "cnn-4", "--split", "none", "--out", "motor");
  expect(trained).toMatchObject({ recipe: "cnn-4", trainWindows: 39, epochs: 300, heldOut: { windows: 0 } });
  expect((await cliJson(folder, "evaluate", "motor", "test")).accuracy).toBeGreaterThan(4 / 13);
});
