import { count, formatNumber } from "../base/wording.js";
import type { ScanInspection } from "../inspect/scan.js";
import { setInWords } from "../plate/parameters.js";
import { print, table } from "./terminal.js";

export function showScan(scan: ScanInspection): void {
  const { path, layers, layerHeight, emptyBelow, z, hatches, segments, length, byPart, parameterSets } = scan;
  const span = (from: number, to: number): string => `${from.toFixed(1)} to ${to.toFixed(1)}`;
  const rows = byPart.map(({ part, parent = part, from, to, box, ...counts }) => [
    parent === part ? part : `${part}, of ${parent}`,
    `${from} to ${to}`,
    span(box[0], box[2]),
    span(box[1], box[3]),
    ...[counts.hatches, counts.segments, counts.length].map(formatNumber),
  ]);
  const lines = [
    `${path}: a scan path of ${count(byPart.length, "part")}${scan.lasers > 1 ? `, for ${scan.lasers} lasers` : ""}`,
    `${count(layers, "layer")}${layerHeight ? ` of ${layerHeight} mm` : ""}, at z = ${z[0]} to ${z[1]} mm.` +
      (emptyBelow > 0 ? ` Layer 1 of a build lies above ${count(emptyBelow, "empty one")}.` : ""),
    `${count(hatches, "hatch", "hatches")} and ${count(segments, "segment")} of polylines, ${formatNumber(length)} mm in all.`,
    "",
    table([["Part", "Layers", "x (mm)", "y (mm)", "Hatches", "Segments", "Length (mm)"], ...rows]),
    "",
    parameterSets.length === 0
      ? "It does not state both a laser power and a speed."
      : table([
          ["Laser parameters", "Length (mm)"],
          ...parameterSets.map((set) => [
            set.power === 0 ? "0 W, which melts nothing" : setInWords(set),
            formatNumber(set.length),
          ]),
        ]),
  ];
  print(lines.join("\n"));
}
