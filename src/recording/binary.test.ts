import { closeSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { scratchFolder } from "../../test/support/environment.js";
import { pack, ROWS, SIGNAL, scratchReader, wavFile } from "../../test/support/recordings.js";
import { InterleavedDecoder } from "./interleaved.js";
import { npyHeader } from "./npy.js";
import { openRecording } from "./open.js";
import { SourceFile } from "./source-file.js";
import { arrayGroups, samplesFrom } from "./strided.js";

const read = scratchReader();
const folder = scratchFolder();

test("a stream cut into any packets gives the same samples", () => {
  const bytes = pack(
    "int24",
    ROWS.flat().map((value) => value * 2 ** 23),
    true,
  );
  const property = fc.property(fc.array(fc.integer({ min: 0, max: 40 }), { minLength: 1 }), (sizes) => {
    const decoder = new InterleavedDecoder({ type: "int24", channels: 3, bigEndian: true }, [2, 0]);
    const values: number[][] = [[], []];
    for (let start = 0, turn = 0; start < bytes.length; turn++) {
      const end = start + (sizes[turn % (sizes.length + 1)] ?? 1);
      for (const [index, samples] of decoder.push(bytes.subarray(start, end))?.entries() ?? [])
        values[index].push(...samples.map((sample) => sample / 2 ** 23));
      start = end;
    }
    expect(values).toEqual([SIGNAL[2], SIGNAL[0]]);
    expect(decoder.pendingBytes).toBe(0);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test("skips a header, and doubts a layout that leaves bytes over", async () => {
  const bytes = Buffer.concat([Buffer.alloc(5), pack("float32", ROWS.flat())]);
  const binary = { type: "float32", channels: 3, headerBytes: 5 } as const;
  expect(await read("a.raw", bytes, { binary })).toMatchObject({ values: SIGNAL, cutOff: false });
  const { warnings } = await read("a.raw", bytes, { binary: { ...binary, channels: 7 } });
  expect(warnings.join()).toMatch(/check the rig's binary layout/);
});

// The files are sparse, which Windows does not make by default.
test.skipIf(process.platform === "win32")("counts and offsets hold past 2³² samples", async () => {
  const frames = 2 ** 32 + 200;
  const sparse = (name: string, header: Buffer, last: Buffer, size: number) => {
    const descriptor = openSync(join(folder, name), "w");
    writeSync(descriptor, header);
    writeSync(descriptor, last, 0, last.length, header.length + size - last.length);
    closeSync(descriptor);
    return join(folder, name);
  };
  const mono = { rows: [[0]], type: "int16" } as const;
  const headers = {
    "a.npy": [npyHeader([frames]), 4],
    "rf64.wav": [wavFile({ ...mono, rows: [[0]], container: "RF64", dataSize: 2 * frames }).subarray(0, -2), 2],
    "wrapped.wav": [wavFile({ ...mono, rows: [[0]], dataSize: 400 }).subarray(0, -2), 2],
    "a.bin": [Buffer.alloc(0), 1],
  } as const;
  for (const [name, [header, width]] of Object.entries(headers)) {
    const path = sparse(name, header, Buffer.alloc(1), frames * width);
    const recording = await openRecording(path, { binary: { type: "uint8", channels: 1 } });
    expect([recording.channels[0].samples, recording.cutOff]).toEqual([frames, false]);
    await recording.close();
  }

  const file = new SourceFile(sparse("planar.bin", Buffer.alloc(0), Buffer.from([1, 2, 3]), frames + 3));
  const axes = { names: ["first", "second"], frames, timeAxis: 1, channelAxis: 0 };
  const [, second] = arrayGroups(file, samplesFrom(file, 0), { type: "uint8" }, axes, false);
  const { value } = await second.read([0])[Symbol.asyncIterator]().next();
  file.close();
  expect([...value[0]]).toEqual([1, 2, 3]);
});
