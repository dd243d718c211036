import { sum } from "../base/statistics.js";
import type { Observation } from "./observation.js";
import { shareScore } from "./shares.js";
import type { Watch } from "./target.js";

/** A new build is stranger to a model than its held-out layers were. */
const STRANGER = { times: 2, plus: 0.02, most: 0.5 };
/** The share of windows that are unfamiliar in a stretch of another alloy, and what it adds where it lies scattered. */
const IF_WRONG = { run: 0.9, scattered: 0.11 };
const MOST_UNHEARD = { always: 1 / 2, share: 1 / 3, windows: 6 };

/** Short windows show less of another alloy, and would hide what full ones show. So each kind is watched by itself. */
const KINDS: Record<string, (window: Observation) => boolean> = {
  "here and there": ({ fullness }) => fullness === 1,
  "that are short": ({ fullness, isTail }) => fullness < 1 && !isTail,
  "at their ends": ({ isTail }) => isTail === true,
};

/** `usual` is the share of held-out windows that were unfamiliar. */
export function unfamiliarWatches(usual: number): Watch[] {
  const ifGood = Math.min(STRANGER.times * usual + STRANGER.plus, STRANGER.most);
  const watch = (where: string, ifWrong: number, worthOf: (window: Observation) => number): Watch => {
    const [ofUsable, ofStrange] = [false, true].map((shows) => shareScore(shows, ifWrong, ifGood));
    return {
      name: `${where} give signals unlike those of training`,
      seeks: "unfamiliar",
      isDiffuse: ifWrong < IF_WRONG.run,
      score: (window) => worthOf(window) * (window.usable ? ofUsable : ofStrange),
    };
  };
  // A track has one tail at most, so those are independent.
  const scattered = Object.entries(KINDS).map(([where, isOne]) =>
    watch(where, ifGood + IF_WRONG.scattered, (window) => (!isOne(window) ? 0 : window.isTail ? 1 : window.worth)),
  );
  return [watch("in a run", IF_WRONG.run, ({ worth }) => worth), ...scattered];
}

/** Whether so much of a layer is unfamiliar that the rest cannot speak for it, however little that surprises. */
export function isMostlyUnheard(windows: readonly Observation[]): boolean {
  const unheard = windows.filter(({ usable }) => !usable).map(({ fullness }) => fullness);
  const share = sum(unheard) / sum(windows.map(({ fullness }) => fullness));
  return share > (unheard.length >= MOST_UNHEARD.windows ? MOST_UNHEARD.share : MOST_UNHEARD.always);
}
