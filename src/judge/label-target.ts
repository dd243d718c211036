import { commonest, range } from "../base/lists.js";
import { argmax, sum } from "../base/statistics.js";
import { percent } from "../base/wording.js";
import type { Calibration } from "./calibration.js";
import { chanceBelow, quantileOf } from "./estimate.js";
import { Z_95 } from "./normal.js";
import { BUDGET, PRIORS } from "./priors.js";
import { clusteringOf, shareScore, smoothedShare } from "./shares.js";
import { type Asked, type Detector, type MadeUpBuild, type Target, UNCALIBRATED } from "./target.js";
import type { Window } from "./windows.js";

/** Shorter windows have more mistakes, so these are counted apart for each of four kinds, a third as long each. */
const KINDS = range(4);
const kindOf = ({ fullness }: Window): number =>
  Math.min(Math.floor(-Math.log(fullness) / Math.log(3)), KINDS.length - 1);

/** The target of a layer whose grades have no numbers: one label, or the two beside a transition. */
export function labelTarget(calibration: Calibration, { ends, wanted }: Asked): Target {
  const { grades } = calibration.model;
  const planned = ends.map(({ label }) => calibration.indexOf(label));
  const others = range(grades.length).filter((grade) => !planned.includes(grade));
  const isPlanned = ({ grade }: Window): boolean => planned.includes(grade);
  /** The held-out windows of some grades, for each kind. */
  const heldOut = (some: readonly number[]): Window[][] => {
    const all = some.flatMap((grade) => calibration.windowsOf(grade)).filter(({ usable }) => usable);
    const kinds = KINDS.map((kind) => all.filter((window) => kindOf(window) === kind));
    return kinds.map((own) => (own.length >= PRIORS.windows / 2 ? own : all));
  };
  const good = heldOut(planned);
  const wrong = others.map((other) => heldOut([other]));
  // Most of a layer's windows must surely have a planned label, and more of them than any other grade gives.
  const mistaken = wrong.map(([full]) => smoothedShare(full, isPlanned));
  const needed = Math.max(0.5, ...mistaken);
  const clustering = clusteringOf(calibration.layers, ({ grade, truth }) => grade !== truth);

  // A wrong powder gives one wrong label again and again, which chance does far less often than it gives any.
  const detectors = others.flatMap((other, index): Detector[] => {
    const shows = ({ grade }: Window): boolean => grade === other;
    const ifGood = good.map((some) => PRIORS.wider ** 2 * smoothedShare(some, shows));
    const ifWrong = wrong[index].map((some) => smoothedShare(some, shows) / PRIORS.wider);
    return (["stretch", "scatter"] as const).map((seeks) => ({
      name: `${seeks === "stretch" ? "in a run" : "here and there"} read ${grades[other].label}`,
      seeks,
      isDiffuse: seeks === "scatter",
      score: (window) => {
        const [rare, common] = [ifGood[kindOf(window)], ifWrong[kindOf(window)]];
        const share = seeks === "scatter" ? PRIORS.scattered : 1;
        return window.weight * shareScore(shows(window), rare + share * (common - rare), rare);
      },
    }));
  });
  const hardest = argmax(mistaken);
  const build: MadeUpBuild = (random) => () => (track, isWrong) => {
    for (const window of track) {
      const like = (isWrong ? wrong[hardest] : good)?.[kindOf(window)] ?? [];
      window.grade = like[random.below(like.length)]?.grade ?? planned[0];
    }
  };

  // With the variance that a share has at the limit, the decision is that of Wilson's score test.
  const read: Target["read"] = (windows) => {
    const weights = windows.map(({ weight, fullness }) => weight * Math.sqrt(fullness));
    const total = sum(weights);
    const shares = weights.map((weight) => weight / total);
    const noise = needed * (1 - needed) * ((1 - clustering) / total + clustering);
    return { value: sum(shares.filter((_, at) => isPlanned(windows[at]))), noise, build: 0, shares };
  };

  const isCalibrated = planned.every((grade) => calibration.covers(grade));
  return {
    wanted,
    planned: [smoothedShare(good[0], isPlanned), 1],
    allowed: [needed, Infinity],
    step: 1,
    bar: isCalibrated ? null : UNCALIBRATED,
    isCalibrated,
    usualUnfamiliar: calibration.usualUnfamiliar(planned),
    // The variance is that of a share of one half, which is the largest.
    stretchDeviations: Z_95,
    fault: { size: null, hardness: mistaken[hardest] ?? 0, build },
    read,
    chanceOutside: (estimate) => chanceBelow(estimate, needed),
    interval: (estimate) => [quantileOf(estimate, BUDGET.badLayerPassed), 1],
    detectors: () => detectors,
    tell: ({ value }) => `${wanted} in ${percent(value, 0)} of the windows`,
    describe: (windows) => grades[commonest(windows.map(({ grade }) => grade))].label,
  };
}
