import fc from "fast-check";
import { expect, test } from "vitest";
import { range } from "../base/lists.js";
import { type FaultyLayer, Findings, findingBeside, type Position, worstSite } from "./findings.js";
import { truncated } from "./shown-value.js";

const model = { grades: [20, 40, 60].map((value) => ({ label: `${value}`, value })), unit: "wt % Cu" };
const plan = { planned: "40", allowed: [30, 50] as [number, number] };
const off = (part: string, layer: number, value: number): FaultyLayer => ({
  ...{ part, layer, height: 0.03 * layer, value, ...plan },
  ...{ verdict: "fail", cause: "off-plan", reason: "" },
});
const dead = (part: string, layer: number): FaultyLayer => ({
  ...{ part, layer, value: 22, ...plan },
  ...{ verdict: "inconclusive", cause: "sensor-fault", reason: "A sensor was dead." },
});

function listOf(layers: readonly FaultyLayer[]) {
  const findings = new Findings(model);
  for (const layer of layers) findings.add(layer);
  return findings.list;
}

const PLATE = [
  off("gear", 7, 19),
  off("pin", 7, 81),
  off("pin", 8, 84),
  { ...off("cube", 8, 40), verdict: "pass", cause: "on-plan" } as const,
  {
    ...off("cube", 70, 45),
    cause: "part-off-plan",
    stretchValue: 90,
    reason: "Its tracks 1 to 5 (x 1.0 to 2.0 mm, y -3.0 to 4.0 mm) read about 90.",
  } as const,
  ...range(30).flatMap((part) => range(56).map((step) => dead(`p${part}`, 10 + step + Number(part < 5)))),
];

test("a finding names its part, layers, height, place and reading, and a dead sensor is one for the whole plate", () => {
  const list = listOf(PLATE);
  expect(list.map(({ message }) => message)).toEqual([
    "gear, layer 7 (0.21 mm): 19 wt % Cu, planned 40",
    "pin, layers 7 to 8 (0.21 to 0.24 mm): 81 to 84 wt % Cu, planned 40",
    "p5, p6, p7 and 27 more, layers 10 to 66. In p5, layer 10: A sensor was dead.",
    "cube, layer 70 (2.1 mm): 90 wt % Cu in some tracks (x 1.0 to 2.0 mm, y -3.0 to 4.0 mm), planned 40",
  ]);
  expect(worstSite(list, "p2")).toMatchObject({ layer: 11 });
  expect(findingBeside(list, { part: "p20", layer: 30 }, 1)?.part).toBe("cube");
  expect(findingBeside(list, { part: "p20", layer: 30 }, -1)?.part).toBe("pin");
});

test("in whatever order layers come, each lies in one finding, and stepping visits every finding once", () => {
  const faults = fc.uniqueArray(fc.tuple(fc.nat(5), fc.nat(25), fc.constantFrom(0, 10, 70)), {
    minLength: 1,
    maxLength: 60,
    selector: ([part, layer]) => `${part} ${layer}`,
  });
  fc.assert(
    fc.property(faults, (drawn) => {
      const layers = drawn.map(([part, layer, value]) => (value ? off : dead)(`p${part}`, layer, value));
      const list = listOf(layers);
      expect(listOf(layers.toReversed())).toEqual(list);
      const covered = list.flatMap(({ sites }) =>
        sites.flatMap(({ part, layers: [from, to] }) => range(to - from + 1).map((step) => `${part} ${from + step}`)),
      );
      expect(covered.sort()).toEqual(layers.map(({ part, layer }) => `${part} ${layer}`).sort());
      let at: Position | undefined;
      expect(list.map(() => (at = findingBeside(list, at, 1)))).toEqual(list);
    }),
    { seed: 1 },
  );
});

test("an interval in per cent stops at 0 and 100, unless the verdict rests on what lies beyond", () => {
  expect(truncated(22, [-3, 47], [30, 50], "wt % Cu")).toEqual([0, 47]);
  expect(truncated(101, [96, 104], [90, 110], "wt % Cu")).toEqual([96, 100]);
  expect(truncated(105, [96, 114], [90, 110], "wt % Cu")).toEqual([96, 114]);
  expect(truncated(22, [-3, 47], [30, 50], "°C")).toEqual([-3, 47]);
});
