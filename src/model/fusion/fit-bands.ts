import { groupBy, range } from "../../base/lists.js";
import { mean, median } from "../../base/statistics.js";
import { addScaled, affine, difference, discriminants, dot, meanOf, Symmetric, stacked } from "../algebra.js";
import { fitReaders, type ReaderSetting } from "../measurement/fit-readers.js";
import type { BandLayout } from "./band-features.js";
import type { BandFit } from "./fusion-model.js";
import type { SensorChanges } from "./sensor-changes.js";

export interface Example {
  features: Float32Array;
  grade: number;
  group: number;
  length: number;
  place: "start" | "inside" | "end";
}

export interface BandSetting extends ReaderSetting {
  grades: number;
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
/** In log power: no sensor that still works has changed by more. */
const ANY_SIZE = 10;
/** A change that labels do not ignore counts with this share of its variance. */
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
  return means.length === 1 || marginOf(ignoring) > LEAST_MARGIN_KEPT * marginOf(heeding) ? ignoring : heeding;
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

  const usual = within.plus(changes.noise).plus(changes.tones).plus(changes.tilt).plus(changes.gain);
  const anySensor = within.plus(changes.noise.plus(changes.tones), 1 + BREADTH).addDiagonal(() => WANDER ** 2);
  for (const direction of changes.directions) anySensor.addOuter(direction, ANY_SIZE ** 2);
  // Only values are corrected for a tilt or an offset. Beside labels, the level tells the gain far more sharply.
  const anyGain = usual.plus(changes.gain, 1000).addDiagonal(() => WANDER ** 2);
  const gainFactor = (values.length > 0 || grades === 1 ? anySensor : anyGain).cholesky();
  anySensor.addDiagonal((feature) => BREADTH * (within.at(feature) + WANDER ** 2));
  const anyGrade = usual.plus(changes.gain, 10).addDiagonal(() => WANDER ** 2);
  for (const own of means) anyGrade.addOuter(own, 10 / grades);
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

  const readerRows = examples.map(({ grade, group, place, length }, row) => ({
    features: addScaled(rows[row], centre, -1),
    grade,
    group,
    kind: `${place} ${length > Math.SQRT2 * shortest}`,
  }));
  return {
    centre: Float32Array.from(centre),
    lengthSlopes: Float32Array.from(lengthSlopes),
    isByBlocks: true,
    means: stacked(means),
    deviations: Float32Array.from(range(width), (feature) => Math.sqrt(usual.at(feature))),
    precision: anyGrade.cholesky().inverse(),
    whitening: anySensor.cholesky().whitening(),
    discriminants: stacked(fitLabels(means, within, changes)),
    embedder: stacked(embedder),
    gainReaders: stacked(gainReaders),
    ...(values.length > 0 ? fitReaders(readerRows, within, setting) : { valueReaders: new Float32Array() }),
  };
}
