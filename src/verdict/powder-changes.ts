import { groupBy, range } from "../base/lists.js";
import { count } from "../base/wording.js";
import { layerRange, type Plan, type PlanRow } from "../plate/plan.js";
import type { PowderChange } from "./qualification.js";
import type { LayerResult } from "./verdict.js";

/** 1 if a layer is more like `after` than `before`, −1 if less, and 0 if it cannot tell. */
function leaning(
  { cause, windows, unfamiliar, label, ...layer }: LayerResult,
  before: PlanRow,
  after: PlanRow,
): number {
  if (["uncertain-number", "sensors-disagree", "copied"].includes(cause) || windows <= unfamiliar) return 0;
  const [value, old] = [layer.value, before.toValue ?? before.value];
  if (value === null || old === null || after.value === null)
    return Number(label === after.composition) - Number(label === before.composition);
  return Math.sign(Math.abs(value - old) - Math.abs(value - after.value));
}

/** The index from which on the layers lean most to the new powder, so that one odd layer is not taken for the change. */
function changePoint(leanings: readonly number[]): number {
  let best = { index: leanings.length, total: 0 };
  for (let index = leanings.length - 1, total = 0; index >= 0; index--) {
    total += leanings[index];
    if (total > best.total) best = { index, total };
  }
  return best.index;
}

function describe({ before, after, planned, seenAt, late }: Omit<PowderChange, "message">): string {
  const change = `The change from ${before} to ${after}, planned for ${layerRange(...planned)},`;
  if (seenAt === null) return `${change} was not seen.`;
  if (late === null) return `${change} had happened by layer ${seenAt}; the layers before it could not be judged.`;
  const timing = late === 0 ? "on time" : `${count(Math.abs(late), "layer")} ${late > 0 ? "late" : "early"}`;
  return `${change} came in layer ${seenAt}, ${timing}.`;
}

function locate(before: PlanRow, after: PlanRow, layers: readonly LayerResult[]): PowderChange {
  const planned: [number, number] = [before.to + 1, after.from];
  const telling = layers.filter((layer) => leaning(layer, before, after) !== 0);
  const leanings = telling.map((layer) => leaning(layer, before, after));
  // A change that came on time is not made late by layers that go wrong after it.
  const onTime = telling.findIndex(
    ({ layer }, at) => layer >= planned[0] && layer <= planned[1] && leanings[at] > 0 && leanings[at - 1] !== 1,
  );
  const index = onTime >= 0 ? onTime : changePoint(leanings);
  const seenAt = telling[index]?.layer ?? null;
  const earliest = (telling[index - 1]?.layer ?? before.from - 1) + 1;
  const lateness = (layer: number): number => Math.max(layer - planned[1], 0) + Math.min(layer - planned[0], 0);
  const late = seenAt !== null && lateness(earliest) === lateness(seenAt) ? lateness(seenAt) : null;
  const change = { before: before.composition, after: after.composition, planned, seenAt, late };
  return { ...change, message: describe(change) };
}

/** Where each change of powder that the build has reached really happened. `layers` are in order. */
export function findPowderChanges(plan: Plan, layers: readonly LayerResult[]): PowderChange[] {
  const runs: PlanRow[] = [];
  for (const row of plan.filter(({ kind }) => kind === "composition")) {
    const last = runs.at(-1);
    if (last?.composition === row.composition) last.to = row.to;
    else runs.push({ ...row });
  }
  const byNumber = groupBy(layers, ({ layer }) => layer);
  const highest = layers.at(-1)?.layer ?? -1;
  return runs.slice(1).flatMap((after, index) => {
    const before = runs[index];
    // A ramp that goes on from the row before is no change of powder.
    if (after.from > highest || (after.value !== null && after.value === (before.toValue ?? before.value))) return [];
    const around = range(after.to - before.from + 1).flatMap((step) => byNumber.get(before.from + step) ?? []);
    return locate(before, after, around);
  });
}
