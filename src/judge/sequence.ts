import { clamp, mean } from "../base/statistics.js";
import type { Misfit } from "../model/measurement/evidence.js";
import { layerRange } from "../plate/plan.js";
import type { JudgedLayer, PartObservation } from "../verdict/observation.js";
import type { BodyMean } from "../verdict/qualification.js";
import type { Doubt, LayerResult } from "../verdict/verdict.js";
import type { Budget } from "./budget.js";
import { decisionOn, excess, inconclusive, isAstray, ownDecision, type Ruling, verdictOn } from "./decide.js";
import { type Estimate, pooled as pooledEstimate } from "./estimate.js";
import { LastingSearch } from "./lasting.js";
import { isForeign, wideningOf } from "./misfit.js";
import { Z_95 } from "./normal.js";
import { areComparable, differ, type EstimatedLayer, isSettled, type Pool, poolAround, poolOf } from "./pooling.js";
import { BUDGET, LIMITS, REACH } from "./priors.js";
import { RangeSearch } from "./ranges.js";
import type { Belief } from "./sensor-filter.js";
import type { SensorState } from "./sensor-state.js";
import type { Target } from "./target.js";

/** An interval that is cut off at 0 or 100 % takes its value along. */
function within(value: number | null, interval: LayerResult["interval"]): Pick<LayerResult, "value" | "interval"> {
  return { value: value !== null && interval ? clamp(value, ...interval) : value, interval };
}

/** So many of the latest layers can be pooled with, or get a second verdict. */
const MEMORY = 2 * (REACH + LIMITS.wait);

const FOREIGN: Doubt = {
  cause: "unfamiliar",
  reason:
    "The signals differ from those of training in a way that neither composition nor the sensors explain, as from another alloy or process.",
};

const OTHER_POWER: Doubt = {
  cause: "unfamiliar",
  reason:
    "The gains of all sensors have moved the same way, and the spectrum has another shape, as at another laser power or with another powder. If it is the sensors that changed, adapt the model.",
};

interface Entry {
  layer: number;
  observation: PartObservation;
  target?: Target;
  estimate?: Estimate;
  /** Whether its reading counts, and whether some or all of it is off plan. */
  isTelling: boolean;
  isOff: boolean;
  /** What other layers show against it. */
  doubt?: Doubt;
  /** The verdict that holds, once it has one. */
  given?: LayerResult;
}

const tells = (entry: Entry): entry is Entry & EstimatedLayer => entry.isTelling;

/** Works out the verdicts of one part from its observations, in the order of printing. A verdict can only get worse. */
export class Sequence {
  /** As they came, and in the order of their numbers. */
  private readonly entries: Entry[] = [];
  private readonly ordered: Entry[] = [];
  /** Those that wait for their verdict, or are due a second. */
  private readonly open = new Set<Entry>();
  /** `planned` is a sum, with the weights of the estimates. */
  private total?: { estimate: Estimate; target: Target; planned: number };
  private readonly lasting = new LastingSearch();
  private readonly ranges = [0, 1].map((end) => new RangeSearch(end));

  constructor(
    private readonly stateOf: (set?: number) => SensorState,
    private readonly plan: { budget: Budget; targetOf(layer: number, set?: number): Target | undefined },
  ) {}

  /** The layers that wait for their verdict. */
  get waiting(): number[] {
    return [...this.open].flatMap(({ layer, given }) => (given ? [] : layer));
  }

  /** What all layers so far read together. Undefined if none was measured. */
  get mean(): BodyMean | undefined {
    if (!this.total) return undefined;
    const { estimate, target, planned } = this.total;
    return {
      mean: estimate.value,
      interval: target.interval(estimate),
      planned: Number((planned * estimate.noise).toPrecision(12)),
    };
  }

  /** Counts a layer as evidence. `belief` is what is known of the sensors once it has ended. */
  add(observation: PartObservation, belief: Belief): void {
    const { facts, reading, misfit, patch, proof, evidence } = observation;
    const [{ layer }, { budget }] = [facts, this.plan];
    const recent = this.entries.slice(1 - LIMITS.wait).filter((entry) => entry.observation.misfit);
    const earlier = recent.map((entry) => entry.observation.misfit as Misfit);
    const state = this.stateOf(reading?.set);
    const [limit, foreign] = state.haveMovedAlike(belief)
      ? [LIMITS.misfitIfAlike, OTHER_POWER]
      : [LIMITS.misfit, FOREIGN];
    const isOther = observation.isTelling === true && isForeign(misfit, budget.doubt, earlier, limit);
    // It may have taken the layers before it to be sure.
    for (const entry of isOther ? recent.filter((_, at) => earlier[at][0] > limit / 2) : []) this.hold(entry, foreign);
    const estimate =
      reading &&
      state.estimate(reading, reading.windows ?? facts.windows, belief, wideningOf(misfit, earlier, budget.doubt));
    const entry: Entry = {
      ...{
        layer,
        observation,
        estimate,
        target: reading && this.plan.targetOf(layer, reading.set),
        doubt: isOther ? foreign : undefined,
      },
      ...{ isTelling: observation.isTelling === true && !isOther, isOff: Boolean(patch ?? proof) },
    };
    this.ordered.splice(this.ordered.findLastIndex((other) => other.layer <= layer) + 1, 0, entry);
    if (this.entries.push(entry) > MEMORY) this.ordered.splice(this.ordered.indexOf(this.entries.shift() as Entry), 1);
    this.open.add(entry);
    if (!tells(entry)) return;
    if (facts.value !== null) this.addToTotal(entry);
    entry.isOff ||= isAstray(entry.target, entry.estimate, budget.doubt);
    for (const search of this.ranges)
      this.holdRange(search.add(entry, () => this.entries.filter(tells), budget.doubt) ?? []);
    for (const { detector, from, layers } of evidence ? this.lasting.add(layer, entry.target, evidence, budget) : []) {
      const since = `Repeatedly in ${layerRange(from, layer)}, some tracks ${detector.name}.`;
      for (const other of layers) {
        const suspect = this.find(other)?.observation.suspects?.[detector.name];
        const cause = suspect?.cause ?? (detector.seeks === "unfamiliar" ? "unfamiliar" : "part-off-plan");
        this.doubt(other, { cause, reason: suspect ? `${suspect.reason} ${since}` : since });
      }
    }
  }

  /** Keeps a recent layer from passing. If it has passed already, it is due a second verdict. */
  doubt(layer: number, doubt: Doubt): void {
    const entry = this.find(layer);
    if (entry) this.hold(entry, doubt);
  }

  /** Takes a verdict that the record holds, so that it is never worked out again. */
  take(result: LayerResult): void {
    // A layer whose file was written again has two entries.
    const isIts = ({ layer, given, observation: { facts } }: Entry): boolean =>
      layer === result.layer && facts.key === result.key && (result.second ? given?.verdict === "pass" : !given);
    const entry = (result.second ? this.entries : [...this.open]).find(isIts);
    const { othersWait: _, ...own } = result;
    if (entry) this.give(entry, own);
  }

  /** The verdicts that can now be given. Where `isLast`, no layer follows, and none waits. */
  due(isLast: boolean): JudgedLayer[] {
    return [...this.open].flatMap((entry) => {
      const { given, doubt, observation, target, estimate } = entry;
      if (given) return this.give(entry, { ...given, ...inconclusive([doubt as Doubt]), second: true });
      const { pool, ...decision } = this.decide(entry, isLast) ?? {};
      if (!("verdict" in decision)) return [];
      const shown = (some?: Estimate): LayerResult["interval"] =>
        some &&
        target &&
        observation.facts.value !== null &&
        this.stateOf(observation.reading?.set).calibration.isPossible
          ? target.interval(some)
          : null;
      const value = observation.facts.value === null ? null : (pool?.estimate.value ?? null);
      const pooled = pool && { from: pool.from, to: pool.to, ...within(value, shown(pool.estimate)) };
      return this.give(entry, {
        ...observation.facts,
        ...within(observation.facts.value, shown(estimate)),
        ...(decision as Ruling),
        ...(pooled && { pooled }),
      });
    });
  }

  private addToTotal({ estimate, target }: EstimatedLayer): void {
    const planned = (this.total?.planned ?? 0) + mean(target.planned) / estimate.noise;
    this.total = { estimate: this.total ? pooledEstimate([this.total.estimate, estimate]) : estimate, target, planned };
  }

  private find(layer: number): Entry | undefined {
    return this.entries.findLast((entry) => entry.layer === layer);
  }

  private hold(entry: Entry, doubt: Doubt): void {
    entry.doubt ??= doubt;
    if (entry.given?.verdict === "pass") this.open.add(entry);
  }

  private give(entry: Entry, result: LayerResult): JudgedLayer {
    const { windows = [] } = entry.observation;
    entry.observation.windows = undefined;
    entry.given = result;
    this.open.delete(entry);
    return { result, windows };
  }

  /** A range that is off plan holds back all its layers. */
  private holdRange(range: readonly (Entry & EstimatedLayer)[]): void {
    if (range.length < 2) return;
    for (const entry of range.filter(({ doubt }) => !doubt)) {
      const { target } = entry;
      const { from, to, estimate } = poolOf(
        range.filter((other) => areComparable(target, other.target)),
        target,
      );
      const cause = target.chanceOutside(estimate) >= 1 - BUDGET.badLayerPassed ? "off-plan" : "near-limit";
      const reason = `It lies in ${layerRange(from, to)}, which together read ${target.tell(estimate)}, where the plan calls for ${target.wanted}.`;
      entry.isOff = true;
      this.hold(entry, { cause, reason });
    }
  }

  /** Undefined while the layer waits. */
  private decide(entry: Entry, isLast: boolean): (Ruling & { pool?: Pool }) | undefined {
    const { observation, doubt } = entry;
    if (!tells(entry))
      return (
        ownDecision(
          { ...observation, ...(observation.isTelling && { proof: undefined }) },
          doubt ?? observation.alarm,
        ) ?? { verdict: "pass", cause: "matches-reference", reason: observation.match as string }
      );
    const [{ target, estimate }, { budget }] = [entry, this.plan];
    const own = decisionOn(target, estimate, verdictOn(target, estimate, budget), "It reads");
    if (own.verdict === "fail") return own;
    const over = (pool: Pool, verdict: Ruling["verdict"]): Ruling & { pool: Pool } => ({
      ...decisionOn(target, pool.estimate, verdict, `Pooled over ${layerRange(pool.from, pool.to)}, it reads`),
      pool,
    });
    const run = poolOf(this.runEndingIn(entry), target);
    if (run.from < run.to && verdictOn(target, run.estimate, budget) === "fail") return over(run, "fail");
    const held = ownDecision(
      observation,
      doubt ?? (isAstray(target, estimate, budget.doubt) ? undefined : observation.alarm),
    );
    if (held) return held;
    if (own.verdict === "pass" || isSettled(target, estimate, budget) || this.isLikeFaultBeside(entry)) return own;

    // Each range is tried once, as soon as its upper half is there, so that a restart finds just what was found before.
    const waited = this.entries.length - 1 - this.entries.lastIndexOf(entry);
    const mayWait = !isLast && waited < LIMITS.wait;
    const sides = [-1, 1].map((step) => this.neighbours(entry, step));
    for (let radius = 2 ** Math.ceil(Math.log2(waited || 1)); !mayWait || radius === waited; radius *= 2) {
      const pool = poolAround(entry, sides, radius, budget);
      if (pool?.passes) return over(pool, "pass");
      const isWidest = !mayWait && sides.every(({ length }) => length <= radius);
      if (isWidest || (pool && isSettled(target, pool.estimate, budget)))
        return pool && pool.from < pool.to ? over(pool, "inconclusive") : own;
    }
    return undefined;
  }

  /** A layer must not escape a fault next to it by being pooled with those on its other side. */
  private isLikeFaultBeside(own: Entry & EstimatedLayer): boolean {
    const at = this.ordered.lastIndexOf(own);
    return [this.ordered[at - 1], this.ordered[at + 1]].some((other) => {
      if (!other?.isOff || !tells(other) || !areComparable(own.target, other.target)) return false;
      const { estimate } = poolOf([other], own.target);
      return excess(estimate.value, own.target.allowed) > 0 && !differ(estimate, own.estimate, { deviations: Z_95 });
    });
  }

  /** The layers that can speak for this one, on one side of it and nearest first. They end at one that is off plan. */
  private neighbours(own: Entry & EstimatedLayer, step: number): EstimatedLayer[] {
    const [{ ordered }, found] = [this, [] as EstimatedLayer[]];
    for (let at = ordered.indexOf(own) + step; ordered[at]; at += step) {
      const other = ordered[at];
      if (other.isOff || Math.abs(other.layer - own.layer) > REACH) break;
      if (
        !tells(other) ||
        other.doubt ||
        ownDecision(other.observation, other.observation.alarm) ||
        other.layer === own.layer
      )
        continue;
      if (!areComparable(own.target, other.target)) break;
      found.push(other);
    }
    return found;
  }

  /** A layer that is astray, after those just before it that are astray alike. */
  private runEndingIn(own: Entry & EstimatedLayer): EstimatedLayer[] {
    const { budget } = this.plan;
    const isAlike = (other: Entry): boolean =>
      tells(other) &&
      areComparable(own.target, other.target) &&
      isAstray(other.target, other.estimate, budget.doubt) &&
      !differ(other.estimate, own.estimate, budget.doubt);
    const { ordered } = this;
    const end = ordered.lastIndexOf(own);
    const before = isAlike(own) ? ordered.slice(Math.max(end - LIMITS.wait, 0), end) : [];
    return [...before.slice(before.findLastIndex((other) => !isAlike(other)) + 1).filter(tells), own];
  }
}
