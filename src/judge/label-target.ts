import { commonest, range } from "../base/lists.js";
import type { Random } from "../base/random.js";
import { sum } from "../base/statistics.js";
import { percent } from "../base/wording.js";
import type { Calibration } from "./calibration.js";
import { type Estimate, noiseOf } from "./error-model.js";
import type { Observation } from "./observation.js";
import { shareInterval, shareScore, smoothedShare } from "./shares.js";
import { type Asked, type Target, UNCALIBRATED, type Watch } from "./target.js";

/** A new build has more wrong labels than the held-out layers had. */
const MORE_MISTAKES = 1.25;
/** The share of windows that are wrong in a layer whose wrong ones lie scattered. */
const SCATTERED = 0.25;
/** Shorter windows have more mistakes, so these are counted apart for each of so many kinds, a third as long each. */
const KINDS = 4;

const kindOf = ({ fullness }: Observation): number =>
  Math.min(Math.floor(-Math.log(fullness) / Math.log(3)), KINDS - 1);

/** The target of a layer whose grades have no numbers: one label, or the two beside a transition. */
export function labelTarget(calibration: Calibration, { ends, wanted }: Asked): Target {
  const planned = ends.map(({ label }) => calibration.indexOf(label));
  const others = range(calibration.grades.length).filter((grade) => !planned.includes(grade));
  const isPlanned = ({ grade }: Observation): boolean => planned.includes(grade);
  const labelOf = (grade: number): string => calibration.grades[grade].label;
  /** The held-out windows of some grades, for each kind. */
  const heldOut = (grades: readonly number[]): Observation[][] => {
    const all = grades.flatMap((grade) => calibration.windowsOf(grade)).filter(({ usable }) => usable);
    const kinds = range(KINDS).map((kind) => all.filter((window) => kindOf(window) === kind));
    return kinds.map((own) => (own.length >= 10 ? own : all));
  };
  const good = heldOut(planned);
  const wrong = others.map((other) => heldOut([other]));
  const usual = smoothedShare(good[0], isPlanned);
  // Most of a layer's windows must surely have a planned label, and more of them than any other grade gives.
  const needed = Math.max(0.5, ...wrong.map(([full]) => smoothedShare(full, isPlanned)));
  const spread = Math.max(usual * (1 - usual), 0.1);

  // A wrong powder gives one wrong label again and again, which chance does far less often than it gives any.
  const watchesOf = (other: number, index: number): Watch[] => {
    const shows = ({ grade }: Observation): boolean => grade === other;
    const ifGood = good.map((some) => MORE_MISTAKES * smoothedShare(some, shows));
    const ifWrong = wrong[index].map((some) => Math.min(smoothedShare(some, shows), 0.95));
    return (["stretch", "scatter"] as const).map((seeks) => ({
      name: `${seeks === "stretch" ? "in a run" : "here and there"} read ${labelOf(other)}`,
      seeks,
      isDiffuse: seeks === "scatter",
      score: (window) => {
        const [rare, common] = [ifGood[kindOf(window)], ifWrong[kindOf(window)]];
        return (
          window.worth * shareScore(shows(window), rare + (seeks === "scatter" ? SCATTERED : 1) * (common - rare), rare)
        );
      },
    }));
  };
  const watches = others.map(watchesOf);
  const trialsOf = (some: Observation[][], index: number) => (random: Random, layers: number) => {
    const spoil = (window: Observation): Observation => {
      const like = some[kindOf(window)];
      return { ...window, grade: like[random.below(like.length)]?.grade ?? planned[0] };
    };
    return range(layers).map(() => ({ watch: watches[index][0], spoil }));
  };

  function measure(windows: readonly Observation[]): Estimate {
    const weightOf = (some: readonly Observation[]): number => sum(some.map((one) => one.worth * one.fullness ** 0.5));
    const weight = weightOf(windows);
    return {
      value: weightOf(windows.filter(isPlanned)) / weight,
      windowVariance: (spread * (1 - calibration.errorClustering)) / weight,
      layerVariance: spread * calibration.errorClustering,
      unchecked: 0,
      windows: windows.length,
    };
  }

  const isCalibrated = planned.every((grade) => calibration.covers(grade));
  return {
    wanted,
    planned: [usual, 1],
    allowed: [needed, Infinity],
    step: 1,
    buildDeviation: 0,
    steadyDeviation: 0,
    bar: isCalibrated ? null : UNCALIBRATED,
    isCalibrated,
    usualUnfamiliar: calibration.usualUnfamiliar(planned),
    faultSize: null,
    trials: wrong.map(trialsOf),
    measure,
    interval: (estimate) => shareInterval(estimate.value, spread / noiseOf(estimate)),
    watches: () => watches.flat(),
    tell: ({ value }) => `${wanted} in ${percent(value, 0)} of the windows`,
    describe: (windows) => labelOf(commonest(windows.map(({ grade }) => grade))),
  };
}
