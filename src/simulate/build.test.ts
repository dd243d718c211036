import { expect, test } from "vitest";
import { buildLayers } from "./build.js";
import { parseScenarios } from "./notation.js";

const melted = (settings) => buildLayers({ grades: [20, 40], layers: 4, ...settings }).map((each) => each.composition);

test("remelting blends the first layers after a change, and the plan calls them a transition", () => {
  const layers = buildLayers({ grades: ["316L", 20, 50], layers: 3, remelt: 2 });
  expect(layers.map(({ composition }) => composition)).toEqual(["316L", "316L", "316L", 20, 20, 20, 30, 40, 50]);
  expect(layers.slice(5).map(({ planned }) => planned)).toEqual([20, "transition", "transition", 50]);
});

test("a late or early change moves the remelting with it", () => {
  expect(melted({ changes: [{ grade: 40, late: 2 }] })).toEqual([20, 20, 20, 20, 20, 20, 30, 40]);
  expect(melted({ changes: [{ grade: 40, late: -2 }] })).toEqual([20, 20, 30, 40, 40, 40, 40, 40]);
});

test("creep and fouling grow over their layers and then stay", () => {
  expect(melted({ remelt: 0, creep: [{ amount: 8, layers: [2, 5] }] })).toEqual([20, 22, 24, 26, 48, 48, 48, 48]);
  const layers = buildLayers({ grades: [60], layers: 4, fouling: [{ amount: 0.5, layers: [2, 3] }] });
  expect(layers.map(({ fouling }) => fouling)).toEqual([0, 0.25, 0.5, 0.5]);
});

test("typed scenarios name what, which layers and which part", () => {
  const typed = { wrong: ["316l@7:40-60%", "50"], fault: ["Optical-Gain=1.4@2-3", "stuck-trigger@all:0-50"] };
  expect(parseScenarios({ ...typed, grades: "30, in718", early: ["60=2"], seed: 4 })).toEqual({
    seed: 4,
    grades: [30, "IN718"],
    changes: [{ grade: 60, late: -2 }],
    wrong: [{ composition: "316L", layers: [7, 7], part: [0.4, 0.6] }, { composition: 50 }],
    faults: [
      { kind: "gain", sensor: "optical", amount: 1.4, layers: [2, 3] },
      { kind: "stuck-trigger", part: [0, 0.5] },
    ],
  });
});
