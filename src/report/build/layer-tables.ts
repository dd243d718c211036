import { groupBy, runsOf } from "../../base/lists.js";
import { mean } from "../../base/statistics.js";
import { count, formatNumber, listOf } from "../../base/wording.js";
import { planRowOf } from "../../plate/plan.js";
import type { DecidedPart } from "../../record/disposition.js";
import type { LayerRange } from "../../verdict/review.js";
import { roundingFor, spanOf } from "../../verdict/shown-value.js";
import { type Cell, rangeText, type TextColumn, type TextTable, textTable } from "./cells.js";
import { type Chart, type LayerRow, plannedText } from "./chart.js";
import { zonesOf } from "./layer-rows.js";
import { STATES } from "./words.js";

/** Past so many, faults that are alike share a row wherever they lie. */
const MOST_FAULTS = 100;

/** Layers of one part that share a row of a table. */
interface Group {
  part: string | null;
  layers: LayerRow[];
  first: LayerRow;
}

export function rangesOf(layers: readonly number[]): LayerRange[] {
  return runsOf(layers, (before, next) => next <= before + 1).map((run) => [run[0], run[run.length - 1]]);
}

function groupsOf(charts: readonly Chart[], keyOf: (layer: LayerRow) => unknown): Group[] {
  return charts.flatMap((chart) =>
    [...groupBy(chart.layers, keyOf)]
      .filter(([key]) => key !== undefined)
      .map(([, layers]) => ({ part: chart.part, layers, first: layers[0] })),
  );
}

function partColumn<Row extends { part: string | null }>(
  parts: readonly Pick<Chart, "part" | "of">[],
): TextColumn<Row> | false {
  const wholes = new Map(parts.map(({ part, of }) => [part, of === undefined ? undefined : `body of ${of}`]));
  return parts.length > 1 && { heading: "Part", cell: ({ part }) => ({ word: part ?? "", note: wholes.get(part) }) };
}

function heightsOf({ layers }: Group): string {
  return spanOf(
    layers.flatMap(({ height, thickness }) => (height === null ? [] : [Math.max(height - thickness, 0), height])),
  );
}

function labelsOf({ layers }: Group): string {
  return listOf([...new Set(layers.flatMap(({ label }) => label ?? []))], 3);
}

function readingsOf(group: Group): Cell | string {
  const { layers, first } = group;
  const word = spanOf(layers.flatMap(({ value }) => value ?? [])) || labelsOf(group);
  const stretches = spanOf(layers.flatMap(({ stretch }) => stretch ?? []));
  if (stretches) return { word: stretches, note: `in these tracks; whole layer ${word}` };
  return layers.length === 1 && first.low !== null && first.high !== null
    ? { word, note: spanOf([first.low, first.high]) }
    : word;
}

/** All that is said of a layer, but for its numbers. */
function findingOf({ verdict, planned, label, reason, decision, reviewer }: LayerRow): string | undefined {
  if (decision === null) return undefined;
  return [verdict, planned, label, reason.replace(/-?\d[\d.,]*/g, ""), decision, reviewer].join("\n");
}

/** A fault lies in one place: in neighbouring layers and, if it is in only some tracks, in the same ones. */
function faultsIn({ part, layers }: Group): Group[] {
  const tracksOf = ({ reason }: LayerRow): string | undefined => /(tracks|windows) \d+ to \d+/.exec(reason)?.[0];
  return runsOf(layers, (below, row) => row.layer <= below.layer + 1 && tracksOf(row) === tracksOf(below)).map(
    (run) => ({ part, layers: run, first: run[0] }),
  );
}

/** Every layer that did not pass, or that was rejected: failed ones first. */
export function exceptionTable(charts: readonly Chart[]): TextTable {
  const alike = groupsOf(charts, findingOf);
  const faults = alike.flatMap(faultsIn).sort((one, other) => one.first.layer - other.first.layer);
  const groups = (faults.length > MOST_FAULTS ? alike : faults).sort(
    (one, other) => Number(other.first.verdict === "fail") - Number(one.first.verdict === "fail"),
  );
  const { unit } = charts[0];
  return textTable(groups, [
    partColumn(charts),
    {
      heading: "Layers",
      wide: groups.some(({ layers }) => rangesOf(layers.map(({ layer }) => layer)).length > 8),
      cell: (group) => {
        const { part, layers } = group;
        const notes = [
          layers.length > 1 && count(layers.length, "layer"),
          heightsOf(group) && `${heightsOf(group)} mm`,
        ];
        return {
          layers: { part, ranges: rangesOf(layers.map(({ layer }) => layer)) },
          note: notes.filter(Boolean).join(", "),
        };
      },
    },
    { heading: "Verdict", cell: ({ first }) => STATES[first.verdict] },
    { heading: "Planned", note: unit, cell: ({ layers }) => plannedSpan(layers) },
    { heading: "Read", note: unit, cell: readingsOf },
    {
      heading: "Why",
      wide: true,
      cell: ({ first, layers }) =>
        layers.some(({ reason }) => reason !== first.reason)
          ? {
              word: `Layer ${first.layer}: ${first.reason}`,
              note: "The others are alike, but for their readings and places.",
            }
          : first.reason,
    },
    {
      heading: "Disposition",
      cell: ({ first }) => ({ ...STATES[first.decision ?? "open"], note: first.reviewer }),
    },
  ]);
}

/** A ramp asks for another value in each layer. */
function plannedSpan(layers: readonly LayerRow[]): string {
  return [...new Set([layers[0], layers[layers.length - 1]].map(plannedText))].join(" to ");
}

/** Planned against measured, for each row of the plan. */
export function planTable(charts: readonly Chart[], parts: readonly DecidedPart[]): TextTable {
  const zones = zonesOf(parts);
  const groups = charts.flatMap((chart, index) =>
    groupsOf([chart], ({ layer }) => planRowOf(zones[index].build.plan, layer)),
  );
  const { unit, grades } = charts[0];
  const round = roundingFor(grades);
  const valuesOf = ({ layers }: Group): number[] => layers.flatMap(({ value }) => value ?? []);
  return textTable(groups, [
    partColumn(charts),
    { heading: "Layers", cell: ({ first, layers }) => rangeText([first.layer, layers[layers.length - 1].layer]) },
    groups.some(heightsOf) && { heading: "Height", note: "mm", cell: heightsOf },
    {
      heading: "Planned",
      note: unit,
      cell: ({ layers, first: { planned, target, allowed } }) => {
        const isBand = target === null && allowed && grades[0].value !== null;
        const name =
          grades.some(({ label }) => label === planned) && target !== null && Number.isNaN(Number(planned))
            ? planned
            : undefined;
        return { word: plannedSpan(layers), note: isBand ? spanOf(allowed.map(round)) : name };
      },
    },
    ...(grades[0].value === null
      ? [{ heading: "Read", cell: labelsOf }]
      : [
          {
            heading: "Mean read",
            note: unit,
            numeric: true,
            cell: (group: Group) => (valuesOf(group).length > 0 ? spanOf([round(mean(valuesOf(group)))]) : ""),
          },
          { heading: "Lowest to highest", note: unit, numeric: true, cell: (group: Group) => spanOf(valuesOf(group)) },
        ]),
    {
      heading: "Layers passed",
      numeric: true,
      cell: ({ layers, first }) => {
        if (first.planned === "skip") return "Not judged";
        const passed = layers.filter(({ verdict }) => verdict === "pass").length;
        const doubt = layers.some(({ verdict }) => verdict === "fail") ? "fail" : "inconclusive";
        return {
          word: `${formatNumber(passed)} of ${formatNumber(layers.length)}`,
          tone: passed === layers.length ? "pass" : doubt,
        };
      },
    },
  ]);
}
