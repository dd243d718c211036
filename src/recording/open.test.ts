import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { scratchFolder } from "../../test/support/environment.js";
import { BINARY_LAYOUT, SAMPLES } from "../../test/support/recording-samples.js";
import { fixture, NAMES, RATE, readAll, SIGNAL, scratchReader } from "../../test/support/recordings.js";
import { InputError } from "../base/errors.js";
import { PAPER_RIG } from "../signal/rig.js";
import { SignalPath } from "../signal/signal-path.js";
import { isRecordingName, openRecording } from "./open.js";
import type { Chunk } from "./recording.js";

const read = scratchReader();
const folder = scratchFolder();
const binary = BINARY_LAYOUT;

describe("one signal in every format", () => {
  const WITHOUT_RATE = /^(rows|fortran|channels-first|pandas|advantech)/;

  async function windowsOf(chunks: AsyncIterable<Chunk> | Chunk[]) {
    const path = new SignalPath({ ...PAPER_RIG, window: 20, trigger: { channel: 0, threshold: 0.5 } });
    const windows: number[][] = [];
    for await (const chunk of chunks)
      for (const event of path.push(chunk)) if (event.kind === "segment") windows.push([event.start, ...event.samples]);
    return windows;
  }

  test.each(Object.keys(SAMPLES))("%s gives the same samples, rate and windows", async (name) => {
    const { names, values, rate, warnings } = await read(name, SAMPLES[name], { binary });
    const order = NAMES.map((wanted, index) => {
      const found = names.findIndex((own) => own.endsWith(wanted));
      return found < 0 ? index : found;
    });
    expect(values).toHaveLength(3);
    expect(order.map((index) => values[index])).toEqual(SIGNAL);
    expect(rate).toBe(WITHOUT_RATE.test(name) ? null : RATE);
    expect(warnings).toEqual([]);

    writeFileSync(join(folder, name), SAMPLES[name]);
    const recording = await openRecording(join(folder, name), { binary });
    const windows = await windowsOf(recording.read(order));
    await recording.close();
    expect(windows.length).toBeGreaterThan(7);
    expect(windows).toEqual(await windowsOf([SIGNAL.map((channel) => Float32Array.from(channel))]));
  });

  test.each(["rows.npy", "channels-first.npy", "planar.tdms", "matrix.h5", "v73.mat", "timed.csv"])(
    "%s gives channels in the order asked for, and one of them twice",
    async (name) => {
      const { values } = await read(name, SAMPLES[name], { together: [2, 1, 2] });
      expect(values).toEqual([SIGNAL[2], SIGNAL[1], SIGNAL[2]]);
    },
  );

  test.each(["scipy.wav", "rows.npy", "planar.tdms", "level5.mat", "matrix.h5", "tabs.lvm", "timed.csv"])(
    "%s is known by its content under another name",
    async (name) => expect((await read("renamed.dat", SAMPLES[name])).values).toEqual(SIGNAL),
  );
});

describe("damaged files", () => {
  const OUR_PARSERS = Object.keys(SAMPLES).filter((name) => !/\.(h5|parquet)$|v73/.test(name));

  async function resultOrRefusal(name: string, bytes: Uint8Array) {
    try {
      return await read(name, bytes, { binary });
    } catch (error) {
      expect(error).toBeInstanceOf(InputError);
      expect((error as Error).message).toContain(name);
      return undefined;
    }
  }

  test.each(OUR_PARSERS)("%s cut anywhere gives the start of its samples, or a refusal", async (name) => {
    const whole = await read(name, SAMPLES[name], { binary });
    const length = fc.oneof(fc.nat(SAMPLES[name].length - 1), fc.nat(400));
    const property = fc.asyncProperty(length, async (kept) => {
      const cut = await resultOrRefusal(name, SAMPLES[name].subarray(0, kept));
      // The first few bytes of text are a smaller table, and its last number may have lost digits unseen.
      const isText = /\.(csv|lvm)$/.test(name);
      if (!cut || (isText && kept < 600)) return;
      for (const [index, values] of cut.values.entries()) {
        const original = whole.values[whole.names.indexOf(cut.names[index])];
        const sure = name === "pandas.csv" ? values.slice(0, -1) : values;
        if (original) expect(sure).toEqual(original.slice(0, sure.length));
      }
      const endsInSilence = isText || /\.(bin|tdms)$/.test(name);
      if (!endsInSilence && cut.values.some((values) => values.length < 200)) expect(cut.cutOff).toBe(true);
    });
    await fc.assert(property, { seed: 7, numRuns: 25 });
  });

  test.each(OUR_PARSERS)("%s with bytes overwritten gives a result or a refusal", async (name) => {
    const place = fc.oneof(fc.nat(300), fc.nat(SAMPLES[name].length - 1));
    const byte = fc.oneof(fc.constantFrom(0, 1, 0x39, 0x7f, 0x80, 0xff), fc.nat(255));
    const property = fc.asyncProperty(
      fc.array(fc.tuple(place, byte, fc.nat(3)), { minLength: 1, maxLength: 4 }),
      async (edits) => {
        const bytes = Buffer.from(SAMPLES[name]);
        for (const [at, value, more] of edits) bytes.fill(value, at, Math.min(at + more + 1, bytes.length));
        const result = await resultOrRefusal(name, bytes);
        expect(result?.values.flat().length ?? 0).toBeLessThanOrEqual(8 * bytes.length);
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 50 });
  });

  test.each(["groups.h5", "v73.mat", "groups.parquet", "stored.npz"])("%s cut in half is refused", async (name) => {
    await expect(read(name, SAMPLES[name].subarray(0, SAMPLES[name].length / 2))).rejects.toThrow(/is damaged/);
  });

  test.each(["compressed.npz", "cells.mat"])("%s with a wrong byte in its packed samples is refused", async (name) => {
    const bytes = Buffer.from(SAMPLES[name]);
    bytes[400] ^= 1;
    await expect(read(name, bytes)).rejects.toThrow(/is damaged/);
  });

  test("a MAT file that ends in a packed variable gives the samples before the cut", async () => {
    const { values, cutOff } = await read("cut.mat", SAMPLES["cells.mat"].subarray(0, 700));
    expect(cutOff).toBe(true);
    expect(values[0]).toEqual(SIGNAL[0]);
  });
});

describe("refusals", () => {
  test("an empty file, a missing file and a folder", async () => {
    await expect(read("empty.wav", "")).rejects.toThrow(/empty\.wav is empty/);
    await expect(readAll(join(folder, "lost.wav"))).rejects.toThrow(/lost\.wav does not exist/);
    await expect(readAll(folder)).rejects.toThrow(/is a folder/);
  });

  test("headerless binary needs its layout", async () => {
    await expect(read("raw.bin", SAMPLES["advantech.bin"])).rejects.toThrow(/binary: \{ type/);
  });

  test("a channel that the file lacks", async () => {
    await expect(readAll(fixture("rows.npy"), { together: [3] })).rejects.toThrow(/has 3 channels.*no channel 3/);
  });

  test("HDF5 that needs a plug-in, or claims far more than it holds", async () => {
    await expect(readAll(fixture("lzf.h5"))).rejects.toThrow(/plug-in lzf/);
    await expect(readAll(fixture("sparse.h5"))).rejects.toThrow(/unpack to over 200 times/);
  });
});

test("folder listings take recordings, and leave hidden files and notes", () => {
  const names = ["a.WAV", "b.tdms", "c.txt", "d.bin", "._a.wav", "README.txt", "b.tdms_index", "rig.yaml", "~$x.csv"];
  expect(names.filter(isRecordingName)).toEqual(["a.WAV", "b.tdms", "c.txt", "d.bin"]);
});
