import type { Command } from "commander";
import type { AdaptOptions } from "../../jobs/adapt.js";
import { metaOption, threadsOption, withPlateOptions } from "../options.js";
import { adaptationInWords } from "../show-accuracy.js";
import { asNumber, command, print, printJson, suggestNext, terminalJob } from "../terminal.js";

export const adaptCommand: Command = command(
  "adapt",
  "Fit a model to changed sensors, from a few layers of known composition",
  "adapt cube.safetensors known/manifest.csv --out new-microphone.safetensors",
  "adapt cube.safetensors known/ --plan plan.csv --meta machine=M3 --out m3.safetensors",
)
  .argument("<model>", "the file that train wrote")
  .argument("<source...>", "the known layers: a data set, or what prepare takes; one grade is enough")
  .requiredOption("--out <model>", "the file to write")
  .option("--rig <rig>", "other wiring for the same sensors")
  .option("--plan <plan>", "label the layers from this plan")
  .option("--layer-pattern <pattern>", "where the layer is in a file's name, such as scan{layer}_*")
  .option("--first-layer <layer>", "with --plan, the first layer that was recorded", asNumber)
  .addOption(metaOption("the machine that the new model holds for, or the power or speed of the known layers"))
  .addOption(threadsOption())
  .option("--force", "replace an earlier model")
  .action(async (parent: string, sources: string[], { json, ...options }: AdaptOptions & { json?: boolean }) => {
    const { adapt } = await import("../../jobs/adapt.js");
    const { path, sha256, adaptation, unit, data } = await adapt(parent, sources, { ...options, ...terminalJob() });
    if (json) return printJson({ ...adaptation, simulated: data.simulated, sha256, path });
    print([`${path}: made from ${parent}`, ...adaptationInWords(adaptation, unit)].join("\n"));
    suggestNext("qualify", path, "BUILD", "--plan", "plan.csv", "--out", "BUILD.record");
  });

withPlateOptions(adaptCommand);
