import { describe, expect, it } from "vitest";
import { expectRelativelyClose, referenceSamples, scipy } from "../../test/support/spectra.js";
import { Random } from "../base/random.js";
import { Arena } from "../base/wasm.js";
import { Welch } from "./spectrum.js";

describe("Welch", () => {
  it.each(scipy.welch)("agrees with scipy for segments of $segment in $length × $sensors", (reference) => {
    const { segment, length, sensors, every, power } = reference;
    const spectrum = new Welch(segment, sensors).power(referenceSamples(length, sensors));
    const kept = spectrum.filter((_, index) => index % every === 0);
    expectRelativelyClose(kept, power, 1e-4);
  });

  it("depends on no earlier window, nor on where the samples lie or who shares the arena", () => {
    const samples = referenceSamples(4000, 3);
    const arena = new Arena();
    const [welch, neighbour] = [new Welch(64, 3, arena), new Welch(128, 3, arena)];
    for (const length of [64, 3000, 95, 96, 3999, 700]) {
      const window = samples.subarray(3, 3 + 3 * length);
      const spectrum = welch.power(window);
      neighbour.logPower(samples);
      expect(spectrum).toEqual(new Welch(64, 3).power(window.slice()));
    }
  });

  it("keeps its precision under a high level", () => {
    const random = new Random(1);
    const noise = new Float32Array(2000).map(() => random.below(64));
    const raised = noise.map((value) => value + 2 ** 23);
    expectRelativelyClose(new Welch(256, 1).power(raised), new Welch(256, 1).power(noise), 1e-5);
  });

  it("takes logarithms across the range of floats", () => {
    const welch = new Welch(128, 2);
    for (const gain of [1e-9, 1, 1e14]) {
      const samples = referenceSamples(1000, 2).map((value) => gain * value);
      const expected = Array.from(welch.power(samples), Math.log);
      const errors = welch.logPower(samples).map((value, bin) => Math.abs(value - expected[bin]));
      expect(Math.max(...errors)).toBeLessThan(1e-5);
    }
  });

  it("gives the floor for a flat sensor", () => {
    for (const value of new Welch(16, 1).logPower(new Float32Array(50).fill(0.1), 1e-12)) {
      expect(value).toBeCloseTo(Math.log(1e-12), 5);
    }
  });

  it.each([Number.NaN, Number.POSITIVE_INFINITY])("lets %d spoil its own sensor and window only", (bad) => {
    const welch = new Welch(32, 2);
    const samples = referenceSamples(200, 2);
    const clean = welch.logPower(samples).slice();
    const spoilt = welch.logPower(samples.with(100, bad));
    expect(spoilt.subarray(0, welch.bins).every(Number.isNaN)).toBe(true);
    expect(spoilt.slice(welch.bins)).toEqual(clean.slice(welch.bins));
    expect(welch.logPower(samples)).toEqual(clean);
  });

  it("refuses a window shorter than a segment", () => {
    expect(() => new Welch(64, 2).power(new Float32Array(126))).toThrow("64 or more, not 63");
  });
});
