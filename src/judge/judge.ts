import type { Model } from "../model/model.js";
import type { ScoreEvent } from "../model/scoring/window-result.js";
import type { Plan } from "../plate/plan.js";
import { CopyFinder } from "../verdict/copies.js";
import type { JudgedLayer, LayerObservation, PartLayer } from "../verdict/observation.js";
import type { SensorChange } from "../verdict/qualification.js";
import type { Alarm, Detectable, Doubt, LayerResult } from "../verdict/verdict.js";
import { AlarmDetector } from "./alarms.js";
import { Calibration } from "./calibration.js";
import { type Decision, inconclusive, ownDecision } from "./decide.js";
import { DetectionLimits } from "./detection-limit.js";
import { Estimator } from "./estimator.js";
import { observePart } from "./observer.js";
import { layersIn, PartPlan } from "./part-plan.js";
import { Sequence } from "./sequence.js";

/** Takes a layer's events as they come, and gives the alarms that they raise. */
export type AlarmWatch = (events: readonly ScoreEvent[]) => Alarm[];

/** A build's parts: how many are known beforehand, and the plan of each. */
export interface Parts {
  count: number;
  planOf(part: string): Plan;
}

const OLD_MODEL = "A model of an older version cannot pass a layer: train it again from the same data set.";

/**
 * The judge of one build. `observe` turns a layer's windows into an observation and changes nothing. All verdicts are
 * worked out from the observations that are added, so a judge that is given them again carries on as if unbroken.
 */
export class Judge {
  /** As of the latest layer that showed anything of the sensors. */
  sensorChanges: SensorChange[] = [];
  private readonly estimator: Estimator;
  private readonly copies: CopyFinder;
  private readonly limits: DetectionLimits;
  private readonly plans = new Map<string | undefined, PartPlan>();
  private readonly sequences = new Map<string | undefined, Sequence>();
  /** The parts that may go on after the latest layer. */
  private growing = new Set<string | undefined>();
  private mostParts: number;

  /** The plans were read with the model's grades. On a plate, `plan` is the outline of its parts'. */
  constructor(
    readonly model: Model,
    private readonly plan: Plan,
    private readonly parts?: Parts,
  ) {
    this.estimator = new Estimator(Calibration.of(model), layersIn(plan));
    this.copies = new CopyFinder(model.trainedKeys);
    this.limits = new DetectionLimits(this.estimator);
    this.mostParts = parts?.count || 1;
  }

  /** The layers in which some verdict waits. */
  get waiting(): Set<number> {
    return new Set([...this.sequences.values()].flatMap((sequence) => sequence.waiting));
  }

  /** Follows one part while the next layer is printed. `firstTrack` is the layer's. */
  watch(layer: number, part?: string, firstTrack?: number): AlarmWatch {
    const plan = this.planOf(part);
    const target = plan.targetOf(layer);
    const detector = target && new AlarmDetector(this.estimator, target, plan.budget, firstTrack);
    return (events) =>
      events
        .flatMap((event) => detector?.push(event) ?? [])
        .map(({ kind, windows, reason }) => ({ kind, layer, windows, message: reason }));
  }

  /** What the next layer shows. `parts` are those that have, or should have, laser time in it. */
  observe(layer: number, parts: readonly PartLayer[], firstTrack?: number): LayerObservation {
    const { estimator, copies } = this;
    const plans = parts.map(({ part }) => this.planOf(part));
    const given = parts.map(({ events, excuse }, at) => ({
      events,
      isPlanned: !excuse && plans[at].targetOf(layer) !== undefined,
    }));
    const {
      evidence,
      belief,
      noises,
      parts: read,
    } = estimator.read(given, { rarity: plans[0].budget.doubt, firstTrack });
    return {
      layer,
      parts: parts.map((part, at) =>
        observePart(part, read[at], { estimator, belief, plan: plans[at], copies, firstTrack }),
      ),
      sensors: evidence && { ...evidence, noises, changes: estimator.state.changes(belief) },
    };
  }

  /** Counts an observation as evidence. They come in the order of printing. */
  add({ layer, parts, sensors }: LayerObservation): void {
    const { filter, state } = this.estimator;
    if (sensors) this.estimator.update(sensors);
    this.sensorChanges = sensors?.changes ?? this.sensorChanges;
    this.mostParts = Math.max(this.mostParts, parts.length);
    this.growing = new Set();
    for (const observation of parts) {
      const { part, key } = observation.facts;
      const plan = this.planOf(part);
      const sequence = this.sequences.get(part) ?? new Sequence(state, plan);
      this.sequences.set(part, sequence);
      sequence.add(observation, filter.belief);
      this.copies.remember(layer, key);
      if (layer < plan.lastLayer) this.growing.add(part);
    }
  }

  /** Holds what has since come to light against a recent layer. */
  doubt(part: string | undefined, layer: number, doubt: Doubt): void {
    this.sequences.get(part)?.doubt(layer, doubt);
  }

  /** Takes a verdict of a record that is carried on, after the observations that came before it. */
  take(result: LayerResult): void {
    this.sequences.get(result.part)?.take(result);
    this.copies.remember(result.layer, result.key);
  }

  /** The verdicts that can now be given, second ones among them. Once the build `isOver`, none waits. */
  due(isOver = false): JudgedLayer[] {
    const due = [...this.sequences].flatMap(([part, sequence]) => sequence.due(isOver || !this.growing.has(part)));
    if (this.estimator.calibration.canPass) return due;
    for (const { result } of due.filter(({ result }) => result.verdict === "pass"))
      Object.assign(result, inconclusive([{ cause: "uncalibrated", reason: `${result.reason} ${OLD_MODEL}` }]));
    return due;
  }

  /** The verdicts on parts that have no laser time in a layer. They are no evidence on any other. */
  unseen(layer: number, parts: readonly PartLayer[]): JudgedLayer[] {
    return this.observe(layer, parts).parts.map((observation) => ({
      result: { ...observation.facts, interval: null, ...(ownDecision(observation) as Decision) },
      windows: [],
    }));
  }

  /** The least fault that would be found in these layers of one part. */
  detects(layers: readonly LayerResult[]): Detectable | undefined {
    return this.limits.of(layers, this.planOf(layers[0].part));
  }

  /** Frees what is remembered of layers, which a large plate needs for its summary. */
  forget(): void {
    this.sequences.clear();
  }

  private planOf(part: string | undefined): PartPlan {
    const rows = (): Plan => (part === undefined ? undefined : this.parts?.planOf(part)) ?? this.plan;
    const plan = this.plans.get(part) ?? new PartPlan(this.estimator.calibration, rows(), () => this.mostParts);
    this.plans.set(part, plan);
    return plan;
  }
}
