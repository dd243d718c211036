import * as z from "zod";
import { asInputError } from "../base/errors.js";
import type { QualifyOptions } from "../build/options.js";
import type { PaperRecipe } from "../model/paper/recipes.js";
import { adapt as adaptJob } from "./adapt.js";
import { certificate as certificateJob } from "./certificate.js";
import { callback, checkCall, type OptionSchemas } from "./check-call.js";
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

// Only the types are checked here. Each job knows the ranges, and gives the same message for a flag.
const path = z.string();
const text = z.string().optional();
const number = z.number().optional();
const flag = z.boolean().optional();
const list = z.array(z.unknown()).optional();
const object = z.object({}).optional();
/** It has several forms, which its job tells apart. */
const mixed = z.unknown().optional();

/** A job as the library gives it: for callers that no type checker and no parser of flags has seen. */
function checked<Some extends Job>(
  job: Some,
  inputs: readonly string[],
  schemas: OptionSchemas<OptionsOf<Some>>,
): Some {
  return (async (...values: never[]) => {
    checkCall(job.name.replace(/\d+$/, ""), inputs, schemas, values);
    try {
      return await job(...values);
    } catch (error) {
      throw asInputError(error) ?? error;
    }
  }) as Some;
}

const RECIPE: OptionSchemas<Partial<Omit<PaperRecipe, "sensor" | "loss">>> = {
  ...{ optimiser: text, learningRate: number, momentum: number, weightDecay: number, decayEvery: number },
  ...{ decayFactor: number, epochs: number, batch: number, dropout: number, pool: mixed, dense: number },
  ...{ margin: number, scale: number, heldOut: number, validation: number },
};
const TRAINING = {
  ...RECIPE,
  seed: number,
  threads: number,
  split: text,
  trees: object,
  keepMisfits: flag,
};
const NUMBERING = { layerPattern: text, firstLayer: number };
const PLATE = { scan: mixed, scanStart: number, parts: text, layerHeight: mixed };
const BUILD: OptionSchemas<QualifyOptions> = {
  ...NUMBERING,
  ...PLATE,
  plan: path,
  out: path,
  tolerance: number,
  interfaceWidth: number,
  meta: object,
  rig: mixed,
  threads: number,
};

export const simulate: typeof simulateJob = checked(simulateJob, [], {
  ...{ out: path, layout: text, build: number, builds: number, windows: number, seed: number },
  ...{ process: text, grades: list, layers: number, tracks: number, remelt: number, drift: number },
  ...{ wrong: list, changes: list, creep: list, fouling: list, shortTracks: list, recoater: list },
  ...{ plate: mixed, scan: list, positions: flag, layerHeight: number, order: text, lost: list },
  ...{ delay: number, laserDelays: list, speedError: number, uneven: number, echo: number, heat: number },
  faults: list,
  sensors: list,
  lasers: list,
  offSpeed: list,
  offPower: list,
  misplaced: list,
  sensorCreep: list,
});

export const inspect: typeof inspectJob = checked(inspectJob, ["path"], { rig: mixed, rate: mixed });

export const prepare: typeof prepareJob = checked(prepareJob, ["source"], {
  ...NUMBERING,
  ...PLATE,
  ...{ out: path, rig: mixed, rate: mixed, window: mixed, unit: text, plan: text },
  swapSensors: flag,
  column: mixed,
  oneGrade: flag,
  meta: object,
  threads: number,
});

export const train: typeof trainJob = checked(trainJob, ["dataset"], {
  ...TRAINING,
  ...{ out: text, recipe: text, sensor: mixed, loss: text, meta: object },
});

export const adapt: typeof adaptJob = checked(adaptJob, ["model", "source"], {
  ...NUMBERING,
  ...PLATE,
  ...{ out: path, rig: mixed, plan: text, swapSensors: flag, threads: number, meta: object },
  column: mixed,
});

export const evaluate: typeof evaluateJob = checked(evaluateJob, ["model", "dataset"], {
  out: text,
  threads: number,
});

export const study: typeof studyJob = checked(studyJob, ["dataset"], {
  ...TRAINING,
  ...{ out: path, recipes: list, seeds: number, onEstimate: callback },
});

const PREDICT: OptionSchemas<PredictOptions> = { by: text, threads: number, swapSensors: flag };

export const predict: typeof predictJob = async function* (...values: Parameters<typeof predictJob>) {
  checkCall("predict", ["model", "files"], PREDICT, values);
  yield* predictJob(...values);
};

export const qualify: typeof qualifyJob = checked(qualifyJob, ["model", "files"], BUILD);

export const monitor: typeof monitorJob = checked(monitorJob, ["model"], {
  ...BUILD,
  ...{ publicUrl: text, reopen: flag, keepSignals: text, signalsBudget: number },
  ...{
    watch: text,
    listen: mixed,
    stdin: mixed,
    replay: mixed,
    speed: number,
    silence: number,
    settle: number,
  },
  ...{ sampleType: text, bigEndian: flag, channels: mixed, port: mixed, token: text, keepOpen: flag },
  ...{ mqtt: text, mqttUsername: text, mqttPassword: text, machine: text, onAlarm: text },
});

export const fleet: typeof fleetJob = checked(fleetJob, ["folders"], {
  ...{ port: mixed, token: text, publicUrl: text },
  ...{ mqtt: text, mqttUsername: text, mqttPassword: text },
});

export const report: typeof reportJob = checked(reportJob, ["folder"], { digest: text, out: text });

export const review: typeof reviewJob = checked(reviewJob, ["folder"], {
  ...{ layers: mixed, caveat: text, part: text, accept: flag, reject: flag, by: z.string() },
  ...{ reason: text, evidence: mixed, measured: text, layerHeight: mixed },
});

export const certificate: typeof certificateJob = checked(certificateJob, ["folder"], {
  out: path,
  part: text,
  key: text,
  font: text,
});

export const verify: typeof verifyJob = checked(verifyJob, ["source"], {
  digest: text,
  publicKey: text,
  record: text,
});

export const exportModel: typeof exportJob = checked(exportJob, ["model"], { out: path });
