import { commonest } from "../base/lists.js";
import { argmax, sum } from "../base/statistics.js";
import type { ParameterSet } from "../plate/parameters.js";
import type { CopyFinder } from "../verdict/copies.js";
import { faultDoubt, isUsable, joinedFaults, type LayerTally } from "../verdict/layer-tally.js";
import type { LayerFacts, PartLayer, PartObservation } from "../verdict/observation.js";
import type { Doubt } from "../verdict/verdict.js";
import { AlarmDetector } from "./alarms.js";
import { isAstray, verdictOn } from "./decide.js";
import type { Estimate } from "./estimate.js";
import { type CorrectedPart, type Estimator, readingOf, rounded } from "./estimator.js";
import { lastingEvidence } from "./lasting.js";
import { isForeign } from "./misfit.js";
import { normalBelow } from "./normal.js";
import type { PartPlan } from "./part-plan.js";
import { LIMITS } from "./priors.js";
import { beyondChance, doubtOf, type Search, searchLayer } from "./search.js";
import type { Belief } from "./sensor-filter.js";
import { type Target, UNCALIBRATED } from "./target.js";
import type { Unmeasured } from "./unmeasured.js";
import { meanValue } from "./windows.js";

export interface Observing {
  estimator: Estimator;
  /** With this layer counted. */
  belief: Belief;
  plan: PartPlan;
  copies: CopyFinder;
  firstTrack?: number;
  parameterSets: ParameterSet[];
  /** Where some of its laser time is not at a parameter set that measures. */
  unmeasured?: Unmeasured;
}

const TOO_FEW: Doubt = { cause: "too-few-windows", reason: "It has too few tracks to be compared with its reference." };
const UNPLANNED: Doubt = { cause: "unplanned", reason: "The plan neither covers nor skips it." };

function factsOf(
  { layer, part, notes }: PartLayer,
  read: CorrectedPart,
  value: number | null,
  { estimator, plan, parameterSets, unmeasured }: Observing,
): LayerFacts {
  const { usable, set } = read;
  const { model, values } = estimator.stateOf(set).calibration;
  const tallies = [read.tally, ...(unmeasured ? [unmeasured.tally] : [])];
  const total = (of: (tally: LayerTally) => number): number => sum(tallies.map(of));
  const windows = total(({ rows }) => rows.filter(isUsable).length);
  const gradeOf = (): number =>
    value === null ? commonest(usable.map((one) => one.grade)) : argmax(values.map((one) => -Math.abs(one - value)));
  return {
    layer,
    ...(part !== undefined && { part }),
    ...notes,
    planned: plan.rowOf(layer)?.composition ?? null,
    allowed: plan.allowanceOf(layer)?.allowed ?? null,
    label: usable.length > 0 ? model.grades[gradeOf()].label : null,
    value,
    windows,
    unfamiliar: total(({ rows }) => rows.length) - windows,
    tracks: total(({ tracks }) => tracks),
    laserSeconds: total(({ laser }) => laser) / model.rig.rate,
    judgedSeconds: total(({ judged }) => judged) / model.rig.rate,
    faults: joinedFaults(tallies.flatMap((tally) => tally.faults())),
    ...(parameterSets.length > 0 && { parameterSets }),
    ...(unmeasured && { measuredSeconds: read.tally.laser / model.rig.rate }),
  };
}

/** What speaks against a layer before anything is read: its source, its sensors, and how much of it is usable. */
function plainDoubts(given: readonly Doubt[], { tally, windows, usable }: CorrectedPart): Doubt[] {
  const unusable = windows.length - usable.length;
  // Among a handful of windows, a third can be strange by chance.
  const most = unusable > LIMITS.fewestWindows ? LIMITS.unusable : 1 / 2;
  const isMostlyUnusable = !tally.isMostlyJudged || tally.judged < (1 - most) * tally.scored;
  const ofSignals = tally.breakdown() ?? (isMostlyUnusable ? faultDoubt(tally.rows) : undefined);
  return [...given, ofSignals ?? (given.length > 0 ? undefined : tally.shortfall())].flatMap((doubt) => doubt ?? []);
}

/** What the detectors find in a finished layer. */
function findings(
  read: CorrectedPart,
  target: Target,
  estimate: Estimate,
  observing: Observing,
): Pick<PartObservation, "doubts" | "proof" | "patch" | "evidence" | "suspects"> {
  const { estimator, belief, firstTrack } = observing;
  const { budget } = observing.plan;
  const describe = (search: Search): Doubt => doubtOf(search, target, read.windows, read.tally);
  const searches = searchLayer(target, read.windows);
  const found = beyondChance(searches, budget.doubt);
  const isWhollyOff = isAstray(target, estimate, budget.doubt);
  // A stretch was picked as the worst of many, so it must lie far outside when it is read by itself.
  const proof = beyondChance(searches, budget.fail).find(({ detector, highest: { from, to } }) => {
    if (detector.seeks !== "stretch" || verdictOn(target, estimate, budget) === "fail") return false;
    const alone = estimator.estimateAlone(target, read.scored.slice(from, to), read.set, {
      rarity: budget.doubt,
      before: belief,
    });
    return alone && target.chanceOutside(alone) > normalBelow(target.stretchDeviations);
  });
  // A monitor would have raised these alarms, and a layer with a composition alarm never passes.
  const detector =
    found.length === 0 && !isWhollyOff ? new AlarmDetector(estimator, target, read.set, budget, firstTrack) : undefined;
  const alarms = detector
    ? read.scored
        .flatMap((event) => ((event.set ?? 0) === read.set ? detector.push(event) : []))
        .filter(({ kind }) => kind === "composition")
    : [];
  const all = [...found.map(describe), ...alarms.map(({ cause, reason }) => ({ cause, reason }))];
  const suspects = searches.filter(({ surprise }) => surprise > 0);
  return {
    doubts: all.filter(({ cause }) => cause !== "part-off-plan").slice(0, 1),
    proof: proof && describe(proof),
    patch: isWhollyOff ? undefined : all.find(({ cause }) => cause === "part-off-plan"),
    // A layer that is wrong as a whole says nothing of a small fault that lasts.
    evidence: isWhollyOff ? undefined : lastingEvidence(searches).map((each) => Math.round(100 * each) / 100),
    suspects:
      suspects.length > 0 ? Object.fromEntries(suspects.map((one) => [one.detector.name, describe(one)])) : undefined,
  };
}

/** All that one part's own windows show in one layer. It changes nothing. */
export function observePart(given: PartLayer, read: CorrectedPart, observing: Observing): PartObservation {
  const { estimator, belief, plan, copies, unmeasured } = observing;
  const { tally, usable, windows, scored, set } = read;
  const state = estimator.stateOf(set);
  const { errors } = state.calibration;
  const { layer } = given;
  const target = usable.length > 0 ? plan.targetOf(layer, set) : undefined;
  const reading = target && {
    ...readingOf(target, usable),
    ...(set > 0 && { set }),
    ...(unmeasured && { windows: usable.length }),
  };
  const estimate = reading && state.estimate(reading, usable.length, belief);
  const value = errors && usable.length > 0 ? (estimate?.value ?? meanValue(usable)) : null;
  for (const [at, window] of windows.entries()) if (errors && window.usable) tally.rows[at].value = window.value;
  const rows = unmeasured ? [...tally.rows, ...unmeasured.tally.rows].sort((a, b) => a.start - b.start) : tally.rows;
  const seen = { facts: factsOf(given, read, value, observing), windows: rows, reading };

  const has = (wanted: Doubt["cause"]): boolean => given.doubts.some(({ cause }) => cause === wanted);
  if (given.excuse !== undefined) return { ...seen, doubts: [], excuse: given.excuse };
  if (!plan.rowOf(layer)) return { ...seen, doubts: [UNPLANNED, ...given.doubts] };
  if (!plan.isJudged(layer))
    return has("uncertain-number")
      ? { ...seen, doubts: given.doubts }
      : { ...seen, doubts: [], excuse: "The plan skips it." };

  const against = [...given.doubts, ...(unmeasured?.doubts ?? [])];
  const keys = [...scored.flatMap(({ key }, at) => (windows[at].usable ? key : [])), ...(unmeasured?.keys ?? [])];
  const copied = (): Doubt | undefined => {
    seen.facts.key = keys.reduce((least, key) => Math.min(least, key));
    return copies.doubt(layer, keys);
  };
  const compared = given.doubts.length === 0 && unmeasured?.state;
  if (unmeasured && tally.laser === 0) {
    const late = against.length > 0 ? undefined : unmeasured.match ? copied() : TOO_FEW;
    return { ...seen, ...compared, match: unmeasured.match, doubts: late ? [late] : against };
  }

  const doubts = plainDoubts(against, read);
  const misfit: PartObservation["misfit"] = read.misfit && [rounded(read.misfit[0]), rounded(read.misfit[1])];
  const isTelling = tally.isMostlyJudged && target?.isCalibrated && !has("unreadable");
  if (!estimate || !isTelling) return { ...seen, doubts: doubts.length > 0 ? doubts : [target?.bar ?? UNCALIBRATED] };
  if (has("uncertain-number")) {
    const fails = (row: Target): boolean => verdictOn(row, estimate, plan.budget) === "fail";
    const fitsNoRow = !isForeign(misfit, plan.budget.doubt) && plan.targetsNear(layer)?.every(fails);
    const reason = `It reads ${target.tell(estimate)}, which no row of the plan allows.`;
    return { ...seen, doubts, proof: fitsNoRow ? { cause: "off-plan", reason } : undefined };
  }

  const copy = copied();
  const found = findings(read, target, estimate, observing);
  const [first] = [...found.doubts, target.bar, copy].flatMap((doubt) => doubt ?? []);
  // A copy is no new evidence.
  return {
    ...seen,
    ...found,
    ...(copy && { evidence: undefined }),
    misfit,
    ...compared,
    isTelling,
    doubts: doubts.length > 0 || !first ? doubts : [first],
  };
}
