// Simulated printers, each with the model of its own three calibration builds, and their builds as the built CLI judges them.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { range } from "../../src/base/lists.js";
import type { BuildResult } from "../../src/jobs/report.js";
import { PRINTERS, type ProcessName } from "../../src/simulate/process.js";
import type { Bench } from "../bench.js";
import { cliAsync, inParallel, THREADS } from "./product.js";

/** Each gives other calibration builds, on which much depends. Report only seeds that the judge was not made on. */
const SEEDS = (process.env.VERDICT_SEEDS ?? "501,502,503,504").split(",").map(Number);
export const PROCESSES = (process.env.VERDICT_PROCESSES?.split(",") ?? Object.keys(PRINTERS)) as ProcessName[];
/** A folder that keeps the models from one run to the next. */
const KEPT_MODELS = process.env.VERDICT_MODELS;

/** Millivolts of gas, in a chamber that every build finds the same. */
export const GAS = 20;
const CHAMBER = `--sensor gas=${GAS} --echo 0.3 --heat 1`;
const BUILDS = 3;

/** What a printer's calibration builds hold. */
export interface CalibrationBuilds {
  name: string;
  flags: string;
  /** Of each grade. */
  layers: number;
  /** Whether its manifest is to say nothing of the laser. */
  isUnstated?: boolean;
}

/** This gives about 2,500 windows. The supports' walls are long enough to fill one. */
const WITH_SUPPORTS: CalibrationBuilds = {
  name: "supports",
  flags: "--part block:block,size=10,hatch=0.22 --part support:support,size=12,hatch=2",
  layers: 3,
};

export interface Printer {
  process: ProcessName;
  seed: number;
  model: string;
}

/** Gives what `use` makes of a simulation in the chamber, which is then removed. */
async function printed<Result>(bench: Bench, flags: string, use: (folder: string) => Promise<Result>): Promise<Result> {
  const parent = mkdtempSync(bench.path("build-"));
  const folder = join(parent, "build");
  try {
    await cliAsync("simulate", ...flags.split(" "), "--out", folder);
    return await use(folder);
  } finally {
    rmSync(parent, { recursive: true });
  }
}

/** All that `simulate` needs to print this build again. */
export function flagsOf({ process, seed }: Omit<Printer, "model">, build: number, flags: string): string {
  return `--process ${process} --seed ${seed} --build ${build} ${CHAMBER} ${flags}`.trim();
}

/** A plate is labelled by its plan and scan path, and the cube by its manifest. */
function sourcesIn(folder: string, { isUnstated }: CalibrationBuilds): string[] {
  const [scan, manifest] = [join(folder, "scan.cli"), join(folder, "manifest.csv")];
  const builds = range(BUILDS).map((build) => join(folder, `build_${build + 1}`));
  if (existsSync(scan)) return [...builds, "--plan", join(folder, "plan.csv"), "--scan", scan];
  if (isUnstated) writeFileSync(manifest, readFileSync(manifest, "utf8").replace(/(,[^,\n]*){2}$/gm, ""));
  return [manifest];
}

function calibrated(
  bench: Bench,
  process: ProcessName,
  seed: number,
  calibration: CalibrationBuilds,
): Promise<Printer> {
  const name = `${calibration.name}-${process}-${seed}${bench.quick ? "-quick" : ""}.safetensors`;
  return bench.once(name, async (path) => {
    if (KEPT_MODELS) mkdirSync(KEPT_MODELS, { recursive: true });
    const printer = { process, seed, model: KEPT_MODELS ? join(KEPT_MODELS, name) : path };
    if (existsSync(printer.model)) return printer;
    const flags = `--builds ${BUILDS} --remelt 0 --layers ${bench.quick ? 1 : calibration.layers} ${calibration.flags}`;
    await printed(bench, flagsOf(printer, 1, flags), async (folder) => {
      const dataset = join(folder, "dataset");
      await cliAsync("prepare", ...sourcesIn(folder, calibration), "--rig", "paper", ...THREADS, "--out", dataset);
      await cliAsync("train", dataset, "--seed", 1, ...THREADS, "--out", printer.model);
    });
    return printer;
  });
}

/** A printer for each of the first `most` seeds. */
export function printersOf(
  bench: Bench,
  process: ProcessName,
  { most, calibration = WITH_SUPPORTS }: { most?: number; calibration?: CalibrationBuilds } = {},
): Promise<Printer[]> {
  return inParallel(SEEDS.slice(0, bench.quick ? 1 : most), (seed) => calibrated(bench, process, seed, calibration));
}

/**
 * Prints a build and qualifies it, against the simulator's own plan or the one `row`, which ends in the power and speed.
 * Each section numbers its builds from a start of its own, so that its figures do not depend on which others run.
 */
export function qualified(
  bench: Bench,
  printer: Printer,
  build: number,
  flags: string,
  row?: string,
): Promise<BuildResult> {
  return printed(bench, flagsOf(printer, build, flags), async (folder) => {
    const source = flags.includes("continuous") ? join(folder, "build.wav") : folder;
    const [plan, out] = [join(folder, "plan.csv"), join(folder, "record")];
    if (row) writeFileSync(plan, `from,to,composition,tolerance,power,speed\n${row}`);
    // A plan states one parameter set for a row, so layers that hold several need the scan path.
    const path = /--scan (\S+)/.exec(flags)?.[1] ?? (/--plate|beside=/.test(flags) && join(folder, "scan.cli"));
    const byPositions = ["--parts", join(folder, "parts.csv"), "--rig", join(folder, "rig.yaml")];
    const tolerance = flags.includes("beside=") ? ["--tolerance", 10] : [];
    const scan = [...(flags.includes("--positions") ? byPositions : path ? ["--scan", path] : []), ...tolerance];
    return cliAsync<BuildResult>("qualify", printer.model, source, "--plan", plan, ...scan, ...THREADS, "--out", out);
  });
}
