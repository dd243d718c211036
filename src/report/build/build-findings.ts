import { commandLine, count } from "../../base/wording.js";
import type { DecidedLayer, DecidedPart } from "../../record/disposition.js";
import { type FaultyLayer, type Finding, Findings, worstFirst } from "../../verdict/findings.js";
import { spanOf } from "../../verdict/shown-value.js";
import { type Content, type Markup, markup } from "../kit/markup.js";
import { rangeText, status } from "./cells.js";
import { layerAddress, STATES } from "./words.js";

const MOST_LISTED = 5;

/** What speaks against a layer, or for it. */
export function reasonOf({ result, measuredOff }: DecidedLayer): string {
  const measured =
    measuredOff && `The finished part measures ${spanOf(measuredOff)} here, which is outside the tolerance. `;
  return `${measured ?? ""}${result?.reason ?? "The record has no verdict on it."}`;
}

function faultIn(own: DecidedLayer, part: string | null): FaultyLayer {
  const { layer, body, verdict, result, decision, review, measuredOff } = own;
  const isReviewed = verdict === "pass" || verdict === "skipped";
  return {
    ...{ ...result, layer, part: part ?? undefined, body, verdict, decision: decision ?? undefined },
    cause: isReviewed ? "reviewed" : (result?.cause ?? "missing"),
    reason: isReviewed && !measuredOff ? `It was rejected on review: ${review?.reason}` : reasonOf(own),
  };
}

/** The findings of a record, with what reviews have made of them. */
export function findingsOf(parts: readonly DecidedPart[]): Finding[] {
  const findings = new Findings(parts[0].build.model);
  for (const { part, layers } of parts) for (const own of layers) if (own.decision) findings.add(faultIn(own, part));
  return findings.list;
}

/** A command without a part decides on those layers of every part, so it is given only if it would touch no other fault. */
function reviewCommand(finding: Finding, all: readonly Finding[], parts: number): Markup {
  const { part, verdict, cause, sites } = finding;
  const [from, to] = finding.layers;
  const isAlone = all.every((other) => other === finding || other.layers[0] > to || other.layers[1] < from);
  const among = new Set(sites.map((site) => site.part)).size;
  const isOfPlate = part === undefined || (among > 1 && among === parts && isAlone);
  const command = commandLine([
    ...["review", ".", ...(isOfPlate ? [] : ["--part", part])],
    ...["--layers", rangeText(isOfPlate ? finding.layers : sites[0].layers).replace("–", "-")],
    ...["--accept", "--by", "NAME", "--reason", "WHY"],
    ...(verdict === "fail" || cause === "reviewed" ? ["--evidence", "FILE"] : []),
  ]);
  return markup`<div class="screen-only"><code>${command}</code>${!isOfPlate && among > 1 && markup`<small>Each of the other parts needs a command of its own.</small>`}</div>`;
}

function findingItem(finding: Finding, command: Markup): Markup {
  const { layer, part = null, body = part, verdict, decision, message } = finding;
  const states = [verdict !== "pass" && verdict, decision !== "open" && decision] as (keyof typeof STATES | false)[];
  return markup`<li>${states.map((state) => state && markup`${status(STATES[state])} `)}<a href="${layerAddress(layer, body)}">${message}</a>${
    decision === "open" && command
  }</li>`;
}

/** The worst findings, each with a link to its layer and the command that decides on it. */
export function findingList(findings: readonly Finding[], parts: number): Content {
  if (findings.length === 0) return false;
  const more = findings.length - MOST_LISTED;
  const asides = [
    more > 0 && `The table of layers at fault has ${count(more, "more finding")}.`,
    findings.some(({ decision }) => decision === "open") &&
      "Run a command in the folder of the record to accept those layers, or with --reject to reject them.",
  ];
  return markup`<ul id="findings">${worstFirst(findings)
    .slice(0, MOST_LISTED)
    .map((finding) =>
      findingItem(finding, reviewCommand(finding, findings, parts)),
    )}</ul><small class="screen-only">${asides.filter(Boolean).join(" ")}</small>`;
}
