import { addToBox, type Box, emptyBox } from "../box.js";
import type { Vectors } from "./listener.js";

type Shape = Pick<Vectors, "polyline" | "points">;

/** In mm. A vector that only grazes a rectangle is not cut. */
const SLIVER = 1e-3;

const holds = ([x0, y0, x1, y1]: Box, x: number, y: number): boolean => x >= x0 && x <= x1 && y >= y0 && y <= y1;

/** Cuts vectors where they enter or leave a rectangle. The pieces keep their order, and meet end to end. */
export function clipped<Rectangle extends { box: Box }>(
  { polyline, points }: Shape,
  rectangles: readonly Rectangle[],
): { within?: Rectangle; points: Float32Array }[] {
  const around = emptyBox();
  for (let at = 0; at < points.length; at += 2) addToBox(around, points[at], points[at + 1]);
  const near = rectangles.filter(({ box }) =>
    [0, 1].every((axis) => box[axis] <= around[axis + 2] && around[axis] <= box[axis + 2]),
  );
  if (near.length === 0) return [{ points }];
  const pieces: { within?: Rectangle; points: number[] }[] = [];
  for (let at = 0; at + 4 <= points.length; at += polyline ? 2 : 4) {
    const [start, step] = [
      [points[at], points[at + 1]],
      [points[at + 2] - points[at], points[at + 3] - points[at + 1]],
    ];
    const pointAt = (share: number): [number, number] => [start[0] + share * step[0], start[1] + share * step[1]];
    const least = SLIVER / Math.hypot(...step);
    const cuts = near
      .flatMap(({ box }) => box.map((edge, side) => (edge - start[side % 2]) / step[side % 2]))
      .filter((share) => share > least && share < 1 - least)
      .sort((a, b) => a - b);
    let from = 0;
    for (const to of [...cuts, 1]) {
      if (to < 1 && to - from < least) continue;
      const [within, last] = [near.find(({ box }) => holds(box, ...pointAt((from + to) / 2))), pieces.at(-1)];
      if (!last || last.within !== within) pieces.push({ within, points: [...pointAt(from), ...pointAt(to)] });
      else if (from > 0) last.points.splice(-2, 2, ...pointAt(to));
      else last.points.push(...(polyline ? [] : start), ...pointAt(to));
      from = to;
    }
  }
  return pieces.map((piece) => ({ ...piece, points: Float32Array.from(piece.points) }));
}
