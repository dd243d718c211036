import { count } from "../base/wording.js";
import type { Dataset } from "../dataset/dataset.js";
import { stacked } from "./algebra.js";
import type { Fit } from "./fit.js";
import { heldOutOutcomes } from "./held-out.js";
import { accuracyOf } from "./metrics.js";
import { type HeldOutWindows, MODEL_VERSION, type ModelContents } from "./model.js";
import { windowKeys } from "./window-keys.js";

export function heldOutWindowsOf({ heldOut }: Pick<Fit, "heldOut">, { tracks }: Dataset): HeldOutWindows {
  return {
    grade: Int32Array.from(heldOut, ({ grade }) => grade),
    group: Int32Array.from(heldOut, ({ group }) => group),
    offset: Float64Array.from(heldOut, ({ offset }) => offset),
    build: Int32Array.from(heldOut, ({ build }) => build),
    length: Int32Array.from(heldOut, ({ length }) => length),
    inTrack: Int32Array.from(heldOut, ({ track, offset }) => offset - tracks[track].offset),
    crop: Int32Array.from(heldOut, ({ isCrop }) => Number(isCrop)),
    probabilities: stacked(heldOut.map(({ probabilities }) => probabilities)),
    value: Float32Array.from(heldOut, ({ value }) => value),
    reading: Float32Array.from(heldOut, ({ reading }) => reading),
    unfamiliar: Int32Array.from(heldOut, ({ unfamiliar }) => Number(unfamiliar)),
  };
}

/** Joins a fit with what the model file says about its data and its score. */
export function assembleModel(
  dataset: Dataset,
  fit: Fit,
  about: Pick<ModelContents, "recipe" | "seed" | "meta" | "parameterSets" | "setFits" | "chosenFrom" | "misfits">,
): ModelContents {
  const { rig, grades, unit, fingerprint, sources, tracks, simulated, pinned } = dataset;
  const { fitted, history, trained, split } = fit;
  const heldOutWindows = heldOutWindowsOf(fit, dataset);
  return {
    ...about,
    formatVersion: MODEL_VERSION,
    adaptation: null,
    rig,
    grades,
    ...(unit && { unit }),
    data: {
      fingerprint,
      sourceHashes: sources.map(({ sha256 }) => sha256),
      builds: new Set(tracks.map(({ build }) => build)).size,
      simulated,
    },
    trainWindows: trained.length,
    epochs: history.length,
    heldOut:
      split.kind === "none" || grades.length === 1
        ? null
        : {
            ...accuracyOf(heldOutOutcomes({ heldOutWindows, grades, rig, fitted })),
            split: split.kind,
            method:
              split.method +
              (about.misfits
                ? ` The score leaves out ${count(about.misfits.length, "recording")} that did not fit the label.`
                : ""),
          },
    shortestWindow: 1,
    knowsUnfamiliar: true,
    pinned,
    history,
    fitted,
    heldOutWindows,
    trainedKeys: windowKeys(dataset, trained).sort(),
  };
}
