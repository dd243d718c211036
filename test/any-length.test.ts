import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { range } from "../src/base/lists.js";
import { Random } from "../src/base/random.js";
import { mean, sum } from "../src/base/statistics.js";
import { chooseWindow } from "../src/dataset/choose-window.js";
import { cliJson, runCli } from "./support/cli.js";
import { hasShared, scratchFolder, shared } from "./support/environment.js";

const folder = scratchFolder();
const random = new Random(1);
const rows = async (...words) =>
  (await runCli(folder, "predict", ...words, "--json")).stdout.trim().split("\n").map(JSON.parse);

/** A line of noise on a high level, with a dip of twelve samples somewhere if it has one. */
function writeLine(path, length, hasDip) {
  const dip = hasDip ? random.below(length - 12) : -99;
  const values = range(length).map((at) => random.normal(at >= dip && at < dip + 12 ? 940 : 1000, 15).toFixed(2));
  writeFileSync(join(folder, path), ["light", ...values].join("\n"));
}

describe("lines of any length, whose class is a transient", () => {
  let prepared = { stdout: "", stderr: "" };
  beforeAll(async () => {
    for (const [part, lines] of Object.entries({ train: 40, test: 20 })) {
      for (const label of ["solid", "void"]) {
        mkdirSync(join(folder, part, label), { recursive: true });
        for (const line of range(lines))
          writeLine(`${part}/${label}/${line}.csv`, 100 + random.below(200), label === "void");
      }
    }
    prepared = await runCli(folder, "prepare", "train", "--rate", "100kHz", "--out", "lines.dataset");
    await cliJson(folder, "train", "lines.dataset", "--out", "lines.model");
  });

  test("prepare chooses a window that holds each line, and sets none aside", () => {
    expect(prepared.stdout).toMatch(/80 windows.*a window of 2\d\d samples was chosen, which holds each whole/s);
    expect(prepared.stdout + prepared.stderr).not.toMatch(/Set aside|Warning/);
  });

  test("a window that is asked for keeps the shorter lines too", async () => {
    const result = await cliJson(folder, "prepare", "train", "--rate", "100kHz", "--window", "256", "--out", "cut");
    expect(result).toMatchObject({ tracks: 80, setAside: [], windowWasChosen: false });
  });

  test("unseen lines are told apart, with recall and F1, whatever window their data set has", async () => {
    await cliJson(folder, "prepare", "test", "--rate", "100kHz", "--window", "150", "--out", "test.dataset");
    const { accuracy, confusion, perClass } = await cliJson(folder, "evaluate", "lines.model", "test.dataset");
    expect(accuracy).toBeGreaterThan(0.94);
    expect(perClass[1]).toMatchObject({ label: "void", windows: 20, recall: confusion[1][1] / 20 });
  });

  test("no file stops a batch because it is short, and no sample is left out", async () => {
    const lengths = [3, 20, 150, 310, 1000];
    for (const length of lengths) writeLine(`${length}.csv`, length, false);
    const files = lengths.map((length) => `${length}.csv`);
    const byFile = await rows("lines.model", ...files, "--by", "file");
    expect(byFile.map(({ file, length }) => [file, length])).toEqual(
      lengths.map((length) => [`${length}.csv`, length]),
    );
    for (const { labels, label, confidence } of byFile)
      expect([labels[label], labels.solid + labels.void]).toEqual([confidence, expect.closeTo(1)]);
    const windows = await rows("lines.model", "1000.csv");
    expect(sum(windows.map(({ length }) => length))).toBe(1000);
    expect(windows.map(({ time }) => time)).toEqual(windows.map(({ start }) => start / 100_000));
    const { stdout } = await runCli(folder, "predict", "lines.model", "150.csv", "--by", "track");
    expect(stdout).toMatch(/^file,start,label,.*,length,track,time,unit,novelty,p_solid,p_void\r?\n150.csv,0,solid,/);
  });
});

test.each([
  ["equal examples", Array(20).fill(1460), 1460],
  ["hatches, and one contour", [...Array(19).fill(6667), 200_000], 6667],
  ["two long recordings a grade", Array(4).fill(30_000), 2500],
  ["one short recording a grade", [900, 900], 50],
])("the window for %s", (_, lengths, window) => {
  expect(chooseWindow(lengths.map((length, track) => ({ length, grade: track % 2 })))).toBe(window);
});

test.skipIf(!hasShared)("real scan lines need no flag but their rate", async () => {
  await cliJson(folder, "prepare", shared("data/pyrometer/train.csv"), "--rate", "100000", "--out", "real.dataset");
  const { heldOut } = await cliJson(folder, "train", "real.dataset", "--out", "real.model");
  expect(heldOut.accuracy).toBeGreaterThan(0.95);
  const seen = await rows("real.model", shared("data/pyrometer/train"), "--by", "file");
  expect([seen.length, mean(seen.map(({ windows }) => windows))]).toEqual([441, 1]);
});
