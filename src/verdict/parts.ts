import { groupBy, runsOf } from "../base/lists.js";
import { sum } from "../base/statistics.js";
import { count, listOf } from "../base/wording.js";
import { clipPlan, type Plan } from "../plate/plan.js";
import { NO_PART, overlay, planOfPart } from "../plate/plate-plan.js";
import { type WholePart, wholeParts, zoneOf } from "./bodies.js";
import { type Estimates, summarise } from "./build-summary.js";
import { detectionLimitOf } from "./detection-limit.js";
import { joinedFaults } from "./layer-tally.js";
import type {
  BodySummary,
  BuildSummary,
  Caveat,
  Interface,
  PartSummary,
  Qualification,
  RecordHeader,
} from "./qualification.js";
import { withSecondVerdicts } from "./second-verdicts.js";
import { straysInWords, straysOf } from "./unclaimed.js";
import type { LayerResult } from "./verdict.js";

const GRAVITY = { skipped: 0, pass: 1, inconclusive: 2, fail: 3 } as const;
/** So many parts' reasons are spelled out for the whole. */
const MOST_REASONS = 3;

export type PlateHeader = Pick<RecordHeader, "plan" | "plate" | "model">;

/** "Part 7", to open a sentence. */
export function partTitle(part: string, body?: string): string {
  if (body !== undefined) return `Part ${part}, body ${body}`;
  return part === NO_PART ? "Laser time in no part" : `Part ${part}`;
}

function gravest<Item extends Pick<LayerResult, "verdict">>(items: readonly Item[]): Item[] {
  const worst = items.reduce((most, { verdict }) => Math.max(most, GRAVITY[verdict]), 0);
  return items.filter(({ verdict }) => GRAVITY[verdict] === worst);
}

function reasonsOf(items: readonly { part?: string; body?: string; reason: string }[]): string {
  const same = [...groupBy(items, ({ reason }) => reason)].map(([reason, own]) => {
    const names = [...new Set(own.map(({ part = NO_PART }) => part))].filter((part) => part !== NO_PART);
    return `${names.length > 1 ? `Parts ${listOf(names, MOST_REASONS)}` : partTitle(names[0] ?? NO_PART, own.length === 1 ? own[0].body : undefined)}: ${reason}`;
  });
  return [
    ...same.slice(0, MOST_REASONS),
    ...(same.length > MOST_REASONS ? ["More parts have reasons of their own."] : []),
  ].join(" ");
}

/** One layer of the whole plate, from its parts' verdicts. It has a reading only where it has a single part. */
export function wholeLayer<Result extends LayerResult>(results: readonly Result[]): Result {
  const parts = [...groupBy(results, zoneOf).values()].map((ofPart) => gravest(ofPart).at(-1) as Result);
  const worst = gravest(parts);
  const {
    part,
    body,
    pooled,
    key: __,
    stretchValue,
    parameterSets,
    measuredSeconds,
    second: ___,
    othersWait: ____,
    joins: _____,
    ...first
  } = worst[0];
  const total = (key: "windows" | "unfamiliar" | "tracks" | "laserSeconds" | "judgedSeconds"): number =>
    sum(parts.map((result) => result[key]));
  const judged = parts.filter(({ verdict }) => verdict !== "skipped");
  const names = new Set(judged.map((result) => result.part));
  const isUniform = judged.every(
    ({ planned, allowed }) => planned === first.planned && `${allowed}` === `${first.allowed}`,
  );
  const whole = {
    ...first,
    ...(isUniform ? {} : { planned: names.size > 1 ? "by part" : "by body", allowed: null }),
    ...(judged.length > 1
      ? { label: null, value: null, interval: null }
      : { pooled, stretchValue, parameterSets, measuredSeconds }),
    reason:
      parts.length === 1 && part === NO_PART
        ? first.reason
        : first.verdict === "pass" && worst.length > 1
          ? names.size > 1
            ? `All ${names.size} parts in it pass.`
            : `Each body of part ${part} passes.`
          : reasonsOf(worst),
    windows: total("windows"),
    unfamiliar: total("unfamiliar"),
    tracks: total("tracks"),
    laserSeconds: total("laserSeconds"),
    judgedSeconds: total("judgedSeconds"),
    faults: joinedFaults(parts.flatMap((result) => result.faults)),
  };
  return whole as Result;
}

/** A plate's layers as wholes, in the order of their numbers. */
export function wholeLayers<Result extends LayerResult>(results: readonly Result[]): Result[] {
  return [...groupBy(results, ({ layer }) => layer).values()].map(wholeLayer).sort((a, b) => a.layer - b.layer);
}

/** The verdicts of each part. Islands that join higher up are one part, named after the oldest. */
function byPart<Result extends LayerResult>(results: readonly Result[]): Map<string, Result[]> {
  const joinedTo = new Map<string, string>();
  const rootOf = (part: string): string => (joinedTo.has(part) ? rootOf(joinedTo.get(part) as string) : part);
  for (const { part = NO_PART, joins = [] } of results)
    for (const other of joins) if (rootOf(other) !== rootOf(part)) joinedTo.set(rootOf(other), rootOf(part));
  const parts = groupBy(results, (result) => rootOf(zoneOf(result) ?? NO_PART));
  for (const [part, own] of parts) {
    const isJoined = own.some((result) => zoneOf(result) !== part);
    parts.set(
      part,
      isJoined ? wholeLayers(own).map((whole) => ({ ...whole, part })) : own.sort((a, b) => a.layer - b.layer),
    );
  }
  return parts;
}

/** The rows from one layer to another, less the layers in which the part had nothing to be judged. */
function reachedRows(rows: Plan, [from, to]: readonly number[], layers: readonly LayerResult[]): Plan {
  const excused = layers
    .filter(({ verdict, planned }) => verdict === "skipped" && planned !== "skip")
    .map(({ layer }) => layer);
  const skip = { row: 0, kind: "skip", composition: "skip", value: null, tolerance: null } as const;
  const gaps = runsOf(excused, (below, layer) => layer <= below + 1).map((run) => ({
    ...skip,
    from: run[0],
    to: run[run.length - 1],
  }));
  return clipPlan(overlay(gaps, rows), from, to);
}

/** Each part that has anything to be judged, with the rows of the plan that it reaches, and its verdicts. */
export function splitByPart<Result extends LayerResult>(
  { plan, plate }: PlateHeader,
  results: readonly Result[],
): WholePart<Result>[] {
  if (!plate) return [];
  const found = byPart(results);
  const known = new Map(plate.parts.map(({ part, layers }) => [part, layers]));
  const top = plan.findLast(({ kind }) => kind !== "skip")?.to ?? 0;
  const isAtTop = results.some(({ layer }) => layer >= top);
  const names = [...new Set([...known.keys(), ...found.keys()])];
  names.sort((a, b) => Number(a === NO_PART) - Number(b === NO_PART));
  const zones = names.flatMap((part) => {
    const layers = found.get(part) ?? [];
    const rows = planOfPart(plate.plans, part);
    const judged = layers.filter(({ verdict }) => verdict !== "skipped");
    if (part === NO_PART) {
      const runs = runsOf(judged, (below, { layer }) => layer <= below.layer + 1);
      const reached = runs.flatMap((run) => clipPlan(rows, run[0].layer, run[run.length - 1].layer));
      return judged.length > 0 ? { part, plan: reached, layers } : [];
    }
    // Without a scan path, a part is known to have ended only once the build has.
    const span = known.get(part) ?? [layers[0]?.layer ?? 0, (isAtTop && layers.at(-1)?.layer) || Infinity];
    const isPlanned = clipPlan(rows, span[0], span[1]).some(({ kind }) => kind !== "skip");
    return isPlanned || judged.length > 0 ? { part, plan: reachedRows(rows, span, layers), layers } : [];
  });
  return wholeParts(plate.plans, zones, wholeLayers);
}

function plateReason(parts: readonly PartSummary[], whole: BuildSummary): string {
  const real = parts.filter(({ part }) => part !== NO_PART);
  if (real.length === 0) return whole.reason;
  if (whole.verdict === "pass")
    return `${real.length === 1 ? "The one part passes" : `All ${real.length} parts pass`}.`;
  const [failing, inconclusive, passing] = (["fail", "inconclusive", "pass"] as const).map((verdict) => {
    const names = real.filter((part) => part.verdict === verdict).map(({ part }) => part);
    const [one, many] = {
      fail: ["fails", "fail"],
      inconclusive: ["is inconclusive", "are inconclusive"],
      pass: ["passes", "pass"],
    }[verdict];
    return names.length > 0 ? `${count(names.length, `part ${one}`, `parts ${many}`)}: ${listOf(names, 8)}.` : [];
  });
  return [failing, inconclusive, whole.reason, passing].flat().join(" ");
}

/** A part has the worst of its bodies, and all that was found in any. */
function ofBodies(whole: PartSummary, bodies: BodySummary[], interfaces: readonly Interface[]): PartSummary {
  const [worst] = gravest(bodies);
  const named = <Finding extends { message: string }>(findings: (body: BodySummary) => Finding[]): Finding[] =>
    bodies.flatMap((own) =>
      findings(own).map((finding) => ({ ...finding, message: `Body ${own.body}: ${finding.message}` })),
    );
  return {
    ...whole,
    ...(GRAVITY[worst.verdict] > GRAVITY[whole.verdict] && {
      verdict: worst.verdict,
      reason: `Body ${worst.body}: ${worst.reason}`,
    }),
    drifts: named(({ drifts }) => drifts),
    powderChanges: named(({ powderChanges }) => powderChanges),
    bodies,
    interfaces: interfaces.filter((own) => bodies.some(({ body }) => body === own.bodies[0])),
  };
}

/** The summary of any build. On a plate, each part has its own, and the build's verdict is the worst of theirs. */
export function summariseBuild(
  header: PlateHeader,
  results: readonly LayerResult[],
  caveats: Caveat[],
  isFinished: boolean,
  { detects, sensorChanges, meanOf, interfaces = [] }: Estimates = {},
): BuildSummary {
  const build = { plan: header.plan, rig: header.model.rig, layers: results, caveats, isFinished };
  if (!header.plate) return summarise({ ...build, detects, sensorChanges });
  const holding = withSecondVerdicts(results);
  const parts = splitByPart(header, holding).map((split, _, all): PartSummary => {
    const [{ part, plan, layers }, strays] = [split, straysOf(split, all)];
    const own = caveats.filter((caveat) => caveat.parts?.includes(part) ?? true);
    const bodies = split.bodies?.map(({ body, ...rest }) => ({
      body,
      ...summarise({ ...build, ...rest, caveats: own, detects }),
      ...meanOf?.(body),
    }));
    const whole = {
      part,
      ...summarise({ ...build, plan, layers, caveats: own, detects: bodies ? undefined : detects }),
    };
    const limit = bodies && detects && detectionLimitOf(split.bodies?.flatMap((body) => body.layers) ?? [], detects);
    const summary = bodies ? ofBodies({ ...whole, detectionLimit: limit }, bodies, interfaces) : whole;
    if (summary.verdict !== "pass" || (summary.counts.pass > 0 && strays.length === 0)) return summary;
    const reason = strays.length > 0 ? straysInWords(strays) : "None of its laser time was scored.";
    return { ...summary, verdict: "inconclusive", reason };
  });
  const named = <Finding extends { message: string }>(findings: (part: PartSummary) => Finding[]): Finding[] =>
    parts.flatMap((summary) =>
      findings(summary).map((finding) => ({ ...finding, message: `${partTitle(summary.part)}: ${finding.message}` })),
    );
  const layered = summarise({ ...build, layers: wholeLayers(holding), sensorChanges });
  const worst = gravest(parts);
  const isWorse = worst.length > 0 && GRAVITY[worst[0].verdict] > GRAVITY[layered.verdict];
  const whole = isWorse ? { ...layered, verdict: worst[0].verdict, reason: reasonsOf(worst) } : layered;
  const unmatched = new Set(holding.flatMap(({ layer, cause }) => (cause === "unmatched" ? layer : []))).size;
  const mismatch = unmatched > 0 ? [`${count(unmatched, "layer does", "layers do")} not match the scan path.`] : [];
  return {
    ...whole,
    reason: [plateReason(parts, whole), ...mismatch].join(" "),
    detectionLimit: detects && detectionLimitOf(holding, detects),
    drifts: named(({ drifts }) => drifts),
    powderChanges: named(({ powderChanges }) => powderChanges),
    parts,
  };
}

/** One part of a plate, or one `body` of it, as if it were a build of its own, so that all that shows a build can show it. */
export function partOf(qualification: Qualification, name: string, body?: string): Qualification | undefined {
  const { parts, plate: _, plateMap: __, ...rest } = qualification;
  const whole = parts?.find(({ part }) => part === name);
  const ofPart = qualification.summary.parts?.find(({ part }) => part === name);
  const found = body === undefined ? whole : whole?.bodies?.find((own) => own.body === body);
  const summary = body === undefined ? ofPart : ofPart?.bodies?.find((own) => own.body === body);
  if (!found || !summary) return undefined;
  const events = rest.events.filter((event) => event.kind !== "alarm" || (event.alarm.part ?? name) === name);
  return {
    ...rest,
    plan: found.plan,
    layers: found.layers,
    summary: { ...summary, sensorChanges: rest.summary.sensorChanges },
    events,
    map: [],
  };
}
