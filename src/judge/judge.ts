import { groupBy } from "../base/lists.js";
import { canPass, type Model } from "../model/model.js";
import { indexOfSet } from "../model/set-models.js";
import type { Plan } from "../plate/plan.js";
import { CopyFinder } from "../verdict/copies.js";
import { STUCK_TRIGGER } from "../verdict/layer-tally.js";
import type { JudgedLayer, LayerObservation, PartLayer, StatedEvent } from "../verdict/observation.js";
import type { SensorChange } from "../verdict/qualification.js";
import type { Alarm, Detectable, Doubt, LayerResult } from "../verdict/verdict.js";
import { AlarmDetector, DepartureDetector } from "./alarms.js";
import { Coverage } from "./coverage.js";
import { type Decision, inconclusive, ownDecision } from "./decide.js";
import { DetectionLimits } from "./detection-limit.js";
import { Estimator } from "./estimator.js";
import { observePart } from "./observer.js";
import { layersIn, PartPlan } from "./part-plan.js";
import { joinedMeans, type KnownChanges, References } from "./references.js";
import { type Belief, chanceOfChange } from "./sensor-filter.js";
import { Sequence } from "./sequence.js";
import type { Target } from "./target.js";
import { departsWithOthers, observeUnmeasured } from "./unmeasured.js";

/** Takes a layer's events as they come, and gives the alarms that they raise. */
export type AlarmWatch = (events: readonly StatedEvent[]) => Alarm[];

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
  private readonly coverage: Coverage;
  private readonly references: References;
  /** By parameter set. */
  private readonly limits: DetectionLimits[] = [];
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
    this.estimator = new Estimator(model, layersIn(plan));
    this.copies = new CopyFinder(model.trainedKeys);
    this.coverage = new Coverage(model);
    this.references = new References((set) => this.estimator.stateOf(set).calibration);
    this.mostParts = parts?.count || 1;
  }

  /** The layers in which some verdict waits. */
  get waiting(): Set<number> {
    return new Set([...this.sequences.values()].flatMap((sequence) => sequence.waiting));
  }

  /** Follows one part while the next layer is printed. `firstTrack` is the layer's. */
  watch(layer: number, part?: string, firstTrack?: number): AlarmWatch {
    const [plan, { estimator, references }] = [this.planOf(part), this];
    if (!plan.isJudged(layer)) return () => [];
    const [allowance, { budget }] = [plan.allowanceOf(layer), plan];
    const known = this.knownChanges(estimator.filter.belief, false);
    const ofReferences = new DepartureDetector({ estimator, references, known, allowance, budget, firstTrack });
    const detectors = new Map<number, AlarmDetector>();
    const detectorOf = (set: number): AlarmDetector => {
      const detector =
        detectors.get(set) ??
        new AlarmDetector(estimator, plan.targetOf(layer, set) as Target, set, budget, firstTrack);
      detectors.set(set, detector);
      return detector;
    };
    return (events) => {
      const { measured, others } = this.coverage.sort(events, allowance);
      const isStuck = events.some((event) => event.kind === "stuck-trigger" && !event.isSuspected);
      return [
        ...measured.flatMap((event) => (event.kind === "window" ? detectorOf(event.set ?? 0).push(event) : [])),
        ...ofReferences.push(others),
        ...(isStuck ? [{ ...STUCK_TRIGGER, kind: "signal", windows: undefined }] : []),
      ].map(({ kind, windows, reason }) => ({ kind, layer, windows, message: reason }));
    };
  }

  /** What the next layer shows. `parts` are those that have, or should have, laser time in it. */
  observe(layer: number, parts: readonly PartLayer[], firstTrack?: number): LayerObservation {
    const { estimator, references, copies } = this;
    const plans = parts.map(({ part }) => this.planOf(part));
    const covered = parts.map(({ events }, at) => this.coverage.sort(events, plans[at].allowanceOf(layer)));
    const isPlanned = parts.map(({ excuse }, at) => !excuse && plans[at].isJudged(layer));
    const given = covered.map(({ measured, set }, at) => ({ events: measured, set, isPlanned: isPlanned[at] }));
    const read = estimator.read(given, { rarity: plans[0].budget.doubt, firstTrack });
    const { evidence, belief, noises } = read;
    const comparing = { estimator, references, known: this.knownChanges(belief, read.hasBackground), firstTrack };
    const unmeasured = covered.map((own, at) =>
      own.others.length > 0
        ? observeUnmeasured(own, { ...comparing, allowance: plans[at].allowanceOf(layer), budget: plans[at].budget })
        : undefined,
    );
    const observed = parts.map((part, at) =>
      observePart(part, read.parts[at], {
        estimator,
        belief,
        plan: plans[at],
        copies,
        firstTrack,
        parameterSets: covered[at].parameterSets,
        unmeasured: unmeasured[at],
      }),
    );
    const means = observed.flatMap(({ departures }, at) => (departures && unmeasured[at]?.means) ?? []);
    return {
      layer,
      parts: observed,
      sensors: evidence && { ...evidence, noises, changes: estimator.state.changes(belief) },
      ...(means.length > 0 && { references: joinedMeans(means) }),
    };
  }

  /** Counts an observation as evidence. They come in the order of printing. */
  add(observed: LayerObservation): void {
    const [{ layer, parts, sensors }, { estimator }] = [observed, this];
    if (sensors) estimator.update(sensors);
    this.sensorChanges = sensors?.changes ?? this.sensorChanges;
    this.mostParts = Math.max(this.mostParts, parts.length);
    this.growing = new Set();
    for (const observation of parts) {
      const { part, key } = observation.facts;
      const plan = this.planOf(part);
      const sequence = this.sequences.get(part) ?? new Sequence((set) => estimator.stateOf(set), plan);
      this.sequences.set(part, sequence);
      sequence.add(observation, estimator.filter.belief);
      this.copies.remember(layer, key);
      if (layer < plan.lastLayer) this.growing.add(part);
    }
    for (const held of this.references.add(observed, (part) => this.planOf(part).budget))
      this.doubt(held.part, held.layer, departsWithOthers(estimator.stateOf(held.set).calibration));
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
    if (canPass(this.model)) return due;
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
    const setOf = ({ parameterSets }: LayerResult): number =>
      parameterSets && this.model.setFits ? indexOfSet(this.model, parameterSets[0]) : 0;
    const found = [...groupBy(layers, setOf)].flatMap(([set, own]) => {
      this.limits[set] ??= new DetectionLimits(this.estimator.stateOf(set));
      return this.limits[set].of(own, this.planOf(own[0].part), set) ?? [];
    });
    const most = (key: keyof Detectable): number => Math.max(...found.map((one) => one[key] ?? 0));
    return (
      found[0] && {
        size: found[0].size && most("size"),
        oneLayer: most("oneLayer"),
        lasting: most("lasting"),
        scattered: most("scattered"),
        layers: most("layers"),
      }
    );
  }

  /** Frees what is remembered of layers, which a large plate needs for its summary. */
  forget(): void {
    this.sequences.clear();
  }

  private knownChanges(belief: Belief, hasBackground: boolean): KnownChanges {
    const directions = [...this.estimator.state.directions.keys()].filter((at) => chanceOfChange(belief, at) > 1 / 2);
    return { directions, hasBackground };
  }

  private planOf(part: string | undefined): PartPlan {
    const rows = (): Plan => (part === undefined ? undefined : this.parts?.planOf(part)) ?? this.plan;
    const plan = this.plans.get(part) ?? new PartPlan(this.model, rows(), () => this.mostParts);
    this.plans.set(part, plan);
    return plan;
  }
}
