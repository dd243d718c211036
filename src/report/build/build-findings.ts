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

function reviewCommand({ part, layers, verdict, cause, sites }: Finding): string {
  return commandLine([
    ...["review", ".", ...(part === undefined || sites.some((site) => site.part !== part) ? [] : ["--part", part])],
    ...["--layers", rangeText(layers).replace("–", "-"), "--accept", "--by", "NAME", "--reason", "WHY"],
    ...(verdict === "fail" || cause === "reviewed" ? ["--evidence", "FILE"] : []),
  ]);
}

function findingItem(finding: Finding): Markup {
  const { layer, part = null, body = part, verdict, decision, message } = finding;
  const states = [verdict !== "pass" && verdict, decision !== "open" && decision] as (keyof typeof STATES | false)[];
  return markup`<li>${states.map((state) => state && markup`${status(STATES[state])} `)}<a href="${layerAddress(layer, body)}">${message}</a>${
    decision === "open" && markup`<code class="screen-only">${reviewCommand(finding)}</code>`
  }</li>`;
}

/** The worst findings, each with a link to its layer and the command that decides on it. */
export function findingList(findings: readonly Finding[]): Content {
  if (findings.length === 0) return false;
  const more = findings.length - MOST_LISTED;
  const asides = [
    more > 0 && `The table of layers at fault has ${count(more, "more finding")}.`,
    findings.some(({ decision }) => decision === "open") &&
      "Run a command in the folder of the record to accept those layers, or with --reject to reject them.",
  ];
  return markup`<ul id="findings">${worstFirst(findings).slice(0, MOST_LISTED).map(findingItem)}</ul><small class="screen-only">${asides.filter(Boolean).join(" ")}</small>`;
}
