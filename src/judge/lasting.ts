import type { Budget } from "./budget.js";
import { detectorsOf, type Search } from "./search.js";
import type { Detector, Target } from "./target.js";

/** A good layer's surprise is at most exponential with mean 1, so that E exp(DECAY·(surprise − TOLL)) is at most 1. */
const TOLL = 1.5;
const DECAY = 0.58;

/** What a layer adds to the evidence for a lasting fault: each detector's worst stretch, and a diffuse one's sum. */
export function lastingEvidence(searches: readonly Search[]): number[] {
  return searches.flatMap(({ surprise, total, detector }) => [
    DECAY * (surprise - TOLL),
    ...(detector.isDiffuse ? [total] : []),
  ]);
}

const layouts = new WeakMap<Target, { detector: Detector; key: string }[]>();

/** Whose each number of `lastingEvidence` is. */
function layoutOf(target: Target): { detector: Detector; key: string }[] {
  const layout =
    layouts.get(target) ??
    detectorsOf(target, { value: target.planned[0], noise: 0 }).flatMap((detector) =>
      (detector.isDiffuse ? ["", " in sum"] : [""]).map((way) => ({ detector, key: detector.name + way })),
    );
  layouts.set(target, layout);
  return layout;
}

/** A detector whose evidence has passed the limit since layer `from`, and those of its layers that were not yet named. */
export interface LastingFault {
  detector: Detector;
  from: number;
  layers: number[];
}

/**
 * Gathers each detector's evidence over layers, as a cumulative sum. A wrong part that is too small to be sure of in
 * one layer is there in each, wherever it comes in the order of scanning.
 */
export class LastingSearch {
  private readonly climbs = new Map<string, { height: number; from: number; layers: number[] }>();

  add(layer: number, target: Target, evidence: readonly number[], { doubt, likely }: Budget): LastingFault[] {
    return layoutOf(target).flatMap(({ detector, key }, at) => {
      const limit = (detector.seeks === "stretch" ? likely : doubt).surprise;
      const climb = this.climbs.get(key) ?? { height: 0, from: layer, layers: [] };
      // One layer alone must not take its good neighbours with it, so it adds half of the limit at most.
      climb.height = Math.min(climb.height + Math.min(evidence[at] ?? 0, limit / 2), limit);
      climb.layers.push(layer);
      if (climb.height > 0) this.climbs.set(key, climb);
      else this.climbs.delete(key);
      return climb.height < limit ? [] : { detector, from: climb.from, layers: climb.layers.splice(0) };
    });
  }
}
