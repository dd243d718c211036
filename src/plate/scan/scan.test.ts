import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { hasShared, scratchFolder, shared } from "../../../test/support/environment.js";
import { asciiCli, binaryCli, type CliCommand } from "../../../test/support/scan-files.js";
import { InputError } from "../../base/errors.js";
import { inspectScan } from "../../inspect/scan.js";
import { readCliFile } from "./cli.js";
import { Scan } from "./scan.js";
import { EMPTY_LIST, VectorStore } from "./vector-store.js";

const folder = scratchFolder();
const HEADER = '$$UNITS/0.5\n$$LABEL/1,"pin"\n$$LABEL/2,Würfel\n$$LAYERS/4';
const COMMANDS: CliCommand[] = [
  { z: 0 },
  { z: 2 },
  { id: 1, points: [-2, 0, 4, 8, 0, 0, 0, 2] },
  { id: 2, polyline: true, points: [10, 10, 12, 10, 12, 14] },
  { z: 4 },
  { z: 6 },
  { id: 2, points: [10, 10, 20, 10] },
];
const ASCII = asciiCli(COMMANDS, HEADER);

function open(files: Record<string, string | Buffer>, start?: number) {
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return Scan.open(
    Object.keys(files).map((name) => join(folder, name)),
    { start },
  );
}

describe("a scan path", () => {
  it.each([
    ["ASCII", ASCII],
    ["ASCII with comments and CRLF", ASCII.replaceAll("\n", " // not $$LAYER/9 //\r\n").replace(",4,8,", ",\r\n4, 8,")],
    ["ASCII on one line", ASCII.replaceAll("\n", "")],
    ["short binary", binaryCli(COMMANDS, false, HEADER)],
    ["long binary", binaryCli(COMMANDS, true, HEADER)],
  ])("reads from %s", async (_, content) => {
    const scan = await open({ "a.cli": content });
    expect([scan.firstLayer, scan.lastLayer, scan.layerHeight, scan.heightOf(3)]).toEqual([1, 3, 1, 3]);
    expect(scan.blocksOf(1).map(({ part, kind, points }) => [part, kind, ...points])).toEqual([
      ["pin", "hatch", -1, 0, 2, 4, 0, 0, 0, 1],
      ["Würfel", "contour", 5, 5, 6, 5, 6, 7],
    ]);
    expect([1, 2, 3, 4].map((layer) => [...scan.lengthsIn(layer).values()])).toEqual([[6, 3], [], [5], []]);
  });

  it("reads 16 bits as unsigned where the stated size needs it", async () => {
    const header = "$$UNITS/0.005\n$$DIMENSION/0,-5,0,250,5,1";
    const scan = await open({
      "a.cli": binaryCli([{ z: 1 }, { id: 1, points: [0, -1000, 50_000, 0] }], false, header),
    });
    expect([...scan.blocksOf(1)[0].points]).toEqual([0, -5, 250, 0]);
  });

  it("names parts after their files where labels clash, and can be shifted", async () => {
    const one = asciiCli(COMMANDS.slice(0, 3), "$$UNITS/1\n$$LABEL/1,part1");
    const scan = await open({ "left.cli": one, "right.cli": one, "a.cli": ASCII.replace("Würfel", "pin") }, 5);
    expect(scan.parts.map(({ name }) => name)).toEqual(["left", "right", "pin (1)", "pin (2)"]);
    expect([scan.blocksOf(1).length, scan.blocksOf(5).length, scan.heightOf(5)]).toEqual([0, 2, 5]);
  });

  it.each([
    [ASCII.replace("1,2,-2", "1,3,-2"), /a.cli, layer 2, command 4: \$\$HATCHES announces 3 hatches, but has 8/],
    [ASCII.replace(",14", ",x"), /layer 2, command 5: \$\$POLYLINE has "x"/],
    [ASCII.replace(",14", ",1e9"), /no machine reaches/],
    [ASCII.replace("/0.5", "/0,5"), /no \$\$UNITS/],
    [ASCII.slice(0, ASCII.indexOf("$$LAYER/4")), /cut off: it ends in layer 2, but it has no \$\$GEOMETRYEND/],
    [binaryCli(COMMANDS, true, "$$UNITS/1\n$$LAYERS/5"), /cut off: it ends in layer 4, but its header announces 5/],
    [binaryCli(COMMANDS, true).subarray(0, -3), /layer 4, byte 148: the file ends inside a command/],
    [binaryCli(COMMANDS.slice(2), true), /byte 44: vectors come before the first layer/],
    [asciiCli([{ z: 1 }]), /holds no hatch or polyline/],
    ["from,to", /no Common Layer Interface file/],
  ])("refuses fault %#, and says where it is", async (content, message) => {
    await expect(open({ "a.cli": content })).rejects.toThrow(message);
  });

  it("gives the same for any pieces, and only ever refuses damage as the user's to put right", async () => {
    const read = async (bytes: Buffer, size: number) => {
      const seen: unknown[] = [];
      const pieces = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
        bytes.subarray(at * size, (at + 1) * size),
      );
      const note = (item: unknown) => void seen.push(item);
      await readCliFile("a", Readable.from(pieces), { layer: note, vectors: note });
      return seen;
    };
    const files = fc.constantFrom(Buffer.from(ASCII), binaryCli(COMMANDS, true), binaryCli(COMMANDS, false));
    const property = fc.asyncProperty(files, fc.integer({ min: 1, max: 40 }), fc.nat(), async (file, size, harm) => {
      expect(await read(file, size)).toEqual(await read(file, file.length));
      const damaged = Buffer.from(file);
      damaged[harm % file.length] = harm >> 8;
      await read(damaged, size).catch((error) => expect(error).toBeInstanceOf(InputError));
    });
    await fc.assert(property, { seed: 1 });
  });

  it("keeps vectors that outgrow its memory", () => {
    const store = new VectorStore();
    let list = EMPTY_LIST;
    for (let tag = 0; tag < 5; tag++) list = store.append(list, tag, new Float32Array(2 ** 22).fill(tag));
    expect(store.blocksOf(list).map(({ tag, points }) => tag + (points.at(-1) as number))).toEqual([0, 2, 4, 6, 8]);
    store.close();
  });

  it.skipIf(!hasShared)("counts real files as an independent parser does", async () => {
    for (const expected of JSON.parse(readFileSync(shared("scans/expected.json"), "utf8"))) {
      const path = shared("scans", expected.name);
      const found = await inspectScan(path);
      const { layers, hatches, segments } = expected;
      const parts = expected.parts ? Object.keys(expected.parts) : Object.values(expected.labels);
      expect(found).toMatchObject({ layers, hatches, segments, parts });
      expect(found.length).toBeCloseTo(expected.length_mm, 1);
      const lengths = (await Scan.open([path])).lengthsIn(expected.layer.number - found.emptyBelow);
      expect([...lengths.values()].reduce((a, b) => a + b)).toBeCloseTo(expected.layer.length_mm, 1);
    }
  });
});
