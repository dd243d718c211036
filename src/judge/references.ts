// Laser time at a reference is tested twice. Its distance from the reference must allow for how builds differ. Its
// distance from the layers before it need not, so a step within a build is found far sooner.
import { groupBy, range } from "../base/lists.js";
import { sum } from "../base/statistics.js";
import { addScaled, difference, dot, type Vector } from "../model/algebra.js";
import type { ReferenceErrors } from "../model/fusion/fusion-model.js";
import { scaleOf } from "../model/fusion/scales.js";
import { type Spread, spreadOf, trackMeans } from "../model/measurement/departure.js";
import type { Misfit } from "../model/measurement/evidence.js";
import { Subspace } from "../model/measurement/subspace.js";
import type { WindowResult } from "../model/scoring/window-result.js";
import type { LayerObservation, PartObservation, ReferenceMean } from "../verdict/observation.js";
import type { Budget } from "./budget.js";
import type { Calibration } from "./calibration.js";
import { isForeign } from "./misfit.js";
import { LIMITS, PRIORS } from "./priors.js";

export type Departure = NonNullable<PartObservation["departures"]>[number];
type Measured = WindowResult & { features: Float32Array };

/** What parameter sets that measure have shown of the sensors. A reference alone cannot tell that from another powder. */
export interface KnownChanges {
  directions: number[];
  hasBackground: boolean;
}

/** What one part shows at one reference. */
export interface Comparison {
  departure?: Departure;
  /** The windows that depart, and from what. */
  found?: { windows: WindowResult[]; from: "reference" | "build" };
  means: (Spread & Pick<ReferenceMean, "set" | "scale">)[];
}

/** Windows of one length are tested if they hold this share of the laser time. */
const LEAST_SHARE = 0.1;
/** A stretch is tested by itself if it has so many tracks. */
const FEWEST_TRACKS = 8;

/** The squared distances from the reference, and from the layers before, past which tracks depart. */
function limitsOf({ offset, step }: ReferenceErrors): Record<"offset" | "step", number> {
  const ofBuilds = Math.max(offset, PRIORS.referenceBuild);
  return {
    offset: LIMITS.departure * ofBuilds,
    step: LIMITS.departure * Math.max(step, PRIORS.referenceBuild / 4),
  };
}

/** The squared length of a mean, less its noise, as a share of `limit`. Its variance is that of a mean at the limit. */
function shareOf(mean: Vector, noise: number, tracks: number, limit: number): Misfit {
  // Held-out windows are not quite white, and count as half as many features.
  const variance = ((2 * noise ** 2 * tracks) / (tracks - 1) + 4 * limit * noise) / (mean.length / 2);
  return [(dot(mean, mean) - noise) / limit, variance / limit ** 2];
}

/** All tracks, and then stretches of a half, a quarter and so on, which overlap by half. */
function stretchesOf(tracks: number): [from: number, to: number][] {
  const sizes = range(6).map((halvings) => Math.ceil(tracks / 2 ** halvings));
  return sizes
    .filter((size, at) => at === 0 || size >= FEWEST_TRACKS)
    .flatMap((size) => {
      const steps = Math.ceil((2 * (tracks - size)) / size);
      return range(steps + 1).map((step): [number, number] => {
        const from = Math.round((step * (tracks - size)) / (steps || 1));
        return [from, from + size];
      });
    });
}

/** Compares laser time with its references. Comparing changes nothing: only `add` makes a layer count. */
export class References {
  /** By set and scale, where the latest layers that matched lay. */
  private readonly baselines = new Map<string, Spread>();
  /** By part and set, the latest layers. */
  private readonly recent = new Map<string, (Departure & Record<"layer", number> & { part?: string })[]>();

  constructor(private readonly calibrationOf: (set: number) => Calibration) {}

  compare(set: number, windows: readonly Measured[], known: KnownChanges, budget: Budget): Comparison {
    const { model, reader } = this.calibrationOf(set);
    const { scales } = model.fitted;
    const samplesIn = (some: readonly WindowResult[]): number => sum(some.map(({ length }) => length));
    const byScale = [...groupBy(windows, ({ length }) => scaleOf(scales, length))]
      .filter(([, own]) => samplesIn(own) >= LEAST_SHARE * samplesIn(windows))
      .sort(([, one], [, other]) => samplesIn(other) - samplesIn(one));
    const comparison: Comparison = { means: [] };
    for (const [scale, own] of byScale) {
      const [{ reference, measurement }, scaleModel] = [scales[scale], reader.modelOf(scale)];
      const tracks = trackMeans(own, scaleModel);
      if (!reference || tracks.length < 2) continue;
      const whole = spreadOf(tracks.map(({ mean }) => mean));
      const blind = new Subspace([
        // The machine's own tones move from build to build.
        ...(measurement?.toneBands ?? []).flatMap((band) =>
          [band - 1, band, band + 1].filter((near) => near >= 0).map(scaleModel.alone),
        ),
        ...known.directions.map((direction) => scaleModel.directions[direction]),
        ...(known.hasBackground
          ? scaleModel.backgroundIn(whole.centre, whole.noise / whole.centre.length, []).directions
          : []),
      ]);
      const points = tracks.map(({ mean }) => blind.outside(mean));
      const [limits, baseline] = [limitsOf(reference), this.baselines.get(`${set} ${scale}`)];
      const before = baseline && { centre: blind.outside(baseline.centre), noise: baseline.noise };
      const stretches = stretchesOf(points.length);
      // Each stretch is one more chance of a false finding.
      const ofStretch = {
        ...budget.doubt,
        deviations: Math.sqrt(budget.doubt.deviations ** 2 + 2 * Math.log(stretches.length)),
      };
      for (const [at, [from, to]] of stretches.entries()) {
        const { centre, noise } = spreadOf(points.slice(from, to));
        const offset = shareOf(centre, noise, to - from, limits.offset);
        const step = before && shareOf(difference(centre, before.centre), noise + before.noise, to - from, limits.step);
        const [isOff, isStep] = [offset, step].map((share) =>
          isForeign(share, at === 0 ? budget.likely : ofStretch, [], 1),
        );
        // Of two sides of a step, that which lies further from the reference departs.
        const isRestart =
          isStep && at === 0 && before && dot(before.centre, before.centre) - before.noise > offset[0] * limits.offset;
        if (at === 0) comparison.departure ??= { set, offset, step: isRestart ? undefined : step };
        if (isRestart && comparison.departure) comparison.departure.isRestart = true;
        if (isOff || (isStep && !comparison.departure?.isRestart))
          comparison.found ??= {
            windows: tracks.slice(from, to).flatMap((track) => track.windows),
            from: isOff ? "reference" : "build",
          };
      }
      comparison.means.push({ ...whole, set, scale });
    }
    if (comparison.found?.windows.length === byScale[0]?.[1].length && comparison.found)
      comparison.found.windows = [...windows];
    return comparison;
  }

  /** Gives the layers that are now seen to depart: before a step back to the reference, or by a little in each. */
  add(
    { layer, parts, references = [] }: LayerObservation,
    budgetOf: (part?: string) => Budget,
  ): { part?: string; layer: number; set: number }[] {
    const departures = parts.flatMap(({ facts: { part }, departures = [] }) =>
      departures.map((one) => ({ ...one, part, layer })),
    );
    const restarted = new Set(departures.flatMap(({ set, isRestart }) => (isRestart ? set : [])));
    const held = [...this.recent.values()].flatMap((earlier) =>
      restarted.has(earlier[0]?.set) ? earlier.splice(0) : [],
    );
    for (const { set, scale, centre, noise } of references) {
      const key = `${set} ${scale}`;
      const before = restarted.has(set) ? undefined : this.baselines.get(key);
      // Kalman's update of a level that may wander, as it does with the heat of a tall build.
      const gain = before ? Math.max(before.noise / (before.noise + noise), 1 / LIMITS.wait) : 1;
      this.baselines.set(key, {
        centre: addScaled(
          Float64Array.from(centre, (value) => gain * value),
          before?.centre ?? centre,
          1 - gain,
        ),
        noise: gain ** 2 * noise + (1 - gain) ** 2 * (before?.noise ?? 0),
      });
    }
    for (const own of departures) {
      const key = `${own.set} ${own.part}`;
      const earlier = this.recent.get(key) ?? [];
      for (const kind of ["offset", "step"] as const) {
        // A layer that departs by itself must not take its good neighbours with it.
        const faint = earlier.filter(
          (other) => other[kind] && !isForeign(other[kind], budgetOf(own.part).likely, [], 1),
        );
        if (
          own[kind] &&
          faint.length > 0 &&
          !isForeign(own[kind], budgetOf(own.part).likely, [], 1) &&
          isForeign(
            own[kind],
            budgetOf(own.part).doubt,
            faint.map((other) => other[kind] as Misfit),
            1,
          )
        )
          held.push(...faint.filter((other) => (other[kind] as Misfit)[0] > 1 / 2), own);
      }
      this.recent.set(key, [...earlier.slice(1 - LIMITS.wait), own]);
    }
    return held;
  }
}

/** One mean for each set and scale, from those of several parts, each by its precision. */
export function joinedMeans(means: Comparison["means"]): ReferenceMean[] {
  return [...groupBy(means, ({ set, scale }) => `${set} ${scale}`).values()].map((same) => {
    const precision = sum(same.map(({ noise }) => 1 / noise));
    const centre = same.reduce(
      (total, one) => addScaled(total, one.centre, 1 / one.noise / precision),
      new Float64Array(same[0].centre.length),
    );
    return {
      set: same[0].set,
      scale: same[0].scale,
      centre: Array.from(centre, (value) => Number(value.toFixed(2))),
      noise: 1 / precision,
    };
  });
}
