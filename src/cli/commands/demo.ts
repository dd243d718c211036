import type { Command } from "commander";
import type { OutputOptions } from "../../base/job.js";
import type { DemoStage } from "../../jobs/demo.js";
import { accuracyInWords } from "../show-accuracy.js";
import { showBuild } from "../show-build.js";
import { followMonitor } from "../show-monitor.js";
import { command, commandLine, EXIT, say, suggestNext, terminalJob } from "../terminal.js";

interface DemoFlags extends OutputOptions {
  out?: string;
  live?: boolean;
  port?: string;
  json?: boolean;
}

/** Slow enough to open the dashboard before the first alarm. */
const REPLAY_SPEED = 0.3;

function sayStep(step: string, words: string[]): void {
  say(`\n${step}:\n  ${commandLine(words)}`);
}

function sayAccuracy({ heldOut }: DemoStage["model"]): void {
  if (heldOut) say(`On cubes that were held out, it is right for ${accuracyInWords(heldOut, true)}.`);
}

async function qualifyIt({ model, build, plan, record: out }: DemoStage, { json, ...job }: DemoFlags): Promise<void> {
  const { qualify } = await import("../../jobs/qualify.js");
  sayStep("Qualifying it", ["qualify", model.path, build, "--plan", plan, "--out", out]);
  const result = await qualify(model, build, { ...job, plan, out, meta: { part: "demo cube" } });
  say("");
  showBuild(result, json);
  if (!json)
    suggestNext(
      "monitor",
      model.path,
      "--replay",
      build,
      "--plan",
      plan,
      "--out",
      `${build}-live.record`,
      "--keep-open",
    );
}

async function monitorIt(
  { model, build, plan, record: out }: DemoStage,
  { json, live: _, ...job }: DemoFlags,
): Promise<void> {
  const { monitor } = await import("../../jobs/monitor.js");
  const words = ["monitor", model.path, "--replay", build, "--plan", plan, "--out", out];
  sayStep("Playing it to the monitor, until Ctrl-C", [...words, "--speed", `${REPLAY_SPEED}`, "--keep-open"]);
  const options = {
    plan,
    out,
    replay: build,
    speed: REPLAY_SPEED,
    keepOpen: true,
    machine: "Simulator",
    meta: { part: "demo cube" },
  };
  await followMonitor(await monitor(model, { ...job, ...options }), json);
}

export const demoCommand: Command = command(
  "demo",
  "Train on simulated cubes, and qualify a new build that has two faults",
  "demo",
  "demo --live --out live-demo",
)
  .option("--out <dir>", "the folder to write, about 300 MB (default: a new one, alloyscope-demo)")
  .option("--live", "watch the new build on the dashboard")
  .option("--port <port>", "of the dashboard")
  .option("--force", "replace an earlier demo in --out")
  .action(async (flags: DemoFlags) => {
    const { stageDemo } = await import("../../jobs/demo.js");
    const job = { force: flags.force, ...terminalJob() };
    const stage = await stageDemo({ ...job, out: flags.out, onStep: sayStep, onTrained: sayAccuracy });
    await (flags.live ? monitorIt : qualifyIt)(stage, { ...flags, ...job });
    // The build is meant to fail, and the demo has done its job when it does.
    process.exitCode = EXIT.done;
  });
