import { groupBy, range } from "../../base/lists.js";
import { clamp, mean, median, quantile, sum } from "../../base/statistics.js";
import { dot } from "../algebra.js";
import { FEWEST_SAMPLES } from "./band-features.js";
import { blended, doubtAfter, fitWeights, tempered } from "./blend.js";
import type { BandReading, Line, ScaleCalibration } from "./fusion-model.js";

/** The reading of a crop that the fit had not seen. */
export interface HeldOutReading extends BandReading {
  grade: number;
}

/** The share of good windows that may be taken for unfamiliar, and room for a later build to differ a little. */
const FALSE_SHARE = 0.01;
const HEADROOM = 1.05;
/** A gain is flagged past so many deviations of its reading, and past what is harmless. Values are corrected for it, and a reference is tested for it. */
const GAIN_DEVIATIONS = 3.2;
const HARMLESS_GAIN = { values: 2 * Math.log(2), labels: 2 * Math.log(1.05) };
/** What holds for all grades counts as so many windows of each. */
const POOLED_WINDOWS = 20;
/** A sensor that hardly tells the grades apart gives very noisy values, but finite ones. */
const LEAST_SLOPE = 0.1;

/** Undoes the regression of a reading on the truth. The offset is left alone, as it is that of the held-out builds. */
function fitLine(trials: readonly HeldOutReading[], reader: number, values: readonly number[]): Line {
  const grades = [...groupBy(trials, ({ grade }) => grade)];
  const truths = grades.map(([grade]) => values[grade]);
  const readings = grades.map(([, own]) => mean(own.map((trial) => trial.readings[reader])));
  const offsets = truths.map((truth) => truth - mean(truths));
  const seen = sum(offsets.map((offset, at) => offset * readings[at])) / sum(offsets.map((offset) => offset ** 2));
  const slope = 1 / Math.max(seen || 1, LEAST_SLOPE);
  return [mean(values), slope];
}

/** Log distances are about normal, with a centre and a spread for each grade; the tail beyond is taken as it was seen. */
function fitDistanceLimits(
  trials: readonly HeldOutReading[],
  grades: number,
): Pick<ScaleCalibration, "distanceLimits" | "distancePower"> {
  const middle = mean(trials.map(({ length }) => Math.log(length)));
  const stretches = trials.map(({ length }) => Math.log(length) - middle);
  const distancePower =
    dot(
      stretches,
      trials.map(({ distance }) => Math.log(distance + 1)),
    ) /
    (dot(stretches, stretches) + 0.1);
  const logsOf = (some: readonly HeldOutReading[]): number[] =>
    some.map(({ distance, length }) => Math.log(distance + 1) - distancePower * Math.log(length));
  const byGrade = groupBy(trials, ({ nearest }) => nearest);
  const spreadOf = (logs: number[]): number => Math.max(quantile(logs, 0.84) - median(logs), 0.05);
  const [usualCentre, usualSpread] = [median(logsOf(trials)), spreadOf(logsOf(trials))];
  const shapes = range(grades).map((grade) => {
    const logs = logsOf(byGrade.get(grade) ?? []);
    const pooled = (own: number, usual: number, weight: number): number =>
      usual + ((own - usual) * logs.length) / (logs.length + weight) || usual;
    return {
      centre: pooled(median(logs), usualCentre, 2),
      spread: pooled(spreadOf(logs), usualSpread, POOLED_WINDOWS),
    };
  });
  const standard = logsOf(trials).map(
    (log, at) => (log - shapes[trials[at].nearest].centre) / shapes[trials[at].nearest].spread,
  );
  const reach = clamp(quantile(standard, 1 - FALSE_SHARE), 2.5, 5);
  const distanceLimits = Float32Array.from(
    shapes,
    ({ centre, spread }) => HEADROOM * Math.exp(centre + reach * spread),
  );
  return { distanceLimits, distancePower };
}

function fitGainLimits(trials: readonly HeldOutReading[], grades: number, harmless: number): Float32Array {
  const byGrade = groupBy(trials, ({ nearest }) => nearest);
  // Nine in ten normal values lie within 1.645 deviations, and a few wild windows do not move that.
  const variancesOf = (some: readonly HeldOutReading[]): number[] =>
    trials[0].gains.map(
      (_, sensor) =>
        (quantile(
          some.map(({ gains }) => Math.abs(gains[sensor])),
          0.9,
        ) /
          1.645) **
          2 || 0,
    );
  const usual = variancesOf(trials);
  const limits = range(grades).flatMap((grade) => {
    const own = byGrade.get(grade) ?? [];
    return variancesOf(own).map((variance, sensor) => {
      const pooled = (variance * own.length + usual[sensor] * POOLED_WINDOWS) / (own.length + POOLED_WINDOWS);
      return harmless + GAIN_DEVIATIONS * Math.sqrt(pooled);
    });
  });
  return Float32Array.from(limits);
}

export function calibrate(trials: readonly HeldOutReading[], values: readonly number[]): ScaleCalibration {
  const grades = trials[0].logits.length;
  const votes = trials.map(({ grade, logits }) => ({ grade, scores: [tempered(logits)] }));
  return {
    weight: fitWeights(votes, [0.7]).weights[0],
    doubt: doubtAfter(trials.length),
    lines: trials[0].readings.map((_, reader) => fitLine(trials, reader, values)),
    ...fitDistanceLimits(trials, grades),
    gainLimits: fitGainLimits(
      trials,
      grades,
      values.length > 0 || grades === 1 ? HARMLESS_GAIN.values : HARMLESS_GAIN.labels,
    ),
  };
}

export interface CalibratedReading {
  probabilities: Float32Array;
  /** NaN where grades have no numbers. */
  value: number;
  sensorValues: number[];
  /** The value if the sensors are as they were in calibration. */
  reading: number;
  /** The distance or a sensor's gain, whichever is the larger share of its limit. */
  novelty: number;
  /** Whether the features are far from every grade, whatever the gains. */
  isStrange: boolean;
  /** The sensors whose level is further off than is harmless. */
  offGain: number[];
}

export function decide(
  { length, logits, readings, distance, nearest, gains }: BandReading,
  calibration: ScaleCalibration,
): CalibratedReading {
  const { weight, doubt, lines, distanceLimits, distancePower, gainLimits } = calibration;
  const values = lines.map(([offset, slope], reader) => offset + slope * readings[reader]);
  const alone = gains.length > 1 ? gains.length : 0;
  const limit = distanceLimits[nearest] * Math.max(length, FEWEST_SAMPLES) ** distancePower;
  const gainShares = gains.map((gain, sensor) => Math.abs(gain) / gainLimits[nearest * gains.length + sensor]);
  return {
    probabilities: blended([tempered(logits)], [weight], doubt),
    value: values[0] ?? Number.NaN,
    sensorValues: values.slice(1, 1 + alone),
    reading: values[1 + alone] ?? Number.NaN,
    novelty: Math.max(Math.sqrt(Math.max(distance, 0) / limit), ...gainShares),
    isStrange: !(distance <= limit),
    offGain: gainShares.flatMap((share, sensor) => (share > 1 ? sensor : [])),
  };
}
