import { existsSync } from "node:fs";
import { join } from "node:path";
import type { OutputOptions } from "../base/job.js";
import { range } from "../base/lists.js";
import { claimFolder } from "../base/output.js";
import type { Model } from "../model/model.js";
import { parseScenarios, type TypedScenarios } from "../simulate/notation.js";
import { prepare } from "./prepare.js";
import { simulate } from "./simulate.js";
import { train } from "./train.js";

interface DemoOptions extends OutputOptions {
  /** By default `alloyscope-demo`, or the first such name with a number that is free. */
  out?: string;
  /** Is given what each step does, and the command that would do the same. */
  onStep?: (step: string, words: string[]) => void;
  onTrained?: (model: Model) => void;
}

/** A model trained on a simulated plate, and another on which one part goes wrong, ready for `qualify` or `monitor`. */
export interface DemoStage {
  model: Model;
  build: string;
  plan: string;
  scan: string;
  /** Where the record of the faulty build should go. */
  record: string;
  /** Simulates one more build of the same plan, with no fault, and gives its folder. */
  simulateGood(): Promise<string>;
}

/** The flags of `simulate`. */
type Flags = TypedScenarios & { build?: number; builds?: number; layers: number };

const UNIT = "wt % Cu";
const BUILDS = 3;
const CALIBRATION: Flags = { plate: "calibration", grades: "20,50,80", layers: 3, builds: BUILDS };
const PLATE: Flags = {
  layers: 24,
  part: [
    "joint:block,size=8,hatch=0.25,grade=20,beside=80,crossing=1",
    "shaft:cylinder,size=7,hatch=0.2,grade=50",
    "cone:cylinder,size=8,top=5,hatch=0.2,grade=50@1-18",
    "pyramid:block,size=7,top=4,hatch=0.2,grade=80",
  ],
};
const WRONG = ["80@11-16,part=shaft"];

function intentIn(folder: string): Pick<DemoStage, "plan" | "scan"> {
  return { plan: join(folder, "plan.csv"), scan: join(folder, "scan.cli") };
}

function wordsOf(flags: Flags): string[] {
  return Object.entries(flags).flatMap(([name, values]) => [values].flat().flatMap((each) => [`--${name}`, `${each}`]));
}

function freeFolder(number = 1): string {
  const name = number === 1 ? "alloyscope-demo" : `alloyscope-demo-${number}`;
  return existsSync(name) ? freeFolder(number + 1) : name;
}

export async function stageDemo({
  out = freeFolder(),
  onStep,
  onTrained,
  ...job
}: DemoOptions = {}): Promise<DemoStage> {
  claimFolder(out, { ...job, kind: "demo" });
  const [dataset, modelFile] = ["calibration.dataset", "model.safetensors"].map((name) => join(out, name));
  const simulating = async (step: string, name: string, flags: Flags): Promise<string> => {
    const folder = join(out, name);
    onStep?.(step, ["simulate", ...wordsOf(flags), "--out", folder]);
    await simulate({ ...job, ...parseScenarios(flags), out: folder });
    return folder;
  };

  const printed = await simulating(
    "Simulating three calibration plates of 20, 50 and 80 % copper",
    "calibration",
    CALIBRATION,
  );
  const { plan, scan } = intentIn(printed);
  const builds = range(BUILDS).map((index) => join(printed, `build_${index + 1}`));
  const preparing = ["prepare", ...builds, "--plan", plan, "--scan", scan, "--rig", "paper", "--unit", UNIT];
  onStep?.("Cutting them into labelled windows", [...preparing, "--out", dataset]);
  await prepare(builds, { ...job, plan, scan, rig: "paper", unit: UNIT, out: dataset });
  onStep?.("Training a model", ["train", dataset, "--out", modelFile]);
  const model = await train(dataset, { ...job, out: modelFile });
  onTrained?.(model);

  const build = await simulating(
    "Simulating a plate of four parts, whose shaft gets 80 % copper for 50 in layers 11 to 16",
    "plate",
    { ...PLATE, build: 4, wrong: WRONG },
  );
  return {
    model,
    build,
    ...intentIn(build),
    record: `${build}.record`,
    simulateGood: () => simulating("Simulating the same plate without a fault", "good-plate", { ...PLATE, build: 5 }),
  };
}
