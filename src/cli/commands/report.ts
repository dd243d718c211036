import type { Command } from "commander";
import type { ReportOptions } from "../../jobs/report.js";
import { showBuild } from "../show-build.js";
import { command, print, say, suggestNext, terminalJob } from "../terminal.js";

export const reportCommand: Command = command(
  "report",
  "Check a build's record, and write its report again",
  "report build-7.record",
)
  .argument("<dir>", "the folder that qualify or monitor wrote, or a record's file")
  .option("--out <dir>", "write the pages there, and not beside the record")
  .option("--digest <digest>", "refuse the record unless it has or had this digest, as printed on a filed report")
  .action(async (folder: string, { json, ...options }: ReportOptions & { json?: boolean }) => {
    const { report } = await import("../../jobs/report.js");
    const result = await report(folder, { ...options, ...terminalJob() });
    for (const { message } of result.caveats) say(`Warning: ${message}`);
    await showBuild(result, json);
    if (!json && result.digestCheck) print(result.digestCheck);
    if (!json) suggestNext("verify", folder);
  });
