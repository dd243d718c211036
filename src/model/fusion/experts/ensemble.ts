import { blended, doubtAfter, fitWeights } from "../blend.js";
import type { BandPrediction } from "../fit-scales.js";
import type { ExpertName } from "../fusion-model.js";
import { EXPERTS, voteOf } from "./learners.js";

export type Voter = ExpertName | "bands";

/** Where held-out windows cannot tell, the weights stay near these. */
const USUAL_WEIGHTS: Record<Voter, number> = { bands: 0.1, spectrum: 0.3, quantiles: 0.6, convolutions: 5 };
/** The same for one that votes alone. */
const ALONE = 2;

/** Held-out windows, and what each classifier made of them without having seen them. */
export class Ensemble {
  constructor(
    readonly windows: readonly BandPrediction[],
    readonly scores: Partial<Record<Voter, Float32Array[]>>,
  ) {}

  private votes(voters: readonly Voter[]): { grade: number; fold: number; scores: Float32Array[] }[] {
    return this.windows.map(({ grade, fold }, row) => ({
      grade,
      fold,
      scores: voters.map((voter) => voteOf(voter, (this.scores[voter] as Float32Array[])[row])),
    }));
  }

  /** From all folds, or all but one. */
  weigh(voters: readonly Voter[], without = -1): { weights: number[]; loss: number } {
    const usual = voters.map((voter) => USUAL_WEIGHTS[voter] * (voters.length === 1 ? ALONE : 1));
    return fitWeights(
      this.votes(voters).filter(({ fold }) => fold !== without),
      usual,
    );
  }

  /** Each window's probabilities, with weights from the other folds alone. */
  probabilities(voters: readonly Voter[]): Float32Array[] {
    const weights = new Map(
      [...new Set(this.windows.map(({ fold }) => fold))].map((fold) => [fold, this.weigh(voters, fold).weights]),
    );
    return this.votes(voters).map(({ fold, scores }) =>
      blended(scores, weights.get(fold) ?? [], doubtAfter(this.windows.length)),
    );
  }

  /** Leaves out experts, the costliest first, as long as the log loss stays below `slack` times that with all. */
  usefulExperts(slack: number): ExpertName[] {
    const lossOf = (voters: readonly Voter[]): number => this.weigh(voters).loss;
    const affordable = slack * lossOf(["bands", ...EXPERTS]);
    let kept = [...EXPERTS];
    for (const expert of EXPERTS.toReversed()) {
      const others = kept.filter((other) => other !== expert);
      if (lossOf(["bands", ...others]) <= affordable) kept = others;
    }
    return kept;
  }
}
