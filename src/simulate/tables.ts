import { groupBy } from "../base/lists.js";
import { sum } from "../base/statistics.js";
import { type Cell, csvTable } from "../base/write-csv.js";
import { PAPER_RIG } from "../signal/rig.js";
import { type BuildLayer, type BuildSettings, partPlanOf, planOf } from "./build.js";
import { faultName } from "./faults.js";
import { DEFAULT_SIZE, type PlatePart, placeParts, pointAlong } from "./geometry.js";
import { NOMINAL, sharedSet } from "./laser.js";
import { withSets } from "./plan-sets.js";
import { MILLIMETRES_A_VOLT } from "./positions.js";
import type { Track } from "./tracks.js";

/** A layer, and the recording that holds it, relative to the tables. */
export type WrittenLayer = BuildLayer & { file: string };

/** The room in mm that a part's rectangle leaves around it. */
const CLEARANCE = 0.5;

const SET_COLUMNS = ["power (W)", "speed (mm/s)"];

/** With somebody's scan file, the rows state the set for the vectors of which that file states none. */
export function planTable(settings: BuildSettings, hasScan: boolean): string {
  const ofParts = partPlanOf(settings);
  const rows = [...(settings.isAllOwnGrades ? [] : planOf(settings)), ...ofParts].flatMap((row) =>
    hasScan ? [{ ...row, ...NOMINAL }] : withSets(row, settings),
  );
  const wholes = new Map(settings.plate.flatMap(({ name, body }) => (body ? [[name, body.of] as const] : [])));
  const names = [...(ofParts.length > 0 ? ["part"] : []), ...(wholes.size > 0 ? ["body"] : [])];
  const cellsOf = ({ from, to, composition, tolerance, part, power, speed }: (typeof rows)[number]): Cell[] => {
    const whole = wholes.get(part ?? "");
    return [
      from,
      to,
      composition,
      tolerance,
      ...(whole ? [whole, part] : [part, ""]).slice(0, names.length),
      power,
      speed,
    ];
  };
  return csvTable(["from", "to", "composition", "tolerance", ...names, ...SET_COLUMNS], rows.map(cellsOf));
}

export function partsTable(plate: readonly PlatePart[]): string {
  const rows = [...groupBy(placeParts(plate), ({ name }) => name)].map(([name, shapes]) => {
    const edges = (axis: "x" | "y", side: number): number[] =>
      shapes.map(({ size = DEFAULT_SIZE, top = 0, ...at }) => at[axis] + side * (Math.max(size, top) / 2 + CLEARANCE));
    const box = [
      Math.min(...edges("x", -1)),
      Math.min(...edges("y", -1)),
      Math.max(...edges("x", 1)),
      Math.max(...edges("y", 1)),
    ];
    const [{ body, x }] = shapes;
    if (body) box[body.side === 0 ? 2 : 0] = x;
    return [name, ...box.map(rounded)];
  });
  return csvTable(["part", "x0", "y0", "x1", "y1"], rows);
}

/** The paper's rig, with the mirrors' channels. */
export const POSITION_RIG = `rate: ${PAPER_RIG.rate}
window: ${PAPER_RIG.window}
trigger: { channel: 0, threshold: 0.5 }
sensors:
  optical: { channel: 1 }
  acoustic: { channel: 2, lowpass: 150000 }
position:
  x: { channel: 3, scale: ${MILLIMETRES_A_VOLT} }
  y: { channel: 4, scale: ${MILLIMETRES_A_VOLT} }
`;

function rounded(value: number): number {
  return Number(value.toFixed(4));
}

/** The names of what was melted, and its mean wt % of copper over the laser time, unless some is a foreign alloy. */
function meltedCells(melts: Track["melts"]): Cell[] {
  const compositions = [...new Set(melts.map(({ composition }) => composition))];
  const copper = sum(melts.map(({ composition, length }) => Number(composition) * length));
  return [
    compositions.map((each) => (typeof each === "number" ? rounded(each) : each)).join(" and "),
    Number.isNaN(copper) ? "" : rounded(copper / sum(melts.map(({ length }) => length))),
  ];
}

export const MANIFEST_COLUMNS = ["file", "label", "value (wt % Cu)", "build", "layer", ...SET_COLUMNS];

/** A row only where all of the layer melted the planned grade, so that no label is false. */
export function manifestRows({ file, planned, build, layer }: WrittenLayer, tracks: readonly Track[]): Cell[][] {
  const isAsPlanned = tracks.every(({ melts }) => melts.every(({ composition }) => composition === planned));
  const set = sharedSet(tracks.map((track) => track.planned));
  const value = typeof planned === "number" ? planned : "";
  return isAsPlanned ? [[file, planned, value, build, layer, set?.power, set?.speed]] : [];
}

export const TRUTH_COLUMNS = "file build layer planned composition value faults fouling shortTracks recoater".split(
  " ",
);

export function truthRow(settings: WrittenLayer, tracks: readonly Track[]): Cell[] {
  const { file, build, layer, planned, plate, faults, fouling, shortTracks, recoater } = settings;
  return [
    ...[
      file,
      build,
      layer,
      plate.some(({ grade }) => grade !== undefined) ? "by part" : planned,
      ...meltedCells(tracks.flatMap(({ melts }) => melts)),
    ],
    ...[faults.map(faultName).join(" and "), rounded(fouling), shortTracks, recoater.length > 0],
  ];
}

export const TRACK_COLUMNS = [
  ..."build layer start samples part kind x y composition value".split(" "),
  ...SET_COLUMNS,
];

export function trackRows({ build, layer }: WrittenLayer, tracks: readonly Track[]): Cell[][] {
  return tracks.map(({ start, length, part, kind, points, melts, planned, off }) => [
    ...[build, layer, start, length, part, kind],
    ...[...pointAlong(points, 0.5).map(rounded), ...meltedCells(melts)],
    ...[planned.power * off.power, planned.speed * off.speed].map(rounded),
  ]);
}
