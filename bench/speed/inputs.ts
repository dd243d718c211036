import { appendFileSync, linkSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { range } from "../../src/base/lists.js";
import { Random } from "../../src/base/random.js";
import type { Dataset } from "../../src/dataset/dataset.js";
import { prepare } from "../../src/jobs/prepare.js";
import { npyHeader } from "../../src/recording/npy.js";
import { openRecording } from "../../src/recording/open.js";
import { PAPER_RIG } from "../../src/signal/rig.js";
import type { Bench } from "../bench.js";
import { CLI, runProcess } from "../processes.js";

export const GRADES = 5;
/** Further recordings are links to these, which saves the time and the disk for writing them. */
const DISTINCT_RECORDINGS = 8 * GRADES;

export interface Build {
  manifest: string;
  files: string[];
}

export function writeNpy(path: string, values: Float32Array, columns: number): string {
  writeFileSync(path, Buffer.concat([npyHeader([values.length / columns, columns]), Buffer.from(values.buffer)]));
  return path;
}

/** Writes recordings of noise with a faint tone for each grade, and gives their manifest. */
export function noiseRecordings(folder: string, recordings: number, samples: number, sensors: number): string {
  mkdirSync(folder);
  const random = new Random(1);
  const pathOf = (index: number): string => join(folder, `layer_${index + 1}.npy`);
  for (const index of range(recordings)) {
    const pitch = 0.05 * (1 + (index % GRADES));
    const sample = (_: number, at: number): number => random.uniform(-1, 1) + 0.2 * Math.sin(pitch * at);
    if (index < DISTINCT_RECORDINGS) writeNpy(pathOf(index), new Float32Array(samples * sensors).map(sample), sensors);
    else linkSync(pathOf(index % DISTINCT_RECORDINGS), pathOf(index));
  }
  const rows = range(recordings).map((index) => `${basename(pathOf(index))},${index % GRADES}\n`);
  const manifest = join(folder, "manifest.csv");
  writeFileSync(manifest, `file,label\n${rows.join("")}`);
  return manifest;
}

/** A data set of a little over 512 windows, or with `--quick` over 256. */
export function noiseDataset(bench: Bench, sensors = 2, window = PAPER_RIG.window): Promise<Dataset> {
  return bench.once(`noise-${sensors}-${window}`, (path) => {
    const manifest = noiseRecordings(path, GRADES, (bench.quick ? 52 : 103) * window, sensors);
    return prepare(manifest, { rate: PAPER_RIG.rate, window, out: `${path}.dataset` });
  });
}

/** Layers as float32 WAV, each of 50 tracks: one layer of each grade, or ten. */
export function simulatedBuild(bench: Bench, size: "small" | "large"): Promise<Build> {
  return bench.once(`${size}-build`, async (out) => {
    const layers = size === "small" ? 1 : bench.quick ? 3 : 10;
    const settings = { out, layers, tracks: bench.quick ? 10 : 50, remelt: 0 };
    await runProcess([...CLI, "simulate", ...Object.entries(settings).map(([name, value]) => `--${name}=${value}`)]);
    const files = readdirSync(out).flatMap((name) => (name.endsWith(".wav") ? join(out, name) : []));
    return { manifest: join(out, "manifest.csv"), files };
  });
}

/** The small build as text, with five decimals. */
export function csvBuild(bench: Bench): Promise<Build> {
  return bench.once("csv-build", async (folder) => {
    const build = await simulatedBuild(bench, "small");
    mkdirSync(folder);
    const files = build.files.map((file) => join(folder, `${basename(file, ".wav")}.csv`));
    for (const [index, file] of files.entries()) {
      const recording = await openRecording(build.files[index]);
      writeFileSync(file, "trigger,optical,acoustic\n");
      for await (const chunk of recording.read([0, 1, 2])) {
        const rows = range(chunk[0].length).map((row) => `${chunk.map((samples) => samples[row].toFixed(5))}\n`);
        appendFileSync(file, rows.join(""));
      }
      await recording.close();
    }
    const manifest = join(folder, "manifest.csv");
    writeFileSync(manifest, readFileSync(build.manifest, "utf8").replaceAll(".wav", ".csv"));
    return { manifest, files };
  });
}

/** A model of the large build, trained briefly, as only the time that it takes to score matters. */
export function trainedModel(bench: Bench, recipe: "cnn-4" | "fusion"): Promise<string> {
  return bench.once(`${recipe}.safetensors`, async (out) => {
    const { manifest } = await simulatedBuild(bench, "large");
    const { path } = await bench.once("large.dataset", (out) => prepare(manifest, { rig: "paper", out }));
    await runProcess([
      ...CLI,
      "train",
      path,
      "--recipe",
      recipe,
      "--epochs",
      recipe === "fusion" ? "1" : "3",
      "--out",
      out,
    ]);
    return out;
  });
}
