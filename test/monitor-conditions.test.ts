// What lasts for a while, such as a silence or a file that is held, and what the monitor says meanwhile.

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { pastBuild } from "../src/fleet/past-build.js";
import { readRecord } from "../src/record/reader.js";
import { writeWav } from "../src/simulate/wav-writer.js";
import { layerBytes, layerSignals, monitoredBuild, ofKind, until } from "./support/monitored-build.js";

/** The error that a call of this name gives for layer 2. */
const held = vi.hoisted(() => new Map<string, string>());
vi.mock("node:fs", async (original) => {
  const real = await original<typeof import("node:fs")>();
  const refusing =
    (name: "openSync" | "statSync") =>
    (path, ...rest) => {
      const code = String(path).endsWith("layer_2.wav") && held.get(name);
      if (code) throw Object.assign(new Error(`${code}: ${name} '${path}'`), { code, path });
      return real[name](path, ...rest);
    };
  return { ...real, openSync: refusing("openSync"), statSync: refusing("statSync") };
});

const { freshPath, start } = monitoredBuild();
const operator = "Operator 1";

function watched(...layers: number[]) {
  const watch = freshPath();
  mkdirSync(watch);
  const drop = (layer: number) => writeWav(join(watch, `layer_${layer}.wav`), [layerSignals(layer)], "");
  for (const layer of layers) drop(layer);
  return { drop, settings: { watch, settle: 0.05, out: freshPath() } };
}

const alarmsIn = (out: string) =>
  readRecord(join(out, "record.sqlite")).events.flatMap((event) => (event.kind === "alarm" ? event.alarm.kind : []));

test("a restart neither repeats the alarm for a silence or for missing layers, nor ends either", async () => {
  const { drop, settings } = watched(1, 4);
  const first = await start(6, { ...settings, silence: 1 });
  await until(() => expect(first.alarms().sort()).toEqual(["missing", "silence"]));
  first.act({
    action: "acknowledge",
    alarm: ofKind(first.events, "alarm").find(({ kind }) => kind === "silence").entry,
    operator,
  });
  await first.stop();

  const second = await start(6, { ...settings, silence: 1 });
  await sleep(2600);
  expect(second.status().message).toMatch(/^No file .* Layer 2: No recording has come for layers 2 and 3/);
  expect(alarmsIn(settings.out)).toHaveLength(2);
  drop(2);
  drop(3);
  await second.verdicts(2);
  expect(second.status()).toMatchObject({ layer: 5, message: expect.not.stringContaining("No recording has come") });
});

test("a restart does not repeat the alarm for a lost count, unless the count was set since", async () => {
  const out = freshPath();
  const restart = async () => {
    const running = await start(6, { listen: 0, out });
    await until(() => expect(running.status().isLayerCertain).toBe(false));
    return running;
  };
  await (await start(6, { listen: 0, out })).stop();
  await (await restart()).stop();
  const third = await restart();
  expect(alarmsIn(out)).toEqual(["numbering"]);
  expect(third.status().message).toMatch("The count of layers is lost");
  third.act({ action: "set-layer", layer: 2, operator });
  expect(third.status().message).toBe("1 alarm must be acknowledged.");
  await third.stop();
  await restart();
  expect(alarmsIn(out)).toEqual(["numbering", "numbering"]);
});

test.each([
  ["openSync", "EBUSY"],
  ["statSync", "ESTALE"],
])("a file whose %s fails with %s is judged once it can be read, and holds up no other", async (call, code) => {
  const { settings } = watched(1, 2, 3);
  held.set(call, code);
  const running = await start(4, settings);
  expect(await running.verdicts(2)).toEqual(["1 pass", "3 pass"]);
  expect(running.warnings.filter((warning) => warning.includes("layer_2.wav"))).toHaveLength(1);
  held.clear();
  expect(await running.verdicts(3)).toContain("2 pass");
});

test("a file that is never let go raises an alarm, and is unreadable when the build ends", async () => {
  const { settings } = watched(1, 2, 3);
  held.set("openSync", "EIO");
  const running = await start(3, { ...settings, silence: 0.5 });
  await until(() => expect(running.alarms()).toContain("silence"));
  running.act({ action: "end", operator });
  expect((await running.result).layers[1]).toMatchObject({ cause: "unreadable", reason: expect.stringMatching("EIO") });
  held.clear();
});

test("a file that comes late neither takes the layer back nor hides a dead sensor, and a killed build stays failed", async () => {
  const { drop, settings } = watched();
  const faults = [{ kind: "dead", sensor: "acoustic" }] as const;
  await writeWav(join(settings.watch, "layer_3.wav"), [layerSignals(3, { faults: [...faults] })], "");
  const running = await start(6, settings);
  await running.verdicts(1);
  await writeWav(join(settings.watch, "layer_2.wav"), [layerSignals(2, { composition: 80 })], "");
  await drop(1);
  await running.verdicts(3);
  expect(running.status()).toMatchObject({ layer: 4, sensors: [{}, { state: "good" }, { fault: "dead" }] });
  expect(pastBuild(join(settings.out, "record.sqlite"))).toMatchObject({
    partResults: [{ verdict: "fail", disposition: "open" }],
    findings: [{ layer: 2 }],
  });
});

test("a dead microphone is drawn on the scale of a live one", async () => {
  const spansOf = async (settings = {}) => {
    const stdin = new PassThrough();
    const { url, verdicts } = await start(2, { stdin });
    // From the middle of a track, so that the sweep has laser time.
    stdin.write(layerBytes(1, settings).subarray(12 * 20_000));
    await verdicts(1);
    const { samples, leastSpan } = (await (await fetch(`${url}api/news`)).json()).trace.channels[2];
    return (Math.max(...samples) - Math.min(...samples)) / leastSpan;
  };
  expect(await spansOf()).toSatisfy((share: number) => share > 0.5 && share < 6);
  expect(await spansOf({ faults: [{ kind: "dead", sensor: "acoustic" }] })).toBeLessThan(0.05);
});
