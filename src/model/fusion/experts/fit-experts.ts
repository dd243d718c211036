import { reportProgress } from "../../../base/job.js";
import { groupBy, range } from "../../../base/lists.js";
import { Random } from "../../../base/random.js";
import { argmax, mean, sum } from "../../../base/statistics.js";
import { Arena } from "../../../base/wasm.js";
import type { Dataset } from "../../../dataset/dataset.js";
import type { Split } from "../../../dataset/split.js";
import type { LabelledWindow } from "../../../dataset/windows.js";
import { meanOf, stacked } from "../../algebra.js";
import { doubtAfter, reweighed } from "../blend.js";
import type { BandPrediction, ScalesRun } from "../fit-scales.js";
import type { ExpertFits, ExpertName, Experts } from "../fusion-model.js";
import { localValue } from "../local-value.js";
import { measureCrops } from "../measure.js";
import { cropsOf, evenly, insideOf } from "../scales.js";
import { designExperts } from "./design.js";
import { Ensemble, type Voter } from "./ensemble.js";
import { ExpertFeatures } from "./features.js";
import { EXPERTS, LEARNERS, type Learner } from "./learners.js";
import { MOST_SLOWING } from "./slowed.js";

/** The steadiest way to fit an expert stands unless its loss is this many times another's. */
const CLEARLY_BETTER = 1.1;
const COST_OF_EQUAL_PRIORS = 0.002;
/** The fine spectrum gives the value where its error is below this share of the bands'. */
const FAR_BETTER = 0.6;

export interface CrossValidation {
  design: Experts["design"];
  ensemble: Ensemble;
  /** The way to fit each expert that did best. */
  learners: { [Name in ExpertName]: Learner<ExpertFits[Name]> };
}

/** Up to `room` crops that lie across the windows. */
function overlapping(
  dataset: Dataset,
  windows: readonly LabelledWindow[],
  room: number,
  seed: number,
): LabelledWindow[] {
  const { window } = dataset.rig;
  const starts = new Set(windows.map(({ offset }) => offset));
  const crops = room > windows.length / 4 ? cropsOf(dataset, { shortest: window, longest: window }, room, seed) : [];
  return crops.filter(({ offset }) => !starts.has(offset));
}

/** Cross-validates every expert on `windows`, with up to `mostRows` of them and of overlapping crops to train on. */
export async function crossValidateExperts(
  dataset: Dataset,
  windows: readonly BandPrediction[],
  { folds, mostRows }: { folds: readonly Pick<Split, "train">[]; mostRows: number },
  run: ScalesRun,
): Promise<CrossValidation> {
  const { samples, grades, tracks } = dataset;
  const design = designExperts(dataset, windows, run.seed);
  const plain = [...windows, ...overlapping(dataset, windows, mostRows - windows.length, run.seed)];
  const random = new Random(run.seed, 4);
  // Where no crop can be shifted, each track is an event of its own, which could as well have been slower.
  const copies = (
    dataset.rig.trigger || plain.length > windows.length ? [] : evenly(windows, Math.max(mostRows - windows.length, 0))
  ).map((window) => ({
    ...window,
    slowing: MOST_SLOWING ** random.uniform(0.3, 1),
  }));
  const crops = [...plain, ...copies];
  const [rows] = await measureCrops(samples, [{ kind: design, crops }], run);
  const features = new ExpertFeatures(design, samples.sensors, new Arena());
  const independence = Math.min(sum(tracks.map(({ length }) => length)) / sum(plain.map(({ length }) => length)), 1);
  const rounds = folds
    .map(({ train }, fold) => {
      const isInside = insideOf(train);
      return {
        train: range(crops.length).filter((row) => isInside(crops[row])),
        unseen: range(windows.length).filter((row) => windows[row].fold === fold),
      };
    })
    .filter(({ unseen }) => unseen.length > 0);

  const ensemble = new Ensemble(windows, { bands: windows.map(({ logits }) => logits) });
  const learners: Partial<Record<ExpertName, Learner<unknown>>> = {};
  for (const [done, name] of EXPERTS.entries()) {
    const own = rows.map((row) => features.of(name, row));
    const training = {
      rows: own,
      labels: crops.map(({ grade }) => grade),
      grades: grades.length,
      plain: plain.length,
      independence,
      features,
      seed: run.seed,
    };
    const tried = [];
    for (const learner of LEARNERS[name](training)) {
      const scores = windows.map((): Float32Array => new Float32Array(grades.length));
      for (const { train, unseen } of rounds.filter((round) => round.train.length > 0)) {
        await reportProgress(run, { stage: "Trying the experts", done, total: EXPERTS.length, detail: name });
        for (const [place, seen] of learner.tryOn(train, unseen).entries()) scores[unseen[place]] = seen;
      }
      tried.push({ learner, scores, loss: new Ensemble(windows, { [name]: scores }).weigh([name]).loss });
    }
    const best = tried[argmax(tried.map(({ loss }, place) => -loss * (place > 0 ? CLEARLY_BETTER : 1)))];
    learners[name] = best.learner;
    ensemble.scores[name] = best.scores;
  }
  return { design, ensemble, learners: learners as CrossValidation["learners"] };
}

/** Where the signals do not change smoothly with the value, the odds between neighbouring grades read it better. */
function localValues(
  { windows, scores }: Ensemble,
  probabilities: readonly Float32Array[],
  values: readonly number[],
): { centres: Float32Array; values: number[] } | undefined {
  const logits = scores.spectrum as Float32Array[];
  const members = values.map((_, grade) => logits.filter((_, row) => windows[row].grade === grade));
  if (values.length === 0 || members.some(({ length }) => length === 0)) return;
  const centres = members.map(meanOf);
  const local = logits.map((own, row) => localValue(own, centres, argmax(probabilities[row]), values));
  const errorOf = (seen: readonly number[]): number =>
    mean(seen.map((value, row) => (value - values[windows[row].grade]) ** 2));
  const isBetter = errorOf(local) < FAR_BETTER ** 2 * errorOf(windows.map(({ value }) => value));
  return isBetter ? { centres: stacked(centres), values: local } : undefined;
}

/** How often each grade was recorded says little of the next build, so all count the same if that costs next to nothing. */
function fitPriors({ windows }: Ensemble, probabilities: readonly Float32Array[], grades: number): number[] {
  const counts = groupBy(windows, ({ grade }) => grade);
  const [asSeen, equal] = [0, -1].map((power) =>
    range(grades).map((grade) => (counts.get(grade)?.length ?? 1) ** power),
  );
  const accuracyWith = (priors: number[]): number =>
    mean(windows.map(({ grade }, row) => Number(argmax(reweighed(probabilities[row], priors)) === grade)));
  return accuracyWith(equal) >= accuracyWith(asSeen) - COST_OF_EQUAL_PRIORS ? equal : asSeen;
}

/** Fits the experts `kept` to all rows, and gives the held-out windows as the blend with them reads those. */
export function fitExperts(
  { grades, rig }: Dataset,
  { design, ensemble, learners }: CrossValidation,
  kept: readonly ExpertName[],
): { experts: Experts; heldOut: BandPrediction[] } {
  const voters: Voter[] = ["bands", ...kept];
  const { weights } = ensemble.weigh(voters);
  const asSeen = ensemble.probabilities(voters);
  const priors = fitPriors(ensemble, asSeen, grades.length);
  const probabilities = asSeen.map((own) => reweighed(own, priors));
  const local = kept.includes("spectrum")
    ? localValues(
        ensemble,
        probabilities,
        grades.flatMap(({ value }) => value ?? []),
      )
    : undefined;
  return {
    experts: {
      design,
      fits: Object.fromEntries(kept.map((name) => [name, learners[name].fit()])),
      weights: Object.fromEntries(voters.map((voter, place) => [voter, weights[place]])),
      doubt: doubtAfter(ensemble.windows.length),
      priors,
      gains: rig.sensors.map(() => 1),
      centres: local?.centres ?? null,
    },
    heldOut: ensemble.windows.map((window, row) => ({
      ...window,
      probabilities: probabilities[row],
      value: local?.values[row] ?? window.value,
      reading: local?.values[row] ?? window.reading,
    })),
  };
}
