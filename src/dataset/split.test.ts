import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { range } from "../base/lists.js";
import type { Dataset, Track } from "./dataset.js";
import { foldsOf, splitDataset } from "./split.js";
import { windowsOf } from "./windows.js";

const WINDOW = 10;

/** Each track is a recording of its own, unless it names one. */
function datasetOf(tracks: Partial<Track>[], layout = "recordings"): Dataset {
  let rows = 0;
  const whole = tracks.map(({ length = 15, ...track }, source) => {
    rows += length;
    return { source, build: null, layer: null, group: null, start: 0, offset: rows - length, length, ...track };
  });
  return {
    path: "cube.dataset",
    rig: { rate: 1, window: WINDOW, sensors: [] },
    grades: ["a", "b", "c"].map((label) => ({ label, value: null })),
    sources: tracks.map((_, index) => ({ file: "", sha256: String(index) })),
    tracks: whole,
    layout,
  } as Dataset;
}

const eachGrade = (amount: number, track: (index: number, grade: number) => Partial<Track> = () => ({})) =>
  [0, 1].flatMap((grade) => range(amount).map((index) => ({ grade, ...track(index, grade) })));
const cube = (build: string, layers = 10) =>
  eachGrade(layers, (index, grade) => ({ build, layer: 10 * grade + index }));
const valuesIn = (dataset, spans, key) => [...new Set(spans.map(({ track }) => dataset.tracks[track][key]))];
const rowsIn = (spans) => spans.flatMap(({ offset, length }) => range(length).map((row) => offset + row));

describe("the kind of split", () => {
  test("is whole builds where every grade has two, and the larger is trained on; then layers within", () => {
    const dataset = datasetOf([...cube("small", 2), ...cube("large")]);
    const split = splitDataset(dataset);
    expect([split.kind, valuesIn(dataset, split.heldOut, "build")]).toEqual(["builds", ["small"]]);
    expect(splitDataset(dataset, { within: split.train }).kind).toBe("layers");
    expect(foldsOf(dataset, { count: 5 })).toHaveLength(2);
  });

  test("is the middle layers of each grade in one build, and says what that cannot tell", () => {
    const dataset = datasetOf(cube("only"));
    const { heldOut, method } = splitDataset(dataset);
    expect(valuesIn(dataset, heldOut, "layer")).toEqual([4, 5, 14, 15]);
    expect(method).toMatch(/With one build, the score may reflect the height in the build/);
  });

  test("is the middle of each run where a grade comes back", () => {
    const dataset = datasetOf(range(15).map((layer) => ({ layer, grade: Math.floor(layer / 5) % 2 })));
    expect(valuesIn(dataset, splitDataset(dataset).heldOut, "layer")).toEqual([2, 7, 12]);
  });

  test("is whole recordings from three a grade, even of one window each, and again within", () => {
    const dataset = datasetOf(eachGrade(3));
    const split = splitDataset(dataset);
    expect([split.kind, split.heldOut.length]).toEqual(["recordings", 2]);
    expect(splitDataset(dataset, { within: split.train }).heldOut).toHaveLength(2);
  });

  test("is a block of each recording, after a gap, where a grade has only two", () => {
    const { kind, train, heldOut } = splitDataset(datasetOf(eachGrade(2, () => ({ length: 205 }))));
    expect([kind, heldOut.length]).toEqual(["blocks", 4]);
    expect([train[0], heldOut[0]]).toEqual([
      { track: 0, offset: 0, length: 150 },
      { track: 0, offset: 160, length: 45 },
    ]);
  });

  test("is a block in the middle of each grade for the paper's files", () => {
    const dataset = datasetOf(
      eachGrade(500, () => ({ source: 0, length: WINDOW })),
      "paper",
    );
    const { train, heldOut } = splitDataset(dataset);
    expect([heldOut[0].track, heldOut[99].track, train[194].track, train[195].track]).toEqual([200, 299, 194, 305]);
  });

  test("is single windows only when asked, which is called optimistic", () => {
    const dataset = datasetOf(eachGrade(1, () => ({ length: 1000 })));
    const split = splitDataset(dataset, { mode: "random", share: 0.3, seed: 1 });
    expect(windowsOf(dataset, split.heldOut)).toHaveLength(60);
    expect(split.method).toMatch(/optimistic/);
    expect(splitDataset(dataset, { mode: "random", share: 0.3, seed: 2 })).not.toEqual(split);
    expect(windowsOf(dataset, splitDataset(dataset, { mode: "none" }).train)).toHaveLength(200);
  });

  test("names a grade that is too rare", () => {
    expect(() => splitDataset(datasetOf([...eachGrade(5), { grade: 2 }]))).toThrow(/too few windows of c \(1\)/);
    const oneGroup = datasetOf(eachGrade(6, (index, grade) => ({ group: grade ? "x" : `${index}` })));
    expect(() => splitDataset(oneGroup)).toThrow(/too few groups of b \(1\)/);
  });
});

test("folds cover everything once, keep the sides apart, and never split a group", () => {
  const track = fc.record({
    grade: fc.nat(2),
    length: fc.integer({ min: 4, max: 90 }),
    build: fc.constantFrom("x", "y", "z"),
    layer: fc.nat(8),
    group: fc.constantFrom("p", "q", "r", "s", "t"),
  });
  const kinds = new Set();
  fc.assert(
    fc.property(
      fc.array(track, { minLength: 4, maxLength: 40, size: "max" }),
      fc.subarray(["build", "layer", "group"]),
      fc.constantFrom("auto", "auto", "auto", "random"),
      (tracks, absent, mode) => {
        const blank = Object.fromEntries(absent.map((key) => [key, null]));
        const dataset = datasetOf(tracks.map((each) => ({ ...each, ...blank })));
        let splits = [];
        try {
          splits = [...foldsOf(dataset, { count: 4, mode }), splitDataset(dataset, { mode })];
        } catch (error) {
          fc.pre(error.name !== "InputError");
          throw error;
        }
        const rows = splits
          .slice(0, -1)
          .flatMap(({ heldOut }) => rowsIn(heldOut))
          .sort((a, b) => a - b);
        expect(rows).toEqual(range(rowsIn(dataset.tracks).length));
        const gradesIn = (spans) => new Set(windowsOf(dataset, spans, 1).map(({ grade }) => grade));
        const withWindows = [...new Set(windowsOf(dataset).map(({ grade }) => grade))];
        for (const { kind, train, heldOut } of splits) {
          kinds.add(kind);
          const both = rowsIn([...train, ...heldOut]);
          expect(new Set(both).size).toBe(both.length);
          for (const side of [train, heldOut]) expect([...gradesIn(side)]).toEqual(expect.arrayContaining(withWindows));
          if (mode === "random" || absent.includes("group")) continue;
          const trained = valuesIn(dataset, train, "group");
          expect(valuesIn(dataset, heldOut, "group").filter((group) => trained.includes(group))).toEqual([]);
        }
      },
    ),
    { seed: 1, numRuns: 200 },
  );
  expect(kinds).toEqual(new Set(["builds", "groups", "layers", "recordings", "blocks", "random"]));
});

describe("windows", () => {
  test("lie on their track's grid, and a short track counts only when asked", () => {
    const dataset = datasetOf([
      { grade: 0, length: 7 },
      { grade: 1, length: 38 },
    ]);
    const places = (windows) => windows.map(({ offset, length }) => [offset, length]);
    expect(places(windowsOf(dataset))).toEqual([
      [7, 10],
      [17, 10],
      [27, 10],
    ]);
    expect(places(windowsOf(dataset, undefined, 7))[0]).toEqual([0, 7]);
    expect(places(windowsOf(dataset, [{ track: 1, offset: 9, length: 27 }], 1))).toEqual([[17, 10]]);
  });

  test("are grouped by layer, or in blocks whose numbers do not depend on the spans", () => {
    const layered = windowsOf(datasetOf(eachGrade(4, (index) => ({ layer: index >> 1 }))));
    expect(layered.map(({ group }) => group)).toEqual([0, 0, 1, 1, 2, 2, 3, 3]);
    const dataset = datasetOf(eachGrade(1, () => ({ length: 1500 })));
    const all = windowsOf(dataset);
    expect(all.map(({ group }) => group)).toEqual(range(300).map((index) => Math.floor(index / 15)));
    expect(windowsOf(dataset, splitDataset(dataset).heldOut)).toEqual([...all.slice(120, 150), ...all.slice(270)]);
  });
});
