import { deflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { pack, scratchReader } from "../../../test/support/recordings.js";

const read = scratchReader();
const header = Buffer.from(`${"MATLAB 5.0 MAT-file".padEnd(124)}\0\x01IM`);
const element = (type: number, ...parts: Buffer[]) => {
  const body = Buffer.concat(parts);
  return Buffer.concat([pack("uint32", [type, body.length]), body, Buffer.alloc(type === 15 ? 0 : -body.length & 7)]);
};
const matrix = (kind: number, name: string, shape: number[], ...content: Buffer[]) =>
  element(
    14,
    element(6, pack("uint32", [kind, 0])),
    element(5, pack("int32", shape)),
    element(1, Buffer.from(name)),
    ...content,
  );
const doubles = (name: string, shape: number[], values: Buffer) => matrix(6, name, shape, element(9, values));
const cell = (content: Buffer) => matrix(1, "c", [1, 1], content);

test("a packed variable gives its channels, and what follows it, across many blocks", async () => {
  const ramp = Float64Array.from({ length: 200_000 }, (_, index) => index);
  const parts = [doubles("", [100_000, 2], Buffer.from(ramp.buffer)), doubles("", [1, 2], pack("float64", [7, 8]))];
  const variable = matrix(1, "c", [1, 2], ...parts);
  for (const stored of [variable, element(15, deflateSync(variable, { level: 1 }))]) {
    const { names, values } = await read("a.mat", Buffer.concat([header, stored]));
    expect(names).toEqual(["c{1}[0]", "c{1}[1]", "c{2}"]);
    expect(values.join()).toBe(`${ramp.join()},7,8`);
  }
});

test("refuses nesting past the limit", async () => {
  let nested = doubles("", [1, 2], pack("float64", [1, 2]));
  for (let depth = 0; depth < 33; depth++) nested = cell(nested);
  await expect(read("a.mat", Buffer.concat([header, nested]))).rejects.toThrow(/more than 32 levels of nesting/);
});

test("refuses a shape that its values do not fill", async () => {
  const variable = doubles("huge", [2 ** 30, 3], pack("float64", [1, 2]));
  await expect(read("a.mat", Buffer.concat([header, variable]))).rejects.toThrow(/"huge" do not fit its shape/);
});
