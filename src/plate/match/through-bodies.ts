import { groupBy } from "../../base/lists.js";
import type { VectorBlock } from "../scan/scan.js";

/** In mm: ends that round to the same multiple of this are one point. */
const GRAIN = 1e-3;
/** No more vectors that begin at one point are looked at. */
const MOST_MEETING = 8;

function vectorsOf(block: VectorBlock): VectorBlock[] {
  const { points } = block;
  return Array.from({ length: points.length >> 2 }, (_, at) => ({
    ...block,
    points: points.subarray(4 * at, 4 * at + 4),
  }));
}

/**
 * A scan file may list each body's vectors apart, though the laser runs from one body into the next. This puts them in
 * the order of such a run: each vector is followed by the other body's that begins at its end, and each body keeps its order.
 */
export function throughBodies(
  blocks: readonly VectorBlock[],
  partOf: (body: string) => string | undefined,
): readonly VectorBlock[] {
  const mayCross = ({ part, polyline }: VectorBlock): boolean => !polyline && partOf(part) !== undefined;
  const all = blocks.flatMap((block) => (mayCross(block) ? vectorsOf(block) : block));
  const endOf = ({ part, kind, points }: VectorBlock, end: 0 | 2): string =>
    `${partOf(part)} ${kind} ${Math.round(points[end] / GRAIN)} ${Math.round(points[end + 1] / GRAIN)}`;
  const vectors = all.filter(mayCross);
  const starting = groupBy(vectors, (vector) => endOf(vector, 0));
  const [next, previous] = [new Map<VectorBlock, VectorBlock>(), new Map<VectorBlock, VectorBlock>()];
  for (const vector of vectors) {
    const onward = starting.get(endOf(vector, 2))?.slice(0, MOST_MEETING);
    const other = onward?.find((one) => one.part !== vector.part && !previous.has(one));
    if (!other) continue;
    next.set(vector, other);
    previous.set(other, vector);
  }

  const trackOf = new Map<VectorBlock, VectorBlock[]>();
  for (const first of all.filter((vector) => !previous.has(vector))) {
    const track: VectorBlock[] = [];
    for (let vector: VectorBlock | undefined = first; vector; vector = next.get(vector)) {
      track.push(vector);
      trackOf.set(vector, track);
    }
  }
  const trackWith = (vector: VectorBlock): VectorBlock[] => trackOf.get(vector) ?? [vector];

  const [ordered, begun] = [new Set<VectorBlock>(), new Set<VectorBlock>()];
  const waiting = groupBy(all.toReversed(), ({ part }) => part);
  /** A vector that the file lists before this one in its body, and whose track has no turn yet. */
  const before = ({ part }: VectorBlock): VectorBlock | undefined => {
    const left = waiting.get(part) as VectorBlock[];
    while (ordered.has(left[left.length - 1])) left.pop();
    return left.slice(-1).find((vector) => !begun.has(vector));
  };
  // The top of the stack is drawn once nothing in any of its bodies comes before it.
  const stack = all.toReversed();
  while (stack.length > 0) {
    const track = trackWith(stack[stack.length - 1]);
    for (const vector of track) begun.add(vector);
    const earlier = ordered.has(track[0]) ? undefined : track.map(before).find(Boolean);
    if (earlier) stack.push(earlier);
    else for (const vector of trackWith(stack.pop() as VectorBlock)) ordered.add(vector);
  }
  return [...ordered];
}
