import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { hashFiles } from "../src/base/file-hash.js";
import { range } from "../src/base/lists.js";
import { SampleReader } from "../src/dataset/sample-reader.js";
import { openDataset } from "../src/dataset/store.js";
import { inspect } from "../src/jobs/inspect.js";
import { prepare } from "../src/jobs/prepare.js";
import { npyHeader } from "../src/recording/npy.js";
import { cliJson, runCli } from "./support/cli.js";
import { hasShared, scratchFolder, shared } from "./support/environment.js";

const folder = scratchFolder();
const simple = { rate: 1000, window: 10 };
const rig = {
  ...simple,
  trigger: { channel: 0, threshold: 0.5 },
  sensors: [{ name: "mic", channel: 1 }],
  layerPause: 0.1,
};
let outputs = 0;
const run = (source, options = {}) =>
  prepare(join(folder, source), { out: join(folder, `out-${outputs++}`), ...options });

function write(name: string, content: string | Buffer) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

const writeNpy = (name: string, rows: number[][]) =>
  write(
    name,
    Buffer.concat([npyHeader([rows.length, rows[0].length]), Buffer.from(Float32Array.from(rows.flat()).buffer)]),
  );
const ramp = (length: number, from = 0) => range(length).map((index) => [from + index, -index]);
/** Runs of [trigger level, length], beside a ramp. */
const scan = (runs: number[][], from = 0) =>
  runs.flatMap(([level, length]) => Array(length).fill(level)).map((level, index) => [level, from + index]);
const LAYER = [
  [5, 25],
  [0, 5],
  [5, 9],
  [0, 150],
];

function samplesOf(dataset, { offset, length }) {
  const [reader, into] = [new SampleReader(dataset.samples), new Float32Array(length * dataset.samples.sensors)];
  reader.read(offset, length, into);
  reader.close();
  return [...into];
}

for (const index of range(4)) writeNpy(`data/r${index}.npy`, ramp(35, 100 * index));
write("tidy.csv", "file,label\ndata/r0.npy,100\ndata/r1.npy,20\n");

describe("a manifest", () => {
  test("gives the unit in its header, which the flag outranks", async () => {
    write("unit.csv", "file;label;Value [wt % Cu]\ndata/r0.npy;a;100\ndata/r1.npy;b;20\n");
    const stated = await run("unit.csv", simple);
    const flagged = await run("unit.csv", { ...simple, unit: "at % Cu" });
    expect([(await openDataset(stated.path)).unit, flagged.unit]).toEqual(["wt % Cu", "at % Cu"]);
  });

  test("gives whole tracks, which are read back as they were stored", async () => {
    const { windows, classes, setAside, shortTracks, windowWasChosen, ...dataset } = await run("tidy.csv", simple);
    expect({ windows, classes, setAside, shortTracks }).toEqual({
      windows: 6,
      classes: { 20: 3, 100: 3 },
      setAside: [],
      shortTracks: 0,
    });
    expect(dataset.grades).toEqual([
      { label: "20", value: 20 },
      { label: "100", value: 100 },
    ]);
    expect(await openDataset(dataset.path)).toEqual(dataset);
    expect(samplesOf(dataset, dataset.tracks[1])).toEqual(ramp(35, 100).flat());
    expect(dataset.sources[0].sha256).toBe(
      createHash("sha256").update(readFileSync(dataset.sources[0].file)).digest("hex"),
    );
  });

  test("as a spreadsheet saves it has one class, build and group for each spelling", async () => {
    const rows = [
      "Cube 7;;;;;",
      " File ;LABEL;Value;Build;Layer;Group",
      "data\\r0.npy;Low Cu;2,5;A;2;=x",
      ";;;;;",
      "data\\r1.npy; low  cu ;;a;1;=X",
      "data/r2.npy;High;40%;B;1;y",
    ];
    write("typed.csv", `\ufeff${rows.join("\r\n")}`);
    const { grades, tracks } = await openDataset((await run("typed.csv", simple)).path);
    expect(grades).toEqual([
      { label: "low cu", value: 2.5 },
      { label: "High", value: 40 },
    ]);
    expect(tracks.map(({ grade, build, layer, group }) => [grade, build, layer, group])).toEqual([
      [0, "A", 1, "=x"],
      [0, "A", 2, "=x"],
      [1, "B", 1, "y"],
    ]);
  });

  test.each([
    ["data/r0.npy,a,\ndata/r1.npy,A,", /only one class, a/],
    ["data/r0.npy,a,\ndata/gone.npy,b,", /row 3: .*gone.npy does not exist/],
    ["data/r0.npy,a,\n./data/r0.npy,b,", /row 3: .* is in row 2 too/],
    ["data/r0.npy,a,1\ndata/r1.npy,a,2", /gives a the values 1 and 2/],
    ["data/r0.npy,20,\ndata/r1.npy,#N/A,", /row 3: label is #N\/A/],
    ["data/r0.npy,NaN,\ndata/r1.npy,40,", /row 2: label is NaN/],
    ["data/r0.npy,a,1\ndata/r1.npy,b,", /no value for b/],
    ["data/r0.npy,a,\nwide.npy,b,", /wide.npy has 3 channels, but the rig needs 2/],
    ["data/r0.npy,a,\nshort.npy,b,", /class b.\n.*short.npy .* has 8 samples, but a window needs 10/],
    ["data/r0.npy,a,\nflat.npy,b,", /flat.npy. Set aside: 3 windows \(sensor 1 is flat\)/],
    ["data/r0.npy,a,\ncut.npy,b,", /cut.npy was cut off/],
  ])("%j is refused, and nothing is left behind", async (rows, message) => {
    writeNpy(
      "wide.npy",
      range(30).map((index) => [index, index, index]),
    );
    writeNpy(
      "flat.npy",
      range(30).map((index) => [index, 1]),
    );
    writeNpy("short.npy", ramp(8));
    truncateSync(writeNpy("cut.npy", ramp(50)), 400);
    write("bad.csv", `file,label,value\n${rows}`);
    const before = readdirSync(folder);
    await expect(run("bad.csv", simple)).rejects.toMatchObject({
      name: "InputError",
      message: expect.stringMatching(message),
    });
    expect(readdirSync(folder)).toEqual(before);
  });
});

test("subfolders give the labels, and broken windows are cut out and counted", async () => {
  const broken = ramp(55);
  broken[12][0] = Number.NaN;
  for (const row of broken.slice(40, 50)) row[1] = 7;
  writeNpy("folders/20%/layer_3.npy", broken);
  writeNpy("folders/5 wt%/run/layer_1.npy", ramp(10));
  const { grades, tracks, setAside } = await run("folders", simple);
  expect(grades.map(({ value }) => value)).toEqual([5, 20]);
  expect(tracks.map(({ layer, start, length }) => [layer, start, length])).toEqual([
    [1, 0, 10],
    [3, 0, 10],
    [3, 20, 20],
  ]);
  expect(setAside).toEqual([
    { what: "window", count: 1, reason: "sensor 0 has a sample that is NaN or infinite" },
    { what: "window", count: 1, reason: "sensor 1 is flat" },
  ]);
});

describe("a plan", () => {
  const plan = write("plan.csv", "from,to,composition\n1,2,20\n3,3,transition\n4,4,40\n");
  const places = ({ tracks }) => tracks.map(({ grade, layer, length }) => [grade, layer, length]);

  test("labels layer files and one long recording alike, and keeps short tracks", async () => {
    for (const layer of [1, 2, 3, 4]) writeNpy(`build/layer_${layer}.npy`, scan(LAYER, layer));
    writeNpy("long.npy", scan([...LAYER, ...LAYER, ...LAYER, ...LAYER]));
    for (const source of ["build", "long.npy"]) {
      const dataset = await run(source, { rig, plan });
      expect(places(dataset)).toEqual([
        [0, 1, 25],
        [0, 1, 9],
        [0, 2, 25],
        [0, 2, 9],
        [1, 4, 25],
        [1, 4, 9],
      ]);
      expect(dataset.setAside).toEqual([{ what: "layer", count: 1, reason: "the plan calls it a transition" }]);
    }
  });

  test("is not laid over a long recording with another number of layers", async () => {
    writeNpy("longer.npy", scan(range(5).flatMap(() => LAYER)));
    await expect(run("longer.npy", { rig, plan })).rejects.toThrow(/has 5 layers .* but the plan has 4/);
  });

  const tracks = (amount: number) => range(amount).flatMap(() => LAYER.slice(0, 2));
  const bursts = (...amounts: number[]) => scan(amounts.flatMap((amount) => [...tracks(amount), [0, 150]]));

  test("joins the halves of a layer in which the laser paused, and leaves out a stray pulse", async () => {
    writeNpy("paused.npy", bursts(12, 1, 5, 7, 12, 12));
    const dataset = await run("paused.npy", { rig, plan });
    expect(places(dataset)).toEqual([1, 2, 4].flatMap((layer) => Array(12).fill([layer >> 2, layer, 25])));
  });

  test("is refused where a pause in mid-layer and a missed one leave the count right", async () => {
    writeNpy("shifted.npy", bursts(12, 5, 7, 24));
    await expect(run("shifted.npy", { rig, plan })).rejects.toThrow(/for certain. Layer 2: .* uncertain/);
    const { warnings } = await inspect(join(folder, "shifted.npy"), { rig });
    expect(warnings).toEqual([expect.stringMatching(/cannot be counted for certain. Layer 2/)]);
  });
});

test("a stuck trigger's track is set aside, unless most tracks are that long", async () => {
  writeNpy("stuck/a/1.npy", scan(LAYER));
  writeNpy("stuck/b/1.npy", scan([...LAYER, [5, 900]]));
  expect((await run("stuck", { rig })).classes).toEqual({ a: 2, b: 2 });
  writeNpy("slow/a/1.npy", scan([[5, 800]]));
  writeNpy("slow/b/1.npy", scan([[5, 900]]));
  expect(await run("slow", { rig })).toMatchObject({ windows: 170, rig: { trigger: { longestTrack: 1.8 } } });
});

describe("the paper's files", () => {
  const rows = (sign: number) => range(6).map((row) => range(8).map((column) => sign * (1 + row + (column % 2))));
  writeNpy("paper/D1_rawspace_5000.npy", rows(-1));
  writeNpy("paper/D2_rawspace_5000.npy", rows(1));
  const writeClasses = (...classes: number[]) =>
    writeNpy(
      "paper/D1_classspace_5000.npy",
      classes.map((code) => [code]),
    );

  test.each([0, 1])("with classes from %i give five grades, optical first and not filtered again", async (first) => {
    writeClasses(...[0, 0, 1, 2, 3, 4].map((code) => code + first));
    const dataset = await run("paper");
    expect(dataset.classes).toEqual({ 20: 2, 40: 1, 60: 1, 80: 1, 100: 1 });
    expect(samplesOf(dataset, dataset.tracks[2]).slice(0, 4)).toEqual([3, -3, 4, -4]);
    const swapped = await run("paper", { swapSensors: true });
    expect(samplesOf(swapped, swapped.tracks[2]).slice(0, 2)).toEqual([-3, 3]);
    expect(swapped.fingerprint).not.toBe(dataset.fingerprint);
  });

  test("are told apart by their levels, unless the user says which is which", async () => {
    writeNpy("swapped/D1_rawspace_5000.npy", rows(1));
    writeNpy(
      "swapped/D2_rawspace_5000.npy",
      range(6).map(() => range(8).map((column) => (column % 2 ? 1 : -1))),
    );
    writeNpy("swapped/D1_classspace_5000.npy", [[1], [1], [-1], [2], [5], [5]]);
    for (const [swapSensors, first] of [
      [undefined, [1, -1]],
      [false, [-1, 1]],
    ]) {
      const warnings: string[] = [];
      const dataset = await run("swapped", { swapSensors, onWarning: (text) => warnings.push(text) });
      expect([samplesOf(dataset, dataset.tracks[0]).slice(0, 2), dataset.windows]).toEqual([first, 5]);
      expect(warnings).toEqual([expect.stringMatching(/swapped: .*D1_rawspace_5000.npy has a level/)]);
    }
  });

  test("that differ from the published ones are refused", async () => {
    writeClasses(1, 2, 3);
    await expect(run("paper")).rejects.toThrow(/is 3 × 1, but 6 windows need one class each/);
    writeClasses(1, 1, 2, 2, 3, 3);
    await expect(run("paper")).rejects.toThrow(/holds the classes 1, 2 and 3/);
  });
});

test.each([
  ["samples.npy", (bytes) => bytes.subarray(0, 300), /damaged: samples.npy has 300 bytes/],
  ["samples.npy", (bytes) => bytes.fill(0, 200), /have changed/],
  ["tracks.csv", (bytes) => String(bytes).replace(",35,", ",95,"), /have changed/],
  ["dataset.json", (bytes) => bytes.subarray(0, 50), /not JSON/],
  ["dataset.json", () => "null", /does not describe/],
  ["dataset.json", (bytes) => String(bytes).replace('"version": 2', '"version": 3'), /format version 3/],
])("a data set with a changed %s is refused", async (name, change, message) => {
  const { path } = await run("tidy.csv", simple);
  writeFileSync(join(path, name), change(readFileSync(join(path, name))));
  await expect(openDataset(path)).rejects.toMatchObject({
    name: "InputError",
    message: expect.stringMatching(message),
  });
});

test("large files are hashed on other threads, in their order", async () => {
  const contents = [Buffer.alloc(2 ** 25, 1), Buffer.from("small")];
  const hashes = await hashFiles(contents.map((content, index) => write(`hashed/${index}`, content)));
  expect(hashes).toEqual(contents.map((content) => createHash("sha256").update(content).digest("hex")));
});

describe("the command", () => {
  test("replaces a data set only with --force, and ends bad input with 2", async () => {
    const words = ["prepare", "tidy.csv", "--rate", "1kHz", "--window", "10", "--out", "cli.dataset"];
    expect((await runCli(folder, ...words)).stdout).toMatch(/6 windows of 10 samples at 1 kHz/);
    expect((await runCli(folder, ...words)).code).toBe(2);
    expect(await cliJson(folder, ...words, "--force")).toMatchObject({ windows: 6, classes: { 20: 3, 100: 3 } });
    const refusal = await runCli(folder, "prepare", "tidy.csv", "--window", "10", "--out", "none.dataset");
    expect(refusal).toMatchObject({ code: 2, stderr: expect.stringMatching(/r0.npy: .*rate is not known/) });
    expect(existsSync(join(folder, "none.dataset"))).toBe(false);
  });

  test.skipIf(!hasShared).each([
    ["gearbox", "20000", "2500", 242],
    ["motor", "1000", "1000", 26],
  ])("prepares the %s recordings", async (name, rate, window, windows) => {
    const source = shared("data", name, "test.csv");
    expect(await cliJson(folder, "prepare", source, "--rate", rate, "--window", window, "--out", name)).toMatchObject({
      windows,
    });
  });
});

test("whole files on two threads give the data set of one", async () => {
  for (const index of range(12))
    writeNpy(
      `threads/${index % 2}/layer_${index}.npy`,
      scan([...LAYER, [5, 12 + index]], index).with(3, [5, index % 3 ? 1 : Number.NaN]),
    );
  const [one, two] = [await run("threads", { rig, threads: 1 }), await run("threads", { rig, threads: 2 })];
  expect({ ...two, path: "", samples: null }).toEqual({ ...one, path: "", samples: null });
  expect(one.setAside).toMatchObject([{ count: 4 }]);
});
