import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../base/errors.js";
import type { OutputOptions } from "../base/job.js";
import { range } from "../base/lists.js";
import { writeFolder } from "../base/output.js";
import { VERSION } from "../base/package.js";
import { listOf } from "../base/wording.js";
import { whole } from "../signal/typed-values.js";
import { type BuildSettings, DEFAULT_BUILD } from "../simulate/build.js";
import { checkSettings, MOST_LAYERS } from "../simulate/check-settings.js";
import { checkContinuousSize, writeLayers } from "../simulate/write-layers.js";
import { PUBLISHED_WINDOWS, writePaperLayout } from "../simulate/write-paper.js";

const LAYOUTS = ["layers", "continuous", "paper"] as const;
const PAPER_SETTINGS = ["seed", "drift", "build", "windows"];
const DEFAULT_WINDOWS = 1000;
const FEWEST_WINDOWS = 10;
const LAST_BUILD = 1_000_000;

export interface SimulateOptions extends Partial<BuildSettings>, OutputOptions {
  out: string;
  /** A file a layer (the default), one recording a build, or the files of the paper's published data set. */
  layout?: (typeof LAYOUTS)[number];
  /** The number of the first build. Each number finds the machine in a state of its own. */
  build?: number;
  /** How many builds, each with the same plan and scenarios. */
  builds?: number;
  /** For the paper's layout, which was published with 28,024. */
  windows?: number;
}

export interface Simulation {
  out: string;
  layout: (typeof LAYOUTS)[number];
  /** The recordings or arrays, relative to `out`. */
  files: string[];
  /** Of all builds together. The paper's layout has `windows` instead. */
  layers?: number;
  windows?: number;
}

/** Writes a simulated build to the folder `out`. The same options give the same files. */
export async function simulate(options: SimulateOptions): Promise<Simulation> {
  const { out, layout = "layers", force, onProgress, onWarning, signal, ...rest } = options;
  const given = Object.fromEntries(Object.entries(rest).filter(([, value]) => value !== undefined));
  const { build = 1, builds = 1, windows = DEFAULT_WINDOWS, ...changed }: typeof rest = given;
  const settings = { ...DEFAULT_BUILD, ...changed };

  if (!LAYOUTS.includes(layout))
    throw new InputError(`The layout is "${layout}".\nThe layouts are ${listOf(LAYOUTS)}.`);
  const unused = Object.keys(given).filter((name) =>
    layout === "paper" ? !PAPER_SETTINGS.includes(name) : name === "windows",
  );
  if (unused.length > 0)
    throw new InputError(`The layout "${layout}" has no use for ${listOf(unused)}.\nChoose another --layout.`);
  checkSettings(settings);
  const layers = settings.grades.length * settings.layers;
  whole(build, "The number of the build", 1, LAST_BUILD);
  whole(builds, "The number of builds", 1, Math.floor(MOST_LAYERS / layers));
  whole(windows, "The number of windows", FEWEST_WINDOWS, 10 * PUBLISHED_WINDOWS);
  if (layout === "continuous") checkContinuousSize(settings);

  return writeFolder(out, { force }, async (folder) => {
    const paper = { seed: settings.seed, drift: settings.drift, build, windows };
    const used = layout === "paper" ? paper : { build, builds, ...settings };
    const description = { format: 1, simulated: true, software: VERSION, layout, ...used };
    await writeFile(join(folder, "simulation.json"), `${JSON.stringify(description, null, 2)}\n`);
    if (layout === "paper") return { out, layout, files: await writePaperLayout(folder, paper, options), windows };
    const which = { builds: range(builds).map((index) => build + index), continuous: layout === "continuous" };
    return { out, layout, files: await writeLayers(folder, settings, which, options), layers: builds * layers };
  });
}
