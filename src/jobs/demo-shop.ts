import { dirname } from "node:path";
import type { OutputOptions } from "../base/job.js";
import { Printers } from "../fleet/printers.js";
import { startFleet } from "../fleet/start.js";
import { topicOf } from "../monitor/outputs/broker.js";
import type { Monitor } from "../monitor/start.js";
import type { DemoStage } from "./demo.js";
import { monitor } from "./monitor.js";

/** Slow enough to open a page before the first alarm. */
const SPEEDS = [0.8, 0.5, 0.3];
const RELAY_MILLISECONDS = 200;

interface ShopOptions extends OutputOptions {
  /** Of the failing printer's dashboard. */
  port?: string;
  onStep?: (step: string, words: string[]) => void;
}

/** Plays the faulty build to one monitor and a good one to two more, with the fleet's page, until `signal` aborts. */
export async function playShop(
  { model, build, plan, scan, record, simulateGood }: DemoStage,
  { port, onStep, force, onWarning, signal }: ShopOptions,
): Promise<{ failing: Monitor; fleetUrl: string; closed: Promise<unknown> }> {
  const good = await simulateGood();
  const words = ["monitor", model.path, "--replay", build, "--plan", plan, "--scan", scan, "--out", record];
  onStep?.("Playing them to three monitors, until Ctrl-C", [...words, "--speed", `${SPEEDS[0]}`, "--keep-open"]);
  const failure = new AbortController();
  const job = { onWarning, signal: AbortSignal.any([failure.signal, signal ?? []].flat()) };
  const start = (index: number, replay: string, out: string, more: object): Promise<Monitor> => {
    const labels = { machine: `Simulator ${index + 1}`, meta: { lot: `L${index + 1}` } };
    return monitor(model, {
      ...job,
      ...labels,
      force,
      plan,
      scan,
      replay,
      out,
      speed: SPEEDS[index],
      keepOpen: true,
      ...more,
    });
  };
  try {
    // The demo has no broker, so the statuses are handed over as one would.
    const printers = new Printers(() => {});
    const fleet = await startFleet([dirname(record)], job, printers);
    const monitors: Monitor[] = [];
    for (const index of [1, 2])
      monitors.push(
        await start(index, good, `${good}-${index + 1}.record`, { port: 0, threads: 1, onWarning: undefined }),
      );
    const failing = await start(0, build, record, { port, threads: 1 });
    monitors.push(failing);
    const relay = setInterval(() => {
      for (const status of monitors.map((each) => each.status()))
        printers.receive(`${topicOf(status.machine)}/status`, Buffer.from(JSON.stringify(status)), false);
    }, RELAY_MILLISECONDS).unref();
    const closed = Promise.all([fleet.closed, ...monitors.map(({ result }) => result)]).finally(() => {
      clearInterval(relay);
      failure.abort();
    });
    return { failing, fleetUrl: fleet.url, closed };
  } catch (error) {
    failure.abort();
    throw error;
  }
}
