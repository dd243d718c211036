import { groupBy, runsOf } from "../base/lists.js";
import { count } from "../base/wording.js";
import type { WindowResult } from "../model/scoring/window-result.js";
import { setInWords } from "../plate/parameters.js";
import { whereabouts } from "../plate/place.js";
import type { Allowance } from "../plate/plan.js";
import { faultDoubt, LayerTally, MOST_WINDOWS } from "../verdict/layer-tally.js";
import type { Doubt } from "../verdict/verdict.js";
import type { Budget } from "./budget.js";
import type { Calibration } from "./calibration.js";
import type { Covered, SetWindow } from "./coverage.js";
import { unfamiliarDetectors } from "./detectors.js";
import { type Estimator, rounded } from "./estimator.js";
import { LIMITS } from "./priors.js";
import type { Comparison, Departure, KnownChanges, References } from "./references.js";
import { beyondChance, Search } from "./search.js";

/** What a part shows in the laser time whose composition cannot be measured. */
export interface Unmeasured {
  tally: LayerTally;
  doubts: Doubt[];
  /** Of the windows at references. */
  keys: number[];
  departures: Departure[];
  /** Of the references that it is like. */
  means: Comparison["means"];
  /** What it can pass as, if it is all of the layer. */
  match?: { label: string; reason: string };
}

export interface Comparing {
  estimator: Estimator;
  references: References;
  known: KnownChanges;
  allowance?: Allowance;
  budget: Budget;
  firstTrack?: number;
}

const CAUSES = "The powder, the laser or a sensor may differ.";
/** Another powder can make a window seem any of these. */
const isStrange = ({ fault }: WindowResult): boolean => ["unknown", "noisy", "gain"].includes(fault?.kind ?? "");

/** "the reference of 40 at 200 W and 600 mm/s". */
function referenceInWords({ model: { grades, parameterSets } }: Calibration): string {
  return `the reference of ${grades[0].label}${parameterSets.map((set) => ` at ${setInWords(set)}`).join("")}`;
}

/** For a layer that was like its reference by itself. */
export function departsWithOthers(calibration: Calibration): Doubt {
  return {
    cause: "departs",
    reason: `Beside the layers around it, it departs from ${referenceInWords(calibration)}. ${CAUSES}`,
  };
}

/** A run or a scatter of windows that are each unlike the reference, as another alloy gives. */
function strangeAmong(
  windows: readonly SetWindow[],
  calibration: Calibration,
  { estimator, known, budget }: Comparing,
): SetWindow[] | undefined {
  const taken = windows.map((window, at) => ({
    ...estimator.windowOf(window, undefined, windows[at - 1]),
    usable: !window.fault || (known.hasBackground && isStrange(window)),
  }));
  for (const track of runsOf(taken, (before, window) => before.track === window.track)) calibration.weigh(track);
  const searches = unfamiliarDetectors(calibration.usualUnfamiliar([0])).map((detector) =>
    new Search(detector).over(taken),
  );
  const [found] = beyondChance(searches, budget.doubt);
  return found && windows.slice(found.highest.from, found.highest.to).filter(({ fault }) => fault);
}

/** It changes nothing. */
export function observeUnmeasured(
  { others, doubts: given }: Pick<Covered, "others" | "doubts">,
  comparing: Comparing,
): Unmeasured {
  const { estimator, references, known, allowance, budget, firstTrack } = comparing;
  const windows = others.filter((event) => event.kind === "window").slice(0, MOST_WINDOWS);
  const isBlend = allowance?.row.kind === "transition";
  const compared = [...groupBy(windows as SetWindow[], ({ set = 0 }) => set)].map(([set, own]) => {
    const { calibration } = estimator.stateOf(set);
    const measured = own.filter(
      (one): one is SetWindow & { features: Float32Array } => !!one.features && (!one.fault || isStrange(one)),
    );
    const comparison = references.compare(set, measured, known, budget);
    const strange = strangeAmong(own, calibration, comparing);
    return {
      ...comparison,
      calibration,
      own,
      strange,
      off: new Set<WindowResult>(comparison.found?.windows ?? strange),
    };
  });

  // Only the windows that depart count as unfamiliar, so that a map shows where they lie.
  const [tally, rowOf] = [new LayerTally(firstTrack), new Map<WindowResult, ReturnType<LayerTally["add"]>>()];
  for (const event of others) {
    if (event.kind !== "window") tally.add(event);
    else if (event.fault && !isStrange(event)) rowOf.set(event, tally.add(event));
    else rowOf.set(event, tally.add({ ...event, fault: null, unfamiliar: compared.some(({ off }) => off.has(event)) }));
  }
  const found = compared.flatMap(({ calibration, own, off, found, strange }): Doubt | [] => {
    const reference = referenceInWords(calibration);
    if (!calibration.model.fitted.scales.some((scale) => scale.reference))
      return {
        cause: "uncalibrated",
        reason: `Too little was held out in training to know how layers stray from ${reference}.`,
      };
    if (off.size === 0) return [];
    const rows = [...off].flatMap((window) => rowOf.get(window) ?? []);
    if (!found && strange?.some((window) => !isStrange(window)))
      return faultDoubt(rows, `in ${count(rows.length, "window")}`);
    if (isBlend)
      return {
        cause: "unknown-parameters",
        reason: `It is planned as a transition, which ${reference} cannot vouch for.`,
      };
    const subject =
      off.size === own.length
        ? "It departs"
        : `Its tracks ${rows[0].track} to ${rows[rows.length - 1].track}${whereabouts(rows)} depart`;
    const reason = `${subject} from ${found?.from === "build" ? "the layers before it, which were like " : ""}${reference}. ${CAUSES}`;
    return { cause: "departs", reason };
  });
  const doubts = [...given, ...[tally.breakdown() ?? []].flat(), ...found];
  const counts = !isBlend && doubts.length === 0;
  const [first] = compared;
  const round = (share?: [number, number]): typeof share => share && [rounded(share[0]), rounded(share[1])];
  const isEnough = tally.rows.length >= LIMITS.fewestWindows && compared.some(({ departure }) => departure);
  return {
    tally,
    doubts,
    keys: windows.filter(({ label }) => label !== null).map(({ key }) => key),
    departures: compared.flatMap(({ departure }) =>
      departure && counts
        ? { ...departure, offset: round(departure.offset) as [number, number], step: round(departure.step) }
        : [],
    ),
    means: counts ? compared.flatMap(({ means }) => means) : [],
    match:
      isEnough && doubts.length === 0
        ? {
            label: first.calibration.model.grades[0].label,
            reason: `It matches ${referenceInWords(first.calibration)}. Its composition was not measured.`,
          }
        : undefined,
  };
}
