import { range } from "../../../base/lists.js";
import { Random } from "../../../base/random.js";
import { affine } from "../../algebra.js";
import { tempered } from "../blend.js";
import type { ExpertFits, ExpertName } from "../fusion-model.js";
import { Ridge } from "./convolutions.js";
import { fitExtraTrees, treeVotes } from "./extra-trees.js";
import type { ExpertFeatures } from "./features.js";
import { fitSpectrum, spectrumLogits } from "./fine-spectrum.js";
import { LEVEL_FEATURES } from "./quantiles.js";

export const EXPERTS: readonly ExpertName[] = ["spectrum", "quantiles", "convolutions"];

/** An expert's features of the training windows. */
export interface TrainingSet {
  rows: Float32Array[];
  labels: number[];
  /** How many of the rows are windows as they were. The rest are slowed copies. */
  plain: number;
  grades: number;
  /** The share of the rows that is worth independent windows, as crops may overlap. */
  independence: number;
  features: ExpertFeatures;
  seed: number;
}

/** One way to fit an expert. Held-out windows choose among an expert's ways, of which the first is the steadiest. */
export interface Learner<Fit> {
  /** The scores of the rows `unseen`, after training on the rows `train`. */
  tryOn(train: readonly number[], unseen: readonly number[]): Float32Array[];
  fit(): Fit;
}

/** Trees for a fold only weigh the expert, so fewer serve. */
const TREES = { fold: 60, final: 200 };
/** The steady trees train with the level, and what rides on it, varied by these shares, so as not to rest on a gain. */
const GAIN_DEVIATIONS = [0.07, 0.25];
const PENALTIES = [0.1, 0.01];

/** An expert's score for each grade, before it is weighed. */
export function scoresOf<Name extends ExpertName>(
  name: Name,
  fit: ExpertFits[Name],
  features: Float32Array,
  grades: number,
): Float32Array {
  const scorers: { [Each in ExpertName]: (own: ExpertFits[Each]) => Float32Array } = {
    spectrum: (own) => spectrumLogits(own, features, grades),
    quantiles: (own) => treeVotes(own, features, grades),
    convolutions: (own) => affine(own, features),
  };
  return scorers[name](fit);
}

/** What is weighed of those scores. */
export function voteOf(name: ExpertName | "bands", scores: Float32Array): Float32Array {
  return name === "bands" || name === "spectrum" ? tempered(scores) : scores;
}

/** A way that learns from the first `count` rows only. */
function learnerOf<Name extends ExpertName>(
  name: Name,
  { rows, labels, grades }: TrainingSet,
  count: number,
  fitTo: (train: readonly number[], labels: number[]) => ExpertFits[Name],
): Learner<ExpertFits[Name]> {
  const fitOn = (train: readonly number[]): ExpertFits[Name] =>
    fitTo(
      train,
      train.map((row) => labels[row]),
    );
  return {
    tryOn(train, unseen): Float32Array[] {
      const fit = fitOn(train.filter((row) => row < count));
      return unseen.map((row) => scoresOf(name, fit, rows[row], grades));
    },
    fit: () => fitOn(range(count)),
  };
}

function withOtherGains({ rows, features: { quantiles }, seed }: TrainingSet): Float32Array[] {
  const random = new Random(seed, 2);
  return rows.map((row) => {
    const moved = row.slice();
    const [ofLevel, ofRest] = GAIN_DEVIATIONS.map((size) => Math.exp(random.normal(0, size)));
    for (let first = row.length - quantiles.width; first < row.length; first += quantiles.stride) {
      const level = row[first + (LEVEL_FEATURES >> 1)];
      for (let at = first; at < first + quantiles.stride; at++)
        moved[at] = at < first + LEVEL_FEATURES ? ofLevel * level + ofRest * (row[at] - level) : ofRest * row[at];
    }
    return moved;
  });
}

export const LEARNERS: { [Name in ExpertName]: (training: TrainingSet) => Learner<ExpertFits[Name]>[] } = {
  spectrum(training): Learner<ExpertFits["spectrum"]>[] {
    const { rows, features, independence } = training;
    const setting = { bins: features.fine.width, gain: features.commonGain(), independence };
    return [false, true].map((splits) =>
      learnerOf("spectrum", training, training.plain, (train, labels) =>
        fitSpectrum(
          train.map((row) => rows[row]),
          labels,
          { ...setting, splits },
        ),
      ),
    );
  },
  quantiles(training): Learner<ExpertFits["quantiles"]>[] {
    const { grades, seed } = training;
    return [withOtherGains(training), training.rows.slice(0, training.plain)].map((rows) =>
      learnerOf("quantiles", training, rows.length, (train, labels) => {
        const trees = train.length === rows.length ? TREES.final : TREES.fold;
        return fitExtraTrees(
          train.map((row) => rows[row]),
          labels,
          { grades, trees },
          new Random(seed, 3),
        );
      }),
    );
  },
  convolutions({ rows, labels, grades, plain }): Learner<ExpertFits["convolutions"]>[] {
    const ridge = new Ridge(rows, labels, grades);
    return [...new Set([rows.length, plain])].flatMap((count) =>
      PENALTIES.map((penalty) => ({
        tryOn: (train, unseen) =>
          ridge.tryOn(
            train.filter((row) => row < count),
            unseen,
            penalty,
          ),
        fit: () => ridge.fit(range(count), penalty),
      })),
    );
  },
};
