import { InputError } from "../base/errors.js";
import { spellingKey } from "../base/read-table.js";
import { listOf } from "../base/wording.js";
import type { Qualification } from "../verdict/qualification.js";
import { isWithin, type LayerRange, type Review } from "../verdict/review.js";
import { type DecidedPart, partsNamed } from "./disposition.js";

const LONGEST = { by: 200, reason: 4000 };

export interface ReviewRequest {
  /** Such as "12,40-45". */
  layers?: string | number | readonly number[];
  /** In place of `layers`: the kind of a caveat that blocks the pass. */
  caveat?: string;
  /** Without it, the decision holds for every part. */
  part?: string;
  accept?: boolean;
  reject?: boolean;
  /** The name of who decides. */
  by: string;
  reason?: string;
  /** Files to keep with the decision. */
  evidence?: string | readonly string[];
}

export function requiredText(name: keyof typeof LONGEST, typed: string | undefined): string {
  const text = String(typed ?? "")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  if (text === "") throw new InputError(`A review needs --${name}, and it must not be blank.`);
  if (text.length > LONGEST[name])
    throw new InputError(`--${name} has ${text.length} characters, but may have ${LONGEST[name]}.`);
  return text;
}

/** "12, 40-45", "40 to 45 and 12". */
function readRanges(typed: string): LayerRange[] {
  const items = typed
    .replace(/\s*([-–−]|\.\.|to)\s*/gi, "-")
    .split(/(?:[\s,;]|and)+/i)
    .filter(Boolean);
  const ranges = items.map((item): LayerRange | null => {
    const [, from, to = from] = /^(0|[1-9]\d*)(?:-(0|[1-9]\d*))?$/.exec(item) ?? [];
    return Number(from) <= Number(to) ? [Number(from), Number(to)] : null;
  });
  if (ranges.length > 0 && ranges.every((range) => range !== null)) return ranges;
  throw new InputError(`--layers is "${typed.slice(0, 80)}".\nList layers and rising ranges, such as 12,40-45.`);
}

function checkLayers(
  parts: readonly DecidedPart[],
  { layers, decision, part }: Omit<Review, "evidence">,
  hasEvidence: boolean,
): void {
  const chosen = parts.flatMap((one) => one.layers.filter(({ layer }) => isWithin(layer, layers)));
  const known = new Set(chosen.map(({ layer }) => layer));
  const stranger = layers.flat().find((layer) => !known.has(layer));
  if (stranger !== undefined)
    throw new InputError(`${part === null ? "The build" : `Part ${part}`} has no layer ${stranger}.\nCheck --layers.`);
  if (decision === "reject") return;
  if (chosen.every((layer) => layer.decision === null))
    throw new InputError("None of these layers is at fault, so there is nothing to accept.\nCheck --layers.");
  const grave = chosen.filter(({ verdict, decision }) => verdict === "fail" || decision === "rejected");
  if (grave.length > 0 && !hasEvidence) {
    throw new InputError(
      `To accept a layer that failed or was rejected needs evidence: ${listOf([...new Set(grave.map(({ layer }) => layer))])}.\n` +
        "Add --evidence FILE, such as a CT scan or a test report.",
    );
  }
}

function caveatKind(build: Qualification, parts: readonly DecidedPart[], typed: string): string {
  const kinds = [...new Set(parts.flatMap(({ caveats }) => caveats.map(({ kind }) => kind)))];
  const kind = kinds.find((one) => one === spellingKey(typed));
  if (!kind) {
    const choices = kinds.length > 0 ? `Those that do: ${listOf(kinds)}.` : "None does.";
    throw new InputError(`No caveat "${typed.slice(0, 80)}" blocks the pass.\n${choices}`);
  }
  if (build.finished === null)
    throw new InputError("The build has not ended, so its caveats can still change.\nEnd it in the monitor first.");
  return kind;
}

/** Checks a decision against the record. Its evidence is still to be kept. */
export function draftReview(build: Qualification, request: ReviewRequest): Omit<Review, "evidence"> {
  const { layers, caveat, accept, reject, evidence = [] } = request;
  if (!accept === !reject) throw new InputError("Give either --accept or --reject.");
  if ((layers === undefined) === (caveat === undefined)) throw new InputError("Give either --layers or --caveat.");
  const parts = partsNamed(build, request.part);
  const review = {
    decision: accept ? ("accept" as const) : ("reject" as const),
    by: requiredText("by", request.by),
    reason: requiredText("reason", request.reason),
    part: request.part === undefined ? null : parts[0].part,
    layers: layers === undefined ? [] : readRanges(String(layers)),
    caveat: caveat === undefined ? null : caveatKind(build, parts, caveat),
  };
  if (layers !== undefined) checkLayers(parts, review, evidence.length > 0);
  return review;
}
