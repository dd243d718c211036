import type { Command } from "commander";
import { count, duration, formatNumber, hertz, listOf, withUnit } from "../../base/wording.js";
import type { PreparedDataset, PrepareOptions } from "../../jobs/prepare.js";
import { metaOption, threadsOption, withPlateOptions, withSwapOptions } from "../options.js";
import { asNumber, command, print, printJson, suggestNext, table, terminalJob } from "../terminal.js";

function choiceInWords(window: number, tracks: PreparedDataset["tracks"]): string {
  const lengths = Float64Array.from(tracks, ({ length }) => length).sort();
  const [shortest, longest] = [lengths[0], lengths[lengths.length - 1]];
  const found = `${shortest < longest ? `${formatNumber(shortest)} to ` : ""}${count(longest, "sample")}`;
  return `The tracks have ${found}, so a window of ${count(window, "sample")} was chosen${longest <= window ? ", which holds each whole" : ""}. --window sets another.`;
}

function summary({
  path,
  rig,
  grades,
  unit,
  tracks,
  windowWasChosen,
  windows,
  classes,
  shortTracks,
  setAside,
}: PreparedDataset): string {
  const sensors = `${rig.sensors.length === 1 ? "sensor" : "sensors"} ${listOf(rig.sensors.map(({ name }) => name))}`;
  const hasValues = grades[0].value !== null;
  const rows = grades.map(({ label, value }) => [label, ...(value === null ? [] : [value]), classes[label]]);
  return [
    `${path}: ${count(windows, "window")} of ${count(rig.window, "sample")} at ${hertz(rig.rate)}, ` +
      `in ${count(tracks.length, "track")}, from ${sensors}`,
    "",
    table([["label", ...(hasValues ? [withUnit("value", unit)] : []), "windows"], ...rows]),
    "",
    ...rig.sensors.flatMap(({ name, delay }) =>
      delay ? [`Sensor ${name} follows the trigger by ${duration(delay)}, and is read that much later.`] : [],
    ),
    ...(windowWasChosen ? [choiceInWords(rig.window, tracks)] : []),
    ...(shortTracks > 0 ? [`Kept, though shorter than a window: ${count(shortTracks, "track")}.`] : []),
    ...setAside.map((each) => `Set aside: ${count(each.count, each.what)} (${each.reason}).`),
  ]
    .join("\n")
    .trimEnd();
}

export const prepareCommand: Command = command(
  "prepare",
  "Cut labelled recordings into a data set",
  "prepare cube/manifest.csv --rig paper --out cube.dataset",
  "prepare recordings/ --rate 20000 --out gearbox.dataset",
  "prepare build-3/ --plan plan.csv --rig rig.yaml --out build-3.dataset",
)
  .argument(
    "<source...>",
    "a manifest, a folder with one subfolder a label, an NPZ, MAT or HDF5 file of cut windows, or the folder of the paper's files; " +
      "with --plan, a build's layer files or its one long recording, or a folder for each of several builds",
  )
  .requiredOption("--out <dataset>", "the folder to write")
  .option("--rig <rig>", '"paper", or a YAML or JSON file; without it, every channel is a sensor')
  .option("--rate <rate>", "samples a second, such as 20000 or 400kHz; it overrides what the files say")
  .option("--window <window>", "samples a window, or a time such as 12.5ms (default: chosen from the tracks)")
  .option("--unit <unit>", 'of the composition, such as "wt % Cu", where no header gives it')
  .option("--plan <plan>", "label a build's layers from this plan")
  .option("--layer-pattern <pattern>", "where the layer is in a file's name, such as scan{layer}_*")
  .option("--first-layer <layer>", "with --plan, the first layer that was recorded", asNumber)
  .option("--column <column>", "which of several quantities to read: a column of y, from 0, or a manifest's header")
  .option("--one-grade", "accept a single grade, to train a reference from one good build, or to evaluate on")
  .addOption(metaOption("the power (W) or speed (mm/s) of tracks for which no file states it; repeat it for each"))
  .addOption(threadsOption())
  .option("--force", "replace an earlier data set")
  .action(async (sources: string[], { json, ...options }: PrepareOptions & { json?: boolean }) => {
    const { prepare } = await import("../../jobs/prepare.js");
    const dataset = await prepare(sources, { ...options, ...terminalJob() });
    const { path, windows, classes, grades, tracks, shortTracks, setAside, rig, fingerprint, simulated } = dataset;
    if (json) {
      const counts = {
        window: rig.window,
        windowWasChosen: dataset.windowWasChosen,
        windows,
        classes,
        tracks: tracks.length,
        shortTracks,
      };
      return printJson({ ...counts, setAside, grades, unit: dataset.unit, rig, simulated, fingerprint, path });
    }
    print(summary(dataset) + (simulated ? "\nThe recordings are simulated." : ""));
    suggestNext("train", path, "--out", `${path.replace(/(\.dataset)?[\\/]*$/, "")}.safetensors`);
  });

withPlateOptions(withSwapOptions(prepareCommand));
