import { appendFile, mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { InputError } from "../base/errors.js";
import { type JobOptions, reportProgress } from "../base/job.js";
import { groupBy } from "../base/lists.js";
import { count, formatNumber } from "../base/wording.js";
import { type Cell, csvLine, csvTable } from "../base/write-csv.js";
import type { Scan } from "../plate/scan/scan.js";
import { type BuildLayer, type BuildSettings, buildLayers } from "./build.js";
import type { Channels } from "./card.js";
import { PAUSE, recordedLength, simulateLayer, simulatePause } from "./layer.js";
import { scanPaths } from "./scan-paths.js";
import { scanFile } from "./scan-writer.js";
import * as tables from "./tables.js";
import { layerTracks, pathsOf } from "./tracks.js";
import { MOST_WAV_BYTES, writeWav } from "./wav-writer.js";

interface Printing {
  builds: readonly number[];
  continuous: boolean;
  /** Printed in place of shapes. */
  scan?: Scan;
  /** In mm, for the scan file that is written. */
  layerHeight: number;
}

function withPaths<Layer extends BuildLayer>(layer: Layer, scan?: Scan): Layer {
  return scan ? { ...layer, paths: scanPaths(scan.blocksOf(layer.layer), layer.plate) } : layer;
}

/** Refuses, before any is made, more layers than one WAV file holds. */
function checkContinuousSize(layers: readonly BuildLayer[], scan?: Scan): void {
  let bytes = 0;
  for (const [before, layer] of layers.entries()) {
    bytes += 4 * (layer.positions ? 5 : 3) * (recordedLength(layerTracks(withPaths(layer, scan)), layer) + PAUSE);
    if (bytes <= MOST_WAV_BYTES) continue;
    throw new InputError(
      `A WAV file holds 4 GB, which is ${count(before, "layer")} with their pauses, ` +
        `but ${formatNumber(layers.length)} were asked for.\nUse fewer layers, or a file a layer.`,
    );
  }
}

/** What an engineer has before printing: the plan, and for a plate its scan file and the places of its parts. */
async function writeIntent(folder: string, settings: BuildSettings, { scan, layerHeight }: Printing): Promise<void> {
  await writeFile(join(folder, "plan.csv"), tables.planTable(settings, scan !== undefined));
  if (settings.positions) await writeFile(join(folder, "rig.yaml"), tables.POSITION_RIG);
  if (scan || settings.plate.length === 0) return;
  await writeFile(join(folder, "parts.csv"), tables.partsTable(settings.plate));
  const names = [...new Set(settings.plate.map(({ name }) => name))];
  await writeFile(join(folder, "scan.cli"), scanFile(names, buildLayers(settings), pathsOf, layerHeight));
}

/** Writes the builds as a file a layer, or as one `continuous` recording each, with their tables. Gives the recordings. */
export async function writeLayers(
  folder: string,
  settings: BuildSettings,
  printing: Printing,
  job: JobOptions,
): Promise<{ files: string[]; layers: number }> {
  const { builds, continuous, scan } = printing;
  const layers = builds.flatMap((build) =>
    buildLayers(settings, build)
      // Acquisition starts with the laser, so a layer with nothing to print leaves no recording.
      .filter((layer) => pathsOf(withPaths(layer, scan)).length > 0)
      .map((layer) => {
        const name = continuous ? "build.wav" : `layer_${String(layer.layer).padStart(4, "0")}.wav`;
        return { ...layer, file: builds.length > 1 ? `build_${build}/${name}` : name };
      }),
  );
  const recordings = groupBy(layers, ({ file }) => file);
  if (continuous) for (const recorded of recordings.values()) checkContinuousSize(recorded, scan);
  await writeIntent(folder, settings, printing);

  const tracksFile = settings.plate.length > 0 || scan ? join(folder, "tracks.csv") : undefined;
  if (tracksFile) await writeFile(tracksFile, csvLine(tables.TRACK_COLUMNS));
  const truth: Cell[][] = [];
  const manifest: Cell[][] = [];
  async function* signalsOf(recorded: readonly tables.WrittenLayer[]): AsyncIterable<Channels> {
    for (const each of recorded) {
      await reportProgress(job, { stage: "Simulating", done: truth.length, total: layers.length });
      const layer = withPaths(each, scan);
      const tracks = layerTracks(layer);
      truth.push(tables.truthRow(layer, tracks));
      manifest.push(...tables.manifestRows(layer, tracks));
      if (tracksFile) await appendFile(tracksFile, tables.trackRows(layer, tracks).map(csvLine).join(""));
      yield simulateLayer(layer);
      if (continuous) yield simulatePause(layer);
    }
  }

  for (const [file, recorded] of recordings) {
    await mkdir(dirname(join(folder, file)), { recursive: true });
    await writeWav(join(folder, file), signalsOf(recorded), `seed ${settings.seed}, build ${recorded[0].build}`);
  }
  await writeFile(join(folder, "truth.csv"), csvTable(tables.TRUTH_COLUMNS, truth));
  if (!continuous && manifest.length > 0)
    await writeFile(join(folder, "manifest.csv"), csvTable(tables.MANIFEST_COLUMNS, manifest));
  return { files: [...recordings.keys()], layers: layers.length };
}
