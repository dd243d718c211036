// $CHROMIUM names the browser that holds the dashboard open.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium, type Page } from "playwright-core";
import { batches, range } from "../src/base/lists.js";
import { median, quantile, sum } from "../src/base/statistics.js";
import { monitor } from "../src/jobs/monitor.js";
import type { Address } from "../src/monitor/server/access.js";
import { PAPER_RIG } from "../src/signal/rig.js";
import { simulateLayer, simulatePause } from "../src/simulate/layer.js";
import { interleave } from "../src/simulate/wav-writer.js";
import type { Bench } from "./bench.js";
import { alarmDelays } from "./fleet.js";
import { CLI } from "./processes.js";
import { trainedModel } from "./speed/inputs.js";

const { rate: RATE } = PAPER_RIG;
const FRAME_BYTES = 12;
const COMPOSITION = 40;
const DISTINCT_LAYERS = 8;
/** The benchmark's recoats are this short where they would only flatter the figure. */
const SHORT_RECOAT = 0.02;
const MEMORY_HOOK = "setInterval(() => console.log(JSON.stringify({ rss: process.memoryUsage.rss() })), 100).unref()";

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

/** A layer that repeats another's samples is taken for a copy, so each gets a gain of its own. */
function layerOf(kinds: readonly Buffer[], layer: number): Buffer {
  const { buffer, byteOffset, length } = kinds[layer % DISTINCT_LAYERS];
  const gain = 1 + layer * 2 ** -21;
  const samples = new Float32Array(buffer.slice(byteOffset, byteOffset + length));
  for (let index = 0; index < samples.length; index++) samples[index] *= gain;
  return Buffer.from(samples.buffer);
}

function newBuild(folder: string, layers: number): { plan: string; out: string } {
  const place = mkdtempSync(join(folder, "build-"));
  writeFileSync(
    join(place, "plan.csv"),
    `from,to,composition,tolerance,power,speed\n1,${layers},${COMPOSITION},10,200,600\n`,
  );
  return { plan: join(place, "plan.csv"), out: join(place, "record") };
}

async function senderTo(address: Address): Promise<Socket> {
  const socket = connect({ ...address, noDelay: true }).resume();
  await once(socket, "connect");
  return socket;
}

/**
 * The milliseconds from when each window's last sample is due at the sender to its result. The sender keeps to the clock
 * in blocks of about a millisecond. It shares the monitor's thread, which costs a little.
 */
async function latency({ model, folder }: Setting, page: Page, layers: number): Promise<number[]> {
  const kinds = streamLayers(200);
  const build = range(layers).map((layer) => layerOf(kinds, layer));
  const running = await monitor(model, { ...newBuild(folder, layers), listen: 0, port: 0, keepSignals: "all" });
  await page.goto(running.url);
  await page.getByRole("heading", { name: "Waiting" }).waitFor();
  const socket = await senderTo(running.sampleAddress as Address);
  const delays: number[] = [];
  const started = performance.now();
  running.onWindow(({ start, length }) => delays.push(performance.now() - started - (1000 * (start + length)) / RATE));
  let sent = 0;
  for (const layer of build) {
    for (let rest = layer; rest.length > 0; await sleep(1)) {
      const due = FRAME_BYTES * Math.floor(((performance.now() - started) / 1000) * RATE);
      const block = rest.subarray(0, due - sent);
      socket.write(block);
      sent += block.length;
      rest = rest.subarray(block.length);
    }
  }
  await page.goto("about:blank");
  socket.end();
  await running.result;
  return delays;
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
  function* build(): Iterable<Buffer> {
    for (const layer of range(layers)) yield layerOf(kinds, layer);
  }
  const sizes: number[] = [];
  let [size, started, finished] = [0, 0, 0];
  for await (const line of createInterface(child.stdout)) {
    const { event, second, rss = size, sampleAddress } = JSON.parse(line);
    size = rss;
    if (event === "started") {
      const socket = await senderTo(sampleAddress);
      started = performance.now();
      Readable.from(build()).pipe(socket);
    } else if (event === "layer" && !second && sizes.push(size) === layers) finished = performance.now();
  }
  if (sizes.length !== layers) throw new Error(`The monitor judged ${sizes.length} of ${layers} layers.`);
  const signalSeconds = sum(range(layers).map((layer) => kinds[layer % DISTINCT_LAYERS].length)) / FRAME_BYTES / RATE;
  return { timesRealTime: signalSeconds / ((finished - started) / 1000), sizes };
}

export async function monitoring(bench: Bench): Promise<void> {
  const setting = { model: await trainedModel(bench, "fusion"), folder: bench.path("") };
  const sized = (layers: number): number => (bench.quick ? layers / 10 : layers);
  const check = (what: string, value: number, unit: string, limit = {}): void =>
    bench.results.check({ what: `\`monitor\`: ${what}`, values: [value], unit, ...limit });

  const executablePath = process.env.CHROMIUM ?? "/usr/bin/chromium";
  const browser = await chromium.launch({ executablePath, args: ["--disable-background-networking"] });
  const page = await browser.newPage();
  let [delays, shown]: number[][] = [];
  try {
    delays = await latency(setting, page, sized(10));
    shown = await alarmDelays(page, setting.folder, sized(50));
  } finally {
    await browser.close();
  }
  check("the slowest alarm to show on the fleet's page, of 100 printers", Math.max(...shown), " ms", { most: 1000 });
  check("median delay of a result, with a dashboard open and all signals kept", median(delays), " ms");
  check("the same at the 99th percentile", quantile(delays, 0.99), " ms", { most: 3 });

  const withRecoats = await unpaced(setting, streamLayers(50), sized(200), 1);
  check("unpaced, against real time", withRecoats.timesRealTime, "×", { least: 25 });
  const laserOnly = await unpaced(setting, streamLayers(200, SHORT_RECOAT), sized(100), SHORT_RECOAT);
  check("the same with the laser always on", laserOnly.timesRealTime, "×");

  // The heap swells until its first full collection, some thousands of layers in, so the peaks are compared.
  const { sizes } = await unpaced(setting, streamLayers(8, SHORT_RECOAT), sized(20_000), SHORT_RECOAT);
  const [first, second] = batches(sizes, sizes.length / 2).map((half) => Math.max(...half) / 1e6);
  check("peak memory over 10,000 small layers", first, " MB");
  check("and over the next 10,000", second, " MB", { most: 1.05 * first });
}
