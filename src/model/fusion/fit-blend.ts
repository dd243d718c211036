import { groupBy, range } from "../../base/lists.js";
import { clamp, median, quantile, sum } from "../../base/statistics.js";
import { blendedProbabilities, localReading, ridgeReading, shareTowards } from "./decide.js";
import { GAIN_DEVIATION } from "./fit-experts.js";
import type { Blend, Evidence } from "./fusion-model.js";

/** The evidence on a window that the experts, whose `centres` these are, had not seen. */
export interface Trial extends Evidence {
  grade: number;
  centres: Float32Array;
}

/** Where held-out windows cannot tell, as when all are right, the weights stay near these. */
const USUAL_WEIGHTS = { network: 0.7, spectrum: 0.15 };
/** The spectrum keeps a say even where it adds nothing, since it is what holds when the operating point moves. */
const LEAST_SPECTRUM = 0.03;
const MOST_TRIALS_FOR_WEIGHTS = 4000;
/** The share of good windows that may be taken for unfamiliar, and room for a later build to differ a little. */
const FALSE_SHARE = 0.01;
const HEADROOM = 1.1;
const GAIN_REACH = 3.2;
/** What holds for all grades counts as so many windows of each. */
const POOLED_WINDOWS = 20;

/** Minimises the log loss, with a wide log-normal prior, by a compass search on the logarithms of the weights. */
function fitWeights(all: readonly Trial[], doubt: number): Pick<Blend, "network" | "spectrum" | "doubt"> {
  const trials = all.filter((_, index) => index % Math.ceil(all.length / MOST_TRIALS_FOR_WEIGHTS) === 0);
  const weightsAt = ([x, y]: number[]): Pick<Blend, "network" | "spectrum" | "doubt"> => ({
    network: USUAL_WEIGHTS.network * Math.exp(x),
    spectrum: Math.max(USUAL_WEIGHTS.spectrum * Math.exp(y), LEAST_SPECTRUM),
    doubt,
  });
  const costOf = (point: number[]): number => {
    const weights = weightsAt(point);
    return (
      Math.hypot(...point) ** 2 -
      sum(trials.map(({ scores, grade }) => Math.log(blendedProbabilities(scores, weights)[grade])))
    );
  };
  let best = { point: [0, 0], cost: costOf([0, 0]) };
  for (let step = 0.5; step > 0.1; ) {
    const [x, y] = best.point;
    const around = [
      [x + step, y],
      [x - step, y],
      [x, y + step],
      [x, y - step],
    ];
    const better = around.map((point) => ({ point, cost: costOf(point) })).find(({ cost }) => cost < best.cost);
    if (better) best = better;
    else step /= 2;
  }
  return weightsAt(best.point);
}

function fitValue(
  trials: readonly Trial[],
  weights: ReturnType<typeof fitWeights>,
  values: readonly number[],
): Pick<Blend, "localReach" | "ridgeReach" | "localShare"> {
  if (values.length === 0 || trials.length === 0) return { localReach: 1, ridgeReach: 1, localShare: 0.5 };
  const shares = trials.flatMap(({ scores, centres, grade }) =>
    [grade - 1, grade + 1].filter((to) => to in values).map((to) => shareTowards(scores, centres, weights, grade, to)),
  );
  const localReach = clamp(1 - 2 * median(shares), 0.3, 1.5);
  const pairs = trials.map(({ scores, centres, grade }) => [
    scores[scores.length - 1],
    centres[(grade + 1) * scores.length - 1],
  ]);
  const ridgeReach = clamp(
    sum(pairs.map(([seen, centre]) => seen * centre)) / sum(pairs.map(([, centre]) => centre ** 2)) || 1,
    0.3,
    1.5,
  );

  const local = trials.map(
    ({ scores, centres, grade }) => localReading(scores, centres, { ...weights, localReach }, values) - values[grade],
  );
  const ridge = trials.map(
    ({ scores, centres, grade }) => ridgeReading(scores, centres, ridgeReach, values) - values[grade],
  );
  // The share with the least squared error, within bounds: trained grades flatter the local reading.
  const best =
    sum(ridge.map((error, at) => error * (error - local[at]))) /
    sum(ridge.map((error, at) => (error - local[at]) ** 2));
  return { localReach, ridgeReach, localShare: clamp(best || 0, 0.25, 0.6) };
}

/** Log distances are about normal, with a centre and a spread for each grade; the tail beyond is taken as it was seen. */
function fitDistanceLimits(trials: readonly Trial[], grades: number): Float32Array {
  const logsOf = (some: readonly Trial[]): number[] => some.map(({ distance }) => Math.log(distance + 1));
  const byGrade = groupBy(trials, ({ nearest }) => nearest);
  const spreadOf = (logs: number[]): number => Math.max(quantile(logs, 0.84) - median(logs), 0.05);
  const [usualCentre, usualSpread] = [median(logsOf(trials)), spreadOf(logsOf(trials))];
  const shapes = range(grades).map((grade) => {
    const logs = logsOf(byGrade.get(grade) ?? []);
    const pooled = (own: number, usual: number, worth: number): number =>
      usual + ((own - usual) * logs.length) / (logs.length + worth) || usual;
    return {
      centre: pooled(median(logs), usualCentre, 2),
      spread: pooled(spreadOf(logs), usualSpread, POOLED_WINDOWS),
    };
  });
  const standard = logsOf(trials).map(
    (log, at) => (log - shapes[trials[at].nearest].centre) / shapes[trials[at].nearest].spread,
  );
  const reach = clamp(quantile(standard, 1 - FALSE_SHARE), 2.5, 5);
  return Float32Array.from(shapes, ({ centre, spread }) => HEADROOM * Math.exp(centre + reach * spread));
}

/** So many deviations of a gain's reading, with the wander between builds added. */
function fitGainLimits(trials: readonly Trial[], grades: number): Float32Array {
  const byGrade = groupBy(trials, ({ gainless }) => gainless.nearest);
  const limits = range(grades).flatMap((grade) =>
    trials[0].gains.map((_, sensor) => {
      // Nine in ten normal values lie within 1.645 deviations, and a few wild windows do not move that.
      const varianceOf = (some: readonly Trial[]): number =>
        (quantile(
          some.map(({ gains }) => Math.abs(gains[sensor])),
          0.9,
        ) /
          1.645) **
          2 || 0;
      const own = byGrade.get(grade) ?? [];
      const variance =
        (varianceOf(own) * own.length + varianceOf(trials) * POOLED_WINDOWS) / (own.length + POOLED_WINDOWS);
      return GAIN_REACH * Math.sqrt(variance + GAIN_DEVIATION ** 2);
    }),
  );
  return Float32Array.from(limits);
}

/** Weighs and calibrates the experts on held-out windows. */
export function fitBlend(trials: readonly Trial[], grades: number, values: readonly number[]): Blend {
  const weights = fitWeights(trials, clamp(1 / trials.length, 0.001, 0.02));
  return {
    ...weights,
    ...fitValue(trials, weights, values),
    distanceLimits: fitDistanceLimits(trials, grades),
    gainLimits: fitGainLimits(trials, grades),
  };
}
