import { cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { range } from "../src/base/lists.js";
import { setUpBuild } from "../src/build/set-up.js";
import { readRecord } from "../src/record/reader.js";
import { PAPER_RIG } from "../src/signal/rig.js";
import { writeWav } from "../src/simulate/wav-writer.js";
import { layerBytes, layerSignals, monitoredBuild, until } from "./support/monitored-build.js";
import { buildOf, plateWindows, scanText } from "./support/synthetic-plate.js";
import { SyntheticMachine } from "./support/synthetic-windows.js";

const { freshPath, start } = monitoredBuild();

function file(text: string, ending: string) {
  const path = `${freshPath()}.${ending}`;
  writeFileSync(path, text);
  return path;
}

test("a plate that is resumed after any layers gets the verdicts and windows of an unbroken run", async () => {
  const LAYERS = 24;
  const machine = new SyntheticMachine(1, { window: 7 });
  const model = machine.model();
  const plate = [
    { name: "block", shape: "block", size: 5, x: 0, y: 0 },
    { name: "pin", shape: "cylinder", size: 1.2, x: 10, y: 0, layers: [1, 20] },
  ];
  const ways = [
    { scan: file(scanText(plate, LAYERS), "cli") },
    { rig: { ...PAPER_RIG, position: { x: { channel: 3 }, y: { channel: 4 } } } },
  ];
  const plan = file(`from,to,composition,tolerance\n1,${LAYERS},40,10`, "csv");
  const seen = new Set();
  const anyStory = fc.record({
    way: fc.constantFrom(...ways),
    kills: fc.uniqueArray(fc.integer({ min: 1, max: LAYERS }), { minLength: 1, maxLength: 6 }),
    from: fc.integer({ min: 1, max: LAYERS }),
    patch: fc.constantFrom({ inPart: "pin" }, { inPart: "block", part: [0.4, 0.47] }),
    seed: fc.nat(),
  });
  const property = fc.asyncProperty(anyStory, async ({ way, kills, from, patch, seed }) => {
    machine.reseed(seed);
    const layers = range(LAYERS).map((below) => {
      const patches = below >= from && below < from + 10 ? [{ composition: 60, ...patch }] : [];
      return plateWindows(machine, { plate, layer: below + 1, positions: "rig" in way, patches });
    });
    const setup = await setUpBuild(model, { plan, out: "-", ...way });
    const [unbroken, broken] = [[], kills].map((after) => {
      let run = buildOf(setup);
      for (const [below, events] of layers.entries()) {
        run.add(below + 1, events);
        if (after.includes(below + 1)) run = buildOf(setup, run.writer);
        if (after.includes(below + 1) && run.build.judge.judge.waiting.size > 0) seen.add("waiting");
      }
      run.build.finish();
      const verdicts = [...run.writer.entries()].filter(({ kind }) => kind === "layer");
      return [run.writer.read().summary, verdicts.map(({ entry, body }) => [body, run.writer.windowsOf(entry)])];
    });
    for (const [{ second, pooled, verdict }] of unbroken[1]) seen.add(second ? "second" : pooled ? "pooled" : verdict);
    expect(broken).toEqual(unbroken);
  });
  await fc.assert(property, { seed: 1, numRuns: 12, endOnFailure: true });
  expect([...seen]).toEqual(expect.arrayContaining(["waiting", "second", "pooled", "pass", "inconclusive"]));
});

const LAYERS = 10;

/** A few tracks are wrong in each layer, and the microphone changes halfway. */
const settingsOf = (layer: number, share: number) => ({
  patches: [{ composition: 80, part: [0.3, 0.3 + share] }],
  sensors: { acousticGain: layer > LAYERS / 2 ? 0.8 : 1 },
});

/** The verdicts, the judge's alarms and the sensors of an ended build. */
function outcomeIn(out: string) {
  const { layers, events, summary } = readRecord(join(out, "record.sqlite"));
  const alarms = events.flatMap(({ alarm }) => (["composition", "signal"].includes(alarm?.kind) ? alarm : []));
  return { layers: layers.map(({ entry: _, time: __, ...layer }) => layer), alarms, sensors: summary.sensorChanges };
}

test.each(["replay", "watch", "stdin"])(
  "a monitor with --%s that is killed at any entry ends as an unbroken one",
  async (kind) => {
    const property = fc.asyncProperty(
      fc.constantFrom(0.08, 0.15, 0.5),
      fc.double({ min: 0, max: 0.9, noNaN: true }),
      async (share, moment) => {
        const folder = freshPath();
        mkdirSync(folder);
        for (const layer of range(LAYERS + 1).slice(1))
          await writeWav(join(folder, `layer_${layer}.wav`), [layerSignals(layer, settingsOf(layer, share))], "");
        const snapshots = [];
        async function run(out: string) {
          const stdin = new PassThrough();
          const source = {
            replay: { replay: folder, speed: 0 },
            watch: { watch: folder, settle: 0.05 },
            stdin: { stdin },
          }[kind];
          const running = await start(LAYERS, { out, ...source });
          // A kill leaves on the disk just what had been written.
          if (!running.isResumed)
            running.onEvent(() => cpSync(out, snapshots[snapshots.push(freshPath()) - 1], { recursive: true }));
          if (kind === "stdin") {
            if (running.isResumed) await until(() => expect(running.status().isLayerCertain).toBe(false));
            const { layer: next } = running.status();
            if (running.isResumed) running.act({ action: "set-layer", layer: next, operator: "QA 1" });
            for (const layer of range(LAYERS + 1).slice(next)) stdin.write(layerBytes(layer, settingsOf(layer, share)));
            stdin.end();
          }
          if (kind === "watch") running.act({ action: "end", operator: "QA 1" });
          await running.result;
          return outcomeIn(out);
        }
        const unbroken = await run(freshPath());
        const early = snapshots.filter((out) => readRecord(join(out, "record.sqlite")).layers.length < LAYERS - 2);
        const killed = early[Math.floor(moment * early.length)];
        rmSync(join(killed, ".loose-ends"), { force: true });
        expect(await run(killed)).toEqual(unbroken);
        expect(unbroken.layers.map(({ verdict }) => verdict)).not.toEqual(Array(LAYERS).fill("pass"));
      },
    );
    await fc.assert(property, { seed: 2, numRuns: 3, endOnFailure: true });
  },
);

test("a layer that has raised a composition alarm does not pass, whatever its file holds after a restart", async () => {
  const [folder, out, killed] = [freshPath(), freshPath(), freshPath()];
  mkdirSync(folder);
  await writeWav(join(folder, "layer_1.wav"), [layerSignals(1, { composition: 80 })], "");
  const first = await start(1, { out, replay: folder, speed: 0 });
  first.onEvent(({ event }) => event === "alarm" && cpSync(out, killed, { recursive: true }));
  await first.result;
  await writeWav(join(folder, "layer_1.wav"), [layerSignals(1)], "");
  const { layers } = await (await start(1, { out: killed, replay: folder, speed: 0 })).result;
  expect(layers).toMatchObject([{ verdict: "inconclusive", reason: expect.stringMatching(/^It raised an alarm/) }]);
});
