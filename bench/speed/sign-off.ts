import { generateKeyPairSync } from "node:crypto";
import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { range } from "../../src/base/lists.js";
import { Random } from "../../src/base/random.js";
import { count } from "../../src/base/wording.js";
import type { Plan } from "../../src/plate/plan.js";
import { readRecord } from "../../src/record/reader.js";
import { RecordWriter } from "../../src/record/writer.js";
import type { LayerResult } from "../../src/verdict/verdict.js";
import type { Bench } from "../bench.js";
import { measureCli, ROOT } from "../processes.js";

const TRACKS = 50;
const ONE_FAULT_IN = 50;

/** A record of made-up verdicts, as the recordings of so many layers would fill 100 GB. */
function writeLongRecord(folder: string, layers: number): void {
  const {
    model,
    software,
    layers: real,
  } = readRecord(join(ROOT, "test/fixtures/version-1/build.record/record.sqlite"));
  const { entry: _, time: __, ...sample } = real[0];
  const plan: Plan = [
    { row: 2, from: 1, to: layers, kind: "composition", composition: "60", value: 60, tolerance: 10 },
  ];
  const writer = RecordWriter.draft({ mode: "qualify", software, model, planFile: "plan.csv", plan, meta: {} });
  const random = new Random(1);
  for (let layer = 1; layer <= layers; layer++) {
    const fails = layer % ONE_FAULT_IN === 0;
    const value = random.normal(fails ? 80 : 60, 1.5);
    const result: LayerResult = {
      ...sample,
      ...{ layer, value, planned: "60", tracks: TRACKS, reason: `It reads ${value.toFixed(1)}, against 60 ± 10.` },
      ...(fails ? { verdict: "fail", cause: "off-plan" } : { verdict: "pass", cause: "on-plan" }),
      allowed: [50, 70],
      interval: [value - 3, value + 3],
    };
    const windows = range(TRACKS).map((track) => ({
      ...{ track, start: 8000 * track, length: 5000, label: "60", fault: null },
      ...{ value: random.normal(value, 6), confidence: random.uniform(0.4, 1) },
    }));
    writer.addLayers({ due: [{ result, windows }] });
  }
  writer.finish();
  mkdirSync(folder);
  writer.saveAs(join(folder, "record.sqlite"));
  writer.close();
}

/** Seconds until the page has drawn its chart. */
async function loadTimes(path: string, rounds: number): Promise<number[]> {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
    args: ["--disable-background-networking"],
  });
  try {
    const times: number[] = [];
    for (const _ of range(rounds)) {
      const page = await browser.newPage();
      const started = performance.now();
      await page.goto(pathToFileURL(path).href);
      await page.waitForSelector("#chart svg");
      times.push((performance.now() - started) / 1000);
    }
    return times;
  } finally {
    await browser.close();
  }
}

export async function signOff(bench: Bench): Promise<void> {
  const key = bench.path("key.pem");
  writeFileSync(key, generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }));
  const rounds = bench.quick ? 1 : 3;
  for (const layers of bench.quick ? [100] : [2000, 20_000]) {
    const folder = bench.path(`${layers}.record`);
    writeLongRecord(folder, layers);
    const of = `${count(layers, "layer")} of ${TRACKS} windows`;
    const most = layers > 2000 ? 15 : 2;
    const commands = {
      report: [],
      review: ["--layers", `1-${layers}`, "--accept", "--by=QA 1", "--reason=CT", "--evidence", key],
      certificate: ["--out", `${folder}.pdf`, "--key", key, "--force"],
      verify: ["--public-key", key],
    };
    for (const [name, flags] of Object.entries(commands)) {
      const runs: { seconds: number; bytes: number }[] = [];
      for (const _ of range(rounds)) runs.push(await measureCli(name, folder, ...flags));
      const what = `\`${name}\`, ${of}`;
      bench.results.check({ what, values: runs.map(({ seconds }) => seconds), unit: " s", most });
      bench.results.check({ what: `${what}: peak memory`, values: runs.map(({ bytes }) => bytes / 1e6), unit: " MB" });
    }
    const page = join(folder, "report.html");
    bench.results.check({
      what: `The report of ${of}: size`,
      values: [statSync(page).size / 1e6],
      unit: " MB",
      most: 20,
    });
    bench.results.check({
      what: `The report of ${of}: load`,
      values: await loadTimes(page, rounds),
      unit: " s",
      most: 3,
    });
  }
}
