import { type JobOptions, reportProgress } from "../base/job.js";
import { groupBy, range } from "../base/lists.js";
import { Random } from "../base/random.js";
import { argmax, clamp } from "../base/statistics.js";
import type { Dataset } from "../dataset/dataset.js";
import { SampleReader } from "../dataset/sample-reader.js";
import type { LabelledWindow } from "../dataset/windows.js";
import { columnsOf } from "../network/losses/loss.js";
import { addScaled, meanOf } from "./algebra.js";
import { evenlyByGrade } from "./fusion/scales.js";
import type { Outcome } from "./metrics.js";
import { BandSplitter } from "./reliance-bands.js";
import type { Scorable } from "./scoring/predictor.js";
import { WindowQueue } from "./scoring/window-queue.js";

/** 10 kHz each at 400 kHz, as in the paper. */
export const BANDS = 20;
/** Windows that lend the other sensors to a sensor that is scored alone. Each grade lends equally many. */
const FEWEST_LENDERS = 10;
const [FEWEST_WINDOWS, MOST_WINDOWS] = [20, 400];
/** Samples that all altered windows may hold together, which bounds the time on rigs with many sensors. */
const SAMPLE_BUDGET = 2.5e8;

/** A window's probabilities as it is, and with each of its sensors kept alone, exchanged, or exchanged band by band. */
export interface Perturbation {
  grade: number;
  neighbour: number;
  intact: Float64Array;
  sensors: { alone: Float64Array; whole: Float64Array; bands: Float64Array[] }[];
}

export type Scored = LabelledWindow & Outcome;

/** The grades next in value or, where they have none, those that a grade is most easily taken for, or that are for it. */
function neighboursOf({ grades }: Scorable, byGrade: ReadonlyMap<number, Scored[]>): Map<number, number[]> {
  const present = [...byGrade.keys()].sort((a, b) => a - b);
  const closest = present.map((grade, place) => {
    if (grades[grade].value !== null) return present[place + 1];
    const usual = meanOf((byGrade.get(grade) ?? []).map(({ probabilities }) => probabilities));
    return present[argmax(present.map((other) => (other === grade ? -1 : usual[other])))];
  });
  return new Map(
    present.map((grade, place) => [
      grade,
      present.filter((other, at) => closest[place] === other || closest[at] === grade),
    ]),
  );
}

/** Scores a seeded sample of windows of one length, each altered in every way. */
export async function runTrials(
  model: Scorable,
  dataset: Dataset,
  windows: readonly Scored[],
  options: RelianceOptions,
): Promise<Perturbation[]> {
  const { window: length, sensors } = model.rig;
  const width = sensors.length;
  const byGrade = groupBy(windows, ({ grade }) => grade);
  const [present, neighbours] = [[...byGrade.keys()], neighboursOf(model, byGrade)];
  const lenders = width > 1 && options.sensorsAlone ? present.length * Math.ceil(FEWEST_LENDERS / present.length) : 0;
  const affordable = Math.floor(SAMPLE_BUDGET / (width * (BANDS + lenders) * length * width));
  const random = new Random(1);
  const sample = evenlyByGrade(random.shuffle([...windows]), clamp(affordable, FEWEST_WINDOWS, MOST_WINDOWS));
  const anyOf = (grade: number, list = byGrade.get(grade) ?? []): number => list[random.below(list.length)].offset;
  const onlySensor = "network" in model.fitted ? model.fitted.network.architecture.sensor : null;

  const splitter = new BandSplitter(length, BANDS);
  const [own, other] = [new Float32Array(length * width), new Float32Array(length * width)];
  const reader = new SampleReader(dataset.samples);
  const queue = new WindowQueue(model, options.threads);
  /** The sum of the probabilities of some versions of the window. It is filled in while the next are made. */
  async function scored(...versions: ((samples: Float32Array) => void)[]): Promise<Float64Array> {
    const totals = new Float64Array(model.grades.length);
    for (const fill of versions) {
      queue.add(length, fill, ({ probabilities }) => addScaled(totals, probabilities, 1));
      if (queue.isFull) await queue.drain();
    }
    return totals;
  }
  const keepingOnly = (sensor: number, lender: number) => (samples: Float32Array) => {
    reader.read(lender, length, samples);
    for (let at = sensor; at < samples.length; at += width) samples[at] = own[at];
  };
  const exchanging = (sensor: number, band?: number) => (samples: Float32Array) => {
    samples.set(own);
    if (band !== undefined) splitter.addBand(band, samples, sensor, width);
    else for (let at = sensor; at < samples.length; at += width) samples[at] = other[at];
  };
  const trials: Perturbation[] = [];
  try {
    for (const [done, { offset, grade }] of sample.entries()) {
      const choices = neighbours.get(grade) ?? [];
      const neighbour = choices[done % choices.length] ?? grade;
      reader.read(offset, length, own);
      reader.read(anyOf(neighbour), length, other);
      const difference = other.map((value, at) => value - own[at]);
      const trial: Perturbation = {
        grade,
        neighbour,
        intact: await scored((samples) => samples.set(own)),
        sensors: [],
      };
      for (const sensor of range(width)) {
        const isRead = (onlySensor ?? sensor) === sensor;
        const lent = range(lenders).map((turn) => keepingOnly(sensor, anyOf(present[turn % present.length])));
        const [alone, whole] = [await scored(...lent), isRead ? await scored(exchanging(sensor)) : trial.intact];
        splitter.load(columnsOf(difference, width, sensor, 1));
        const bands: Float64Array[] = [];
        for (const band of range(BANDS)) bands.push(isRead ? await scored(exchanging(sensor, band)) : trial.intact);
        trial.sensors.push({ alone, whole, bands });
      }
      trials.push(trial);
      await reportProgress(options, { stage: "Measuring reliance", done, total: sample.length });
    }
    await queue.drain();
    return trials;
  } finally {
    reader.close();
    await queue.close();
  }
}

export interface RelianceOptions extends JobOptions {
  threads?: number;
  /** Whether to score each sensor alone too. */
  sensorsAlone?: boolean;
}
