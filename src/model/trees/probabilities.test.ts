import { describe, expect, it } from "vitest";
import { expectWithin, referenceRows } from "../../../test/support/trees.js";
import { range } from "../../base/lists.js";
import { softmax } from "../../base/statistics.js";
import { fitTrees } from "./fit.js";
import type { Forest } from "./forest.js";
import { forestProbabilities } from "./probabilities.js";

function plainWalk({ classes, starts, left, feature, value }: Forest, row: Float32Array) {
  const scores = range(classes).fill(0);
  for (const [tree, root] of starts.subarray(0, -1).entries()) {
    let node = root;
    while (left[node] > 0) node = root + left[node] + (row[feature[node]] < value[node] ? 0 : 1);
    scores[tree % classes] += value[node];
  }
  return softmax(scores);
}

describe("forestProbabilities", () => {
  it.each([0.5, 4])("follows a plain walk, in a batch and row by row alike, at a spread of %d", async (spread) => {
    const { training } = referenceRows({ count: 301, width: 5, classes: 3, spread });
    const forest = await fitTrees(...training, { rounds: 31, depth: 9 });
    // The training rows lie exactly on the thresholds.
    const features = training[0].with(0, Number.NaN).with(6, Number.NEGATIVE_INFINITY);
    const rows = range(301).map((row) => features.subarray(5 * row, 5 * row + 5));
    const batch = forestProbabilities(forest, features);
    const expected = rows.flatMap((row) => plainWalk(forest, row));
    expectWithin(batch, expected, 1e-5);
    expect(rows.flatMap((row) => [...forestProbabilities(forest, row)])).toEqual([...batch]);
    expect(forestProbabilities(forest, new Float32Array(0))).toHaveLength(0);
    expect(() => forestProbabilities(forest, new Float32Array(7))).toThrow("rows of 5");
  });
});
