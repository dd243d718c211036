// Simulated layers, scored in memory: thousands of them would fill a disk as files.
import type { Scorer } from "../../src/model/scoring/scorer.js";
import type { ScoreEvent } from "../../src/model/scoring/window-result.js";
import type { Plan } from "../../src/plate/plan.js";
import type { PlanRow } from "../../src/simulate/build.js";
import { type LayerSettings, simulateLayer } from "../../src/simulate/layer.js";

export async function score(scorer: Scorer, layer: LayerSettings): Promise<ScoreEvent[]> {
  const stream = scorer.stream();
  return [...(await stream.push(simulateLayer(layer))), ...(await stream.end())];
}

/** At the simulator's usual power and speed. */
export function asPlan(rows: readonly PlanRow[]): Plan {
  const parameters = { power: 200, speed: 600 };
  return rows.map(({ from, to, composition, tolerance }, row) => {
    const value = typeof composition === "number" ? composition : null;
    const kind = value === null ? "transition" : "composition";
    return { row, from, to, kind, composition: String(composition), value, tolerance, parameters };
  });
}
