import type { Command } from "commander";
import { count, duration } from "../../base/wording.js";
import type { TrainOptions } from "../../jobs/train.js";
import { metaOption } from "../options.js";
import { type TreeFlags, treesOf, withTrainingOptions } from "../recipe-options.js";
import { accuracyInWords, confusionTable, whyNoAccuracy } from "../show-accuracy.js";
import { setsInWords } from "../show-sets.js";
import { command, print, printJson, suggestNext, terminalJob } from "../terminal.js";

export const trainCommand: Command = withTrainingOptions(
  command(
    "train",
    "Train a model on a data set; the same command resumes an interrupted run",
    "train cube.dataset --out cube.safetensors --meta machine=M2",
    "train cube.dataset --recipe cnn-4 --epochs 50 --out cnn-4.safetensors",
  )
    .argument("<dataset>", "the folder that prepare wrote")
    .requiredOption("--out <model>", "the file to write")
    .option("--recipe <name>", "fusion (the default), or the paper's cnn-1a, cnn-1b, cnn-2, cnn-3 or cnn-4")
    .addOption(
      metaOption("the machine, and the power (W) and speed (mm/s) of tracks that have none; repeat it for each"),
    )
    .option("--force", "replace an earlier model, and drop a checkpoint that does not fit"),
)
  .option("--sensor <name>", "read this sensor alone; fusion takes this too")
  .option("--loss <name>", "cross-entropy, triplet or circle")
  .action(async (dataset: string, options: TrainOptions & TreeFlags & { json?: boolean }) => {
    const { train } = await import("../../jobs/train.js");
    const model = await train(dataset, { ...options, trees: treesOf(options), ...terminalJob() });
    const { path, recipe, trainWindows, epochs, seconds, heldOut, seed, grades, parameterSets } = model;
    const { simulated } = model.data;
    const { describeModel } = await import("../../study/model.js");
    const { heldOutScores } = await import("../../model/held-out.js");
    const { labels, confusion, perClass, macroF1 } = heldOutScores(model);
    if (options.json) {
      const score = heldOut ? { ...heldOut, perClass, macroF1 } : { accuracy: null, windows: 0, split: "none" };
      return printJson({
        recipe,
        trainWindows,
        epochs,
        seconds,
        heldOut: score,
        seed,
        grades,
        parameterSets,
        misfits: model.misfits ?? [],
        simulated,
        path,
      });
    }
    print(
      `${path}: ${recipe}, trained on ${count(trainWindows, "window")}${epochs > 0 ? ` for ${count(epochs, "epoch")}` : ""} in ${duration(seconds)}\n${describeModel(model)}.`,
    );
    print(
      heldOut
        ? `Held-out accuracy: ${accuracyInWords(heldOut, simulated)}\n${heldOut.method}\n\n${confusionTable(labels, confusion, { perClass, macroF1 })}`
        : whyNoAccuracy(grades),
    );
    for (const paragraph of setsInWords(parameterSets, grades)) print(`\n${paragraph}`);
    if (model.rig.trigger) suggestNext("qualify", path, "BUILD", "--plan", "plan.csv", "--out", "BUILD.record");
    else suggestNext("predict", path, "RECORDING");
  });
