import { basename, resolve } from "node:path";
import { type JobOptions, reportProgress } from "../base/job.js";
import { range } from "../base/lists.js";
import { deviation, mean } from "../base/statistics.js";
import { bandEnergiesOf } from "../dataset/band-energies.js";
import type { Dataset, Grade } from "../dataset/dataset.js";
import { SampleReader } from "../dataset/sample-reader.js";
import { type LabelledWindow, ofOneLength } from "../dataset/windows.js";
import { columnsOf } from "../network/losses/loss.js";
import { evenSample } from "../report/kit/even-sample.js";
import type { DataSummary, Signals } from "../report/study/results.js";
import { excerptOf } from "./excerpt.js";

/** The paper's data is covered whole. */
const MOST_WINDOWS = 30_000;

/** One grade's windows. */
interface Measures {
  /** [length, sensors]; empty where the grade has no window. */
  example: Float32Array;
  /** [windows, sensors] */
  rms: Float32Array;
}

/** The grades of `windows` index `grades`, which may be a model's. */
export function dataSummary(dataset: Dataset, grades: Grade[], windows: readonly LabelledWindow[]): DataSummary {
  const { path, rig, unit, simulated } = dataset;
  const counts = grades.map(() => 0);
  for (const { grade } of windows) counts[grade]++;
  return { name: basename(resolve(path)), rig, grades, unit, windows: counts, simulated };
}

function rmsOf(samples: Float32Array, sensor: number, sensors: number): number {
  let squares = 0;
  for (let at = sensor; at < samples.length; at += sensors) squares += samples[at] ** 2;
  return Math.sqrt((squares * sensors) / samples.length);
}

function measure(dataset: Dataset, windows: readonly LabelledWindow[]): Measures {
  const { sensors } = dataset.samples;
  const samples = new Float32Array(windows.length > 0 ? dataset.rig.window * sensors : 0);
  const rms = new Float32Array(windows.length * sensors);
  const reader = new SampleReader(dataset.samples);
  try {
    for (const [row, { offset, length }] of windows.entries()) {
      reader.read(offset, length, samples);
      for (const sensor of range(sensors)) rms[row * sensors + sensor] = rmsOf(samples, sensor, sensors);
    }
  } finally {
    reader.close();
  }
  return { example: samples, rms };
}

/** What the signal figures show of some `windows`, whose grades index `grades`. */
export async function signalsOf(
  dataset: Dataset,
  grades: readonly Grade[],
  windows: readonly LabelledWindow[],
  options: JobOptions & { threads?: number },
): Promise<Signals> {
  const even = ofOneLength(dataset, windows);
  const { rig, simulated } = even.dataset;
  const sensors = rig.sensors.length;
  const sample = evenSample(even.windows, MOST_WINDOWS);
  const { edges, energies } = await bandEnergiesOf(even.dataset, sample, options.threads);
  const bands = edges.length - 1;
  const rowsByGrade = grades.map((_, grade) => range(sample.length).filter((row) => sample[row].grade === grade));
  const measures: Measures[] = [];
  for (const [grade, rows] of rowsByGrade.entries()) {
    await reportProgress(options, { stage: "Measuring signals", done: grade, total: grades.length });
    const members = rows.map((row) => sample[row]);
    measures.push(measure(even.dataset, members));
  }
  const byBand = (sensor: number, summarise: (energies: number[]) => number): number[][] =>
    rowsByGrade.map((rows) =>
      range(bands).map((band) => summarise(rows.map((row) => energies[(row * sensors + sensor) * bands + band]))),
    );
  return {
    recording: await excerptOf(dataset, windows, options),
    sampled: sample.length < windows.length ? sample.length : undefined,
    sensors: rig.sensors.map(({ name, scale }, sensor) => ({
      name,
      unit: simulated || scale !== undefined ? "V" : undefined,
      examples: measures.map(({ example }) => columnsOf(example, sensors, sensor, 1)),
      rms: measures.map(({ rms }) => columnsOf(rms, sensors, sensor, 1)),
      bands: { edges, mean: byBand(sensor, mean), deviation: byBand(sensor, deviation) },
    })),
  };
}
