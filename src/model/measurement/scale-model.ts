// The measurement model of one scale, where errors are white, so that generalised least squares is projection:
//   features = slope × composition + directions × sensor changes + background + errors
import { range } from "../../base/lists.js";
import type { Arena } from "../../base/wasm.js";
import type { Rig } from "../../signal/rig.js";
import { addScaled, difference, dot, meanOf, rowsOf, Transform, type Vector } from "../algebra.js";
import { BandLayout } from "../fusion/band-features.js";
import type { MeasurementFit, Scale } from "../fusion/fusion-model.js";
import { BackgroundFinder } from "./background.js";
import type { NoiseEvidence } from "./evidence.js";
import { NOISE_SHARES, noiseDirections } from "./noise.js";
import { Subspace } from "./subspace.js";

/** How a layer's windows are read, once the model is blind to what its background does. */
export interface Projection {
  hasBackground: boolean;
  noises: NoiseEvidence;
  /** On a window's features, less `origin`. */
  reader: Float64Array;
  /** The factor by which that blindness raises the reading's variance. */
  inflation: number;
  /** What one unit of each sensor change adds to the reading. */
  sensitivity: number[];
  /** On whitened features, each gives the evidence for one change. No composition moves it. */
  scorers: Float64Array[];
  /** What one unit of each change adds to each score: [directions, directions]. */
  information: number[];
  /** All that is explained. */
  explained: Subspace;
}

export class ScaleModel {
  readonly layout: BandLayout;
  /** The features at the mean of the grades' values. */
  readonly origin: Float64Array;
  /** With no background. */
  readonly plain: Projection;
  private readonly whitening: Float32Array[];
  private readonly transform: Transform;
  private readonly directions: Float32Array[];
  private background?: BackgroundFinder;

  constructor(
    private readonly scale: Pick<Scale, "shortest" | "centre" | "means">,
    private readonly fit: MeasurementFit,
    private readonly rig: Rig,
    arena: Arena,
  ) {
    const layout = new BandLayout(scale.shortest, rig.sensors.length);
    this.layout = layout;
    this.origin = meanOf(rowsOf(scale.means, layout.width));
    this.whitening = rowsOf(fit.whitening, layout.width);
    this.transform = new Transform(this.whitening, arena);
    this.directions = rowsOf(fit.directions, layout.width);
    this.plain = this.projection([]);
  }

  whiten(features: Vector): Float64Array {
    return new Float64Array(this.transform.apply(features));
  }

  /** How to read windows whose features have this `mean`, with errors of this `variance`. */
  project(mean: Vector, variance: number, earlier: NoiseEvidence): Projection {
    this.background ??= this.backgroundFinder();
    const { directions, isFound, noises } = this.background.find(
      this.whiten(difference(mean, this.origin)),
      variance,
      earlier,
    );
    return { ...(directions.length > 0 ? this.projection(directions) : this.plain), hasBackground: isFound, noises };
  }

  private backgroundFinder(): BackgroundFinder {
    const { layout, fit, rig, scale } = this;
    const alone = (feature: number): Float64Array => Float64Array.from(this.whitening, (row) => row[feature]);
    const sensors = range(layout.sensors).map((sensor) => {
      const features = layout.featuresOf(sensor);
      return {
        bands: features
          .slice(0, layout.bands)
          .map((band) => ({ direction: alone(band), canFall: fit.toneBands.includes(band) })),
        shape: features.slice(layout.bands + 1).map(alone),
        noises: NOISE_SHARES.map((share) =>
          noiseDirections(rig, layout, scale.centre, sensor, share).map((noise) => this.whiten(noise)),
        ),
      };
    });
    return new BackgroundFinder(sensors, this.plain.explained);
  }

  private projection(background: readonly Vector[]): Projection {
    const { fit, directions } = this;
    const explained = new Subspace(background);
    const slope = explained.outside(fit.slope);
    const square = dot(slope, slope) || 1;
    const reader = new Float64Array(slope.length);
    for (const [at, row] of this.whitening.entries()) addScaled(reader, row, slope[at] / square);
    explained.add(slope);
    const scorers = directions.map((direction) => explained.outside(direction));
    for (const scorer of scorers) explained.add(scorer);
    return {
      hasBackground: false,
      noises: [],
      reader,
      inflation: Math.max(dot(fit.slope, fit.slope) / square, 1),
      sensitivity: directions.map((direction) => dot(slope, direction) / square),
      scorers,
      information: scorers.flatMap((one) => scorers.map((other) => dot(one, other))),
      explained,
    };
  }
}
