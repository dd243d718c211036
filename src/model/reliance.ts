import { type JobOptions, reportProgress } from "../base/job.js";
import { groupBy, range } from "../base/lists.js";
import { Random } from "../base/random.js";
import { argmax, clamp } from "../base/statistics.js";
import type { Dataset } from "../dataset/dataset.js";
import { SampleReader } from "../dataset/sample-reader.js";
import type { LabelledWindow } from "../dataset/windows.js";
import { columnsOf } from "../network/losses/loss.js";
import { BandSplitter } from "./reliance-bands.js";
import type { Scorable } from "./scoring/predictor.js";
import { WindowQueue } from "./scoring/window-queue.js";

/** 10 kHz each at 400 kHz, as in the paper. */
const BANDS = 20;
/** Windows that lend the other sensors to a sensor that is scored alone. Each grade lends equally many. */
const FEWEST_LENDERS = 10;
const [FEWEST_WINDOWS, MOST_WINDOWS] = [20, 400];
/** Samples that all altered windows may hold together, which bounds the time on rigs with many sensors. */
const SAMPLE_BUDGET = 2.5e8;

/** What a model relies on. Accuracies are 0 to 1. */
export interface Reliance {
  /** How many windows were drawn for all of these figures. */
  windows: number;
  /** On those windows as they are. */
  accuracy: number;
  /** With the probabilities averaged over other windows' signals in all other sensors. Empty with one sensor. */
  sensorsAlone: { sensor: string; accuracy: number }[];
  /** What is lost when a band, in Hz, is exchanged for that of another window. Chance can make it negative. */
  bands: { sensor: string; low: number; high: number; accuracyLost: number }[];
}

/** Counts the windows that come out right under one alteration. */
class Tally {
  right = 0;
}

/** Scores altered windows, in the background while the next are made. */
class Trials {
  private readonly queue: WindowQueue;

  constructor(
    private readonly model: Scorable,
    threads?: number,
  ) {
    this.queue = new WindowQueue(model, threads);
  }

  /** Has `tally` count the window if the mean probabilities of its `versions` point to `grade`. */
  async add(tally: Tally, grade: number, versions: ((samples: Float32Array) => void)[]): Promise<void> {
    const totals = new Float64Array(this.model.grades.length);
    let waiting = versions.length;
    for (const fill of versions) {
      this.queue.add(this.model.rig.window, fill, ({ probabilities }) => {
        for (const [index, probability] of probabilities.entries()) totals[index] += probability;
        if (--waiting === 0 && argmax(totals) === grade) tally.right++;
      });
      if (this.queue.isFull) await this.queue.drain();
    }
  }

  finish(): Promise<void> {
    return this.queue.drain();
  }

  close(): Promise<void> {
    return this.queue.close();
  }
}

/** Measures what a model relies on, on a seeded sample of full `windows` whose grades index the model's. */
export async function relianceOf(
  model: Scorable,
  dataset: Dataset,
  windows: readonly LabelledWindow[],
  options: JobOptions & { threads?: number } = {},
): Promise<Reliance> {
  const { rate, window: length, sensors } = model.rig;
  const width = sensors.length;
  const byGrade = [...groupBy(windows, ({ grade }) => grade).values()];
  const lenders = width === 1 ? 0 : byGrade.length * Math.ceil(FEWEST_LENDERS / byGrade.length);
  const affordable = Math.floor(SAMPLE_BUDGET / (width * (BANDS + lenders) * length * width));
  const random = new Random(1);
  const sample = random.shuffle([...windows]).slice(0, clamp(affordable, FEWEST_WINDOWS, MOST_WINDOWS));
  const anyOf = (list: readonly LabelledWindow[]): LabelledWindow => list[random.below(list.length)];

  const intact = new Tally();
  const tallies = sensors.map(() => ({ alone: new Tally(), bands: range(BANDS).map(() => new Tally()) }));
  const splitter = new BandSplitter(length, BANDS);
  const [own, other] = [new Float32Array(length * width), new Float32Array(length * width)];
  const reader = new SampleReader(dataset.samples);
  const trials = new Trials(model, options.threads);
  const keepingOnly = (sensor: number, lender: LabelledWindow) => (samples: Float32Array) => {
    reader.read(lender.offset, length, samples);
    for (let at = sensor; at < samples.length; at += width) samples[at] = own[at];
  };
  const exchanging = (sensor: number, band: number) => (samples: Float32Array) => {
    samples.set(own);
    splitter.addBand(band, samples, sensor, width);
  };
  try {
    for (const [done, { offset, grade }] of sample.entries()) {
      reader.read(offset, length, own);
      reader.read(anyOf(windows).offset, length, other);
      const difference = other.map((value, at) => value - own[at]);
      await trials.add(intact, grade, [(samples) => samples.set(own)]);
      for (const [sensor, { alone, bands }] of tallies.entries()) {
        const lent = range(lenders).map((turn) => keepingOnly(sensor, anyOf(byGrade[turn % byGrade.length])));
        await trials.add(alone, grade, lent);
        splitter.load(columnsOf(difference, width, sensor, 1));
        for (const [band, tally] of bands.entries()) await trials.add(tally, grade, [exchanging(sensor, band)]);
      }
      await reportProgress(options, { stage: "Measuring reliance", done, total: sample.length });
    }
    await trials.finish();
  } finally {
    reader.close();
    await trials.close();
  }

  const alone = sensors.map(({ name }, sensor) => ({
    sensor: name,
    accuracy: tallies[sensor].alone.right / sample.length,
  }));
  return {
    windows: sample.length,
    accuracy: intact.right / sample.length,
    sensorsAlone: lenders > 0 ? alone : [],
    bands: sensors.flatMap(({ name }, sensor) =>
      tallies[sensor].bands.map(({ right }, band) => ({
        sensor: name,
        low: (band * rate) / 2 / BANDS,
        high: ((band + 1) * rate) / 2 / BANDS,
        accuracyLost: (intact.right - right) / sample.length,
      })),
    ),
  };
}
