import { sum } from "../../base/statistics.js";
import type { Dataset } from "../../dataset/dataset.js";
import { foldsOf, NO_SPLIT, type Split, type SplitMode } from "../../dataset/split.js";
import { wholeTracks, windowsOf } from "../../dataset/windows.js";
import type { Fit } from "../fit.js";
import { fitNeighbours } from "../novelty/fit-neighbours.js";
import { crossValidateExperts, fitExperts } from "./experts/fit-experts.js";
import { EXPERTS } from "./experts/learners.js";
import { expertSensitivity } from "./experts/sensitivity.js";
import { type BandPrediction, fitScales, type ScalesRun, someGroups } from "./fit-scales.js";
import type { Experts } from "./fusion-model.js";

export const FOLDS = 4;
/** The experts learn from at most so many windows. Where there are fewer, overlapping crops make up the number. */
export const MOST_WINDOWS = 2500;
/** How much more log loss is accepted for speed, on much data or beside a printer. Elsewhere any gain keeps the experts. */
const SLACK = 1.25;
/** Beside a printer, or past so many values, a sample of windows must first show that the experts are worth their time. */
const SCREENING = { values: 6e6, windows: 300 };

/** The held-out windows that the experts may improve on: those of the score, but for the few that are far shorter. */
export function expertWindows(
  { tracks, rig }: Dataset,
  heldOut: readonly BandPrediction[],
  shortest: number,
): BandPrediction[] {
  const isWhole = ({ track, length }: BandPrediction): boolean =>
    length === tracks[track].length && 8 * length >= shortest;
  return heldOut.filter((window) => !window.isCrop && (window.length === rig.window || isWhole(window)));
}

async function withExperts(
  dataset: Dataset,
  heldOut: BandPrediction[],
  { folds, shortest }: { folds: readonly Split[]; shortest: number },
  run: ScalesRun,
): Promise<{ experts: Experts | null; heldOut: BandPrediction[] }> {
  const candidates = expertWindows(dataset, heldOut, shortest);
  const alone = { experts: null, heldOut };
  if (candidates.length === 0 || dataset.grades.length === 1) return alone;
  const values = sum(candidates.map(({ length }) => length)) * dataset.samples.sensors;
  if (dataset.rig.trigger || (values > SCREENING.values && candidates.length > 2 * SCREENING.windows)) {
    const { ensemble } = await crossValidateExperts(
      dataset,
      someGroups(candidates, SCREENING.windows),
      { folds, mostRows: 0 },
      run,
    );
    if (ensemble.usefulExperts(SLACK).length === 0) return alone;
  }
  const validation = await crossValidateExperts(
    dataset,
    someGroups(candidates, MOST_WINDOWS),
    { folds, mostRows: MOST_WINDOWS },
    run,
  );
  const needed = validation.ensemble.usefulExperts(dataset.rig.trigger ? SLACK : 1);
  if (needed.length === 0) return alone;
  // An expert that adds nothing on these windows may be the one that survives a change, so only speed leaves it out.
  const fit = fitExperts(dataset, validation, dataset.rig.trigger ? needed : EXPERTS);
  if (fit.experts.centres) fit.experts.sensitivity = expertSensitivity(dataset, fit.experts, fit.heldOut);
  // What is long enough for the experts, and was not read by them, would now be read otherwise.
  const shorter = heldOut.filter(({ length }) => length < validation.design.shortest);
  return { experts: fit.experts, heldOut: [...fit.heldOut, ...shorter].sort((a, b) => a.offset - b.offset) };
}

/** Cross-validates the bands and the experts, keeps those experts that add to the bands, and trains on everything. */
export async function fitFusion(dataset: Dataset, run: ScalesRun & { split: SplitMode }): Promise<Fit> {
  const folds = foldsOf(dataset, { count: FOLDS, mode: run.split, seed: run.seed });
  const bands = await fitScales(dataset, folds, wholeTracks(dataset), run);
  const { scales } = bands;
  const { experts, heldOut } = await withExperts(dataset, bands.heldOut, { folds, shortest: scales[0].shortest }, run);
  const neighbours = dataset.grades.length === 1 ? await fitNeighbours(dataset, folds, run) : undefined;
  const inTurn = `The score is from ${folds.length} such folds; the model was then trained on all the data.`;
  return {
    fitted: { head: "fusion", scales, experts, neighbours, embeddingWidth: dataset.grades.length },
    history: [],
    trained: windowsOf(dataset, undefined, 1),
    split: run.split === "none" ? NO_SPLIT : { kind: folds[0].kind, method: `${folds[0].method} ${inTurn}` },
    heldOut,
  };
}
