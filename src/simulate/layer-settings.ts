import { Random } from "../base/random.js";
import type { SimulatedFault } from "./faults.js";
import type { Path, PlatePart } from "./geometry.js";
import type { Factors, Laser } from "./laser.js";
import type { Composition, ProcessName } from "./process.js";
import type { Selection, ShareOfLayer } from "./selection.js";
import type { SensorChanges } from "./sensors.js";

export const ORDERS = ["listed", "reversed", "shuffled"] as const;

/** What holds for every layer of a build. */
export interface MachineSettings {
  /** With the numbers of the build and the layer, it fixes every sample. So any layer can be made alone. */
  seed: number;
  /** The kind of printer. */
  process: ProcessName;
  /** Scales how far a build differs from the nominal machine: 1 is normal, 2 doubles it, 0 removes it. */
  drift: number;
  /** The parts. Without any, a layer is `tracks` tracks of a cube. */
  plate: readonly PlatePart[];
  tracks: number;
  /** The planned power and speed. The last that matches holds. */
  lasers: readonly Laser[];
  /** Seconds that sound takes from the plate's middle to the microphone. */
  delay: number;
  /** Scales how the signals vary over the plate: 0 is not at all. */
  uneven: number;
  /** The RMS of the chamber's echoes together, as a share of the melt's direct sound. */
  echo: number;
  /** Scales the heat that builds up in a layer and with height: 0 is none. */
  heat: number;
  /** The deviation of the speed, as a share: of each kind of path for the whole build, and again of each track. */
  speedError: number;
  /** Seconds by which the laser lags at the start of a track, and at its end. */
  laserDelays: readonly [on: number, off: number];
  /** The order in which the parts of a layer are printed. */
  order: (typeof ORDERS)[number];
  /** Adds the mirrors' x and y as two more channels. */
  positions: boolean;
}

export const DEFAULT_MACHINE: MachineSettings = {
  ...{ seed: 1, process: "paper", drift: 1, plate: [], tracks: 50, lasers: [], echo: 0, heat: 0 },
  ...{ delay: 0.0003, uneven: 0, speedError: 0, laserDelays: [0, 0], order: "listed", positions: false },
};

export interface LayerSettings extends Partial<MachineSettings> {
  /** What is melted, except in parts that have a grade of their own. */
  composition: Composition;
  /** The grade that the laser is set for, where that is not what is melted. */
  plannedGrade?: Composition;
  /** How far the laser really runs from what is planned. */
  off?: Factors;
  build?: number;
  layer?: number;
  /** Printed in place of the plate's shapes. */
  paths?: readonly Path[];
  /** Laser time that melts something else. Where they overlap, the last one holds. */
  patches?: readonly (Selection & { composition: Composition })[];
  /** The mm by which the interface between two bodies lies to the right of its planned place. */
  misplaced?: number;
  /** Tracks that the recording lacks. */
  lost?: readonly Selection[];
  /** The share of tracks that are cut to a length between 1 ms and the full one. */
  shortTracks?: number;
  /** The share of the light that a fouled window takes. */
  fouling?: number;
  /** When the recoater is heard over the melting. */
  recoater?: readonly ShareOfLayer[];
  sensors?: Partial<SensorChanges>;
  faults?: readonly SimulatedFault[];
}

export type FullSettings = LayerSettings & MachineSettings;

export function withDefaults(settings: LayerSettings): FullSettings {
  const given = Object.entries(settings).filter(([, value]) => value !== undefined);
  return { ...DEFAULT_MACHINE, ...(Object.fromEntries(given) as unknown as LayerSettings) };
}

/** Each cause has random numbers of its own, so that adding a scenario leaves all else as it was. */
const STREAMS = [
  "machine",
  "layer",
  "lengths",
  "track",
  "electronics",
  "recoater",
  "faults",
  "pause",
  "order",
  "gas",
  "opticalTone",
] as const;

export function stream(
  { seed, build = 1, layer = 1 }: FullSettings,
  name: (typeof STREAMS)[number],
  index = 0,
): Random {
  return new Random(seed, build, name === "machine" ? 0 : layer, STREAMS.indexOf(name), index);
}
