import { groupBy, runsOf } from "../base/lists.js";
import { count } from "../base/wording.js";
import type { WindowResult } from "../model/scoring/window-result.js";
import { setInWords } from "../plate/parameters.js";
import { whereabouts } from "../plate/place.js";
import type { Allowance } from "../plate/plan.js";
import { faultDoubt, LayerTally, MOST_WINDOWS } from "../verdict/layer-tally.js";
import type { PartObservation } from "../verdict/observation.js";
import type { Doubt } from "../verdict/verdict.js";
import type { Budget } from "./budget.js";
import type { Calibration } from "./calibration.js";
import type { Covered, SetWindow } from "./coverage.js";
import { unfamiliarDetectors } from "./detectors.js";
import type { Estimator } from "./estimator.js";
import { LIMITS } from "./priors.js";
import { type References, rarityOf, type SensorsSeen } from "./references.js";
import { beyondChance, Search } from "./search.js";

/** What a part shows in the laser time whose composition cannot be measured. */
export interface Unmeasured {
  tally: LayerTally;
  doubts: Doubt[];
  /** Of the windows at references. */
  keys: number[];
  /** What later layers are compared with. */
  state: Pick<PartObservation, "references" | "holdsEarlier">;
  /** The reason with which it can pass, if it is all of the layer. */
  match?: string;
}

export interface Comparing {
  estimator: Estimator;
  references: References;
  /** Whether most of its laser time is measured. */
  isMinor: boolean;
  sensors: SensorsSeen & { haveChanged: boolean };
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
    reason: `Taken together with other layers, it departs from ${referenceInWords(calibration)}. ${CAUSES}`,
  };
}

/** A run or a scatter of windows that are each unlike the reference, as another alloy gives. */
function strangeAmong(
  windows: readonly SetWindow[],
  calibration: Calibration,
  { estimator, sensors, budget }: Comparing,
): SetWindow[] | undefined {
  const taken = windows.map((window, at) => ({
    ...estimator.windowOf(window, undefined, windows[at - 1]),
    usable: !window.fault || (sensors.haveChanged && isStrange(window)),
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
  const { estimator, references, isMinor, sensors, allowance, budget, firstTrack } = comparing;
  const windows = others.filter((event) => event.kind === "window").slice(0, MOST_WINDOWS);
  const isBlend = allowance?.row.kind === "transition";
  const compared = [...groupBy(windows as SetWindow[], ({ set = 0 }) => set)].map(([set, own]) => {
    const { calibration } = estimator.stateOf(set);
    const measured = own.filter(
      (one): one is SetWindow & { features: Float32Array } => !!one.features && (!one.fault || isStrange(one)),
    );
    const comparison = references.compare(set, measured, rarityOf(isMinor, budget), budget, sensors);
    const strange = strangeAmong(own, calibration, comparing);
    return {
      ...comparison,
      set,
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
        reason: `Too little was held out in training to know how far good layers differ from ${reference}.`,
      };
    if (off.size === 0) return [];
    const rows = [...off].flatMap((window) => rowOf.get(window) ?? []);
    if (!found && strange?.some((window) => !isStrange(window))) return faultDoubt(rows, count(rows.length, "window"));
    if (isBlend)
      return {
        cause: "unknown-parameters",
        reason: `It is planned as a transition, so it cannot be compared with ${reference}.`,
      };
    const subject =
      off.size === own.length
        ? "It departs"
        : `Its tracks ${rows[0].track} to ${rows[rows.length - 1].track}${whereabouts(rows)} depart`;
    const reason = `${subject} from ${found?.from === "build" ? "the layers before it, which were like " : ""}${reference}. ${CAUSES}`;
    return { cause: "departs", reason };
  });
  const doubts = [...given, ...[tally.breakdown() ?? []].flat(), ...found];
  const means = !isBlend && doubts.length === 0 ? compared.flatMap((one) => one.means) : [];
  const holdsEarlier = compared.flatMap((one) => (one.holdsEarlier && !isBlend ? one.set : []));
  const [first] = compared;
  const isEnough = tally.rows.length >= LIMITS.fewestWindows && compared.some((one) => one.means.length > 0);
  return {
    tally,
    doubts,
    keys: windows.filter(({ label }) => label !== null).map(({ key }) => key),
    state: { ...(means.length > 0 && { references: means }), ...(holdsEarlier.length > 0 && { holdsEarlier }) },
    match:
      isEnough && doubts.length === 0
        ? `It matches ${referenceInWords(first.calibration)}. Its composition was not measured.`
        : undefined,
  };
}
