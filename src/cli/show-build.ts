import { groupBy } from "../base/lists.js";
import { count, formatNumber, listOf, percent, withUnit } from "../base/wording.js";
import type { BuildResult } from "../jobs/report.js";
import { agreementText, changeTexts, contradictionText, limitMessage, rangeText } from "../report/build/statements.js";
import { EXIT, LinePrinter, print, printJson, suggestNext, table } from "./terminal.js";

const MOST_LAYERS_SHOWN = 20;
const EXIT_CODES = { pass: EXIT.done, fail: EXIT.fail, inconclusive: EXIT.inconclusive };

/** The parts that do not pass come first. */
function partsTable({ parts = [], files }: BuildResult): string {
  if (parts.length === 0) return "";
  const byGravity = ["fail", "inconclusive", "pass"].flatMap((wanted) =>
    parts.filter(({ verdict }) => verdict === wanted),
  );
  const rows = byGravity.slice(0, MOST_LAYERS_SHOWN).map(({ part, verdict, counts, plannedLayers, detectionLimit }) => {
    const limit = detectionLimit ? `${percent(detectionLimit.oneLayer.share, 0)} of a layer` : "-";
    return [part, verdict, `${formatNumber(counts.pass)} of ${formatNumber(plannedLayers)}`, limit];
  });
  const more = parts.length - rows.length;
  const rest = more > 0 ? `\nand ${count(more, "more part")}, in ${files.report}` : "";
  return table([["part", "verdict", "layers passed", "detection limit"], ...rows]) + rest;
}

/** The layers of each part of one material, and of each body of the others. */
function ownLayers({ parts, layers }: BuildResult): BuildResult["layers"] {
  return parts?.flatMap((part) => (part.bodies ?? [part]).flatMap((own) => own.layers)) ?? layers;
}

function bodiesText({ parts = [], unit }: BuildResult): string {
  const rows = parts.flatMap(({ part, bodies = [] }) =>
    bodies.map(({ body, verdict, planned, mean, interval = [] }) => {
      const [wanted, read, low, high] = [planned, mean, ...interval].map((value) => value?.toPrecision(3) ?? "-");
      return [part, body, verdict, wanted, low ? `${read} (${low} to ${high})` : read];
    }),
  );
  if (rows.length === 0) return "";
  const messages = parts.flatMap(({ interfaces = [] }) => interfaces.map(({ message }) => message));
  const heading = ["part", "body", "verdict", "planned", withUnit("mean", unit ?? undefined)];
  return [table([heading, ...rows.slice(0, MOST_LAYERS_SHOWN)]), ...messages.slice(0, MOST_LAYERS_SHOWN)].join("\n");
}

function layersAtFault(result: BuildResult): string {
  const [{ parts, files, unit }, layers] = [result, ownLayers(result)];
  const [failing, doubtful] = ["fail", "inconclusive"].map((wanted) =>
    layers.filter(({ verdict }) => verdict === wanted),
  );
  const shown = [...failing, ...doubtful].slice(0, MOST_LAYERS_SHOWN).sort((a, b) => a.layer - b.layer);
  if (shown.length === 0) return "";
  const hasHeights = shown[0].height !== undefined;
  const rows = shown.map(
    ({ layer, part, body, height, planned, label, value, verdict, reason, disposition = "open" }) => {
      const decided = disposition === "open" ? verdict : `${verdict}, ${disposition}`;
      return [
        ...(parts ? [body ?? part ?? ""] : []),
        layer,
        ...(hasHeights ? [height ?? "-"] : []),
        planned ?? "-",
        value === null ? (label ?? "-") : formatNumber(value),
        decided,
        reason,
      ];
    },
  );
  const more = failing.length + doubtful.length - shown.length;
  const rest = more > 0 ? `\nand ${count(more, "more row")}, in ${files.layers}` : "";
  return (
    table([
      [
        ...(parts ? ["part"] : []),
        "layer",
        ...(hasHeights ? ["height (mm)"] : []),
        "planned",
        withUnit("seen", unit ?? undefined),
        "verdict",
        "reason",
      ],
      ...rows,
    ]) + rest
  );
}

/** Drift first. Changes of powder that came on time are only counted. */
function trends({ drifts, powderChanges }: BuildResult): string {
  const findings = [...drifts, ...powderChanges.filter(({ late }) => late !== 0)].map(({ message }) => message);
  const [onTime, more] = [drifts.length + powderChanges.length - findings.length, findings.length - MOST_LAYERS_SHOWN];
  return [
    ...findings.slice(0, MOST_LAYERS_SHOWN),
    ...(more > 0 ? [`And ${more} more, in the report.`] : []),
    ...(onTime > 0 ? [`${count(onTime, "change")} of powder came on time.`] : []),
  ].join("\n");
}

export function dispositionLines({ disposition, dispositionReason, measured, unit, parts = [] }: BuildResult): string {
  const byPart = [...groupBy(parts, (part) => part.disposition)].map(
    ([word, own]) => `Parts ${word === "open" ? "awaiting review" : word}: ${listOf(own.map(({ part }) => part))}.`,
  );
  const lines = [
    `Disposition: ${disposition}. ${dispositionReason}`,
    byPart.length > 1 && byPart.join(" "),
    measured && agreementText(measured, unit ?? undefined),
    contradictionText(measured),
  ];
  return lines.filter(Boolean).join("\n");
}

/** The next step towards a certificate. */
export function suggestSignOff(folder: string, { disposition }: BuildResult): void {
  if (disposition === "open") suggestNext("review", folder, "--help");
  else suggestNext("certificate", folder, "--out", "certificate.pdf");
}

/** Part by part, as a large plate's text would take more memory than its verdicts, and be too long for one string. */
export async function printBuildJson({ parts, ...rest }: BuildResult): Promise<void> {
  if (!parts) return printJson(rest);
  const printer = new LinePrinter();
  printer.add(`${JSON.stringify(rest).slice(0, -1)},"parts":[`);
  for (const [index, part] of parts.entries()) {
    printer.add(`${index > 0 ? "," : ""}${JSON.stringify(part)}`);
    if (!(await printer.flush())) return;
  }
  printer.add("]}\n");
  await printer.flush();
}

/** Prints the verdict on a build, and makes it the exit code. */
export async function showBuild(result: BuildResult, json: boolean | undefined): Promise<void> {
  const { verdict, reason, counts, shareJudged, digest, files } = result;
  process.exitCode = EXIT_CODES[verdict];
  if (json) return printBuildJson(result);
  const paragraphs = [
    `${verdict.toUpperCase()}. ${reason}\n` +
      `${formatNumber(counts.pass)} of ${count(result.plannedLayers, "planned layer")} passed; ${percent(shareJudged)} of the recorded laser time was judged.`,
    partsTable(result),
    bodiesText(result),
    result.detectionLimit && limitMessage(result.detectionLimit, result.unit),
    rangeText(ownLayers(result)),
    changeTexts(result).join("\n"),
    dispositionLines(result),
    layersAtFault(result),
    trends(result),
    `Report: ${files.report}\nRecord: ${files.record}\nDigest: ${digest}`,
  ];
  print(paragraphs.filter(Boolean).join("\n\n"));
}
