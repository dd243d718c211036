import { range } from "../base/lists.js";
import { Random } from "../base/random.js";
import { sum } from "../base/statistics.js";
import type { Detectable } from "../verdict/verdict.js";
import type { Budget } from "./budget.js";
import { type Estimate, noiseOf } from "./error-model.js";
import { capped, LASTING_LAYERS, stretchEvidence } from "./lasting.js";
import type { Observation } from "./observation.js";
import { LARGEST_POOL } from "./pooling.js";
import { heightByChance, StretchFinder } from "./stretch.js";
import type { Target, Trial } from "./target.js";

/** The trial of this rank lies above 90 % of all with a confidence of 95 % (a binomial bound). Those of one layer are cheap. */
const TRIALS = { oneLayer: { count: 600, rank: 553 }, lasting: { count: 200, rank: 188 } };
/** So many deviations more, a test finds 19 faults in 20. */
const POWER = 1.65;
/** No trial is followed for more windows. */
const MOST_STEPS = 2000;

/** In full windows. Infinite where a fault is not found. */
interface Sizes {
  oneLayer: number;
  lasting: number;
}

/** Lets a fault grow from one window on in each of `trials`, until `isFound` by their stretches. Gives its size. */
function growUntil(
  trials: readonly Trial[],
  windows: readonly Observation[],
  start: number,
  isFound: (heights: number[]) => boolean,
): number {
  const finders = trials.map(() => new StretchFinder());
  let size = 0;
  for (let step = 0; step < Math.min(3 * windows.length + 20, MOST_STEPS); step++) {
    const window = windows[(start + step) % windows.length];
    size += window.fullness;
    for (const [layer, { watch, spoil }] of trials.entries()) finders[layer].add(watch.score(spoil(window)));
    // A fault does not begin where a window does.
    if (isFound(finders.map(({ highest }) => highest.height))) return size + window.fullness / 2;
  }
  return Infinity;
}

/** Tries the watches on faults that are made up from the model's held-out errors, in a layer of these windows. */
function simulate(
  target: Target,
  windows: readonly Observation[],
  doubt: number,
  budget: Budget,
  layers: number,
): Sizes {
  const [byChance, limit] = [heightByChance(windows.length), budget.doubt.surprise];
  const inOne = (heights: number[]): boolean => heights.some((height) => height - byChance >= limit);
  const inAll = (heights: number[]): boolean =>
    inOne(heights) || sum(heights.map((height) => capped(stretchEvidence(height - byChance), limit))) >= limit;
  const worst = (kind: keyof Sizes, count: number, isFound: typeof inOne): number =>
    Math.max(
      ...target.trials.map((trialsOf) => {
        const random = new Random(count);
        const sizes = range(TRIALS[kind].count).map(() => {
          let start = random.below(windows.length);
          // A fault begins anywhere in the laser time, so more often in a long window.
          while (random.uniform() > windows[start].fullness) start = random.below(windows.length);
          return growUntil(trialsOf(random, count, doubt), windows, start, isFound);
        });
        return Float64Array.from(sizes).sort()[TRIALS[kind].rank - 1];
      }),
    );
  return { oneLayer: worst("oneLayer", 1, inOne), lasting: worst("lasting", layers, inAll) };
}

/** Finds the detection limit of layers. Those that are alike in plan, size and tracks share one simulation. */
export class DetectionLimits {
  private readonly known = new Map<string, Sizes>();

  constructor(private readonly windowSeconds: number) {}

  /** `windows` are the layer's usable ones, and `estimate` is what they read. */
  of(target: Target, windows: readonly Observation[], estimate: Estimate, laser: number, budget: Budget): Detectable {
    const { planned, allowed, step, faultSize } = target;
    const layers = Math.min(LASTING_LAYERS, budget.layers);
    const sizes = [windows.length, sum(windows.map((one) => one.fullness)), sum(windows.map((one) => one.worth))];
    const kind = [
      faultSize === null ? target.wanted : planned.map((end) => Math.round((2 * end) / step)),
      allowed.map((limit, end) => (limit - planned[end]).toPrecision(2)),
      [...sizes, Math.exp(budget.doubt.surprise)].map((size) => Math.round(2 * Math.log2(size))),
      layers,
    ].join();
    const found = this.known.get(kind) ?? simulate(target, windows, Math.sqrt(estimate.windowVariance), budget, layers);
    this.known.set(kind, found);

    // A fault that fills whole layers moves their mean as well. So many of them it takes for that to show.
    const distance = faultSize ?? Math.min(2 * (planned[0] - allowed[0]), planned[0]);
    const clearance = Math.max(distance - (2 + POWER) * target.buildDeviation, step / 4);
    const needed = Math.max(1, noiseOf(estimate) * ((budget.doubt.deviations + POWER) / clearance) ** 2);
    const oneLayer = Math.min(found.oneLayer * this.windowSeconds, needed * laser);
    const lasting = Math.min(found.lasting * this.windowSeconds, oneLayer);
    if (lasting <= laser) return { size: faultSize, oneLayer, lasting, layers };
    const pool = Math.min(2 ** Math.ceil(Math.log2(needed)), LARGEST_POOL);
    return { size: faultSize, oneLayer, lasting: laser, layers: Math.max(layers, pool) };
  }
}
