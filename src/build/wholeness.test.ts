import { describe, expect, it } from "vitest";
import { SyntheticMachine, TRACK_PITCH } from "../../test/support/synthetic-windows.js";
import { range } from "../base/lists.js";
import type { ScoreEvent } from "../model/scoring/window-result.js";
import { recordHeader } from "../record/folder.js";
import { RecordWriter } from "../record/writer.js";
import { withSecondVerdicts } from "../verdict/second-verdicts.js";
import { Build } from "./build.js";
import { BuildProgress } from "./progress.js";
import { StreamLayers } from "./sources/stream-layers.js";

const RECOAT = 2_000_000;
const machine = new SyntheticMachine(1, { unfamiliar: 0, wild: 0, window: 3, layer: 0.3, build: 0.3 });
const [model, plan] = [machine.model(), machine.plan(30)];

/** Bursts of so many tracks. A fraction is a single track that comes in the middle of a recoat. */
function streamOf(bursts: number[], truth = 20): ScoreEvent[] {
  let position = 0;
  return bursts.flatMap((tracks) => {
    const offset = tracks < 1 ? position - RECOAT / 2 : position;
    if (tracks >= 1) position += tracks * TRACK_PITCH + RECOAT;
    const events = machine.layer(truth, Math.ceil(tracks)).map((event) => ({ ...event, start: event.start + offset }));
    return [...events, { kind: "pause", start: position }];
  });
}

const SIGNS = { "on-plan": "", incomplete: "!", "uncertain-number": "?" };

/** A build, its stream, and what its record says so far. */
function open({ firstLayer = 1, isLive = false } = {}) {
  const writer = RecordWriter.draft(recordHeader(model, { mode: "monitor", planFile: "", plan, meta: {} }));
  const plate = { plans: { common: plan, own: [] } };
  const build = new Build({ model, plan, plate }, { writer, state: new BuildProgress(plan), isLive });
  const alarms = [];
  build.alarm = (alarm) => alarms.push(alarm);
  build.watch = (layer) => build.judge.watch(layer);
  const told = () =>
    withSecondVerdicts(writer.bodies("layer"))
      .map(({ layer, cause }) => layer + (SIGNS[cause] ?? cause))
      .join(" ");
  return { build, stream: new StreamLayers(build, firstLayer), alarms, told };
}

function scored(events: ScoreEvent[], options = {}, ends = false) {
  const { build, stream, told } = open(options);
  stream.push(events);
  if (ends) stream.flush();
  if (ends) build.finish(0);
  return told();
}

describe("a stream", () => {
  it.each([
    ["even layers", [50, 50, 51, 50], "1 2 3 4"],
    ["a pause in mid-layer", [50, 50, 20, 30, 50, 50], "1 2 3! 4 5"],
    ["a pause at half of a layer", [50, 50, 25, 25, 50, 50], "1 2 3! 4 5"],
    ["two pauses in a layer", [50, 50, 17, 16, 17, 50], "1 2 3! 4"],
    ["a pause in the last layer", [50, 50, 30, 20], "1 2 3!"],
    ["a pause in the first layer", [25, 25, 50, 50], "1 2 3? 4?"],
    ["a start in mid-layer", [20, 50, 50], "1! 2? 3?"],
    ["a start early in a layer", [42, 50, 50], "1! 2 3"],
    ["a lone layer", [50], "1"],
    ["stray pulses", [0.1, 50, 50, 0.1, 50, 0.1], "1 2 3"],
    ["a pulse with a recoat of its own", [50, 50, 1, 50, 50], "1 2 3? 4?"],
    ["a lone short burst", [50, 50, 20, 50, 50], "1 2 3! 4? 5?"],
    ["a missed pause", [50, 50, 50, 100, 50], "1 2 3 4? 5?"],
    ["a section that halves", [50, 50, 25, 25, 25, 25], "1 2 3 4 5 6"],
    ["a section that doubles", [25, 25, 25, 25, 25, 50, 50, 50], "1 2 3 4 5 6 7 8"],
    ["a part that ends beside a cone", [100, 100, 100, 26, 25, 24, 22, 21], "1 2 3 4 5 6 7 8"],
    ["skin and core by turns", [50, 25, 50, 25, 50, 25, 50, 25], "1 2 3 4 5 6 7 8"],
    ["core and skin by turns", [20, 50, 20, 50, 20, 50, 20], "1 2 3 4 5 6 7"],
    ["a core in every third layer", [25, 25, 50, 25, 25, 50, 25, 25, 50, 25, 25, 50], "1 2 3 4 5 6 7 8 9 10 11 12"],
    [
      "a pause in a layer that has its turn",
      [50, 25, 50, 25, 50, 25, 50, 25, 20, 30, 25, 50, 25, 50, 25],
      "1 2 3 4 5 6 7 8! 9! 10! 11 12 13 14",
    ],
    ["a cone", [60, 54, 48, 42, 37, 32, 28], "1 2 3 4 5 6 7"],
  ])("numbers %s", (_, bursts, expected) => {
    expect(scored(streamOf(bursts), {}, true)).toBe(expected);
  });

  it("gives an ordinary layer its verdict at its pause", () => {
    expect(scored(streamOf([50, 50]), { firstLayer: 7 })).toBe("7 8");
  });

  it("does not pass a first layer that begins in mid-track", () => {
    expect(
      scored(
        streamOf([50, 50]).filter((_, index) => index !== 1),
        { isLive: true },
      ),
    ).toBe("1! 2");
  });

  it("gives a first layer its verdict at once, and a second if no pause came before it and it is short", () => {
    expect([false, true].map((ends) => scored(streamOf([42, 50]), {}, ends))).toEqual(["1 2", "1! 2"]);
    const afterPause = streamOf([42, 50]).map((event) => ({ ...event, start: event.start + RECOAT }));
    expect(scored(afterPause, {}, true)).toBe("1 2");
  });

  it("fails a layer of uncertain number that no row of the plan allows", () => {
    const { stream, told } = open();
    stream.loseCount("samples were lost");
    stream.push([...streamOf([50], 100), ...streamOf([50], 130)]);
    expect(told()).toBe("1? 2off-plan");
  });

  it("does not take the rest of a broken layer for the size of a whole one", () => {
    const { build, stream, told } = open();
    stream.push(streamOf([50, 50]));
    stream.setLayer(3);
    stream.push(streamOf([20, 50, 50, 50]));
    stream.flush();
    build.finish(0);
    expect(told()).toBe("1 2 3! 4 5 6");
  });

  it("does not pass a layer that the end cut short", () => {
    expect(scored(streamOf([50, 48]).slice(0, -1), {}, true)).toBe("1 2!");
  });

  it("raises one alarm when it loses count, fails nothing meanwhile, and recovers when a number is set", () => {
    const { stream, alarms, told } = open();
    stream.loseCount("the monitor was restarted");
    stream.push(streamOf([50, 50], 60));
    expect(alarms.map(({ kind }) => kind)).toEqual(["composition", "numbering", "composition"]);
    expect(alarms[0].message).toMatch(/number is uncertain/);
    stream.setLayer(61);
    stream.push(streamOf([50], 60));
    expect(told()).toBe("1? 2? 61");
  });

  it("puts a doubt on one layer only", () => {
    const { stream, told } = open();
    stream.doubt({ cause: "incomplete", reason: "Samples were lost." });
    stream.push(streamOf([50, 50]));
    expect(told()).toBe("1! 2");
  });
});

describe("a file a layer", () => {
  it.each([
    [[50, 25, 50, 50], "1 2! 3 4"],
    [[50, 25, 25, 25], "1 2 3 4"],
    [[50, 50, 30], "1 2 3!"],
    [[30, 50, 50], "1! 2 3"],
    [[50], "1"],
    [[50, 32, 20, 30, 50], "1 2! 3! 4! 5"],
    [
      [50, ...Array(20).fill(25), 50],
      `1 ${range(20)
        .map((layer) => `${layer + 2}!`)
        .join(" ")} 22`,
    ],
    [
      [50, ...Array(21).fill(25), 50],
      range(23)
        .map((layer) => layer + 1)
        .join(" "),
    ],
    [[50, 25, 50, 25, 50, 25, 50, 12, 50, 25], "1 2 3 4 5 6 7 8! 9 10"],
    [[50, 25, 50, 25, 50, 25, 50, 25, 27, 25, 50, 50], "1 2 3 4 5 6 7 8! 9! 10 11 12"],
    [[80, 60, 80, 58, 80, 58, 80, 58, 40, 20, 40, 20, 40, 20], "1 2 3 4 5 6 7 8 9 10 11 12 13 14"],
  ])("tells a short file from a smaller section in %j", (sizes, expected) => {
    const { build, told } = open();
    for (const [index, tracks] of sizes.entries())
      build.add({ layer: index + 1, events: machine.layer(20, tracks), doubts: [], begins: "file", ends: "file" });
    build.finish(0);
    expect(told()).toBe(expected);
  });
});
