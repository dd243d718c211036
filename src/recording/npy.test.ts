import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../test/support/environment.js";
import { fixture, fixtureBytes, ROWS, SIGNAL, scratchReader } from "../../test/support/recordings.js";
import { NpyRows, npyHeader } from "./npy.js";

const read = scratchReader();
const folder = scratchFolder();

test("writes the header that NumPy writes, at one length for any shape", () => {
  expect(npyHeader([200, 3])).toEqual(fixtureBytes("rows.npy").subarray(0, 128));
  expect([[0], [2 ** 50, 4096, 2]].map((shape) => npyHeader(shape).length)).toEqual([128, 128]);
});

test.each(["rows.npy", "fortran-big-endian.npy"])("reads rows of %s a few at a time", (name) => {
  const table = new NpyRows(fixture(name));
  expect([table.rows, table.columns]).toEqual([200, 3]);
  expect([...table.read(7, 5)]).toEqual(ROWS.slice(7, 12).flat());
  expect([...table.read(190, 64)]).toEqual(ROWS.slice(190).flat());
  table.close();
});

test("a table of rows must be whole", () => {
  writeFileSync(join(folder, "cut.npy"), fixtureBytes("rows.npy").subarray(0, -1));
  expect(() => new NpyRows(join(folder, "cut.npy"))).toThrow(/cut\.npy is damaged.*200 × 3/);
});

test("a header that claims terabytes gives only what the file holds", async () => {
  const bytes = Buffer.concat([npyHeader([2 ** 40, 3]), fixtureBytes("rows.npy").subarray(128)]);
  expect(await read("a.npy", bytes)).toMatchObject({ values: SIGNAL, cutOff: true });
});

test("channels that lie one after another are paired up to the cut", async () => {
  const { values } = await read("a.npy", fixtureBytes("channels-first.npy").subarray(0, -100), { together: [0, 2] });
  expect(values).toEqual([SIGNAL[0].slice(0, 150), SIGNAL[2].slice(0, 150)]);
});

test("says what a file without a signal holds", async () => {
  await expect(read("a.npy", npyHeader([4, 5, 6]))).rejects.toThrow(/no signal, only a 3-D array of 4 × 5 × 6/);
  await expect(read("a.npy", npyHeader([28024, 5000]))).rejects.toThrow(/limit of 4096 channels/);
});
