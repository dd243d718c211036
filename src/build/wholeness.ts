import { sum } from "../base/statistics.js";
import { percent } from "../base/wording.js";
import { LEAST_SLACK } from "../signal/layer-cutter.js";
import type { Rig } from "../signal/rig.js";
import type { LayerObservation, PartObservation } from "../verdict/observation.js";
import type { Doubt } from "../verdict/verdict.js";
import { DipDetector, type LateDoubt, type Section } from "./dips.js";
import { type ScoredLayer, tracksOf } from "./scored-layer.js";

/** A track at an edge is whole if it has this share of its neighbour's length. */
const WHOLE_TRACK = 0.98;
/** Where more of a layer may be to come, it is whole with this share of the laser time of the one before. */
const SURELY_WHOLE = 0.99;

export const incomplete = (reason: string): Doubt => ({ cause: "incomplete", reason });

/** What some parts of a layer show of its size. Nothing where they are cut off, or were not read. */
export function sectionOf(layer: number, parts: readonly PartObservation[]): Section | undefined {
  const isCut = parts.some(({ doubts }) =>
    doubts.some(({ cause }) => cause === "incomplete" || cause === "unreadable"),
  );
  const [laserSeconds, tracks] = (["laserSeconds", "tracks"] as const).map((key) =>
    sum(parts.map(({ facts }) => facts[key])),
  );
  return laserSeconds === 0 || isCut || parts.every(({ excuse }) => excuse)
    ? undefined
    : { layer, laserSeconds, tracks };
}

/**
 * Answers "is this layer whole?" for every source, from its edges and from its neighbours' laser time. Without a
 * trigger, the length of a recording says nothing about its layer.
 */
export class Wholeness {
  private readonly dips = new DipDetector();

  constructor(
    private readonly rig: Pick<Rig, "rate" | "trigger">,
    private readonly isLive = false,
  ) {}

  /** The laser seconds that the next layer should have, or 0. */
  get usual(): number {
    return this.dips.expected;
  }

  /** All that speaks against a layer before it is judged. */
  doubtsOn({ events, doubts, begins, ends, endsAt, input }: ScoredLayer): Doubt[] {
    if (doubts.length > 0 || !this.rig.trigger) return doubts;
    const { lengths, start, end } = tracksOf(events);
    const [beforeLast, last] = lengths.slice(-2);
    const share = sum(lengths) / this.rig.rate / this.usual;
    if (begins === "stream" && start === 0 && lengths[0] < WHOLE_TRACK * lengths[1])
      return [incomplete("The samples begin in the middle of a track.")];
    if (end === endsAt && last < WHOLE_TRACK * beforeLast)
      return [incomplete(`${input?.file ?? "It"} stops in the middle of a track.`)];
    if (ends !== "stream") return [];
    if (this.usual === 0 && this.isLive) return [incomplete("It was only partly seen, as the stream ended.")];
    const reason = `The stream ended after ${percent(share, 0)} of the usual laser time, so part of it may be missing.`;
    return share < SURELY_WHOLE ? [incomplete(reason)] : [];
  }

  /** Whether a file that may still be written to need not be waited for. Null if no layer has come to compare with. */
  looksFinished(scored: ScoredLayer): boolean | null {
    if (this.doubtsOn(scored).length > 0) return false;
    if (this.usual === 0) return null;
    return sum(tracksOf(scored.events).lengths) / this.rig.rate >= SURELY_WHOLE * this.usual;
  }

  /** Takes the layers of a build in order, and gives what each shows against earlier ones. */
  add({ layer, parts, isUnannounced }: LayerObservation): LateDoubt[] {
    const section = sectionOf(layer, parts);
    if (!section) return [];
    // With no pause before it, even a little of a first layer may have been missed.
    const found = this.dips.add(section, isUnannounced ? 1 - LEAST_SLACK : undefined);
    return this.rig.trigger ? found : [];
  }

  /** Gives what is still open, as no next layer is coming. */
  flush(): LateDoubt[] {
    return this.rig.trigger ? this.dips.flush() : [];
  }
}
