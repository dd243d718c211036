import { clamp } from "../base/statistics.js";
import type { ErrorModel } from "./error-model.js";
import { LIMITS, PRIORS } from "./priors.js";
import { shareScore } from "./shares.js";
import type { Detector } from "./target.js";
import type { Window } from "./windows.js";

/** Huber's clipped likelihood ratio between good windows at `level`, and wrong ones as far on the other side of `neutral`. */
export function stretchDetector({ noise }: ErrorModel, level: number, neutral: number): Detector {
  const [side, curve] = [Math.sign(neutral - level), noise.at(level)];
  const score = ({ value, fullness, weight, inflation }: Window): number => {
    const deviation = curve.deviation(fullness) * Math.sqrt(inflation);
    // In twentieths, so that few decays need to be worked out.
    const gap = Math.floor(20 * Math.min(Math.abs(neutral - level) / deviation, 8)) / 20;
    const clip = Math.max(gap, LIMITS.clip);
    const decay = noise.decay(gap, (z) => clamp(z - gap, -clip, clip));
    const past = side * (value - curve.bias(fullness) - neutral) - PRIORS.shortBias * (deviation - curve.deviation(1));
    return weight * decay * clamp(past / deviation, -clip, clip);
  };
  return { name: `read too ${side > 0 ? "high" : "low"}`, seeks: "stretch", score };
}

/** Each track may end in the wrong powder, and its full windows would then hide that. A track has one tail at most. */
export function atTrackEnds({ name, score }: Detector): Detector {
  const ofTail = (window: Window): number => (window.isTail ? score(window) / window.weight : 0);
  return { name: `${name} at their ends`, seeks: "scatter", score: ofTail };
}

/**
 * The likelihood ratio of a mixture with some wrong windows on one `side`, against good ones of the same mean, for how
 * far windows lie outside `low` to `high`. It rests on skew as well as variance, as the latter is known only roughly.
 */
export function scatterDetector({ noise, spacing }: ErrorModel, [low, high]: [number, number], side: number): Detector {
  const { deviation, bias } = noise.at((low + high) / 2);
  const [wrong, wider] = [PRIORS.scattered, Math.sqrt(PRIORS.wider)];
  const score = ({ value, fullness, weight, inflation }: Window): number => {
    const [spread, read] = [deviation(fullness) * Math.sqrt(inflation), value - bias(fullness)];
    // A sharp model looks for less than a grade, which lets it find fewer tracks.
    const gap = Math.ceil(10 * Math.min(spacing / spread / wider, LIMITS.clip + 1)) / 10;
    const ofError = (error: number): number => {
      const movedBy = (shift: number): number => Math.exp(shift * (clamp(error, -9, 9) / wider - shift / 2));
      return Math.min(
        Math.log((1 - wrong) * movedBy(-wrong * gap) + wrong * movedBy((1 - wrong) * gap)),
        LIMITS.clip ** 2,
      );
    };
    const decay = Math.min(noise.decay(-gap, ofError), 1);
    // Large errors are less alike within a track than all errors are.
    return (
      (decay * ofError((side * (read - clamp(read, low, high))) / spread)) / (1 + PRIORS.trackShare * (1 / weight - 1))
    );
  };
  return { name: `here and there read too ${side > 0 ? "high" : "low"}`, seeks: "scatter", isDiffuse: true, score };
}

/** Short windows show less of another alloy, and would hide what full ones show. So each kind has a detector of its own. */
const KINDS: Record<string, (window: Window) => boolean> = {
  "here and there": ({ fullness }) => fullness === 1,
  "that are short": ({ fullness, isTail }) => fullness < 1 && !isTail,
  "at their ends": ({ isTail }) => isTail === true,
};

/** `usual` is the share of held-out windows that were unfamiliar. */
export function unfamiliarDetectors(usual: number): Detector[] {
  const ifGood = Math.min(2 * usual + PRIORS.stranger, 1 / 2);
  const detector = (where: string, ifWrong: number, weightOf: (window: Window) => number): Detector => {
    const [ofUsable, ofStrange] = [false, true].map((shows) => shareScore(shows, ifWrong, ifGood));
    return {
      name: `${where} give signals unlike those of training`,
      seeks: "unfamiliar",
      isDiffuse: where in KINDS,
      score: (window) => weightOf(window) * (window.usable ? ofUsable : ofStrange),
    };
  };
  const scattered = Object.entries(KINDS).map(([where, isOne]) =>
    detector(where, ifGood + PRIORS.scattered, (window) => (!isOne(window) ? 0 : window.isTail ? 1 : window.weight)),
  );
  return [detector("in a run", 1 - PRIORS.scattered, ({ weight }) => weight), ...scattered];
}
