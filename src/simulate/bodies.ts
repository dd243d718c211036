// A part of two materials: its halves meet on the line of x through its middle.

import { InputError } from "../base/errors.js";
import { groupBy } from "../base/lists.js";
import { lengthOf, type Path, type PlatePart, placeParts } from "./geometry.js";

export const HALVES = ["left", "right"] as const;

/** Turns each part that has a grade `beside` its own into two bodies. */
export function withBodies(plate: readonly PlatePart[]): readonly PlatePart[] {
  if (plate.every(({ beside }) => beside === undefined)) return plate;
  return placeParts(plate).flatMap(({ beside, ...part }) => {
    if (beside === undefined) return part;
    if (part.grade === undefined || !part.shape)
      throw new InputError(`Part ${part.name} has a grade beside its own, so it needs a shape and a grade too.`);
    return HALVES.map((half, side) => ({
      ...part,
      name: `${part.name}-${half}`,
      grade: [part.grade, beside][side],
      body: { of: part.name, side },
    }));
  });
}

/** The pieces of a line on each side of `x`, in their order. Side 0 is the left. */
export function cutAt(points: readonly number[], x: number): { side: number; points: number[] }[] {
  const pieces: { side: number; points: number[] }[] = [];
  for (let at = 0; at + 4 <= points.length; at += 2) {
    const [x0, y0, x1, y1] = points.slice(at, at + 4);
    const share = (x - x0) / (x1 - x0);
    const corners = [[x0, y0], ...(share > 1e-9 && share < 1 - 1e-9 ? [[x, y0 + share * (y1 - y0)]] : []), [x1, y1]];
    for (const [index, end] of corners.slice(1).entries()) {
      const [side, last] = [Number(corners[index][0] + end[0] > 2 * x), pieces.at(-1)];
      if (last?.side === side) last.points.push(...end);
      else pieces.push({ side, points: [...corners[index], ...end] });
    }
  }
  return pieces;
}

/**
 * Both halves come with the paths of the whole shape. Each keeps its own pieces of them or, where vectors cross, the laser
 * goes on from one into the other.
 */
export function cutBetweenBodies(paths: readonly Path[], plate: readonly PlatePart[]): readonly Path[] {
  const bodies = new Map(plate.flatMap((part) => (part.body ? [[part.name, part] as const] : [])));
  if (bodies.size === 0) return paths;
  const halves = groupBy(bodies.values(), ({ body }) => body?.of);
  return paths.flatMap((path) => {
    const { body, x = 0, crossing } = bodies.get(path.part) ?? {};
    if (!body) return path;
    const pieces = cutAt(path.points, x);
    if (!crossing) return pieces.flatMap(({ side, points }) => (side === body.side ? { ...path, points } : []));
    const names = halves.get(body.of)?.map(({ name }) => name) as string[];
    return (body.side === 0 ? pieces : []).map(({ side, points }, index) => ({
      ...path,
      part: names[side],
      points,
      goesOn: index > 0,
    }));
  });
}

/** Whose powder a path melts, and in which shares of its length, where the interface is `misplaced` to the right. */
export function powdersUnder(
  { part, points }: Pick<Path, "part" | "points">,
  plate: readonly PlatePart[],
  misplaced: number,
): { part: string; share: number }[] {
  const { body, x = 0 } = (misplaced !== 0 && plate.find(({ name }) => name === part)) || {};
  if (!body) return [{ part, share: 1 }];
  const whole = lengthOf(points);
  return cutAt(points, x + misplaced).map((piece) => ({
    part: `${body.of}-${HALVES[piece.side]}`,
    share: lengthOf(piece.points) / whole,
  }));
}
