import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { range } from "../../src/base/lists.js";
import { mean } from "../../src/base/statistics.js";
import { EXIT } from "../../src/cli/terminal.js";
import type { WindowPrediction } from "../../src/jobs/predict.js";
import type { LayerResult } from "../../src/verdict/verdict.js";
import type { Bench } from "../bench.js";
import { CLI, PYTHON, peerScript, runProcess } from "../processes.js";

/** The CLI that prepares, trains and judges, which may be another release's. This checkout's always simulates. */
const JUDGE_CLI = resolve(process.env.JUDGE_CLI ?? CLI[1]);
/** How many builds run at a time. With several, a thread each wastes the least. */
const JOBS = Number(process.env.BENCH_JOBS ?? 2);
export const THREADS: string[] = JOBS > 1 ? ["--threads", "1"] : [];

function wordsOf(words: (string | number)[]): string[] {
  return [words[0] === "simulate" ? CLI[1] : JUDGE_CLI, ...words.map(String), "--json"];
}

function seedsOf({ quick }: Bench): number[] {
  return quick ? [1] : [1, 2, 3];
}

/** Runs the built CLI with `--json`, and gives its lines. A build's verdict is no failure. */
export function cli<Line>(...words: (string | number)[]): Line[] {
  const { status, stdout, stderr } = spawnSync(CLI[0], wordsOf(words), {
    encoding: "utf8",
    maxBuffer: 2 ** 30,
  });
  if (![EXIT.done, EXIT.fail, EXIT.inconclusive].some((code) => code === status)) throw new Error(stderr);
  return stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** The same for a command that prints one line, while others run. */
export async function cliAsync<Result>(...words: (string | number)[]): Promise<Result> {
  return JSON.parse((await runProcess([CLI[0], ...wordsOf(words)])).output);
}

/** Maps the items, $BENCH_JOBS at a time. After a failure it starts no more, and waits for those that run. */
export async function inParallel<Item, Result>(
  items: readonly Item[],
  run: (item: Item, index: number) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const failures: unknown[] = [];
  const waiting = items.entries();
  const work = async (): Promise<void> => {
    for (const [index, item] of waiting) if (failures.length === 0) results[index] = await run(item, index);
  };
  await Promise.all(range(JOBS).map(() => work().catch((error) => failures.push(error))));
  if (failures.length > 0) throw failures[0];
  return results;
}

/** A layer without an interval covers nothing. */
export function covers({ interval }: Pick<LayerResult, "interval">, truth: number): boolean {
  return interval !== null && interval[0] <= truth && truth <= interval[1];
}

export interface Trained {
  path: string;
  seconds: number;
}

export function trained(bench: Bench, dataset: string, seed: number, recipe = "fusion"): Promise<Trained> {
  const epochs = bench.quick ? ["--epochs", 1] : [];
  return bench.once(`${dataset.split(/[\\/]/).at(-1)}-${recipe}-${seed}`, async (out) => {
    return cli<Trained>("train", dataset, "--recipe", recipe, "--seed", seed, ...epochs, "--out", out)[0];
  });
}

export async function trainedWithEachSeed(bench: Bench, dataset: string, recipe?: string): Promise<Trained[]> {
  const models: Trained[] = [];
  for (const seed of seedsOf(bench)) models.push(await trained(bench, dataset, seed, recipe));
  return models;
}

export const PEERS = { minirocket: "MiniRocket", quant: "QUANT", spectrum: "spectrum + LDA" };

/** In per cent, as [test][seed]. */
export async function peerScores(
  bench: Bench,
  peer: string,
  training: string,
  ...tests: string[]
): Promise<number[][]> {
  const { output } = await runProcess([
    PYTHON,
    peerScript("classifiers"),
    peer,
    JSON.stringify(seedsOf(bench)),
    training,
    ...tests,
  ]);
  return JSON.parse(output).map((scores: number[]) => scores.map((score) => 100 * score));
}

export function percentUnfamiliar({ path }: Trained, ...files: string[]): number {
  return 100 * mean(cli<WindowPrediction>("predict", path, ...files).map(({ unfamiliar }) => Number(unfamiliar)));
}

export function meanValue({ path }: Trained, ...files: string[]): number {
  return mean(cli<WindowPrediction>("predict", path, ...files).flatMap(({ value }) => value ?? []));
}

/** A row for a figure that was taken once a seed: its mean must keep the limit. */
export function checkMean(
  bench: Bench,
  what: string,
  values: number[],
  unit: string,
  limit: { least?: number; most?: number } = {},
): void {
  bench.results.check({ what, values, unit, centre: mean, ...limit });
}
