import { InputError } from "../base/errors.js";
import { spellingKey } from "../base/read-table.js";
import { listOf } from "../base/wording.js";
import { plannedLayers } from "../verdict/build-summary.js";
import { partOf } from "../verdict/parts.js";
import type { Caveat, Qualification, Stamped } from "../verdict/qualification.js";
import { isWithin, type Review } from "../verdict/review.js";
import type { LayerResult } from "../verdict/verdict.js";

/** What is to become of a build or a part. It stands beside the verdict, which no review changes. */
export type Disposition = "open" | "released" | "rejected";

/** A concession is a failed layer that was accepted. */
export type Decision = "open" | "accepted" | "concession" | "rejected";

interface Decided {
  /** Null where nothing needs deciding. */
  decision: Decision | null;
  review?: Stamped<Review>;
}

export interface DecidedLayer extends Decided {
  layer: number;
  /** "missing" for a planned layer that has no verdict, and so no `result`. */
  verdict: LayerResult["verdict"] | "missing";
  result?: Stamped<LayerResult>;
}

export type DecidedCaveat = Decided & Caveat;

export interface DecidedPart {
  /** Null for a build that has no parts. */
  part: string | null;
  /** The part as a build of its own. */
  build: Qualification;
  disposition: Disposition;
  layers: DecidedLayer[];
  /** Those that block a pass. */
  caveats: DecidedCaveat[];
}

export interface SignOff {
  disposition: Disposition;
  parts: DecidedPart[];
}

function decideLayer(reviews: readonly Stamped<Review>[], layer: number, result?: Stamped<LayerResult>): DecidedLayer {
  const verdict = result?.verdict ?? "missing";
  // Nobody can have accepted a verdict that came after their review.
  const review = reviews.findLast(
    ({ layers, decision, entry }) => isWithin(layer, layers) && (decision === "reject" || entry > (result?.entry ?? 0)),
  );
  if (review?.decision === "reject") return { layer, verdict, result, decision: "rejected", review };
  if (verdict === "pass" || verdict === "skipped") return { layer, verdict, result, decision: null };
  const decision = !review ? "open" : verdict === "fail" ? "concession" : "accepted";
  return { layer, verdict, result, decision, review };
}

function decideCaveat(reviews: readonly Stamped<Review>[], caveat: Caveat): DecidedCaveat {
  const review = reviews.findLast((each) => each.caveat === caveat.kind);
  return { ...caveat, review, decision: !review ? "open" : review.decision === "accept" ? "accepted" : "rejected" };
}

function decidePart(build: Qualification, part: string | null): DecidedPart {
  const reviews = build.reviews.filter((review) => review.part === null || review.part === part);
  const recorded = new Set(build.layers.map(({ layer }) => layer));
  const missing = plannedLayers(build.plan).filter((layer) => !recorded.has(layer));
  const layers = [
    ...build.layers.map((result) => decideLayer(reviews, result.layer, result)),
    ...missing.map((layer) => decideLayer(reviews, layer)),
  ].sort((one, other) => one.layer - other.layer);
  const caveats = build.summary.caveats.filter(({ blocksPass }) => blocksPass).map((one) => decideCaveat(reviews, one));
  const decisions = new Set([...layers, ...caveats].map(({ decision }) => decision));
  const isOpen = build.finished === null || decisions.has("open");
  const disposition = decisions.has("rejected") ? "rejected" : isOpen ? "open" : "released";
  const own: DecidedPart = { part, build, disposition, layers, caveats };
  return { ...own, disposition: dispositionOf(build, [own]) };
}

/** That of a build, or of one part as a build: the worst of its parts'. */
export function dispositionOf({ summary }: Qualification, parts: readonly DecidedPart[]): Disposition {
  const worst = (["rejected", "open"] as const).find((one) => parts.some(({ disposition }) => disposition === one));
  // A verdict that no layer or caveat explains is not for a review to lift.
  const isExplained = ({ layers, caveats }: DecidedPart): boolean =>
    caveats.length > 0 || layers.some(({ decision }) => decision !== null);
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
  if (typed !== undefined && chosen.length !== 1)
    throw new InputError(`The plate has no part "${typed.slice(0, 80)}".\nIts parts are ${listOf(names, 30)}.`);
  return chosen.map((name) => decidePart(partOf(build, name) as Qualification, name));
}

/** The report, the table and the result each ask, and a plate has up to a million verdicts. */
const decided = new WeakMap<Qualification, DecidedPart[]>();

/** Sets the reviews beside the verdicts. Of two reviews of one thing, the later holds. */
export function signOff(build: Qualification): SignOff {
  const parts = decided.get(build) ?? partsNamed(build);
  decided.set(build, parts);
  return { disposition: dispositionOf(build, parts), parts };
}
