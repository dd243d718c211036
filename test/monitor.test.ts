import { appendFileSync, copyFileSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough, Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { range } from "../src/base/lists.js";
import { Random } from "../src/base/random.js";
import { streamLayout } from "../src/build/sources/stream-layout.js";
import { qualify } from "../src/jobs/qualify.js";
import { report } from "../src/jobs/report.js";
import { readRecord } from "../src/record/reader.js";
import { PAPER_RIG } from "../src/signal/rig.js";
import { silence } from "../src/simulate/card.js";
import type { LayerSettings } from "../src/simulate/layer.js";
import { interleave, writeWav } from "../src/simulate/wav-writer.js";
import {
  layerBytes,
  layerSignals,
  monitoredBuild,
  ofKind,
  sender,
  TRACKS,
  until,
  verdictsIn,
} from "./support/monitored-build.js";

const { model, freshPath, planOf, start, startCli } = monitoredBuild();
const LAYERS: Partial<LayerSettings>[] = [
  {},
  {},
  { composition: 80 },
  { faults: [{ kind: "dropout", sensor: "acoustic" }] },
  {},
  {},
];
const build = freshPath();
const fileOf = (layer: number, folder = build) => join(folder, `layer_${layer}.wav`);
const stream = Buffer.concat(LAYERS.map((settings, index) => layerBytes(index + 1, settings)));
const onWindows = process.platform === "win32";
const operator = "Ada";

function emptyFolder() {
  const folder = freshPath();
  mkdirSync(folder);
  return folder;
}

/** Pieces from one byte to many windows long, cut anywhere in a sample. */
function* pieces(bytes: Buffer, seed: number) {
  const random = new Random(seed);
  for (let from = 0, to = 0; from < bytes.length; from = to) {
    to = from + Math.floor(2 ** (19 * random.uniform()));
    yield bytes.subarray(from, to);
  }
}

beforeAll(async () => {
  mkdirSync(build);
  for (const [index, settings] of LAYERS.entries())
    await writeWav(fileOf(index + 1), [layerSignals(index + 1, settings)], "");
});

describe("every source gives the verdicts of qualify", () => {
  let expected: unknown[];
  beforeAll(async () => {
    const { layers } = await qualify(model, build, { plan: planOf(6), out: freshPath(), threads: 1 });
    expect(layers.map(({ verdict }) => verdict)).toEqual(["pass", "pass", "fail", "inconclusive", "pass", "pass"]);
    // The low-pass runs on through a stream, where it starts afresh in each file.
    expected = layers.map(({ layer, verdict, cause, windows, value }) => {
      return { layer, verdict, cause, windows, value: expect.closeTo(value as number, 0) };
    });
  });
  const ended = () => ({ verdict: "fail", hasEnded: true, layers: expected });

  test("a replay of layer files, with its alarm before the verdict", async () => {
    const { result, events, alarms } = await start(6, { replay: build, speed: 20 });
    expect(await result).toMatchObject(ended());
    expect(alarms()).toEqual(["composition", "signal"]);
    expect(ofKind(events, "alarm")[0].windows).toBeLessThan(TRACKS);
  });

  test("a replay of one recording, stopped and resumed", async () => {
    const [replay, out] = [`${freshPath()}.wav`, freshPath()];
    await writeWav(
      replay,
      LAYERS.flatMap((settings, index) => [layerSignals(index + 1, settings), silence(10_000)]),
      "",
    );
    const first = await start(6, { replay, out, speed: 10 });
    first.onEvent((event) => event.event === "alarm" && first.stop());
    expect((await first.result).hasEnded).toBe(false);
    expect(await (await start(6, { replay, out, speed: 0 })).result).toMatchObject(ended());
    expect(readRecord(join(out, "record.sqlite")).events.filter(({ kind }) => kind === "alarm")).toHaveLength(2);
  });

  test.each([1, 2])("standard input in pieces, seed %i", async (seed) => {
    const { result } = await start(6, { stdin: Readable.from(pieces(stream, seed)) });
    expect(await result).toMatchObject(ended());
  });

  test("big-endian float64 with a spare channel", async () => {
    const wide = Buffer.alloc((stream.length / 12) * 32);
    for (const at of range(stream.length / 4))
      wide.writeDoubleBE(stream.readFloatLE(4 * at), 8 * (at + Math.floor(at / 3)));
    const { result } = await start(6, {
      stdin: Readable.from([wide]),
      sampleType: "float64",
      bigEndian: true,
      channels: 4,
    });
    expect(await result).toMatchObject(ended());
  });

  test("a port", async () => {
    const { result, sampleAddress } = await start(6, { listen: 0 });
    Readable.from(pieces(stream, 3)).pipe(await sender(sampleAddress));
    expect(await result).toMatchObject(ended());
  });

  test("a folder whose files are there, grow with stalls, are renamed and come out of order", async () => {
    const watch = emptyFolder();
    copyFileSync(fileOf(1), fileOf(1, watch));
    writeFileSync(join(watch, "stray.wav"), "");
    const { result, verdicts, warnings, act } = await start(6, { watch, settle: 0.05 });
    const second = readFileSync(fileOf(2));
    writeFileSync(fileOf(2, watch), second.subarray(0, 500_000));
    await sleep(700);
    appendFileSync(fileOf(2, watch), second.subarray(500_000));
    for (const [done, layer] of [4, 3, 6, 5].entries()) {
      await verdicts(2 + done);
      copyFileSync(fileOf(layer), join(watch, "next.tmp"));
      renameSync(join(watch, "next.tmp"), fileOf(layer, watch));
    }
    act({ action: "end", operator });
    expect(await result).toMatchObject(ended());
    expect(warnings.filter((warning) => warning.includes("stray.wav is left out"))).toHaveLength(1);
  });

  test("the command prints a line an event, and exits as qualify does", async () => {
    const out = freshPath();
    const { child, events, closed } = startCli(["--plan", planOf(6), "--out", out, "--stdin"]);
    child.stdin.end(stream);
    expect((await closed)[0]).toBe(3);
    expect(ofKind(events, "layer")).toMatchObject(expected);
    expect(events.at(-1)).toMatchObject({ event: "stopped", digest: (await report(out)).digest });
  });
});

describe("a watched folder", () => {
  test("waits for a headerless file that is sound but short, and judges a rewritten one again", async () => {
    const watch = emptyFolder();
    const raw = (layer: number, settings = {}) => Buffer.from(interleave(layerSignals(layer, settings)).buffer);
    const rig = { binary: { type: "float32", channels: 3 } } as const;
    const { verdicts, alarms, result } = await start(2, { watch, settle: 0.05, rig });
    copyFileSync(fileOf(1), fileOf(1, watch));
    await verdicts(1);
    const file = join(watch, "layer_2.bin");
    writeFileSync(file, raw(2, { tracks: TRACKS - 2 }));
    await sleep(700);
    writeFileSync(file, raw(2));
    expect(await verdicts(2)).toEqual(["1 pass", "2 pass"]);
    writeFileSync(file, raw(2, { composition: 80 }));
    const { verdict, layers } = await result;
    expect([verdict, layers.map(({ tracks }) => tracks)]).toEqual(["fail", [TRACKS, TRACKS, TRACKS]]);
    expect(alarms()).toEqual(["composition", "rewritten"]);
  });

  test("takes back the pass of a first layer that the next shows to be short", async () => {
    const watch = emptyFolder();
    await writeWav(fileOf(1, watch), [layerSignals(1, { tracks: TRACKS - 4 })], "");
    const { verdicts, alarms } = await start(2, { watch, settle: 0.05 });
    await verdicts(1);
    copyFileSync(fileOf(2), fileOf(2, watch));
    expect(await verdicts(3)).toEqual(["1 pass", "2 pass", "1 incomplete"]);
    expect(alarms()).toEqual(["source"]);
  });

  test("does not pass a build that has one recording for two layers", async () => {
    const watch = emptyFolder();
    for (const layer of [1, 2]) copyFileSync(fileOf(1), fileOf(layer, watch));
    const { verdicts, act, result } = await start(2, { watch, settle: 0.05 });
    await verdicts(2);
    act({ action: "end", operator });
    expect(await result).toMatchObject({ verdict: "inconclusive", layers: [{ verdict: "pass" }, { cause: "copied" }] });
  });

  test("calls a file that stays cut off incomplete, and a gap missing", async () => {
    const watch = emptyFolder();
    writeFileSync(fileOf(1, watch), readFileSync(fileOf(1)).subarray(0, -1000));
    copyFileSync(fileOf(5), fileOf(3, watch));
    const { verdicts, alarms, act } = await start(4, { watch, settle: 0.05, silence: 0.2 });
    await until(() => expect(alarms()).toEqual(["source", "silence"]));
    act({ action: "end", operator });
    expect(await verdicts(3)).toEqual(["1 incomplete", "3 pass", "2 missing"]);
  });
});

describe("a stream that breaks", () => {
  test("passes no layer that was partly seen, and none until the number is set", async () => {
    const { sampleAddress, verdicts, alarms, act, status } = await start(9, { listen: 0 });
    (await sender(sampleAddress)).end(Buffer.concat([layerBytes(1), layerBytes(2).subarray(0, -200_004)]));
    expect(await verdicts(2)).toEqual(["1 pass", "2 incomplete"]);
    (await sender(sampleAddress)).end(layerBytes(3));
    expect((await verdicts(3))[2]).toBe("3 uncertain-number");
    await until(() => expect(alarms()).toEqual(["source", "source", "numbering", "source"]));

    act({ action: "set-layer", layer: 5, operator });
    expect(status()).toMatchObject({ layer: 5, isLayerCertain: true });
    (await sender(sampleAddress)).write(Buffer.concat([layerBytes(5).subarray(132_000), layerBytes(6)]));
    expect((await verdicts(5)).slice(3)).toEqual(["5 incomplete", "6 pass"]);
  });

  test("raises an alarm for silence, but not before the build or in a pause", async () => {
    const stdin = new PassThrough();
    const { verdicts, alarms, act, out, stop } = await start(9, { stdin, silence: 0.2 });
    await sleep(500);
    act({ action: "pause", operator, note: "New powder" });
    stdin.write(layerBytes(1));
    await verdicts(1);
    await sleep(500);
    expect(alarms()).toEqual([]);
    act({ action: "resume", operator });
    await until(() => expect(alarms()).toEqual(["numbering", "silence"]));
    await stop();
    const [paused] = readRecord(join(out, "record.sqlite")).events;
    expect(paused).toMatchObject({ action: "pause", operator, note: "New powder", time: expect.any(String) });
  });

  test("says that it is overloaded, and passes nothing then", async () => {
    const stdin = new PassThrough();
    const { verdicts, alarms, onWindow } = await start(9, { stdin });
    const now = performance.now.bind(performance);
    let delay = 0;
    const clock = vi.spyOn(performance, "now").mockImplementation(() => now() + delay);
    onWindow(() => {
      delay += 1000;
    });
    for (const piece of range(30)) stdin.write(layerBytes(1).subarray(piece * 2 ** 16, (piece + 1) * 2 ** 16));
    expect((await verdicts(1).finally(() => clock.mockRestore()))[0]).not.toContain("pass");
    expect(alarms()).toContain("overload");
  });

  test("explains a stream in which the laser never shows", async () => {
    const { closed, child, ...run } = startCli(["--plan", planOf(6), "--out", freshPath(), "--stdin"]);
    child.stdin.end(Buffer.alloc(120_000));
    expect((await closed)[0]).toBe(2);
    expect(ofKind(run.events, "alarm")[0].message).toContain("Its trigger lies from 0 to 0");
  });
});

describe("nothing is lost", () => {
  const LONG = 60;
  const longBuild = freshPath();
  beforeAll(async () => {
    mkdirSync(longBuild);
    for (const index of range(LONG))
      await writeWav(fileOf(index + 1, longBuild), [layerSignals(index + 1, LAYERS[index % 3])], "");
  });

  test("twenty kills lose no announced verdict or alarm, and repeat none", async () => {
    const out = freshPath();
    const random = new Random(7);
    const announced: { event: string }[] = [];
    for (const kill of range(20)) {
      const source = kill % 4 === 3 ? ["--watch", longBuild, "--settle=0.05"] : ["--replay", longBuild, "--speed=0"];
      const { child, events, closed } = startCli(["--plan", planOf(LONG + 1), "--out", out, ...source]);
      // Most kills fall among the verdicts, and the others while the record is being opened.
      const cue = kill % 5 === 0 ? "started" : "layer";
      await new Promise((resolve) => child.stdout.on("data", () => ofKind(events, cue).length > 0 && resolve(null)));
      await sleep(25 * random.uniform());
      child.kill("SIGKILL");
      expect((await closed)[1]).toBe("SIGKILL");
      announced.push(...events);
    }
    const last = await start(LONG + 1, { out, replay: longBuild, speed: 0 });
    expect(last.isResumed).toBe(true);
    await last.result;
    announced.push(...last.events);

    const { layers, events } = readRecord(join(out, "record.sqlite"));
    const verdicts = range(LONG).map((index) => `${index + 1} ${index % 3 === 2 ? "fail" : "pass"}`);
    expect(verdictsIn(layers.map((layer) => ({ event: "layer", ...layer })))).toEqual([...verdicts, "61 missing"]);
    for (const { event: _, ...layer } of ofKind(announced, "layer")) expect(layers[layer.layer - 1]).toEqual(layer);
    expect(new Set(verdictsIn(announced)).size).toBe(verdictsIn(announced).length);
    expect(events.filter(({ kind }) => kind === "alarm")).toHaveLength(LONG / 3);
  });

  test.skipIf(onWindows)("Ctrl-C leaves the record to the same build, and to one monitor", async () => {
    const out = freshPath();
    const { child, events, closed } = startCli(["--plan", planOf(3), "--out", out, "--stdin"]);
    child.stdin.write(layerBytes(1));
    await until(() => expect(verdictsIn(events)).toEqual(["1 pass"]));
    await expect(start(3, { out, listen: 0 })).rejects.toThrow("A monitor is writing");
    child.kill("SIGINT");
    expect((await closed)[0]).toBe(130);

    await expect(start(4, { out, listen: 0 })).rejects.toThrow("another plan");
    const resumed = await start(3, { out, stdin: Readable.from([layerBytes(2), layerBytes(3)]) });
    expect(await resumed.result).toMatchObject({ verdict: "inconclusive", hasEnded: true });
    expect(await resumed.verdicts(2)).toEqual(["2 uncertain-number", "3 uncertain-number"]);
    await expect(start(3, { out, listen: 0 })).rejects.toThrow("has ended");
    expect((await start(3, { out, listen: 0, force: true })).isResumed).toBe(false);
  });

  test("a restart with another power than the model's keeps the build from passing", async () => {
    const out = freshPath();
    for (const power of ["200 W", "300 W", "300 W"]) await (await start(2, { out, listen: 0, meta: { power } })).stop();
    const { result } = await start(2, { out, replay: [fileOf(1), fileOf(2)], speed: 0 });
    expect(await result).toMatchObject({
      verdict: "inconclusive",
      reason: `This build's power is "300 W", but the model was trained with "200 W".`,
    });
  });

  test.skipIf(onWindows)("a disk that takes no more raises an alarm, and nothing unwritten is announced", async () => {
    const out = freshPath();
    const launcher = ["sh", "-c", 'ulimit -f 600; exec "$@"', "sh"];
    const run = startCli(["--plan", planOf(LONG), "--out", out, "--replay", longBuild, "--speed=0"], { launcher });
    expect((await run.closed)[0]).toBe(2);
    expect(run.events.at(-1)).toMatchObject({ kind: "failure", message: expect.stringContaining("full") });
    const { layers } = readRecord(join(out, "record.sqlite"));
    expect(layers.length).toBeGreaterThan(0);
    expect(verdictsIn(run.events)).toHaveLength(layers.length);
  });
});

describe("options", () => {
  test.each([
    [{}, "none was given"],
    [{ listen: 0, watch: "." }, "--watch and --listen were given"],
    [{ listen: 0, speed: 2 }, "--speed is for --replay"],
    [{ listen: "nine" }, "PORT or HOST:PORT"],
    [{ listen: 0, channels: 2 }, "has 2 channels"],
    [{ listen: 0, rig: { rate: 250_000 } }, "--rig has a rate of 250 kHz"],
    [{ listen: 0, token: "short" }, "The token must be"],
  ])("%j is refused", (options, message) => expect(start(3, options)).rejects.toThrow(message));

  test("a rig that picks by name needs the stream's names", () => {
    const rig = {
      ...PAPER_RIG,
      trigger: { channel: "gate", threshold: 1 },
      sensors: [{ name: "sound", channel: "mic" }],
    };
    expect(() => streamLayout(rig, {})).toThrow('--channels "gate,mic"');
    expect(streamLayout(rig, { channels: ["mic", "spare", "gate"] })).toMatchObject({ picked: [2, 0] });
  });
});
