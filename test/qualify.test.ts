import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { hashFile } from "../src/base/file-hash.js";
import { range } from "../src/base/lists.js";
import { setUpBuild } from "../src/build/set-up.js";
import { findBuildFiles } from "../src/dataset/layer-files.js";
import { qualifyWith } from "../src/jobs/qualify.js";
import { report } from "../src/jobs/report.js";
import { readRecord } from "../src/record/reader.js";
import { SignalPath } from "../src/signal/signal-path.js";
import { runCli } from "./support/cli.js";
import { scratchFolder } from "./support/environment.js";
import { planText } from "./support/plans.js";
import { SyntheticMachine } from "./support/synthetic-windows.js";

const scratch = scratchFolder();
const [WINDOW, TRACK, JUMP, TRACKS] = [50, 70, 10, 30];
const rig = {
  ...{ rate: 1000, window: WINDOW, layerPause: 0.2, binary: { type: "float32", channels: 2 } },
  ...{ trigger: { channel: 0, threshold: 0.5 }, sensors: [{ name: "optical", channel: 1 }] },
};
const synthetic = new SyntheticMachine(1).statedModel();
synthetic.heldOutWindows.length.fill(WINDOW);
const model = { ...synthetic, rig };

/** Stands in for a model: the sensor's level is the composition. */
function stream() {
  const path = new SignalPath(rig);
  const scored = (event) => {
    if (event.kind !== "segment") return event;
    const { track, start, length, samples } = event;
    if (length < WINDOW) return { kind: "unscored", track, start, length };
    const result = { label: String(samples[0]), value: samples[0], confidence: 1, unfamiliar: false, fault: null };
    return { kind: "window", track, start, length, key: samples[1], sensorValues: [], offset: 0, ...result };
  };
  const push = (chunk) => Array.from(path.push(chunk), scored);
  return { push, end: () => Array.from(path.end(), scored), whyNoWindow: () => path.whyNoWindow() };
}

/** The second sample of each track is one of its own, and serves as its key. */
function layerBytes(value: number, layer = 0, pause = 0) {
  const frames = range(TRACKS * (TRACK + JUMP) + pause).map((index) => {
    const offset = index % (TRACK + JUMP);
    if (index >= TRACKS * (TRACK + JUMP) || offset >= TRACK) return [0, 0];
    return [5, offset === 1 ? 10_000 * layer + index : value];
  });
  return Buffer.from(Float32Array.from(frames.flat()).buffer);
}

/** Layer files of these compositions, and a plan of 20, 20, 40, 40, 40. */
function buildOf(values = [20, 20, 40, 40, 40], rows = "1,2,20,10\n3,5,40,10\n") {
  const folder = mkdtempSync(join(scratch, "build-"));
  const [layers, plan, out] = ["layers", "plan.csv", "out"].map((name) => join(folder, name));
  const file = (layer: number) => join(layers, `layer_${layer}.bin`);
  mkdirSync(layers);
  for (const [index, value] of values.entries()) writeFileSync(file(index + 1), layerBytes(value, index));
  writeFileSync(plan, planText(...rows.trim().split("\n")));
  const run = async (options = {}, sources = [layers], by = model) => {
    const all = { plan, out, ...options };
    return qualifyWith(await setUpBuild(by, all), { stream }, findBuildFiles(sources), all);
  };
  return { folder, out, file, run };
}

const causes = ({ layers }) => layers.map(({ cause }) => cause);

describe("qualify", () => {
  it("passes a good build, and records its inputs, meta and digest", async () => {
    const { run, file } = buildOf();
    const { verdict, digest, files } = await run({ meta: { part: "<b>A</b>", machine: "m1" } });
    expect(verdict).toBe("pass");
    const record = readRecord(files.record);
    expect(record.inputs[2]).toEqual({ file: file(3), sha256: await hashFile(file(3)) });
    expect([record.digest, record.meta.part]).toEqual([digest, "<b>A</b>"]);
    expect(readFileSync(files.report, "utf8")).toContain(digest.slice(0, 8));
    expect(readFileSync(files.layers, "utf8").split("\n")[3]).toMatch(/^3,40,40,[\d.]+,[\d.]+,[\d.]+,30,pass,/);
  });

  it("goes on past missing, unreadable and cut-off files, and passes none of them", async () => {
    const { run, file } = buildOf([20, 20, 40, 40, 40, 40, 40], "1,2,20,10\n3,6,40,10\n");
    rmSync(file(2));
    writeFileSync(file(3), "RIFF....WAVEnonsense");
    truncateSync(file(4), layerBytes(40).length - 3);
    truncateSync(file(5), layerBytes(40).length - 8 * 40);
    const result = await run();
    expect(causes(result)).toEqual([
      "on-plan",
      "missing",
      "unreadable",
      "incomplete",
      "incomplete",
      "on-plan",
      "unplanned",
    ]);
    expect(result.verdict).toBe("inconclusive");
  });

  it("leaves out skipped layers, even unreadable ones", async () => {
    const { run, file } = buildOf(undefined, "1,2,skip,\n3,5,40,10\n");
    writeFileSync(file(1), "");
    const { verdict, layers, counts } = await run();
    expect([verdict, layers.length, counts.skipped]).toEqual(["pass", 3, 2]);
  });

  it("does not pass a build in which one layer's file is a copy of another's", async () => {
    const { run, file } = buildOf([20, 20, 40, 40, 40], "1,2,skip,\n3,5,40,10\n");
    copyFileSync(file(1), file(2));
    expect((await run()).verdict).toBe("pass");
    copyFileSync(file(3), file(5));
    const { verdict, layers } = await run({ force: true });
    expect(verdict).toBe("inconclusive");
    expect(layers[2].reason).toMatch(/same samples as layer 3/);
  });

  it("gives one long recording the verdicts of its layers' files", async () => {
    const values = [20, 20, 20, 40, 40];
    const { run, folder } = buildOf(values);
    writeFileSync(
      join(folder, "whole.bin"),
      Buffer.concat(values.map((value, index) => layerBytes(value, index, 500))),
    );
    const [byFile, whole] = [await run(), await run({ force: true }, [join(folder, "whole.bin")])];
    expect(whole.layers).toEqual(byFile.layers);
    expect([whole.verdict, whole.powderChanges[0].late]).toEqual(["fail", 1]);
  });

  it("is inconclusive on another machine, and says if the model knows these files", async () => {
    const { run, file } = buildOf();
    const knowing = {
      ...model,
      meta: { machine: "M1" },
      data: { ...model.data, sourceHashes: [await hashFile(file(1))] },
    };
    await expect(run({}, undefined, knowing)).rejects.toThrow(/--meta machine=NAME/);
    const { verdict, caveats } = await run({ meta: { machine: "M2" } }, undefined, knowing);
    expect(verdict).toBe("inconclusive");
    expect(caveats.map(({ kind }) => kind)).toEqual(expect.arrayContaining(["other-process", "trained-on-inputs"]));
  });

  it("writes nothing if no file can be read, or if it is stopped", async () => {
    const { run, file, out } = buildOf([20, 20]);
    await expect(run({ signal: AbortSignal.abort() })).rejects.toThrow(/abort/);
    for (const layer of [1, 2]) writeFileSync(file(layer), "RIFF....WAVEnonsense");
    await expect(run()).rejects.toThrow(/layer_1.bin/);
    expect(existsSync(out)).toBe(false);
  });

  it("replaces nothing without force, and with it keeps every earlier record", async () => {
    const { run, out } = buildOf();
    const digests = [(await run()).digest];
    await expect(run()).rejects.toThrow(/--force/);
    for (const _ of range(2)) digests.push((await run({ force: true })).digest);
    const records = readdirSync(out).filter((name) => name.endsWith(".sqlite"));
    expect(records.map((name) => readRecord(join(out, name)).digest).sort()).toEqual(digests.sort());
  });
});

describe("report", () => {
  it("writes the same files again, and checks a digest", async () => {
    const { run, out } = buildOf();
    const first = await run();
    const written = () => [first.files.report, first.files.layers].map((path) => readFileSync(path, "utf8"));
    const before = written();
    rmSync(first.files.report);
    expect(await report(out, { digest: first.digest.slice(0, 16).toUpperCase() })).toMatchObject(first);
    expect(written()).toEqual(before);
    await expect(report(out, { digest: "0".repeat(16) })).rejects.toThrow(/is not the record/);
  });

  it("ends with the build's exit code, or with 2 where there is no record", async () => {
    const builds = [buildOf(), buildOf([20, 20, 20, 40, 40]), buildOf([20, 20])];
    for (const { run } of builds) await run();
    const runs = await Promise.all(
      [...builds.map(({ out }) => out), scratch].map((out) => runCli(scratch, "report", out)),
    );
    expect(runs.map(({ code }) => code)).toEqual([0, 3, 4, 2]);
    expect(runs[1].stdout).toMatch(/^FAIL\. 1 layer fails: layer 3\./);
  });
});

it("does not pass a layer with much of its laser time in pulses too short to be tracks", async () => {
  const { file, run } = buildOf();
  const pulses = (count: number) => Float32Array.from(range(6 * count).flatMap((at) => [at % 6 < 5 ? 5 : 0, 80]));
  const append = (layer: number, count: number) =>
    writeFileSync(file(layer), Buffer.from(pulses(count).buffer), { flag: "a" });
  append(2, 5);
  append(4, 25);
  expect(causes(await run())).toEqual(["on-plan", "on-plan", "on-plan", "little-judged", "on-plan"]);
});
