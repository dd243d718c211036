import { mean } from "../../../base/statistics.js";
import { Arena } from "../../../base/wasm.js";
import type { Dataset } from "../../../dataset/dataset.js";
import { readSpans } from "../../../dataset/sample-reader.js";
import { columnsOf } from "../../../network/losses/loss.js";
import { dot } from "../../algebra.js";
import { type Direction, estimatedDirections } from "../../measurement/directions.js";
import type { BandPrediction } from "../fit-scales.js";
import type { Experts } from "../fusion-model.js";
import { evenlyByGrade } from "../scales.js";
import { tilted } from "../sensor-changes.js";
import { expertReader } from "./expert-reader.js";

const WINDOWS_TRIED = 40;

function changed(samples: Float32Array, sensors: number, { sensor, kind }: Direction, size: number): Float32Array {
  const shaped = kind === "tilt" ? tilted(samples, sensors, size) : samples;
  const [before, after] = [samples, shaped]
    .map((all) => columnsOf(all, sensors, sensor, 1))
    .map((own) => dot(own, own));
  const factor = Math.sqrt((before / after) * Math.exp(kind === "gain" ? size : 0));
  return samples.map((value, at) => (at % sensors === sensor ? factor * shaped[at] : value));
}

/** The experts' value is no linear reader, so what each sensor change does to it is measured. It ignores an offset. */
export function expertSensitivity(
  { samples, grades }: Dataset,
  experts: Experts,
  heldOut: readonly BandPrediction[],
): number[] {
  const read = expertReader(
    experts,
    grades.flatMap(({ value }) => value ?? []),
    new Arena(),
  );
  const tried = evenlyByGrade(heldOut, WINDOWS_TRIED);
  const windows = readSpans(samples, tried);
  return estimatedDirections(samples.sensors).map((direction) => {
    const valueAt = (size: number): number =>
      mean(
        windows.map(
          (own, at) => read(changed(own, samples.sensors, direction, size), tried[at].logits).value as number,
        ),
      );
    const size = direction.changed / 2;
    return direction.kind === "offset" ? 0 : (valueAt(size) - valueAt(-size)) / (2 * size);
  });
}
