import { range } from "../base/lists.js";
import type { Composition } from "./process.js";

export const KINDS = ["hatch", "contour", "support"] as const;

/** What the laser draws without going off. */
export interface Path {
  part: string;
  kind: (typeof KINDS)[number];
  /** x and y of each point, in mm. */
  points: readonly number[];
  /** In mm/s and as a share of 200 W, where its part or its scan file gives them. */
  speed?: number;
  power?: number;
  /** Whether the laser stays on from the path before, which lies in another body. */
  goesOn?: boolean;
}

export const SHAPES = ["block", "cylinder", "tube", "lattice", "support"] as const;

/** A part of a plate. One name may stand twice, for a part and its supports, and then has one place. */
export interface PlatePart {
  name: string;
  /** A tube is a round contour alone. Without a shape, it gives settings to a part of a scan file. */
  shape?: (typeof SHAPES)[number];
  /** In mm: the width or diameter (5), and that of its last layer, which makes a cone or a pyramid. */
  size?: number;
  top?: number;
  /** Its centre in mm. Without one, the parts stand in a grid. */
  x?: number;
  y?: number;
  /** Its first and last layer. */
  layers?: readonly [first: number, last: number];
  /** A powder of its own. */
  grade?: Composition;
  /** The powder of its right half. It is then two bodies, NAME-left and NAME-right. */
  beside?: Composition;
  /** 1 if its vectors cross from one body into the other. They are otherwise cut there. */
  crossing?: number;
  /** Set on each half of such a part. Side 0 is the left. */
  body?: { of: string; side: number };
  /** The spacing of its hatches in mm (0.1), or of a support's walls (1). */
  hatch?: number;
  /** How many contours follow the hatches of a block or a cylinder (1). */
  contours?: number;
  /** Its core is hatched in every nth layer only, and its skin in all. */
  core?: number;
  /** In mm/s, and as a share of 200 W. Supports have 900 and 0.75; all else 600 and 1. */
  speed?: number;
  power?: number;
}

export const DEFAULT_SIZE = 5;
export const CUBE = "cube";
const TURN = (67 * Math.PI) / 180;
/** In mm. */
const PART_GAP = 4;
const CUBE_TRACK = 10;
const CUBE_HATCH = 0.2;
const STRUT = 0.4;
const STRUT_PITCH = 1.5;
const CONTOUR_SPACING = 0.1;
/** The core's width as a share of the part's. */
const CORE = 0.7;
const CIRCLE_CORNERS = 48;

interface Section {
  x: number;
  y: number;
  /** Half its width. */
  radius: number;
  isRound: boolean;
}

type Span = [from: number, to: number];

/** Where the line at `angle` that passes `offset` from the centre lies in the section, as distances along it. */
function spanOf({ radius, isRound }: Section, angle: number, offset: number): Span {
  if (isRound) return [-1, 1].map((side) => side * Math.sqrt(Math.max(0, radius ** 2 - offset ** 2))) as Span;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const between = (start: number, slope: number): number[] => [(-radius - start) / slope, (radius - start) / slope];
  const [inX, inY] = [between(-offset * sin, cos), between(offset * cos, sin)];
  return [Math.max(Math.min(...inX), Math.min(...inY)), Math.min(Math.max(...inX), Math.max(...inY))];
}

/** Parallel lines across the section, to and fro, that leave out `hole`. */
function hatches(section: Section, angle: number, spacing: number, hole?: Section): number[][] {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const reach = section.radius * (section.isRound ? 1 : Math.abs(cos) + Math.abs(sin));
  const lines = Math.max(1, Math.round((2 * reach) / spacing));
  return range(lines).flatMap((line) => {
    const offset = (line - (lines - 1) / 2) * spacing;
    const whole = spanOf(section, angle, offset);
    const gap = hole && spanOf(hole, angle, offset);
    const ends = gap && gap[0] < gap[1] ? [whole[0], ...gap, whole[1]] : whole;
    const points = (line % 2 === 0 ? ends : ends.toReversed()).flatMap((along) => [
      section.x + along * cos - offset * sin,
      section.y + along * sin + offset * cos,
    ]);
    return range(ends.length / 2).map((piece) => points.slice(4 * piece, 4 * piece + 4));
  });
}

function outline({ x, y, radius, isRound }: Section): number[] {
  const corners = isRound ? CIRCLE_CORNERS : 4;
  const reach = isRound ? radius : radius * Math.SQRT2;
  return range(corners + 1).flatMap((corner) => {
    const angle = Math.PI / 4 + (2 * Math.PI * corner) / corners;
    return [x + reach * Math.cos(angle), y + reach * Math.sin(angle)];
  });
}

function strutsOf({ x, y, radius }: Section): Section[] {
  const across = Math.floor((2 * radius) / STRUT_PITCH) + 1;
  const offsets = range(across).map((index) => (index - (across - 1) / 2) * STRUT_PITCH);
  return offsets.flatMap((up) => offsets.map((on) => ({ x: x + on, y: y + up, radius: STRUT / 2, isRound: true })));
}

function partPaths(part: PlatePart, section: Section, layer: number): Path[] {
  const { name, shape, hatch = shape === "support" ? 1 : 0.1, contours = 1, core = 1, speed, power } = part;
  const drawn = (kind: Path["kind"], lines: number[][]): Path[] =>
    lines.map((points) => ({ part: name, kind, points, speed, power }));
  const angle = (layer - 1) * TURN;
  if (shape === "support") return [0, Math.PI / 2].flatMap((each) => drawn("support", hatches(section, each, hatch)));
  if (shape === "lattice") return strutsOf(section).flatMap((strut) => drawn("hatch", hatches(strut, angle, hatch)));
  const outlines = range(contours)
    .map((index) => ({ ...section, radius: section.radius - index * CONTOUR_SPACING }))
    .filter(({ radius }) => radius > 0)
    .map(outline);
  const hole = layer % core === 0 ? undefined : { ...section, radius: CORE * section.radius };
  const fill = shape === "tube" ? [] : hatches(section, angle, hatch, hole);
  return [...drawn("hatch", fill), ...drawn("contour", outlines)];
}

/** The parts with their centres: in a square grid about the plate's middle, unless they give one. */
export function placeParts(plate: readonly PlatePart[]): (PlatePart & { x: number; y: number })[] {
  const places = new Map([...new Set(plate.map(({ name }) => name))].map((name, index) => [name, index]));
  const pitch = PART_GAP + Math.max(...plate.map(({ size = DEFAULT_SIZE, top = 0 }) => Math.max(size, top)));
  const columns = Math.ceil(Math.sqrt(places.size));
  const rows = Math.ceil(places.size / columns);
  return plate.map((part) => {
    const index = places.get(part.name) ?? 0;
    const given = (axis: "x" | "y"): number | undefined =>
      part[axis] ?? plate.find((other) => other.name === part.name && other[axis] !== undefined)?.[axis];
    return {
      ...part,
      x: given("x") ?? ((index % columns) - (columns - 1) / 2) * pitch,
      y: given("y") ?? (Math.floor(index / columns) - (rows - 1) / 2) * pitch,
    };
  });
}

/** What the laser draws in one layer: part after part, with hatches that turn by 67° a layer. */
export function platePaths(plate: readonly PlatePart[], layer: number): Path[] {
  return placeParts(plate).flatMap((part) => {
    const { x, y, shape, size = DEFAULT_SIZE, top = size, layers: [first, last] = [layer, layer] } = part;
    if (!shape || layer < first || layer > last) return [];
    const width = size + ((top - size) * (layer - first)) / Math.max(1, last - first);
    return partPaths(part, { x, y, radius: width / 2, isRound: shape === "cylinder" || shape === "tube" }, layer);
  });
}

/** The paper's cube: tracks of one length, the same in every layer. */
export function cubePaths(tracks: number): Path[] {
  return range(tracks).map((track) => {
    const [x, y] = [((track % 2 === 0 ? 1 : -1) * CUBE_TRACK) / 2, (track - (tracks - 1) / 2) * CUBE_HATCH];
    return { part: CUBE, kind: "hatch", points: [-x, y, x, y] };
  });
}

export function lengthOf(points: readonly number[]): number {
  let length = 0;
  for (let at = 2; at < points.length; at += 2)
    length += Math.hypot(points[at] - points[at - 2], points[at + 1] - points[at - 1]);
  return length;
}

/** The point that lies `share` of the way along a path. */
export function pointAlong(points: readonly number[], share: number): [x: number, y: number] {
  let left = share * lengthOf(points);
  for (let at = 2; ; at += 2) {
    const [across, up] = [points[at] - points[at - 2], points[at + 1] - points[at - 1]];
    const length = Math.hypot(across, up);
    const reached = left / length || 0;
    if (left <= length || at + 2 >= points.length)
      return [points[at - 2] + reached * across, points[at - 1] + reached * up];
    left -= length;
  }
}
