import type { Command } from "commander";
import type { TreeParameters } from "../model/trees/parameters.js";
import { threadsOption } from "./options.js";
import { asNumber } from "./terminal.js";

/** The flags that `train` and `study` share. */
export function withTrainingOptions(command: Command): Command {
  return command
    .option(
      "--epochs <count>",
      "passes over the data (default: 300 for the paper's recipes; fusion has none)",
      asNumber,
    )
    .option("--seed <number>", "fixes the split, the first weights and the batches (default: 1)", asNumber)
    .option("--split <mode>", "auto holds out whole builds, layers or recordings; random is the paper's; or none")
    .option("--keep-misfits", "train also on the recordings that do not fit their label")
    .addOption(threadsOption())
    .optionsGroup("Overrides for the paper's recipes:")
    .option("--optimiser <name>", "adamw or sgd")
    .option("--learning-rate <rate>", "at the start", asNumber)
    .option("--momentum <number>", "SGD's momentum, or AdamW's first beta", asNumber)
    .option("--weight-decay <number>", "as in PyTorch", asNumber)
    .option("--decay-every <epochs>", "how often the learning rate drops", asNumber)
    .option("--decay-factor <factor>", "what it is multiplied by", asNumber)
    .option("--batch <windows>", "windows a step", asNumber)
    .option("--dropout <share>", "in each block", asNumber)
    .option("--pool <size>", "2 or 3", asNumber)
    .option("--dense <width>", "of the dense steps and the embedding", asNumber)
    .option("--margin <number>", "of the triplet or circle loss", asNumber)
    .option("--scale <number>", "the circle loss's gamma", asNumber)
    .option("--held-out <share>", "of the data, to score on", asNumber)
    .option("--validation <share>", "of the data, for the learning curves", asNumber)
    .option("--tree-rounds <count>", "of boosting", asNumber)
    .option("--tree-rate <rate>", "XGBoost's eta", asNumber)
    .option("--tree-depth <count>", "XGBoost's max_depth", asNumber)
    .option("--tree-gamma <gain>", "the least gain of a split", asNumber);
}

export type TreeFlags = Partial<Record<"treeRounds" | "treeRate" | "treeDepth" | "treeGamma", number>>;

export function treesOf(flags: TreeFlags): Partial<TreeParameters> {
  return { rounds: flags.treeRounds, rate: flags.treeRate, depth: flags.treeDepth, gamma: flags.treeGamma };
}
