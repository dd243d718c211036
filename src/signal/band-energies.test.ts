import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { expectRelativelyClose, referenceSamples, scipy } from "../../test/support/spectra.js";
import { InputError } from "../base/errors.js";
import { range } from "../base/lists.js";
import { mean, sum, variance } from "../base/statistics.js";
import { BandEnergies } from "./band-energies.js";

/** One bin's part of the variance, from the definition of the Fourier transform. */
function binEnergy(samples: Float32Array, bin: number) {
  const { length } = samples;
  const level = mean(samples);
  const part = (wave) => sum(Array.from(samples, (x, at) => (x - level) * wave((2 * Math.PI * bin * at) / length)));
  return ((2 * bin === length ? 1 : 2) * (part(Math.cos) ** 2 + part(Math.sin) ** 2)) / length ** 2;
}

describe("BandEnergies", () => {
  it.each(scipy.bands)("agrees with scipy for $window × $sensors at $rate Hz", (reference) => {
    const energies = new BandEnergies(reference).of(referenceSamples(reference.window, reference.sensors));
    expectRelativelyClose(energies, reference.energies, 1e-5);
  });

  it("follows the definition in every bin, at every length up to 200", () => {
    for (let window = 2; window <= 200; window++) {
      const samples = referenceSamples(window, 1);
      const bins = range(Math.floor(window / 2) + 1);
      const edges = [...bins.map((bin) => Math.max(bin - 0.5, 0)), window / 2];
      const energies = new BandEnergies({ rate: window, window, sensors: 1, edges }).of(samples);
      const errors = bins.map((bin) => Math.abs(energies[bin] - binEnergy(samples, bin)));
      expect(Math.max(...errors), `length ${window}`).toBeLessThan(1e-6 * variance(samples));
    }
  });

  it("gives a window the same energies in any batch", () => {
    const upTo = (max: number) => fc.integer({ min: 1, max });
    const property = fc.property(upTo(300), upTo(5), upTo(11), (window, sensors, count) => {
      const bands = new BandEnergies({ rate: 1000, window, sensors });
      const samples = referenceSamples(count * window, sensors);
      const size = window * sensors;
      const alone = range(count).flatMap((index) => [...bands.of(samples.subarray(index * size, (index + 1) * size))]);
      expect([...bands.of(samples)]).toEqual(alone);
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it("counts a tone on an edge in the band above", () => {
    const tone = new Float32Array(5000).map((_, at) => 2 * Math.sin((2 * Math.PI * 30_000 * at) / 400_000));
    const bands = new BandEnergies({ rate: 400_000, window: 5000, sensors: 1 });
    expect(bands.edges.at(-1)).toBe(150_000);
    expect(bands.of(tone)[3]).toBeCloseTo(2, 5);
  });

  it.each([[[]], [[0]], [[10, 5]], [[-1, 5]], [[0, 501]], [[0, Number.NaN]]])("refuses the edges %j", (edges) => {
    expect(() => new BandEnergies({ rate: 1000, window: 100, sensors: 1, edges })).toThrow(InputError);
  });
});
