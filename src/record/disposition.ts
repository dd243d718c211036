import { InputError } from "../base/errors.js";
import { groupBy } from "../base/lists.js";
import { spellingKey } from "../base/read-table.js";
import { listOf } from "../base/wording.js";
import { allowanceOf } from "../plate/plan.js";
import { NO_PART } from "../plate/plate-plan.js";
import { plannedLayers } from "../verdict/build-summary.js";
import { partOf } from "../verdict/parts.js";
import type { Caveat, Qualification, Stamped } from "../verdict/qualification.js";
import { isWithin, type MeasuredPoint, type Review } from "../verdict/review.js";
import { scanCaveats, straysOf } from "../verdict/unclaimed.js";
import type { LayerResult } from "../verdict/verdict.js";

/** What is to become of a build or a part. It stands beside the verdict, which no review changes. */
export type Disposition = "open" | "released" | "rejected";

/** A concession is the acceptance of what failed, was measured off plan, or was rejected in an earlier record. */
export type Decision = "open" | "accepted" | "concession" | "rejected";

interface Decided {
  /** Null where nothing needs deciding. */
  decision: Decision | null;
  review?: Stamped<Review>;
}

export interface DecidedLayer extends Decided {
  layer: number;
  body?: string;
  /** "missing" for a planned layer that has no verdict, and so no `result`. */
  verdict: LayerResult["verdict"] | "missing";
  result?: Stamped<LayerResult>;
  /** What was measured outside the tolerance in the finished part. */
  measuredOff?: number[];
}

export type DecidedCaveat = Decided & Caveat;

export interface DecidedPart {
  /** Null for a build that has no parts. */
  part: string | null;
  /** The part as a build of its own. */
  build: Qualification;
  disposition: Disposition;
  /** Of a part with bodies, those of each body. */
  layers: DecidedLayer[];
  /** Each as a build of its own. */
  bodies?: { body: string; build: Qualification; layers: DecidedLayer[] }[];
  /** Laser time in no part that did not pass, and could be this one's. */
  strays: DecidedLayer[];
  /** Those that keep it from being released. */
  caveats: DecidedCaveat[];
}

export interface SignOff {
  disposition: Disposition;
  parts: DecidedPart[];
}

/** The latest bad news on a layer or a caveat. To accept it needs evidence if it `isGrave`. */
interface Objection {
  entry: number;
  isGrave: boolean;
}

/** Whether an acceptance may lift a rejection, for a part that both concern. */
export function lifts(acceptance: Pick<Review, "part">, rejection: Pick<Review, "part">): boolean {
  return rejection.part === null || acceptance.part !== null;
}

/** `reviews` are those of one thing in one part. An acceptance answers only what was known before it. */
function decide(reviews: readonly Stamped<Review>[], objections: readonly Objection[]): Decided {
  const answerTo = ({ entry, isGrave }: Objection, rejection?: Review): Stamped<Review> | undefined =>
    reviews.findLast(
      (review) =>
        review.decision === "accept" &&
        review.entry > entry &&
        (!isGrave || review.evidence.length > 0) &&
        (!rejection || lifts(review, rejection)),
    );
  const standing = reviews.findLast(
    (review) => review.decision === "reject" && !answerTo({ entry: review.entry, isGrave: true }, review),
  );
  if (standing) return { decision: "rejected", review: standing };
  if (objections.length === 0) return { decision: null };
  const given = objections.map((objection) => answerTo(objection));
  if (given.includes(undefined)) return { decision: "open" };
  const review = (given as Stamped<Review>[]).reduce((one, other) => (other.entry > one.entry ? other : one));
  return { decision: objections.some(({ isGrave }) => isGrave) ? "concession" : "accepted", review };
}

/** The measurements of a part that lie outside the tolerance, by layer. */
function measuredOffIn(
  { measured, plan }: Qualification,
  part: string | null,
  body?: string,
): Map<number, Stamped<MeasuredPoint>[]> {
  const points = measured.flatMap(({ points, entry, time }) =>
    points.flatMap((point) => {
      const allowed = point.part === part && point.body === body ? allowanceOf(plan, point.layer)?.allowed : null;
      return allowed && (point.value < allowed[0] || point.value > allowed[1]) ? { ...point, entry, time } : [];
    }),
  );
  return groupBy(points, ({ layer }) => layer);
}

function decideLayer(
  reviews: readonly Stamped<Review>[],
  layer: number,
  result?: Stamped<LayerResult>,
  measuredOff: readonly Stamped<MeasuredPoint>[] = [],
): DecidedLayer {
  const verdict = result?.verdict ?? "missing";
  const objections = measuredOff.slice(-1).map(({ entry }) => ({ entry, isGrave: true }));
  if (verdict !== "pass" && verdict !== "skipped")
    objections.push({ entry: result?.entry ?? 0, isGrave: verdict === "fail" });
  const own = reviews.filter(({ layers }) => isWithin(layer, layers));
  const decided: DecidedLayer = { layer, verdict, result, ...decide(own, objections) };
  return measuredOff.length > 0 ? { ...decided, measuredOff: measuredOff.map(({ value }) => value) } : decided;
}

/** Of a part that has no bodies, or of one body. */
function decideLayers(
  build: Qualification,
  reviews: readonly Stamped<Review>[],
  part: string | null,
  body?: string,
): DecidedLayer[] {
  const [recorded, measuredOff] = [new Set(build.layers.map(({ layer }) => layer)), measuredOffIn(build, part, body)];
  const missing = plannedLayers(build.plan).filter((layer) => !recorded.has(layer));
  return [
    ...build.layers.map((result) => decideLayer(reviews, result.layer, result, measuredOff.get(result.layer))),
    ...missing.map((layer) => decideLayer(reviews, layer, undefined, measuredOff.get(layer))),
  ].sort((one, other) => one.layer - other.layer);
}

/** It says nothing against the signals, so it changes no verdict. */
export function isEarlierRejection({ kind }: Pick<Caveat, "kind">): boolean {
  return kind === "earlier-rejection";
}

/** A rejection of one part must be lifted by name, also once it has become a caveat. */
export function answers(acceptance: Pick<Review, "part">, caveat: Caveat): boolean {
  return !isEarlierRejection(caveat) || lifts(acceptance, { part: caveat.parts?.[0] ?? null });
}

export function hasConcession(parts: readonly DecidedPart[]): boolean {
  return parts.some(({ layers, strays, caveats }) =>
    [layers, strays, caveats].some((some) => some.some(({ decision }) => decision === "concession")),
  );
}

/** Whether a caveat keeps a part from being released. */
export function holdsBack(caveat: Caveat): boolean {
  return caveat.blocksPass || isEarlierRejection(caveat);
}

/** An older release did not record all that its plan and scan path show. */
function caveatsOn({ summary }: Qualification, part: string | null, ofScan: readonly Caveat[]): Caveat[] {
  const isNew = ({ message, parts }: Caveat): boolean =>
    (parts?.includes(part as string) ?? true) && !summary.caveats.some((other) => other.message === message);
  return [...summary.caveats, ...ofScan.filter(isNew)].filter(holdsBack);
}

/** The one place where a part's disposition is worked out, from all that the record holds. */
function decidePart(whole: Qualification, part: string | null, ofScan: readonly Caveat[] = []): DecidedPart {
  const build = part === null ? whole : (partOf(whole, part) as Qualification);
  const reviews = build.reviews.filter((review) => review.part === null || review.part === part);
  const bodies = whole.parts
    ?.find((own) => own.part === part)
    ?.bodies?.map(({ body }) => {
      const own = partOf(whole, part as string, body) as Qualification;
      return { body, build: own, layers: decideLayers(own, reviews, part, body).map((layer) => ({ ...layer, body })) };
    });
  const layers =
    bodies?.flatMap((own) => own.layers).sort((one, other) => one.layer - other.layer) ??
    decideLayers(build, reviews, part);
  const ofStrays = build.reviews.filter((review) => [null, NO_PART, part].includes(review.part));
  const strays = straysOf({ ...build, part: part ?? NO_PART }, whole.parts ?? []).map((result) =>
    decideLayer(ofStrays, result.layer, result),
  );
  const caveats = caveatsOn(build, part, ofScan).map((caveat) => {
    const own = reviews.filter(
      (review) => review.caveat === caveat.kind && (review.decision === "reject" || answers(review, caveat)),
    );
    return { ...caveat, ...decide(own, [{ entry: 0, isGrave: isEarlierRejection(caveat) }]) };
  });
  const decisions = new Set([...layers, ...strays, ...caveats].map(({ decision }) => decision));
  const isOpen = build.finished === null || decisions.has("open");
  const disposition = decisions.has("rejected") ? "rejected" : isOpen ? "open" : "released";
  const own: DecidedPart = { part, build, disposition, layers, ...(bodies && { bodies }), strays, caveats };
  return { ...own, disposition: dispositionOf(build, [own]) };
}

/** That of a build, or of one part as a build: the worst of its parts'. */
export function dispositionOf({ summary }: Qualification, parts: readonly DecidedPart[]): Disposition {
  const worst = (["rejected", "open"] as const).find((one) => parts.some(({ disposition }) => disposition === one));
  // A verdict that no layer or caveat explains is not for a review to lift.
  const isExplained = ({ build, layers, strays }: DecidedPart): boolean =>
    build.summary.caveats.some(({ blocksPass }) => blocksPass) ||
    [...layers, ...strays].some(({ verdict }) => verdict !== "pass" && verdict !== "skipped");
  return worst ?? (summary.verdict === "pass" || parts.some(isExplained) ? "released" : "open");
}

/** The part that the user names, or without a name all. A build that has no parts answers to its `--meta part`. */
export function partsNamed(build: Qualification, typed?: string): DecidedPart[] {
  const names = build.parts?.map(({ part }) => part) ?? [];
  const fits = (name: string): boolean => typed === undefined || spellingKey(name) === spellingKey(typed);
  if (names.length === 0) {
    const stated = Object.entries(build.meta).find(([key]) => spellingKey(key) === "part")?.[1];
    if (fits(stated ?? "")) return [decidePart(build, null)];
    throw new InputError(`The record does not tell parts apart, so it has no part "${typed}".\nLeave the part out.`);
  }
  const chosen = typed !== undefined && names.includes(typed) ? [typed] : names.filter(fits);
  const body = build.plate?.plans.bodies?.find((own) => typed !== undefined && fits(own.body));
  if (body && chosen.length === 0)
    throw new InputError(
      `${body.body} is a body of the part ${body.part}, which is signed off as a whole.\nName that part.`,
    );
  if (typed !== undefined && chosen.length !== 1)
    throw new InputError(`The plate has no part "${typed.slice(0, 80)}".\nIts parts are ${listOf(names, 30)}.`);
  const ofScan = build.plate ? scanCaveats(build.plate) : [];
  return chosen.map((name) => decidePart(build, name, ofScan));
}

/** Whether all that was decided of some parts still stands, and nothing new awaits a decision. */
export function isSameSignOff(earlier: readonly DecidedPart[], later: readonly DecidedPart[]): boolean {
  const essence = (parts: readonly DecidedPart[]): string =>
    JSON.stringify(
      parts.map(({ part, disposition, layers, strays, caveats }) => [
        [part, disposition],
        [...layers, ...strays].flatMap(({ layer, verdict, decision }) => (decision ? [layer, verdict, decision] : [])),
        caveats.map(({ kind, decision }) => [kind, decision]),
      ]),
    );
  return essence(earlier) === essence(later);
}

/** The report, the table and the result each ask, and a plate has up to a million verdicts. */
const decided = new WeakMap<Qualification, DecidedPart[]>();

/** Sets the reviews beside the verdicts. */
export function signOff(build: Qualification): SignOff {
  const parts = decided.get(build) ?? partsNamed(build);
  decided.set(build, parts);
  return { disposition: dispositionOf(build, parts), parts };
}

/** Null stands for a build that has no parts. */
export function rejectedParts(build: Qualification): (string | null)[] {
  if (!build.reviews.some(({ decision }) => decision === "reject")) return [];
  return signOff(build).parts.flatMap(({ part, disposition }) => (disposition === "rejected" ? [part] : []));
}
