import { existsSync } from "node:fs";
import { join } from "node:path";
import type { OutputOptions } from "../base/job.js";
import { claimFolder } from "../base/output.js";
import type { Model } from "../model/model.js";
import { prepare } from "./prepare.js";
import { simulate } from "./simulate.js";
import { train } from "./train.js";

export interface DemoOptions extends OutputOptions {
  /** By default `alloyscope-demo`, or the first such name with a number that is free. */
  out?: string;
  /** Hears what each step does, and the command that would do the same. */
  onStep?: (step: string, words: string[]) => void;
}

/** A model trained on one simulated cube, and a second build with two faults, ready for `qualify` or `monitor`. */
export interface DemoStage {
  model: Model;
  build: string;
  plan: string;
  /** Where the record of the faulty build should go. */
  record: string;
}

/** Far fewer than `train` would choose, to be done in a minute. */
const EPOCHS = 8;

function freeFolder(number = 1): string {
  const name = number === 1 ? "alloyscope-demo" : `alloyscope-demo-${number}`;
  return existsSync(name) ? freeFolder(number + 1) : name;
}

export async function stageDemo({ out = freeFolder(), onStep, ...job }: DemoOptions = {}): Promise<DemoStage> {
  claimFolder(out, job);
  const [cube, dataset, modelFile, build] = ["cube", "cube.dataset", "cube.safetensors", "build-2"].map((name) =>
    join(out, name),
  );

  onStep?.("Simulating a cube of five grades, from 20 to 100 % copper", ["simulate", "--layers", "7", "--out", cube]);
  await simulate({ ...job, layers: 7, out: cube });
  const manifest = join(cube, "manifest.csv");
  onStep?.("Cutting it into labelled windows", ["prepare", manifest, "--rig", "paper", "--out", dataset]);
  await prepare(manifest, { ...job, rig: "paper", out: dataset });
  onStep?.("Training a model", ["train", dataset, "--epochs", `${EPOCHS}`, "--out", modelFile]);
  const model = await train(dataset, { ...job, epochs: EPOCHS, out: modelFile });

  onStep?.("Simulating a second build, with a late powder change and a microphone dropout", [
    "simulate",
    "--build",
    "2",
    "--late",
    "60=2",
    "--fault",
    "acoustic-dropout@18",
    "--out",
    build,
  ]);
  await simulate({
    ...job,
    build: 2,
    changes: [{ grade: 60, late: 2 }],
    faults: [{ kind: "dropout", sensor: "acoustic", layers: [18, 18] }],
    out: build,
  });
  return { model, build, plan: join(build, "plan.csv"), record: join(out, "build-2.record") };
}
