import { groupBy } from "../base/lists.js";
import { argmax, sum } from "../base/statistics.js";
import { duration, listOf } from "../base/wording.js";
import type { Model } from "../model/model.js";
import type { ScoreEvent, WindowResult } from "../model/scoring/window-result.js";
import { indexOfSet, SetScorer, setModels } from "../model/set-models.js";
import { valuesOf } from "../plate/grade.js";
import { groupBySet, type ParameterSet, parameterSetOf, setInWords } from "../plate/parameters.js";
import type { Allowance } from "../plate/plan.js";
import type { StatedEvent } from "../verdict/observation.js";
import type { Doubt } from "../verdict/verdict.js";

/** What a model can say of laser time: its composition, whether it is like a reference, or nothing. */
export type Role = { kind: "measures" | "reference"; set: number } | { kind: "unknown"; doubt: Doubt };

/** An event as the fit of its parameter set has scored it. Without a `set`, that is the first. */
export type SetEvent = ScoreEvent & { set?: number };
export type SetWindow = WindowResult & { set?: number };

/** One part's events in one layer, by what can be said of them. */
export interface Covered {
  measured: SetEvent[];
  /** That with the most of them. */
  set: number;
  /** The windows at references, and all other laser time as unscored. */
  others: SetEvent[];
  isMostlyMeasured: boolean;
  doubts: Doubt[];
  parameterSets: ParameterSet[];
}

const unknown = (reason: string): Role => ({ kind: "unknown", doubt: { cause: "unknown-parameters", reason } });

/** Of laser time at these parameters, where the plan asks for these `ends`. */
export function roleOf(model: Model, parameters: ParameterSet | undefined, ends: Allowance["ends"]): Role {
  const isStated = model.parameterSets.length > 0;
  if (isStated && !parameters) return unknown("Nothing states the laser's power and speed for it.");
  const at = isStated && parameters ? ` at ${setInWords(parameters)}` : "";
  const set = isStated && parameters ? indexOfSet(model, parameters) : 0;
  if (set < 0) return unknown(`The model was not calibrated${at}.`);
  const { grades } = setModels(model)[set];
  const values = valuesOf(grades);
  const isCovered = ({ label, value }: Allowance["ends"][number]): boolean =>
    value !== null && values.length > 0
      ? value >= values[0] && value <= values[values.length - 1]
      : grades.some((grade) => (value === null ? grade.label === label : grade.value === value));
  if (grades.length === 1 && ends.some(isCovered)) return { kind: "reference", set };
  // Beyond the grades of a model as a whole, a layer can still fail.
  if (grades.length > 1 && (!model.setFits || ends.every(isCovered))) return { kind: "measures", set };
  return unknown(`The model was calibrated${at} only with ${listOf(grades.map(({ label }) => label))}.`);
}

const samplesIn = (events: readonly ScoreEvent[]): number =>
  sum(events.map((one) => ("length" in one ? one.length : 0)));

/** Sorts laser time by its parameters. */
export class Coverage {
  private readonly scorer: SetScorer;

  constructor(private readonly model: Model) {
    this.scorer = new SetScorer(model);
  }

  sort(events: readonly StatedEvent[], allowance: Allowance | undefined): Covered {
    const { model, scorer } = this;
    const covered: Covered = {
      measured: [],
      set: 0,
      others: [],
      isMostlyMeasured: true,
      doubts: [],
      parameterSets: [],
    };
    const roles = new Map<StatedEvent["parameters"], Role & { parameters?: ParameterSet }>();
    for (const event of events) {
      if (!("length" in event)) continue;
      if (!roles.has(event.parameters)) {
        const parameters = parameterSetOf(event.parameters, allowance?.row.parameters);
        roles.set(event.parameters, { ...roleOf(model, parameters, allowance?.ends ?? []), parameters });
      }
    }
    const hasMeasured = [...roles.values()].some(({ kind }) => kind === "measures") || roles.size === 0;
    const doubts = new Map<string, Doubt>();
    for (const event of events) {
      if (!("length" in event)) {
        covered[hasMeasured ? "measured" : "others"].push(event);
        continue;
      }
      const role: Role = event.bar ? { kind: "unknown", doubt: event.bar } : (roles.get(event.parameters) as Role);
      const scored = role.kind !== "unknown" && (event.kind === "window" ? scorer.score(event, role.set) : event);
      if (scored) covered[role.kind === "measures" ? "measured" : "others"].push(scored);
      else {
        const doubt = role.kind === "unknown" ? role.doubt : this.tooLong(role.set);
        doubts.set(doubt.reason, doubt);
        covered.others.push({ kind: "unscored", track: event.track, start: event.start, length: event.length });
      }
    }
    const bySet = [
      ...groupBy(
        covered.measured.filter((event) => "length" in event),
        (event) => event.set ?? 0,
      ),
    ];
    covered.set = bySet[argmax(bySet.map(([, own]) => samplesIn(own)))]?.[0] ?? 0;
    covered.isMostlyMeasured = samplesIn(covered.measured) >= samplesIn(covered.others);
    covered.doubts = [...doubts.values()];
    const isChief = (role: Role): number => Number(role.kind === "measures" && role.set === covered.set);
    const stated = [...roles.values()].filter(({ parameters }) => parameters);
    covered.parameterSets = groupBySet(stated, ({ parameters }) => parameters as ParameterSet)
      .sort((one, other) => isChief(other.items[0]) - isChief(one.items[0]))
      .map(({ set }) => set);
    return covered;
  }

  private tooLong(set: number): Doubt {
    const { parameterSets, fitted, rig } = setModels(this.model)[set];
    const longest = duration(fitted.scales[0].longest / rig.rate);
    const reason = `The model was calibrated at ${setInWords(parameterSets[0])} only with tracks of up to ${longest}, and some here are longer.`;
    return { cause: "unknown-parameters", reason };
  }
}
