import { readFileSync } from "node:fs";
import { expect } from "vitest";

export const scipy = JSON.parse(readFileSync(new URL("../references/spectra.json", import.meta.url), "utf8"));

/** The signals of test/references/spectra.py, [length, sensors]. */
export function referenceSamples(length: number, sensors: number) {
  let state = 1;
  return new Float32Array(length * sensors).map((_, index) => {
    state = (state * 48271) % 2147483647;
    return (3 + state / 2147483647 + (Math.floor(index / sensors) % 11) / 8) / 1000 ** (index % sensors);
  });
}

export function expectRelativelyClose(actual: ArrayLike<number>, expected: ArrayLike<number>, tolerance: number) {
  expect(actual.length).toBe(expected.length);
  const errors = Array.from(expected, (value, index) => Math.abs(actual[index] / value - 1));
  expect(Math.max(...errors)).toBeLessThan(tolerance);
}
