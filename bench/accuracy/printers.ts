// Simulated printers, each with the model of its own calibration build, and their builds as the built CLI judges them.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { BuildResult } from "../../src/jobs/report.js";
import type { ProcessName } from "../../src/simulate/process.js";
import type { Bench } from "../bench.js";
import { cli, trained } from "./product.js";
import { withBuild } from "./simulated.js";

export interface Printer {
  process: ProcessName;
  seed: number;
  model: string;
  /** How many it has printed, so that each build finds the machine in another state. */
  builds: number;
}

export async function calibrated(bench: Bench, process: ProcessName, seed: number): Promise<Printer> {
  const dataset = bench.path(`printer-${process}-${seed}`);
  withBuild(bench, `--process ${process} --seed ${seed} --layers ${bench.quick ? 4 : 8} --remelt 0`, (folder) =>
    cli("prepare", join(folder, "manifest.csv"), "--rig", "paper", "--out", dataset),
  );
  return { process, seed, model: (await trained(bench, dataset, 1)).path, builds: 1 };
}

/** Prints the next build and qualifies it, against the simulator's own plan or the one `row`. */
export function qualified(bench: Bench, printer: Printer, flags: string, row?: string): BuildResult {
  const { process, seed, model } = printer;
  return withBuild(bench, `--process ${process} --seed ${seed} --build ${++printer.builds} ${flags}`, (folder) => {
    const [source, plan] = [
      flags.includes("continuous") ? join(folder, "build.wav") : folder,
      join(folder, "plan.csv"),
    ];
    if (row) writeFileSync(plan, `from,to,composition,tolerance\n${row}`);
    return cli<BuildResult>("qualify", model, source, "--plan", plan, "--out", join(folder, "record"))[0];
  });
}
