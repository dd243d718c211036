import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { beforeAll, onTestFinished, vi } from "vitest";
import { monitor } from "../../src/jobs/monitor.js";
import { prepare } from "../../src/jobs/prepare.js";
import { simulate } from "../../src/jobs/simulate.js";
import { train } from "../../src/jobs/train.js";
import type { Model } from "../../src/model/model.js";
import type { MonitorOptions } from "../../src/monitor/options.js";
import type { Address } from "../../src/monitor/server/access.js";
import { PAPER_RIG } from "../../src/signal/rig.js";
import { silence } from "../../src/simulate/card.js";
import { type LayerSettings, simulateLayer } from "../../src/simulate/layer.js";
import { interleave } from "../../src/simulate/wav-writer.js";
import { cliPath } from "./cli.js";
import { oncePerRun, scratchFolder } from "./environment.js";
import { planText } from "./plans.js";

export const TRACKS = 14;
/** Short recoats keep the streams small. */
const RIG = { ...PAPER_RIG, layerPause: 0.02 };
const RECOAT = Buffer.from(interleave(silence(10_000)).buffer);

export const until = <Result>(check: () => Result | Promise<Result>) =>
  vi.waitFor(check, { timeout: 30_000, interval: 20 });

export const layerSignals = (layer: number, settings: Partial<LayerSettings> = {}) =>
  simulateLayer({ composition: 20, build: 2, tracks: TRACKS, layer, ...settings });

/** A layer as a stream carries it, after one recoat and before the next. */
export const layerBytes = (layer: number, settings?: Partial<LayerSettings>) =>
  Buffer.concat([RECOAT, Buffer.from(interleave(layerSignals(layer, settings)).buffer), RECOAT]);

export const ofKind = (events: readonly { event: string }[], kind: string) =>
  // biome-ignore lint/suspicious/noExplicitAny: tests read whichever fields the kind has
  events.filter(({ event }) => event === kind) as any[];

export const verdictsIn = (events: readonly { event: string }[]) =>
  ofKind(events, "layer").map(
    ({ layer, verdict, cause }) => `${layer} ${verdict === "inconclusive" ? cause : verdict}`,
  );

export async function sender(address: Address | null) {
  const socket = connect(address as Address).on("error", () => {});
  onTestFinished(() => void socket.destroy());
  await once(socket, "connect");
  return socket.resume();
}

/** On three builds, numbered far from those that tests judge. */
async function calibrate(folder: string) {
  const [cubes, data, out] = ["cubes", "cubes.dataset", "model.safetensors"].map((name) => join(folder, name));
  await simulate({ out: cubes, build: 101, builds: 3, grades: [20, 80], layers: 2, tracks: TRACKS, remelt: 0 });
  const dataset = await prepare(join(cubes, "manifest.csv"), { rig: RIG, out: data });
  await train(dataset, { out, epochs: 1, threads: 1, meta: { power: "200 W" } });
}

/** A small model of the grades 20 and 80, and ways to monitor a build of 20 with it. Call it at the top of a file. */
export function monitoredBuild() {
  const folder = scratchFolder();
  const model = join(folder, "model.safetensors");
  let paths = 0;
  const freshPath = () => join(folder, `path-${paths++}`);

  beforeAll(async () => {
    copyFileSync(join(await oncePerRun("monitored-build", calibrate), "model.safetensors"), model);
  });

  function planOf(layers: number) {
    const path = join(folder, `plan-${layers}.csv`);
    writeFileSync(path, planText(`1,${layers},20,30`));
    return path;
  }

  async function start(layers: number, options: Partial<MonitorOptions>, judging: Model | string = model) {
    const events: { event: string }[] = [];
    const warnings: string[] = [];
    const settings = { plan: planOf(layers), out: freshPath(), port: 0, threads: 1, ...options };
    const running = await monitor(judging, { ...settings, onWarning: (message) => warnings.push(message) });
    running.onEvent((event) => events.push(event));
    onTestFinished(() => running.stop().then(() => {}));
    const verdicts = async (amount: number) => {
      await vi.waitUntil(() => verdictsIn(events).length >= amount, { timeout: 30_000, interval: 20 });
      return verdictsIn(events);
    };
    const alarms = () => ofKind(events, "alarm").map(({ kind }) => kind);
    return { ...running, out: settings.out, events, warnings, verdicts, alarms };
  }

  /** The CLI with `--json`. `launcher` is a command that runs the words after it. */
  function startCli(words: string[], { env = {}, launcher = [] as string[] } = {}) {
    const [program, ...rest] = [...launcher, process.execPath, cliPath, "monitor", model, "--json", "--threads=1"];
    const child = spawn(program, [...rest, "--port=0", ...words], { env: { ...process.env, ...env } });
    const run = { child, events: [] as { event: string }[], stderr: "", closed: once(child, "close") };
    createInterface(child.stdout).on("line", (line) => run.events.push(JSON.parse(line)));
    child.stderr.on("data", (bytes) => {
      run.stderr += bytes;
    });
    child.stdin.on("error", () => {});
    onTestFinished(() => void child.kill("SIGKILL"));
    return run;
  }

  return { model, freshPath, planOf, start, startCli };
}
