import { beforeEach, describe, expect, it } from "vitest";
import { judgeAll, SyntheticMachine } from "../../test/support/synthetic-windows.js";
import { range } from "../base/lists.js";
import { detectionLimitOf } from "../verdict/detection-limit.js";
import { Judge } from "./judge.js";

const machine = new SyntheticMachine(1, { window: 6.5, wild: 0.002, unfamiliar: 0.01, heldOutLayers: 8 });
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
const held = (results) => results.filter(({ verdict }) => verdict !== "pass").map(({ layer }) => layer);

describe("small sections", () => {
  it("pass a cone of 1,500 layers by pooling its tip, and say so", () => {
    const results = build(1500, (layer) => machine.layer(40, disc(3.5 - (2.7 * layer) / 1500)));
    expect(held(results)).toEqual([]);
    expect(results.findLast(({ pooled }) => pooled).reason).toMatch(/^Pooled over layers 14\d\d to 1\d+, it reads/);
    expect(detectionLimitOf(results)).toMatchObject({ oneLayer: { share: 1 }, smallLayers: expect.any(Number) });
  });

  it("wait for at most ten layers, while a large layer never does", () => {
    const judge = new Judge(model, machine.row(40, 100));
    const due = range(12).map((index) => {
      const layer = judge.layer(index + 1);
      layer.push(machine.layer(index === 3 ? 80 : 53, index === 3 ? 60 : [1500]));
      return judge.add(layer.finish()).map(({ result }) => result.layer);
    });
    expect(due.map((layers) => layers.join())).toEqual(["", "", "", "4", "", "", "", "", "", "", "1", "2"]);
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
      const layer = judge.layer(index + 1);
      layer.push(machine.layer((track) => (Math.floor(track / 4) === index ? 60 : 40), 100));
      return judge.add(layer.finish());
    });
    const second = due.find(({ result }) => result.second);
    expect(second).toMatchObject({ windows: [], result: { verdict: "inconclusive", cause: "part-off-plan" } });
    expect(due.find(({ result }) => result.layer === second.result.layer).result.verdict).toBe("pass");
  });
});

it("finds 9 in 10 faults of the stated size, all of twice that, and far fewer of two thirds of it", () => {
  const { oneLayer, lasting } = detectionLimitOf(build(2, () => machine.layer(40, 100), 2000));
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
});

describe("sensors that disagree", () => {
  function withShift(shift: number, truth: number) {
    machine.sensorShifts = [shift, 0];
    const results = build(16, () => machine.layer(truth));
    machine.sensorShifts = [0, 0];
    return results;
  }

  it("neither pass a bad layer nor fail a good one, and are named", () => {
    for (const results of [withShift(-30, 56), withShift(36, 40)]) {
      expect(new Set(results.map(({ cause }) => cause))).toEqual(new Set(["sensors-disagree"]));
      expect(results[0].reason).toMatch(/^The optical sensor reads \S+ (lower|higher) than the acoustic sensor/);
    }
  });

  it("still fail a layer that each reads wrong, and pass a small change", () => {
    expect(new Set(withShift(30, 60).map(({ verdict }) => verdict))).toEqual(new Set(["fail"]));
    expect(held(withShift(4, 40))).toEqual([]);
  });

  it("take back the passes of all the layers that show it only together", () => {
    const results = [9, 10, 11, 12, 13].map((shift) => withShift(-shift, 45)).find((build) => build[0].second);
    expect(held(results)).toHaveLength(16);
    expect(results[0].reason).toMatch(/than the acoustic sensor over \d+ layers/);
  });
});

describe("a tilt that the sensors alone do not show", () => {
  const tilting = new SyntheticMachine(3, { window: 8, steady: 14, wild: 0, unfamiliar: 0, heldOutLayers: 8 });
  const tiltModel = tilting.model();
  function verdicts(truth: number, shift: number) {
    tilting.sensorShifts = [shift, shift];
    return range(5).flatMap(() => {
      tilting.newBuild();
      return judgeAll(
        new Judge(tiltModel, tilting.row(40, 16)),
        range(16).map(() => tilting.layer(truth)),
      );
    });
  }

  it.each([
    [55, -10, "pass"],
    [55, -15, "pass"],
    [25, 12, "pass"],
    [45, 12, "fail"],
    [35, -24, "fail"],
  ])("does not let a true %i that reads %i more %s", (truth, shift, wrong) => {
    expect(verdicts(truth, shift).filter(({ verdict }) => verdict === wrong)).toEqual([]);
  });

  it("is named, and costs no verdict where there is none", () => {
    expect(verdicts(55, -15)[0]).toMatchObject({
      cause: "sensors-disagree",
      reason: expect.stringMatching(/^With the gain and tilt of the optical and acoustic sensors ignored, .* higher/),
    });
    expect(verdicts(40, 0).filter(({ cause }) => cause === "sensors-disagree")).toEqual([]);
    expect(verdicts(60, 0).filter(({ verdict }) => verdict === "fail").length).toBeGreaterThan(76);
  });
});

it("holds back no layer of a tall build in which one sensor reads high, but within the tolerance", () => {
  const noisy = new SyntheticMachine(6, { window: 14, build: 0, wild: 0, unfamiliar: 0, heldOutLayers: 8 });
  const own = noisy.model();
  noisy.sensorShifts = [8.5, -2.5];
  const layers = range(400).map(() => noisy.layer(40));
  const causes = judgeAll(new Judge(own, noisy.row(40, 2000)), layers).map(({ cause }) => cause);
  expect(causes).not.toContain("sensors-disagree");
});

it("passes no layer that one sensor reads half a grade past the last, however wide the tolerance", () => {
  const noisy = new SyntheticMachine(5, { window: 14, build: 0, wild: 0, unfamiliar: 0, heldOutLayers: 8 });
  const own = noisy.model();
  noisy.sensorShifts = [7, -7];
  const heldAt = (planned: number) => {
    const layers = range(16).map(() => noisy.layer(planned + 4.5, 200));
    return held(judgeAll(new Judge(own, noisy.row(planned, 16, 15)), layers)).length;
  };
  expect([heldAt(60), heldAt(100)]).toEqual([0, 16]);
});

it.each([20, 60])("finds every fifth track at %i, though this build scatters less than calibration did", (wrong) => {
  const noisy = new SyntheticMachine(4, { window: 8.7, wild: 0, unfamiliar: 0, heldOutLayers: 8 });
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
  resumed.resume([{ ...results[0], layer: 4 }]);
  expect(judgeAll(resumed, [first])[0].reason).toMatch(/same samples as layer 4/);
});
