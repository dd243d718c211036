import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { adaptModel } from "../adapt/adapt-model.js";
import { InputError } from "../base/errors.js";
import { holdFile } from "../base/output.js";
import { threadCount } from "../base/thread-pool.js";
import { count } from "../base/wording.js";
import type { Dataset } from "../dataset/dataset.js";
import { withParameters } from "../dataset/parameter-sets.js";
import { isDataset, openDataset } from "../dataset/store.js";
import { isModelFile, loadModel, saveModel } from "../model/file/model-file.js";
import { canPass, type Model } from "../model/model.js";
import { inWindowsOf } from "../model/same-signals.js";
import { parametersInMeta } from "../plate/parameters.js";
import { loadRigSettings } from "../signal/load-rig.js";
import { rewire } from "../signal/rewire.js";
import type { Rig } from "../signal/rig.js";
import { type PrepareOptions, prepare } from "./prepare.js";

export interface AdaptOptions extends Omit<PrepareOptions, "rate" | "window" | "unit" | "oneGrade"> {
  /** The model file to write. */
  out: string;
  /** Other wiring for the same sensors. */
  rig?: string | Partial<Rig>;
  /** Replaces entries of the model's own, such as the machine after a move to a sister printer. `power` and `speed` are the known layers'. */
  meta?: Record<string, string>;
}

/** Cuts the known layers with the model's rig. A sensor may have moved, so its delay is found anew where it can be. */
async function prepareKnown(
  model: Model,
  sources: string[],
  folder: string,
  { rig: wiring, meta: _, ...options }: AdaptOptions,
): Promise<Dataset> {
  const undelayed = { ...model.rig, sensors: model.rig.sensors.map(({ delay: _, ...sensor }) => sensor) };
  const rig = wiring === undefined ? undelayed : rewire(undelayed, await loadRigSettings(wiring));
  const first = await prepare(sources, { ...options, rig, out: join(folder, "first"), oneGrade: true });
  const lost = first.setAside.find(({ reason }) => reason.startsWith("sensor "));
  if (lost) {
    throw new InputError(
      `${model.path} cannot be adapted on ${sources[0]}: in ${count(lost.count, lost.what)}, ${lost.reason}.\nCheck its cable, and record the layers again.`,
    );
  }
  const sensors = first.rig.sensors.map((sensor, index) => ({
    ...sensor,
    delay: sensor.delay ?? model.rig.sensors[index].delay,
  }));
  if (sensors.every(({ delay }, index) => delay === first.rig.sensors[index].delay)) return first;
  return prepare(sources, {
    ...options,
    rig: { ...rig, sensors },
    out: join(folder, "second"),
    oneGrade: true,
    onWarning: undefined,
  });
}

/** Fits a model to changed sensors, from a few layers of known composition: a data set, or what `prepare` takes. */
export async function adapt(
  modelSource: string | Model,
  source: string | readonly string[],
  options: AdaptOptions,
): Promise<Model> {
  const model = await loadModel(modelSource);
  if (!canPass(model))
    throw new InputError(
      `${model.path} is a model of version ${model.formatVersion}, which cannot be adapted.\nTrain again from the same data set.`,
    );
  const { out, force, meta } = options;
  const sources = [source].flat();
  return holdFile(out, { force, inputs: [model.path, ...sources] }, isModelFile, async () => {
    const folder = await mkdtemp(join(tmpdir(), "alloyscope-adapt-"));
    try {
      const known = isDataset(sources[0])
        ? await openDataset(sources[0])
        : await prepareKnown(model, sources, folder, options);
      const run = { ...options, seed: model.seed, threads: threadCount(options.threads) };
      const tracks = withParameters(known.tracks, parametersInMeta(meta, options.onWarning));
      const adapted = await adaptModel(model, inWindowsOf(model, { ...known, tracks, path: sources[0] }), run);
      saveModel(out, { ...adapted, meta: { ...model.meta, ...meta } });
      return await loadModel(out);
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  });
}
