// Simulated layers, scored and judged in memory: thousands of them would fill a disk as files.
import { Wholeness } from "../../src/build/wholeness.js";
import { Judge } from "../../src/judge/judge.js";
import type { JudgedLayer } from "../../src/judge/layer-judge.js";
import type { Model } from "../../src/model/model.js";
import type { Scorer } from "../../src/model/scoring/scorer.js";
import type { ScoreEvent } from "../../src/model/scoring/window-result.js";
import type { Plan } from "../../src/plate/plan.js";
import type { PlanRow } from "../../src/simulate/build.js";
import { type LayerSettings, simulateLayer } from "../../src/simulate/layer.js";
import { withSecondVerdicts } from "../../src/verdict/second-verdicts.js";
import type { LayerResult } from "../../src/verdict/verdict.js";

export async function hear(scorer: Scorer, layer: LayerSettings): Promise<ScoreEvent[]> {
  const stream = scorer.stream();
  return [...(await stream.push(simulateLayer(layer))), ...(await stream.end())];
}

export function asPlan(rows: readonly PlanRow[]): Plan {
  return rows.map(({ from, to, composition, tolerance }, row) => {
    const value = typeof composition === "number" ? composition : null;
    const kind = value === null ? "transition" : "composition";
    return { row, from, to, kind, composition: String(composition), value, tolerance };
  });
}

/** The verdicts that hold on some layers of a plan, as `qualify` gives them, and how many layers raised an alarm. */
export async function judged(
  model: Model,
  plan: Plan,
  layers: AsyncIterable<[number, ScoreEvent[]]> | Iterable<[number, ScoreEvent[]]>,
): Promise<{ results: LayerResult[]; alarms: number[] }> {
  const [judge, wholeness] = [new Judge(model, plan), new Wholeness(model.rig)];
  const results: LayerResult[] = [];
  const alarms: number[] = [];
  const keep = (due: JudgedLayer[]): number => results.push(...due.map(({ result }) => result));
  for await (const [number, events] of layers) {
    const layer = judge.layer(number);
    const [first] = layer.push(events);
    if (first) alarms.push(first.windows as number);
    const finished = layer.finish();
    keep(judge.add(finished));
    for (const { layer, doubt } of wholeness.add(finished.result, "file")) keep(judge.doubt(layer, doubt));
  }
  for (const { layer, doubt } of wholeness.flush()) keep(judge.doubt(layer, doubt));
  keep(judge.flush());
  return { results: withSecondVerdicts(results), alarms };
}
