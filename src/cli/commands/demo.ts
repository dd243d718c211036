import type { Command } from "commander";
import type { OutputOptions } from "../../base/job.js";
import { commandLine } from "../../base/wording.js";
import type { DemoStage } from "../../jobs/demo.js";
import { accuracyInWords } from "../show-accuracy.js";
import { showBuild } from "../show-build.js";
import { followMonitor } from "../show-monitor.js";
import { command, EXIT, printJson, say, suggestNext, terminalJob } from "../terminal.js";

interface DemoFlags extends OutputOptions {
  out?: string;
  live?: boolean;
  port?: string;
  json?: boolean;
}

function sayStep(step: string, words: string[]): void {
  say(`\n${step}:\n  ${commandLine(words)}`);
}

function sayAccuracy({ heldOut }: DemoStage["model"]): void {
  if (heldOut) say(`On builds that were held out, it is right for ${accuracyInWords(heldOut, true)}.`);
}

async function qualifyIt(stage: DemoStage, { json, ...job }: DemoFlags): Promise<void> {
  const { model, build, plan, scan, record: out } = stage;
  const { qualify } = await import("../../jobs/qualify.js");
  const inputs = [build, "--plan", plan, "--scan", scan];
  sayStep("Qualifying it", ["qualify", model.path, ...inputs, "--out", out]);
  const result = await qualify(model, build, { ...job, plan, scan, out });
  say("");
  await showBuild(result, json);
  if (!json) suggestNext("monitor", model.path, "--replay", ...inputs, "--out", `${build}-live.record`, "--keep-open");
}

async function monitorIt(stage: DemoStage, { json, live: _, ...job }: DemoFlags): Promise<void> {
  const { playShop } = await import("../../jobs/demo-shop.js");
  const { failing, fleetUrl, closed } = await playShop(stage, { ...job, onStep: sayStep });
  const following = followMonitor(failing, json);
  if (json) printJson({ event: "fleet", url: fleetUrl });
  say(`Fleet: ${fleetUrl}`);
  await Promise.all([following, closed]);
}

export const demoCommand: Command = command(
  "demo",
  "Train on a simulated plate, and qualify another on which one part goes wrong",
  "demo",
  "demo --live --out live-demo",
)
  .option("--out <dir>", "the folder to write, about 350 MB (default: a new one, alloyscope-demo)")
  .option("--live", "watch three printers on the fleet page, one of them failing")
  .option("--port <port>", "of the failing printer's dashboard")
  .option("--force", "replace an earlier demo in --out")
  .action(async (flags: DemoFlags) => {
    const { stageDemo } = await import("../../jobs/demo.js");
    const job = { force: flags.force, ...terminalJob() };
    const stage = await stageDemo({ ...job, out: flags.out, onStep: sayStep, onTrained: sayAccuracy });
    await (flags.live ? monitorIt : qualifyIt)(stage, { ...flags, ...job });
    // The build is meant to fail, and the demo has done its job when it does.
    process.exitCode = EXIT.done;
  });
