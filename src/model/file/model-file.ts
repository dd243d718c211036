import { type Architecture, layoutOf, type Network, valuesOf } from "../../network/architecture.js";
import { MODEL_VERSION, type Model, type ModelContents } from "../model.js";
import { checkForest } from "../trees/check.js";
import { fromVersion1 } from "../version-1/migrate.js";
import { checkMetadata } from "./model-schema.js";
import { type FileKind, isTensorFile, readTensorFile, Shaped, writeTensorFile } from "./tensor-file.js";

const MODEL: FileKind = { kind: "model", version: MODEL_VERSION };

/** In the file, each tensor of a network stands under its own name. */
type StoredNetwork = { architecture: Architecture } & Record<string, Float32Array>;

function stored({ architecture, weights }: Network): object {
  const tensors = layoutOf(architecture).tensors.map((tensor) => [
    tensor.name,
    new Shaped(valuesOf(weights, tensor), tensor.shape),
  ]);
  return { architecture, ...Object.fromEntries(tensors) };
}

function restored(network: StoredNetwork): Network {
  const { architecture } = network;
  const layout = layoutOf(architecture);
  const weights = new Float32Array(layout.size);
  for (const { name, offset } of layout.tensors) weights.set(network[name], offset);
  return { architecture, weights };
}

export function isModelFile(path: string): boolean {
  return isTensorFile(path, MODEL);
}

export function saveModel(path: string, contents: ModelContents): void {
  const { fitted, heldOutWindows, grades } = contents;
  const probabilities = new Shaped(heldOutWindows.probabilities, [heldOutWindows.grade.length, grades.length]);
  writeTensorFile(path, MODEL, {
    ...contents,
    fitted: "network" in fitted ? { ...fitted, network: stored(fitted.network) } : fitted,
    heldOutWindows: { ...heldOutWindows, probabilities },
  });
}

/** Opens a model file. A model that is already open is passed through. */
export async function loadModel(source: string | Model): Promise<Model> {
  if (typeof source !== "string") return source;
  const { contents: read, version, sha256 } = readTensorFile<ModelContents>(source, MODEL);
  const contents = { ...(version === 1 ? fromVersion1(read) : read), parameterSets: read.parameterSets ?? [] };
  checkMetadata(contents, source);
  const { fitted } = contents;
  if (fitted.head === "trees") checkForest(fitted.forest, source);
  if ("network" in fitted) fitted.network = restored(fitted.network as unknown as StoredNetwork);
  return { ...contents, path: source, sha256 };
}
