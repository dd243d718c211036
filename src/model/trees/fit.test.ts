import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { expectWithin, referenceRows } from "../../../test/support/trees.js";
import { InputError } from "../../base/errors.js";
import { range } from "../../base/lists.js";
import { argmax, mean } from "../../base/statistics.js";
import { checkForest } from "./check.js";
import { fitTrees } from "./fit.js";
import { featureImportance } from "./forest.js";
import { forestProbabilities } from "./probabilities.js";

const xgboost = JSON.parse(readFileSync(new URL("../../../test/references/trees.json", import.meta.url), "utf8"));

function accuracy(forest, features: Float32Array, labels: Int32Array) {
  const probabilities = forestProbabilities(forest, features);
  const predicted = (row: number) => argmax(probabilities.subarray(row * forest.classes, (row + 1) * forest.classes));
  return mean(labels.map((label, row) => +(predicted(row) === label)));
}

describe("fitTrees", () => {
  it.each(xgboost.exact)("grows XGBoost's trees on $count × $width in $classes classes", async (reference) => {
    const { training, features } = referenceRows(reference);
    const forest = await fitTrees(...training, reference.options);
    expectWithin(forestProbabilities(forest, features), reference.probabilities, 1e-4);
    expectWithin(featureImportance(forest), reference.importance, 1e-4);
  });

  it.each(xgboost.accuracy)("is within a point of XGBoost on $count × $width", async (reference) => {
    const { training, features, labels } = referenceRows({ ...reference, unseen: 10_000 });
    expect(Math.abs(accuracy(await fitTrees(...training), features, labels) - reference.accuracy)).toBeLessThan(0.01);
  });

  it("gives the same forest on one thread and on two", async () => {
    const { training } = referenceRows({ count: 8001, width: 18, classes: 4 });
    expect(await fitTrees(...training, { threads: 2 })).toStrictEqual(await fitTrees(...training, { threads: 1 }));
  });

  it("gives a sound forest and probabilities for any finite rows, even with no penalty", async () => {
    const value = fc.oneof(fc.float({ noNaN: true, noDefaultInfinity: true }), fc.constantFrom(0, -0, 1));
    const rows = fc.array(fc.tuple(fc.nat(2), value, value), { minLength: 1, maxLength: 60, size: "max" });
    const property = fc.asyncProperty(rows, fc.nat(1), fc.constantFrom(2, 7, 256), async (table, penalty, bins) => {
      const features = Float32Array.from(table.flatMap((row) => row.slice(1)));
      const labels = Int32Array.from(table, (row) => row[0]);
      const forest = await fitTrees(features, 2, labels, 3, {
        lambda: penalty,
        minChildWeight: penalty,
        bins,
        gamma: 0,
      });
      checkForest(forest, "model");
      expect(mean(forestProbabilities(forest, features))).toBeCloseTo(1 / 3, 5);
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it("keeps bins for the rare values of a feature that is mostly zero", async () => {
    const features = Float32Array.from(range(20_000), (row) => Math.max(row - 19_600, 0));
    const labels = Int32Array.from(features, (value) => Math.floor(value / 50) % 2);
    expect(accuracy(await fitTrees(features, 1, labels, 2), features, labels)).toBeGreaterThan(0.999);
  });

  it("predicts the shares of the classes where no feature varies", async () => {
    const labels = Int32Array.from(range(400), (row) => +(row % 4 === 0));
    const forest = await fitTrees(new Float32Array(400), 1, labels, 2);
    expectWithin(forestProbabilities(forest, Float32Array.of(5)), [0.75, 0.25], 1e-4);
    expect([...featureImportance(forest)]).toEqual([0]);
  });

  it("stops when it is told to", async () => {
    const stop = new AbortController();
    const done: number[] = [];
    const onProgress = (progress) => done.push(progress.done) === 3 && stop.abort();
    const { training } = referenceRows({ count: 8000, width: 16, classes: 3 });
    await expect(fitTrees(...training, { signal: stop.signal, onProgress })).rejects.toThrow("aborted");
    expect(done).toEqual([1, 2, 3]);
  });

  it("refuses rows that it cannot fit", async () => {
    const labels = Int32Array.of(0, 1);
    await expect(fitTrees(Float32Array.of(0, Number.NaN), 1, labels, 2)).rejects.toThrow("Feature 0 of row 1 is NaN");
    await expect(fitTrees(new Float32Array(3), 1, labels, 2)).rejects.toThrow("do not make 2 rows");
    await expect(fitTrees(new Float32Array(2), 1, Int32Array.of(0, 2), 2)).rejects.toThrow("has the label 2");
    await expect(fitTrees(new Float32Array(2), 1, new Int32Array(2), 1)).rejects.toThrow("two classes or more");
  });

  it.each([{ rounds: 0 }, { depth: 2.5 }, { bins: 257 }, { rate: Number.NaN }, { lambda: -1 }])(
    "refuses %o",
    async (options) => {
      await expect(fitTrees(Float32Array.of(0, 1), 1, Int32Array.of(0, 1), 2, options)).rejects.toThrow(InputError);
    },
  );
});
