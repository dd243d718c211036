import { groupBy } from "../base/lists.js";
import { mean, sum } from "../base/statistics.js";
import type { NoiseEvidence } from "../model/measurement/evidence.js";
import type { LayerReader, PartReading, WindowReading } from "../model/measurement/layer-reader.js";
import type { Calibration } from "./calibration.js";
import type { SetWindow } from "./coverage.js";

/** What windows of the set `own` would have read at the set `chief`, whose bias and noise are then taken for theirs. */
function inTermsOf(
  chief: Calibration,
  own: Calibration,
  windows: readonly SetWindow[],
  readings: PartReading["windows"],
): PartReading["windows"] {
  const [{ errors: to }, { errors: from }] = [chief, own];
  if (!to || !from || chief === own) return readings;
  const truth = from.unbiased(mean(readings.flatMap((reading) => reading?.value ?? [])) || 0);
  const [theirs, ours] = [from, to].map(({ noise }) => noise.at(truth));
  return readings.map((reading, at): WindowReading | undefined => {
    const fullness = Math.min(windows[at].length / own.model.rig.window, 1);
    const shift = to.bias(truth) + ours.bias(fullness) - from.bias(truth) - theirs.bias(fullness);
    const wider = Math.max((theirs.deviation(fullness) / ours.deviation(fullness)) ** 2, 1);
    return reading && { ...reading, value: reading.value + shift, inflation: reading.inflation * wider };
  });
}

/** Reads the windows of a layer by the curve of each one's parameter set, and each part in the terms of its `chiefs`. */
export function readSets(
  parts: readonly (readonly SetWindow[])[],
  chiefs: readonly number[],
  calibrationOf: (set: number) => Calibration,
  earlier: NoiseEvidence,
): ReturnType<LayerReader["read"]> {
  const timeIn = (windows: readonly SetWindow[]): number => sum(windows.map(({ length }) => length));
  const sets = [...groupBy(parts.flat(), ({ set = 0 }) => set)].sort(
    ([, one], [, other]) => timeIn(other) - timeIn(one),
  );
  if (sets.length < 2 && parts.every((own, at) => own.length === 0 || chiefs[at] === sets[0][0]))
    return calibrationOf(sets[0]?.[0] ?? 0).reader.read(parts, earlier);
  const bySet = sets.map(([set]) => {
    const windows = parts.map((own) => own.filter((window) => (window.set ?? 0) === set));
    return { set, windows, ...calibrationOf(set).reader.read(windows, earlier) };
  });
  const joined = parts.map((all, part): PartReading => {
    const own = bySet.map((one) => one.parts[part]);
    const readings = new Map(
      bySet.flatMap(({ set, windows }, place) =>
        inTermsOf(calibrationOf(chiefs[part]), calibrationOf(set), windows[part], own[place].windows).map(
          (reading, at) => [windows[part][at], reading] as const,
        ),
      ),
    );
    const total = (key: "scores" | "information"): number[] =>
      own[0][key].map((_, at) => sum(own.map((one) => one[key][at])));
    return {
      windows: all.map((window) => readings.get(window)),
      scores: total("scores"),
      information: total("information"),
      misfits: own.flatMap(({ misfits }) => misfits),
    };
  });
  return { parts: joined, noises: bySet[0].noises, hasBackground: bySet[0].hasBackground };
}
