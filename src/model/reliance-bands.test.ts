import fc from "fast-check";
import { expect, test } from "vitest";
import { range } from "../base/lists.js";
import { Random } from "../base/random.js";
import { deviation } from "../base/statistics.js";
import { BandSplitter } from "./reliance-bands.js";

function bandsOf(signal: number[]) {
  const splitter = new BandSplitter(signal.length, 20);
  splitter.load(signal);
  return range(20).map((band) => {
    const part = new Float32Array(signal.length);
    splitter.addBand(band, part, 0, 1);
    return part;
  });
}

test("the bands add up to the signal, at any length", () => {
  const property = fc.property(fc.integer({ min: 2, max: 300 }), (length) => {
    const random = new Random(length);
    const signal = range(length).map(() => random.normal(3));
    const bands = bandsOf(signal);
    return signal.every((value, at) => Math.abs(bands.reduce((rest, part) => rest - part[at], value)) < 1e-5);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test("a tone stays in its band, and a drift in the lowest", () => {
  const spread = bandsOf(range(1000).map((at) => at / 20 + Math.sin((Math.PI * 7.5 * at) / 20))).map(deviation);
  expect(spread[7]).toBeCloseTo(Math.SQRT1_2, 1);
  expect(range(20).filter((band) => spread[band] > 0.05)).toEqual([0, 7]);
});
