import { sum } from "../base/statistics.js";
import { type Box, boxAround } from "../plate/box.js";
import { groupBySet, type ParameterSet, parameterSetOf } from "../plate/parameters.js";
import { layerHeightOf } from "../plate/scan/scan.js";
import { Survey, type VectorCounts } from "../plate/scan/survey.js";

export interface ScanInspection extends VectorCounts {
  kind: "scan";
  path: string;
  /** Distinct heights, empty ones included. */
  layers: number;
  /** Empty layers below the first vector, which a build does not count. */
  emptyBelow: number;
  /** In mm, as are `z` and each `box`. */
  layerHeight: number | null;
  z: [number, number];
  box: Box;
  parts: string[];
  lasers: number;
  /** Of the vectors for which the file states a power and a speed, with their `length` in mm. Those at 0 W belong to no part. */
  parameterSets: (ParameterSet & { length: number })[];
  /** `from` and `to` are layers as a build counts them. */
  byPart: (VectorCounts & { part: string; parent?: string; from: number; to: number; box: Box })[];
}

export async function inspectScan(path: string, signal?: AbortSignal): Promise<ScanInspection> {
  const { levels, parts, styles, unlit, lasers } = await Survey.of([path], undefined, signal);
  const emptyBelow = levels.findIndex(({ vectors }) => vectors > 0);
  const total = (key: keyof VectorCounts): number => sum([...parts, ...unlit.values()].map((counts) => counts[key]));
  const stated = styles.filter(({ parameters }) => parameterSetOf(parameters));
  return {
    kind: "scan",
    path,
    layers: levels.length,
    emptyBelow,
    layerHeight: layerHeightOf(levels),
    z: [levels[0].z, levels[levels.length - 1].z],
    box: boxAround(parts.map(({ box }) => box)),
    hatches: total("hatches"),
    segments: total("segments"),
    length: total("length"),
    parts: parts.map(({ name }) => name),
    lasers: Math.max(lasers.size, 1),
    parameterSets: [
      ...[...unlit].map(([speed, { length }]) => ({ power: 0, speed, length })),
      ...groupBySet(stated, ({ parameters }) => parameters as ParameterSet).map(({ set, items }) => ({
        ...set,
        length: sum(items.map(({ length }) => length)),
      })),
    ],
    byPart: parts.map((part) => {
      const { name, parent, hatches, segments, length, box } = part;
      const from = levels.findIndex(({ lengths }) => lengths.has(part)) - emptyBelow + 1;
      const to = levels.findLastIndex(({ lengths }) => lengths.has(part)) - emptyBelow + 1;
      return { part: name, parent, from, to, hatches, segments, length, box };
    }),
  };
}
