import { expect, test } from "vitest";
import { range } from "../base/lists.js";
import { Random } from "../base/random.js";
import { mean } from "../base/statistics.js";
import { accuracyOf, calibrationOf } from "./metrics.js";

const outcome = (right, group, confidence = 0.9) => ({
  grade: right ? 0 : 1,
  group,
  probabilities: [confidence, 1 - confidence],
});

test("the interval covers the truth in about 95 % of trials although windows of a group are alike", () => {
  const random = new Random(1);
  const covered = range(400).map(() => {
    const outcomes = range(12).flatMap((group) => {
      const chance = random.uniform(0.6, 1);
      return range(50).map(() => outcome(random.uniform() < chance, group));
    });
    const [low, high] = accuracyOf(outcomes).interval;
    return Number(low <= 0.8 && 0.8 <= high);
  });
  expect(Math.abs(mean(covered) - 0.95)).toBeLessThan(0.03);
});

test("with all windows right, ten groups give Wilson's interval for ten trials", () => {
  expect(accuracyOf(range(500).map((window) => outcome(true, window % 10))).interval[0]).toBeCloseTo(0.7225, 4);
});

test("the calibration error weighs each bin by its windows", () => {
  const sure = range(30).map((window) => outcome(window < 15, 0, 0.9));
  const unsure = range(10).map((window) => outcome(window < 6, 0, 0.6));
  expect(calibrationOf([...sure, ...unsure]).error).toBeCloseTo(0.75 * 0.4, 6);
});
