import { argmax, mean, sum } from "../base/statistics.js";
import { listOf } from "../base/wording.js";
import { shownValue } from "../verdict/shown-value.js";
import type { Doubt } from "../verdict/verdict.js";
import type { Rarity } from "./budget.js";
import { ErrorModel, type ErrorSource, noiseOf } from "./error-model.js";
import type { Observation } from "./observation.js";

/**
 * The sensors of a good build may differ by so many deviations of what builds differ by. Less is allowed where the
 * difference decides the verdict, as not all of them read on the same side of a limit.
 */
const BUILD_DEVIATIONS = { usual: 3.25, decisive: 1.25 };

/** How much higher one sensor reads a layer than the others do, beyond what it did in calibration. */
export interface Gap {
  size: number;
  /** The variance that other layers do not share, and the deviation that they do. */
  noise: number;
  build: number;
}

/** The mean of one sensor's gaps in some layers. */
function joined(gaps: readonly Gap[]): Gap {
  const weight = sum(gaps.map(({ noise }) => 1 / noise));
  const size = sum(gaps.map((gap) => gap.size / gap.noise)) / weight;
  return { size, noise: 1 / weight, build: mean(gaps.map(({ build }) => build)) };
}

const spanOf = ({ length }: readonly unknown[]): string => (length > 1 ? ` over ${length} layers` : "");

/** A change in one sensor can mimic a change of composition, but then the sensors no longer read alike. */
export class SensorAgreement {
  private readonly errors: ErrorModel[];

  /** There is no `source` where the sensors cannot be compared. */
  constructor(
    source: ErrorSource | null,
    private readonly sensors: readonly string[],
    private readonly spacing: number,
  ) {
    const errorsOf = (sensor: number): ErrorModel | [] => {
      const gap = ({ sensorValues: values }: Observation): number =>
        values[sensor] - (sum(values) - values[sensor]) / (sensors.length - 1);
      return source ? new ErrorModel(source, gap, Array(source.values.length).fill(0)) : [];
    };
    this.errors = (sensors.length === 2 ? [0] : [...sensors.keys()]).flatMap(errorsOf);
  }

  /** From the usable windows of a layer that reads `at`. */
  gaps(windows: readonly Observation[], at: number): Gap[] {
    return this.errors.map((errors) => {
      const estimate = errors.unbiased(windows, at);
      return { size: estimate.value, noise: noiseOf(estimate), build: errors.margin(at, estimate.unchecked ** 2) / 2 };
    });
  }

  /** What speaks against some layers, given the gaps of each. */
  doubt(layers: readonly Gap[][], { deviations }: Pick<Rarity, "deviations">, isDecisive = false): Doubt | undefined {
    const allowed = BUILD_DEVIATIONS[isDecisive ? "decisive" : "usual"];
    const excessOf = ({ size, noise, build }: Gap): number =>
      Math.abs(size) / (allowed * build + deviations * Math.sqrt(noise));
    const gaps = this.over(layers);
    if (!gaps.some((gap) => excessOf(gap) > 1)) return undefined;
    const widest = this.inWords(gaps, argmax(gaps.map(excessOf)));
    return {
      cause: "sensors-disagree",
      reason: `${widest}${spanOf(layers)}, which is more than calibration explains.`,
    };
  }

  /** For layers whose steady reading lies `gap` from their value, and so overturns their verdict. */
  doubtOfSteady(layers: readonly Gap[][], gap: number): Doubt {
    const gaps = this.over(layers);
    const widest = argmax(gaps.map(({ size, noise, build }) => size ** 2 / (noise + build ** 2)));
    const whose = `${listOf(this.sensors)} sensor${this.sensors.length > 1 ? "s" : ""}`;
    const reason =
      `With the gain and tilt of the ${whose} ignored, the reading is ${this.sized(gap)}${spanOf(layers)}, ` +
      `and the verdict in doubt.${gaps.length > 0 ? ` ${this.inWords(gaps, widest)}.` : ""}`;
    return { cause: "sensors-disagree", reason };
  }

  private over(layers: readonly Gap[][]): Gap[] {
    return this.errors.map((_, sensor) => joined(layers.map((own) => own[sensor])));
  }

  private sized(gap: number): string {
    return `${shownValue(Math.abs(gap), this.spacing)} ${gap > 0 ? "higher" : "lower"}`;
  }

  private inWords(gaps: readonly Gap[], odd: number): string {
    const others = this.sensors.filter((_, sensor) => sensor !== odd);
    const than = `${listOf(others)} sensor${others.length > 1 ? "s" : ""}`;
    return `The ${this.sensors[odd]} sensor reads ${this.sized(gaps[odd].size)} than the ${than}`;
  }
}
