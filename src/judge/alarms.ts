import { TRACK_WINDOWS } from "../model/measurement/reference.js";
import type { WindowResult } from "../model/scoring/window-result.js";
import type { Doubt } from "../verdict/verdict.js";
import type { Budget } from "./budget.js";
import type { SetEvent, SetWindow } from "./coverage.js";
import type { Corrected, Estimator } from "./estimator.js";
import { BUDGET } from "./priors.js";
import { detectorsOf, doubtOf, Search } from "./search.js";
import { heightByChance } from "./stretch.js";
import type { Target } from "./target.js";
import { type Comparing, observeUnmeasured } from "./unmeasured.js";

/** Limits are those of a layer with at least so many windows, as its length is not known while it is printed. */
const USUAL_WINDOWS = 100;

export type LayerAlarm = Doubt & { kind: "composition" | "signal"; windows: number };

/**
 * Raises alarms while a layer is printed at one parameter set, once for each kind. Its detectors take each window as the sensors were last
 * known to be. What they find is then put to the whole measurement model, so that a changed sensor raises no alarm.
 */
export class AlarmDetector {
  private readonly events: SetWindow[] = [];
  private readonly raised = new Set<LayerAlarm["kind"]>();
  private readonly shiftOf: (window: Corrected) => number;
  private searches: Search[];
  private latest?: WindowResult;
  private track: Corrected[] = [];
  private windows = 0;
  /** Each check reads the layer so far, so those that find nothing come ever more seldom. */
  private nextCheck = 0;

  constructor(
    private readonly estimator: Estimator,
    private readonly target: Target,
    private readonly set: number,
    private readonly budget: Budget,
    private readonly firstTrack?: number,
  ) {
    this.searches = detectorsOf(target).map((detector) => new Search(detector));
    this.shiftOf = estimator.shiftUnder(estimator.filter.belief, set);
  }

  push(event: SetWindow): LayerAlarm[] {
    this.events.push(event);
    const { calibration } = this.estimator.stateOf(this.set);
    const window = this.estimator.windowOf(event, calibration.reader.alone(event), this.latest);
    if (window.usable && calibration.errors)
      window.value = calibration.errors.unbiased(window.value - this.shiftOf(window));
    this.track = [...(this.latest?.track === event.track ? this.track.slice(1 - TRACK_WINDOWS) : []), window];
    calibration.weigh(this.track);
    this.latest = event;
    this.windows++;
    for (const search of this.searches) search.take(window);
    return this.windows >= this.nextCheck && this.searches.some((search) => this.isDue(search)) ? this.check() : [];
  }

  private isDue({ highest, detector }: Search): boolean {
    const limit = this.budget.doubt.surprise + heightByChance(Math.max(this.windows, USUAL_WINDOWS));
    return highest.height >= limit && !this.raised.has(detector.seeks === "unfamiliar" ? "signal" : "composition");
  }

  private check(): LayerAlarm[] {
    const { estimator, target, events, set, firstTrack } = this;
    const rarity = this.budget.doubt;
    const { parts, belief } = estimator.read([{ events, set, isPlanned: true }], { rarity, firstTrack });
    const [{ windows, scored, tally }] = parts;
    this.searches = this.searches.map(({ detector }) => new Search(detector).over(windows));
    this.nextCheck = this.windows * (1 + 1 / 8);
    return this.searches.flatMap((search) => {
      if (!this.isDue(search)) return [];
      const doubt = doubtOf(search, target, windows, tally);
      if (search.detector.seeks === "unfamiliar") return this.raise("signal", doubt);
      const { from, to } = search.highest;
      const estimate = estimator.estimateAlone(target, scored.slice(from, to), set, { rarity, before: belief });
      // A stretch that still grows may soon be sure.
      if (this.windows - to < to - from) this.nextCheck = Math.min(this.nextCheck, this.windows + (to - from) / 4);
      return estimate && target.chanceOutside(estimate) >= 1 - BUDGET.badLayerPassed
        ? this.raise("composition", doubt)
        : [];
    });
  }

  private raise(kind: LayerAlarm["kind"], doubt: Doubt): LayerAlarm[] {
    if (this.raised.has(kind)) return [];
    this.raised.add(kind);
    return [{ ...doubt, kind, windows: this.windows }];
  }
}

/** Raises one alarm as soon as the layer so far departs from a reference. */
export class DepartureDetector {
  private readonly others: SetEvent[] = [];
  /** Each check reads the layer so far, so they come ever more seldom. */
  private nextCheck = USUAL_WINDOWS / 4;

  constructor(private readonly comparing: Comparing) {}

  push(events: readonly SetEvent[]): LayerAlarm[] {
    const { others, comparing } = this;
    return events.flatMap((event) => {
      if (event.kind !== "window" || others.push(event) < this.nextCheck) return [];
      // Looking again and again is many tests, and the layer's own verdict has the sharpest.
      const budget = { ...comparing.budget, reference: comparing.budget.doubt };
      const [doubt] = observeUnmeasured({ others, doubts: [] }, { ...comparing, budget }).doubts;
      const kind = doubt?.cause === "departs" ? "composition" : doubt?.cause === "sensor-fault" && "signal";
      this.nextCheck = kind ? Infinity : 1.5 * others.length;
      return kind ? { ...doubt, kind, windows: others.length } : [];
    });
  }
}
