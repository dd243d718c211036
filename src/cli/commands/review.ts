import type { Command } from "commander";
import type { ReviewOptions } from "../../jobs/review.js";
import { dispositionLines, printBuildJson, suggestSignOff } from "../show-build.js";
import { command, print, terminalJob } from "../terminal.js";

export const reviewCommand: Command = command(
  "review",
  "Accept or reject layers, or add measurements of the finished part; no verdict changes",
  'review build-7.record --layers 12,40-45 --accept --by "QA 1" --reason "EDS is within tolerance" --evidence eds.pdf',
  'review build-7.record --caveat other-process --accept --by "QA 1" --reason "The machine was only renamed"',
  'review build-7.record --measured eds.csv --by "QA 1"',
)
  .argument("<dir>", "the folder that qualify or monitor wrote")
  .option("--layers <list>", "such as 12,40-45", (list, earlier?: string) => (earlier ? `${earlier},${list}` : list))
  .option("--caveat <kind>", "in place of --layers: a caveat that blocks the pass")
  .option("--part <name>", "one part of a plate (default: every part)")
  .option("--accept", "accept them; a failed layer needs --evidence, and is a concession")
  .option("--reject", "reject them")
  .requiredOption("--by <name>", "who decides")
  .option("--reason <text>", "why")
  .option("--evidence <file>", "keep this file with the decision; may be repeated", (file, earlier: string[] = []) => [
    ...earlier,
    file,
  ])
  .option("--measured <file>", "a CSV of height (mm) or layer, value, and optionally part and uncertainty")
  .option("--layer-height <mm>", "for --measured, where the record has no heights")
  .action(async (folder: string, { json, ...options }: ReviewOptions & { json?: boolean }) => {
    const { review } = await import("../../jobs/review.js");
    const result = await review(folder, { ...options, ...terminalJob() });
    if (json) return printBuildJson(result);
    const { verdict, files, digest } = result;
    print(
      `Recorded. The verdict is still "${verdict}".\n${dispositionLines(result)}\n\nReport: ${files.report}\nDigest: ${digest}`,
    );
    suggestSignOff(folder, result);
  });
