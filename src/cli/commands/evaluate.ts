import type { Command } from "commander";
import { formatNumber, percent } from "../../base/wording.js";
import type { EvaluateOptions, Evaluation } from "../../jobs/evaluate.js";
import { threadsOption } from "../options.js";
import { accuracyInWords, confusionTable } from "../show-accuracy.js";
import { command, print, printJson, suggestNext, table, terminalJob } from "../terminal.js";

function summary(result: Evaluation): string {
  const { labels, confusion, unseen, simulated, valueError } = result;
  const builds = result.builds.map(({ build, windows, accuracy, unfamiliar }) => [
    build ?? "-",
    windows,
    percent(accuracy),
    percent(unfamiliar),
  ]);
  return [
    `Accuracy: ${accuracyInWords(result, simulated)}`,
    ...(unseen ? [`Without the windows that it was trained on: ${accuracyInWords(unseen, simulated)}`] : []),
    `Calibration error: ${result.calibration.error.toFixed(3)}. Unfamiliar: ${percent(result.unfamiliar)}.` +
      (valueError === null
        ? ""
        : ` Mean error of the value: ${formatNumber(valueError)}${result.unit ? ` ${result.unit}` : ""}.`),
    "",
    confusionTable(labels, confusion, result),
    ...(builds.length > 0 ? ["", table([["build", "windows", "accuracy", "unfamiliar"], ...builds])] : []),
    ...(result.report ? ["", `Report: ${result.report}`] : []),
  ].join("\n");
}

export const evaluateCommand: Command = command(
  "evaluate",
  "Score a model on labelled data",
  "evaluate cube.safetensors second-cube.dataset",
  "evaluate cube.safetensors second-cube.dataset --out second-cube.evaluation",
)
  .argument("<model>", "the file that train wrote")
  .argument("<dataset>", "the folder that prepare wrote")
  .option("--out <dir>", "write a report with figures, and measure which sensors and bands the model relies on")
  .option("--force", "replace an earlier report")
  .addOption(threadsOption())
  .action(async (model: string, dataset: string, { json, ...options }: EvaluateOptions & { json?: boolean }) => {
    const { evaluate } = await import("../../jobs/evaluate.js");
    const result = await evaluate(model, dataset, { ...options, ...terminalJob() });
    if (json) return printJson(result);
    print(summary(result));
    suggestNext("predict", model, "RECORDING");
  });
