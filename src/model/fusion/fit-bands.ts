import { groupBy, range } from "../../base/lists.js";
import { mean, median, sum } from "../../base/statistics.js";
import { addScaled, affine, difference, discriminants, dot, meanOf, Symmetric, stacked } from "../algebra.js";
import type { BandLayout } from "./band-features.js";
import type { BandFit } from "./fusion-model.js";
import type { SensorChanges } from "./sensor-changes.js";

export interface Example {
  features: Float32Array;
  grade: number;
  length: number;
  place: "start" | "inside" | "end";
}

export interface BandSetting {
  layout: BandLayout;
  changes: SensorChanges;
  /** Samples in a full window. */
  window: number;
  grades: number;
  /** The grades' numbers, or none. */
  values: readonly number[];
  /** Whether the value ignores the gains, where that is settled already. */
  ignoresGain?: boolean;
}

/** The least shrinkage towards the diagonal. Estimating it from a few windows a grade fails badly, so it has a floor. */
const LEAST_SHRINKAGE = 0.02;
/** No feature is taken to be steadier than this. */
const LEAST_DEVIATION = 0.02;
/** What each feature may gain by itself between builds. */
const WANDER = 0.04;
/**
 * The distance is taken with so much of each feature's variance added. That lets count most the broad ways in which
 * tracks differ, and in which another alloy differs more, over the many narrow ones that are only noise.
 */
const BREADTH = 1.5;
/** A layer averages the noise of about so many windows, and none of their bias. */
const AVERAGED = 25;
/** A reader ignores a change unless that raises its variance by more than this. */
const AFFORDABLE = { gain: 6, tilt: 1.5 };
/** A change that is not ignored counts with this share of its variance. A tilt is left to the steady reader to find. */
const HEEDED = { gain: 0.02, tilt: 0 };
const HEEDED_BY_LABELS = 0.1;
const LEAST_MARGIN_KEPT = 0.85;

/** Within a grade, what each feature gains with the logarithm of the length. */
function lengthSlopesOf(byGrade: readonly Example[][], layout: BandLayout): Float64Array {
  const slopes = new Float64Array(layout.width);
  // A few samples more or less say nothing.
  let squares = 0.1;
  for (const own of byGrade) {
    const centre = mean(own.map(({ length }) => layout.stretchOf(length)));
    for (const { features, length } of own) {
      addScaled(slopes, features, layout.stretchOf(length) - centre);
      squares += (layout.stretchOf(length) - centre) ** 2;
    }
  }
  return slopes.map((slope) => slope / squares);
}

/** The mean features of examples that must read the same value. */
interface Group {
  centre: Float64Array;
  value: number;
  share: number;
}

/**
 * The linear reader with the least squared error in a layer's mean, from these features only. Being linear, it reads
 * blends, mixed windows and very short ones without bias, and goes on past the end grades. Where `ignores` leaves a
 * change open, the reader ignores it if it can afford to.
 */
function fitReader(
  used: readonly number[],
  groups: readonly Group[],
  within: Symmetric,
  { changes, window, layout }: BandSetting,
  ignores: Partial<Record<keyof typeof AFFORDABLE, boolean>>,
): { weights: Float64Array; ignoresGain: boolean } {
  const middle = sum(groups.map(({ value, share }) => share * value));
  const spread = sum(groups.map(({ value, share }) => share * (value - middle) ** 2));
  const pick = (vector: Float64Array): Float64Array => Float64Array.from(used, (feature) => vector[feature]);
  const origin = groups.reduce(
    (total, { centre, share }) => addScaled(total, pick(centre), share),
    new Float64Array(used.length),
  );
  const slope = new Float64Array(used.length);
  for (const { centre, value, share } of groups) addScaled(slope, pick(centre), (share * (value - middle)) / spread);
  const error = within.of(used);
  for (const { centre, value, share } of groups)
    error.addOuter(addScaled(difference(pick(centre), origin), slope, middle - value), AVERAGED * share);

  const solve = (cost: Symmetric): Float64Array => {
    const weights = cost.cholesky().solve(slope);
    return addScaled(new Float64Array(used.length), weights, 1 / (dot(weights, slope) || 1));
  };
  // The shorter the pieces, the more of them a layer averages, and the more a bias counts beside their noise.
  const pieces = (AVERAGED * window) / layout.shortest;
  let cost = error.plus(changes.noise.of(used), pieces).plus(changes.tones.of(used), AVERAGED);
  const [ignoresGain] = (["gain", "tilt"] as const).map((kind) => {
    const own = changes[kind].of(used);
    const isIgnored =
      ignores[kind] ?? error.along(solve(cost.plus(own, pieces))) <= AFFORDABLE[kind] * error.along(solve(cost));
    cost = cost.plus(own, isIgnored ? 10 * pieces : HEEDED[kind] * AVERAGED);
    return isIgnored;
  });
  const [weights, full] = [solve(cost), new Float64Array(within.size)];
  for (const [place, feature] of used.entries()) full[feature] = weights[place];
  return { weights: full, ignoresGain };
}

/** Discriminants that ignore changes of gain and tilt, unless that blurs the grades too much. */
function fitLabels(means: readonly Float64Array[], within: Symmetric, changes: SensorChanges): number[][] {
  const [heeding, ignoring] = [HEEDED_BY_LABELS, 1].map((share) =>
    discriminants(
      means,
      within.plus(changes.noise).plus(changes.tones).plus(changes.gain, share).plus(changes.tilt, share),
    ),
  );
  // How far each grade's mean is ahead of its closest rival.
  const marginOf = (rows: number[][]): number =>
    median(
      means.map((own, grade) => {
        const scores = affine(stacked(rows), own);
        return scores[grade] - Math.max(...scores.filter((_, rival) => rival !== grade));
      }),
    );
  return marginOf(ignoring) > LEAST_MARGIN_KEPT * marginOf(heeding) ? ignoring : heeding;
}

/** `independent` is how many windows the examples are worth, as crops may overlap. */
export function fitBands(examples: readonly Example[], independent: number, setting: BandSetting): BandFit {
  const { layout, changes, grades, values } = setting;
  const { width, sensors, shortest } = layout;
  const byGrade = groupBy(examples, ({ grade }) => grade);
  const lengthSlopes = lengthSlopesOf([...byGrade.values()], layout);
  const rows = examples.map(({ features, length }) =>
    addScaled(features.slice(), lengthSlopes, -layout.stretchOf(length)),
  );
  const centre = meanOf(rows);
  const centreOf = (members: readonly number[] | undefined): Float64Array =>
    members ? difference(meanOf(members.map((row) => rows[row])), centre) : new Float64Array(width);
  const members = groupBy(rows.keys(), (row) => examples[row].grade);
  const means = range(grades).map((grade) => centreOf(members.get(grade)));
  const uncentred = means.map((own) => addScaled(own.slice(), centre, 1));
  const within = Symmetric.scatter(rows, (row) => uncentred[examples[row].grade], rows.length - grades);
  const shrinkage = Math.max(LEAST_SHRINKAGE, width / (8 * independent));
  within.addDiagonal((feature) => within.at(feature) * shrinkage + LEAST_DEVIATION ** 2);

  const harmless = changes.noise.plus(changes.tones).plus(changes.tilt);
  const usual = within.plus(harmless).plus(changes.gain);
  const anyGain = within
    .plus(harmless, 1 + BREADTH)
    .plus(changes.gain, 1000)
    .addDiagonal((feature) => BREADTH * within.at(feature) + (1 + BREADTH) * WANDER ** 2);
  const anyGrade = usual.plus(changes.gain, 10).addDiagonal(() => WANDER ** 2);
  for (const own of means) anyGrade.addOuter(own, 10 / grades);
  const gainFactor = usual
    .plus(changes.gain, 1000)
    .addDiagonal(() => WANDER ** 2)
    .cholesky();
  const gainReaders = range(sensors).map((sensor) => {
    const direction = layout.gainDirection(sensor);
    const weights = gainFactor.solve(direction);
    return addScaled(new Float64Array(width), weights, 1 / dot(weights, direction));
  });
  const bands = range(width).filter((feature) => layout.isBand(feature));
  const embedder = discriminants(
    means.map((own) => Float64Array.from(bands, (feature) => own[feature])),
    usual.of(bands),
  );

  // A track's start, inside and end must read alike at any length, as a short track has all three.
  const kindOf = ({ place, length }: Example): string => `${place} ${length > Math.SQRT2 * shortest}`;
  const groups = [...members].flatMap(([grade, own]) =>
    [...groupBy(own, (row) => kindOf(examples[row])).values()].map((some) => ({
      centre: centreOf(some),
      value: values[grade],
      share: some.length / own.length / members.size,
    })),
  );
  const sensorSets = sensors > 1 ? range(sensors).map((sensor) => layout.featuresOf(sensor)) : [];
  const readerOf = (used: number[], ignores: Parameters<typeof fitReader>[4]): ReturnType<typeof fitReader> =>
    fitReader(used, groups, within, setting, ignores);
  const joint = values.length > 0 ? readerOf(range(width), { gain: setting.ignoresGain }) : undefined;
  const readers = joint
    ? [
        joint,
        ...sensorSets.map((used) => readerOf(used, { gain: joint.ignoresGain })),
        readerOf(range(width), { gain: true, tilt: true }),
      ]
    : [];
  return {
    centre: Float32Array.from(centre),
    lengthSlopes: Float32Array.from(lengthSlopes),
    isByBlocks: true,
    means: stacked(means),
    deviations: Float32Array.from(range(width), (feature) => Math.sqrt(usual.at(feature))),
    precision: anyGrade.cholesky().inverse(),
    whitening: anyGain.cholesky().whitening(),
    discriminants: stacked(fitLabels(means, within, changes)),
    embedder: stacked(embedder),
    valueReaders: stacked(readers.map(({ weights }) => weights)),
    gainReaders: stacked(gainReaders),
    ignoresGain: joint?.ignoresGain ?? false,
  };
}
