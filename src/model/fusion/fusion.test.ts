import { describe, expect, test } from "vitest";
import { range } from "../../base/lists.js";
import { Random } from "../../base/random.js";
import { argmax, deviation, mean } from "../../base/statistics.js";
import { Arena } from "../../base/wasm.js";
import { hann } from "../../signal/spectrum.js";
import { affine, difference, dot, rowsOf, Symmetric } from "../algebra.js";
import { directionsOf } from "../measurement/directions.js";
import { BandFeatures, BandLayout, mirrored } from "./band-features.js";
import { BandReader } from "./band-reader.js";
import { blended, fitWeights } from "./blend.js";
import { Convolutions, drawFilters, Ridge } from "./experts/convolutions.js";
import { fitExtraTrees, treeVotes } from "./experts/extra-trees.js";
import { FineSpectrum, fitSpectrum, spectrumLogits } from "./experts/fine-spectrum.js";
import { Quantiles } from "./experts/quantiles.js";
import { slowed } from "./experts/slowed.js";
import { fitBands } from "./fit-bands.js";
import { localValue } from "./local-value.js";
import { findMachineTones, withoutTones } from "./machine-tones.js";

const random = new Random(1);
const arena = new Arena();
const noise = (count, deviation = 1) => new Float32Array(count).map(() => random.normal(0, deviation));
const close = (values, digits = 3) => Array.from(values, (value) => expect.closeTo(value, digits));

test("Cholesky's factor solves, whitens and inverts", () => {
  const matrix = Symmetric.scatter(
    range(40).map(() => noise(7)),
    () => new Float32Array(7),
    40,
  );
  const factor = matrix.cholesky();
  const target = noise(7);
  const solution = factor.solve(target);
  expect(range(7).map((row) => dot(solution, matrix.values, 7 * row))).toEqual(close(target, 6));
  expect(rowsOf(factor.inverse(), 7).map((row) => dot(row, target))).toEqual(close(solution));
  expect(rowsOf(factor.whitening(), 7).map((row) => matrix.along(row))).toEqual(close(Array(7).fill(1)));
});

describe("band features", () => {
  const features = new BandFeatures({ shortest: 1000, longest: 2000 }, 2, arena);
  const { layout } = features;

  test("a gain moves them along its direction and nowhere else", () => {
    const samples = noise(3000).map((value) => value + 5);
    const before = features.measure(samples).slice();
    const after = features.measure(samples.map((value, at) => (at % 2 ? 3 * value : value)));
    expect(Array.from(after, (value, at) => value - before[at])).toEqual(
      close(
        layout.gainDirection(1).map((one) => one * Math.log(9)),
        2,
      ),
    );
  });

  test("they are finite for any length and for a flat window, and depend on no earlier window", () => {
    const samples = noise(2002);
    const first = features.measure(samples).slice();
    for (const other of [noise(2), noise(66), noise(4000, 1e6), new Float32Array(2400).fill(3)])
      expect(features.measure(other).every(Number.isFinite)).toBe(true);
    expect(features.measure(samples)).toEqual(first);
    expect([...mirrored(Float32Array.of(1, 2, 3), 1, 7)]).toEqual([1, 2, 3, 3, 2, 1, 1]);
  });

  test("a steady tone is found, and taken out", () => {
    const clean = range(30).map(() => noise(4000));
    const windows = clean.map((samples, phase) =>
      samples.map((value, at) => value + (at % 2) * Math.sin(phase + 0.1 * Math.PI * (at >> 1))),
    );
    const tones = findMachineTones(windows, layout, arena);
    expect(tones).toEqual([{ sensor: 1, frequency: expect.closeTo(0.05, 3) }]);
    expect(mean(withoutTones(windows[0], 2, tones).map((value, at) => (value - clean[0][at]) ** 2))).toBeLessThan(0.01);
  });
});

describe("the band model", () => {
  const layout = new BandLayout(1000, 2);
  const { width, stride } = layout;
  const values = [20, 40, 60, 80];
  // Both sensors grow louder with the value, and two other features of each follow it. One bends at the top.
  const featuresOf = (value, scatter = 0.1) => {
    const row = noise(width, scatter).map((own, at) => own + (at % stride <= layout.bands ? value / 100 : 0));
    for (const first of [0, stride]) {
      row[first + stride - 1] += value / 60;
      row[first + stride - 2] += value / 60 + (value === 80 ? 2 : 0);
    }
    return row;
  };
  const gain = new Symmetric(width).addOuter(layout.gainDirection(0), 0.09).addOuter(layout.gainDirection(1), 0.09);
  const none = new Symmetric(width);
  const directions = directionsOf(2).map(({ sensor, kind }) =>
    kind === "gain" ? layout.gainDirection(sensor) : new Float64Array(width),
  );
  const examples = range(2000).map((row) => {
    const features = featuresOf(values[row % 4]);
    for (const sensor of [0, 1]) {
      const level = random.normal(0, 0.3);
      for (let band = 0; band <= layout.bands; band++) features[sensor * stride + band] += level;
    }
    return { features, grade: row % 4, length: 1000, place: "inside" };
  });
  const fit = fitBands(examples, 2000, {
    layout,
    window: 1000,
    grades: 4,
    values,
    changes: { gain, noise: none, tones: none, tilt: none, toneBands: [], directions },
  });
  const reader = new BandReader(fit, layout, arena);
  const read = (features) => {
    reader.centre(features, 1000);
    return reader.read(1000);
  };

  test("reads every grade and blend without bias, from each sensor alone too, and past the ends", () => {
    for (const value of [0, 20, 50, 80])
      for (const reading of read(featuresOf(value, 0)).readings)
        expect(Math.abs(50 + reading - value)).toBeLessThan(1.5);
  });

  test("ignores a gain, and measures it", () => {
    const [plain, louder] = [0, 1].map((gains) =>
      read(featuresOf(40, 0).map((own, at) => own + gains * layout.gainDirection(1)[at])),
    );
    expect(louder.readings.slice(0, 3)).toEqual(close(plain.readings.slice(0, 3), 0));
    expect([louder.gains[1] - plain.gains[1], louder.distance - plain.distance]).toEqual(close([1, 0], 1));
  });

  test("mends a tone in a band, but not a change of shape", () => {
    const [tone, shape] = [5, stride - 5].map((at) => read(featuresOf(40, 0).with(at, 5)));
    expect(tone.distance).toBeLessThan(2);
    expect(shape.distance).toBeGreaterThan(500);
  });
});

describe("the fine spectrum", () => {
  test("has the magnitudes of the plain Fourier sums, and the phase between two sensors", () => {
    const source = noise(1153);
    const samples = new Float32Array(2304).map((_, at) => source[(at >> 1) + 1 - (at % 2)]);
    const row = new FineSpectrum(256, 2, [0], arena).measure(samples);
    const [first, taper] = [source.subarray(1), hann(256)];
    const faded = first.map(
      (value, at) =>
        (value - mean(first)) * Math.sin((Math.PI / 2) * Math.min((at + 0.5) / 64, (1151.5 - at) / 64, 1)) ** 2,
    );
    const magnitudes = range(17).map((segment) => {
      const own = range(256).map((at) => faded[64 * segment - 64 + at] ?? 0);
      const part = own.map((value, at) => (value - mean(own)) * taper[at]);
      return Math.hypot(
        ...[Math.cos, Math.sin].map((wave) =>
          dot(
            part,
            range(256).map((at) => wave((2 * Math.PI * 30 * at) / 256)),
          ),
        ),
      );
    });
    expect(row[30]).toBeCloseTo(2 * Math.log(mean(magnitudes)), 3);
    // The second sensor is a sample late, which is a quarter turn at a quarter of the rate.
    expect([...row.subarray(258 + 128, 258 + 130)]).toEqual(close([0, -1], 1));
  });

  test("two clusters a grade tell apart what one cannot", () => {
    const labels = range(200).map((row) => row % 2);
    const rows = labels.map((label, row) =>
      noise(2, 0.2).map((own, axis) => own + (axis === label ? (row % 4 < 2 ? 2 : -2) : 0)),
    );
    const [one, two] = [false, true].map((splits) => {
      const fit = fitSpectrum(rows, labels, { bins: 0, gain: new Float64Array(2), independence: 1, splits });
      return mean(rows.map((row, at) => Number(argmax(spectrumLogits(fit, row, 2)) === labels[at])));
    });
    expect([one < 0.8, two]).toEqual([true, 1]);
  });
});

test("the quantiles find a dip's depth and the extremes, wherever they lie", () => {
  const quantiles = new Quantiles(2000, 1);
  for (const start of [300, 1504]) {
    const features = quantiles.measure(
      new Float32Array(2000)
        .fill(10)
        .fill(7, start, start + 16)
        .with(5, 12),
    );
    expect(features).toHaveLength(quantiles.width);
    expect([features[0], features[3], features[6]]).toEqual([7, 10, 12]);
    expect(Math.max(...features.slice(-9 * 25))).toBeCloseTo(6);
  }
});

test("a slowed copy has a longer dip under the same noise", () => {
  const line = new Float32Array(100).fill(-9, 40, 60).map((value, at) => value + (at % 3) - 1);
  const copy = slowed(line, 1, 2);
  expect([copy.length, copy.filter((value) => value < -4.5).length]).toEqual([200, expect.closeTo(40, -1)]);
  expect([...copy.subarray(12, 18)]).toEqual(close(line.subarray(12, 18)));
});

test("extra trees learn a rule that no line can", () => {
  const labelOf = (row) => Number(row[0] * row[1] > 0);
  const rows = range(400).map(() => noise(4));
  const trees = fitExtraTrees(rows, rows.map(labelOf), { grades: 2, trees: 50 }, new Random(1));
  const unseen = range(200).map(() => noise(4));
  expect(mean(unseen.map((row) => Number(argmax(treeVotes(trees, row, 2)) === labelOf(row))))).toBeGreaterThan(0.88);
});

describe("convolutions", () => {
  test("are pooled as plain loops would", () => {
    const samples = noise(2 * 203);
    const filters = drawFilters([samples], 2, 203, arena, new Random(1));
    const pooled = new Convolutions(filters, 300, 2, arena).measure(samples);
    for (let filter = 0; filter < filters.places.length / 3; filter += 37) {
      const [channel, level, dilation] = filters.places.subarray(3 * filter);
      let signal = range(203).map((at) => dot(samples.subarray(2 * at, 2 * at + 2), filters.mixes, 2 * channel));
      for (const _ of range(level))
        signal = range(signal.length >> 1).map((at) => (signal[2 * at] + signal[2 * at + 1]) / 2);
      const at = (place) => signal[Math.min(Math.max(place, 0), signal.length - 1)];
      const numbers = filters.numbers.subarray(12 * filter);
      const outputs = signal.map((_, middle) =>
        dot(
          range(9).map((tap) => at(middle + (tap - 4) * dilation)),
          numbers,
        ),
      );
      for (const place of range(3)) {
        const share = mean(outputs.map((output) => Number(output > numbers[9 + place])));
        // A threshold is one of the outputs, which rounding puts on either side.
        expect(Math.abs(pooled[8 * filter + place] - share) * signal.length).toBeLessThan(1.01);
      }
      const extremes = [Math.max(0, ...outputs), -Math.min(0, ...outputs)].map((extreme) => Math.log(extreme + 1e-3));
      const [size, square] = [mean(outputs.map(Math.abs)), mean(outputs.map((output) => output ** 2))];
      const skew = mean(outputs.map((output) => output * Math.abs(output))) / square;
      expect([...pooled.subarray(8 * filter + 3, 8 * filter + 8)]).toEqual(
        close([...extremes, Math.log(size + 1e-3), Math.log(Math.sqrt(square) / size), skew], 2),
      );
    }
  });

  test("ignore a gain of all sensors but not of one, and are finite for a flat window", () => {
    const [example, samples] = [1.4, 1.5].map((power) => new Float32Array(600).map((_, at) => Math.sin(at ** power)));
    const convolutions = new Convolutions(drawFilters([example], 2, 300, arena, new Random(1)), 300, 2, arena);
    const plain = convolutions.measure(samples).slice();
    const changeBy = (gains) =>
      deviation(difference(convolutions.measure(samples.map((value, at) => gains[at % 2] * value + 7)), plain));
    expect(changeBy([3, 3])).toBeLessThan(0.002);
    expect(changeBy([1, 3])).toBeGreaterThan(0.1);
    expect(convolutions.measure(new Float32Array(600).fill(3)).every(Number.isFinite)).toBe(true);
  });

  test("the ridge gives the same between rows as on features", () => {
    const labels = range(30).map((row) => row % 3);
    const rows = labels.map((label) => noise(200).map((own, at) => 10 + own + (at % 3 === label ? 1 : 0)));
    const ridge = new Ridge(rows, labels, 3);
    expect([...affine(ridge.fit(range(30), 0.1), rows[4])]).toEqual(close(ridge.tryOn(range(30), [4], 0.1)[0]));
    expect(ridge.tryOn(range(24), [24, 25, 26], 0.1).map(argmax)).toEqual([0, 1, 2]);
  });
});

test("the blend finds each voter's true weight, and next to none for one that guesses", () => {
  const votes = range(2000).map(() => {
    const scores = [noise(3, 2), noise(3, 2)];
    const [first, second] = blended([scores[0]], [0.5], 0);
    const draw = random.uniform();
    return { scores, grade: draw < first ? 0 : draw < first + second ? 1 : 2 };
  });
  const [useful, useless] = fitWeights(votes, [1, 1]).weights;
  expect(useful).toBeCloseTo(0.5, 1);
  expect(useless).toBeLessThan(0.1);
});

test("a few windows make the blend surer, but leave each voter a say", () => {
  const votes = range(30).map(() => ({ grade: 0, scores: [Float32Array.of(1, 0), Float32Array.of(0, 0)] }));
  const [right, silent] = fitWeights(votes, [1, 1]).weights;
  expect(right).toBeGreaterThan(2);
  expect(right / silent).toBeLessThan(2);
});

test("the local value follows the log-odds between neighbours", () => {
  const logitsAt = (value) => [10, 20, 40].map((grade) => -((value - grade) ** 2));
  const centres = [10, 20, 40].map(logitsAt);
  expect(
    [
      [13, 0],
      [27, 1],
      [45, 2],
    ].map(([value, best]) => localValue(logitsAt(value), centres, best, [10, 20, 40])),
  ).toEqual(close([13, 27, 45]));
});
