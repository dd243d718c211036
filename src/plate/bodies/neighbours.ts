import { InputError } from "../../base/errors.js";
import type { KnownPart } from "../plate.js";
import { namedParts, type PlatePlan } from "../plate-plan.js";
import { touch } from "./parents.js";

const ALL_LAYERS = [-Infinity, Infinity];

function meet(one: KnownPart, other: KnownPart): boolean {
  const [[from, to], [otherFrom, otherTo]] = [one.layers ?? ALL_LAYERS, other.layers ?? ALL_LAYERS];
  return from <= otherTo + 1 && otherFrom <= to + 1 && touch(one, other);
}

/**
 * What touches a body may be the rest of its part, which would then be released without it. So the plan must say whose
 * it is, unless the plate's own files group the bodies.
 */
export function requireNeighbours(
  path: string,
  plan: PlatePlan,
  known: readonly KnownPart[],
  parents?: ReadonlyMap<string, string>,
): void {
  const partOf = new Map(plan.bodies?.map(({ body, part }) => [body, part]));
  const named = new Set([...namedParts(plan), ...partOf.keys()]);
  const unnamed = known.filter(({ part }) => !named.has(part));
  for (const body of known.filter(({ part }) => partOf.has(part) && !parents?.has(part))) {
    const other = unnamed.find((one) => meet(body, one))?.part;
    if (other === undefined) continue;
    const part = partOf.get(body.part);
    throw new InputError(
      `${path} does not name ${other}, which touches ${body.part}, a body of ${part}.\n` +
        `Give it a row, as a body of ${part} or as a part of its own.`,
    );
  }
}
