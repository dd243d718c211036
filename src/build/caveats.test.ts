import { expect, it } from "vitest";
import { SyntheticMachine } from "../../test/support/synthetic-windows.js";
import { modelCaveats, processCaveats, requireMachine } from "./caveats.js";
import { laserUseOf } from "./laser-use.js";

const machine = new SyntheticMachine(2);
const model = machine.statedModel();
function caveatsOf(value: number, tolerance: number, own = model) {
  const common = machine.row(value, 1, tolerance).map((row) => ({ ...row, parameters: { power: 200, speed: 600 } }));
  return modelCaveats(own, laserUseOf(own, { plans: { common, own: [] } })[0]);
}
const blockersOf = (own) => caveatsOf(40, 10, own).flatMap(({ kind, blocksPass }) => (blocksPass ? kind : []));

it("tells at the start if a plan is too tight to resolve, too wide to mean anything, or beyond the grades", () => {
  expect(caveatsOf(40, 10).map(({ kind }) => kind)).toEqual(["simulated"]);
  expect(caveatsOf(40, 1)[0].message).toMatch(/cannot resolve 40 ± 1: .*No such layer can pass/);
  expect(caveatsOf(60, 39)[0]).toMatchObject({ kind: "wide-tolerance", blocksPass: true });
  expect(caveatsOf(15, 10)[0]).toMatchObject({ kind: "uncalibrated", blocksPass: true });
});

it.each([
  ["single-build", new SyntheticMachine(2, { heldOutBuilds: 1 }).statedModel()],
  ["uncalibrated", new SyntheticMachine(2, { heldOutLayers: 0 }).statedModel()],
  ["old-model", { ...model, formatVersion: 3 }],
  ["parameters-unstated", { ...model, parameterSets: [] }],
  ["random-split", { ...model, heldOut: { split: "random" } }],
  ["blind-to-unfamiliar", { ...model, knowsUnfamiliar: false }],
])("blocks the pass for %s", (kind, own) => {
  expect(blockersOf(own)).toEqual([kind]);
});

it.each([
  [8, false],
  [12, true],
  [null, true],
])("after adapting on powder that may have been %s off, a tolerance of 10 is blocked: %s", (mayBeOff, blocksPass) => {
  const adapted = { ...model, adaptation: { layers: 6, unchecked: 1, onTrust: true, mayBeOff } };
  expect(caveatsOf(40, 10, adapted).find(({ kind }) => kind === "adapted")).toMatchObject({ blocksPass });
});

it("a model must be told the machine, and is doubted on another machine, power or speed, however they are typed", () => {
  const trained = { machine: "M1", power: "200 W", lot: "a" };
  const differs = (meta: Record<string, string>) => processCaveats({ meta: trained, parameterSets: [] }, meta).length;
  expect(differs({ Machine: "m1", laser_power: "200.0", lot: "b", speed: "600" })).toBe(0);
  expect([differs({ machine: "M2" }), differs({ POWER: "200 kW" }), differs({ power: "250" })]).toEqual([1, 1, 1]);
  expect(() => requireMachine(trained, { power: "200" })).toThrow(/--meta machine=NAME/);
  expect(() => requireMachine(trained, { Machine: "M2" })).not.toThrow();
});
