import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../base/errors.js";
import type { OutputOptions } from "../base/job.js";
import { flagOf, listOf } from "../base/wording.js";
import { openPlate } from "../plate/open-plate.js";
import type { PlateOptions } from "../plate/plate.js";
import { ArrayFile } from "../recording/arrays.js";
import { loadRigSettings } from "../signal/load-rig.js";
import type { Rig } from "../signal/rig.js";
import { type RigSettings, readRigSettings } from "../signal/rig-settings.js";
import { unusedColumn } from "./choose-column.js";
import { FILE_OF_ARRAYS } from "./cut-windows.js";
import type { LabelledSource } from "./labelled-source.js";
import { listPlannedBuilds } from "./labels-from-plan.js";
import { listingOf } from "./listing.js";
import { readLabelledFolders, readManifest } from "./manifest.js";
import { isPaperLayout, type PaperOptions } from "./paper-layout.js";
import { recordingsSource } from "./recordings-source.js";
import { LABEL_NAME, listIn } from "./row-labels.js";
import { paperSource, windowsSource } from "./rows-source.js";
import { isDataset } from "./store.js";
import { listTracks } from "./track-groups.js";

const FOR_A_PLAN = ["firstLayer", "scan", "scanStart", "parts", "layerHeight"] as const;

export interface PrepareOptions extends OutputOptions, PlateOptions, PaperOptions {
  /** The folder to write the data set to. */
  out: string;
  /** "paper", a YAML or JSON file, or the rig itself. Without one, every channel is a sensor. */
  rig?: string | Partial<Rig>;
  /** Samples a second, which outranks the rig and the recordings. It may have a unit: "400 kHz". */
  rate?: number | string;
  /** Samples a window, or a time such as "12.5 ms". */
  window?: number | string;
  /** Of the composition, such as "wt % Cu". A header such as `value (wt % Cu)` gives it too. */
  unit?: string;
  /** A plan, which labels the layers of one build, or of one in each folder. */
  plan?: string;
  /** Finds the layer in a file's name, as in `scan{layer}_*`. */
  layerPattern?: string;
  /** With a plan, the layer of the first file, or the first layer of a continuous recording. */
  firstLayer?: number;
  /** Which of several quantities to read: a column of `y` or `values`, counting from 0, or a manifest's header. */
  column?: string | number;
  threads?: number;
  /** `power` and `speed`, for the tracks of which no file states them. */
  meta?: Record<string, string>;
  /** Accept a single grade. A model of it tells whether a build is like these recordings. */
  oneGrade?: boolean;
}

/** The flags outrank the rig. */
async function givenRig({ rig, rate, window }: PrepareOptions): Promise<RigSettings> {
  return { ...(rig === undefined ? {} : await loadRigSettings(rig)), ...readRigSettings({ rate, window }) };
}

async function plannedSource(
  sources: readonly string[],
  plan: string,
  given: RigSettings,
  options: PrepareOptions,
): Promise<LabelledSource> {
  const plate = await openPlate(plan, given, { ...options, unit: undefined });
  try {
    const source = await recordingsSource(listPlannedBuilds(sources, plan, plate, options, given), given, options);
    return { ...source, close: async () => plate.close() };
  } catch (error) {
    plate.close();
    throw error;
  }
}

/** A file of `X` and `y`, or with a group for each track. */
async function arraysSource(path: string, given: RigSettings, options: PrepareOptions): Promise<LabelledSource> {
  const source = await ArrayFile.open(path);
  try {
    const labels = listIn(source, LABEL_NAME);
    const tracks = labels ? [] : listTracks(source);
    if (!labels && tracks.length === 0)
      throw new InputError(
        `${path} has no labels: no array named y or labels, and no groups with a label. ` +
          `It holds ${listOf([...new Set([...source.arrays.map(({ name }) => (name ? `"${name}"` : "one array")), ...source.others.filter((other) => other.includes("pickled"))])])}.\n` +
          "Save y as numbers or as str beside X. If the file is one recording, list it in a manifest.",
      );
    if (!labels && options.column !== undefined) throw unusedColumn(path);
    const labelled = labels
      ? await windowsSource(source, labels, given, options)
      : await recordingsSource(listingOf(path, tracks), given, options);
    for (const warning of source.file.warnings.splice(0)) options.onWarning?.(warning);
    return { ...labelled, close: () => source.close() };
  } catch (error) {
    await source.close();
    throw error;
  }
}

/** Tells a manifest, labelled subfolders, cut windows, the paper's files and a build with a plan apart. */
export async function openSource(sources: readonly string[], options: PrepareOptions): Promise<LabelledSource> {
  const { plan, swapSensors } = options;
  const [source] = sources;
  if (sources.length === 0 || (sources.length > 1 && plan === undefined)) {
    throw new InputError(
      `There are ${sources.length} sources.\nGive one manifest or folder, or label layer files with --plan.`,
    );
  }
  const isFolder = statSync(source).isDirectory();
  if (isFolder && isDataset(source)) throw new InputError(`${source} is a data set already, and ready for train.`);
  const idle = FOR_A_PLAN.find((option) => options[option] !== undefined);
  if (idle && plan === undefined) throw new InputError(`${flagOf(idle)} has a use only with --plan.`);
  const manifest = isFolder ? join(source, "manifest.csv") : source;
  if (options.column !== undefined && (plan !== undefined || !existsSync(manifest))) throw unusedColumn(plan ?? source);
  const given = await givenRig(options);
  if (plan === undefined && isFolder && isPaperLayout(source)) return paperSource(source, given, options);
  if (swapSensors)
    throw new InputError("--swap-sensors is only for the paper's files.\nPick channels in a rig instead.");
  if (plan !== undefined) return plannedSource(sources, plan, given, options);
  if (!isFolder && FILE_OF_ARRAYS.test(source)) return arraysSource(source, given, options);
  const listing = existsSync(manifest)
    ? readManifest(manifest, options, given)
    : readLabelledFolders(source, options, given);
  return recordingsSource(listing, given, options);
}
