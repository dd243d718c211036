// The detection limit is an estimate by simulation: the judge's own search and sequence are run on layers that are
// made up from the model's held-out errors, and each trial finds the least fault that is held back.
import { groupBy, range } from "../base/lists.js";
import { Random } from "../base/random.js";
import { argmax, clamp, mean, sum, variance } from "../base/statistics.js";
import { TRACK_WINDOWS } from "../model/measurement/reference.js";
import type { LayerFacts, PartObservation } from "../verdict/observation.js";
import type { Detectable, LayerResult } from "../verdict/verdict.js";
import type { Budget } from "./budget.js";
import { lastingEvidence } from "./lasting.js";
import { normalQuantile } from "./normal.js";
import type { PartPlan } from "./part-plan.js";
import { LIMITS, REACH } from "./priors.js";
import { beyondChance, searchLayer } from "./search.js";
import type { SensorState } from "./sensor-state.js";
import { Sequence } from "./sequence.js";
import { heightByChance } from "./stretch.js";
import type { Target } from "./target.js";
import type { Window } from "./windows.js";

/** The limit is also stated for a fault that lasts so many layers, or more where they are too small for that. */
const LASTING_LAYERS = 10;
const TRIALS = { oneLayer: 24, lasting: 8 };
/** A larger layer is tried as one of so many windows, against the limits of its real size. */
const MOST_WINDOWS = 128;

/** A layer of tracks that are all alike. */
export interface Section {
  tracks: number;
  /** In full windows. */
  trackLength: number;
}

/** Whether a track is wrong, where `wrong` of them are, from a `start` between 0 and 1. */
type Pattern = (track: number, wrong: number, start: number, tracks: number) => boolean;
const TOGETHER: Pattern = (track, wrong, start, tracks) =>
  track >= start * (tracks - wrong) && track < start * (tracks - wrong) + wrong;
const SCATTERED: Pattern = (track, wrong, start, tracks) => ((track * wrong) / tracks + start) % 1 < wrong / tracks;

class Simulation {
  private readonly track: Window[];
  private readonly tracks: number;
  private readonly budget: Budget;
  /** The good layers around a fault read just as planned. */
  private readonly good: PartObservation;

  constructor(
    private readonly state: SensorState,
    private readonly target: Target,
    budget: Budget,
    { tracks, trackLength }: Section,
  ) {
    this.track = range(Math.ceil(trackLength)).map((at) => {
      const fullness = Math.min(trackLength - at, 1);
      return {
        usable: true,
        grade: 0,
        value: target.planned[0],
        fullness,
        isTail: at > 0 && fullness < 1,
        weight: 1,
        inflation: 1,
      };
    });
    state.calibration.weigh(this.track);
    this.tracks = Math.min(tracks, Math.floor(MOST_WINDOWS / this.track.length));
    const larger = heightByChance(tracks * this.track.length) - heightByChance(this.tracks * this.track.length);
    this.budget = { ...budget, doubt: { ...budget.doubt, surprise: budget.doubt.surprise + larger } };
    this.good = this.observed(range(this.tracks).flatMap(() => this.track));
    if (this.good.reading)
      this.good.reading.value = target.planned[0] + (state.calibration.errors?.bias(target.planned[0]) ?? 0);
  }

  /** In full windows. */
  get size(): number {
    return this.tracks * sum(this.track.map(({ fullness }) => fullness));
  }

  /** The share of a layer's tracks that is found 9 times in 10, if they are wrong in so many layers. It may exceed 1. */
  share(layers: number, pattern: Pattern): number {
    const random = new Random(layers);
    const trials = layers === 1 ? TRIALS.oneLayer : TRIALS.lasting;
    const logs = range(trials).map(() => Math.log(this.leastFound(layers, pattern, random)));
    // The least faults are about lognormal, and a few trials leave their mean in doubt as well.
    return (
      Math.exp(mean(logs) - normalQuantile(0.1) * Math.sqrt(variance(logs)) * (1 + 1 / Math.sqrt(trials))) / this.tracks
    );
  }

  /** In tracks, by bisection. A fault does not begin where a track does, which costs half of one. */
  private leastFound(layers: number, pattern: Pattern, random: Random): number {
    const nextLayer = this.target.fault.build(random);
    const made = range(layers).map(() => {
      const [fill, start] = [nextLayer(), random.uniform()];
      const both = (): Window[][] =>
        [false, true].map((isWrong) => {
          const track = this.track.map((window) => ({ ...window }));
          fill(track, isWrong);
          return track;
        });
      return { start, tracks: range(this.tracks).map(both) };
    });
    let [missed, found] = [0, this.tracks + 1];
    while (found - missed > Math.max(1, found / 8)) {
      const wrong = clamp(Math.round(Math.sqrt(found * Math.max(missed, 1))), missed + 1, found - 1);
      const windowsOf = ({ start, tracks }: (typeof made)[number]): Window[] =>
        tracks.flatMap((both, track) => both[Number(pattern(track, wrong, start, tracks.length))]);
      if (this.holdsBack(made, windowsOf)) found = wrong;
      else missed = wrong;
    }
    return found > this.tracks ? 2 * this.tracks : Math.min(found + 1 / 2, this.tracks);
  }

  private holdsBack<Layer>(layers: readonly Layer[], windowsOf: (layer: Layer) => Window[]): boolean {
    const { state, target, budget, good } = this;
    const sequence = new Sequence(() => state, { budget, targetOf: () => target });
    let layer = 0;
    const add = (observation: PartObservation): void =>
      sequence.add({ ...observation, facts: { ...observation.facts, layer: layer++ } }, state.steady);
    const isHeld = (): boolean => sequence.due(false).some(({ result }) => result.verdict !== "pass");
    for (const _ of range(LIMITS.wait)) {
      add(good);
      sequence.take({ layer: layer - 1, verdict: "pass" } as LayerResult);
    }
    for (const made of layers) {
      const windows = windowsOf(made);
      const searches = searchLayer(target, windows);
      if (beyondChance(searches, budget.doubt).length > 0) return true;
      add({ ...this.observed(windows), evidence: lastingEvidence(searches) });
      if (isHeld()) return true;
    }
    for (const last = layer; sequence.waiting.some((waiting) => waiting < last); ) {
      add(good);
      if (isHeld()) return true;
    }
    return false;
  }

  private observed(windows: readonly Window[]): PartObservation {
    const { value, noise, build } = this.target.read(windows);
    const sensitivity = this.state.calibration.reader.usual?.sensitivity ?? [];
    const facts = { windows: windows.length, value: null } as LayerFacts;
    return { facts, doubts: [], isTelling: true, reading: { value, noise, build, sensitivity } };
  }
}

/** Finds detection limits. Parts that are alike in plan and size share one simulation. */
export class DetectionLimits {
  private readonly known = new Map<string, Detectable>();

  constructor(private readonly state: SensorState) {}

  /** For some layers of one part: in the one of median size, at the composition where a fault is hardest to find. */
  of(layers: readonly LayerResult[], plan: PartPlan, set: number): Detectable | undefined {
    const { rate, window, trigger } = this.state.calibration.model.rig;
    const rows = [
      ...groupBy(
        layers,
        ({ planned, allowed }) => `${planned} ${allowed && Math.round(allowed[1] - allowed[0])}`,
      ).values(),
    ];
    const targets = rows.flatMap((own) =>
      [own[0], own[own.length - 1]].flatMap(({ layer }) => plan.targetOf(layer, set) ?? []),
    );
    if (targets.length === 0) return undefined;
    const usual = layers.toSorted((one, other) => one.judgedSeconds - other.judgedSeconds)[layers.length >> 1];
    const share = (usual.measuredSeconds ?? usual.laserSeconds) / usual.laserSeconds;
    const size = (share * usual.judgedSeconds * rate) / window;
    // In half octaves, so that few simulations serve a plate.
    const coarse = (value: number): number => 2 ** (Math.round(2 * Math.log2(value)) / 2);
    const trackLength = trigger ? Math.min(coarse(size / share / usual.tracks), TRACK_WINDOWS) : 1;
    const section = { trackLength, tracks: Math.max(Math.round(coarse(size) / trackLength), 1) };
    return this.in(section, targets[argmax(targets.map(({ fault }) => fault.hardness))], plan.budget);
  }

  in(section: Section, target: Target, budget: Budget): Detectable {
    const key = [
      target.wanted,
      section.tracks,
      section.trackLength,
      Math.round(budget.doubt.surprise),
      budget.layers < LASTING_LAYERS && budget.layers,
    ].join();
    const found = this.known.get(key) ?? this.simulate(section, target, budget);
    this.known.set(key, found);
    return found;
  }

  private simulate(section: Section, target: Target, budget: Budget): Detectable {
    const { rate, window } = this.state.calibration.model.rig;
    const simulation = new Simulation(this.state, target, budget, section);
    let layers = Math.min(LASTING_LAYERS, budget.layers);
    let lasting = simulation.share(layers, TOGETHER);
    for (; lasting > 1 && 2 * layers <= Math.min(REACH, budget.layers); lasting = simulation.share(layers, TOGETHER))
      layers *= 2;
    const oneLayer = simulation.share(1, TOGETHER);
    const seconds = (simulation.size * window) / rate;
    return {
      size: target.fault.size,
      oneLayer: oneLayer * seconds,
      lasting: Math.min(lasting, oneLayer) * seconds,
      scattered: Math.min(simulation.share(layers, SCATTERED), 1),
      layers,
    };
  }
}
