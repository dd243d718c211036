import { commonest, groupBy } from "../base/lists.js";
import { argmax, clamp, mean, median, sum } from "../base/statistics.js";
import type { Grade } from "../plate/grade.js";
import { ErrorModel } from "./error-model.js";
import {
  distinct,
  heldOutObservations,
  type JudgingModel,
  type KnownObservation,
  layersOf,
  type Observation,
} from "./observation.js";
import { SensorAgreement } from "./sensor-agreement.js";
import { clusteringOf, smoothedShare } from "./shares.js";
import { interpolate, type NoiseCurve } from "./window-noise.js";

/** A variance between layers needs at least so many. */
const FEWEST_LAYERS = 3;
/**
 * The share of a full window's variance that the other windows of its track have too, where too few held-out tails show
 * it, and the windows over which that lasts.
 */
const TRACK = { shared: 0.6, fewestTails: 30, windows: 8 };

/** What a model's held-out windows tell about its errors on a layer. */
export class Calibration {
  readonly grades: readonly Grade[];
  /** The grades' numbers, and how a window's value errs. Empty and null where they have none. */
  readonly values: number[];
  readonly errors: ErrorModel | null;
  readonly steady: ErrorModel | null;
  readonly agreement: SensorAgreement;
  /** False if too little was held out to tell anything. */
  readonly isPossible: boolean;
  /** Whether the errors between builds were seen, and not just assumed. */
  readonly acrossBuilds: boolean;
  /** The windows of a usual held-out layer. */
  readonly usualWindows: number;
  readonly errorClustering: number;
  /** What a window is worth, as held-out neighbours were alike. */
  private readonly independence: number;
  /** See `TRACK`. */
  private readonly shared: number;
  /** The noise of a window at the middle grade. */
  private readonly middle?: NoiseCurve;
  private readonly byGrade: Map<number, KnownObservation[]>;
  private readonly unfamiliar: number[];

  constructor(model: JudgingModel) {
    const windows = heldOutObservations(model);
    const usable = windows.filter((window) => window.usable);
    const layers = layersOf(usable).map(distinct);
    const isMistaken = ({ grade, truth }: KnownObservation): boolean => grade !== truth;
    this.grades = model.grades;
    this.byGrade = groupBy(windows, ({ truth }) => truth);
    this.isPossible = layers.length >= FEWEST_LAYERS;
    this.acrossBuilds = model.heldOut?.split === "builds" || hasGradeInTwoBuilds(usable);
    this.usualWindows = this.isPossible ? median(layers.map(({ length }) => length)) : 0;
    this.errorClustering = clusteringOf(usable, isMistaken);
    this.unfamiliar = model.grades.map((_, grade) =>
      Math.max(
        ...[windows, this.windowsOf(grade)].map((some) =>
          some.length > 0 ? smoothedShare(some, (one) => !one.usable) : 0,
        ),
      ),
    );
    this.shared = model.rig.trigger ? sharedInTracks(usable) : 0;
    const values = model.grades.flatMap(({ value }) => value ?? []);
    const likeness = likenessOf(layers, values.length > 0 ? ({ value }) => value : (one) => Number(isMistaken(one)));
    this.independence = (1 - likeness) / (1 + likeness);

    const unchecked = (model.adaptation?.unchecked ?? 0) ** 2;
    const source = { values, windows: usable, byBuilds: model.heldOut?.split === "builds", unchecked };
    // So small a bias keeps the grades' readings in their order.
    const mostBias = Math.min(...values.slice(1).map((value, below) => value - values[below] || Infinity)) / 4;
    this.values = values;
    this.errors = values.length > 0 ? new ErrorModel(source, ({ value }) => value, values, mostBias) : null;
    this.middle = this.errors?.noise.at(median(values));
    const isSteadied = usable[0]?.steadyValue !== undefined;
    this.steady = isSteadied ? new ErrorModel(source, ({ steadyValue }) => steadyValue as number, values) : null;
    const sensors = model.rig.sensors.map(({ name }) => name);
    const canCompare = this.errors && this.isPossible && usable[0].sensorValues.length > 1;
    this.agreement = new SensorAgreement(canCompare ? source : null, sensors, this.errors?.spacing ?? 1);
  }

  indexOf(label: string | null): number {
    return this.grades.findIndex((grade) => grade.label === label);
  }

  /** The grade of some usable windows that read `value`. Short ones scatter too widely to go by their own grades. */
  labelOf(value: number | null, windows: readonly Observation[]): string | null {
    if (windows.length === 0) return null;
    const distances = this.values.map((other) => -Math.abs(other - (value as number)));
    return this.grades[value === null ? commonest(windows.map(({ grade }) => grade)) : argmax(distances)].label;
  }

  /** The held-out windows of one grade, in recorded order. */
  windowsOf(grade: number): readonly KnownObservation[] {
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

  /** The composition at which windows give `reading` on average. */
  unbiased(reading: number): number {
    const centres = this.errors?.centres;
    if (!centres) return reading;
    const within = clamp(reading, centres[0], centres[centres.length - 1]);
    return interpolate(centres, this.values, within) + reading - within;
  }

  /** What a window of this fullness tells beside a full one. */
  precision(fullness: number): number {
    if (fullness === 1 || !this.middle) return Math.sqrt(fullness);
    return Math.min((this.middle.deviation(1) / this.middle.deviation(fullness)) ** 2, 1);
  }

  /** What each window of a track is worth, from the sum of their precisions and that of the squares. */
  worth(total = 1, squares = 1): number {
    const others = Math.min(total - squares / total, TRACK.windows - 1);
    return Math.min(this.independence, 1 / (1 + this.shared * others));
  }
}

/** How far the error of a tail follows that of the window before it. */
function sharedInTracks(windows: readonly KnownObservation[]): number {
  const pairs = layersOf(windows.filter(({ isCrop }) => !isCrop)).flatMap((layer) => {
    const centre = mean(layer.map(({ value }) => value));
    return layer.flatMap(({ isTail, value }, at) =>
      isTail && layer[at - 1]?.fullness === 1 ? [[layer[at - 1].value - centre, value - centre]] : [],
    );
  });
  const slope = sum(pairs.map(([window, tail]) => window * tail)) / sum(pairs.map(([window]) => window ** 2));
  return pairs.length >= TRACK.fewestTails && Number.isFinite(slope) ? clamp(slope, 0.25, 1) : TRACK.shared;
}

function hasGradeInTwoBuilds(windows: readonly KnownObservation[]): boolean {
  const grades = [...groupBy(windows, ({ truth }) => truth).values()];
  return grades.some((own) => own.some(({ build }) => build !== own[0].build));
}

/** The correlation between neighbouring windows of a layer. */
function likenessOf<Window extends Observation>(layers: readonly Window[][], of: (one: Window) => number): number {
  const errors = layers.map((layer) => {
    const centre = mean(layer.map(of));
    return layer.map((window) => of(window) - centre);
  });
  const products = sum(errors.flatMap((own) => own.slice(1).map((error, before) => error * own[before])));
  return clamp(products / sum(errors.flat().map((error) => error ** 2)) || 0, 0, 0.8);
}
