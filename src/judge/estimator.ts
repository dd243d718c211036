import { runsOf } from "../base/lists.js";
import { argmax, mean, sum } from "../base/statistics.js";
import { addScaled, dot } from "../model/algebra.js";
import { type Misfit, type NoiseEvidence, pooledMisfit, type SensorEvidence } from "../model/measurement/evidence.js";
import type { PartReading, WindowReading } from "../model/measurement/layer-reader.js";
import type { Model } from "../model/model.js";
import type { WindowResult } from "../model/scoring/window-result.js";
import { setModels } from "../model/set-models.js";
import { isUsable, LayerTally, MOST_WINDOWS } from "../verdict/layer-tally.js";
import type { Reading } from "../verdict/observation.js";
import type { Rarity } from "./budget.js";
import { Calibration } from "./calibration.js";
import type { SetEvent, SetWindow } from "./coverage.js";
import type { Estimate } from "./estimate.js";
import { isForeign, wideningOf } from "./misfit.js";
import { readSets } from "./read-sets.js";
import { type Belief, meanState, type SensorFilter } from "./sensor-filter.js";
import { type PartEvidence, SensorState } from "./sensor-state.js";
import type { Target } from "./target.js";
import { meanValue, type Window } from "./windows.js";

/** A window whose value has `shift` taken off, for the sensors' changes and the bias of its composition. */
export type Corrected = Window & WindowReading & { shift: number; track: number };

/** The windows of one part in one layer, corrected. `scored`, `windows` and the tally's rows go together. */
export interface CorrectedPart {
  /** The parameter set in whose terms all its windows are read. */
  set: number;
  tally: LayerTally;
  scored: SetWindow[];
  windows: Corrected[];
  usable: Corrected[];
  misfit?: Misfit;
  /** What it says of the sensors. None where it may be another material. */
  evidence?: PartEvidence;
}

interface Setting {
  /** How surely a misfit must lie past its limit. */
  rarity: Rarity;
  /** Of the whole layer. */
  firstTrack?: number;
  /** What is known of the sensors, if more than the filter has. */
  before?: Belief;
}

/** To six digits, which is all that a record need keep. */
export const rounded = (value: number): number => Number(value.toPrecision(6));

/** What some usable windows read together, with their corrections undone, so that any belief can be applied to it. */
export function readingOf(target: Pick<Target, "read">, usable: readonly Corrected[]): Reading {
  const { shares, value, noise, build } = target.read(usable);
  const sensitivity = new Float64Array(usable[0].sensitivity.length);
  for (const [at, window] of usable.entries()) addScaled(sensitivity, window.sensitivity, shares[at]);
  const shift = sum(usable.map((window, at) => shares[at] * window.shift));
  return {
    value: rounded(value + shift),
    noise: rounded(noise),
    build: rounded(build),
    sensitivity: [...sensitivity].map(rounded),
  };
}

/** The measurement model at work on a build. Reading changes nothing: only `update` makes a layer count. */
export class Estimator {
  /** Of the parameter set that measures with the most windows. The sensors are the same at every set. */
  readonly state: SensorState;
  readonly filter: SensorFilter;
  private readonly states: SensorState[] = [];
  private noises: NoiseEvidence = [];

  constructor(
    private readonly model: Model,
    layers: number,
  ) {
    const sizes = setModels(model).map(({ grades, heldOutWindows }) =>
      grades.length > 1 ? sum(heldOutWindows.length) : 0,
    );
    this.state = this.stateOf(argmax(sizes));
    this.filter = this.state.filter(layers);
  }

  stateOf(set = 0): SensorState {
    this.states[set] ??= new SensorState(Calibration.of(setModels(this.model)[set]));
    return this.states[set];
  }

  update({ noises, ...evidence }: SensorEvidence & { noises: NoiseEvidence }): void {
    this.filter.update(evidence);
    this.noises = noises;
  }

  /** Reads the parts of the next layer together. Only those that are `planned` speak of the sensors. */
  read(
    given: readonly { events: readonly SetEvent[]; set: number; isPlanned: boolean }[],
    { rarity, firstTrack, before = this.filter.belief }: Setting,
  ): {
    parts: CorrectedPart[];
    evidence?: SensorEvidence;
    belief: Belief;
    noises: NoiseEvidence;
    hasBackground: boolean;
  } {
    const { state } = this;
    const scored = given.map(({ events }) => events.filter((event) => event.kind === "window").slice(0, MOST_WINDOWS));
    const { parts: readings, ...background } = readSets(
      scored,
      given.map(({ set }) => set),
      (set) => this.stateOf(set).calibration,
      this.noises,
    );
    const parts = readings.map((reading, at) => {
      const part = this.partOf(given[at], scored[at], reading, { rarity, firstTrack });
      return given[at].isPlanned ? part : { ...part, evidence: undefined };
    });
    const counted = state.directions.length > 0 ? parts.flatMap((part) => part.evidence ?? []) : [];
    const { scores, information } = state.evidenceOf(counted);
    const evidence =
      counted.length > 0 ? { scores: scores.map(rounded), information: information.map(rounded) } : undefined;
    const belief = evidence ? this.filter.after(evidence, before) : before;
    for (const part of parts) {
      this.correct(part, belief);
      // A material that mimics a changed sensor gives itself away, as the other parts share the sensor.
      if (part.misfit && part.evidence) part.misfit[0] += state.disagreement(part.evidence, belief);
    }
    return { parts, evidence, belief, ...background };
  }

  /** What some windows would read as a layer of their own, which follows `before`. Undefined if they cannot tell. */
  estimateAlone(target: Target, events: readonly SetWindow[], set: number, setting: Setting): Estimate | undefined {
    const { parts, belief } = this.read([{ events, set, isPlanned: true }], setting);
    const [{ usable, misfit }] = parts;
    if (usable.length <= events.length / 2 || isForeign(misfit, setting.rarity)) return undefined;
    return this.stateOf(set).estimate(
      readingOf(target, usable),
      usable.length,
      belief,
      wideningOf(misfit, [], setting.rarity),
    );
  }

  /** One window as the statistics take it, but for its weight. `before` is the one before it. */
  windowOf(
    { label, length, track, set }: SetWindow,
    reading: WindowReading | undefined,
    before?: WindowResult,
    { calibration }: SensorState = this.stateOf(set),
  ): Corrected {
    const { value = NaN, sensitivity = [], inflation = 1 } = reading ?? {};
    const fullness = Math.min(length / calibration.model.rig.window, 1);
    const [grade, isTail] = [calibration.indexOf(label), fullness < 1 && before?.track === track];
    return {
      usable: reading !== undefined,
      grade,
      value,
      fullness,
      isTail,
      weight: 1,
      inflation,
      sensitivity,
      shift: 0,
      track,
    };
  }

  /** Gives what the sensors' changes add to a window with this sensitivity. */
  shiftUnder(belief: Belief, set: number): (window: Corrected) => number {
    const [changes, shifts] = [meanState(belief), new Map<readonly number[], number>()];
    return ({ sensitivity }) => {
      const shift = shifts.get(sensitivity) ?? dot(this.stateOf(set).loadings(sensitivity), changes);
      shifts.set(sensitivity, shift);
      return shift;
    };
  }

  private partOf(
    { events, set }: { events: readonly SetEvent[]; set: number },
    scored: SetWindow[],
    reading: PartReading,
    setting: Setting,
  ): CorrectedPart {
    const misfit = reading.misfits.length > 0 ? pooledMisfit(reading.misfits) : undefined;
    const isOther = isForeign(misfit, setting.rarity);
    // A window that only a background made strange counts after all, unless the whole is strange without it too.
    const tally = new LayerTally(setting.firstTrack);
    for (const event of events) {
      const isCleared = event.kind === "window" && event.unfamiliar && !isOther && reading.windows[tally.rows.length];
      tally.add(isCleared ? { ...event, unfamiliar: false, fault: null } : event);
    }
    const windows = scored.map((event, at) =>
      this.windowOf(
        event,
        isUsable(tally.rows[at]) ? reading.windows[at] : undefined,
        scored[at - 1],
        this.stateOf(set),
      ),
    );
    for (const track of runsOf(windows, (before, window) => before.track === window.track))
      this.stateOf(set).calibration.weigh(track);
    const usable = windows.filter((window) => window.usable);
    const part = { set, tally, scored, windows, usable, misfit };
    if (isOther || usable.length === 0 || !tally.isMostlyJudged) return part;
    const [weight, size] = [mean(usable.map((one) => one.weight)), sum(usable.map((one) => one.fullness))];
    return { ...part, evidence: { scores: reading.scores, information: reading.information, weight, size } };
  }

  /** Takes what the sensors have done off each window, and then the bias of what they read together. */
  private correct({ usable, set }: CorrectedPart, belief: Belief): void {
    const { errors } = this.stateOf(set).calibration;
    if (!errors || usable.length === 0) return;
    const shiftOf = this.shiftUnder(belief, set);
    const move = (window: Corrected, by: number): void => {
      window.value -= by;
      window.shift += by;
    };
    for (const window of usable) move(window, shiftOf(window));
    const read = meanValue(usable);
    const bias = read - errors.unbiased(read);
    for (const window of usable) move(window, bias);
  }
}
