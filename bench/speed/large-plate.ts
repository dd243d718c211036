// Qualifies a plate of many parts from made-up windows, as its recordings would fill terabytes. FOLDER PARTS LAYERS

import { appendFileSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { range } from "../../src/base/lists.js";
import { sum } from "../../src/base/statistics.js";
import { Build } from "../../src/build/build.js";
import { BuildProgress } from "../../src/build/progress.js";
import { beginRecord } from "../../src/build/record-folder.js";
import { setUpBuild } from "../../src/build/set-up.js";
import type { Scorer } from "../../src/model/scoring/scorer.js";
import type { RecordWriter } from "../../src/record/writer.js";
import { resultOf, writeReport } from "../../src/report/build/write-report.js";
import { SyntheticMachine } from "../../test/support/synthetic-windows.js";

const HATCHES = 6;
const SPEED = 600;
const SAMPLES_A_MILLIMETRE = 400_000 / SPEED;

const [folder, [parts, layers]] = [process.argv[2], process.argv.slice(3).map(Number)];
const [scan, plan, out] = ["scan.cli", "plan.csv", "record"].map((name) => join(folder, name));
const lengthOf = (part: number, hatch: number, layer: number): number =>
  9 - ((part + hatch * (1 + (layer % 5))) % 9) / 4;

mkdirSync(folder, { recursive: true });
writeFileSync(plan, `from,to,composition,tolerance\n1,${layers},40,10`);
writeFileSync(scan, "$$HEADERSTART\n$$ASCII\n$$UNITS/1\n$$HEADEREND\n$$GEOMETRYSTART\n");
for (let layer = 1; layer <= layers; layer++) {
  const lines = range(parts).map((part) => {
    const [x, y] = [12 * (part % 15), 12 * Math.floor(part / 15)];
    const hatches = range(HATCHES).map((hatch) => [x, y + hatch, x + lengthOf(part, hatch, layer), y + hatch]);
    return `$$HATCHES/${part + 1},${HATCHES},${hatches}\n`;
  });
  appendFileSync(scan, `$$LAYER/${layer / 20}\n${lines.join("")}`);
}
appendFileSync(scan, "$$GEOMETRYEND\n");

const machine = new SyntheticMachine(1, { window: 3, layer: 0.5, build: 0.5, wild: 0, unfamiliar: 0.005 });
const options = { scan, plan, out, force: true, meta: { power: "200", speed: `${SPEED}` } };
const setup = await setUpBuild(machine.statedModel(), options);
async function fill(writer: RecordWriter): Promise<void> {
  const build = new Build(setup, { scorer: {} as Scorer, writer, state: new BuildProgress(setup.plan), isLive: false });
  for (let layer = 1; layer <= layers; layer++) {
    const tracks = range(parts * HATCHES).map((track) => {
      const length = lengthOf(Math.floor(track / HATCHES), track % HATCHES, layer);
      return Math.round(SAMPLES_A_MILLIMETRE * length * machine.random.normal(1, 0.02));
    });
    const truth = (track: number): number => (track < HATCHES && layer % 100 === 50 ? 70 : 40);
    build.add({ layer, events: machine.layer(truth, tracks), doubts: [], begins: "file", ends: "file" });
    // As between two files. SQLite's objects are freed only when the event loop turns.
    await setImmediate();
  }
  build.finish();
}
const result = resultOf(out, await beginRecord(setup, options, { mode: "qualify", inputs: [], fill, writeReport }));
const [bytes, report] = [1024 * process.resourceUsage().maxRSS, statSync(result.files.report).size];
const passed = sum(result.parts?.map(({ counts }) => counts.pass) ?? []) / parts / layers;
console.log(JSON.stringify({ bytes, report, passed }));
