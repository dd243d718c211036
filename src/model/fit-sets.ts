// The laser's parameters follow the plan, whatever powder is there. A fit to several sets together would learn the
// laser, so each set is fitted by itself, and measures only between the grades that were printed with it.

import { InputError } from "../base/errors.js";
import { listOf } from "../base/wording.js";
import type { Dataset } from "../dataset/dataset.js";
import { type SetTracks, windowsIn } from "../dataset/parameter-sets.js";
import { foldsOf, type SplitMode } from "../dataset/split.js";
import { wholeTracks } from "../dataset/windows.js";
import { setInWords } from "../plate/parameters.js";
import { heldOutWindowsOf } from "./assemble.js";
import { FOLDS } from "./fusion/fit-fusion.js";
import { fitScales, type ScalesRun } from "./fusion/fit-scales.js";
import type { Lengths } from "./fusion/fusion-model.js";
import type { ModelContents, SetFit } from "./model.js";

/** Of one grade at one set, and again at each length of window. Fewer cannot be both fitted and held out. */
const FEWEST_WINDOWS = 12;

/** The tracks of one set as a data set of their own, without the grades that have too few. */
function datasetOf(dataset: Dataset, { byGrade }: SetTracks): Dataset {
  const kept = [...byGrade].filter(([, own]) => windowsIn(own, dataset.rig.window) >= FEWEST_WINDOWS);
  const tracks = kept.flatMap(([, own], grade) => own.map((track) => ({ ...track, grade })));
  return {
    ...dataset,
    grades: kept.map(([grade]) => dataset.grades[grade]),
    tracks: tracks.sort((a, b) => a.offset - b.offset),
  };
}

async function fitSet(
  own: Dataset,
  scales: readonly Lengths[],
  run: ScalesRun & { split: SplitMode },
): Promise<SetFit | undefined> {
  const isReached = ({ shortest }: Lengths): boolean =>
    own.grades.every((_, grade) => {
      const long = own.tracks.filter((track) => track.grade === grade && track.length >= shortest);
      return windowsIn(long, shortest) >= FEWEST_WINDOWS;
    });
  const reached =
    own.grades.length > 0 ? scales.filter(isReached).map(({ shortest, longest }) => ({ shortest, longest })) : [];
  // The mode "none" gives no folds, and no error, where there is too little to hold out.
  const folds =
    reached.length > 0
      ? foldsOf(own, { count: FOLDS, mode: run.split === "random" ? "random" : "none", seed: run.seed })
      : [];
  if (folds.length === 0) return undefined;
  const fit = await fitScales(own, folds, wholeTracks(own), run, reached);
  return { scales: fit.scales, heldOutWindows: heldOutWindowsOf(fit, own), split: folds[0].kind as SetFit["split"] };
}

/** `scales` are those of the model as a whole, whose features every set reads. */
export async function fitSets(
  dataset: Dataset,
  sets: readonly SetTracks[],
  scales: readonly Lengths[],
  run: ScalesRun & { split: SplitMode },
): Promise<Pick<ModelContents, "parameterSets" | "setFits">> {
  const labelsOf = ({ grades }: Dataset): string[] => grades.map(({ label }) => label);
  if (sets.length < 2) return { parameterSets: sets.map(({ set }) => ({ ...set, grades: labelsOf(dataset) })) };
  const fitted: Required<Pick<ModelContents, "parameterSets" | "setFits">> = { parameterSets: [], setFits: [] };
  for (const tracks of sets) {
    const own = datasetOf(dataset, tracks);
    const fit = await fitSet(own, scales, run);
    const lost = [...tracks.byGrade.keys()]
      .map((grade) => dataset.grades[grade])
      .filter((grade) => !fit || !own.grades.includes(grade));
    if (lost.length > 0)
      run.onWarning?.(
        `Too little was printed at ${setInWords(tracks.set)} to calibrate ${listOf(lost.map(({ label }) => label))} there. Print more layers of it.`,
      );
    if (!fit) continue;
    fitted.parameterSets.push({ ...tracks.set, grades: labelsOf(own) });
    fitted.setFits.push(fit);
  }
  if (fitted.setFits.length > 0) return fitted;
  throw new InputError(
    `${dataset.path} has too little at each of its ${sets.length} laser parameter sets to calibrate any.\nPrint more layers.`,
  );
}
