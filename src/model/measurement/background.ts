// What a sensor gives beside the melt is found in the melt's own windows. The pauses between tracks could show it too,
// but they are too short to place a tone, they hold the melt's echo, and many rigs have none.
import { argmax, clamp, sum } from "../../base/statistics.js";
import { addScaled, dot, type Vector } from "../algebra.js";
import type { NoiseEvidence } from "./evidence.js";
import { Subspace } from "./subspace.js";

/** A background is there if it explains so many deviations of the mean of a layer's windows. */
const DEVIATIONS = 4;
/** More tones than these, on one sensor, are another process. */
const MOST_TONES = 3;

/** What is sure of some evidence, for windows that need then give none of their own. */
export const sureOf = (noises: NoiseEvidence): number[] => noises.map((one) => (one > DEVIATIONS ** 2 ? Infinity : 0));

/** What a background may do to the whitened features of one sensor. */
export interface SensorBackground {
  /** Each band alone. A tone only adds power, unless calibration had one there. */
  bands: { direction: Vector; canFall: boolean }[];
  /** Each feature of the signal's shape alone. What a background does to those cannot be foreseen. */
  shape: Vector[];
  /** For each loudness, noise of every colour. */
  noises: Vector[][];
}

/** One of several directions that are given up together. */
interface Member {
  direction: Vector;
  /** The squared size of what it adds to those before it, and that as a unit vector, less what is explained anyway. */
  square: number;
  unit?: Float64Array;
}

/** The largest first. */
function familyOf(directions: readonly Vector[], explained: Subspace): Member[] {
  const [span, unexplained, left] = [new Subspace(), new Subspace(), [...directions]];
  return directions.map(() => {
    const squares = left.map((direction) => span.outside(direction)).map((rest) => dot(rest, rest));
    const [direction] = left.splice(argmax(squares), 1);
    span.add(direction);
    return { direction, square: Math.max(...squares), unit: unexplained.add(explained.outside(direction)) };
  });
}

/** Finds the directions in which a layer's features are not to be trusted, by orthogonal matching pursuit. */
export class BackgroundFinder {
  private readonly tones: { sensor: number; rest: Float64Array; canFall: boolean; spill: Vector[] }[];
  private readonly shapes: { directions: Vector[]; rest: Subspace }[];
  private readonly noises: Member[][][];

  /** `explained` is what the composition and the sensors' changes can do. */
  constructor(
    sensors: readonly SensorBackground[],
    private readonly explained: Subspace,
  ) {
    this.tones = sensors.flatMap(({ bands }, sensor) =>
      bands.map(({ direction, canFall }, band) => ({
        sensor,
        canFall,
        rest: explained.outside(direction),
        spill: bands.slice(Math.max(band - 1, 0), band + 2).map((near) => near.direction),
      })),
    );
    this.shapes = sensors.map(({ shape }) => ({
      directions: shape,
      rest: new Subspace(shape.map((direction) => explained.outside(direction))),
    }));
    this.noises = sensors.map(({ noises }) => noises.map((colours) => familyOf(colours, explained)));
  }

  /**
   * In a `mean` of whitened features, whose errors have this `variance`. `isFound` says that a tone or a noise was.
   * Noise lasts, so its evidence is added to that of `earlier` windows, as in Page's test.
   */
  find(
    mean: Vector,
    variance: number,
    earlier: NoiseEvidence,
  ): { directions: Vector[]; isFound: boolean; noises: number[] } {
    const { tones, explained } = this;
    const residual = explained.outside(mean);
    const squares = tones.map(({ rest }) => dot(rest, rest));
    const [span, directions, counts] = [new Subspace(), [] as Vector[], this.shapes.map(() => 0)];
    const giveUp = (direction: Vector): void => {
      const unit = span.add(explained.outside(direction));
      if (!unit) return;
      directions.push(direction);
      addScaled(residual, unit, -dot(unit, residual));
      for (const [at, { rest }] of tones.entries()) squares[at] -= dot(unit, rest) ** 2;
    };
    const along = (unit?: Vector): number => (unit ? dot(unit, residual) ** 2 / variance : 0);
    const [noises, noisy] = [[] as number[], new Set<number>()];

    // Each candidate's evidence is twice its log-likelihood ratio. The best is given up, until none is clear.
    for (let isFound = false; ; isFound = true) {
      const ofTones = tones.map(({ sensor, rest, canFall, spill }, at) => {
        const size = dot(rest, residual);
        const isOpen = counts[sensor] < MOST_TONES && (canFall || size > 0) && squares[at] > 1e-6;
        return {
          evidence: isOpen ? size ** 2 / squares[at] / variance : 0,
          members: spill,
          take: () => counts[sensor]++,
        };
      });
      const ofNoises = this.noises.flatMap((families, sensor) =>
        (noisy.has(sensor) ? [] : families).map((family, loudness) => {
          const felt = family.filter(({ square }) => square > variance);
          const evidence = sum(felt.map(({ unit, square }) => along(unit) - Math.log1p(square / variance)));
          const place = sensor * families.length + loudness;
          const total = evidence + (earlier[place] ?? 0);
          // Each layer pays a toll, so that chance and a build's own ways do not add up to noise.
          noises[place] = Math.round(
            clamp(total > DEVIATIONS ** 2 ? Math.ceil(total) : total - DEVIATIONS / 2, 0, 2 * DEVIATIONS ** 2),
          );
          return {
            evidence: total,
            // Noise also dilutes the signal's shape.
            members: [...felt.map(({ direction }) => direction), ...this.shapes[sensor].directions],
            take: () => {
              noisy.add(sensor);
              // One loudness is sure, and the others stay in the running.
              for (const other of families.keys())
                if (other !== loudness)
                  noises[place + other - loudness] = Math.min(noises[place + other - loudness], DEVIATIONS ** 2);
            },
          };
        }),
      );
      const candidates = [...ofTones, ...ofNoises];
      const best = candidates[argmax(candidates.map(({ evidence }) => evidence))];
      if (best.evidence > DEVIATIONS ** 2) {
        best.take();
        best.members.forEach(giveUp);
        continue;
      }
      for (const { directions: shape, rest } of this.shapes)
        if (sum(rest.basis.map(along)) > shape.length + DEVIATIONS * Math.sqrt(2 * shape.length)) shape.forEach(giveUp);
      return { directions, isFound, noises };
    }
  }
}
