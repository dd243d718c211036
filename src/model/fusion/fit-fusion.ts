import { type Progress, reportProgress } from "../../base/job.js";
import { clamp } from "../../base/statistics.js";
import type { Dataset, Span } from "../../dataset/dataset.js";
import { foldsOf, NO_SPLIT, type SplitMode } from "../../dataset/split.js";
import { type LabelledWindow, wholeTracks, windowsOf } from "../../dataset/windows.js";
import { shortestLength } from "../../network/architecture.js";
import { Trainer } from "../../network/trainer.js";
import type { Fit, HeldOutPrediction } from "../fit.js";
import { fitNetwork, type TrainingRun } from "../fit-network.js";
import { decide } from "./decide.js";
import { encoderDesign, encoderPlan } from "./encoder-plan.js";
import { EMBEDDING_WIDTH } from "./examiner.js";
import { fitBlend, type Trial } from "./fit-blend.js";
import { Member } from "./member.js";
import { examplesOf, scaleDesigns } from "./scales.js";

interface FusionRun extends TrainingRun {
  split: SplitMode;
  epochs?: number;
}

const FOLDS = 4;
/** Once so many windows have been held out, and in two folds, further folds would tell nothing new. */
const ENOUGH_HELD_OUT = 8000;
/** Short crops of each fold that calibrate a scale, beside the tracks that really are that short. */
const SHORT_TRIALS = 500;

/** One fold's evidence at one scale. The first trials are those of `windows`. */
interface Round {
  windows: LabelledWindow[];
  trials: Trial[];
}

function foldsWorthRunning(windows: number): number {
  return clamp(Math.ceil((FOLDS * ENOUGH_HELD_OUT) / windows), 2, FOLDS);
}

/** All encoders' training together, as a multiple of the last one's. */
export function trainingMultiple(windows: number): number {
  return 1 + foldsWorthRunning(windows) * (1 - 1 / FOLDS);
}

/** Each fold's windows, judged with a blend that was fitted to the other folds alone. */
function crossValidate(rounds: readonly Round[], grades: number, values: readonly number[]): HeldOutPrediction[] {
  return rounds.flatMap(({ windows, trials }, fold) => {
    if (windows.length === 0) return [];
    const others = rounds.flatMap((round, other) => (other === fold ? [] : round.trials));
    const blend = fitBlend(others, grades, values);
    return windows.map((window, index) => ({
      ...window,
      ...decide(trials[index], trials[index].centres, blend, values),
    }));
  });
}

/**
 * Trains the encoder and the spectral experts on each fold of the data, weighs and calibrates them on what the folds
 * held out, and then trains them once more on everything.
 */
export async function fitFusion(dataset: Dataset, run: FusionRun): Promise<Fit> {
  const { grades, samples } = dataset;
  const values = grades.flatMap(({ value }) => value ?? []);
  const design = encoderDesign(dataset, run.epochs);
  const { architecture } = design;
  const scales = scaleDesigns(dataset, shortestLength(architecture.filters.length, architecture.pool));
  const shortestWindow = scales[scales.length - 1].shortest;
  const trained = windowsOf(dataset, undefined, shortestWindow);
  const folds = foldsOf(dataset, { count: FOLDS, mode: run.split, seed: run.seed }).slice(
    0,
    foldsWorthRunning(trained.length),
  );

  const trainer = new Trainer(architecture, samples, {
    windows: design.batch,
    length: design.crop,
    threads: run.threads,
  });
  const progressOf = (number: number, share: number): Progress => ({
    stage: "Training",
    done: number + share,
    total: folds.length + 1,
    detail: number < folds.length ? `fold ${number + 1} of ${folds.length}` : "on all the data",
  });
  const encoderFor = (spans: readonly Span[], number: number): ReturnType<typeof fitNetwork> =>
    fitNetwork(trainer, encoderPlan(dataset, design, spans, run.seed, number), {
      ...run,
      onProgress: ({ done, total }) => run.onProgress?.(progressOf(number, done / total)),
    });

  try {
    const rounds: Round[][] = scales.map(() => []);
    for (const [number, { train, heldOut }] of folds.entries()) {
      const member = new Member(dataset, (await encoderFor(train, number)).network);
      const unseen = windowsOf(dataset, heldOut, shortestWindow);
      for (const [place, scale] of scales.entries()) {
        const windows = unseen.filter(({ length }) => length >= scale.shortest && length <= scale.longest);
        const crops =
          place > 0 && windows.length < SHORT_TRIALS ? examplesOf(dataset, heldOut, scale, SHORT_TRIALS) : [];
        rounds[place].push({
          windows,
          trials: member.examine([...windows, ...crops], scale, member.fitExperts(train, scale)),
        });
        await reportProgress(run, progressOf(number, 1));
      }
    }
    const everything = wholeTracks(dataset);
    const { network, history } = await encoderFor(everything, folds.length);
    const member = new Member(dataset, network);
    const fittedScales = scales.map((scale, place) => {
      const experts = member.fitExperts(everything, scale);
      // Without folds the blend has only the training windows. Nothing is then held out, so no layer can pass.
      const trials =
        folds.length > 0
          ? rounds[place].flatMap((round) => round.trials)
          : member.examine(examplesOf(dataset, everything, scale, SHORT_TRIALS), scale, experts);
      const { shortest, segment } = scale;
      return { shortest, segment, experts, blend: fitBlend(trials, grades.length, values) };
    });
    const inTurn = `The score is from ${folds.length} such folds; the model was then trained on all the data.`;
    return {
      fitted: { network, embeddingWidth: EMBEDDING_WIDTH, head: "fusion", scales: fittedScales },
      history,
      trained,
      shortestWindow,
      split: run.split === "none" ? NO_SPLIT : { kind: folds[0].kind, method: `${folds[0].method} ${inTurn}` },
      heldOut: rounds
        .flatMap((ofScale) => crossValidate(ofScale, grades.length, values))
        .sort((a, b) => a.offset - b.offset),
    };
  } finally {
    await trainer.close();
  }
}
