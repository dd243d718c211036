import { groupBy, range } from "../base/lists.js";
import { argmax, mean } from "../base/statistics.js";
import type { Dataset } from "../dataset/dataset.js";
import { ofOneLength } from "../dataset/windows.js";
import { BANDS, type Perturbation, type RelianceOptions, runTrials, type Scored } from "./reliance-trials.js";
import type { Scorable } from "./scoring/predictor.js";

/** One sensor's band, in Hz. */
interface Band {
  sensor: string;
  low: number;
  high: number;
}

/**
 * What tells two neighbouring grades apart. A `shift` is how far the probability between the two moves to the other
 * grade, 0 to 1, when a window takes a sensor or a band from one of that grade.
 */
export interface Contrast {
  /** Indices into the model's grades. */
  grades: [number, number];
  windows: number;
  sensors: { sensor: string; shift: number }[];
  bands: (Band & { shift: number })[];
}

/** What a model relies on. Accuracies are 0 to 1. */
export interface Reliance {
  /** How many windows were drawn for all of these figures. */
  windows: number;
  /** On those windows as they are. */
  accuracy: number;
  /** With the probabilities averaged over other windows' signals in all other sensors. Empty with one sensor. */
  sensorsAlone: { sensor: string; accuracy: number }[];
  /** What is lost when a band is exchanged for that of a neighbouring grade. Chance can make it negative. */
  bands: (Band & { accuracyLost: number })[];
  contrasts: Contrast[];
}

/** Measures what a model relies on, on `outcomes` whose grades index the model's. */
export async function relianceOf(
  { fitted, rig, grades }: Scorable,
  dataset: Dataset,
  outcomes: readonly Scored[],
  options: RelianceOptions,
): Promise<Reliance> {
  const even = ofOneLength(dataset, outcomes);
  const { window } = even.dataset.rig;
  // A network labels a full window without the bands, which would only cost time.
  const labeller = fitted.head !== "fusion" && window === rig.window ? { ...fitted, scales: [] } : fitted;
  const trials = await runTrials({ fitted: labeller, rig: { ...rig, window }, grades }, dataset, even.windows, options);

  type Version = (trial: Perturbation) => Float64Array;
  const accuracyOf = (version: Version): number =>
    mean(trials.map((trial) => Number(argmax(version(trial)) === trial.grade)));
  const shareOf = (odds: Float64Array, { grade, neighbour }: Perturbation): number =>
    (odds[grade] + Number.MIN_VALUE) / (odds[grade] + odds[neighbour] + 2 * Number.MIN_VALUE);
  const shiftOf = (some: readonly Perturbation[], version: Version): number =>
    mean(some.map((trial) => shareOf(trial.intact, trial) - shareOf(version(trial), trial)));
  const bySensor = <Measure>(measure: (sensor: number) => Measure): (Measure & { sensor: string })[] =>
    rig.sensors.map(({ name }, sensor) => ({ sensor: name, ...measure(sensor) }));
  const byBand = <Measure>(measure: (version: Version) => Measure): (Band & Measure)[] =>
    rig.sensors.flatMap(({ name }, sensor) =>
      range(BANDS).map((band) => ({
        ...{ sensor: name, low: (band * rig.rate) / 2 / BANDS, high: ((band + 1) * rig.rate) / 2 / BANDS },
        ...measure(({ sensors }) => sensors[sensor].bands[band]),
      })),
    );
  const pairOf = ({ grade, neighbour }: Perturbation): [number, number] => [
    Math.min(grade, neighbour),
    Math.max(grade, neighbour),
  ];
  const pairs = groupBy(
    trials.filter(({ grade, neighbour }) => grade !== neighbour),
    (trial) => String(pairOf(trial)),
  );
  const accuracy = accuracyOf(({ intact }) => intact);
  return {
    windows: trials.length,
    accuracy,
    sensorsAlone:
      options.sensorsAlone && rig.sensors.length > 1
        ? bySensor((sensor) => ({ accuracy: accuracyOf(({ sensors }) => sensors[sensor].alone) }))
        : [],
    bands: byBand((version) => ({ accuracyLost: accuracy - accuracyOf(version) })),
    contrasts: [...pairs.values()]
      .map((some) => ({
        grades: pairOf(some[0]),
        windows: some.length,
        sensors: bySensor((sensor) => ({ shift: shiftOf(some, ({ sensors }) => sensors[sensor].whole) })),
        bands: byBand((version) => ({ shift: shiftOf(some, version) })),
      }))
      .sort((a, b) => a.grades[0] - b.grades[0] || a.grades[1] - b.grades[1]),
  };
}
