import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import Papa from "papaparse";
import { beforeAll, describe, expect, test } from "vitest";
import { mean } from "../src/base/statistics.js";
import type { Dataset } from "../src/dataset/dataset.js";
import { prepare } from "../src/jobs/prepare.js";
import { simulate } from "../src/jobs/simulate.js";
import { type StudyResult, study } from "../src/jobs/study.js";
import { loadModel } from "../src/model/file/model-file.js";
import { entriesOf } from "../src/study/entries.js";
import { chromiumPath, openPage } from "./support/browser.js";
import { cliJson, cliPath, runCli } from "./support/cli.js";
import { codeBlocks } from "./support/docs.js";
import { scratchFolder } from "./support/environment.js";
import { python, pythonHas } from "./support/python.js";
import { toneDataset } from "./support/tones.js";

const folder = scratchFolder();
const at = (...parts: string[]) => join(folder, ...parts);
const rowsOf = (...parts: string[]) =>
  Papa.parse(readFileSync(at(...parts), "utf8").trim(), { header: true, dynamicTyping: true }).data;
const QUICK = { epochs: 2, batch: 16, threads: 1, recipes: ["cnn-2"] };
let tones: Dataset;

beforeAll(async () => {
  tones = await toneDataset(at("tones"));
});

describe("on sensors that are not the paper's", () => {
  let result: StudyResult;
  beforeAll(async () => {
    const flags = "--epochs 10 --batch 16 --recipes CNN-1,cnn-3".split(" ");
    result = await cliJson(folder, "study", "tones.dataset", "--out", "tones.study", ...flags);
  });

  test("trains a model on each sensor, and finds the one that tells the grades apart", async () => {
    expect(result.models.map(({ name }) => name)).toEqual(["cnn-1-hum", "cnn-1-tone", "cnn-3"]);
    const [hum, tone] = result.models;
    expect(hum.accuracy).toBeLessThan(0.6);
    expect(tone).toMatchObject({ accuracy: 1, optimistic: false });
    expect(tone.paperAccuracy).toBeUndefined();
    expect((await loadModel(at(hum.path))).heldOut.accuracy).toBe(hum.accuracy);
  });

  test("saves the embedding of every window, and draws only those that were not trained on", async () => {
    const rows = rowsOf("tones.study/embeddings/cnn-3.csv");
    expect(rows).toHaveLength(120);
    expect(rows[41]).toMatchObject({ window: 41, start: 500 });
    expect(Math.hypot(...Object.values(rows[41]).slice(-16))).toBeCloseTo(1, 5);
    expect(rows.filter(({ trained }) => trained)).toHaveLength(
      (await loadModel(at(result.models[2].path))).trainWindows,
    );
    for (const { window, grade } of rowsOf("tones.study/figures/cnn-3-tsne.csv"))
      expect(rows[window]).toMatchObject({ label: grade, trained: false });
    expect(rowsOf("tones.study/figures/cnn-3-folds.csv")).toHaveLength(5);
  });

  test("measures the signals", () => {
    const bands = rowsOf("tones.study/figures/sensor-2-tone-bands.csv");
    // A sine of amplitude 1 has the energy 1/2, and the noise adds a twentieth of 0.09.
    expect(mean(bands.filter((band) => band.low_hz === 2000).map((band) => band.mean_energy))).toBeCloseTo(0.5045, 1);
    expect(rowsOf("tones.study/figures/sensor-1-hum-rms.csv")[0].median).toBeCloseTo(100, 1);
  });

  test.skipIf(!chromiumPath)("its report opens with no error and no request", async () => {
    const { page, errors, requests, close } = await openPage(pathToFileURL(at(result.report)).href);
    try {
      expect(await page.locator("figure").count()).toBe(readdirSync(at("tones.study/figures")).length / 2);
      expect([errors, requests]).toEqual([[], []]);
    } finally {
      await close();
    }
  });
});

test("a stopped study keeps its finished models, and ends as one that was never stopped", async () => {
  const options = { ...QUICK, seeds: 2, out: at("stopped") };
  const stop = new AbortController();
  const onProgress = ({ stage }) => stage.startsWith("cnn-2.seed-2") && stop.abort();
  await expect(study(tones, { ...options, onProgress, signal: stop.signal })).rejects.toThrow(/abort/);
  expect(readdirSync(at("stopped/models"))).toEqual(["cnn-2.safetensors", "cnn-2.seed-2.safetensors.checkpoint"]);
  const finishedAt = statSync(at("stopped/models/cnn-2.safetensors")).mtimeMs;

  const estimates = [];
  const resumed = await study(tones, { ...options, onEstimate: (estimate) => estimates.push(estimate) });
  expect(estimates).toMatchObject([{ kept: 1, left: 1 }]);
  expect(statSync(resumed.models[0].path).mtimeMs).toBe(finishedAt);
  await study(tones, { ...options, out: at("unstopped") });
  for (const file of ["report.html", "models/cnn-2.seed-2.safetensors"])
    expect(readFileSync(at("stopped", file)).equals(readFileSync(at("unstopped", file)))).toBe(true);
});

test("the same study with other recipes keeps the figures and the scores of the first", async () => {
  const out = at("grown");
  await study(tones, { ...QUICK, out });
  const figures = readdirSync(join(out, "figures"));
  const { models } = await study(tones, { ...QUICK, recipes: ["cnn-1-hum"], seeds: 2, out });
  expect(models.map(({ name, seedAccuracies }) => [name, seedAccuracies.length])).toEqual([["cnn-1-hum", 2]]);
  expect(readdirSync(join(out, "figures"))).toEqual(expect.arrayContaining(figures));
  expect(readFileSync(join(out, "report.html"), "utf8")).toContain("cnn-2");
});

test("another study replaces one only by force, and the user's files stay", async () => {
  const out = at("replaced");
  await study(tones, { ...QUICK, seeds: 2, out });
  const mine = ["notes.txt", "figures/mine.svg", "models/cnn-3.safetensors"];
  for (const file of mine) writeFileSync(join(out, file), "mine");
  const other = await toneDataset(at("other"), { seed: 2 });
  await expect(study(tones, { ...QUICK, epochs: 1, out })).rejects.toThrow(/with other settings.*--force/s);
  await expect(study(other, { ...QUICK, out })).rejects.toThrow(/of other data/);
  await expect(study(other, { ...QUICK, recipes: ["cnn-3"], out, force: true })).rejects.toThrow(/cnn-3.* stays/);

  const { models } = await study(other, { ...QUICK, out, force: true });
  expect((await loadModel(models[0].path)).data.fingerprint).toBe(other.fingerprint);
  expect(existsSync(join(out, "models/cnn-2.seed-2.safetensors"))).toBe(false);
  for (const file of mine) expect(readFileSync(join(out, file), "utf8")).toBe("mine");
});

test("the published protocol pools the embeddings, and is set beside the paper as optimistic", async () => {
  await simulate({ out: at("lab/zenodo"), layout: "paper", windows: 100 });
  const dataset = await prepare(at("lab/zenodo"), { out: at("paper.dataset") });
  const options = { ...QUICK, epochs: 1, recipes: ["cnn-1b", "cnn-4"], split: "random", out: at("lab/cube.study") };
  const { models, report } = await study(dataset, options);
  expect(models).toMatchObject([
    { description: expect.stringContaining("optical alone"), optimistic: true, paperAccuracy: 0.747 },
    { method: expect.stringContaining("pooled and split again"), optimistic: true, paperAccuracy: 0.976 },
  ]);
  expect(readFileSync(report, "utf8")).toContain("not like for like");
  expect(existsSync(at("lab/cube.study/figures/recording.svg"))).toBe(false);
  expect(readFileSync(at("lab/cube.study/figures/cnn-4-tsne.svg"), "utf8")).toContain("the paper's Figure 12");
});

test.skipIf(process.platform === "win32" || !pythonHas("pandas"))("the manual reads that study into pandas", () => {
  const { code } = codeBlocks("python").find(({ path }) => path === "docs/paper.md");
  const example = code.replace("alloyscope predict", `'${process.execPath}' '${cliPath}' predict`);
  const check = "assert list(windows.index) == list(range(100)) and len(bands) == 4 * 2 * 20";
  execFileSync(python, ["-c", `${example}\n${check}`], { cwd: at("lab"), stdio: "pipe" });
});

test("the recording's figure marks windows where the trigger is high, and needs the file", async () => {
  await simulate({ out: at("cube"), grades: [20, 100], layers: 3, tracks: 6, remelt: 0 });
  const dataset = await prepare(at("cube/manifest.csv"), { rig: "paper", out: at("cube.dataset") });
  const options = { ...QUICK, epochs: 1, out: at("cube.study") };
  await study(dataset, options);
  const rows = rowsOf("cube.study/figures/recording.csv");
  const first = rows.findIndex(({ window }) => window === 1);
  expect([rows[first - 1].Trigger < 0.5, rows[first].Trigger >= 0.5]).toEqual([true, true]);
  expect(rows.filter(({ window, Trigger }) => window && Trigger < 0.4)).toEqual([]);

  renameSync(at("cube"), at("moved"));
  const warnings = [];
  await study(dataset, { ...options, onWarning: (warning) => warnings.push(warning) });
  expect(warnings).toEqual([expect.stringContaining("has moved or changed")]);
  expect(existsSync(at("cube.study/figures/recording.svg"))).toBe(false);
});

test("windows that are too short for the paper's network leave fusion, with a note", async () => {
  const dataset = await toneDataset(at("short"), { window: 400 });
  expect(
    entriesOf(tones, {}, {})
      .entries.map(({ name }) => name)
      .slice(2),
  ).toEqual(["cnn-2", "cnn-3", "cnn-4", "fusion"]);
  expect(entriesOf(dataset, {}, {})).toMatchObject({
    entries: [{ name: "fusion" }],
    notes: [expect.stringMatching(/^Left out: cnn-1-hum.*need 497/)],
  });
  await expect(study(dataset, { ...QUICK, out: at("short.study") })).rejects.toThrow(/need 497/);
});

test.each([
  ["--recipes cnn-1a --out new", /no recipe "cnn-1a".*cnn-1-hum/s],
  ["--split none --out new", /auto or random/],
  ["--seeds 0 --out new", /--seeds is 0/],
  ["--out tones.dataset --force", /holds a data set/],
  ["--out occupied --force", /study.json .* stays/],
])("refuses %s and writes nothing", async (flags, message) => {
  mkdirSync(at("occupied"), { recursive: true });
  writeFileSync(at("occupied/study.json"), "{}");
  const { code, stderr } = await runCli(folder, "study", "tones.dataset", ...flags.split(" "));
  expect([code, existsSync(at("new"))]).toEqual([2, false]);
  expect(stderr).toMatch(message);
});
