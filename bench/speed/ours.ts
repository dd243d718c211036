// Our side of the warm contests, as peers/serve.py is the peers'. It runs as a bundle, in a process of its own.

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setFlagsFromString } from "node:v8";
import { asyncBufferFromFile, type ColumnData, parquetRead } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { hashInTurn } from "../../src/base/file-hash.js";
import { threadCount } from "../../src/base/thread-pool.js";
import { bandEnergiesOf } from "../../src/dataset/band-energies.js";
import { SampleReader } from "../../src/dataset/sample-reader.js";
import { openDataset } from "../../src/dataset/store.js";
import { predict } from "../../src/jobs/predict.js";
import { prepare } from "../../src/jobs/prepare.js";
import { loadModel } from "../../src/model/file/model-file.js";
import { fitNetwork } from "../../src/model/fit-network.js";
import { fitTrees } from "../../src/model/trees/fit.js";
import { infer, inferenceEngine } from "../../src/network/inference.js";
import { Trainer } from "../../src/network/trainer.js";
import { NpyRows } from "../../src/recording/npy.js";
import { openRecording } from "../../src/recording/open.js";
import type { Request } from "../processes.js";
import { encoderPlan } from "./encoder-plan.js";

/** Does some work, and gives how many units that was. */
type Run = () => number | Promise<number>;

async function training({
  path,
  batch,
  threads: wanted,
}: {
  path: string;
  batch: number;
  threads?: number;
}): Promise<Run> {
  const dataset = await openDataset(path);
  const plan = encoderPlan(dataset, batch);
  const threads = threadCount(wanted);
  const capacity = { windows: batch, length: dataset.rig.window, threads };
  const trainer = new Trainer(plan.start.architecture, dataset.samples, capacity);
  return async () => {
    await fitNetwork(trainer, plan, { seed: 1, threads });
    return plan.stepsPerEpoch * batch;
  };
}

async function network({ path, batch }: { path: string; batch: number }): Promise<Run> {
  const dataset = await openDataset(path);
  const plan = encoderPlan(dataset, batch);
  const { offsets, length } = plan.batchAt(0);
  if (batch === 1) {
    const engine = inferenceEngine(plan.start, 1, length);
    const samples = new Float32Array(length * dataset.samples.sensors);
    new SampleReader(dataset.samples).read(offsets[0], length, samples);
    return () => {
      engine.input(0, length).set(samples);
      infer(engine, { from: 0, to: 1, length });
      return 1;
    };
  }
  const capacity = { windows: batch, length, threads: threadCount() };
  const trainer = new Trainer(plan.start.architecture, dataset.samples, capacity);
  trainer.engine.weights.set(plan.start.weights);
  return async () => {
    await trainer.infer({ offsets, length });
    return batch;
  };
}

async function predicting({ path, files }: { path: string; files: string[] }): Promise<Run> {
  const model = await loadModel(path);
  return async () => {
    for await (const _ of predict(model, files));
    return 1;
  };
}

function trees({ path, classes }: { path: string; classes: number }): Run {
  const table = new NpyRows(path);
  const features = Float32Array.from(table.read(0, table.rows));
  const labels = new Int32Array(table.rows).map((_, row) => row % classes);
  return async () => {
    await fitTrees(features, table.columns, labels, classes);
    return 1;
  };
}

function preparing({ manifest, out }: { manifest: string; out: string }): Run {
  return async () => (await prepare(manifest, { rig: "paper", out, force: true })).windows;
}

function reading({ path }: { path: string }): Run {
  return async () => {
    const recording = await openRecording(path);
    for await (const _ of recording.read([...recording.channels.keys()]));
    await recording.close();
    return 1;
  };
}

/** What our own decoder of pages must beat twice over, to be worth its use of the library's insides. */
function hyparquet({ path }: { path: string }): Run {
  return async () => {
    const onChunk = ({ columnData }: ColumnData): unknown => new Float32Array(columnData as number[]);
    await parquetRead({ file: await asyncBufferFromFile(path), compressors, onChunk });
    return 1;
  };
}

/** As many as the paper's data has. */
const STUDY_WINDOWS = 28_024;

/** Goes round the peer's `windows` for a whole study's worth. Reading them and starting the threads are timed too. */
async function bands({ path, windows }: { path: string; windows: number }): Promise<Run> {
  const dataset = await openDataset(path);
  const spans = Array.from({ length: STUDY_WINDOWS }, (_, index) => ({
    offset: (index % windows) * dataset.rig.window,
  }));
  return async () => {
    await bandEnergiesOf(dataset, spans);
    return spans.length;
  };
}

/** Its units are floating-point operations. */
function peak({ path }: { path: string }): Run {
  if (process.versions.node.startsWith("20.")) setFlagsFromString("--experimental-wasm-relaxed-simd");
  const { spin } = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(path))).exports;
  return () => (spin as (turns: number, factor: number) => number)(1e6, 0.5);
}

const JOBS: Record<string, (options: never) => Run | Promise<Run>> = {
  training,
  network,
  predict: predicting,
  trees,
  prepare: preparing,
  read: reading,
  hyparquet,
  hash:
    ({ files }: { files: string[] }) =>
    () =>
      hashInTurn(files).then(() => 1),
  bands,
  peak,
};
const WARM_UP_SECONDS = 0.3;

async function secondsAUnit(run: Run, seconds: number): Promise<number> {
  const started = performance.now();
  let units = 0;
  do units += await run();
  while (performance.now() - started < 1000 * seconds);
  return (performance.now() - started) / 1000 / units;
}

const runs: Run[] = [];
for await (const line of createInterface(process.stdin)) {
  const request: Request = JSON.parse(line);
  if ("job" in request) {
    const run = await JOBS[request.job](request.options as never);
    await secondsAUnit(run, WARM_UP_SECONDS);
    console.log(JSON.stringify({ handle: runs.push(run) - 1 }));
  } else console.log(JSON.stringify({ seconds: await secondsAUnit(runs[request.handle], request.seconds) }));
}
