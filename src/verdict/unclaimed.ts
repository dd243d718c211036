// What belongs to no part is never nobody's concern: it holds back every part that it could belong to.
import { range, runsOf } from "../base/lists.js";
import { type Plan, planRowOf } from "../plate/plan.js";
import type { PlateFacts } from "../plate/plate.js";
import { NO_PART, planOfPart } from "../plate/plate-plan.js";
import { onParts } from "./bodies.js";
import { layerList } from "./build-summary.js";
import type { Caveat } from "./qualification.js";
import type { LayerResult } from "./verdict.js";

interface Part<Result> {
  part: string;
  plan: Plan;
  layers: Result[];
}

/** The verdicts against laser time in no part, where it lies in this part's layers or goes on from them. */
export function straysOf<Result extends LayerResult>(own: Part<Result>, parts: readonly Part<Result>[]): Result[] {
  const nobody = parts.find(({ part }) => part === NO_PART);
  if (!nobody || nobody.part === own.part) return [];
  const [from, to] = [own.plan[0]?.from ?? 0, own.plan.at(-1)?.to ?? Infinity];
  const faulty = nobody.layers.filter(({ verdict }) => verdict === "fail" || verdict === "inconclusive");
  const near = (first: number, last: number, slack: number): boolean => first <= to + slack && last >= from - slack;
  const highest = parts.reduce(
    (top, { part, plan }) => (part === NO_PART ? top : Math.max(top, plan.at(-1)?.to ?? 0)),
    0,
  );
  return runsOf(faulty, (below, { layer }) => layer <= below.layer + 1)
    .filter((run) => near(Math.min(run[0].layer, highest), run[run.length - 1].layer, 1))
    .flat();
}

export function straysInWords(strays: readonly Pick<LayerResult, "layer">[]): string {
  return `Laser time in ${layerList(strays.map(({ layer }) => layer))} belongs to no part and did not pass. It could be this part's.`;
}

/** Where the plan and the scan path do not have the same layers. */
export function scanCaveats({ parts, plans }: Pick<PlateFacts, "parts" | "plans">): Caveat[] {
  const top = parts.reduce((highest, { layers }) => Math.max(highest, layers?.[1] ?? 0), 0);
  const messages = new Map<string, string[]>();
  for (const { part, layers: [from, to] = [0, -1] } of parts) {
    const plan = planOfPart(plans, part);
    const planned = plan.findLast(({ kind }) => kind !== "skip")?.to ?? 0;
    const unplanned = range(to - from + 1)
      .map((step) => from + step)
      .filter((layer) => !planRowOf(plan, layer));
    const found = [
      unplanned.length > 0 &&
        `The plan leaves out ${layerList(unplanned)} of the scan path, of which the verdict says nothing. If that is meant, plan them as skip.`,
      to === top &&
        planned > top &&
        `The plan goes on to layer ${planned}, but the scan path ends at layer ${top}. Check that the scan file is whole and this build's. If so, end the plan there.`,
    ];
    for (const message of found) if (message) messages.set(message, [...(messages.get(message) ?? []), part]);
  }
  return [...messages].map(([message, own]) =>
    onParts(plans, {
      kind: "plate",
      message,
      blocksPass: true,
      ...(own.length < parts.length && { parts: own }),
    }),
  );
}
