import type { Network } from "../network/architecture.js";
import type { Scale } from "./fusion/fusion-model.js";
import type { Forest } from "./trees/forest.js";

/** What training fitted: a network, and what turns its outputs into grades. */
export type Fitted = { network: Network; embeddingWidth: number } & (
  | { head: "softmax" }
  | { head: "trees"; forest: Forest }
  | { head: "fusion"; scales: Scale[] }
);
