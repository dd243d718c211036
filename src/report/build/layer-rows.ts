import { sum } from "../../base/statistics.js";
import { allowanceOf } from "../../plate/plan.js";
import { measuredIn } from "../../record/agreement.js";
import type { DecidedLayer, DecidedPart } from "../../record/disposition.js";
import type { MapCell, Qualification, Stamped } from "../../verdict/qualification.js";
import type { Review } from "../../verdict/review.js";
import { roundingFor, truncated } from "../../verdict/shown-value.js";
import { reasonOf } from "./build-findings.js";
import type { Chart, LayerRow } from "./chart.js";
import { timeOf } from "./words.js";

const LETTERS: Record<MapCell["state"], string> = {
  "on-plan": "p",
  "off-plan": "o",
  unfamiliar: "u",
  "sensor-fault": "f",
  unjudged: "n",
};
/** Past so many layers of all parts together, those that passed go without their reason and their tracks. */
const MOST_IN_FULL = 30_000;

/** Points to the row of the table of reviews. */
export function reviewerOf({ by, time }: Stamped<Review>): string {
  return `${by}, ${timeOf(time)}`;
}

/** From a neighbour that has a height. A part of one layer is taken to lie on layers as thick as it. */
function thicknessAt(layers: readonly DecidedLayer[], index: number): number {
  const { layer, result: { height = 0 } = {} } = layers[index];
  const beside = [layers[index - 1], layers[index + 1]].find((other) => other?.result?.height && other.layer !== layer);
  return Number(((height - (beside?.result?.height ?? 0)) / (layer - (beside?.layer ?? 0)) || 0).toFixed(6));
}

/** What the plan asks of a layer, in the units of the chart. */
function plannedFor(
  { plan, model: { grades } }: Qualification,
  { layer, result }: DecidedLayer,
): Pick<LayerRow, "planned" | "target" | "allowed"> {
  const allowance = allowanceOf(plan, layer);
  if (!allowance) return { planned: "not planned", target: null, allowed: null };
  const { row, ends, allowed } = allowance;
  const planned = row.composition;
  const target = row.kind === "composition" ? ends[0].value : null;
  if (grades[0].value !== null) return { planned, target, allowed: result?.allowed ?? allowed };
  const places = ends.map((end) => grades.findIndex(({ label }) => label === end.label));
  return { planned, target, allowed: places.length === 0 ? null : [places[0], places[places.length - 1]] };
}

/** Each part of one material, and each body of the others. */
export function zonesOf(parts: readonly DecidedPart[]): (DecidedPart & { body?: string })[] {
  return parts.flatMap((part) => part.bodies?.map((body) => ({ ...part, ...body })) ?? part);
}

/** What the chart and the table of layers show of each of `zonesOf`. */
export function chartsOf(parts: readonly DecidedPart[]): Chart[] {
  const areFew = sum(parts.map(({ layers }) => layers.length)) <= MOST_IN_FULL;
  return zonesOf(parts).map((decided) => {
    const { part, body, build, layers } = decided;
    const maps = new Map(build.map.map((row, index) => [build.layers[index], row.cells]));
    const round = roundingFor(build.model.grades);
    const rounded = (value: number | null | undefined): number | null =>
      typeof value === "number" ? round(value) : null;
    const rowOf = (own: DecidedLayer, index: number): LayerRow => {
      const { layer, verdict, result, decision, review } = own;
      const inFull = decision !== null || areFew;
      const { planned, target, allowed } = plannedFor(build, own);
      const [low, high] =
        result?.interval && allowed
          ? truncated(result.value ?? 0, result.interval, allowed, build.model.unit)
          : (result?.interval ?? []);
      const cells = (inFull && result && maps.get(result)) || [];
      return {
        layer,
        height: result?.height ?? null,
        thickness: thicknessAt(layers, index),
        planned,
        target,
        allowed,
        label: result?.label ?? null,
        value: rounded(result?.value),
        stretch: rounded(result?.stretchValue),
        low: rounded(low),
        high: rounded(high),
        verdict,
        reason: inFull ? reasonOf(own) : "",
        decision,
        reviewer: review ? reviewerOf(review) : "",
        review: review?.reason ?? "",
        tracks: cells.map(({ state }) => LETTERS[state]).join(""),
      };
    };
    const { grades, unit, data } = build.model;
    const measured = measuredIn(decided)
      .filter((point) => point.body === body)
      .map(({ layer, value }): [number, number] => [layer, value]);
    return {
      part: body ?? part,
      ...(body !== undefined && { of: part as string }),
      grades,
      unit,
      simulated: data.simulated,
      layers: layers.map(rowOf),
      measured,
    };
  });
}
