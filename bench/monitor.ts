// npx tsx bench/monitor.ts [MODEL] [--quick], after a build. MODEL was trained on the simulator with the paper's rig.
// $CHROMIUM names the browser that holds the dashboard open.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { chromium, type Page } from "playwright-core";
import { batches, range } from "../src/base/lists.js";
import { median, quantile, sum } from "../src/base/statistics.js";
import { monitor } from "../src/jobs/monitor.js";
import { prepare } from "../src/jobs/prepare.js";
import { simulate } from "../src/jobs/simulate.js";
import { train } from "../src/jobs/train.js";
import type { Address } from "../src/monitor/access.js";
import { PAPER_RIG } from "../src/signal/rig.js";
import { simulateLayer, simulatePause } from "../src/simulate/layer.js";
import { FRAME_BYTES, interleave } from "../src/simulate/wav-writer.js";
import { CLI } from "./processes.js";

const { rate: RATE, window: WINDOW } = PAPER_RIG;
const COMPOSITION = 40;
const DISTINCT_LAYERS = 8;
/** The benchmark's recoats are this short where they would only flatter the figure. */
const SHORT_RECOAT = 0.02;
const MEMORY_HOOK = "setInterval(() => console.log(JSON.stringify({ rss: process.memoryUsage.rss() })), 100).unref()";

export interface MonitorFigures {
  /** From the moment at which a window's last sample is due at the sender to its result, with the dashboard open. */
  latencyMs: { median: number; p99: number; most: number; windows: number; limit: number };
  /** Unpaced through the sample port: with the simulator's recoats, and with next to none. */
  timesRealTime: { withRecoats: number; laserOnly: number };
  /** The median resident size in each tenth of a long build of small layers. */
  memory: { layers: number; megabytes: number[] };
}

interface Setting {
  model: string;
  folder: string;
}

/** Different layers of one composition as stream bytes, each with the recoat after it. */
function streamLayers(tracks: number, recoat = Infinity): Buffer[] {
  return range(DISTINCT_LAYERS).map((index) => {
    const settings = { composition: COMPOSITION, build: 2, layer: index + 1, tracks };
    const pause = interleave(simulatePause(settings)).slice(0, 3 * Math.ceil(recoat * RATE));
    return Buffer.concat([interleave(simulateLayer(settings)), pause].map(({ buffer }) => Buffer.from(buffer)));
  });
}

function newBuild(folder: string, layers: number): { plan: string; out: string } {
  const place = mkdtempSync(join(folder, "build-"));
  writeFileSync(join(place, "plan.csv"), `from,to,composition,tolerance\n1,${layers},${COMPOSITION},10\n`);
  return { plan: join(place, "plan.csv"), out: join(place, "record") };
}

async function senderTo(address: Address): Promise<Socket> {
  const socket = connect({ ...address, noDelay: true }).resume();
  await once(socket, "connect");
  return socket;
}

/** The sender keeps to the clock in blocks of about a millisecond. It shares the monitor's thread, which costs a little. */
async function latency({ model, folder }: Setting, page: Page, layers: number): Promise<MonitorFigures["latencyMs"]> {
  const kinds = streamLayers(200);
  const running = await monitor(model, { ...newBuild(folder, layers), listen: 0, port: 0 });
  await page.goto(running.url);
  await page.getByRole("heading", { name: "Waiting" }).waitFor();
  const socket = await senderTo(running.sampleAddress as Address);
  const delays: number[] = [];
  const started = performance.now();
  running.onWindow(({ start, length }) => delays.push(performance.now() - started - (1000 * (start + length)) / RATE));
  let sent = 0;
  for (const layer of range(layers)) {
    for (let rest = kinds[layer % DISTINCT_LAYERS]; rest.length > 0; await sleep(1)) {
      const due = FRAME_BYTES * Math.floor(((performance.now() - started) / 1000) * RATE);
      const block = rest.subarray(0, due - sent);
      socket.write(block);
      sent += block.length;
      rest = rest.subarray(block.length);
    }
  }
  socket.end();
  await running.result;
  const [middle, p99, most] = [0.5, 0.99, 1].map((share) => quantile(delays, share));
  return { median: middle, p99, most, windows: delays.length, limit: (1000 * WINDOW) / RATE };
}

/** Sends layers to the CLI as fast as it takes them. Gives its pace, and its resident size at each verdict. */
async function unpaced(
  { model, folder }: Setting,
  kinds: readonly Buffer[],
  layers: number,
  layerPause: number,
): Promise<{ timesRealTime: number; sizes: number[] }> {
  const { plan, out } = newBuild(folder, layers);
  const rig = `${plan}.yaml`;
  writeFileSync(rig, `layerPause: ${layerPause}\n`);
  const hook = `--import=data:text/javascript,${encodeURIComponent(MEMORY_HOOK)}`;
  const words = ["monitor", model, "--plan", plan, "--out", out, "--rig", rig, "--listen=0", "--port=0", "--json"];
  const child = spawn(CLI[0], [hook, CLI[1], ...words], { stdio: ["ignore", "pipe", "ignore"] });
  const build = range(layers).map((layer) => kinds[layer % DISTINCT_LAYERS]);
  const sizes: number[] = [];
  let [size, started, finished] = [0, 0, 0];
  for await (const line of createInterface(child.stdout)) {
    const { event, rss = size, sampleAddress } = JSON.parse(line);
    size = rss;
    if (event === "started") {
      const socket = await senderTo(sampleAddress);
      started = performance.now();
      Readable.from(build).pipe(socket);
    } else if (event === "layer" && sizes.push(size) === layers) finished = performance.now();
  }
  if (sizes.length !== layers) throw new Error(`The monitor judged ${sizes.length} of ${layers} layers.`);
  const signalSeconds = sum(build.map(({ length }) => length)) / FRAME_BYTES / RATE;
  return { timesRealTime: signalSeconds / ((finished - started) / 1000), sizes };
}

/** The default recipe. How long it trains does not change how fast it scores. */
async function defaultModel(folder: string): Promise<string> {
  await simulate({ out: join(folder, "cube"), grades: [20, 40, 60], tracks: 30 });
  const dataset = await prepare(join(folder, "cube/manifest.csv"), { rig: "paper", out: join(folder, "cube.dataset") });
  return (await train(dataset, { epochs: 1 })).path;
}

/** With `quick`, it only shows that it runs. */
export async function benchMonitor({
  model,
  quick,
}: {
  model?: string;
  quick?: boolean;
} = {}): Promise<MonitorFigures> {
  const folder = mkdtempSync(join(tmpdir(), "alloyscope-bench-"));
  const sized = (layers: number): number => (quick ? layers / 10 : layers);
  try {
    const setting = { model: model ?? (await defaultModel(folder)), folder };
    const executablePath = process.env.CHROMIUM ?? "/usr/bin/chromium";
    const browser = await chromium.launch({ executablePath, args: ["--disable-background-networking"] });
    const latencyMs = await latency(setting, await browser.newPage(), sized(10)).finally(() => browser.close());
    const withRecoats = await unpaced(setting, streamLayers(50), sized(200), 1);
    const laserOnly = await unpaced(setting, streamLayers(200, SHORT_RECOAT), sized(100), SHORT_RECOAT);
    const layers = sized(10_000);
    const { sizes } = await unpaced(setting, streamLayers(8, SHORT_RECOAT), layers, SHORT_RECOAT);
    return {
      latencyMs,
      timesRealTime: { withRecoats: withRecoats.timesRealTime, laserOnly: laserOnly.timesRealTime },
      memory: { layers, megabytes: batches(sizes, layers / 10).map((tenth) => Math.round(median(tenth) / 1e6)) },
    };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

if (process.argv[1] === import.meta.filename) {
  const { values, positionals } = parseArgs({ allowPositionals: true, options: { quick: { type: "boolean" } } });
  console.log(JSON.stringify(await benchMonitor({ model: positionals[0], quick: values.quick }), null, 2));
}
