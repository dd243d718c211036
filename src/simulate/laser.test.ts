import { expect, test } from "vitest";
import { groupBy } from "../base/lists.js";
import { sum } from "../base/statistics.js";
import { buildLayers } from "./build.js";
import { completeBuild } from "./complete-build.js";
import { processUnder } from "./energy.js";
import { simulateLayer } from "./layer.js";
import { parseScenarios } from "./notation.js";
import { meltProcess, PRINTERS } from "./process.js";
import { layerTracks } from "./tracks.js";

const PROCESSES = ["paper", "slope"] as const;
const layersOf = (flags) => {
  const given = Object.entries(parseScenarios(flags)).filter(([, value]) => value !== undefined);
  return buildLayers(completeBuild(Object.fromEntries(given)));
};
const setsOf = (layer) => [...new Set(layerTracks(layer).map(({ planned }) => `${planned.power}:${planned.speed}`))];

test.each(PROCESSES)("on %s, more speed is like more copper in some ways and not in others", (name) => {
  const printer = PRINTERS[name];
  const under = (speed) => processUnder(printer, 40, layerTracks({ composition: 40, off: { power: 1, speed } })[0]);
  expect(under(1)).toEqual(meltProcess(printer, 40));
  expect(under(1.1).brightness).toBeGreaterThan(meltProcess(printer, 45).brightness);
  expect(under(1.1).brightness).toBeLessThan(meltProcess(printer, 50).brightness);
  expect(under(4).brightness).toBeLessThan(meltProcess(printer, 70).brightness);
  expect(under(1.1).wander).toBeGreaterThan(meltProcess(printer, 50).wander);
});

test.each(PROCESSES)("on %s, sets far from the nominal one do not clip", (process) => {
  for (const laser of ["100:250", "150:300", "360:2400", "200:800", "285:700", "370:600"]) {
    for (const layer of layersOf({ process, laser: [laser], grades: "0,50,100", layers: 1, remelt: 0, tracks: 5 })) {
      const [, ...sensors] = simulateLayer(layer);
      expect(sensors.every((samples) => samples.every((volts) => Math.abs(volts) < 5))).toBe(true);
    }
  }
});

test("the laser follows the plan, and never the powder", () => {
  const flags = { grades: "316L,20,50", layers: 2, laser: ["285:700,grade=50"], wrong: ["20@2", "316L@3", "20@6"] };
  const planned = ["125:750", "125:750", "200:600", "200:600", "285:700", "285:700"];
  expect(layersOf({ ...flags, late: ["50=1"] }).flatMap(setsOf)).toEqual(planned);
});

test("a part's own speed yields only to an entry that names a part or a kind", () => {
  const part = ["a:block,size=1,speed=800"];
  expect(setsOf(layersOf({ part, laser: ["100:250", "150:300,kind=contour"] })[0])).toEqual(["100:800", "150:300"]);
});

test("a departure gives the samples of the same set when planned", () => {
  const samples = (flags) => simulateLayer(layersOf({ tracks: 1, ...flags })[0]);
  expect(samples({ offSpeed: ["2"], offPower: ["0.5"] })).toEqual(samples({ laser: ["100:1200"] }));
});

test("crossed coupons hold every grade at every set, balanced about the plate's middle", () => {
  const laser = ["200:800,grade=0", "285:700,kind=hatch", "200:800", "150:300,kind=contour"];
  const [layer] = layersOf({ plate: "crossed", grades: "0,50,100", laser });
  const twins = [...groupBy(layer.plate, ({ grade, speed }) => `${grade} ${speed}`).values()];
  const balance = twins.map((both) => [both.length, sum(both.map(({ x = 0 }) => x)), sum(both.map(({ y = 0 }) => y))]);
  expect(balance).toEqual(Array(6).fill([2, 0, 0]));
  expect(setsOf(layer)).toEqual(["200:800", "150:300", "285:700"]);
});
