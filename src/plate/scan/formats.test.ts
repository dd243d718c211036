import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { hasShared, scratchFolder, shared } from "../../../test/support/environment.js";
import { asciiCli, binaryCli, type OvfJob, ovfFile, zipped } from "../../../test/support/scan-files.js";
import { InputError } from "../../base/errors.js";
import { inspect } from "../../jobs/inspect.js";
import { partsByParent } from "../bodies/parents.js";
import { clipped } from "./clip.js";
import { namesOfMembers } from "./member-names.js";
import { Scan } from "./scan.js";

const folder = scratchFolder();
function saved(name: string, content: string | Buffer) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

const hatchOf = (length: number) => [{ z: 1 }, { id: 1, points: [0, 0, length, 0] }];
const HATCH = asciiCli(hatchOf(10));

describe("Common Layer Interface", () => {
  it.each([
    ["a comment over several lines", HATCH.replace("$$GEOMETRYEND", "// no:\n$$HATCHES/2,1,0,1,5,1\n//\n$&")],
    ["units in a comment", asciiCli(hatchOf(10), "$$UNITS/1 // was\n$$UNITS/0.1 //")],
    ["units in user data", asciiCli(hatchOf(10), '$$UNITS/1\n$$USERDATA/"a",11,$$UNITS/0.1')],
    ["a number over two lines", HATCH.replace(",10,", ",1\r\n0,")],
  ])("is not misled by %s", async (_, content) => {
    expect(await inspect(saved("a.cli", content))).toMatchObject({
      parts: [expect.any(String)],
      hatches: 1,
      length: 10,
    });
  });

  it("takes a comment's mark in a label as text", async () => {
    const { parts } = await inspect(saved("a.cli", asciiCli(hatchOf(10), '$$UNITS/1\n$$LABEL/1,"//nas/a.stl"')));
    expect(parts).toEqual(["//nas/a.stl"]);
  });
});

describe("an .ilt", () => {
  it.each([
    ["job_001_st_sx job_001_s1_vk job_002_s1_vk", "001 001 002"],
    ["a_1_s1_vk b_1_s1_vk a_1_s1_vs", "a_1 b_1 a_1"],
    ["pin(filling) pin(contour) pin(support)(filling) cap", "pin pin pin cap"],
    ["pipe pipe_support", "pipe pipe_support"],
    ["pipe_hatches pipe_support", "pipe pipe"],
    ["pin_1 pin_2", "pin_1 pin_2"],
  ])("with the members %s has the parts %s", (members, parts) => {
    const named = namesOfMembers(members.split(" ").map((name) => `${name}.cli`));
    expect(named.map(({ part }) => part)).toEqual(parts.split(" "));
  });

  it("keeps members of one name in two folders apart, and gives each member its parameters", async () => {
    const members = {
      "a/pin.cli": HATCH,
      "b/pin.cli": HATCH,
      "cap.cli": asciiCli(hatchOf(3)),
      "job_param.txt": "[CAP.cli]\r\nLaserPower = 90,5 watt\r\nLaserSpeed = 700 mm/s",
    };
    const { parts, parameterSets } = await inspect(saved("a.ilt", zipped(members)));
    expect([new Set(parts).size, parameterSets]).toMatchObject([3, [{ power: 90.5, speed: 700, length: 3 }]]);
  });

  it.each([
    [
      { "a.cli": HATCH, "a_param.txt": Buffer.alloc(2 ** 24 + 1, " ") },
      /member a_param.txt, has more than 16,777,216 bytes/,
    ],
    [{ "a.cli": HATCH.replace("1,1,0,0,10,0", `1,3000000${",0,0,1,1".repeat(3e6)}`) }, /2,000,000 vectors/],
  ])("refuses what is too large, however well it is packed (%#)", async (members, message) => {
    await expect(inspect(saved("large.ilt", zipped(members)))).rejects.toThrow(message);
  });
});

const JOB: OvfJob = {
  parts: [{ name: "steel", parent: "nozzle" }, { name: "copper", parent: "nozzle" }, {}],
  sets: [
    [200, 800],
    [370, 600],
    [0, 0],
  ],
  planes: [
    {
      z: 0.05,
      blocks: [
        { points: [0, 0, 4, 0, 4, 1, 0, 1] },
        { part: 1, set: 1, shape: 1, points: [4, 0, 7, 0, 7, 1], repeats: 1 },
        { part: 2, set: 2, points: [0, 0, 0, 50] },
      ],
    },
    { z: 0.1, x: 1, repeats: 2, blocks: [{ points: [0, 0, 2, 0] }] },
  ],
};

describe("OpenVectorFormat", () => {
  it("gives parts, parents, parameters, repeats and a plane's origin, and leaves out what is not lit", async () => {
    const scan = await Scan.open([saved("a.ovf", ovfFile(JOB))]);
    const drawnIn = (layer: number) =>
      scan.blocksOf(layer).map(({ part, kind, parameters, points }) => `${part} ${kind} ${parameters.power} ${points}`);
    const contour = "copper contour 370 4,0,7,0,7,1";
    expect(drawnIn(1)).toEqual(["steel hatch 200 0,0,4,0,4,1,0,1", contour, contour]);
    expect(drawnIn(2)).toEqual(Array(3).fill("steel hatch 200 1,0,3,0"));
    expect([scan.lasers, ...partsByParent(scan.parts)]).toEqual([1, ["steel", "nozzle"], ["copper", "nozzle"]]);
  });

  it("keeps copies of one parent apart", () => {
    const bodies = [0, 4, 20, 24].map((x) => ({ name: `${x}`, parent: "nozzle", box: [x, 0, x + 4, 4] }));
    expect([...partsByParent(bodies).values()]).toEqual([1, 1, 2, 2].map((copy) => `nozzle (copy ${copy})`));
  });

  it("counts its lasers", async () => {
    const blocks = [0, 3].map((laser) => ({ laser, points: [0, laser, 1, laser] }));
    expect(await inspect(saved("a.ovf", ovfFile({ planes: [{ z: 1, blocks }] })))).toMatchObject({ lasers: 2 });
  });

  it.each([
    [{ blocks: [{ shape: 4, points: [0, 0] }] }, /a.ovf, work plane 0: it holds arcs/],
    [{ blocks: [{ shape: 3, points: [0, 0] }] }, /a sequence of points/],
    [{ blocks: [{ points: [0, 0, 1] }] }, /ends within a vector/],
    [{ blocks: [{ points: [0, 0, 1, 1], repeats: 2 ** 40 }] }, /more than 100 repeats/],
    [{ blocks: [], rotation: 5 }, /it is rotated/],
  ])("refuses plane %# by its cause", async (plane, message) => {
    await expect(inspect(saved("a.ovf", ovfFile({ planes: [{ z: 1, ...plane }] })))).rejects.toThrow(message);
  });
});

it.each([
  ["a.3mf", "a 3MF file"],
  ["a.SLC", "an SLC slice file"],
  ["a.csv", "a table of points"],
])("refuses %s as a scan path by its name, and says what to export", async (name, what) => {
  await expect(Scan.open([saved(name, "x,y\n1,2")])).rejects.toThrow(new RegExp(`is ${what}.*\n.*OpenVectorFormat`));
});

it.each([
  ["cli", Buffer.from(HATCH)],
  ["ilt", zipped({ "a.cli": binaryCli(hatchOf(10), true), "a_param.txt": "[a.cli]\nLaserPower=1" })],
  ["ovf", ovfFile(JOB)],
])("only ever refuses a damaged .%s as the user's to put right", async (ending, file) => {
  const harms = fc.array(fc.tuple(fc.nat(file.length - 1), fc.nat(255)), { minLength: 1, maxLength: 3 });
  const property = fc.asyncProperty(harms, async (changes) => {
    const damaged = Buffer.from(file);
    for (const [at, byte] of changes) damaged[at] = byte;
    await Scan.open([saved(`damaged.${ending}`, damaged)]).then(
      (scan) => scan.close(),
      (error) => expect(error).toBeInstanceOf(InputError),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

it("cuts vectors at rectangles, and loses none of their length", () => {
  const rectangles = [{ box: [0, 0, 4, 4] }, { box: [4, 0, 8, 4] }];
  const pieces = clipped({ polyline: true, points: Float32Array.of(-1, 1, 6, 1, 6, 3) }, rectangles);
  expect(pieces.map(({ within, points }) => `${rectangles.indexOf(within)}: ${points}`)).toEqual([
    "-1: -1,1,0,1",
    "0: 0,1,4,1",
    "1: 4,1,6,1,6,3",
  ]);
  const lengthOf = (points: Float32Array) =>
    points.reduce(
      (all, x, at) => (at % 4 ? all : all + Math.hypot(points[at + 2] - x, points[at + 3] - points[at + 1])),
      0,
    );
  const hatch = fc.array(fc.integer({ min: -20, max: 100 }), { minLength: 4, maxLength: 4 });
  const property = fc.property(fc.array(hatch, { minLength: 1 }), (hatches) => {
    const points = Float32Array.from(hatches.flat(), (tenths) => tenths / 10);
    const lengths = clipped({ polyline: false, points }, rectangles).map((piece) => lengthOf(piece.points));
    expect(lengths.reduce((a, b) => a + b)).toBeCloseTo(lengthOf(points), 3);
  });
  fc.assert(property, { seed: 1 });
});

describe.skipIf(!hasShared)("files of other programs", () => {
  const two = (names: string[], hatches: number, length: number) => ({
    byPart: names.map((part) => ({ part, hatches, length: expect.closeTo(length) })),
  });

  it.each([
    ["part-in-comment.cli", { parts: [expect.any(String)], hatches: 2, length: 20 }],
    ["units-in-comment.cli", { hatches: 2, length: 20 }],
    ["units-in-user-data.cli", { hatches: 2, length: 20 }],
    ["slashes-in-label.cli", { parts: ["//srv/parts/pin.stl"] }],
    ["aligned-short.cli", { layers: 3, hatches: 6, length: expect.closeTo(60) }],
    ["wrapped-number.cli", { hatches: 1, length: 10.25 }],
    ["count-one-short.cli", { segments: 4, length: 4 }],
    ["named-members.ilt", two(["bracket", "pin"], 12, 48)],
    ["numbered-members.ilt", two(["bracket_1", "pin_1"], 8, 32)],
  ])("reads %s", async (name, expected) => {
    expect(await inspect(shared("more-cases", name))).toMatchObject(expected);
  });

  it.each([
    ["latin-1-labels.cli", /UTF-8/],
    ["slices.slc", /an SLC slice file/],
  ])("refuses %s", async (name, message) => {
    await expect(inspect(shared("more-cases", name))).rejects.toThrow(message);
  });

  it.each([
    ["bunny (solidsupport).ovf", { layers: 68, hatches: 0, segments: 845 }, { 140: 74.36 }],
    [
      "SupportPart.ovf",
      { layers: 426, hatches: 85_798, segments: 37_118 },
      { 0: 24_791.36, 80: 1061.51, 95: 23_581.2, 138: 147_231.65, 153: 23_516.4, 285: 272_312.51 },
    ],
  ])("counts %s as an independent parser does", async (name, counts, lengths) => {
    const found = await inspect(shared("scans", name));
    expect(found).toMatchObject(counts);
    expect(Object.fromEntries(found.parameterSets.map(({ power, length }) => [power, length]))).toEqual(
      Object.fromEntries(Object.entries(lengths).map(([power, length]) => [power, expect.closeTo(length, 1)])),
    );
  });
});
