import type { VectorBlock } from "../plate/scan/scan.js";
import type { Path, PlatePart } from "./geometry.js";
import { NOMINAL, usualSet } from "./laser.js";

/** In an `.ilt`, "st" opens the names of supports, and those of contours end in "k" or "kv". */
function kindOf({ kind }: VectorBlock): Path["kind"] {
  if (/^st|support/.test(kind)) return "support";
  return /(contours?|borders?|k|kv)$/.test(kind) ? "contour" : "hatch";
}

/** The laser stays on from one hatch to the next where they meet, which is how some files store contours. */
function joinHatches(points: Float32Array): number[][] {
  const lines: number[][] = [];
  for (let at = 0; at < points.length; at += 4) {
    const meets = at > 0 && points[at] === points[at - 2] && points[at + 1] === points[at - 1];
    if (meets) lines[lines.length - 1].push(points[at + 2], points[at + 3]);
    else lines.push([...points.subarray(at, at + 4)]);
  }
  return lines;
}

/** What the laser draws for one layer of a scan file. `plate` may give its parts another speed or power. */
export function scanPaths(blocks: readonly VectorBlock[], plate: readonly PlatePart[] = []): Path[] {
  return blocks.flatMap((block) => {
    const kind = kindOf(block);
    const { speed: statedSpeed = usualSet(kind).speed, power: watts = usualSet(kind).power } = block.parameters;
    const { speed = statedSpeed, power = watts / NOMINAL.power } = plate.find(({ name }) => name === block.part) ?? {};
    const lines = block.polyline ? [[...block.points]] : joinHatches(block.points);
    return lines
      .filter(({ length }) => length >= 4)
      .map((points) => ({ part: block.part, kind, points, speed, power }));
  });
}
