import { describe, expect, it } from "vitest";
import { judgeNext, SyntheticMachine } from "../../test/support/synthetic-windows.js";
import { range } from "../base/lists.js";
import { Judge } from "../judge/judge.js";
import { PAPER_RIG } from "../signal/rig.js";
import { summarise } from "./build-summary.js";

const machine = new SyntheticMachine(1);
const model = machine.model();

/** The summary of a build with so many layers of each grade. `melted` may change a layer, or lose it with null. */
function build(layersEach: number, melted = (_: number, planned: number): unknown => planned, grades = 5) {
  const plan = machine.plan(layersEach).slice(0, grades);
  const judge = new Judge(model, plan);
  const layers = range(grades * layersEach).flatMap((index) => {
    const truth = melted(index + 1, 20 * (1 + Math.floor(index / layersEach)));
    if (truth === null) return [];
    const events = machine.layer(typeof truth === "number" ? truth : () => truth);
    return judgeNext(judge, index + 1, events).map(({ result }) => result);
  });
  layers.push(...judge.due(true).map(({ result }) => result));
  layers.sort((a, b) => a.layer - b.layer);
  return { layers, plan, ...summarise({ plan, rig: PAPER_RIG, layers, caveats: [], isFinished: true }) };
}

describe("summarise", () => {
  it("passes a good build, with no drift and every change on time", () => {
    const { verdict, drifts, powderChanges, shareJudged } = build(60);
    expect([verdict, drifts]).toEqual(["pass", []]);
    expect(powderChanges.map(({ seenAt, late }) => [seenAt, late])).toEqual(
      [61, 121, 181, 241].map((layer) => [layer, 0]),
    );
    expect(shareJudged).toBeCloseTo(0.97, 2);
  });

  it("does not pass with a layer missing, a blocking caveat, or no end", () => {
    expect(build(2, (layer, planned) => (layer === 4 ? null : planned))).toMatchObject({
      verdict: "inconclusive",
      reason: "1 layer has no verdict: layer 4.",
    });
    const whole = { ...build(1), rig: PAPER_RIG, isFinished: true };
    expect(summarise({ ...whole, isFinished: false }).verdict).toBe("inconclusive");
    const caveat = { kind: "other-process", message: "Another machine.", blocksPass: true } as const;
    expect(summarise({ ...whole, caveats: [caveat] }).reason).toBe("Another machine.");
  });

  it("finds late, early, hidden and absent changes of powder, and the sensor at fault", () => {
    const odd = { 2: 40, 11: 20, 12: 20, 13: 20, 20: 60, 31: { kind: "dead", sensor: "acoustic" } };
    const summary = build(10, (layer, planned) => odd[layer] ?? Math.min(planned, 80));
    expect(summary.powderChanges.map(({ seenAt, late }) => [seenAt, late])).toEqual([
      [14, 3],
      [20, -1],
      [32, null],
      [null, null],
    ]);
    expect(summary.reason).toBe(
      "15 layers fail: layers 2, 11 to 13, 20 and 41 to 50. 1 layer is inconclusive: layer 31.",
    );
    expect(summary.sensors.find(({ sensor }) => sensor === "acoustic")).toMatchObject({
      faults: [{ kind: "dead", count: 100 }],
      layers: [31],
    });
  });

  it("calls a change on time although later layers are wrong, and counts the layers that it leaves unnamed", () => {
    const wrong = { 18: 20, 19: 20 };
    expect(build(16, (layer, planned) => wrong[layer] ?? planned, 2).powderChanges).toMatchObject([
      { seenAt: 17, late: 0 },
    ]);
    const { reason } = build(60, (layer, planned) => (layer % 5 < 3 ? null : planned), 1);
    expect(reason).toBe(
      "36 layers have no verdict: layers 1, 2, 5 to 7, 10 to 12, 15 to 17, 20 to 22, 25 to 27, 30 to 32 and 16 more.",
    );
  });

  it.each([0.3, 0.05])("shows a drift of %f a layer while layers still pass", (pace) => {
    const crossing = 10 / pace;
    const { drifts, layers } = build(
      2 * Math.round(crossing),
      (layer) => (layer < 0.8 * crossing ? 20 + pace * layer : null),
      1,
    );
    expect(drifts).toHaveLength(1);
    expect(layers[drifts[0].noticedAt - 1].value).toBeLessThan(29);
    expect(drifts[0].change).toBeGreaterThan(3);
    expect(drifts[0].crossesAt / crossing).toBeGreaterThan(0.7);
    expect(drifts[0].crossesAt / crossing).toBeLessThan(1.4);
    // The plan goes on to another grade before then.
    expect(build(Math.round(0.8 * crossing), (layer) => 20 + pace * layer, 1).drifts).toMatchObject([
      { crossesAt: null },
    ]);
  });
});
