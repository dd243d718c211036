import { count, duration, hertz, listOf } from "../base/wording.js";
import type { DatasetInspection } from "../inspect/dataset.js";
import { rigYaml } from "./show-rig.js";
import { setsInWords } from "./show-sets.js";
import { print, suggestNext, table } from "./terminal.js";

function gradeTable({ grades, layout }: DatasetInspection): string {
  const columns = [
    ...(grades[0].value === null ? [] : (["value"] as const)),
    ...(["windows", "tracks"] as const),
    ...(grades.some(({ layers }) => layers > 0) ? (["layers"] as const) : []),
    ...(layout !== "recordings" ? [] : (["recordings"] as const)),
  ];
  return table([
    ["label", ...columns],
    ...grades.map((grade) => [grade.label, ...columns.map((column) => grade[column] ?? "")]),
  ]);
}

export function showDataset(inspection: DatasetInspection): void {
  const { path, windows, rig, grades, seconds, shortTracks, builds, recordings, layout, simulated } = inspection;
  const origin =
    layout === "paper"
      ? "files in the paper's layout"
      : layout === "windows"
        ? "a file of cut windows"
        : count(recordings, "recording");
  const lines = [
    `${path}: a data set of ${count(windows, simulated ? "simulated window" : "window")}, each of ${count(rig.window, "sample")} at ${hertz(rig.rate)}`,
    `${duration(seconds)} of signal, from ${origin}.`,
    ...(builds.length > 0 ? [`Builds: ${listOf(builds)}.`] : []),
    ...(shortTracks > 0 ? [`Shorter than a window: ${count(shortTracks, "track")}.`] : []),
  ];
  print(
    [lines.join("\n"), gradeTable(inspection), ...setsInWords(inspection.parameterSets, grades), rigYaml(rig)].join(
      "\n\n",
    ),
  );
  suggestNext("train", path, "--out", "MODEL.safetensors");
}
