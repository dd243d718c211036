import { count, formatNumber, percent } from "../base/wording.js";
import type { BuildResult } from "../jobs/report.js";
import { EXIT, print, printJson, table } from "./terminal.js";

const MOST_LAYERS_SHOWN = 20;
const EXIT_CODES = { pass: EXIT.done, fail: EXIT.fail, inconclusive: EXIT.inconclusive };

function layersAtFault({ layers, files }: BuildResult): string {
  const [failing, doubtful] = ["fail", "inconclusive"].map((wanted) =>
    layers.filter(({ verdict }) => verdict === wanted),
  );
  const shown = [...failing, ...doubtful].slice(0, MOST_LAYERS_SHOWN).sort((a, b) => a.layer - b.layer);
  if (shown.length === 0) return "";
  const rows = shown.map(({ layer, planned, label, value, verdict, reason }) => {
    return [layer, planned ?? "-", value === null ? (label ?? "-") : formatNumber(value), verdict, reason];
  });
  const more = failing.length + doubtful.length - shown.length;
  const rest = more > 0 ? `\nand ${count(more, "more layer")}, in ${files.layers}` : "";
  return table([["layer", "planned", "seen", "verdict", "reason"], ...rows]) + rest;
}

/** Prints the verdict on a build, and makes it the exit code. */
export function showBuild(result: BuildResult, json: boolean | undefined): void {
  const { verdict, reason, counts, shareJudged, powderChanges, drifts, digest, files } = result;
  process.exitCode = EXIT_CODES[verdict];
  const paragraphs = [
    `${verdict.toUpperCase()}. ${reason}\n` +
      `${counts.pass} of ${count(result.layers.length, "layer")} passed; ${percent(shareJudged, 0)} of the laser time was judged.`,
    layersAtFault(result),
    [...powderChanges, ...drifts].map(({ message }) => message).join("\n"),
    `Report: ${files.report}\nRecord: ${files.record}\nDigest: ${digest}`,
  ];
  if (json) printJson(result);
  else print(paragraphs.filter(Boolean).join("\n\n"));
}
