import { range, runsOf } from "../../base/lists.js";
import { sum } from "../../base/statistics.js";
import { FEWEST_SAMPLES } from "../../model/fusion/band-features.js";
import type { Model } from "../../model/model.js";
import { ExcerptScorer } from "../../model/scoring/excerpts.js";
import type { Unscored, WindowResult } from "../../model/scoring/window-result.js";
import type { BodyLocator } from "../../plate/bodies/body-locator.js";
import { type Pair, REACH } from "../../plate/bodies/layout.js";
import type { Run } from "../../plate/locate/locator.js";
import { pathBetween, pointOn } from "../../plate/place.js";
import { type Allowance, allowanceOf, type Plan } from "../../plate/plan.js";
import type { Crossing, StatedEvent } from "../../verdict/observation.js";
import type { Doubt } from "../../verdict/verdict.js";

/** In seconds: the slices by which an interface is found, and how long a melt pool takes to form. */
const [SLICE, FORMING] = [0.0003, 0.0002];
/** For each layer. More would tell nothing new. */
const MOST_SLICES = 4000;
const NOT_KEPT: Doubt = {
  cause: "little-judged",
  reason: "The layer is too long for all its samples to be kept, so some tracks could not be cut between the bodies.",
};

export type PlacedPiece = StatedEvent & (WindowResult | Unscored);

/** Whether each may be what the other is planned as, so that it does not matter where they meet. */
function areAlike(one: Allowance, other: Allowance): boolean {
  const allows = ({ allowed, ends }: Allowance, { ends: wanted }: Allowance): boolean =>
    wanted.every(({ label, value }) =>
      allowed && value !== null ? value >= allowed[0] && value <= allowed[1] : ends.some((end) => end.label === label),
    );
  return allows(one, other) && allows(other, one);
}

/** Cuts laser time where it goes from one body into another, and slices it finely on both sides of an interface. */
export class BodyCutter {
  private readonly scorer: ExcerptScorer;
  private readonly sides = new WeakMap<Pair, { layer: number; sides: Allowance[] | undefined }>();

  constructor(
    private readonly model: Model,
    private readonly locator: BodyLocator,
    private readonly planOf: (body: string) => Plan,
  ) {
    this.scorer = new ExcerptScorer(model);
  }

  /** The piece's laser time by body. That in the strip between two materials is not scored. */
  cut(layer: number, piece: PlacedPiece, given: readonly Run[]): { part: string; event: PlacedPiece }[] {
    const runs = this.joined(layer, given);
    return runs.map(({ from, to, body, parameters, strip }) => {
      if (runs.length === 1 && !strip) return { part: body, event: { ...piece, parameters } };
      const scored = !strip && piece.kind === "window" && this.scorer.score(piece, from, to);
      const path = pathBetween(piece.path as number[], from / piece.length, to / piece.length);
      const bar = piece.bar ?? (piece.kind === "window" && !piece.samples ? NOT_KEPT : undefined);
      const rest = { kind: "unscored", track: piece.track, start: piece.start + from, length: to - from } as const;
      return { part: body, event: { ...(scored || rest), path, parameters, bar } };
    });
  }

  /** For each interface between two materials, short slices of the tracks near it. */
  crossings(layer: number, pieces: readonly PlacedPiece[], runs: readonly (Run[] | undefined)[]): Crossing[] {
    const { rate, window } = this.model.rig;
    const length = Math.min(Math.max(Math.round(SLICE * rate), FEWEST_SAMPLES), window);
    const crossings = new Map<Pair, Crossing>();
    const places = pieces.map((piece, at) => {
      const [own, { path }] = [runs[at], piece];
      const layout = own && this.locator.layoutOf(layer, own[0].body);
      if (!own || !layout || !path || piece.kind !== "window") return [];
      const forming = Math.max(FORMING * rate - piece.offset, 0);
      return range(Math.max(Math.floor((piece.length - forming) / length), 0)).flatMap((fromEnd) => {
        const middle = piece.length - (fromEnd + 0.5) * length;
        const near = layout.interfaceNear(pointOn(path, middle / piece.length), REACH);
        const run = own.find(({ to }) => to > middle) as Run;
        const sides = near?.pair.includes(run.body) && this.sidesOf(layer, near.pair);
        if (!near || !sides || sides.some(({ row }) => row.kind !== "composition")) return [];
        const { pair } = near;
        if (!crossings.has(pair)) crossings.set(pair, { bodies: pair, marks: layout.marksOf(pair), slices: [] });
        return {
          piece,
          run,
          pair,
          from: middle - length / 2,
          distance: run.body === pair[0] ? -near.distance : near.distance,
        };
      });
    });
    // Tracks run to and fro, so an odd stride keeps both ways.
    const stride = Math.ceil(sum(places.map((own) => own.length)) / MOST_SLICES) | 1;
    for (const { piece, run, pair, from, distance } of places
      .filter((own) => own.length > 0)
      .filter((_, at) => at % stride === 0)
      .flat()) {
      const slice = this.scorer.score(piece as WindowResult, from, from + length);
      const event = slice && { ...slice, parameters: run.parameters, bar: piece.bar };
      crossings.get(pair)?.slices.push({ body: run.body, distance, event });
    }
    return [...crossings.values()];
  }

  /** What the plan asks of both, where it matters that they are kept apart. */
  private sidesOf(layer: number, pair: Pair): Allowance[] | undefined {
    const known = this.sides.get(pair);
    if (known?.layer === layer) return known.sides;
    const [one, other] = pair.map((body) => allowanceOf(this.planOf(body), layer));
    const sides = one && other && !areAlike(one, other) ? [one, other] : undefined;
    this.sides.set(pair, { layer, sides });
    return sides;
  }

  /** Bodies of one material need no strip. */
  private joined(layer: number, runs: readonly Run[]): Run[] {
    const kept = runs.map((run) => (run.strip && !this.sidesOf(layer, run.strip) ? { ...run, strip: undefined } : run));
    return runsOf(kept, (one, next) => one.body === next.body && one.strip === next.strip).map((same) => ({
      ...same[0],
      to: same[same.length - 1].to,
    }));
  }
}
