import { InputError } from "../base/errors.js";
import { spellingKey } from "../base/read-table.js";
import { listOf } from "../base/wording.js";
import type { Qualification } from "../verdict/qualification.js";
import { isWithin, type LayerRange, type Review, reviewSummary } from "../verdict/review.js";
import { answers, type DecidedLayer, type DecidedPart, isEarlierRejection, lifts, partsNamed } from "./disposition.js";

const LONGEST = { by: 200, reason: 4000 };

export interface ReviewRequest {
  /** Such as "12,40-45". */
  layers?: string | number | readonly number[];
  /** In place of `layers`: the kind of a caveat that blocks the pass. */
  caveat?: string;
  /** Without it, the decision holds for every part, but lifts no rejection that named one. */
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

/** What an acceptance is about, in one part. */
type Subject = Pick<DecidedLayer, "decision" | "review"> & { name: string | number; isGrave: boolean };

function layersIn(parts: readonly DecidedPart[], { layers, part }: Omit<Review, "evidence">): Subject[] {
  const chosen = parts.flatMap((one) => [...one.layers, ...one.strays].filter(({ layer }) => isWithin(layer, layers)));
  const known = new Set(chosen.map(({ layer }) => layer));
  const stranger = layers.flat().find((layer) => !known.has(layer));
  if (stranger !== undefined)
    throw new InputError(`${part === null ? "The build" : `Part ${part}`} has no layer ${stranger}.\nCheck --layers.`);
  return chosen.map((own) => ({ ...own, name: own.layer, isGrave: own.verdict === "fail" || !!own.measuredOff }));
}

function caveatsIn(parts: readonly DecidedPart[], kind: string | null): Subject[] {
  const chosen = parts.flatMap(({ caveats }) => caveats.filter((caveat) => caveat.kind === kind));
  return chosen.map((own) => ({ ...own, name: own.kind, isGrave: isEarlierRejection(own) }));
}

function liftedOnlyByName(rejection: string): InputError {
  return new InputError(
    `${rejection} A rejection is lifted only by naming its part.\nGive --part, with the part that you mean.`,
  );
}

function checkAcceptance(
  subjects: readonly Subject[],
  acceptance: Omit<Review, "evidence">,
  hasEvidence: boolean,
): void {
  if (subjects.every(({ decision }) => decision === null))
    throw new InputError("None of these layers is at fault, so there is nothing to accept.\nCheck --layers.");
  const barred = subjects.find(
    ({ decision, review }) => decision === "rejected" && !lifts(acceptance, review as Review),
  );
  if (barred?.review) throw liftedOnlyByName(reviewSummary(barred.review));
  const grave = subjects.filter(({ isGrave, decision }) => isGrave || decision === "rejected");
  if (grave.length > 0 && !hasEvidence) {
    throw new InputError(
      `To accept what failed, was measured off plan or was rejected needs evidence: ${listOf([...new Set(grave.map(({ name }) => name))])}.\n` +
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
  const unnamed = parts
    .flatMap(({ caveats }) => caveats)
    .find((own) => own.kind === review.caveat && !answers(review, own));
  if (accept && unnamed) throw liftedOnlyByName(unnamed.message);
  const subjects = [...layersIn(parts, review), ...caveatsIn(parts, review.caveat)];
  if (accept) checkAcceptance(subjects, review, evidence.length > 0);
  return review;
}
