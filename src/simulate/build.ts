import { groupBy, range } from "../base/lists.js";
import { clamp, sum } from "../base/statistics.js";
import type { SimulatedFault } from "./faults.js";
import { DEFAULT_MACHINE, type LayerSettings, type MachineSettings } from "./layer-settings.js";
import type { Composition } from "./process.js";
import { type Selection, type ShareOfLayer, WHOLE } from "./selection.js";
import { type SensorChanges, UNCHANGED } from "./sensors.js";

/** A scenario holds for every layer unless it names the first and the last. */
export interface InLayers {
  layers?: readonly [first: number, last: number];
}

export interface BuildSettings extends MachineSettings {
  /** The planned compositions, from the plate up. */
  grades: readonly Composition[];
  /** Layers of each grade. */
  layers: number;
  /** The last layer, where that comes before the last grade ends. */
  height?: number;
  /** Whether every part has a powder of its own, so that `grades` are not planned for any. */
  isAllOwnGrades?: boolean;
  /** Layers after a powder change that still hold some of the blend below. */
  remelt: number;
  /** Other powder than planned. */
  wrong: readonly (InLayers & Selection & { composition: Composition })[];
  /** Tracks that the recording lacks. */
  lost: readonly (InLayers & Selection)[];
  /** The change to `grade` comes `late` layers late, or early if that is negative. */
  changes: readonly { grade: Composition; late: number }[];
  /** Wt % of copper that a blend gains evenly over these layers, and then keeps. */
  creep: readonly (InLayers & { amount: number })[];
  /** The share of light that the window loses evenly over these layers, for good. */
  fouling: readonly (InLayers & { amount: number })[];
  /** The share of tracks that are short. */
  shortTracks: readonly (InLayers & { amount: number })[];
  /** Factors on the real speed and power, which no file states. Where two overlap, the last one holds. */
  offSpeed: readonly (InLayers & { amount: number })[];
  offPower: readonly (InLayers & { amount: number })[];
  /** The mm by which the interface between two bodies lies to the right of its planned place. */
  misplaced: readonly (InLayers & { amount: number })[];
  recoater: readonly (InLayers & { part?: ShareOfLayer })[];
  faults: readonly (InLayers & SimulatedFault)[];
  /** Where two give the same change, the last one holds. */
  sensors: readonly (InLayers & Partial<SensorChanges>)[];
  /** Changes that come evenly over these layers, from what `sensors` gives, and then stay. */
  sensorCreep: readonly (InLayers & Partial<SensorChanges>)[];
}

export const DEFAULT_BUILD: BuildSettings = {
  ...DEFAULT_MACHINE,
  grades: [20, 40, 60, 80, 100],
  layers: 5,
  remelt: 1,
  wrong: [],
  lost: [],
  changes: [],
  creep: [],
  fouling: [],
  shortTracks: [],
  offSpeed: [],
  offPower: [],
  misplaced: [],
  recoater: [],
  faults: [],
  sensors: [],
  sensorCreep: [],
};

export interface PlanRow {
  from: number;
  to: number;
  composition: Composition | "transition";
  tolerance: number;
  part?: string;
}

export type BuildLayer = Required<Omit<LayerSettings, "paths">> &
  Pick<LayerSettings, "paths"> & { planned: PlanRow["composition"] };

/** Half the spacing of the closest blends, or that of the paper's where there are not two. */
function toleranceOf({ grades, plate }: BuildSettings): number {
  const blends = [...new Set([...grades, ...plate.map(({ grade }) => grade)])]
    .filter((grade) => typeof grade === "number")
    .sort((a, b) => a - b);
  const spacings = blends.slice(1).map((blend, index) => blend - blends[index]);
  return spacings.length > 0 ? Number((Math.min(...spacings) / 2).toPrecision(12)) : 10;
}

export function heightOf({ grades, layers, height }: BuildSettings): number {
  return height ?? grades.length * layers;
}

/** In a transition, it is the grade that follows. */
export function plannedGradeOf({ grades, layers }: BuildSettings, layer: number): Composition {
  return grades[Math.floor((layer - 1) / layers)];
}

/** Only two different blends mix into another blend. */
function blendBelow(grades: readonly Composition[], index: number): number | undefined {
  const below = grades[index - 1];
  return typeof below === "number" && typeof grades[index] === "number" && below !== grades[index] ? below : undefined;
}

/** The plan as the engineer wrote it, which knows of remelting and of no scenario. */
export function planOf(settings: BuildSettings): PlanRow[] {
  const { grades, layers, remelt } = settings;
  const tolerance = toleranceOf(settings);
  return grades.flatMap((composition, index) => {
    const from = index * layers + 1;
    const mixed = blendBelow(grades, index) === undefined ? 0 : remelt;
    const rows: PlanRow[] = [
      { from, to: from + mixed - 1, composition: "transition", tolerance },
      { from: from + mixed, to: from + layers - 1, composition, tolerance },
    ];
    return rows
      .map((row) => ({ ...row, to: Math.min(row.to, heightOf(settings)) }))
      .filter((row) => row.from <= row.to);
  });
}

/** The plan's rows for the parts that have a powder of their own. */
export function partPlanOf(settings: BuildSettings): PlanRow[] {
  const tolerance = toleranceOf(settings);
  return [...groupBy(settings.plate, ({ name }) => name)].flatMap(([part, shapes]) => {
    const composition = shapes.findLast(({ grade }) => grade !== undefined)?.grade;
    const ends = shapes.flatMap(({ layers = [1, heightOf(settings)] }) => layers);
    return composition === undefined
      ? []
      : [{ from: Math.min(...ends), to: Math.max(...ends), composition, tolerance, part }];
  });
}

/** The layer in which each grade's powder really comes. */
export function firstLayers({ grades, layers, changes }: BuildSettings): number[] {
  const delayOf = (grade: Composition): number => sum(changes.map((each) => (each.grade === grade ? each.late : 0)));
  return grades.map((grade, index) => index * layers + 1 + (index === 0 ? 0 : delayOf(grade)));
}

function meltedIn(layer: number, { grades, remelt }: BuildSettings, starts: readonly number[]): Composition {
  const index = starts.findLastIndex((start) => start <= layer);
  const grade = grades[index];
  const below = blendBelow(grades, index);
  if (typeof grade !== "number" || below === undefined) return grade;
  const mixedLeft = Math.max(0, starts[index] + remelt - layer);
  return grade + ((below - grade) * mixedLeft) / (remelt + 1);
}

/** The settings of each layer of build number `build`, for `simulateLayer`. */
export function buildLayers(given: Partial<BuildSettings> = {}, build = 1): BuildLayer[] {
  const settings = { ...DEFAULT_BUILD, ...given };
  const everyLayer = [1, heightOf(settings)] as const;
  const machine = Object.fromEntries(Object.entries(settings).filter(([key]) => key in DEFAULT_MACHINE));
  const plate = settings.plate.map((part) => ({ ...part, layers: part.layers ?? everyLayer }));
  const starts = firstLayers(settings);

  const layerOf = (layer: number, planned: BuildLayer["planned"]): BuildLayer => {
    const holds = ({ layers: [first, last] = everyLayer }: InLayers): boolean => first <= layer && layer <= last;
    const reached = ({ layers: [first, last] = everyLayer, amount }: InLayers & { amount: number }): number =>
      amount * clamp((layer - first + 1) / (last - first + 1), 0, 1);
    const melted = meltedIn(layer, settings, starts);
    const sensors = Object.assign({}, ...settings.sensors.filter(holds).map(({ layers, ...changes }) => changes));
    for (const { layers, ...changes } of settings.sensorCreep) {
      for (const [key, amount] of Object.entries(changes)) {
        const from = sensors[key] ?? UNCHANGED[key as keyof SensorChanges];
        sensors[key] = from + reached({ layers, amount: amount - from });
      }
    }
    return {
      ...{ ...DEFAULT_MACHINE, ...machine, plate, build, layer, planned },
      composition:
        typeof melted === "number"
          ? clamp(melted + sum(settings.creep.map(reached)), Math.min(melted, 0), Math.max(melted, 100))
          : melted,
      plannedGrade: plannedGradeOf(settings, layer),
      off: {
        power: settings.offPower.findLast(holds)?.amount ?? 1,
        speed: settings.offSpeed.findLast(holds)?.amount ?? 1,
      },
      misplaced: settings.misplaced.findLast(holds)?.amount ?? 0,
      patches: settings.wrong.filter(holds),
      lost: settings.lost.filter(holds),
      shortTracks: settings.shortTracks.findLast(holds)?.amount ?? 0,
      fouling: Math.min(sum(settings.fouling.map(reached)), 1),
      recoater: settings.recoater.filter(holds).map(({ part = WHOLE }) => part),
      faults: settings.faults.filter(holds),
      sensors,
    };
  };
  return planOf(settings).flatMap(({ from, to, composition }) =>
    range(to - from + 1).map((offset) => layerOf(from + offset, composition)),
  );
}
