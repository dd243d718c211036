import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough, Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import h5wasm from "h5wasm/node";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { range } from "../src/base/lists.js";
import { prepare } from "../src/jobs/prepare.js";
import { qualify } from "../src/jobs/qualify.js";
import { verify } from "../src/jobs/verify.js";
import { loadModel } from "../src/model/file/model-file.js";
import { journalModeIn } from "../src/record/journal-mode.js";
import { readRecord } from "../src/record/reader.js";
import { openRecording } from "../src/recording/open.js";
import { writeWav } from "../src/simulate/wav-writer.js";
import { layerBytes, layerSignals, monitoredBuild, ofKind, sender, TRACKS, until } from "./support/monitored-build.js";
import { wavFile } from "./support/recordings.js";

const NFS = 0x6969;
const disk = vi.hoisted(() => ({ type: undefined as number | undefined }));
vi.mock("node:fs", async (original) => {
  const real = await original<typeof import("node:fs")>();
  return { ...real, statfsSync: (path: string) => ({ ...real.statfsSync(path), ...(disk.type && disk) }) };
});

const { model, freshPath, planOf, start, startCli } = monitoredBuild();
const operator = "Operator 1";
const wrongLayer = (layer: number) => layerBytes(layer, { composition: 80 });
const streamOf = (...layers: Buffer[]) => Readable.from(layers);

function emptyFolder() {
  const folder = freshPath();
  mkdirSync(folder);
  return folder;
}

describe("a sender that drops in layer 4 and returns", () => {
  const cut = 12 * 45_000;
  async function dropped() {
    const running = await start(8, { listen: 0, keepSignals: "none" });
    const first = await sender(running.sampleAddress);
    first.end(Buffer.concat([...[1, 2, 3].map((layer) => layerBytes(layer)), layerBytes(4).subarray(0, cut)]));
    await running.verdicts(4);
    const socket = await sender(running.sampleAddress);
    const setLayer = (layer: number) => running.act({ action: "set-layer", layer, operator });
    const send = (...layers: number[]) => socket.write(Buffer.concat(layers.map((layer) => layerBytes(layer))));
    return { ...running, socket, setLayer, send, rest: layerBytes(4).subarray(cut + 12 * 5000) };
  }
  const START = ["1 pass", "2 pass", "3 pass", "4 incomplete"];

  test("lets 5 to 8 pass once layer 4 is set", async () => {
    const { socket, rest, setLayer, send, verdicts, status } = await dropped();
    setLayer(4);
    socket.write(rest);
    send(5, 6, 7, 8);
    expect(await verdicts(9)).toEqual([...START, "4 incomplete", "5 pass", "6 pass", "7 pass", "8 pass"]);
    expect(status()).toMatchObject({ counts: { pass: 7, inconclusive: 1 }, layer: 8, standing: "needs-review" });
  });

  test("takes what follows for the rest of 4, so that its guess is right a layer later", async () => {
    const { socket, rest, setLayer, send, verdicts, status } = await dropped();
    socket.write(rest);
    send(5);
    await verdicts(6);
    expect(status()).toMatchObject({ layer: 6, isLayerCertain: false });
    setLayer(6);
    send(6, 7);
    expect((await verdicts(8)).slice(4)).toEqual(["4 uncertain-number", "5 uncertain-number", "6 pass", "7 pass"]);
  });
});

describe("a watched folder", () => {
  test("raises one alarm for layers that the build has gone past, and takes them when they come", async () => {
    const watch = emptyFolder();
    const drop = (layer: number) => writeWav(join(watch, `layer_${layer}.wav`), [layerSignals(layer)], "");
    for (const layer of [1, 2, 3, 6, 7]) await drop(layer);
    const { events, status, verdicts } = await start(9, { watch, settle: 0.05 });
    await until(() => expect(ofKind(events, "alarm")).toMatchObject([{ kind: "missing", layer: 4 }]));
    expect(status()).toMatchObject({ standing: "needs-review", message: expect.stringContaining("layers 4 and 5") });
    for (const layer of [4, 5]) await drop(layer);
    await verdicts(7);
    expect(status().standing).toBe("can-pass");
  });

  test("counts a layer once, however often its file is written", async () => {
    const watch = emptyFolder();
    const { verdicts, status, act, result } = await start(4, { watch, settle: 0.05 });
    for (const [index, composition] of [20, 80, 79].entries()) {
      await writeWav(join(watch, "layer_1.wav"), [layerSignals(1, { composition })], "");
      await verdicts(index + 1);
    }
    expect(status()).toMatchObject({ counts: { pass: 0, fail: 1 }, reason: "1 layer has failed." });
    act({ action: "end", operator });
    expect(await result).toMatchObject({
      counts: { pass: 0, fail: 1 },
      reason: expect.stringMatching(/^1 layer fails/),
    });
  });

  test("waits for an HDF5 file that is flushed and not closed, and passes none that stays so", async () => {
    await h5wasm.ready;
    const watch = emptyFolder();
    function begin(layer: number) {
      const file = new h5wasm.File(join(watch, `layer_${layer}.h5`), "w", { libver: "latest" });
      const sets = range(3).map((channel) =>
        file.create_dataset({ name: `c${channel}`, data: new Float32Array(1), maxshape: [null], chunks: [4096] }),
      );
      const fill = (tracks: number) => {
        for (const [channel, samples] of layerSignals(layer, { tracks }).entries()) {
          sets[channel].resize([samples.length]);
          sets[channel].write_slice([[0, samples.length]], samples);
        }
        file.flush();
      };
      fill(8);
      return { file, fill };
    }
    const { verdicts, events, act } = await start(3, { watch, settle: 0.05 });
    const first = begin(1);
    await sleep(700);
    expect(ofKind(events, "layer")).toEqual([]);
    first.fill(TRACKS);
    first.file.close();
    await verdicts(1);
    expect(ofKind(events, "layer")).toMatchObject([{ verdict: "pass", tracks: TRACKS }]);
    const second = begin(2);
    onTestFinished(() => void second.file.close());
    second.fill(TRACKS);
    act({ action: "end", operator });
    expect((await verdicts(2))[1]).toMatch(/^2 (incomplete|unreadable)/);
  });
});

describe("kept signals", () => {
  test("are the stream's samples, with their hash, and are judged alike again", async () => {
    const { result, events, out } = await start(3, { stdin: streamOf(layerBytes(1), wrongLayer(2), layerBytes(3)) });
    const { layers } = await result;
    const [{ file, sha256, start: first }, ...others] = ofKind(events, "signals");
    expect([file, others]).toEqual(["signals/layer_0002.npy", []]);
    const bytes = readFileSync(join(out, file));
    expect(createHash("sha256").update(bytes).digest("hex")).toBe(sha256);
    const samples = bytes.subarray(bytes.indexOf("\n") + 1);
    expect(
      samples.equals(
        wrongLayer(2)
          .subarray(12 * first - layerBytes(1).length)
          .subarray(0, samples.length),
      ),
    ).toBe(true);
    expect(existsSync(join(out, ".spool"))).toBe(false);

    const again = await qualify(model, join(out, "signals"), { plan: planOf(3), out: freshPath(), threads: 1 });
    const { windows, value } = layers[1];
    expect(again.layers[1]).toMatchObject({ verdict: "fail", windows, value: expect.closeTo(value as number, 0) });

    await (await start(3, { stdin: streamOf(wrongLayer(3), wrongLayer(1)), out, force: true, firstLayer: 2 })).result;
    const records = readdirSync(out).filter((name) => /^record.*sqlite$/.test(name));
    expect(records).toHaveLength(2);
    for (const record of records) {
      const { intact, checks } = await verify(join(out, record));
      expect([intact, JSON.stringify(checks)]).toEqual([true, expect.stringContaining("with the SHA-256")]);
    }
  });

  test("keep the names of their channels", async () => {
    const channels = ["gate", "Diode ü", "mic"];
    const { result, out } = await start(1, { stdin: streamOf(layerBytes(1)), keepSignals: "all", channels });
    await result;
    const recording = await openRecording(join(out, "signals/layer_0001.npy"));
    onTestFinished(() => recording.close());
    expect(recording.channels.map(({ name }) => name)).toEqual(channels);
  });

  test("stay within their budget, of which layers that pass leave a share", async () => {
    const stdin = streamOf(...range(6).map((index) => layerBytes(index + 1)), wrongLayer(7), wrongLayer(8));
    const signalsBudget = (5.5 * (12 * (layerSignals(1)[0].length + 8000))) / 1e9;
    const { result, events, warnings } = await start(8, { stdin, keepSignals: "all", signalsBudget });
    expect((await result).layers).toHaveLength(8);
    expect(ofKind(events, "signals").map(({ layer }) => layer)).toEqual([1, 2, 3, 4, 7]);
    expect(warnings.at(-1)).toContain("--signals-budget is used up");
  });

  test.skipIf(process.platform === "win32")(
    "give way on a disk that takes no more, and the judging goes on",
    async () => {
      const launcher = ["sh", "-c", 'ulimit -f 1400; exec "$@"', "sh"];
      const run = startCli(["--plan", planOf(2), "--out", freshPath(), "--stdin"], { launcher });
      run.child.stdin.end(Buffer.concat([wrongLayer(1), layerBytes(2)]));
      expect((await run.closed)[0]).toBe(3);
      expect(ofKind(run.events, "layer")).toHaveLength(2);
      expect(run.stderr).toContain("Signals are not being kept");
    },
  );
});

test("16-bit samples mean the same in a stream as in the WAV files of training", async () => {
  const FULL_SCALE = 10;
  const counts = (bytes: Buffer) =>
    Int16Array.from(new Float32Array(Uint8Array.from(bytes).buffer), (volts) =>
      Math.round((volts / FULL_SCALE) * 32_768),
    );
  const [folder, trained] = [emptyFolder(), await loadModel(model)];
  const [samples, wav] = [counts(layerBytes(1)), join(folder, "layer_1.wav")];
  const rows = range(samples.length / 3).map((row) => range(3).map((column) => samples[3 * row + column] / 32_768));
  writeFileSync(wav, wavFile({ rows, type: "int16" }));
  const { trigger, sensors } = trained.rig;
  const scaled = {
    ...trained.rig,
    trigger: { ...trigger, scale: FULL_SCALE },
    sensors: sensors.map((sensor) => ({ ...sensor, scale: FULL_SCALE })),
  };
  const { rig } = await prepare(wav, { rig: scaled, plan: planOf(1), oneGrade: true, out: freshPath() });

  const fromFile = await qualify({ ...trained, rig }, wav, { plan: planOf(1), out: freshPath(), threads: 1 });
  const stdin = streamOf(Buffer.from(samples.buffer));
  const { result } = await start(1, { stdin, sampleType: "int16" }, { ...trained, rig });
  expect((await result).layers).toMatchObject([{ verdict: "pass", value: fromFile.layers[0].value }]);
});

test.skipIf(process.platform !== "linux")(
  "a record on a share has no write-ahead log, and can be read meanwhile",
  async () => {
    disk.type = NFS;
    onTestFinished(() => void Object.assign(disk, { type: undefined }));
    const stdin = new PassThrough();
    const { out, verdicts, act } = await start(9, { stdin });
    stdin.write(layerBytes(1));
    await verdicts(1);
    expect(journalModeIn(out)).not.toBe("WAL");
    expect(readdirSync(out).filter((name) => /-(wal|shm)$/.test(name))).toEqual([]);
    // A reader that held its lock for the whole reading would make this write fail.
    const { events } = readRecord(join(out, "record.sqlite"), ({ kind }) => {
      if (kind === "layer") act({ action: "pause", operator });
    });
    expect(events).toMatchObject([{ action: "pause" }]);
  },
);
