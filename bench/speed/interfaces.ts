// Jobs that have no peer, through each of their interfaces, at the usual size and at ten times that.
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { range } from "../../src/base/lists.js";
import { Random } from "../../src/base/random.js";
import { count } from "../../src/base/wording.js";
import { inspect, monitor, predict, qualify } from "../../src/index.js";
import { npyHeader } from "../../src/recording/npy.js";
import { PAPER_RIG } from "../../src/signal/rig.js";
import { simulateLayer, simulatePause } from "../../src/simulate/layer.js";
import { interleave } from "../../src/simulate/wav-writer.js";
import { ovfFile } from "../../test/support/scan-files.js";
import type { Bench } from "../bench.js";
import { CLI, runProcess } from "../processes.js";
import { trainedModel } from "./inputs.js";

const META = { power: "200", speed: "600" };
const RECOAT = 0.02;
/** Ten times the work may take so many times as long. */
const MOST_GROWTH = 12;

/** Makes an input of this size in a folder, and gives the ways to do the job. */
type Job = (folder: string, model: string, size: number) => Promise<Record<string, () => Promise<unknown>>>;

const resuming: Job = async (folder, model, layers) => {
  const [plan, rig, out] = ["plan.csv", "rig.yaml", "record"].map((name) => join(folder, name));
  writeFileSync(plan, `from,to,composition,tolerance\n1,${layers + 1},40,10`);
  writeFileSync(rig, `layerPause: ${RECOAT}\n`);
  const settings = { plan, rig, out, meta: META, port: 0, keepSignals: "none" } as const;
  const stdin = new PassThrough();
  const first = await monitor(model, { ...settings, stdin });
  const pause = interleave(simulatePause({ composition: 40 })).slice(0, 3 * 2 * RECOAT * PAPER_RIG.rate);
  for (const layer of range(layers))
    for (const samples of [interleave(simulateLayer({ composition: 40, layer: layer + 1, tracks: 4 })), pause])
      if (!stdin.write(Buffer.from(samples.buffer))) await once(stdin, "drain");
  while (first.status().layer <= layers) await new Promise(setImmediate);
  await first.stop();
  return {
    "until the server answers": async () => {
      const again = await monitor(model, { ...settings, listen: 0 });
      await fetch(`${again.url}api/status`);
      // Its report is not waited for.
      return () => again.stop();
    },
  };
};

const scanning: Job = async (folder, _, layers) => {
  const random = new Random(1);
  const points = range(4 * 2000).map(() => random.uniform(0, 100));
  const planes = range(layers).map((layer) => ({
    z: 0.03 * (layer + 1),
    blocks: [{ shape: 2, points, part: 0, set: 0 }],
  }));
  const file = join(folder, "plate.ovf");
  writeFileSync(file, ovfFile({ parts: [{ name: "part" }], sets: [[200, 600]], planes }));
  return { CLI: () => runProcess([...CLI, "inspect", file]), library: () => inspect(file) };
};

const withBodies: Job = async (folder, model, layers) => {
  const build = join(folder, "build");
  const part = "joint:block,size=8,hatch=0.2,grade=20,beside=60,crossing=1";
  await runProcess([...CLI, "simulate", "--part", part, `--layers=${layers}`, "--build=2", "--out", build]);
  const settings = { plan: join(build, "plan.csv"), scan: join(build, "scan.cli"), out: join(folder, "record") };
  const flags = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
  return {
    CLI: () => runProcess([...CLI, "qualify", model, build, ...flags, "--force"]),
    library: () => qualify(model, build, { ...settings, force: true }),
    monitor: async () => (await monitor(model, { ...settings, force: true, replay: build, speed: 0, port: 0 })).result,
  };
};

const ofArrays: Job = async (folder, model, rows) => {
  const { window } = PAPER_RIG;
  const [, ...sensors] = simulateLayer({ composition: 40, tracks: 2 });
  const row = Buffer.concat(sensors.map((samples) => Buffer.from(samples.slice(1000, 1000 + window).buffer)));
  const file = join(folder, "windows.npy");
  writeFileSync(file, Buffer.concat([npyHeader([rows, sensors.length, window]), ...Array(rows).fill(row)]));
  return {
    CLI: () => runProcess([...CLI, "predict", model, file]),
    library: async () => {
      for await (const _ of predict(model, file));
    },
  };
};

const JOBS: [name: string, job: Job, usual: number, unit: string][] = [
  ["Resuming a monitor", resuming, 2000, "layer"],
  ["`inspect` on OpenVectorFormat, 2,000 vectors a layer", scanning, 200, "layer"],
  ["Judging a part of two bodies", withBodies, 30, "layer"],
  ["`predict` on an array", ofArrays, 2800, "window"],
];

export async function interfaces(bench: Bench): Promise<void> {
  const model = await trainedModel(bench, "fusion");
  for (const [name, job, usual, unit] of JOBS) {
    const seconds = new Map<string, number>();
    for (const size of [1, 10].map((times) => Math.ceil((times * usual) / (bench.quick ? 20 : 1)))) {
      const folder = bench.path("interfaces");
      mkdirSync(folder);
      for (const [way, run] of Object.entries(await job(folder, model, size))) {
        const started = performance.now();
        const tidy = await run();
        const taken = (performance.now() - started) / 1000;
        if (typeof tidy === "function") await tidy();
        const most = seconds.has(way) ? MOST_GROWTH * (seconds.get(way) as number) : undefined;
        bench.results.check({ what: `${name}, ${count(size, unit)}, ${way}`, values: [taken], unit: " s", most });
        seconds.set(way, taken);
      }
      rmSync(folder, { recursive: true });
    }
  }
}
