import { groupBy } from "../base/lists.js";
import { sum } from "../base/statistics.js";
import { addScaled, dot, Symmetric } from "../model/algebra.js";
import { type Direction, estimatedDirections } from "../model/measurement/directions.js";
import { type SensorEvidence, whitened } from "../model/measurement/evidence.js";
import type { Reading } from "../verdict/observation.js";
import type { SensorChange } from "../verdict/qualification.js";
import { describeChange, TILT_HERTZ } from "../verdict/sensor-changes.js";
import type { Calibration } from "./calibration.js";
import type { Estimate } from "./estimate.js";
import { BUDGET, PRIORS } from "./priors.js";
import { type Belief, chanceOfChange, meanState, SensorFilter } from "./sensor-filter.js";

/** `weight` is the mean of a part's windows', and `size` counts full ones. */
export type PartEvidence = SensorEvidence & Record<"weight" | "size", number>;

/** Joins a model to the sensor filter: it gives the filter its priors, and takes the filter's belief off readings. */
export class SensorState {
  /** None where the model has no measurement model. Its value is then taken as it is. */
  readonly directions: Direction[];
  /** The variance that all windows of a build share in a score, in that of one window. A layer's share half as much more. */
  private readonly shared: number;
  /** The belief that no sensor has changed. */
  readonly steady: Belief;
  private readonly usualSensitivity: readonly number[];

  constructor(readonly calibration: Calibration) {
    const { usual } = calibration.reader;
    this.directions = usual ? estimatedDirections(calibration.model.rig.sensors.length) : [];
    this.shared = Math.max(usual?.score ?? 0, PRIORS.buildShare ** 2);
    this.usualSensitivity = usual?.sensitivity ?? [];
    this.steady = this.filter(1).belief;
  }

  /** For a build of so many layers. */
  filter(
    layers: number,
    directions: readonly Direction[] = this.directions,
    first = PRIORS.changeChance,
  ): SensorFilter {
    const size = directions.length;
    const information = Float64Array.from(
      this.calibration.reader.usual?.information ?? [],
      (each) => each / this.shared,
    );
    // Where no window shows a change, a build's own state cannot mimic more than a changed sensor does.
    const precision = new Symmetric(size, information).addDiagonal((at) => this.directions[at].changed ** -2);
    const build = new Symmetric(size, Float64Array.from(size > 0 ? precision.cholesky().inverse() : []));
    const chance = { first, later: PRIORS.changeChance / Math.max(layers, BUDGET.fewestLayers) };
    return new SensorFilter({ directions, build, chance, creep: PRIORS.creep });
  }

  /** The evidence of some parts of one layer. */
  evidenceOf(parts: readonly PartEvidence[]): SensorEvidence {
    const share = 1 / (1 + (this.shared / 2) * sum(parts.map(({ weight, size }) => weight * size)));
    const total = (key: keyof SensorEvidence, length: number): number[] => [
      ...parts.reduce((all, part) => addScaled(all, part[key], part.weight * share), new Float64Array(length)),
    ];
    const { length } = this.directions;
    return { scores: total("scores", length), information: total("information", length ** 2) };
  }

  /** What a part adds to its misfit, by how far its own evidence lies from the belief. */
  disagreement(part: PartEvidence, belief: Belief): number {
    const [{ values, rows }, state] = [whitened(this.evidenceOf([part])), meanState(belief)];
    const squares = sum(rows.map((row, at) => (values[at] - dot(row, state) - dot(row, state, row.length)) ** 2));
    const variance = 1 / (part.weight * part.size) + this.shared / 2;
    return (Math.max(squares - rows.length, 0) * variance) / (this.calibration.reader.usual?.misfit ?? 1);
  }

  /** Whether there are several sensors, and the gains of all have moved the same way. */
  haveMovedAlike(belief: Belief): boolean {
    const gains = [...this.directions.entries()].filter(([, { kind }]) => kind === "gain");
    if (gains.length < 2 || gains.some(([at]) => chanceOfChange(belief, at) < 1 / 2)) return false;
    const state = meanState(belief);
    return [-1, 1].some((side) =>
      gains.every(([at, { steady }]) => side * (state[at] + state[at + this.directions.length]) > 3 * steady),
    );
  }

  /** Each sensor's changes since calibration. */
  changes(belief: Belief): SensorChange[] {
    const [state, { sensors, rate }] = [meanState(belief), this.calibration.model.rig];
    return [...groupBy(this.directions.entries(), ([, { sensor }]) => sensor)].map(([sensor, own]) => {
      const { gain, tilt } = Object.fromEntries(own.map(([at, { kind }]) => [kind, state[at]]));
      const changed = own.flatMap(([at, { kind, steady }]) =>
        chanceOfChange(belief, at) > 1 / 2 && Math.abs(state[at]) > 3 * steady ? kind : [],
      );
      const [factor, decibels] = [Math.exp(gain / 2), ((10 / Math.LN10) * tilt * TILT_HERTZ) / (rate / 2)];
      return describeChange(
        { sensor: sensors[sensor].name, gain: +factor.toFixed(3), tilt: +decibels.toFixed(2), changed },
        rate,
      );
    });
  }

  /**
   * What one unit of each part of the state adds to a reading. The build's own state is in the error of a full window's
   * reading already, so it counts only as far as this one reads otherwise.
   */
  loadings(sensitivity: readonly number[]): number[] {
    return [...sensitivity, ...sensitivity.map((own, at) => own - this.usualSensitivity[at])];
  }

  /** Corrects a reading, and carries what is still unknown into it. `widening` multiplies what no layers average out. */
  estimate({ value, noise, build, sensitivity }: Reading, windows: number, belief: Belief, widening = 1): Estimate {
    const loadings = this.loadings(sensitivity);
    const shift = dot(loadings, meanState(belief));
    const modes = belief
      .filter(({ weight }) => weight > BUDGET.badLayerPassed / 1000)
      .map(({ weight, mean, covariance }) => ({
        weight,
        offset: shift - dot(loadings, mean),
        variance: widening * (build + covariance.along(loadings)),
      }));
    return { value: this.calibration.errors?.unbiased(value - shift) ?? value, shift, noise, modes, widening, windows };
  }
}
