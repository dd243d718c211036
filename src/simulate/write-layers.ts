import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { InputError } from "../base/errors.js";
import { type JobOptions, reportProgress } from "../base/job.js";
import { groupBy } from "../base/lists.js";
import { count, formatNumber } from "../base/wording.js";
import { type BuildSettings, buildLayers } from "./build.js";
import { LONGEST_TRACK, PAUSE, simulateLayer, simulatePause } from "./layer.js";
import type { Channels } from "./machine.js";
import { manifestTable, planTable, truthTable, type WrittenLayer } from "./tables.js";
import { JUMP } from "./track.js";
import { FRAME_BYTES, MOST_WAV_BYTES, writeWav } from "./wav-writer.js";

/** Refuses, before any is made, more layers than one WAV file holds. */
export function checkContinuousSize({ grades, layers, tracks }: BuildSettings): void {
  const most = Math.floor(MOST_WAV_BYTES / FRAME_BYTES / (JUMP + tracks * (LONGEST_TRACK + JUMP) + PAUSE));
  if (grades.length * layers > most) {
    throw new InputError(
      `A WAV file holds 4 GB, which is ${count(most, "layer")} with their pauses, ` +
        `but ${formatNumber(grades.length * layers)} were asked for.\nUse fewer layers, or a file a layer.`,
    );
  }
}

/** Writes the builds as a file a layer, or as one `continuous` recording each, with their tables. Gives the recordings. */
export async function writeLayers(
  folder: string,
  settings: BuildSettings,
  { builds, continuous }: { builds: readonly number[]; continuous: boolean },
  job: JobOptions,
): Promise<string[]> {
  const layers = builds.flatMap((build) =>
    buildLayers(settings, build).map((layer) => {
      const name = continuous ? "build.wav" : `layer_${String(layer.layer).padStart(4, "0")}.wav`;
      return { ...layer, file: builds.length > 1 ? `build_${build}/${name}` : name };
    }),
  );
  let done = 0;
  async function* signalsOf(recorded: readonly WrittenLayer[]): AsyncIterable<Channels> {
    for (const layer of recorded) {
      await reportProgress(job, { stage: "Simulating", done: done++, total: layers.length });
      yield simulateLayer(layer);
      if (continuous) yield simulatePause(layer);
    }
  }

  const recordings = groupBy(layers, ({ file }) => file);
  for (const [file, recorded] of recordings) {
    await mkdir(dirname(join(folder, file)), { recursive: true });
    await writeWav(join(folder, file), signalsOf(recorded), `seed ${settings.seed}, build ${recorded[0].build}`);
  }
  await writeFile(join(folder, "plan.csv"), planTable(settings));
  await writeFile(join(folder, "truth.csv"), truthTable(layers));
  if (!continuous) await writeFile(join(folder, "manifest.csv"), manifestTable(layers));
  return [...recordings.keys()];
}
