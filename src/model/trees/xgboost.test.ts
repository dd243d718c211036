import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { scratchFolder } from "../../../test/support/environment.js";
import { python, pythonHas } from "../../../test/support/python.js";
import { expectWithin, referenceRows } from "../../../test/support/trees.js";
import { fitTrees } from "./fit.js";
import { featureImportance } from "./forest.js";
import { forestProbabilities } from "./probabilities.js";
import { xgboostJson } from "./xgboost.js";

const hasXgboost = pythonHas("xgboost", "sklearn");
const LOAD_AND_PREDICT = `
import json, sys, numpy, xgboost
model = xgboost.XGBClassifier()
model.load_model(sys.argv[1])
rows = numpy.float32(json.load(sys.stdin)).reshape(-1, model.n_features_in_)
print(json.dumps([model.predict_proba(rows).ravel().tolist(), model.feature_importances_.tolist()]))`;

describe("xgboostJson", () => {
  const folder = scratchFolder();

  it("writes whole floats with a point, every bit of a threshold, and -1 for a leaf's children", async () => {
    const features = Float32Array.of(0, 0, 0, 2, 2, 2, 2.0000002, 2.0000002, 2.0000002);
    const forest = await fitTrees(features, 1, Int32Array.of(0, 0, 0, 1, 1, 1, 2, 2, 2), 3, { rounds: 1 });
    const text = xgboostJson(forest);
    expect(text).toContain('"split_conditions":[2.00000000e+0,');
    const { trees, tree_info } = JSON.parse(text).learner.gradient_booster.model;
    expect(tree_info).toEqual([0, 1, 2]);
    expect(trees[2]).toMatchObject({ left_children: [1, -1, -1], right_children: [2, -1, -1] });
    expect(Math.fround(trees[2].split_conditions[0])).toBe(features[8]);
  });

  it.skipIf(!hasXgboost).each([2, 5])("gives our probabilities in XGBoost for %d classes", async (classes) => {
    const { training } = referenceRows({ count: 600, width: 7, classes });
    const forest = await fitTrees(...training);
    const path = join(folder, `${classes}.json`);
    writeFileSync(path, xgboostJson(forest));
    // The training rows lie exactly on the thresholds.
    const input = JSON.stringify([...training[0]]);
    const output = execFileSync(python, ["-c", LOAD_AND_PREDICT, path], { input, encoding: "utf8" });
    const [probabilities, importance] = JSON.parse(output);
    expectWithin(probabilities, forestProbabilities(forest, training[0]), 1e-5);
    expectWithin(importance, featureImportance(forest), 1e-5);
  });
});
