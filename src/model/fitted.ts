import type { Network } from "../network/architecture.js";
import type { Grade } from "../plate/grade.js";
import type { Experts, Scale } from "./fusion/fusion-model.js";
import type { Neighbours } from "./novelty/novelty-model.js";
import type { Forest } from "./trees/forest.js";
import type { EncoderScale } from "./version-1/encoder-model.js";

/** What training fitted. The head gives the label; the `scales` give the value and notice unfamiliar signals. */
export type Fitted = {
  embeddingWidth: number;
  /** None in a model of version 1. */
  scales: Scale[];
  /** Only in a `fusion` model of one grade. Without them, the scales give the novelty. */
  neighbours?: Neighbours;
} & (
  | { head: "fusion"; experts: Experts | null }
  | { head: "softmax"; network: Network }
  | { head: "trees"; network: Network; forest: Forest }
  | { head: "encoder"; network: Network; encoderScales: EncoderScale[] }
);

/**
 * What verdicts need, which is never the neighbours. Where they rest on the bands' value, the experts would only refine
 * labels, at 20 times the cost.
 */
export function forVerdicts({ neighbours: _, ...fitted }: Fitted, grades: readonly Grade[]): Fitted {
  const restsOnBands = fitted.head === "fusion" && grades[0].value !== null && !fitted.experts?.centres;
  return restsOnBands ? { ...fitted, experts: null } : fitted;
}
