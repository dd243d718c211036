import type { Command } from "commander";
import type { QualifyOptions } from "../../build/options.js";
import { interfaceWidthOption, metaOption, threadsOption, withPlateOptions } from "../options.js";
import { showBuild, suggestSignOff } from "../show-build.js";
import { asNumber, command, terminalJob } from "../terminal.js";

export const qualifyCommand: Command = command(
  "qualify",
  "Judge a finished build against its plan, layer by layer",
  "qualify cube.safetensors build-7/ --plan plan.csv --out build-7.record --meta part=A113",
  "qualify cube.safetensors build-7.tdms --plan plan.csv --tolerance 10 --out build-7.record",
)
  .argument("<model>", "a model file")
  .argument("<file...>", "a file a layer, their folder, a CSV of file and layer, or one long recording")
  .requiredOption("--plan <plan>", "a CSV of from, to, composition and tolerance")
  .requiredOption("--out <dir>", "the folder for record.sqlite, report.html and layers.csv")
  .option("--tolerance <amount>", "how far a composition may stray either way, where the plan does not say", asNumber)
  .addOption(metaOption("the part, machine or powder lot, to keep in the record; repeat it for each"))
  .option("--layer-pattern <pattern>", "where the layer is in a file's name, such as scan{layer}_*")
  .option("--first-layer <layer>", "the first layer that was recorded", asNumber)
  .option("--rig <rig>", "other wiring for the model's sensors, or the mirrors' position")
  .addOption(threadsOption())
  .option("--force", "set an earlier record in --out aside")
  .action(async (model: string, sources: string[], { json, ...options }: QualifyOptions & { json?: boolean }) => {
    const { qualify } = await import("../../jobs/qualify.js");
    const result = await qualify(model, sources, { ...options, ...terminalJob() });
    await showBuild(result, json);
    if (!json) suggestSignOff(options.out, result);
  });

withPlateOptions(qualifyCommand).addOption(interfaceWidthOption());
