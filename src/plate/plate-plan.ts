import { InputError } from "../base/errors.js";
import { listOf } from "../base/wording.js";
import { clipPlan, type Plan, type PlanRow, planRowOf } from "./plan.js";
import { LIMITS } from "./scan/limits.js";

/** Stands for a part's name where laser time belongs to none. */
export const NO_PART = "(no part)";

/** A plan as its file gives it. Plain JSON. */
export interface PlatePlan {
  /** The rows that name no part. There may be none. */
  common: Plan;
  /** In the order of their layers. They may leave gaps, which `common` fills. */
  own: { part: string; rows: PlanRow[] }[];
  /** Where parts are of several materials. Each body is planned and judged as a part, under its own name. */
  bodies?: { body: string; part: string }[];
}

export function namedParts({ own }: PlatePlan): string[] {
  return own.map(({ part }) => part);
}

/** `rows`, and the `common` ones wherever those leave a layer out. */
export function overlay(rows: readonly PlanRow[], common: Plan): Plan {
  const between = (index: number): Plan =>
    clipPlan(common, (rows[index - 1]?.to ?? -1) + 1, (rows[index]?.from ?? Infinity) - 1);
  return [...rows.flatMap((row, index) => [...between(index), row]), ...between(rows.length)];
}

export function planOfPart({ common, own }: PlatePlan, part: string): Plan {
  return overlay(own.find((entry) => entry.part === part)?.rows ?? [], common);
}

/** The plan of a build whose parts cannot be told apart. It may name one part, which is then the whole build. */
export function wholePlan(path: string, plate: PlatePlan): Plan {
  const parts = namedParts(plate);
  if (parts.length === 0) return plate.common;
  if (parts.length === 1 && plate.common.length === 0) return plate.own[0].rows;
  throw new InputError(
    `${path} has rows for ${parts.length === 1 ? "the part" : "the parts"} ${listOf(parts)}, but nothing says where they lie.\n` +
      "Give --scan, or a rig with position and --parts.",
  );
}

/** One plan for the plate as a whole: the common rows and, wherever a part has its own, the composition "by part". */
export function outlineOf({ common, own }: PlatePlan): Plan {
  const rows = own.flatMap((entry) => entry.rows);
  if (rows.length === 0) return common;
  const all = [...common, ...rows];
  const states = new Uint8Array(all.reduce((highest, { to }) => Math.max(highest, to), 0) + 1);
  const [SKIPPED, JUDGED] = [1, 2];
  for (const { kind, from, to } of rows) if (kind === "skip") states.fill(SKIPPED, from, to + 1);
  for (const { kind, from, to } of rows) if (kind !== "skip") states.fill(JUDGED, from, to + 1);

  const outline: Plan = [];
  for (let layer = all.reduce((lowest, { from }) => Math.min(lowest, from), Infinity); layer < states.length; layer++) {
    const shared = planRowOf(common, layer);
    if (shared?.kind === "composition" && states[layer] === 0) {
      const from = layer;
      while (layer < shared.to && states[layer + 1] === 0) layer++;
      outline.push(...clipPlan([shared], from, layer));
      continue;
    }
    const isJudged = states[layer] === JUDGED || (shared !== undefined && shared.kind !== "skip");
    const [kind, composition] = isJudged ? (["composition", "by part"] as const) : (["skip", "skip"] as const);
    const last = outline.at(-1);
    if (last?.composition === composition) last.to = layer;
    else outline.push({ row: 0, from: layer, to: layer, kind, composition, value: null, tolerance: null });
  }
  return outline;
}

/** One row that allows whatever any part may be in any layer, or none where compositions have no numbers. */
export function hullOf(plate: PlatePlan): Plan {
  const rows = [...plate.common, ...plate.own.flatMap((own) => own.rows)];
  const ends = rows.flatMap(({ value, toValue = value, tolerance, uneven }) => {
    const [below, above] = uneven ?? [tolerance ?? 0, tolerance ?? 0];
    return value === null ? [] : [value, toValue as number].flatMap((planned) => [planned - below, planned + above]);
  });
  if (ends.length === 0) return [];
  const [low, high] = [Math.min, Math.max].map((pick) => ends.reduce((a, b) => pick(a, b)));
  const [value, tolerance] = [(low + high) / 2, (high - low) / 2];
  return [
    {
      row: 0,
      part: NO_PART,
      from: 0,
      to: LIMITS.layers,
      kind: "composition",
      composition: "any part's",
      value,
      tolerance,
    },
  ];
}
