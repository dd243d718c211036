import { count } from "../base/wording.js";
import type { ScoreEvent } from "../model/scoring/window-result.js";
import type { PlanRow } from "../plate/plan.js";
import { faultDoubt, type WindowRow } from "../verdict/layer-tally.js";
import type { Alarm, Doubt, InputFile, LayerResult } from "../verdict/verdict.js";
import { type Decision, decisionOn, isAstray, verdictOn } from "./assess.js";
import type { Budget } from "./budget.js";
import type { Calibration } from "./calibration.js";
import type { Estimate } from "./error-model.js";
import { stretchEvidence } from "./lasting.js";
import { LayerWindows, type Search, searchesFor } from "./layer-windows.js";
import { type JudgingModel, meanOf, type Observation } from "./observation.js";
import { Z_95 } from "./quantiles.js";
import type { Gap } from "./sensor-agreement.js";
import { heightByChance } from "./stretch.js";
import type { Target, Watch } from "./target.js";
import { isMostlyUnheard } from "./unfamiliar.js";

/** Alarm limits are those of a layer with at least so many windows, as its length is not known while it is printed. */
const USUAL_WINDOWS = 100;

/** A verdict with all that a record keeps of it. */
export interface JudgedLayer {
  result: LayerResult;
  windows: WindowRow[];
  input?: InputFile;
  /** For the judge to set beside other layers. */
  findings?: Findings;
}

/** What one layer shows, where enough of it is usable to tell. */
export interface Findings {
  target: Target;
  estimate: Estimate;
  /** Whether nothing speaks against it, unless its reading as a whole. */
  isClear: boolean;
  /** How far each watch's worst stretch stands above chance, and each way in which it adds to the evidence over layers. */
  surprises: { watch: Watch; surprise: number; lasting: number[]; stretch?: Doubt }[];
  /** None where each sensor surely reads it wrong. */
  gaps?: Gap[];
  /** Where each sensor alone reads it, from −1 at the lower limit to 1 at the upper. */
  alone: number[];
  /** Of its usable windows. */
  keys: number[];
}

export interface LayerSetting {
  model: JudgingModel;
  calibration: Calibration;
  budget: Budget;
  layer: number;
  /** Of the whole layer, where this is one part of it. */
  firstTrack?: number;
  /** Neither for a layer outside the plan, and no target for one that it skips. */
  row?: PlanRow;
  target?: Target;
  /** The least fault that would be found among these usable windows, of so many laser seconds. */
  detects(target: Target, usable: readonly Observation[], estimate: Estimate, laser: number): LayerResult["detects"];
  /** Whether these usable windows would fail whichever row of the plan were theirs. */
  fitsNoRow(usable: readonly Observation[]): boolean;
}

const SKIPPED: Decision = { verdict: "skipped", cause: "skipped", reason: "The plan skips it." };

export function inconclusive(doubts: readonly Doubt[]): Decision {
  const reasons = new Set(doubts.map(({ reason }) => reason));
  return { verdict: "inconclusive", cause: doubts[0].cause, reason: [...reasons].join(" ") };
}

/** Judges one layer from its own windows, as they come. It changes nothing outside itself. */
export class LayerJudge {
  private readonly windows: LayerWindows;
  private readonly live: Search[];
  private readonly raised = new Map<string, Doubt>();

  constructor(private readonly setting: LayerSetting) {
    this.windows = new LayerWindows(setting.calibration, setting.model.rig.window, setting.firstTrack);
    this.live = setting.target ? searchesFor(setting.target) : [];
  }

  /** Takes the next events of the layer, and gives the alarms that they raise. A layer with an alarm never passes. */
  push(events: Iterable<ScoreEvent>): Alarm[] {
    const { layer, target, budget } = this.setting;
    const { windows } = this;
    const alarms: Alarm[] = [];
    const raise = (kind: "composition" | "signal", doubtOf: () => Doubt): void => {
      if (this.raised.has(kind)) return;
      const doubt = doubtOf();
      this.raised.set(kind, doubt);
      alarms.push({ kind, layer, windows: windows.all.length, message: doubt.reason });
    };
    for (const event of events) {
      const window = windows.add(event);
      if (event.kind === "stuck-trigger" && !event.isSuspected && target)
        raise("signal", () => windows.tally.breakdown() as Doubt);
      if (!window || !target) continue;
      const limit = budget.doubt.surprise + heightByChance(Math.max(windows.all.length, USUAL_WINDOWS));
      for (const search of this.live) {
        search.take(window);
        if (search.highest.height >= limit)
          raise(search.watch.seeks === "unfamiliar" ? "signal" : "composition", () => windows.doubtOf(search, target));
      }
    }
    return alarms;
  }

  /** The verdict from the layer alone. `doubts` are what the caller knows against it, such as that it is cut off. */
  finish(doubts: readonly Doubt[] = []): JudgedLayer {
    const { layer, row, target, calibration, model } = this.setting;
    const { tally, all, keys } = this.windows;
    const usable = this.windows.end();
    const estimate = usable.length > 0 ? target?.measure(usable) : undefined;
    const { findings, ...decision } = this.decide(usable, estimate, doubts);
    const hasValue = usable.length > 0 && calibration.errors;
    const value = hasValue ? (estimate?.value ?? meanOf(usable, (window) => window.value)) : null;
    const laserSeconds = tally.laser / model.rig.rate;
    const result: LayerResult = {
      layer,
      planned: row?.composition ?? null,
      label: calibration.labelOf(value, usable),
      value,
      interval: hasValue && estimate && target && calibration.isPossible ? target.interval(estimate) : null,
      windows: usable.length,
      ...decision,
      allowed: target && calibration.errors ? target.allowed : null,
      unfamiliar: all.length - usable.length,
      tracks: tally.tracks,
      laserSeconds,
      judgedSeconds: tally.judged / model.rig.rate,
      faults: tally.faults(),
    };
    if (findings) {
      result.detects = this.setting.detects(findings.target, usable, findings.estimate, laserSeconds);
      result.key = keys.reduce((least, key) => Math.min(least, key));
    }
    return { result, windows: tally.rows, findings };
  }

  private decide(
    usable: readonly Observation[],
    estimate: Estimate | undefined,
    given: readonly Doubt[],
  ): Decision & { findings?: Findings } {
    const { row, target, budget, calibration } = this.setting;
    const { tally, all, keys } = this.windows;
    if (!row) return inconclusive([{ cause: "unplanned", reason: "The plan neither covers nor skips it." }, ...given]);
    const has = (wanted: Doubt["cause"]): boolean => given.some(({ cause }) => cause === wanted);
    if (!target) return has("uncertain-number") ? inconclusive(given) : SKIPPED;

    const where = `in ${all.length - usable.length} of ${count(all.length, "window")}`;
    const unheard = tally.breakdown() ?? (isMostlyUnheard(all) ? faultDoubt(tally.rows, where) : undefined);
    const known = [...given, unheard ?? (given.length > 0 ? undefined : tally.shortfall())].flatMap((one) => one ?? []);
    // Where most windows are unfamiliar, the rest are only those that slipped through.
    const isTelling = tally.judged >= tally.scored / 2 && target.isCalibrated && !has("unreadable");
    if (!estimate || !isTelling) return inconclusive(known.length > 0 ? known : [target.bar as Doubt]);

    const whole = decisionOn(target, estimate, verdictOn(target, estimate, budget), "It reads");
    const isWhollyOff = isAstray(target, estimate, budget);
    const gaps = calibration.agreement.gaps(usable, estimate.value);
    // Past the end grades a sensor's reading flattens too, so half a grade beyond is as far as it can vouch.
    const { values } = calibration;
    const low = Math.max(target.allowed[0], values[0] - target.step / 2);
    const high = Math.min(target.allowed[1], values[values.length - 1] + target.step / 2);
    const alone = Array.from(
      usable[0].sensorValues,
      (_, sensor) => (2 * meanOf(usable, (one) => one.sensorValues[sensor]) - low - high) / (high - low),
    );
    // Two sensors' errors make up a gap, so this is about two deviations of either.
    const sure = 1 + (3 * Math.max(0, ...gaps.map(({ noise, build }) => Math.sqrt(noise + build ** 2)))) / (high - low);
    const isUnanimous = alone.length > 0 && [1, -1].some((side) => alone.every((place) => side * place > sure));
    // A layer that reads wrong does not fail if its sensors differ even a little, unless each surely reads it so.
    const rarity = isWhollyOff ? { deviations: Z_95 } : budget.doubt;
    const discord = isUnanimous ? undefined : calibration.agreement.doubt([gaps], rarity, isWhollyOff);
    const fails = whole.verdict === "fail" && !discord;
    if (has("uncertain-number")) {
      if (!fails || !this.setting.fitsNoRow(usable)) return inconclusive(known);
      return { ...whole, reason: `It reads ${target.tell(estimate)}, which no row of the plan allows.` };
    }

    const { surprises, proof } = this.search(target, estimate);
    const findings = { target, estimate, isClear: true, surprises, gaps: isUnanimous ? undefined : gaps, alone, keys };
    const doubted = { findings: { ...findings, isClear: false } };
    if (fails) return { ...whole, findings };
    if (proof && !discord) return { verdict: "fail", ...proof, ...doubted };
    if (known.length > 0) return { ...inconclusive(known), ...doubted };
    const found = surprises.filter(({ surprise }) => surprise >= budget.doubt.surprise);
    const strange = found.find(({ watch }) => watch.seeks === "unfamiliar")?.stretch ?? this.raised.get("signal");
    const patch = isWhollyOff ? undefined : (found[0]?.stretch ?? this.raised.get("composition"));
    const doubt = strange ?? target.bar ?? discord ?? patch;
    return doubt ? { ...inconclusive([doubt]), ...doubted } : { ...whole, findings };
  }

  /** What the watches find in the finished layer. `proof` is a stretch that is surely wrong. */
  private search(target: Target, estimate: Estimate): Pick<Findings, "surprises"> & { proof?: Doubt } {
    const { windows } = this;
    const { fail } = this.setting.budget;
    const searches = windows.search(target, estimate);
    const wrong = searches.find(
      ({ watch, surprise, highest }) =>
        watch.seeks === "stretch" && surprise >= fail.surprise && windows.liesSurelyOutside(highest, target),
    );
    const surprises = searches.map((search) => {
      const { watch, surprise, total } = search;
      const lasting = [stretchEvidence(surprise), ...(watch.isDiffuse ? [total] : [])];
      return { watch, surprise, lasting, stretch: surprise > 0 ? windows.doubtOf(search, target) : undefined };
    });
    return { surprises, proof: wrong && windows.doubtOf(wrong, target) };
  }
}
