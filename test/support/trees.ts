import { expect } from "vitest";

/** The rows of test/references/trees.py: `count` to train on, and then `unseen` more. */
export function referenceRows({ count, width, classes, spread = 4, unseen = 12 }) {
  let state = 1;
  const next = () => {
    state = (state * 48271) % 2147483647;
    return state;
  };
  const labels = new Int32Array(count + unseen).map((_, row) => row % classes);
  const features = new Float32Array(labels.length * width).map((_, index) => {
    const corner = ((labels[Math.floor(index / width)] * ((index % width) + 1)) % 3) - 1;
    return corner + spread * ((next() + next()) / 2147483647 - 1);
  });
  return {
    training: [features.subarray(0, count * width), width, labels.subarray(0, count), classes] as const,
    features: features.subarray(count * width),
    labels: labels.subarray(count),
  };
}

export function expectWithin(actual: ArrayLike<number>, expected: ArrayLike<number>, tolerance: number) {
  expect(actual.length).toBe(expected.length);
  expect(Math.max(...Array.from(expected, (value, index) => Math.abs(actual[index] - value)))).toBeLessThan(tolerance);
}
