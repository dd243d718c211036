// A part of several materials is judged body by body, and is then one thing again.
import { groupBy } from "../base/lists.js";
import type { Plan } from "../plate/plan.js";
import { outlineOf, type PlatePlan } from "../plate/plate-plan.js";

/** What the judge takes as one material: a body, or a part that has none. */
export function zoneOf<Named extends { part?: string; body?: string }>({ part, body }: Named): Named["part"] {
  return body ?? part;
}

/** Those of the two that it has. */
export function placeOf({ part, body }: { part?: string; body?: string }): { part?: string; body?: string } {
  return { ...(part !== undefined && { part }), ...(body !== undefined && { body }) };
}

const known = new WeakMap<object, Map<string, string>>();

/** The part that a body belongs to, if it is one. */
export function partOfBody({ bodies }: Pick<PlatePlan, "bodies">, name: string | undefined): string | undefined {
  if (!bodies || name === undefined) return undefined;
  if (!known.has(bodies)) known.set(bodies, new Map(bodies.map(({ body, part }) => [body, part])));
  return known.get(bodies)?.get(name);
}

/** A verdict or an alarm of the judge's, as a record has it. */
export function withBody<Named extends { part?: string }>(plans: PlatePlan, named: Named): Named & { body?: string } {
  const part = partOfBody(plans, named.part);
  return part === undefined ? named : { ...named, part, body: named.part };
}

/** A caveat on a body is one on its part. */
export function onParts<Caveat extends { parts?: string[] }>(plans: PlatePlan, caveat: Caveat): Caveat {
  const parts = caveat.parts?.map((name) => partOfBody(plans, name) ?? name);
  return parts ? { ...caveat, parts: [...new Set(parts)] } : caveat;
}

export interface Zone<Result> {
  part: string;
  plan: Plan;
  layers: Result[];
}

export interface WholePart<Result> extends Zone<Result> {
  bodies?: { body: string; plan: Plan; layers: Result[] }[];
}

/** Puts bodies together as parts. `merged` gives one verdict for each layer. */
export function wholeParts<Result>(
  plans: PlatePlan,
  zones: readonly Zone<Result>[],
  merged: (results: Result[]) => Result[],
): WholePart<Result>[] {
  return [...groupBy(zones, ({ part }) => partOfBody(plans, part) ?? part)].map(([part, own]) => {
    if (partOfBody(plans, own[0].part) === undefined) return own[0];
    const outline = outlineOf({ common: [], own: own.map(({ part, plan }) => ({ part, rows: plan })) });
    return {
      part,
      plan: outline.map((row) => (row.kind === "skip" ? row : { ...row, composition: "by body" })),
      layers: merged(own.flatMap(({ layers }) => layers)).map((result) => ({ ...result, part })),
      bodies: own.map(({ part: body, ...rest }) => ({ body, ...rest })),
    };
  });
}
