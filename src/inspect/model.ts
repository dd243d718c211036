import { type LimitAtSize, modelLimits } from "../judge/model-limits.js";
import { loadModel } from "../model/file/model-file.js";
import { heldOutScores } from "../model/held-out.js";
import type { ClassScores } from "../model/metrics.js";
import type { ModelCard } from "../model/model.js";
import { layoutOf } from "../network/architecture.js";
import { describeModel } from "../study/model.js";

export interface ModelInspection extends ModelCard, ClassScores {
  kind: "model";
  path: string;
  /** Of the file. */
  sha256: string;
  description: string;
  /** Of the network, where it has one. */
  parameters: number;
  labels: string[];
  /** Held-out windows, as [true label][predicted label]. */
  confusion: number[][];
  /** For a few laser times a layer. */
  detectionLimits: LimitAtSize[];
}

export async function inspectModel(path: string): Promise<ModelInspection> {
  const model = await loadModel(path);
  const { recipe, seed, rig, grades, meta, data, trainWindows, epochs, heldOut, shortestWindow, knowsUnfamiliar } =
    model;
  return {
    kind: "model",
    path,
    sha256: model.sha256,
    formatVersion: model.formatVersion,
    adaptation: model.adaptation,
    parameterSets: model.parameterSets,
    misfits: model.misfits,
    recipe,
    description: describeModel(model),
    parameters: "network" in model.fitted ? layoutOf(model.fitted.network.architecture).parameters : 0,
    unit: model.unit,
    grades,
    trainWindows,
    epochs,
    seed,
    heldOut,
    ...heldOutScores(model),
    detectionLimits: modelLimits(model),
    shortestWindow,
    knowsUnfamiliar,
    meta,
    rig,
    data,
  };
}
