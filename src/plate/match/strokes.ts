import type { StatedParameters } from "../parameters.js";
import type { VectorBlock } from "../scan/scan.js";
import { throughBodies } from "./through-bodies.js";

/**
 * Machines differ in where they keep the laser on: wherever one vector starts at the end of the last within a command of
 * the scan file, or also across commands, or only along a polyline, or nowhere. Some also go on from one body of a
 * part into another.
 */
export const JOININGS = ["within-commands", "across-commands", "across-bodies", "polylines", "none"] as const;
export type Joining = (typeof JOININGS)[number];
/** Ends this close, in mm, are the same point. */
const TOUCHING = 1e-4;

/** Neighbouring strokes of one part and kind, which are printed in one go and at one speed. */
export interface Section {
  part: string;
  /** With the parameters in it. */
  kind: string;
  parameters: StatedParameters;
  /** Its strokes are `first` up to but not including `end`. */
  first: number;
  end: number;
}

/** A layer's vectors as the runs that the laser draws without going off. */
export interface Strokes {
  /** x and y of each one's corners, in mm. */
  lines: number[][];
  lengths: number[];
  sections: Section[];
}

/** Stands for all the bodies of a part, where strokes run through several. */
export function wholeName(part: string): string {
  return `${part} (all bodies)`;
}

/** `partOf` gives the part of a body. */
export function strokesOf(
  blocks: readonly VectorBlock[],
  joining: Joining,
  partOf?: (body: string) => string | undefined,
): Strokes {
  const strokes: Strokes = { lines: [], lengths: [], sections: [] };
  const { lines, lengths, sections } = strokes;
  const inOrder = joining === "across-bodies" && partOf ? throughBodies(blocks, partOf) : blocks;
  for (const { parameters, polyline, points, ...block } of inOrder) {
    const whole = joining === "across-bodies" ? partOf?.(block.part) : undefined;
    const part = whole === undefined ? block.part : wholeName(whole);
    // Durations do not show a change of power from one body to the next.
    const kind = `${block.kind} ${parameters.speed}${whole === undefined ? ` ${parameters.power} ${parameters.focus}` : ""}`;
    let section = sections.at(-1);
    if (section?.part !== part || section.kind !== kind) {
      section = { part, kind, parameters, first: lines.length, end: lines.length };
      sections.push(section);
    }
    const joinsWithin = joining !== "none" && (polyline || joining !== "polylines");
    for (let at = 0; at + 4 <= points.length; at += polyline ? 2 : 4) {
      const [x0, y0, x1, y1] = [points[at], points[at + 1], points[at + 2], points[at + 3]];
      const length = Math.sqrt((x1 - x0) ** 2 + (y1 - y0) ** 2);
      const last = lines[lines.length - 1];
      const mayJoin =
        at > 0 ? joinsWithin : (joining === "across-commands" || whole !== undefined) && section.end > section.first;
      if (mayJoin && Math.abs(x0 - last[last.length - 2]) + Math.abs(y0 - last[last.length - 1]) < TOUCHING) {
        last.push(x1, y1);
        lengths[lengths.length - 1] += length;
      } else {
        section.end = lines.push([x0, y0, x1, y1]);
        lengths.push(length);
      }
    }
  }
  return strokes;
}

/** The layer from its end to its start. */
export function reversed({ lines, lengths, sections }: Strokes): Strokes {
  const flip = (section: Section): Section => ({
    ...section,
    first: lengths.length - section.end,
    end: lengths.length - section.first,
  });
  return { lines: lines.toReversed(), lengths: lengths.toReversed(), sections: sections.map(flip).reverse() };
}

/** The point that lies a share of the way along a line of this length. */
export function pointAlong(line: readonly number[], length: number, share: number): [number, number] {
  let left = share * length;
  for (let at = 0; ; at += 2) {
    const [dx, dy] = [line[at + 2] - line[at], line[at + 3] - line[at + 1]];
    const step = Math.sqrt(dx * dx + dy * dy);
    if (left <= step || at + 4 === line.length) {
      const within = step > 0 ? Math.min(left / step, 1) : 0;
      return [line[at] + within * dx, line[at + 1] + within * dy];
    }
    left -= step;
  }
}

/** Groups of parts that durations cannot tell apart: the strokes of one are, near enough, the first of another's. */
export function lookAlikes({ lengths, sections }: Strokes, tolerance: number): string[][] {
  const byPart = new Map<string, number[]>();
  for (const { part, first, end } of sections) {
    const own = byPart.get(part) ?? [];
    for (let stroke = first; stroke < end; stroke++) own.push(lengths[stroke]);
    byPart.set(part, own);
  }
  const groups: { lengths: number[]; parts: string[] }[] = [];
  for (const [part, own] of byPart) {
    const isLike = (other: readonly number[]): boolean =>
      own.every((length, at) => at >= other.length || Math.abs(length - other[at]) <= tolerance * (length + 0.1));
    const group = groups.find((candidate) => isLike(candidate.lengths));
    if (group) group.parts.push(part);
    else groups.push({ lengths: own, parts: [part] });
  }
  return groups.map(({ parts }) => parts).filter(({ length }) => length > 1);
}
