import { checkOptions, kindOf, type OptionKinds } from "../base/check-options.js";
import { asInputError, InputError } from "../base/errors.js";
import type { QualifyOptions } from "../build/options.js";
import type { PaperRecipe } from "../model/paper/recipes.js";
import { adapt as adaptJob } from "./adapt.js";
import { certificate as certificateJob } from "./certificate.js";
import { evaluate as evaluateJob } from "./evaluate.js";
import { exportModel as exportJob } from "./export.js";
import { fleet as fleetJob } from "./fleet.js";
import { inspect as inspectJob } from "./inspect.js";
import { monitor as monitorJob } from "./monitor.js";
import { type PredictOptions, predict as predictJob } from "./predict.js";
import { prepare as prepareJob } from "./prepare.js";
import { qualify as qualifyJob } from "./qualify.js";
import { report as reportJob } from "./report.js";
import { review as reviewJob } from "./review.js";
import { simulate as simulateJob } from "./simulate.js";
import { study as studyJob } from "./study.js";
import { train as trainJob } from "./train.js";
import { verify as verifyJob } from "./verify.js";

type Job = (...values: never[]) => unknown;
type OptionsOf<Some extends Job> = Required<Parameters<Some>> extends [...unknown[], infer Last] ? Last : never;

/** `inputs` names the arguments before the options. Each is a path, a list of paths, or an open model or data set. */
function checkCall(job: string, inputs: readonly string[], kinds: Record<string, string>, values: unknown[]): void {
  const isInput = (value: unknown): boolean =>
    typeof value === "string" || (kindOf(value) === "object" && "path" in (value as object));
  const lacking = inputs.find((_, index) => ![values[index]].flat().every(isInput));
  if (lacking) throw new InputError(`${job}(${inputs.join(", ")}, options) was given no ${lacking}.`);
  checkOptions(job, values[inputs.length] ?? {}, kinds);
}

/** A job as the library gives it: for callers that no type checker and no parser of flags has seen. */
function checked<Some extends Job>(job: Some, inputs: readonly string[], kinds: OptionKinds<OptionsOf<Some>>): Some {
  return (async (...values: never[]) => {
    checkCall(job.name.replace(/\d+$/, ""), inputs, kinds, values);
    try {
      return await job(...values);
    } catch (error) {
      throw asInputError(error) ?? error;
    }
  }) as Some;
}

const RECIPE: OptionKinds<Partial<Omit<PaperRecipe, "sensor" | "loss">>> = {
  ...{ optimiser: "string", learningRate: "number", momentum: "number", weightDecay: "number", decayEvery: "number" },
  ...{ decayFactor: "number", epochs: "number", batch: "number", dropout: "number", pool: "any", dense: "number" },
  ...{ margin: "number", scale: "number", heldOut: "number", validation: "number" },
};
const TRAINING = {
  ...RECIPE,
  seed: "number",
  threads: "number",
  split: "string",
  trees: "object",
  keepMisfits: "boolean",
} as const;
const NUMBERING = { layerPattern: "string", firstLayer: "number" } as const;
const PLATE = { scan: "any", scanStart: "number", parts: "string", layerHeight: "any" } as const;
const BUILD: OptionKinds<QualifyOptions> = {
  ...NUMBERING,
  ...PLATE,
  plan: "string!",
  out: "string!",
  tolerance: "number",
  interfaceWidth: "number",
  meta: "object",
  rig: "any",
  threads: "number",
};

export const simulate: typeof simulateJob = checked(simulateJob, [], {
  ...{ out: "string!", layout: "string", build: "number", builds: "number", windows: "number", seed: "number" },
  ...{ process: "string", grades: "list", layers: "number", tracks: "number", remelt: "number", drift: "number" },
  ...{ wrong: "list", changes: "list", creep: "list", fouling: "list", shortTracks: "list", recoater: "list" },
  ...{ plate: "any", scan: "list", positions: "boolean", layerHeight: "number", order: "string", lost: "list" },
  ...{ delay: "number", laserDelays: "list", speedError: "number", uneven: "number", echo: "number", heat: "number" },
  faults: "list",
  sensors: "list",
  lasers: "list",
  offSpeed: "list",
  offPower: "list",
  misplaced: "list",
  sensorCreep: "list",
});

export const inspect: typeof inspectJob = checked(inspectJob, ["path"], { rig: "any", rate: "any" });

export const prepare: typeof prepareJob = checked(prepareJob, ["source"], {
  ...NUMBERING,
  ...PLATE,
  ...{ out: "string!", rig: "any", rate: "any", window: "any", unit: "string", plan: "string" },
  swapSensors: "boolean",
  column: "any",
  oneGrade: "boolean",
  meta: "object",
  threads: "number",
});

export const train: typeof trainJob = checked(trainJob, ["dataset"], {
  ...TRAINING,
  ...{ out: "string", recipe: "string", sensor: "any", loss: "string", meta: "object" },
});

export const adapt: typeof adaptJob = checked(adaptJob, ["model", "source"], {
  ...NUMBERING,
  ...PLATE,
  ...{ out: "string!", rig: "any", plan: "string", swapSensors: "boolean", threads: "number", meta: "object" },
  column: "any",
});

export const evaluate: typeof evaluateJob = checked(evaluateJob, ["model", "dataset"], {
  out: "string",
  threads: "number",
});

export const study: typeof studyJob = checked(studyJob, ["dataset"], {
  ...TRAINING,
  ...{ out: "string!", recipes: "list", seeds: "number", onEstimate: "function" },
});

const PREDICT: OptionKinds<PredictOptions> = { by: "string", threads: "number", swapSensors: "boolean" };

export const predict: typeof predictJob = async function* (...values: Parameters<typeof predictJob>) {
  checkCall("predict", ["model", "files"], PREDICT, values);
  yield* predictJob(...values);
};

export const qualify: typeof qualifyJob = checked(qualifyJob, ["model", "files"], BUILD);

export const monitor: typeof monitorJob = checked(monitorJob, ["model"], {
  ...BUILD,
  ...{ publicUrl: "string", reopen: "boolean", keepSignals: "string", signalsBudget: "number" },
  ...{
    watch: "string",
    listen: "any",
    stdin: "any",
    replay: "any",
    speed: "number",
    silence: "number",
    settle: "number",
  },
  ...{ sampleType: "string", bigEndian: "boolean", channels: "any", port: "any", token: "string", keepOpen: "boolean" },
  ...{ mqtt: "string", mqttUsername: "string", mqttPassword: "string", machine: "string", onAlarm: "string" },
});

export const fleet: typeof fleetJob = checked(fleetJob, ["folders"], {
  ...{ port: "any", token: "string", publicUrl: "string" },
  ...{ mqtt: "string", mqttUsername: "string", mqttPassword: "string" },
});

export const report: typeof reportJob = checked(reportJob, ["folder"], { digest: "string", out: "string" });

export const review: typeof reviewJob = checked(reviewJob, ["folder"], {
  ...{ layers: "any", caveat: "string", part: "string", accept: "boolean", reject: "boolean", by: "string!" },
  ...{ reason: "string", evidence: "any", measured: "string", layerHeight: "any" },
});

export const certificate: typeof certificateJob = checked(certificateJob, ["folder"], {
  out: "string!",
  part: "string",
  key: "string",
  font: "string",
});

export const verify: typeof verifyJob = checked(verifyJob, ["source"], {
  digest: "string",
  publicKey: "string",
  record: "string",
});

export const exportModel: typeof exportJob = checked(exportJob, ["model"], { out: "string!" });
