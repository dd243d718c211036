import { addToBox, type Box, emptyBox } from "./box.js";

/** Where a window was melted, in mm: its middle, and the step from its start to its end, or 0 if it bends. */
export interface Place {
  x: number;
  y: number;
  dx: number;
  dy: number;
}

/** In mm, from the middle of the chord. */
const STRAIGHT = 0.15;

export function middleOf(path: readonly number[]): [number, number] {
  return [path[path.length / 2 - 1], path[path.length / 2]];
}

/** The point that a path has reached after this share of its time. */
export function pointOn(path: readonly number[], share: number): [number, number] {
  const steps = path.length / 2 - 1;
  const step = Math.min(Math.floor(share * steps), steps - 1);
  const [at, within] = [2 * step, share * steps - step];
  return [path[at] + within * (path[at + 2] - path[at]), path[at + 1] + within * (path[at + 3] - path[at + 1])];
}

export function pathBetween(path: readonly number[], from: number, to: number): number[] {
  return [from, (from + to) / 2, to].flatMap((share) => pointOn(path, share));
}

/** To a hundredth of a millimetre, which is finer than any melt pool. */
export function placeOf(path: readonly number[]): Place {
  const steps = [path[path.length - 2] - path[0], path[path.length - 1] - path[1]];
  const middle = middleOf(path);
  const isStraight = middle.every((at, axis) => Math.abs(path[axis] + steps[axis] / 2 - at) < STRAIGHT);
  const [x, y, dx, dy] = [...middle, ...(isStraight ? steps : [0, 0])].map((length) => Math.round(100 * length) / 100);
  return { x, y, dx, dy };
}

/** From the window's start to its end, as x0, y0, x1, y1. */
export function lineOf({ x, y, dx, dy }: Place): [number, number, number, number] {
  return [x - dx / 2, y - dy / 2, x + dx / 2, y + dy / 2];
}

/** " (x 3.1 to 5.0 mm, y 2.0 to 4.1 mm)", or nothing where the windows have no places. */
export function whereabouts(windows: readonly Partial<Place>[]): string {
  const box = emptyBox();
  for (const window of windows.filter((own) => own.x !== undefined)) {
    const [x0, y0, x1, y1] = lineOf(window as Place);
    addToBox(box, x0, y0);
    addToBox(box, x1, y1);
  }
  return box[0] > box[2] ? "" : ` (${boxInWords(box)})`;
}

export function boxInWords(box: Box): string {
  const [x0, y0, x1, y1] = box.map((edge) => (Math.round(10 * edge) / 10 + 0).toFixed(1));
  return `x ${x0} to ${x1} mm, y ${y0} to ${y1} mm`;
}

/** The `whereabouts` that a reason gives. A record keeps them nowhere else. */
export function boxIn(reason: string): Box | null {
  const [x0, x1, y0, y1] = /\(x (\S+) to (\S+) mm, y (\S+) to (\S+) mm\)/.exec(reason)?.slice(1).map(Number) ?? [];
  return x0 === undefined ? null : [x0, y0, x1, y1];
}
