import { batches, range } from "../../../base/lists.js";
import type { Random } from "../../../base/random.js";
import { clamp, deviation, mean } from "../../../base/statistics.js";
import type { Arena } from "../../../base/wasm.js";
import { columnsOf } from "../../../network/losses/loss.js";
import { matrixProduct } from "../../../network/matrix-product.js";
import { addScaled, dot, meanOf, rowsOf, Symmetric, stacked } from "../../algebra.js";
import { type FeatureKernels, featureKernels } from "../../kernels.js";
import type { Filters } from "../fusion-model.js";

const TAPS = 9;
const THRESHOLDS = 3;
/** Features of each filter, without and with the moments of its outputs. */
const POOLED = { plain: THRESHOLDS + 2, moments: THRESHOLDS + 5 };
/** What is below this share of the usual deviation counts as none. */
const FLOOR = 1e-3;
/** Filters × samples, which bounds the time for a window. */
const WORK = 2.5e6;
const MOST_MIXED_CHANNELS = 6;

/**
 * Random convolutions at every scale, on a window of unit deviation: the other experts read its level. Each filter gives
 * the share of its outputs above each threshold and both extremes, as in MiniRocket and ROCKET (Dempster et al., 2021
 * and 2020). Then come their mean size, form factor and skew, which tell impacts from noise of the same spectrum.
 */
export class Convolutions {
  readonly width: number;
  private readonly kernels: FeatureKernels;
  private readonly numbers: Float32Array;
  private readonly pooled: Float32Array;
  private readonly stride: number;
  private readonly results: Float32Array;
  /** The signal lies in the middle, with room on both sides for its first and its last value. */
  private readonly padded: Float32Array;
  private readonly margin: number;

  constructor(
    private readonly filters: Filters,
    longest: number,
    private readonly sensors: number,
    arena: Arena,
  ) {
    this.kernels = featureKernels(arena);
    this.stride = filters.isStandardised ? POOLED.moments : POOLED.plain;
    this.width = (filters.places.length / 3) * this.stride;
    this.numbers = arena.floats(filters.numbers.length);
    this.numbers.set(filters.numbers);
    this.pooled = arena.floats(POOLED.moments);
    this.results = new Float32Array(this.width);
    this.margin = 4 * Math.max(...filters.places.filter((_, at) => at % 3 === 2)) + 4;
    this.padded = arena.floats(longest + 2 * this.margin);
  }

  /** How many times their usual deviation the sensors have. It is one number, so that their ratios still count. */
  private sizeOf(samples: Float32Array): number {
    const { sensors, filters } = this;
    const sizes = range(sensors).map(
      (sensor) => filters.mixes[sensor * sensors + sensor] * deviation(columnsOf(samples, sensors, sensor, 1)),
    );
    return FLOOR + Math.sqrt(dot(sizes, sizes) / sensors);
  }

  /** Calls `use` for each filter, while its channel at its level lies in `padded` and has `count` samples. */
  private eachFilter(samples: Float32Array, use: (filter: number, count: number, dilation: number) => void): void {
    const { padded, margin, sensors } = this;
    const { mixes, places } = this.filters;
    const start = padded.byteOffset + 4 * margin;
    const gain = this.filters.isStandardised ? 1 / this.sizeOf(samples) : 1;
    let [channel, level, count] = [-1, 0, 0];
    const pad = (): void => {
      padded.fill(padded[margin], 0, margin).fill(padded[margin + count - 1], margin + count, 2 * margin + count);
    };
    for (let filter = 0; filter < places.length / 3; filter++) {
      if (places[3 * filter] !== channel) {
        [channel, level, count] = [places[3 * filter], 0, samples.length / sensors];
        padded.fill(0);
        for (let sensor = 0; sensor < sensors; sensor++) {
          const share = gain * mixes[channel * sensors + sensor];
          // The taps add up to 0, so the level may go, which would cost precision.
          for (let at = 0; share !== 0 && at < count; at++)
            padded[margin + at] += share * (samples[at * sensors + sensor] - samples[sensor]);
        }
        pad();
      }
      for (; level < places[3 * filter + 1] && count > 1; level++) {
        count >>= 1;
        this.kernels.halve(start, count, start);
        pad();
      }
      use(filter, count, places[3 * filter + 2]);
    }
  }

  /** The next call overwrites the result. */
  measure(samples: Float32Array): Float32Array {
    const { kernels, numbers, pooled, stride, results } = this;
    const start = this.padded.byteOffset + 4 * this.margin;
    this.eachFilter(samples, (filter, count, dilation) => {
      const own = numbers.byteOffset + 4 * (TAPS + THRESHOLDS) * filter;
      kernels.poolConvolution(start, count, dilation, own, pooled.byteOffset);
      const [size, square, signedSquare] = [pooled[POOLED.plain], pooled[POOLED.plain + 1], pooled[POOLED.plain + 2]];
      for (let at = THRESHOLDS; at <= POOLED.plain; at++) pooled[at] = Math.log(pooled[at] + FLOOR);
      pooled[POOLED.plain + 1] = Math.log((Math.sqrt(square) + FLOOR) / (size + FLOOR));
      pooled[POOLED.plain + 2] = signedSquare / (square + FLOOR ** 2);
      for (let at = 0; at < stride; at++) results[stride * filter + at] = pooled[at];
    });
    return results;
  }

  /** Each filter's output at a random sample. */
  draw(samples: Float32Array, random: Random): number[] {
    const outputs: number[] = [];
    this.eachFilter(samples, (filter, count, dilation) => {
      const middle = this.margin + random.below(count);
      const taken = range(TAPS).map((tap) => this.padded[middle + (tap - 4) * dilation]);
      outputs.push(dot(taken, this.numbers, (TAPS + THRESHOLDS) * filter));
    });
    return outputs;
  }
}

/** Draws filters for windows of about `usual` samples, with thresholds among their outputs on the `examples`. */
export function drawFilters(
  examples: readonly Float32Array[],
  sensors: number,
  usual: number,
  arena: Arena,
  random: Random,
): Filters {
  const sizes = range(sensors).map(
    (sensor) => mean(examples.map((samples) => deviation(columnsOf(samples, sensors, sensor, 1)))) || 1,
  );
  // Sums and differences of sensors show how they move together.
  const pairs = range(Math.min(2 * (sensors - 1), MOST_MIXED_CHANNELS)).map((pair) =>
    sizes.map((size, sensor) => (sensor === pair >> 1 ? 1 : sensor === (pair >> 1) + 1 ? (-1) ** pair : 0) / size),
  );
  const mixes = [...range(sensors).map((own) => sizes.map((size, sensor) => Number(sensor === own) / size)), ...pairs];
  const places = range(Math.round(clamp(WORK / usual, 256, 1024)))
    .map(() => {
      const reach = Math.max((usual - 1) / (TAPS - 1), 1) ** random.uniform();
      const level = Math.max(Math.floor(Math.log2(reach)) - random.below(10), 0);
      return [random.below(mixes.length), level, Math.floor(reach / 2 ** level)];
    })
    .sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const numbers = places.map(() => {
    const taps = range(TAPS).map(() => random.normal());
    return [...taps.map((tap) => tap - mean(taps)), ...new Array<number>(THRESHOLDS).fill(0)];
  });
  const filters = {
    mixes: stacked(mixes),
    places: Int32Array.from(places.flat()),
    numbers: stacked(numbers),
    isStandardised: true,
  };
  const convolutions = new Convolutions(
    filters,
    Math.max(...examples.map(({ length }) => length)) / sensors,
    sensors,
    arena,
  );
  const outputs = examples.map((samples) => convolutions.draw(samples, random));
  for (const [filter, own] of rowsOf(filters.numbers, TAPS + THRESHOLDS).entries())
    for (const place of range(THRESHOLDS)) own[TAPS + place] = outputs[random.below(outputs.length)][filter];
  return filters;
}

/** Ridge regression on each grade's indicator. With more features than rows, it is solved between the rows. */
export class Ridge {
  private readonly centre: Float64Array;
  private readonly scales: Float64Array;
  private readonly standard: Float32Array[];
  private readonly gram: Symmetric;

  constructor(
    rows: readonly Float32Array[],
    private readonly labels: readonly number[],
    private readonly grades: number,
  ) {
    const width = rows[0].length;
    this.centre = meanOf(rows);
    const variances = new Float64Array(width);
    for (const row of rows)
      for (let at = 0; at < width; at++) variances[at] += (row[at] - this.centre[at]) ** 2 / rows.length;
    this.scales = variances.map((variance) => 1 / Math.sqrt(width * (variance + 1e-6)));
    this.standard = rows.map(() => new Float32Array(width));
    for (const [row, own] of this.standard.entries())
      for (let at = 0; at < width; at++) own[at] = (rows[row][at] - this.centre[at]) * this.scales[at];
    // A constant feature gives the intercept.
    this.gram = new Symmetric(rows.length);
    this.gram.values.fill(1);
    for (const some of batches(range(width), 128)) {
      const values = stacked(this.standard.map((row) => row.subarray(some[0], some[0] + some.length)));
      const part = { values, rows: rows.length, columns: some.length };
      addScaled(this.gram.values, matrixProduct(part, { ...part, transposed: true }), 1);
    }
  }

  /** For each grade, the weight of each of the rows `train`. */
  private solve(train: readonly number[], penalty: number): Float64Array[] {
    const factor = this.gram
      .of(train)
      .addDiagonal(() => penalty)
      .cholesky();
    return range(this.grades).map((grade) => factor.solve(train.map((row) => Number(this.labels[row] === grade))));
  }

  /** The scores of the rows `unseen`. */
  tryOn(train: readonly number[], unseen: readonly number[], penalty: number): Float32Array[] {
    const weights = this.solve(train, penalty);
    return unseen.map((row) => {
      const likeness = train.map((other) => this.gram.at(row, other));
      return Float32Array.from(weights, (own) => dot(own, likeness));
    });
  }

  /** Weights for the features as they were measured: [grades, features + 1]. */
  fit(train: readonly number[], penalty: number): Float32Array {
    const rows = this.solve(train, penalty).map((own) => {
      const total = train.reduce(
        (all, row, at) => addScaled(all, this.standard[row], own[at]),
        new Float64Array(this.scales.length),
      );
      const weights = total.map((weight, at) => weight * this.scales[at]);
      return [...weights, mean(own) * own.length - dot(weights, this.centre)];
    });
    return stacked(rows);
  }
}
