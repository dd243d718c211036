import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { type Errors, judgeAll, judgeNext, SyntheticMachine } from "../../test/support/synthetic-windows.js";
import { batches, range } from "../base/lists.js";
import { mean, median } from "../base/statistics.js";
import type { Fault, ScoreEvent } from "../model/scoring/window-result.js";
import type { Plan } from "../plate/plan.js";
import { Judge } from "./judge.js";
import { normalBelow, normalQuantile, student95 } from "./normal.js";

const UNKNOWN: Fault = { kind: "unknown", sensor: null };

/** A judge whose plan gives layer 1 the first grade, layer 2 the second, and so on. `run` judges a layer by itself. */
function setUp(seed: number, errors: Partial<Errors> = {}, plan = (machine: SyntheticMachine) => machine.plan(1)) {
  const machine = new SyntheticMachine(seed, errors);
  const [model, rows] = [machine.model(), plan(machine)];
  const judge = () => new Judge(model, rows);
  const run = (layer: number, events: ScoreEvent[], doubts = []) => {
    const own = judge();
    const alarms = own.watch(layer)(events);
    return { ...[...judgeNext(own, layer, events, doubts), ...own.due(true)][0].result, alarms };
  };
  return { machine, judge, run, values: machine.errors.values };
}

it("has the quantiles of scipy", () => {
  expect([0.025, 1e-4, 1e-8].map((chance) => normalQuantile(chance).toFixed(2))).toEqual(["-1.96", "-3.72", "-5.61"]);
  expect([normalBelow(-1), normalBelow(-5) * 1e7]).toEqual([0.158655, 2.866516].map((one) => expect.closeTo(one, 5)));
  for (const [freedom, quantile] of [
    [2, 4.3027],
    [5, 2.5706],
    [30, 2.0423],
  ])
    expect(student95(freedom) / quantile).toBeCloseTo(1, 1.7);
});

describe.each<[string, Partial<Errors>]>([
  ["continuous values with heavy tails", {}],
  ["noisy values, checked on one build", { window: 7, unfamiliar: 0.05, heldOutBuilds: 1, heldOutLayers: 12 }],
  ["labels alone", { reads: "labels", window: 6 }],
])("on synthetic layers with %s", (_, errors) => {
  it("passes 9 of 10 good builds, fails none, and covers the truth", () => {
    const builds = range(6).flatMap((seed) => {
      const machine = new SyntheticMachine(seed, errors);
      const model = machine.model();
      return range(5).map(() => {
        machine.newBuild();
        const layers = range(50).map((index) => machine.layer(20 + 20 * Math.floor(index / 10)));
        return judgeAll(new Judge(model, machine.plan(10)), layers);
      });
    });
    expect(builds.filter((build) => build.every(({ verdict }) => verdict === "pass")).length).toBeGreaterThanOrEqual(
      27,
    );
    expect(builds.flat().filter(({ verdict }) => verdict === "fail")).toEqual([]);
    if (errors.reads === "labels") return;
    const covers = builds
      .flat()
      .map(({ interval, planned }) => Number(interval[0] <= planned && planned <= interval[1]));
    expect(mean(covers)).toBeGreaterThan(0.93);
  });

  it("passes none of 250 bad layers, and raises the alarm within 20 windows", () => {
    const { machine, run, values } = setUp(9, errors);
    const kinds = range(50).map((index) => {
      machine.newBuild();
      const grade = index % 5;
      const start = machine.random.below(43);
      const inSixth = (wrong: number | Fault) => (track: number) =>
        track >= start && track < start + 8 ? wrong : values[grade];
      const truths = [
        values[grade + 1] ?? values[grade - 1],
        inSixth(values[grade + 2] ?? values[grade - 2]),
        inSixth({ kind: "dead", sensor: "acoustic" }),
        (_: number, offset: number) => (offset > 0 ? UNKNOWN : values[grade]),
        (track: number) => (track % 3 ? values[grade] : (values[grade + 2] ?? values[grade - 2])),
      ];
      return truths.map((truth) => run(grade + 1, machine.layer(truth)));
    });
    expect(kinds.flat().filter(({ verdict }) => verdict === "pass")).toEqual([]);
    expect(kinds.filter(([gradeOff]) => gradeOff.verdict === "fail").length).toBeGreaterThan(46);
    expect(kinds.filter(([, sixthOff]) => sixthOff.verdict === "fail").length).toBeGreaterThan(42);
    expect(median(kinds.map(([{ alarms }]) => alarms[0]?.windows ?? 100))).toBeLessThanOrEqual(20);
  });
});

describe("a layer", () => {
  const { machine, judge, run } = setUp(1, { unfamiliar: 0, wild: 0 });

  it("gets the same alarms however its events are batched", () => {
    const events = machine.layer((track) => (track > 30 ? 80 : 40));
    const { alarms } = run(2, events);
    expect(alarms).toHaveLength(1);
    const isSame = (size: number) => {
      expect(batches(events, size).flatMap(judge().watch(2))).toEqual(alarms);
    };
    fc.assert(fc.property(fc.integer({ min: 1, max: 100 }), isSame), { seed: 1, numRuns: 20 });
  });

  it("names its wrong tracks as the record numbers them, or the sensor at fault", () => {
    const wrong = run(
      2,
      machine.layer((track) => (track >= 20 && track < 29 ? 80 : 40)),
    );
    expect(wrong.reason).toMatch(/^Its tracks 20 to 28 read about [78]\d.*, where the plan calls for 40 ± 10\.$/);
    const clipped = run(
      2,
      machine.layer((track) => (track < 8 ? { kind: "clipped", sensor: "optical" } : 40)),
    );
    expect(clipped).toMatchObject({ verdict: "inconclusive", reason: "The optical sensor clipped in tracks 0 to 7." });
    expect(clipped.alarms.map(({ kind }) => kind)).toEqual(["signal"]);
  });

  it("blames a stuck trigger, and not the sensors that hear the laser off", () => {
    const events = machine.layer(() => ({ kind: "dead", sensor: "optical" }), [300_000]);
    expect(run(2, [{ kind: "stuck-trigger", track: 0, start: 0 }, ...events])).toMatchObject({
      cause: "sensor-fault",
      faults: [{ kind: "stuck-trigger", sensor: "trigger", count: 1 }],
    });
  });

  const flat = { label: null, value: null, unfamiliar: true, fault: { kind: "dead", sensor: "optical" } };
  it.each<[string, () => unknown[]]>([
    ["too-few-windows", () => []],
    ["too-few-windows", () => machine.layer(40, 2)],
    ["sensor-fault", () => machine.layer(40).map((window, index) => (index === 7 ? { ...window, ...flat } : window))],
    ["unfamiliar", () => machine.layer((track) => (track % 5 ? UNKNOWN : 80))],
    ["part-off-plan", () => machine.layer((track) => (track % 2 ? 20 : 60))],
    ["near-limit", () => machine.layer(49)],
  ])("is inconclusive for %s", (cause, events) => {
    expect(run(2, events() as ScoreEvent[])).toMatchObject({ verdict: "inconclusive", cause });
  });

  it("fails when cut off and wrong, but not when its number is uncertain", () => {
    const verdicts = ["incomplete", "uncertain-number"].map(
      (cause) => run(2, machine.layer(80), [{ cause, reason: "" }]).verdict,
    );
    expect(verdicts).toEqual(["fail", "inconclusive"]);
  });

  it("is inconclusive outside the plan", () => {
    expect(run(6, machine.layer(100))).toMatchObject({ verdict: "inconclusive", cause: "unplanned", planned: null });
  });
});

describe("a plan", () => {
  const withTransition = (machine: SyntheticMachine): Plan =>
    machine
      .plan(1)
      .map((row, index) =>
        index === 1 ? { ...row, kind: "transition", composition: "transition", value: null, tolerance: null } : row,
      );

  it("allows anything between the neighbours of a transition, even in one layer", () => {
    const { machine, run } = setUp(2, {}, withTransition);
    const truths = [20, 33, 60, (track: number) => (track % 2 ? 20 : 60), 80];
    expect(truths.map((truth) => run(2, machine.layer(truth)).verdict).join()).toBe("pass,pass,pass,pass,fail");
  });

  it("cannot pass beyond the model's grades, nor on a reading far past them", () => {
    const { machine, run } = setUp(2, {}, (machine) => machine.row(15, 1));
    expect(run(1, machine.layer(15))).toMatchObject({ verdict: "inconclusive", cause: "uncalibrated" });
    const top = setUp(2, {}, (machine) => machine.row(100, 1, 15));
    expect([99, 110].map((reading) => top.run(1, top.machine.layer(reading, 400)).verdict)).toEqual([
      "pass",
      "inconclusive",
    ]);
  });
});

describe("a model", () => {
  const machine = new SyntheticMachine(6);
  const model = machine.model();
  const judgeWith = (changes: object) => new Judge({ ...model, ...changes }, machine.row(40, 2));

  it("with nothing held out gives readings but no verdicts", () => {
    const { machine, run } = setUp(3, { heldOutLayers: 0 });
    expect(run(2, machine.layer(40))).toMatchObject({
      verdict: "inconclusive",
      label: "40",
      interval: null,
      alarms: [],
    });
    expect(run(2, machine.layer(80))).toMatchObject({ verdict: "inconclusive", alarms: [{ kind: "composition" }] });
  });

  it.each([1, 2, 3])("of version %i fails a layer but passes none, and says to train again", (formatVersion) => {
    const judge = judgeWith({ formatVersion });
    expect(judgeAll(judge, [machine.layer(40), machine.layer(60)])).toMatchObject([
      { verdict: "inconclusive", reason: expect.stringMatching(/train it again from the same data set/) },
      { verdict: "fail" },
    ]);
  });

  it("that was adapted has wider intervals", () => {
    const adapted = judgeWith({ adaptation: { layers: 6, unchecked: 2, onTrust: true } });
    const events = machine.layer(40);
    const [before, after] = [judgeWith({}), adapted].map((judge) => judgeAll(judge, [events])[0].interval);
    const variance = ([low, high]) => ((high - low) / 4) ** 2;
    expect(variance(after) - variance(before)).toBeCloseTo(4, 0);
  });

  it("widens its intervals when its held-out builds differ", () => {
    const width = (build: number) => {
      const { machine, run } = setUp(4, { build });
      const [low, high] = run(3, machine.layer(60)).interval;
      return high - low;
    };
    expect(width(3)).toBeGreaterThan(1.5 * width(0));
  });

  it("judges layers of 12 tracks from 20 held-out blocks", () => {
    const values = range(10).map((grade) => 10 * grade);
    const errors = {
      values,
      windows: 12,
      window: 2.2,
      wild: 0.03,
      layer: 0.6,
      build: 0,
      heldOutLayers: 2,
      heldOutBuilds: 1,
    };
    const { machine, run } = setUp(5, errors);
    const verdicts = (shift: number) =>
      range(20).map((index) => run((index % 10) + 1, machine.layer(values[(index + shift) % 10])).verdict);
    expect(verdicts(0).filter((verdict) => verdict === "pass").length).toBeGreaterThanOrEqual(14);
    expect(verdicts(0)).not.toContain("fail");
    expect(new Set(verdicts(2))).toEqual(new Set(["fail"]));
  });
});
