import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { setUpBuild } from "../src/build/set-up.js";
import { findBuildFiles } from "../src/dataset/layer-files.js";
import { monitor } from "../src/jobs/monitor.js";
import { qualify, qualifyWith } from "../src/jobs/qualify.js";
import { openScorer } from "../src/model/scoring/open-scorer.js";
import { readRecord } from "../src/record/reader.js";
import { silence } from "../src/simulate/card.js";
import { writeWav } from "../src/simulate/wav-writer.js";
import { layerBytes, layerSignals, monitoredBuild, TRACKS } from "./support/monitored-build.js";
import { planText } from "./support/plans.js";

const { model, freshPath, start } = monitoredBuild();
const GRAVITY = ["pass", "inconclusive", "fail"];

const anyLayer = fc.record({
  planned: fc.constantFrom("20", "20", "20", "80", "skip"),
  composition: fc.constantFrom(20, 20, 20, 80),
  tracks: fc.constantFrom(...Array(9).fill(TRACKS), TRACKS / 2),
  faults: fc.constantFrom([], [], [], [], [{ kind: "dropout", sensor: "acoustic" }]),
});
const anyBuild = fc.record({
  layers: fc
    .array(anyLayer, { minLength: 2, maxLength: 6 })
    .filter((all) => all.some(({ planned }) => planned !== "skip")),
  power: fc.constantFrom("200 W", "200 W", "300 W"),
});

/** A live source may give a layer a second verdict, and the graver holds. */
function outcomeOf({ verdict, layers, caveats }) {
  const sorted = layers.toSorted((a, b) => GRAVITY.indexOf(a.verdict) - GRAVITY.indexOf(b.verdict));
  const byLayer = Object.fromEntries(sorted.map(({ layer, verdict, cause }) => [layer, `${verdict} ${cause}`]));
  return { verdict, byLayer, caveats };
}

test("any build gets the same verdicts and caveats from files, a watched folder and a stream", async () => {
  const property = fc.asyncProperty(anyBuild, async ({ layers, power }) => {
    const [folder, plan, recording] = [freshPath(), `${freshPath()}.csv`, `${freshPath()}.wav`];
    const rows = layers.map(({ planned }, index) => `${index + 1},${index + 1},${planned},30`);
    writeFileSync(plan, planText(...rows));
    mkdirSync(folder);
    const settings = layers.map(({ planned: _, ...layer }) => layer);
    const signals = settings.map((layer, index) => layerSignals(index + 1, layer));
    for (const [index, layer] of signals.entries()) await writeWav(join(folder, `layer_${index + 1}.wav`), [layer], "");
    await writeWav(
      recording,
      signals.flatMap((layer) => [silence(10_000), layer, silence(10_000)]),
      "",
    );

    const options = { plan, meta: { power }, threads: 1 };
    const qualified = async (source) => outcomeOf(await qualify(model, source, { ...options, out: freshPath() }));
    async function monitored(source) {
      const running = await start(0, { ...options, ...source });
      if (source.watch) running.act({ action: "end", operator: "QA 1" });
      return outcomeOf(await running.result);
    }
    const files = await qualified(folder);
    expect(await monitored({ replay: folder, speed: 0 })).toEqual(files);
    expect(await monitored({ watch: folder })).toEqual(files);

    const stream = await monitored({
      stdin: Readable.from(settings.map((layer, index) => layerBytes(index + 1, layer))),
    });
    const whole = await qualified(recording);
    expect(await monitored({ replay: recording, speed: 0 })).toEqual(whole);
    if (layers.every(({ tracks }) => tracks === TRACKS)) expect([stream, whole]).toEqual([files, files]);
    // Only a file's name can number a layer of another size. Without one, nothing more may pass.
    for (const [layer, verdict] of [stream, whole].flatMap(({ byLayer }) => Object.entries(byLayer)))
      if (verdict.startsWith("pass")) expect(files.byLayer[layer]).toBe(verdict);
  });
  await fc.assert(property, { seed: 1, numRuns: 8, endOnFailure: true });
});

test("whole files on several threads give what one thread gives", async () => {
  const [folder, plan] = [freshPath(), `${freshPath()}.csv`];
  mkdirSync(folder);
  writeFileSync(plan, planText("1,1,skip,", "2,10,20,30"));
  for (let layer = 1; layer <= 8; layer++) {
    const signals = layerSignals(layer, { composition: layer === 4 ? 80 : 20 });
    await writeWav(join(folder, `layer_${layer}.wav`), [signals], "");
  }
  writeFileSync(join(folder, "layer_9.wav"), "RIFF....WAVEnonsense");
  async function run(threads: number, signal?: AbortSignal) {
    const options = { plan, out: freshPath(), signal };
    const setup = await setUpBuild(model, options);
    const scorer = await openScorer(setup.model, { threads: 1 });
    const { digest, files, ...result } = await qualifyWith(setup, scorer, findBuildFiles([folder]), options, threads);
    return [result, readRecord(files.record).inputs];
  }
  expect(await run(3)).toEqual(await run(1));
  await expect(run(3, AbortSignal.timeout(1))).rejects.toThrow(/abort/i);
});

test("qualify and monitor both refuse a build of which no file can be read", async () => {
  const folder = freshPath();
  mkdirSync(folder);
  for (const layer of [1, 2]) writeFileSync(join(folder, `layer_${layer}.wav`), "RIFF....WAVEnonsense");
  const plan = `${freshPath()}.csv`;
  writeFileSync(plan, planText("1,2,20,30"));
  await expect(qualify(model, folder, { plan, out: freshPath() })).rejects.toThrow(/layer_1.wav/);
  await expect(
    (await monitor(model, { plan, out: freshPath(), replay: folder, speed: 0, port: 0 })).result,
  ).rejects.toThrow(/layer_1.wav/);
});
