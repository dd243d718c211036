import { groupBy } from "../base/lists.js";
import { canPass, type Model } from "../model/model.js";
import { indexOfSet, setModels } from "../model/set-models.js";
import type { Allowance, Plan } from "../plate/plan.js";
import { zoneOf } from "../verdict/bodies.js";
import { CopyFinder } from "../verdict/copies.js";
import { STUCK_TRIGGER } from "../verdict/layer-tally.js";
import type {
  Crossing,
  JudgedLayer,
  LayerObservation,
  PartLayer,
  Profile,
  StatedEvent,
} from "../verdict/observation.js";
import type { BodyMean, SensorChange } from "../verdict/qualification.js";
import type { Alarm, Detectable, Doubt, LayerResult } from "../verdict/verdict.js";
import { AlarmDetector, DepartureDetector } from "./alarms.js";
import type { Budget } from "./budget.js";
import { Coverage, type SetWindow } from "./coverage.js";
import { inconclusive, ownDecision, type Ruling } from "./decide.js";
import { DetectionLimits } from "./detection-limit.js";
import { Estimator } from "./estimator.js";
import { profileOf } from "./interface-profile.js";
import { observePart } from "./observer.js";
import { layersIn, PartPlan } from "./part-plan.js";
import { References, rarityOf } from "./references.js";
import { type Belief, chanceOfChange, meanState } from "./sensor-filter.js";
import { Sequence } from "./sequence.js";
import type { Target } from "./target.js";
import { type Comparing, departsWithOthers, observeUnmeasured } from "./unmeasured.js";

/** Takes a layer's events as they come, and gives the alarms that they raise. */
export type AlarmFinder = (events: readonly StatedEvent[]) => Alarm[];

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
  /** What all the layers of each part read together, once they are forgotten. */
  readonly means = new Map<string | undefined, BodyMean | undefined>();
  private readonly estimator: Estimator;
  private readonly copies: CopyFinder;
  private readonly coverage: Coverage;
  private readonly references = new Map<string | undefined, References>();
  /** By parameter set. */
  private readonly limits: DetectionLimits[] = [];
  private readonly plans = new Map<string | undefined, PartPlan>();
  private readonly sequences = new Map<string | undefined, Sequence>();
  /** The parts that may go on after the latest layer. */
  private growing = new Set<string | undefined>();
  private mostParts: number;
  /** Whether the latest layer that was measured had hum, a tone or noise. */
  private hadBackground = false;

  /** The plans were read with the model's grades. On a plate, `plan` is the outline of its parts'. */
  constructor(
    readonly model: Model,
    private readonly plan: Plan,
    private readonly parts?: Parts,
  ) {
    this.estimator = new Estimator(model, layersIn(plan));
    this.copies = new CopyFinder(model.trainedKeys);
    this.coverage = new Coverage(model);
    this.mostParts = parts?.count || 1;
  }

  /** The layers in which some verdict waits. */
  get waiting(): Set<number> {
    return new Set([...this.sequences.values()].flatMap((sequence) => sequence.waiting));
  }

  /** Follows one part while the next layer is printed. `firstTrack` is the layer's. */
  watch(layer: number, part?: string, firstTrack?: number): AlarmFinder {
    const [plan, { estimator }] = [this.planOf(part), this];
    if (!plan.isJudged(layer)) return () => [];
    const [allowance, { budget }] = [plan.allowanceOf(layer), plan];
    // Where other tracks of the layer are measured, only its end can tell whether a departure is the sensors'.
    let ofReferences: DepartureDetector | undefined = new DepartureDetector({
      ...this.comparing(layer, part, estimator.filter.belief, this.hadBackground, firstTrack),
      isMinor: false,
    });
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
      if (measured.some(({ kind }) => kind === "window")) ofReferences = undefined;
      const isStuck = events.some((event) => event.kind === "stuck-trigger" && !event.isSuspected);
      return [
        ...measured.flatMap((event) => (event.kind === "window" ? detectorOf(event.set ?? 0).push(event) : [])),
        ...(ofReferences?.push(others) ?? []),
        ...(isStuck ? [{ ...STUCK_TRIGGER, kind: "signal", windows: undefined }] : []),
      ].map(({ kind, windows, reason }) => ({ kind, layer, windows, message: reason }));
    };
  }

  /** What the next layer shows. `parts` are those that have, or should have, laser time in it. */
  observe(layer: number, parts: readonly PartLayer[], firstTrack?: number): LayerObservation {
    const { estimator, copies } = this;
    const plans = parts.map(({ part }) => this.planOf(part));
    const covered = parts.map(({ events }, at) => this.coverage.sort(events, plans[at].allowanceOf(layer)));
    const isPlanned = parts.map(({ excuse }, at) => !excuse && plans[at].isJudged(layer));
    const given = covered.map(({ measured, set }, at) => ({ events: measured, set, isPlanned: isPlanned[at] }));
    const read = estimator.read(given, { rarity: plans[0].budget.doubt, firstTrack });
    const { evidence, belief, noises } = read;
    const hasBackground = evidence ? read.hasBackground : this.hadBackground;
    const observed = parts.map((part, at) => {
      const [plan, own] = [plans[at], covered[at]];
      const comparing = {
        ...this.comparing(layer, part.part, belief, hasBackground, firstTrack),
        isMinor: own.isMostlyMeasured,
      };
      const unmeasured = own.others.length > 0 ? observeUnmeasured(own, comparing) : undefined;
      return observePart(part, read.parts[at], {
        estimator,
        belief,
        plan,
        copies,
        firstTrack,
        parameterSets: own.parameterSets,
        unmeasured,
      });
    });
    return {
      layer,
      parts: observed,
      sensors: evidence && {
        ...evidence,
        noises,
        ...(hasBackground && { hasBackground }),
        changes: estimator.state.changes(belief),
      },
    };
  }

  /** The budget of one part, which its interfaces draw on too. */
  budgetOf(part: string): Budget {
    return this.planOf(part).budget;
  }

  /** What the slices along an interface read. Both sides share the sensors, so their changes need not be taken off. */
  profile(layer: number, { bodies, slices }: Crossing): Profile {
    const allowances = bodies.map((body) => this.planOf(body).allowanceOf(layer) as Allowance);
    const [first, second] = allowances.map(({ ends }) => ends[0]);
    const shareOf = (window: SetWindow): number => {
      if (first.value === null || second.value === null) {
        const { calibration } = this.estimator.stateOf(window.set);
        const [ofFirst, ofSecond] = [first, second].map(
          ({ label }) => window.probabilities[calibration.indexOf(label)],
        );
        return (1 + ofSecond - ofFirst) / 2;
      }
      // Short slices of another powder may be unfamiliar, and still say which way it lies.
      const value = this.estimator.stateOf(window.set).calibration.reader.alone(window)?.value ?? window.value ?? NaN;
      return (value - first.value) / (second.value - first.value);
    };
    const read = slices.flatMap(({ body, distance, event }) => {
      const [window] = event ? this.coverage.sort([event], allowances[bodies.indexOf(body)]).measured : [];
      const share =
        window?.kind === "window" && (window.fault?.kind ?? "unknown") === "unknown" ? shareOf(window) : NaN;
      return window?.kind === "window" && Number.isFinite(share)
        ? { track: window.track, time: window.start / this.model.rig.rate, distance, share }
        : [];
    });
    return profileOf(read);
  }

  /** Counts an observation as evidence. They come in the order of printing. */
  add({ layer, parts, sensors }: LayerObservation): void {
    const { estimator } = this;
    if (sensors) estimator.update(sensors);
    this.hadBackground = sensors ? sensors.hasBackground === true : this.hadBackground;
    this.sensorChanges = sensors?.changes ?? this.sensorChanges;
    this.mostParts = Math.max(this.mostParts, parts.length);
    this.growing = new Set();
    for (const observation of parts) {
      const { part, key } = observation.facts;
      const plan = this.planOf(part);
      const sequence = this.sequences.get(part) ?? new Sequence((set) => estimator.stateOf(set), plan);
      this.sequences.set(part, sequence);
      sequence.add(observation, estimator.filter.belief);
      const isMinor = (observation.facts.measuredSeconds ?? 0) >= observation.facts.laserSeconds / 2;
      for (const held of this.referencesOf(part).add(observation, rarityOf(isMinor, plan.budget)))
        sequence.doubt(held.layer, departsWithOthers(estimator.stateOf(held.set).calibration));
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
    if (canPass(this.model)) return due;
    for (const { result } of due.filter(({ result }) => result.verdict === "pass"))
      Object.assign(result, inconclusive([{ cause: "uncalibrated", reason: `${result.reason} ${OLD_MODEL}` }]));
    return due;
  }

  /** The verdicts on parts that have no laser time in a layer. They are no evidence on any other. */
  unseen(layer: number, parts: readonly PartLayer[]): JudgedLayer[] {
    return this.observe(layer, parts).parts.map((observation) => ({
      result: { ...observation.facts, interval: null, ...(ownDecision(observation) as Ruling) },
      windows: [],
    }));
  }

  /** The least fault that would be found in these layers of one part. */
  detects(layers: readonly LayerResult[]): Detectable | undefined {
    const setOf = ({ parameterSets }: LayerResult): number =>
      parameterSets && this.model.setFits ? indexOfSet(this.model, parameterSets[0]) : 0;
    const found = [...groupBy(layers, setOf)].flatMap(([set, own]) => {
      this.limits[set] ??= new DetectionLimits(this.estimator.stateOf(set));
      return this.limits[set].of(own, this.planOf(zoneOf(own[0])), set) ?? [];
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
    for (const [part, { mean }] of this.sequences) this.means.set(part, mean);
    this.sequences.clear();
  }

  private comparing(
    layer: number,
    part: string | undefined,
    belief: Belief,
    hasBackground: boolean,
    firstTrack?: number,
  ): Omit<Comparing, "isMinor"> {
    const haveChanged =
      hasBackground || this.estimator.state.directions.some((_, at) => chanceOfChange(belief, at) > 1 / 2);
    const plan = this.planOf(part);
    return {
      estimator: this.estimator,
      references: this.referencesOf(part),
      sensors: { changes: meanState(belief), hasBackground, haveChanged },
      allowance: plan.allowanceOf(layer),
      budget: plan.budget,
      firstTrack,
    };
  }

  private referencesOf(part: string | undefined): References {
    const references =
      this.references.get(part) ??
      new References((set) => setModels(this.model)[set].fitted.scales, this.model.rig.sensors.length);
    this.references.set(part, references);
    return references;
  }

  private planOf(part: string | undefined): PartPlan {
    const rows = (): Plan => (part === undefined ? undefined : this.parts?.planOf(part)) ?? this.plan;
    const plan = this.plans.get(part) ?? new PartPlan(this.model, rows(), () => this.mostParts);
    this.plans.set(part, plan);
    return plan;
  }
}
