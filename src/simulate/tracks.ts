import { groupBy } from "../base/lists.js";
import type { Random } from "../base/random.js";
import type { ParameterSet } from "../plate/parameters.js";
import { cutBetweenBodies, powdersUnder } from "./bodies.js";
import { RATE } from "./card.js";
import { cubePaths, KINDS, lengthOf, type Path, platePaths } from "./geometry.js";
import { type Factors, plannedSet } from "./laser.js";
import { type FullSettings, type LayerSettings, stream, withDefaults } from "./layer-settings.js";
import type { Composition } from "./process.js";
import { headOf, select } from "./selection.js";

/** A path with the parameters that the files state for it. */
export interface PlannedPath extends Omit<Path, "power" | "speed"> {
  planned: ParameterSet;
}

/** One laser-on run, as it is printed. */
export interface Track extends PlannedPath {
  /** The real power and speed, as factors on the planned ones. */
  off: Factors;
  /** Its place among the layer's paths, some of which may be lost or too short to show. */
  index: number;
  /** In samples. */
  start: number;
  length: number;
  /** What it melts, in the order of time. */
  melts: { composition: Composition; length: number }[];
}

/** Samples with the laser off before the first track, and at least as many after the last. */
export const LEAD = 240;
/** A jump takes these samples for the mirrors to settle, and its distance at this speed in mm/s. */
const SETTLING = 220;
const JUMP_SPEED = 4000;
const SHORTEST_CUT = 0.001 * RATE;

function gradesOfParts({ plate }: FullSettings): Map<string, Composition> {
  return new Map(plate.flatMap(({ name, grade }) => (grade === undefined ? [] : [[name, grade] as const])));
}

export function pathsOf(settings: FullSettings): readonly PlannedPath[] {
  const { paths, plate, tracks, layer = 1, composition, plannedGrade = composition } = settings;
  const grades = gradesOfParts(settings);
  return (paths ?? (plate.length > 0 ? cutBetweenBodies(platePaths(plate, layer), plate) : cubePaths(tracks))).map(
    (path) => {
      const { power: _, speed: __, ...drawn } = path;
      return { ...drawn, planned: plannedSet(path, grades.get(path.part) ?? plannedGrade, settings) };
    },
  );
}

function inOrder(settings: FullSettings): readonly PlannedPath[] {
  if (settings.order === "listed") return pathsOf(settings);
  const wholes = new Map(settings.plate.map(({ name, body, crossing }) => [name, crossing ? body?.of : name]));
  const parts = [...groupBy(pathsOf(settings), ({ part }) => wholes.get(part) ?? part).values()];
  return (settings.order === "reversed" ? parts.reverse() : stream(settings, "order").shuffle(parts)).flat();
}

function cutShort(samples: number, share: number, random: Random): number {
  const short = SHORTEST_CUT * (samples / SHORTEST_CUT) ** random.uniform();
  return random.uniform() < share ? Math.min(short, samples) : samples;
}

/** The first `length` samples of `melts`. */
function firstOf(melts: Track["melts"], length: number): Track["melts"] {
  if (length <= 0) return [];
  const [first, ...rest] = melts;
  return [{ ...first, length: Math.min(first.length, length) }, ...firstOf(rest, length - first.length)];
}

function jumpBetween({ points: from }: Path, { points: to }: Path): number {
  return Math.round(SETTLING + (lengthOf([...from.slice(-2), to[0], to[1]]) / JUMP_SPEED) * RATE);
}

/** The truth of a layer: when each track is printed, where, and of what. It makes no signal, and so costs little. */
export function layerTracks(given: LayerSettings): Track[] {
  const settings = withDefaults(given);
  const { off = { power: 1, speed: 1 }, patches = [], lost = [], shortTracks = 0, speedError, laserDelays } = settings;
  const grades = gradesOfParts(settings);
  const paths = inOrder(settings);
  const patched = patches.map((patch) => new Set(select(paths, patch)));
  const missing = new Set(lost.flatMap((selection) => select(paths, selection)));
  const errorOfKind = KINDS.map((_, kind) => stream(settings, "machine", 1 + kind).normal(0, speedError));
  const random = stream(settings, "lengths");

  const tracks: Track[] = [];
  for (const [index, path] of paths.entries()) {
    const own = patches.filter((_, patch) => patched[patch].has(path));
    const error = errorOfKind[KINDS.indexOf(path.kind)] + random.normal(0, speedError);
    const speed = off.speed * Math.exp(error);
    const seconds =
      lengthOf(path.points) / (path.planned.speed * speed) - (path.goesOn ? 0 : laserDelays[0] - laserDelays[1]);
    const length = Math.round(cutShort(Math.max(0, seconds * RATE), shortTracks, random));
    if (length === 0 || missing.has(path)) continue;

    let reached = 0;
    let melts = powdersUnder(path, settings.plate, settings.misplaced ?? 0).flatMap(({ part, share }) => {
      const from = Math.round(reached * length);
      reached += share;
      const own = Math.round(reached * length) - from;
      return own > 0 ? { composition: grades.get(part) ?? settings.composition, length: own } : [];
    });
    for (const patch of own) {
      const head = headOf(length, patch);
      if (head < length) melts = [...firstOf(melts, head), { composition: patch.composition, length: length - head }];
    }
    const before = tracks.at(-1);
    const goesOn = path.goesOn && before?.index === index - 1;
    const start = before ? before.start + before.length + (goesOn ? 0 : jumpBetween(before, path)) : LEAD;
    tracks.push({
      ...path,
      ...(path.goesOn && { goesOn }),
      off: { power: off.power, speed },
      index,
      start,
      length,
      melts,
    });
  }
  return tracks;
}
