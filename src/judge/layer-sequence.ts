import { mean } from "../base/statistics.js";
import { layerRange } from "../plate/plan.js";
import { withSecondVerdicts } from "../verdict/second-verdicts.js";
import type { Doubt, LayerResult } from "../verdict/verdict.js";
import { decisionOn, isAstray, isSmall } from "./assess.js";
import type { Budget } from "./budget.js";
import type { Calibration } from "./calibration.js";
import { CopyFinder } from "./copies.js";
import { LastingWatch } from "./lasting.js";
import { type Findings, inconclusive, type JudgedLayer } from "./layer-judge.js";
import type { JudgingModel } from "./observation.js";
import { LARGEST_POOL, type Measured, poolFor } from "./pooling.js";
import { gapAgainstPass } from "./steady-reading.js";

/** A small section waits for at most so many later layers. */
const MOST_WAIT = 10;
/** A layer near a limit at the start of a build waits too, until it has so many neighbours to be pooled with. */
const FEWEST_NEIGHBOURS = 3;
/** So many of the latest layers can be pooled with, or get a second verdict. */
const MEMORY = 2 * LARGEST_POOL;
/** The sensors are compared over so many of the latest layers, as well as in each. */
const AGREEMENT_SPANS = [4, 16, 64];

const OLD_MODEL = "A model of version 1 cannot pass a layer: train it again from the same data set.";

type Compared = Required<Pick<Findings, "target" | "estimate" | "gaps" | "alone">>;

/** About how far one sensor's reading of a layer scatters, in the unit of `alone`. */
function noiseAlone({ gaps, target: { allowed } }: Compared): number {
  return (2 * Math.sqrt(Math.max(0, ...gaps.map(({ noise }) => noise)))) / (allowed[1] - allowed[0]);
}

interface Remembered {
  result: LayerResult;
  /** Until its verdict is given, with the number of layers that have come since. */
  held?: JudgedLayer;
  waited: number;
  measured?: Measured;
  compared?: Compared;
  /** By the name of the watch, where its worst stretch lay, if that stood out at all. */
  stretches?: Map<string, Doubt>;
}

/** Sets each layer's own verdict beside those of its neighbours. A verdict, once given, can only get worse. */
export class LayerSequence {
  private readonly layers: Remembered[] = [];
  private readonly lasting = new Map<string, LastingWatch>();
  private readonly copies: CopyFinder;
  private due: JudgedLayer[] = [];

  constructor(
    private readonly model: JudgingModel,
    private readonly calibration: Calibration,
    private readonly budget: Budget,
  ) {
    this.copies = new CopyFinder(model.trainedKeys);
  }

  resume(results: readonly LayerResult[]): void {
    const holding = withSecondVerdicts(results);
    for (const { layer, key } of holding) this.copies.remember(layer, key);
    this.layers.push(...holding.slice(-MEMORY).map((result) => ({ result, waited: 0 })));
  }

  add({ findings, ...judged }: JudgedLayer): JudgedLayer[] {
    const latest: Remembered = { result: judged.result, held: judged, waited: -1 };
    if (this.layers.push(latest) > MEMORY) this.layers.shift();
    if (findings) this.gather(latest, findings);
    for (const layer of this.layers) if (layer.held) this.settle(layer, ++layer.waited < MOST_WAIT);
    return this.due.splice(0);
  }

  doubt(number: number, doubt: Doubt): JudgedLayer[] {
    const layer = this.find(number);
    if (layer) this.holdAgainst(layer, doubt);
    return this.due.splice(0);
  }

  flush(): JudgedLayer[] {
    for (const layer of this.layers) if (layer.held) this.settle(layer, false);
    return this.due.splice(0);
  }

  private find(number: number): Remembered | undefined {
    return this.layers.findLast(({ result }) => result.layer === number);
  }

  private gather(latest: Remembered, { target, estimate, isClear, surprises, gaps, alone, keys }: Findings): void {
    const { layer, key, cause } = latest.result;
    const copy = this.copies.doubt(layer, keys);
    this.copies.remember(layer, key);
    if (isClear) latest.measured = { layer, target, estimate };
    if (copy) this.holdAgainst(latest, copy);
    if (!copy && gaps && (isClear || cause === "sensors-disagree"))
      this.compareSensors(Object.assign(latest, { compared: { target, estimate, gaps, alone } }));
    // A copy is no new evidence, and a layer that is wrong as a whole says nothing of a small fault that lasts.
    if (copy || isAstray(target, estimate, this.budget)) return;

    latest.stretches = new Map(surprises.flatMap(({ watch, stretch }) => (stretch ? [[watch.name, stretch]] : [])));
    const ways = surprises.flatMap(({ watch, lasting }) => lasting.map((evidence, way) => ({ watch, evidence, way })));
    for (const { watch, evidence, way } of ways) {
      const sum = this.lasting.get(watch.name + way) ?? new LastingWatch(this.budget.doubt.surprise);
      this.lasting.set(watch.name + way, sum);
      const run = sum.add(layer, evidence);
      const since = `Some tracks ${watch.name} again and again, in ${layerRange(run?.from ?? layer, layer)}.`;
      for (const other of run?.layers.flatMap((number) => this.find(number) ?? []) ?? []) {
        const stretch = other.stretches?.get(watch.name);
        const cause = stretch?.cause ?? (watch.seeks === "unfamiliar" ? "unfamiliar" : "part-off-plan");
        this.holdAgainst(other, { cause, reason: stretch ? `${stretch.reason} ${since}` : since });
      }
    }
  }

  private doubtOfSensors(layers: readonly Compared[]): Doubt | undefined {
    const { agreement } = this.calibration;
    const gaps = layers.map((one) => one.gaps);
    // Among the many runs of layers in a tall build, noise takes some sensor past a limit.
    const limit = 1 + (this.budget.worstOf(layers.length) * mean(layers.map(noiseAlone))) / Math.sqrt(layers.length);
    const isDecisive =
      layers.length >= AGREEMENT_SPANS[0] &&
      layers[0].alone.some((_, sensor) => Math.abs(mean(layers.map(({ alone }) => alone[sensor]))) > limit);
    const discord = agreement.doubt(gaps, this.budget.doubt, isDecisive);
    // Layers that read outside the tolerance have no pass to lose, and must not take their neighbours' with them.
    const within = layers.filter(({ target, estimate }) => !isAstray(target, estimate, this.budget));
    const gap = discord || within.at(-1) !== layers.at(-1) ? undefined : gapAgainstPass(within, this.budget);
    return gap === undefined ? discord : agreement.doubtOfSteady(gaps, gap);
  }

  private compareSensors(latest: Remembered): void {
    const compared = this.layers.slice(-2 * Math.max(...AGREEMENT_SPANS)).filter((other) => other.compared);
    for (const span of AGREEMENT_SPANS) {
      const some = compared.slice(-span);
      const doubt = this.doubtOfSensors(some.map((other) => other.compared as Compared));
      if (!doubt) continue;
      // A fail that has not been given yet may be the sensors' doing.
      if (latest.result.verdict === "fail")
        Object.assign(latest, { result: { ...latest.result, ...inconclusive([doubt]) }, measured: undefined });
      for (const other of some) this.holdAgainst(other, doubt);
    }
  }

  /** Keeps a layer from passing. If it has passed already, it gets a second verdict. */
  private holdAgainst(layer: Remembered, doubt: Doubt): void {
    const mayYetPass = layer.held && layer.measured && layer.result.verdict !== "fail";
    if (layer.result.verdict !== "pass" && !mayYetPass) return;
    layer.measured = undefined;
    layer.result = { ...layer.result, ...inconclusive([doubt]) };
    if (!layer.held) this.due.push({ result: { ...layer.result, second: true }, windows: [] });
  }

  private settle(layer: Remembered, mayWait: boolean): void {
    const { measured, held } = layer;
    let { result } = layer;
    if (measured && result.verdict === "inconclusive") {
      const neighbours = this.layers.flatMap((other) => other.measured ?? []);
      const { verdict, estimate, layers } = poolFor(measured, neighbours, this.budget);
      const { target } = measured;
      const isFirst = this.layers.length <= FEWEST_NEIGHBOURS;
      if (verdict === "inconclusive" && mayWait && (isFirst || isSmall(target, measured.estimate))) return;
      if (layers.length > 1) {
        const [from, to] = [Math.min(...layers), Math.max(...layers)];
        const decision = decisionOn(target, estimate, verdict, `Pooled over ${layerRange(from, to)}, it reads`);
        result = { ...result, ...decision, pooled: { from, to, value: result.value } };
        if (result.value !== null) result = { ...result, value: estimate.value, interval: target.interval(estimate) };
      }
    }
    if (result.verdict === "pass" && this.model.formatVersion < 2)
      result = { ...result, ...inconclusive([{ cause: "uncalibrated", reason: `${result.reason} ${OLD_MODEL}` }]) };
    Object.assign(layer, { result, held: undefined });
    this.due.push({ ...(held as JudgedLayer), result });
  }
}
