import type { Plate } from "../../plate/open-plate.js";
import { planRowOf } from "../../plate/plan.js";
import { NO_PART } from "../../plate/plate-plan.js";
import type { LayerFacts } from "../../verdict/observation.js";

/**
 * Which parts a layer should have. A scan path says so. Without one, a part is due where the plan has a row of its own
 * for it, and otherwise it may have ended: only if it comes back, or lacks just the top layer, was something lost.
 */
export class Roll {
  /** The lowest and highest layer in which each part was seen. */
  private readonly seen = new Map<string, [number, number]>();
  /** The layers in which any was, in order. */
  private readonly layers: number[] = [];

  constructor(private readonly plate: Plate) {}

  /** Of a layer that was not scored, these are all the parts that may lie in it. */
  expected(layer: number, isScored: boolean): string[] {
    const { scan, parts, plans } = this.plate;
    const known = parts?.parts ?? [];
    if (scan)
      return known.flatMap(({ part, layers: [from, to] = [0, 0] }) => (layer >= from && layer <= to ? part : []));
    const named = plans.own.flatMap(({ part, rows }) => (part !== NO_PART && planRowOf(rows, layer) ? part : []));
    if (isScored) return named;
    const below = this.layers.findLast((other) => other < layer) ?? layer;
    const above = this.layers.find((other) => other > layer) ?? layer;
    const near = [...this.seen].flatMap(([part, [from, to]]) => (from <= above && to >= below ? part : []));
    return [...new Set([...named, ...(this.seen.size > 0 ? near : known.map(({ part }) => part))])];
  }

  /** Takes a layer's parts, and gives the earlier layers that they show a part to be missing from. */
  take(results: readonly LayerFacts[]): { part: string; layer: number }[] {
    const gaps: { part: string; layer: number }[] = [];
    for (const { part = NO_PART, layer, laserSeconds } of results) {
      if (part === NO_PART || laserSeconds === 0 || this.plate.scan) continue;
      if (layer > (this.layers.at(-1) ?? -1)) this.layers.push(layer);
      const [from, to] = this.seen.get(part) ?? [];
      // An island may begin in mid-air, but one that lacks just the first layer was probably missed.
      const standsOnPlate = this.plate.parts?.partsFrom === "rectangles" || layer === this.layers[1];
      const since = to ?? (standsOnPlate ? -1 : layer);
      if (since < (this.layers.at(-2) ?? -1)) gaps.push(...this.unplanned(part, since, layer));
      this.seen.set(part, [Math.min(from ?? layer, layer), Math.max(to ?? layer, layer)]);
    }
    return gaps;
  }

  /** The parts that lack just the top layer, unless they have become one with another. */
  endedEarly(joined: ReadonlySet<string>): { part: string; layer: number }[] {
    const [below, top] = this.layers.slice(-2);
    return [...this.seen].flatMap(([part, [, to]]) =>
      to === below && !joined.has(part) ? this.unplanned(part, to, top + 1) : [],
    );
  }

  /** The scored layers between these two in which the part was not expected, and so has no verdict. */
  private unplanned(part: string, after: number, before: number): { part: string; layer: number }[] {
    const rows = this.plate.plans.own.find((own) => own.part === part)?.rows ?? [];
    const isDue = (layer: number): boolean =>
      !planRowOf(rows, layer) && planRowOf(this.plate.plans.common, layer) !== undefined;
    return this.layers.flatMap((layer) => (layer > after && layer < before && isDue(layer) ? { part, layer } : []));
  }
}
