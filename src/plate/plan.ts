import { formatNumber } from "../base/wording.js";
import type { Grade } from "./grade.js";
import type { StatedParameters } from "./parameters.js";

/** What a range of layers should be made of. */
export interface PlanRow {
  /** Its row in the file, for messages. */
  row: number;
  /** Left out where the row holds for all parts that have none of their own. */
  part?: string;
  from: number;
  /** Inclusive. */
  to: number;
  kind: "composition" | "transition" | "skip";
  /** A grade's label, a number between grades, "20 to 60" for a ramp, "transition" or "skip". Each has one spelling. */
  composition: string;
  /** The composition as a number, where it has one. Of a ramp, that of its first layer. */
  value: number | null;
  /** Makes the row a ramp: the value of its last layer. */
  toValue?: number;
  /** How far the value may stray either way. Null where there are no numbers. */
  tolerance: number | null;
  /** How far it may stray down and up, where the two differ. `tolerance` is then the smaller. */
  uneven?: [number, number];
  /** For the tracks of which a scan file states none. */
  parameters?: StatedParameters;
}

/** The rows for one part, or for a whole build, in the order of their layers, with no gap or overlap. Plain JSON. */
export type Plan = PlanRow[];

/** What a plan asks of one layer. */
export interface Allowance {
  row: PlanRow;
  /** The composition, or the two beside a transition. On a ramp, it is the layer's own. None for a skip. */
  ends: Grade[];
  /** The lowest and highest value that may pass. Null without numbers. */
  allowed: [number, number] | null;
  /** As in a sentence: "40 ± 10", "20 to 40 +5/-10", "steel". */
  wanted: string;
}

function indexOfLayer(plan: Plan, layer: number): number {
  let [low, high] = [0, plan.length - 1];
  while (low <= high) {
    const middle = (low + high) >> 1;
    if (layer < plan[middle].from) high = middle - 1;
    else if (layer > plan[middle].to) low = middle + 1;
    else return middle;
  }
  return -1;
}

/** The row that covers `layer`, if any does. */
export function planRowOf(plan: Plan, layer: number): PlanRow | undefined {
  return plan[indexOfLayer(plan, layer)];
}

const NEIGHBOURS = new WeakMap<Plan, Map<number, (PlanRow | undefined)[]>>();

/** The rows on both sides of each run of transitions, by the first layer of each row in it. */
function findNeighbours(plan: Plan): Map<number, (PlanRow | undefined)[]> {
  const neighbours = new Map<number, (PlanRow | undefined)[]>();
  let sides: PlanRow[] = Array(1);
  for (const row of plan) {
    if (row.kind === "transition") neighbours.set(row.from, sides);
    else [sides[1], sides] = [row, [row]];
  }
  NEIGHBOURS.set(plan, neighbours);
  return neighbours;
}

/** The compositions directly below and above a transition, which may take several rows. */
export function neighboursOf(plan: Plan, transition: PlanRow): [PlanRow, PlanRow] | undefined {
  const [below, above] = (NEIGHBOURS.get(plan) ?? findNeighbours(plan)).get(transition.from) ?? [];
  return below?.kind === "composition" && above?.kind === "composition" ? [below, above] : undefined;
}

/** A row's value in one of its layers. */
export function valueIn({ from, to, value, toValue }: PlanRow, layer: number): number | null {
  if (value === null || toValue === undefined || from === to) return value;
  return Number((value + ((toValue - value) * (layer - from)) / (to - from)).toPrecision(10));
}

/** What `layer` may be made of, if the plan covers it. This is the one place where the allowed band is derived. */
export function allowanceOf(plan: Plan, layer: number): Allowance | undefined {
  const row = planRowOf(plan, layer);
  if (!row) return undefined;
  const rows = row.kind === "transition" ? (neighboursOf(plan, row) ?? []) : row.kind === "skip" ? [] : [row];
  const ends = rows.map((end): Grade => {
    const value = valueIn(end, Math.min(Math.max(layer, end.from), end.to));
    return { label: end.toValue === undefined ? end.composition : formatNumber(value as number), value };
  });
  const values = ends.flatMap(({ value }) => value ?? []);
  const sides = (row.tolerance === null ? rows : [row]).flatMap(({ tolerance, uneven }) =>
    tolerance === null ? [] : [uneven ?? [tolerance, tolerance]],
  );
  if (values.length === 0 || sides.length === 0)
    return { row, ends, allowed: null, wanted: ends.map(({ label }) => label).join(" or ") };
  const [below, above] = [0, 1].map((side) => Math.min(...sides.map((both) => both[side])));
  const margin = below === above ? `± ${formatNumber(above)}` : `+${formatNumber(above)}/-${formatNumber(below)}`;
  const allowed: [number, number] = [Math.min(...values) - below, Math.max(...values) + above];
  return { row, ends, allowed, wanted: `${values.map(formatNumber).join(" to ")} ${margin}` };
}

/** The rows cut to the layers `from` to `to`. */
export function clipPlan(plan: Plan, from: number, to: number): Plan {
  return plan
    .filter((row) => row.to >= from && row.from <= to && from <= to)
    .map((row) => {
      if (row.from >= from && row.to <= to) return row;
      const cut = { ...row, from: Math.max(row.from, from), to: Math.min(row.to, to) };
      if (row.toValue === undefined) return cut;
      return { ...cut, value: valueIn(row, cut.from), toValue: valueIn(row, cut.to) as number };
    });
}

/** "layer 4", "layers 4 to 9". */
export function layerRange(from: number, to: number): string {
  return from === to ? `layer ${from}` : `layers ${from} to ${to}`;
}
