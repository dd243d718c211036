import { groupBy } from "../../base/lists.js";
import { duration, listOf, percent } from "../../base/wording.js";
import { NO_PART } from "../../plate/plate-plan.js";
import type { DecidedPart } from "../../record/disposition.js";
import { zoneOf } from "../../verdict/bodies.js";
import type { BuildEvent, PartSummary, Stamped } from "../../verdict/qualification.js";
import { reviewSummary } from "../../verdict/review.js";
import { roundingFor, spanOf } from "../../verdict/shown-value.js";
import { straysInWords } from "../../verdict/unclaimed.js";
import { type TextTable, textTable } from "./cells.js";
import { reviewerOf } from "./layer-rows.js";
import { dispositionState, resultsIn } from "./statements.js";
import { eventInWords, STATES, timeOf } from "./words.js";

const MOST_EVENTS = 200;

/** What keeps parts from being released, beside their own layers. It is given once for all parts that share their disposition. */
export function caveatTable(parts: readonly DecidedPart[]): TextTable {
  const all = parts.flatMap(({ part, caveats, strays }) => [
    ...caveats.map((caveat) => ({ ...caveat, part })),
    ...[...groupBy(strays, ({ review }) => review).values()].map((own) => ({
      ...{ ...own[0], part, kind: NO_PART },
      message: `${straysInWords(own)} Layer ${own[0].layer}: ${own[0].result?.reason}`,
    })),
  ]);
  const groups = [...groupBy(all, ({ message, review }) => `${review?.entry} ${message}`).values()];
  return textTable(groups, [
    { heading: "Caveat", cell: ([{ kind }]) => kind },
    parts.length > 1 && {
      heading: "Parts",
      cell: (own) =>
        own.length === parts.length
          ? "All"
          : listOf(
              own.map(({ part }) => part ?? ""),
              Infinity,
            ),
    },
    { heading: "Why it needs a review", wide: true, cell: ([{ message }]) => message },
    {
      heading: "Disposition",
      cell: ([{ decision, review }]) => ({ ...STATES[decision ?? "open"], note: review && reviewerOf(review) }),
    },
  ]);
}

/** Every review of these parts, also those that a later one overturned, and who added measurements. */
export function reviewTable(parts: readonly DecidedPart[]): TextTable {
  const { reviews, measured } = parts[0].build;
  const names = new Set(parts.map(({ part }) => part));
  const rows = [
    ...reviews
      .filter(({ part }) => part === null || names.has(part))
      .map((review) => ({ ...review, what: reviewSummary(review) })),
    ...measured
      .filter(({ points }) => points.some(({ part }) => names.has(part)))
      .map((one) => ({
        ...one,
        what: `${one.by} added measurements of the finished part.`,
        reason: "",
        evidence: [one.source],
      })),
  ];
  return textTable(
    rows.sort((one, other) => one.entry - other.entry),
    [
      { heading: "Time", cell: ({ time }) => timeOf(time) },
      { heading: "Review", wide: true, cell: ({ what }) => what },
      { heading: "Reason", wide: true, cell: ({ reason }) => reason },
      {
        heading: "Evidence",
        wide: true,
        cell: ({ evidence }) => {
          const files = evidence.map(({ file }) => file);
          return { word: files.join(", ") || "–", files };
        },
      },
    ],
  );
}

/** Alarms, restarts and what the operator did. Of very many, acknowledgements and then the latest give way. */
export function logTable(events: readonly Stamped<BuildEvent>[]): TextTable {
  const kept =
    events.length > MOST_EVENTS
      ? events.filter((event) => event.kind !== "operator" || event.action !== "acknowledge")
      : events;
  const rows = kept.slice(0, MOST_EVENTS).map((event) => ({ time: timeOf(event.time), ...eventInWords(event) }));
  if (rows.length < events.length)
    rows.push({ time: "", what: "More", detail: `The record has ${events.length - rows.length} more.` });
  return textTable(rows, [
    { heading: "Time", cell: ({ time }) => time },
    { heading: "Layer", cell: ({ layer }) => String(layer ?? "") },
    { heading: "Event", cell: ({ what }) => what },
    { heading: "Detail", wide: true, cell: ({ detail }) => detail },
  ]);
}

export function partTable(parts: readonly DecidedPart[]): TextTable {
  return textTable(parts, [
    { heading: "Part", cell: ({ part }) => ({ word: part ?? "", layers: { part, ranges: [] } }) },
    { heading: "Verdict", cell: ({ build }) => STATES[build.summary.verdict] },
    { heading: "Why", wide: true, cell: ({ build }) => build.summary.reason },
    {
      heading: "Detection limit",
      note: "in one layer",
      cell: ({ build }) => {
        const limit = build.summary.detectionLimit?.oneLayer;
        return limit ? { word: percent(limit.share, 0), note: duration(limit.seconds) } : "";
      },
    },
    { heading: "Disposition", cell: (one) => dispositionState([one], one.disposition) },
  ]);
}

/** Powder that is strewn from one body into another shows in their means. */
export function bodyTable(parts: readonly DecidedPart[]): TextTable {
  const rows = parts.flatMap(
    ({ part, build }) => (build.summary as PartSummary).bodies?.map((own) => ({ ...own, part })) ?? [],
  );
  const [{ unit, grades }] = parts.map(({ build }) => build.model);
  const round = roundingFor(grades);
  const results = groupBy(resultsIn(parts), zoneOf);
  const allowedOf = (body: string): string => {
    const spans = new Set(results.get(body)?.flatMap(({ allowed }) => (allowed ? spanOf(allowed.map(round)) : [])));
    return spans.size > 1 ? "Varies by layer" : [...spans].join();
  };
  return textTable(rows, [
    parts.length > 1 && { heading: "Part", cell: ({ part }) => part ?? "" },
    { heading: "Body", cell: ({ body }) => ({ word: body, layers: { part: body, ranges: [] } }) },
    { heading: "Verdict", cell: ({ verdict }) => STATES[verdict] },
    { heading: "Layers passed", cell: ({ counts, plannedLayers }) => `${counts.pass} of ${plannedLayers}` },
    grades[0].value !== null && { heading: "Allowed", note: unit, cell: ({ body }) => allowedOf(body) },
    {
      heading: "Planned mean",
      note: unit,
      cell: ({ planned }) => (planned === undefined ? "" : String(round(planned))),
    },
    {
      heading: "Mean read, and its 95 % interval",
      note: unit,
      cell: ({ mean, interval = [] }) => (mean === undefined ? "" : `${round(mean)} (${spanOf(interval.map(round))})`),
    },
  ]);
}
