import { beforeEach, describe, expect, it } from "vitest";
import { judgeAll, judgeNext, SyntheticMachine } from "../../test/support/synthetic-windows.js";
import { range } from "../base/lists.js";
import { detectionLimitOf } from "../verdict/detection-limit.js";
import { Judge } from "./judge.js";

const machine = new SyntheticMachine(1, { window: 6.5, wild: 0.002, unfamiliar: 0.01 });
const model = machine.model();
beforeEach(() => machine.reseed(2));

/** The samples of each track of a disc that is so many mm across, and of its contour. */
function disc(across: number): number[] {
  const tracks = Math.round(10 * across);
  const chords = range(tracks).map((track) => across * Math.sqrt(1 - ((2 * track + 1) / tracks - 1) ** 2));
  return [...chords, Math.PI * across].map((mm) => Math.round(667 * mm));
}

/** A new build of 40 ± 10, as the first layers of a plan of `planned`. */
function build(layers: number, layerAt: (layer: number) => unknown[], planned = layers) {
  machine.newBuild();
  const events = range(layers).map((index) => layerAt(index + 1));
  return judgeAll(new Judge(model, machine.row(40, planned)), events);
}
const limitOf = (results, planned) =>
  detectionLimitOf(results, (some) => new Judge(model, machine.row(40, planned)).detects(some));
const held = (results) => results.filter(({ verdict }) => verdict !== "pass").map(({ layer }) => layer);

describe("small sections", () => {
  it("pass a cone of 1,500 layers by pooling its tip, and say so", () => {
    const results = build(1500, (layer) => machine.layer(40, disc(3.5 - (2.7 * layer) / 1500)));
    expect(held(results)).toEqual([]);
    expect(results.findLast(({ pooled }) => pooled).reason).toMatch(/^Pooled over layers 14\d\d to 1\d+, it reads/);
    expect(limitOf(results, 1500).smallLayers).toBeGreaterThan(0);
  });

  it("wait for at most sixteen layers, while a clear layer never does", () => {
    const judge = new Judge(model, machine.row(40, 100));
    const waits = range(60).flatMap((index) => {
      const events = index === 30 ? machine.layer(80, 60) : machine.layer(47, [1500]);
      return judgeNext(judge, index + 1, events).map(({ result }) => [result.layer, index + 1 - result.layer]);
    });
    expect(Math.max(...waits.map(([, waited]) => waited))).toBe(16);
    expect(waits).toContainEqual([31, 0]);
  });

  it("keep their own value and interval, with those of the range beside them", () => {
    const pooled = build(300, () => machine.layer(40, 4)).filter(({ pooled, verdict }) => pooled && verdict === "pass");
    expect(Math.max(...pooled.map(({ value }) => value))).toBeGreaterThan(48);
    for (const { layer, interval, pooled: range } of pooled) {
      expect(interval[1] - interval[0]).toBeGreaterThan(range.interval[1] - range.interval[0]);
      expect([range.from <= layer, layer <= range.to, range.interval[0] > 29, range.interval[1] < 51]).not.toContain(
        false,
      );
    }
  });

  it("are all held back where a range of them is off plan", () => {
    const passes = range(30).flatMap(() =>
      build(40, (layer) => machine.layer(layer >= 20 && layer <= 23 ? 20 : 40, 4), 1500).slice(19, 23),
    );
    expect(passes.filter(({ verdict }) => verdict === "pass")).toEqual([]);
  });

  it("do not hide a wrong run among good layers", () => {
    const wrong = held(build(200, (layer) => machine.layer(layer > 100 && layer <= 116 ? 60 : 40, disc(0.8))));
    expect(wrong.filter((layer) => layer > 100 && layer <= 116).length).toBeGreaterThan(10);
    expect(wrong.filter((layer) => layer < 95 || layer > 135)).toEqual([]);
  });

  it("fail a pin in exactly the layers where it is a grade off", () => {
    const results = build(30, (layer) => machine.layer(layer > 10 && layer < 15 ? 60 : 40, disc(2.5)));
    expect(
      results.filter(({ verdict }) => verdict !== "pass").map(({ layer, verdict }) => `${layer} ${verdict}`),
    ).toEqual(["11 fail", "12 fail", "13 fail", "14 fail"]);
  });
});

describe("neighbouring layers", () => {
  it("pass a layer that noise took near a limit, but no creep or step beyond it", () => {
    expect(held(build(200, () => machine.layer(43.5)))).toHaveLength(0);
    for (const truthAt of [(layer) => 40 + 0.5 * layer, (layer) => (layer > 20 ? 52 : 44), () => 52]) {
      const passed = build(40, (layer) => machine.layer(truthAt(layer))).filter(({ verdict }) => verdict === "pass");
      expect(passed.filter(({ layer }) => truthAt(layer) >= 52)).toEqual([]);
    }
  });

  it.each([
    [
      "a 2 mm pin beside a block",
      () => machine.layer((track) => (track < 100 ? 40 : 60), [...Array(100).fill(6667), ...disc(2)]),
    ],
    ["the last quarter of each track", () => machine.layer((_, offset) => (offset > 0 ? 60 : 40))],
    ["every fifth track", () => machine.layer((track) => (track % 5 ? 40 : 60), 100)],
  ])("find %s that is a grade off in each", (_, layerAt) => {
    for (const _ of range(5)) expect(held(build(10, layerAt, 2000)).length).toBeGreaterThanOrEqual(7);
  });

  it("give a second verdict, without windows, to layers that had passed", () => {
    const judge = new Judge(model, machine.row(40, 2000));
    const due = range(16).flatMap((index) => {
      return judgeNext(
        judge,
        index + 1,
        machine.layer((track) => (Math.floor(track / 4) === index ? 60 : 40), 100),
      );
    });
    const second = due.find(({ result }) => result.second);
    expect(second).toMatchObject({ windows: [], result: { verdict: "inconclusive", cause: "part-off-plan" } });
    expect(due.find(({ result }) => result.layer === second.result.layer).result.verdict).toBe("pass");
  });
});

it("finds 9 in 10 faults of the stated size, all of twice that, and far fewer of two thirds of it", () => {
  const { oneLayer, lasting, scattered } = limitOf(
    build(2, () => machine.layer(40, 100), 2000),
    2000,
  );
  const found = (share: number, layers: number) =>
    range(60).filter((trial) => {
      const start = machine.random.below(70);
      const truth = (track: number) =>
        track >= start && track < start + 100 * share - 0.5 ? 20 + 40 * (trial % 2) : 40;
      return held(build(layers, () => machine.layer(truth, 100), 2000)).length > 0;
    }).length;
  expect(oneLayer.share).toBeLessThan(0.15);
  expect(found(oneLayer.share, 1)).toBeGreaterThanOrEqual(54);
  expect(found(2 * oneLayer.share, 1)).toBe(60);
  expect(found(oneLayer.share / 1.5, 1)).toBeLessThan(54);
  expect(found(lasting.share, lasting.layers)).toBeGreaterThanOrEqual(54);
  const strewn = (track: number) => ((track * scattered.share) % 1 < scattered.share ? 60 : 40);
  expect(
    range(30).filter(() => held(build(10, () => machine.layer(strewn, 100), 2000)).length > 0).length,
  ).toBeGreaterThanOrEqual(26);
});

it.each([20, 60])("finds every fifth track at %i, though this build scatters less than calibration did", (wrong) => {
  const noisy = new SyntheticMachine(4, { window: 8.7, wild: 0, unfamiliar: 0 });
  const own = noisy.model();
  noisy.errors.window = 7.8;
  for (const _ of range(10)) {
    const layers = range(10).map(() => noisy.layer((track) => (track % 5 ? 40 : wrong)));
    expect(held(judgeAll(new Judge(own, noisy.row(40, 10)), layers))).not.toEqual([]);
  }
});

it("does not pass a copy of an earlier layer, of itself or of training data, even after a restart", () => {
  const [first, second, third] = range(3).map(() => machine.layer(40));
  const trained = { ...model, trainedKeys: Float64Array.from(third, ({ key }) => key).sort() };
  const results = judgeAll(new Judge(trained, machine.row(40, 4)), [first, first, [...second, ...second], third]);
  expect(results.map(({ cause }) => cause)).toEqual(["on-plan", "copied", "copied", "copied"]);
  const resumed = new Judge(model, machine.row(40, 4));
  resumed.take({ ...results[0], layer: 4 });
  expect(judgeAll(resumed, [first])[0].reason).toMatch(/same samples as layer 4/);
});

it("pools a layer that comes late with its own neighbours, and not with those that came before it", () => {
  const passes = range(20).filter(() => {
    machine.newBuild();
    const judge = new Judge(model, machine.row(40, 61));
    const order = [...range(61).filter((layer) => layer > 0 && layer !== 10), 10];
    const given = order.flatMap((layer) =>
      judgeNext(judge, layer, machine.layer(layer >= 5 && layer <= 15 ? 60 : 40, 3)),
    );
    return [...given, ...judge.due(true)].some(({ result }) => result.layer === 10 && result.verdict === "pass");
  });
  expect(passes).toEqual([]);
});

it("tells the two recordings of a rewritten layer apart when it is resumed", () => {
  const [judge, resumed] = range(2).map(() => new Judge(model, machine.row(40, 10)));
  for (const tracks of [2, 200]) {
    const observation = judge.observe(3, [{ layer: 3, events: machine.layer(40, tracks), doubts: [] }]);
    resumed.add(structuredClone(observation));
    judge.add(observation);
    for (const { result } of judge.due()) resumed.take(result);
  }
  expect(judge.waiting).toEqual(new Set([3]));
  expect(resumed.due(true)).toEqual(judge.due(true));
});
