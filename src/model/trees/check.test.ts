import { describe, expect, it } from "vitest";
import { checkForest } from "./check.js";

/** A tree of two splits, and a lone leaf. */
const sound = {
  width: 2,
  classes: 2,
  starts: Int32Array.of(0, 5, 6),
  left: Int32Array.of(1, 3, 0, 0, 0, 0),
  feature: Int32Array.of(0, 1, 0, 0, 0, 0),
  value: new Float32Array(6),
  gain: new Float32Array(6),
  cover: new Float32Array(6),
};

describe("checkForest", () => {
  it("accepts a sound forest", () => {
    expect(() => checkForest(sound, "cube.model")).not.toThrow();
  });

  it.each([
    ["leads back", { left: sound.left.with(1, 1) }],
    ["leads back", { left: sound.left.with(1, -1) }],
    ["out of the tree", { left: sound.left.with(1, 4) }],
    ["with several", { left: sound.left.with(2, 3) }],
    ["no parent", { left: sound.left.with(1, 0) }],
    ["a feature that does not exist", { feature: sound.feature.with(0, 2) }],
    ["a feature that does not exist", { feature: sound.feature.with(2, -1) }],
    ["not finite", { value: sound.value.with(2, Number.NaN) }],
    ["differ in length", { gain: new Float32Array(5) }],
    ["no place", { starts: Int32Array.of(0, 2 ** 30, 6) }],
    ["no place", { starts: Int32Array.of(0, 0, 6) }],
    ["whole rounds", { classes: 3 }],
    ["take 0 features", { width: 0 }],
    ["wrong type", { left: Float32Array.from(sound.left) }],
    ["missing", { cover: undefined }],
  ])("names the file and says: %s", (cause, damage) => {
    expect(() => checkForest({ ...sound, ...damage }, "cube.model")).toThrow(
      new RegExp(`^cube.model is damaged: .*${cause}`),
    );
  });
});
