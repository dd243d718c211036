import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, tmpdir, totalmem, type } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { build } from "esbuild";
import { duration, listOf } from "../src/base/wording.js";
import { Contender, PYTHON, peerScript, ROOT, runProcess, type Trial } from "./processes.js";
import { Results } from "./results.js";

/** It lies inside the package, to find the kernels and workers there. */
const OUR_BUNDLE = join(ROOT, "dist/bench.js");
/** The threads of OpenMP and ONNX Runtime spin for up to 200 ms after their work, and would slow whoever is next. */
const SETTLE_MS = 250;

/** What the sections of one run share. */
export class Bench {
  readonly results = new Results();
  hasFailed = false;
  private readonly folder = mkdtempSync(join(tmpdir(), "alloyscope-bench-"));
  private readonly started = performance.now();
  private readonly made = new Map<string, Promise<unknown>>();
  private readonly versions = new Set<string>();
  private contenders: Contender[] = [];

  private constructor(readonly quick: boolean) {
    process.once("SIGINT", () => process.exit(130));
    process.once("exit", () => {
      for (const path of [this.folder, OUR_BUNDLE]) rmSync(path, { recursive: true, force: true });
    });
  }

  /** Builds the product, and our side of the contests in the same way: tsx would slow its closures. */
  static async open(quick: boolean): Promise<Bench> {
    await import("../scripts/build.js");
    await build({
      entryPoints: [join(ROOT, "bench/speed/ours.ts")],
      outfile: OUR_BUNDLE,
      bundle: true,
      packages: "external",
      format: "esm",
      platform: "node",
      target: "node20",
    });
    return new Bench(quick);
  }

  /** A section that fails is reported, and the others still run. */
  async runSection(name: string, run: (bench: Bench) => Promise<void>): Promise<void> {
    const started = performance.now();
    try {
      await run(this);
    } catch (error) {
      this.hasFailed = true;
      console.error((error as Error).stack);
      this.results.note(`The section \`${name}\` failed.`);
    }
    for (const contender of this.contenders) {
      for (const version of contender.versions) this.versions.add(version);
      await contender.close();
    }
    this.contenders = [];
    console.error(`${name} took ${duration((performance.now() - started) / 1000)}.`);
  }

  /** A path in a folder that is removed after the run. */
  path(name: string): string {
    return join(this.folder, name);
  }

  /** Makes an input when a section first needs it. */
  once<Input>(name: string, make: (path: string) => Promise<Input>): Promise<Input> {
    if (!this.made.has(name)) this.made.set(name, make(this.path(name)));
    return this.made.get(name) as Promise<Input>;
  }

  /** A process that runs the jobs of speed/ours.ts until the section ends. */
  ours(): Contender {
    return this.contender(process.execPath, OUR_BUNDLE);
  }

  /** The same for the jobs of `peers/NAME.py`. */
  peer(name: string): Contender {
    return this.contender(PYTHON, peerScript("serve"), name);
  }

  /** A whole process that does `units` of work. A first run fills the caches, and its output is kept for checking. */
  async wholeProcess(words: string[], units = 1): Promise<Trial & { output: string }> {
    const { output } = await runProcess(words);
    return Object.assign(async () => (await runProcess(words)).seconds / units, { output });
  }

  /** The times of each trial, taken in turns, so that a slow spell of the machine falls on all alike. */
  async alternate(trials: readonly Trial[], rounds = 5): Promise<number[][]> {
    const times: number[][] = trials.map(() => []);
    for (let round = 0; round < (this.quick ? 1 : rounds); round++) {
      for (const [index, trial] of trials.entries()) {
        if (!this.quick) await setTimeout(SETTLE_MS);
        times[index].push(await trial());
      }
    }
    return times;
  }

  /** Tries each way of doing a job, and gives the fastest of those that work here. */
  async fastest(ways: Record<string, () => Promise<Trial>>): Promise<{ name: string; trial: Trial }> {
    const working: { name: string; trial: Trial }[] = [];
    for (const [name, open] of Object.entries(ways)) {
      try {
        working.push({ name, trial: await open() });
      } catch (error) {
        this.results.note(`${name} could not be tried: ${(error as Error).message}`);
      }
    }
    if (working.length === 0) throw new Error(`None of ${listOf(Object.keys(ways))} works. Check $PYTHON.`);
    if (working.length === 1) return working[0];
    const trials = working.map(({ trial }) => trial);
    const best = (await this.alternate(trials, 1)).flat();
    console.error(`  ${working.map(({ name }, index) => `${name}: ${duration(best[index])}`).join("; ")}`);
    return working[best.indexOf(Math.min(...best))];
  }

  /** The hardware and software of the run. */
  setting(): string {
    const machine = `${cpus()[0].model}, ${availableParallelism()} cores, ${Math.round(totalmem() / 2 ** 30)} GiB, ${type()}`;
    const software = [`Node ${process.versions.node}`, ...[...this.versions].sort()].join(", ");
    const took = `The run took ${duration((performance.now() - this.started) / 1000)}.`;
    return `${machine}. ${software}. ${took}${this.quick ? " It was --quick, so its figures mean nothing." : ""}`;
  }

  private contender(...words: string[]): Contender {
    const contender = new Contender(words, this.quick ? 0.02 : 0.5);
    this.contenders.push(contender);
    return contender;
  }
}
