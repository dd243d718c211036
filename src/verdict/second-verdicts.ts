import { zoneOf } from "./bodies.js";
import type { LayerResult } from "./verdict.js";

/**
 * What holds of some verdicts, in the order that they were given. A second verdict is
 * only ever worse, and takes the place of its layer's pass.
 */
export function withSecondVerdicts<Result extends Pick<LayerResult, "layer" | "part" | "body" | "verdict" | "second">>(
  results: readonly Result[],
): Result[] {
  const holding: Result[] = [];
  const places = new Map<string, number>();
  const judgedAgain = new Set(results.flatMap(({ layer, second }) => (second ? layer : [])));
  for (const result of results) {
    if (!judgedAgain.has(result.layer)) {
      holding.push(result);
      continue;
    }
    const name = `${result.layer} ${zoneOf(result)}`;
    const place = result.second ? places.get(name) : undefined;
    if (place === undefined || holding[place].verdict !== "pass") places.set(name, holding.push(result) - 1);
    else holding[place] = { ...holding[place], ...result };
  }
  return holding;
}
