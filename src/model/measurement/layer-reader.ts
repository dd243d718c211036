import { groupBy } from "../../base/lists.js";
import { argmax, sum } from "../../base/statistics.js";
import { Arena } from "../../base/wasm.js";
import { addScaled, difference, dot, meanOf, rowsOf } from "../algebra.js";
import { BandReader } from "../fusion/band-reader.js";
import { decide } from "../fusion/calibrate.js";
import type { Line, MeasurementFit, UsualErrors } from "../fusion/fusion-model.js";
import { scaleOf } from "../fusion/scales.js";
import type { Scorable } from "../scoring/predictor.js";
import type { WindowResult } from "../scoring/window-result.js";
import { sureOf } from "./background.js";
import type { Misfit, NoiseEvidence, SensorEvidence } from "./evidence.js";
import { type Projection, ScaleModel } from "./scale-model.js";
import { commonTo } from "./shared-errors.js";

/** One window in the terms of the measurement model. */
export interface WindowReading {
  /** The composition, if the sensors are as they were in calibration. */
  value: number;
  /** What one unit of each sensor change adds to it. */
  sensitivity: readonly number[];
  /** The factor by which its variance exceeds that of calibration, as it is read blind to a background. */
  inflation: number;
}

export interface PartReading extends SensorEvidence {
  /** One for each window. It is undefined where the window is no evidence. */
  windows: (WindowReading | undefined)[];
  /** One for each length of window. */
  misfits: Misfit[];
}

type FeaturedWindow = WindowResult & { features: Float32Array };

/** Noise and tones make a window seem noisy or strange, and nothing else. */
const mayBeBackground = ({ fault }: WindowResult): boolean => fault?.kind === "unknown" || fault?.kind === "noisy";

const samplesIn = (windows: readonly FeaturedWindow[]): number => sum(windows.map(({ length }) => length));
const strangeIn = (windows: readonly FeaturedWindow[]): number =>
  windows.filter(mayBeBackground).length / windows.length;
const MORE_STRANGE = 1 / 4;

/** Reads the windows of a layer together, since its parts share one background. A model without a measurement model gives its values. */
export class LayerReader {
  /** Of full windows, with no background. Undefined without a measurement model. */
  readonly usual?: UsualErrors & Pick<Projection, "sensitivity" | "information">;
  private readonly arena = new Arena();
  private readonly models: ScaleModel[] = [];
  private readonly plainReaders: ((window: FeaturedWindow) => WindowReading)[] = [];
  /** A zero for each direction. */
  private readonly none: number[] = [];
  private readonly bandReaders: BandReader[] = [];

  constructor(private readonly model: Scorable) {
    const [first] = model.fitted.scales;
    if (!first?.usual) return;
    const { plain } = this.modelOf(0);
    this.usual = { ...first.usual, information: plain.information, sensitivity: this.sensitivityOf(0, plain) };
    this.none = this.usual.sensitivity.map(() => 0);
  }

  /** `earlier` is the `noises` of the layer before. */
  read(
    parts: readonly (readonly WindowResult[])[],
    earlier: NoiseEvidence,
  ): { parts: PartReading[]; noises: NoiseEvidence; hasBackground: boolean } {
    const { scales } = this.model.fitted;
    const measured = parts
      .flat()
      .filter((one): one is FeaturedWindow => !!this.usual && !!one.features && (!one.fault || mayBeBackground(one)));
    const byScale = groupBy(measured, ({ length }) => scaleOf(scales, length));
    // A background is in every window. What the scale with the most samples does not show is the melt's own.
    const [chief, ...others] = [...byScale].sort(([, one], [, other]) => samplesIn(other) - samplesIn(one));
    const projections = new Map(chief ? [[chief[0], this.project(...chief, earlier)]] : []);
    const [{ hasBackground, noises } = { hasBackground: false, noises: earlier }] = projections.values();
    // Shorter windows show less of it. If far more of them are strange, something else has made them so.
    const sharing = others.filter(
      ([scale, own]) => hasBackground && (scale < chief[0] || strangeIn(own) <= strangeIn(chief[1]) + MORE_STRANGE),
    );
    for (const other of others)
      projections.set(other[0], this.project(...other, sharing.includes(other) ? sureOf(noises) : undefined));
    const cleared = new Set(
      hasBackground ? [chief, ...sharing].flatMap(([scale, own]) => this.familiarAmong(scale, own)) : [],
    );
    const read = parts.map((windows) =>
      this.readPart(
        windows,
        (window) => window.label !== null && (!window.fault || cleared.has(window as FeaturedWindow)),
        projections,
      ),
    );
    return { parts: read, noises, hasBackground };
  }

  /** One window by itself, as if there were no background. It costs one product. */
  alone(window: WindowResult): WindowReading | undefined {
    if (window.label === null || window.fault) return undefined;
    if (!this.usual || !window.features) return { value: window.value ?? NaN, sensitivity: this.none, inflation: 1 };
    const scale = scaleOf(this.model.fitted.scales, window.length);
    this.plainReaders[scale] ??= this.readerOf(scale, this.modelOf(scale).plain);
    return this.plainReaders[scale](window as FeaturedWindow);
  }

  private readerOf(scale: number, projection: Projection): (window: FeaturedWindow) => WindowReading {
    const { reader, inflation } = projection;
    const [offset, slope] = this.model.fitted.scales[scale].lines.at(-1) as Line;
    const [origin, sensitivity] = [dot(reader, this.modelOf(scale).origin), this.sensitivityOf(scale, projection)];
    if (this.expertsOf(scale)) return ({ value }) => ({ value: value as number, sensitivity, inflation });
    return ({ features }) => ({ value: offset + slope * (dot(reader, features) - origin), sensitivity, inflation });
  }

  private readPart(
    windows: readonly WindowResult[],
    isUsable: (window: WindowResult) => boolean,
    projections: ReadonlyMap<number, Projection>,
  ): PartReading {
    const [{ fitted }, { none }] = [this.model, this];
    const part: PartReading = {
      windows: windows.map((window) =>
        isUsable(window) ? { value: window.value ?? NaN, sensitivity: none, inflation: 1 } : undefined,
      ),
      scores: [...none],
      information: none.flatMap(() => none),
      misfits: [],
    };
    const places = [...windows.keys()].filter((place) => this.usual && part.windows[place] && windows[place].features);
    for (const [scale, own] of groupBy(places, (place) => scaleOf(fitted.scales, windows[place].length))) {
      const [model, projection] = [this.modelOf(scale), projections.get(scale) as Projection];
      const [members, read] = [own.map((place) => windows[place] as FeaturedWindow), this.readerOf(scale, projection)];
      for (const [at, member] of members.entries()) part.windows[own[at]] = read(member);
      const { scores, misfit } = commonTo(members, model, projection);
      for (const [at, score] of scores.entries()) part.scores[at] += own.length * score;
      for (const [at, each] of projection.information.entries()) part.information[at] += own.length * each;
      const usual = (fitted.scales[scale].usual as UsualErrors).misfit;
      if (misfit) part.misfits.push([misfit.size / usual, misfit.variance / usual ** 2]);
    }
    return part;
  }

  private modelOf(place: number): ScaleModel {
    const scale = this.model.fitted.scales[place];
    this.models[place] ??= new ScaleModel(scale, scale.measurement as MeasurementFit, this.model.rig, this.arena);
    return this.models[place];
  }

  /** The sensitivity of the experts' value, where that is the reading of this scale. */
  private expertsOf(scale: number): number[] | undefined {
    const { fitted } = this.model;
    const experts = fitted.head === "fusion" ? fitted.experts : null;
    return experts && fitted.scales[scale].longest >= experts.design.shortest ? experts.sensitivity : undefined;
  }

  private sensitivityOf(scale: number, { sensitivity }: Projection): number[] {
    const [, slope] = this.model.fitted.scales[scale].lines.at(-1) as Line;
    return this.expertsOf(scale) ?? sensitivity.map((each) => slope * each);
  }

  /** Without `earlier` evidence, no background is looked for. */
  private project(scale: number, windows: readonly FeaturedWindow[], earlier?: NoiseEvidence): Projection {
    const model = this.modelOf(scale);
    if (!earlier || this.expertsOf(scale)) return model.plain;
    const shared = (this.model.fitted.scales[scale].usual as UsualErrors).misfit / model.layout.width;
    return model.project(meanOf(windows.map(({ features }) => features)), 1 / windows.length + 2 * shared, earlier);
  }

  /** Of the windows that seemed strange, those that are not once what all of them share is taken off. */
  private familiarAmong(place: number, windows: readonly FeaturedWindow[]): FeaturedWindow[] {
    const strange = windows.filter(mayBeBackground);
    if (strange.length === 0) return [];
    const [scale, { layout }] = [this.model.fitted.scales[place], this.modelOf(place)];
    const means = rowsOf(scale.means, layout.width);
    const shift = meanOf(
      windows.map(({ features, probabilities }) => difference(features, means[argmax(probabilities)])),
    );
    this.bandReaders[place] ??= new BandReader(scale, layout, this.arena);
    const reader = this.bandReaders[place];
    return strange.filter(({ features, length }) => {
      reader.features.set(features);
      addScaled(reader.features, shift, -1);
      return !decide(reader.read(length), scale).isStrange;
    });
  }
}
