// What is wrong with a build, as the report, the dashboard and the fleet all tell it.
import { groupBy } from "../base/lists.js";
import { listOf } from "../base/wording.js";
import { type Box, boxAround } from "../plate/box.js";
import type { Grade } from "../plate/grade.js";
import { boxIn, boxInWords } from "../plate/place.js";
import { placeOf, zoneOf } from "./bodies.js";
import type { LayerRange } from "./review.js";
import { roundingFor, spanOf } from "./shown-value.js";
import type { Cause, LayerResult } from "./verdict.js";

/** The same fault in more parts than this is one of the plate, as when a sensor dies. */
const MOST_APART = 3;
/** Past so many runs of layers, a fault joins the last of its kind in its part, wherever that lies. */
const MOST_RUNS = 2000;
const OF_COMPOSITION: readonly FaultyLayer["cause"][] = ["off-plan", "part-off-plan", "near-limit"];
const GRAVITY: readonly FaultyLayer["verdict"][] = ["skipped", "pass", "missing", "inconclusive", "fail"];

/** A layer of a part, or of a body. */
export type Position = Pick<LayerResult, "part" | "body" | "layer">;

/** A layer that did not pass, or that a review or a measurement has since found fault with. */
export interface FaultyLayer extends Position, Partial<Omit<LayerResult, "layer" | "verdict" | "cause">> {
  verdict: LayerResult["verdict"] | "missing";
  cause: Cause | "reviewed";
  reason: string;
  /** What a review has made of it. */
  decision?: string;
}

/** The layers of one part that have a fault. `layer` is the first with the worst verdict. */
export interface Site extends Position {
  layers: LayerRange;
}

/** One fault. Its verdict, cause, reason and plan are those of `layer`. It is plain JSON. */
export interface Finding extends Site, Pick<FaultyLayer, "verdict" | "cause" | "reason" | "decision"> {
  /** The tops of its lowest and its highest layer, in mm. */
  heights: [number, number] | null;
  /** Where on the plate it lies, if only some tracks have it. */
  place: Box | null;
  planned: string | null;
  /** The lowest and the highest value, where the composition is at fault. */
  reading: [number, number] | null;
  /** All of that in one line: "gear, layer 7 (0.21 mm): 19 wt % Cu, planned 40". */
  message: string;
  /** Each part that has it, this one first. */
  sites: Site[];
}

type Span = [number, number];

interface Run {
  lead: FaultyLayer;
  layers: Span;
  heights: Span | null;
  reading: Span | null;
  place: Box | null;
}

const byName = new Intl.Collator("en", { numeric: true }).compare;
const inOrder = (one: Position, other: Position): number =>
  one.layer - other.layer || byName(zoneOf(one) ?? "", zoneOf(other) ?? "");
/** Islands have numbers for names. */
const named = (part: string): string => (/^\d+$/.test(part) ? `part ${part}` : part);
const gravityOf = ({ verdict }: Pick<FaultyLayer, "verdict">): number => GRAVITY.indexOf(verdict);
const leadFirst = (one: FaultyLayer, other: FaultyLayer): number =>
  gravityOf(other) - gravityOf(one) || inOrder(one, other);

/** That of its tracks at fault, or its own, unless only the layers that it was pooled with show the fault. */
function readingOf({ cause, stretchValue, pooled, value = null, allowed }: FaultyLayer): number | null {
  if (!OF_COMPOSITION.includes(cause)) return null;
  if (cause === "part-off-plan") return stretchValue ?? null;
  const isWithin = value !== null && allowed && value >= allowed[0] && value <= allowed[1];
  return (isWithin ? pooled?.value : null) ?? value;
}

/** Layers are alike if they have one cause or read off the plan to one side, and a review has made the same of them. */
function kindOf(layer: FaultyLayer): string {
  const [{ cause, allowed, decision }, reading] = [layer, readingOf(layer)];
  return `${decision} ${reading === null || !allowed ? cause : 2 * reading > allowed[0] + allowed[1]}`;
}

function joined(one: Run, other: Run): Run {
  const around = (a: Span | null, b: Span | null): Span | null =>
    a && b ? [Math.min(a[0], b[0]), Math.max(a[1], b[1])] : (a ?? b);
  return {
    lead: leadFirst(one.lead, other.lead) <= 0 ? one.lead : other.lead,
    layers: around(one.layers, other.layers) as Span,
    heights: around(one.heights, other.heights),
    reading: around(one.reading, other.reading),
    place: one.place && other.place && boxAround([one.place, other.place]),
  };
}

/** Splits runs of one kind wherever none of those below reaches the next. */
function overlapping(runs: readonly Run[]): Run[][] {
  const groups: Run[][] = [];
  let top = -Infinity;
  for (const run of runs.toSorted((one, other) => one.layers[0] - other.layers[0])) {
    if (run.layers[0] > top) groups.push([]);
    groups[groups.length - 1].push(run);
    top = Math.max(top, run.layers[1]);
  }
  return groups;
}

/** Gathers faulty layers, in any order, into findings. */
export class Findings {
  /** By kind, and then by part or body. */
  private readonly runs = new Map<string, Map<string | undefined, Run[]>>();
  private size = 0;
  private listed: Finding[] | undefined;

  constructor(private readonly model: { grades: readonly Grade[]; unit?: string }) {}

  /** In the order of their layers. */
  get list(): Finding[] {
    this.listed ??= [...this.runs.values()]
      .flatMap((byZone) => [...groupBy([...byZone.values()].flat(), ({ lead }) => lead.verdict).values()])
      .flatMap(overlapping)
      .flatMap((runs) =>
        groupBy(runs, ({ lead }) => zoneOf(lead)).size > MOST_APART ? [runs] : runs.map((run) => [run]),
      )
      .map((runs) => this.findingOf(runs.sort((one, other) => leadFirst(one.lead, other.lead))))
      .sort(inOrder);
    return this.listed;
  }

  /** Takes any verdict, and passes over those that are no fault. */
  add(lead: FaultyLayer): void {
    if (gravityOf(lead) <= GRAVITY.indexOf("pass") && lead.decision === undefined) return;
    const [{ layer, height, reason }, kind, reading] = [lead, kindOf(lead), readingOf(lead)];
    const byZone = this.runs.get(kind) ?? new Map<string | undefined, Run[]>();
    const runs = byZone.get(zoneOf(lead)) ?? [];
    const isBeside = (run: Run): boolean =>
      (layer >= run.layers[0] - 1 && layer <= run.layers[1] + 1) || (this.size >= MOST_RUNS && run === runs.at(-1));
    const beside = runs.filter(isBeside);
    const run = beside.reduce(joined, {
      lead,
      layers: [layer, layer],
      heights: height === undefined ? null : [height, height],
      reading: reading === null ? null : [reading, reading],
      place: boxIn(reason),
    });
    this.runs.set(kind, byZone.set(zoneOf(lead), [...runs.filter((other) => !beside.includes(other)), run]));
    this.size += 1 - beside.length;
    this.listed = undefined;
  }

  private findingOf(runs: readonly Run[]): Finding {
    const { lead, layers, heights, reading, place } = runs.reduce(joined);
    const { layer, verdict, cause, reason, decision, planned = null } = lead;
    const { grades, unit } = this.model;
    const names = [...new Set(runs.flatMap((run) => zoneOf(run.lead) ?? []))].map(named);
    const whose =
      names.length > 1 ? listOf(names, MOST_APART) : [lead.part && named(lead.part), lead.body && `body ${lead.body}`];
    const where = [whose, layers[0] === layers[1] ? `layer ${layer}` : `layers ${spanOf(layers)}`].flat();
    const opening = `${where.filter(Boolean).join(", ")}${heights ? ` (${spanOf(heights)} mm)` : ""}`;
    const plans = listOf([...new Set(runs.flatMap((run) => run.lead.planned ?? []))], 3);
    const read = reading && [
      `${spanOf(reading.map(roundingFor(grades)))} ${unit ?? ""}`.trim(),
      cause === "part-off-plan" && ` in some tracks${place ? ` (${boxInWords(place)})` : ""}`,
      `, planned ${plans}`,
      cause === "near-limit" && ", too near the limit to be sure",
    ];
    const example = [names.length > 1 && names[0], layers[0] < layers[1] && `layer ${layer}`].filter(Boolean);
    const told = example.length > 0 ? `. In ${example.join(", ")}: ${reason}` : `: ${reason}`;
    return {
      ...{ ...placeOf(lead), layer, layers, verdict, cause, reason, ...(decision && { decision }) },
      ...{ heights, place, planned, reading },
      message: opening + (read ? `: ${read.filter(Boolean).join("")}` : told),
      sites: runs.map((run) => ({ ...placeOf(run.lead), layer: run.lead.layer, layers: run.layers })),
    };
  }
}

/** Those that fail come first, and those that a review has settled last. */
export function worstFirst(findings: readonly Finding[]): Finding[] {
  const isSettled = ({ decision }: Finding): number => Number(decision === "accepted" || decision === "concession");
  return findings.toSorted((one, other) => isSettled(one) - isSettled(other) || gravityOf(other) - gravityOf(one));
}

/** Where the worst finding of a part, or of a body, lies in it. */
export function worstSite(findings: readonly Finding[], name: string): Site | undefined {
  return worstFirst(findings)
    .flatMap(({ sites }) => sites)
    .find(({ part, body }) => part === name || body === name);
}

export function findingAt(findings: readonly Finding[], at: Position): Finding | undefined {
  const covers = ({ layers: [from, to], ...site }: Site): boolean =>
    zoneOf(site) === zoneOf(at) && from <= at.layer && at.layer <= to;
  return findings.find((one) => inOrder(one, at) === 0) ?? findings.find(({ sites }) => sites.some(covers));
}

/** The finding after or before the one at this position, in any part. The search goes round at the ends. */
export function findingBeside(
  findings: readonly Finding[],
  at: Position | undefined,
  step: 1 | -1,
): Finding | undefined {
  const from = at && (findingAt(findings, at) ?? at);
  const ahead = step > 0 ? findings : findings.toReversed();
  return ahead.find((finding) => from && step * inOrder(finding, from) > 0) ?? ahead[0];
}
