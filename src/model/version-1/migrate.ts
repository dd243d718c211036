import type { Fitted } from "../fitted.js";
import type { ModelContents } from "../model.js";

/** A model of version 1 in today's form. It has no `scales`, and its `fusion` is what is now the head `encoder`. */
export function fromVersion1(model: ModelContents): ModelContents {
  const { head, scales: encoderScales, ...rest } = model.fitted;
  const fitted = {
    ...rest,
    scales: [],
    ...(head === "fusion" ? { head: "encoder", encoderScales } : { head }),
  } as Fitted;
  const zeros = new Int32Array(model.heldOutWindows.grade.length);
  const heldOutWindows = { ...model.heldOutWindows, inTrack: zeros, crop: zeros };
  return { ...model, formatVersion: 1, adaptation: null, fitted, heldOutWindows };
}
