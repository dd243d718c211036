import { groupBy } from "../base/lists.js";
import { clamp, mean, median, sum } from "../base/statistics.js";
import { estimatedDirections } from "../model/measurement/directions.js";
import { LayerReader } from "../model/measurement/layer-reader.js";
import { TRACK_WINDOWS } from "../model/measurement/reference.js";
import { canPass, type Model } from "../model/model.js";
import { valuesOf } from "../plate/grade.js";
import { ErrorModel } from "./error-model.js";
import { Z_95 } from "./normal.js";
import { PRIORS } from "./priors.js";
import { smoothedShare } from "./shares.js";
import type { NoiseCurve } from "./window-noise.js";
import { distinct, type KnownWindow, knownWindows, layersOf, type Window } from "./windows.js";

const calibrations = new WeakMap<Model, Calibration>();

/** What a model's held-out windows tell about its errors on a layer. */
export class Calibration {
  readonly reader: LayerReader;
  /** The grades' numbers, and how a window's reading errs. Empty and null where they have none. */
  readonly values: number[];
  readonly errors: ErrorModel | null;
  /** The usable held-out windows, layer by layer. */
  readonly layers: KnownWindow[][];
  /** False if too few layers were held out to give a variance. */
  readonly isPossible: boolean;
  /** False for a model that is older than the measurement model. */
  readonly canPass: boolean;
  /** Whether the errors between builds were seen, and not just assumed. */
  readonly acrossBuilds: boolean;
  /** The windows of a usual held-out layer. */
  readonly usualWindows: number;
  /** The weight of a window, as held-out neighbours were alike. */
  private readonly independence: number;
  private readonly trackShare: number;
  /** The noise of a window at the middle grade. */
  private readonly middle?: NoiseCurve;
  private readonly byGrade: Map<number, KnownWindow[]>;
  private readonly unfamiliar: number[];

  /** It is worked out once for a model, however many plans and parts ask. */
  static of(model: Model): Calibration {
    const known = calibrations.get(model) ?? new Calibration(model);
    calibrations.set(model, known);
    return known;
  }

  private constructor(readonly model: Model) {
    const windows = knownWindows(model);
    const usable = windows.filter((window) => window.usable);
    this.reader = new LayerReader(model);
    this.layers = layersOf(usable).map(distinct);
    this.usualWindows = Math.round(median(this.layers.map(({ length }) => length)));
    this.byGrade = groupBy(windows, ({ truth }) => truth);
    this.canPass = canPass(model);
    this.isPossible = this.layers.length > 2;
    this.acrossBuilds =
      (model.fitted.scales[0]?.reference?.builds ?? 0) > 1 ||
      (model.grades.length > 1 && model.heldOut?.split === "builds");
    this.unfamiliar = model.grades.map((_, grade) =>
      Math.max(
        ...[windows, this.windowsOf(grade)].map((some) =>
          some.length > 0 ? smoothedShare(some, (one) => !one.usable) : 0,
        ),
      ),
    );
    this.trackShare = model.rig.trigger ? sharedInTracks(usable) : 0;
    const values = valuesOf(model.grades);
    const likeness = likenessOf(this.layers, ({ value, grade, truth }) =>
      values.length > 0 ? value : Number(grade !== truth),
    );
    this.independence = (1 - likeness) / (1 + likeness);
    this.values = values;
    const sensitivity = this.reader.usual?.sensitivity ?? [];
    const checks = {
      unchecked: model.grades.map(
        ({ uncertainty = 0 }) => (model.adaptation?.unchecked ?? 0) ** 2 + (uncertainty / Z_95) ** 2,
      ),
      ofSensors: sum(
        estimatedDirections(model.rig.sensors.length).map(({ steady }, at) => (steady * (sensitivity[at] ?? 0)) ** 2),
      ),
      byBuilds: this.acrossBuilds,
    };
    this.errors = values.length > 0 ? new ErrorModel(values, usable, checks) : null;
    this.middle = this.errors?.noise.at(median(values));
  }

  indexOf(label: string | null): number {
    return this.model.grades.findIndex((grade) => grade.label === label);
  }

  /** The held-out windows of one grade, in recorded order. */
  windowsOf(grade: number): readonly KnownWindow[] {
    return this.byGrade.get(grade) ?? [];
  }

  /** Whether a layer of this grade can be given a verdict. */
  covers(grade: number): boolean {
    return this.isPossible && this.windowsOf(grade).some(({ usable }) => usable);
  }

  /** The share of the windows of these grades that were unfamiliar. */
  usualUnfamiliar(grades: readonly number[]): number {
    return Math.max(...grades.map((grade) => this.unfamiliar[grade]));
  }

  /** Gives the windows of one track their weights. A short one adds little of its own, and so shares little. */
  weigh(track: readonly Window[]): void {
    const { middle } = this;
    const precisions = track.map(({ fullness }) =>
      middle ? Math.min((middle.deviation(1) / middle.deviation(fullness)) ** 2, 1) : Math.sqrt(fullness),
    );
    const total = sum(precisions);
    const others = Math.min(total - sum(precisions.map((one) => one ** 2)) / total, TRACK_WINDOWS - 1);
    for (const window of track) window.weight = Math.min(this.independence, 1 / (1 + this.trackShare * others));
  }
}

/** How far the error of a tail follows that of the window before it. */
function sharedInTracks(windows: readonly KnownWindow[]): number {
  const pairs = layersOf(windows.filter(({ isCrop }) => !isCrop)).flatMap((layer) => {
    const centre = mean(layer.map(({ value }) => value));
    return layer.flatMap(({ isTail, value }, at) =>
      isTail && layer[at - 1]?.fullness === 1 ? [[layer[at - 1].value - centre, value - centre]] : [],
    );
  });
  const slope = sum(pairs.map(([window, tail]) => window * tail)) / sum(pairs.map(([window]) => window ** 2));
  const seen = Number.isFinite(slope) ? pairs.length / (pairs.length + PRIORS.windows) : 0;
  return clamp(seen * (slope || 0) + (1 - seen) * PRIORS.trackShare, 0, 1);
}

/** The correlation between neighbouring windows of a layer, short of what would leave one window for all. */
function likenessOf(layers: readonly KnownWindow[][], of: (one: KnownWindow) => number): number {
  const errors = layers.map((layer) => {
    const centre = mean(layer.map(of));
    return layer.map((window) => of(window) - centre);
  });
  const products = sum(errors.flatMap((own) => own.slice(1).map((error, before) => error * own[before])));
  return clamp(products / sum(errors.flat().map((error) => error ** 2)) || 0, 0, 0.8);
}
