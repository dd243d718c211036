import { expect, it } from "vitest";
import { range } from "../../base/lists.js";
import { Random } from "../../base/random.js";
import { strokesOf } from "./strokes.js";

const partOf = (body: string) => (body === "pin" ? undefined : "joint");
const block = (part: string, points: number[]) => ({
  part,
  kind: "hatch",
  polyline: false,
  parameters: { speed: 600 },
  points: Float32Array.from(points),
});

it("draws tracks through bodies in one order, whether the file lists their pieces by track or by body", () => {
  const random = new Random(1);
  for (const _ of range(50)) {
    // A slanted hatch begins in one outer body and ends in the other.
    const bodies = random.uniform() < 0.5 ? ["a", "b", "c"] : ["c", "b", "a"];
    const spans = [[0], [0, 1], [0, 1, 2], [1, 2], [2]].flatMap((span) =>
      range(1 + Math.floor(3 * random.uniform())).map(() => span),
    );
    const tracks = spans.map((span, y) =>
      (y % 2 === 0 ? span : span.toReversed()).map((x) =>
        block(bodies[x], y % 2 === 0 ? [x, y, x + 1, y] : [x + 1, y, x, y]),
      ),
    );
    const pin = block("pin", [9, 0, 9, 2]);
    const byBody = ["a", "b", "c"].map((body) =>
      block(
        body,
        tracks.flat().flatMap(({ part, points }) => (part === body ? [...points] : [])),
      ),
    );
    for (const blocks of [tracks.flat(), byBody]) {
      const { lengths, lines } = strokesOf([...blocks, pin], "across-bodies", partOf);
      expect(lengths).toEqual([...spans.map(({ length }) => length), 2]);
      expect(lines.map((line) => line[1])).toEqual([...spans.keys(), 0]);
    }
  }
});
