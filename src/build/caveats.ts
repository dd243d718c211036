import { InputError } from "../base/errors.js";
import { groupBy, range } from "../base/lists.js";
import { spellingKey } from "../base/read-table.js";
import { sum } from "../base/statistics.js";
import { count, duration, inUnit, listOf } from "../base/wording.js";
import { Calibration } from "../judge/calibration.js";
import { excess } from "../judge/decide.js";
import { SensorState } from "../judge/sensor-state.js";
import { targetFor } from "../judge/target-for.js";
import { canPass, labelCheckInWords, type Model } from "../model/model.js";
import { indexOfSet, setModels } from "../model/set-models.js";
import { parameterSetOf, parametersInMeta } from "../plate/parameters.js";
import { type Allowance, allowanceOf, type Plan, type PlanRow } from "../plate/plan.js";
import { layerList } from "../verdict/build-summary.js";
import type { Caveat } from "../verdict/qualification.js";
import { shownValue } from "../verdict/shown-value.js";
import type { LaserUse, PartUse } from "./laser-use.js";

/** What must be the same in training and in the build, for the model to know the signals. */
const PROCESS_KEYS = /^(machine|(laser)?power|(scan|laser)?speed)$/;
/** A grade must lie this share of a grade beyond a limit to fail by it. */
const CLEARLY_OUTSIDE = 1 / 4;

/** What breaks a clause of a pass blocks it. The rest is in the interval already, or can only hold a layer back. */
const BLOCKS_PASS = {
  uncalibrated: true,
  "wide-tolerance": true,
  "old-model": true,
  "random-split": true,
  "blind-to-unfamiliar": true,
  "trained-on-inputs": true,
  "other-process": true,
  "single-build": true,
  "parameters-unstated": true,
  "reference-only": true,
  "unknown-parameters": false,
  unresolved: false,
  "between-grades": false,
  adapted: false,
  simulated: false,
} satisfies Partial<Record<Caveat["kind"], boolean>>;

/** The caveat, if it holds. */
function caveat(holds: unknown, kind: keyof typeof BLOCKS_PASS, message: string): Caveat[] {
  return holds ? [{ kind, message, blocksPass: BLOCKS_PASS[kind] }] : [];
}

function resolutionCaveats(calibration: Calibration, asked: readonly Allowance[]): Caveat[] {
  const { window, rate } = calibration.model.rig;
  const size = `a layer with ${duration((calibration.usualWindows * window) / rate)} of laser time`;
  // Of the rows near one grade, the tightest speaks for all.
  const roomOf = ({ ends: [{ value }], allowed }: Allowance): number =>
    allowed && value !== null ? Math.min(value - allowed[0], allowed[1] - value) : 0;
  const near = groupBy(asked, ({ ends: [{ label, value }] }) =>
    value === null ? label : Math.round((4 * value) / (calibration.errors?.spacing ?? 1)),
  );
  const tightest = [...near.values()].map((some) => some.reduce((a, b) => (roomOf(b) < roomOf(a) ? b : a)));
  const state = new SensorState(calibration);
  const sensitivity = calibration.reader.usual?.sensitivity ?? [];
  const rooms = tightest.map((allowance) => {
    const { wanted, planned, allowed, step, interval, read } = targetFor(calibration, allowance);
    const usual = { usable: true, grade: 0, value: planned[0], fullness: 1, weight: 1, inflation: 1 };
    const reading = { ...read(Array(calibration.usualWindows).fill(usual)), sensitivity };
    const estimate = { ...state.estimate(reading, calibration.usualWindows, state.steady), value: planned[0] };
    const [margin, least] = [estimate, { ...estimate, noise: 1e-9 }].map((one) => planned[0] - interval(one)[0]);
    return { wanted, step, margin, least, room: Math.min(planned[0] - allowed[0], allowed[1] - planned[0]) };
  });
  // A good layer's value strays by about its margin, and the narrowest interval that pooling gives must then still fit.
  const tight = rooms.filter(({ margin, least, room }) => room < margin + (calibration.errors ? least : 0));
  if (tight.length === 0) return [];
  const expect = "Expect some good layers to be inconclusive.";
  if (!calibration.errors) {
    const labels = listOf(tight.map(({ wanted }) => wanted));
    return caveat(true, "unresolved", `The model cannot safely tell ${labels} from other grades in ${size}. ${expect}`);
  }
  const { wanted, step, margin, least, room } = tight.reduce((a, b) => (b.margin / b.room > a.margin / a.room ? b : a));
  const message =
    `The model cannot ${room <= least ? "" : "safely "}resolve ${inUnit(wanted, calibration.model.unit)}: it reads ${size} to within ` +
    `± ${shownValue(margin, step)}, and that whole interval must lie inside the tolerance. The readings of good layers also vary, so ` +
    `they all pass only with a tolerance of ± ${shownValue(margin + least, step)} or more. ` +
    `${room <= least ? "No such layer can pass, however large it is." : expect} More training data may help.`;
  return caveat(true, "unresolved", message);
}

function planCaveats(calibration: Calibration, plan: Plan, rows: readonly PlanRow[]): Caveat[] {
  const { values } = calibration;
  const ends = rows.filter(({ kind }) => kind === "composition").flatMap(({ from, to }) => [from, to]);
  const all = ends.map((layer) => allowanceOf(plan, layer) as Allowance);
  const asked = [...groupBy(all, ({ wanted }) => wanted).values()].map(([first]) => first);
  const names = (some: readonly Allowance[]): string => listOf([...new Set(some.map(({ row }) => row.composition))]);
  const bars = groupBy(asked, (allowance) => targetFor(calibration, allowance).bar !== null);
  const [unchecked, checked] = [bars.get(true) ?? [], bars.get(false) ?? []];
  const between = checked.filter(({ row }) => calibration.indexOf(row.composition) < 0);
  const clear = CLEARLY_OUTSIDE * (calibration.errors?.spacing ?? 0);
  const wide = asked.filter(({ allowed }) => allowed && values.every((value) => excess(value, allowed) < clear));
  return [
    ...resolutionCaveats(calibration, checked),
    ...caveat(
      unchecked[0],
      "uncalibrated",
      `The model was never checked at ${names(unchecked)}, so no layer of that composition can pass. Calibrate it there.`,
    ),
    ...caveat(
      wide[0],
      "wide-tolerance",
      `The tolerance of ${listOf(wide.map(({ wanted }) => wanted))} is so wide that no grade of the model would surely fail it, so a pass would ` +
        "rule nothing out. Tighten the tolerance, or skip these layers.",
    ),
    ...caveat(
      between[0],
      "between-grades",
      `The plan calls for ${inUnit(names(between), calibration.model.unit)}, between the grades that the model was trained on, so intervals there are wider.`,
    ),
  ];
}

function parameterCaveats(model: Model, byRow: readonly LaserUse[][]): Caveat[] {
  const timeIn = (uses: readonly LaserUse[], kind?: string): number =>
    sum(uses.map(({ role, seconds }) => ((kind ?? role.kind) === role.kind ? seconds : 0)));
  const rows = byRow
    .filter((uses) => timeIn(uses, "reference") > 0 && timeIn(uses, "measures") < timeIn(uses) / 2)
    .map(([{ row }]) => row);
  const layers = rows.flatMap(({ from, to }) => range(to - from + 1).map((step) => from + step));
  const unknown = new Set(byRow.flat().flatMap(({ role }) => (role.kind === "unknown" ? role.doubt.reason : [])));
  return [
    ...caveat(
      canPass(model) && model.rig.trigger && model.parameterSets.length === 0,
      "parameters-unstated",
      "Training did not state the laser's power and speed. If they differed from grade to grade, the model may be reading the laser and " +
        "not the powder. Train again with them stated, or accept this in a review.",
    ),
    ...caveat(
      rows[0],
      "reference-only",
      `In ${rows[0] && layerList(layers)}, most of the laser time is at a power and speed at which only one grade was calibrated. It is only compared ` +
        "with that grade, as a reference, and its composition is not measured. Calibrate a second grade there, or accept this in a review.",
    ),
    ...[...unknown].flatMap((reason) =>
      caveat(true, "unknown-parameters", `${reason} No layer with such laser time can pass.`),
    ),
  ];
}

/** What the model and one part's plan alone say against the verdicts. */
export function modelCaveats(model: Model, { plan, uses }: Pick<PartUse, "plan" | "uses">): Caveat[] {
  const byRow = [...groupBy(uses, ({ row }) => row).values()];
  // A row rests on the set that measures most of it, or else on its reference.
  const rankOf = ({ role, seconds }: LaserUse): number => (role.kind === "measures" ? seconds : -1 / seconds);
  const chiefs = byRow.flatMap((own) =>
    own
      .filter(({ role }) => role.kind !== "unknown")
      .sort((a, b) => rankOf(b) - rankOf(a))
      .slice(0, 1),
  );
  const used = [...groupBy(chiefs, ({ role }) => (role.kind === "unknown" ? 0 : role.set))].map(([set, own]) => ({
    calibration: Calibration.of(setModels(model)[set]),
    rows: own.flatMap(({ role, row }) => (role.kind === "measures" ? row : [])),
  }));
  const [isPossible, acrossBuilds] = (["isPossible", "acrossBuilds"] as const).map((key) =>
    used.every(({ calibration }) => calibration[key]),
  );
  const { formatVersion, adaptation, heldOut, knowsUnfamiliar, data } = model;
  const tolerance = plan.reduce((least, row) => Math.min(least, row.tolerance ?? Infinity), Infinity);
  const mayBeOff = adaptation?.mayBeOff ?? NaN;
  return [
    ...caveat(
      !canPass(model),
      "old-model",
      `The model is of version ${formatVersion} and lacks the checks that a pass needs, so it can fail a layer but not pass one. ` +
        "Train it again from the same data set.",
    ),
    ...caveat(
      !isPossible,
      "uncalibrated",
      "Too little was held out when this model was trained to know its errors, so no layer can pass or fail. " +
        "Train the default recipe on more layers.",
    ),
    ...used.flatMap(({ calibration, rows }) => (calibration.isPossible ? planCaveats(calibration, plan, rows) : [])),
    ...parameterCaveats(model, byRow),
    ...caveat(
      isPossible && canPass(model) && !acrossBuilds && heldOut?.split !== "random",
      "single-build",
      "No whole build was held out when the model was trained, so the error between builds was never measured. " +
        "Train it with each grade in two builds or more, or accept this in a review.",
    ),
    ...caveat(
      heldOut?.split === "random",
      "random-split",
      "The model was checked on windows from the layers that it was trained on, so its intervals are too narrow. " +
        "Train it without --split random.",
    ),
    ...caveat(
      !knowsUnfamiliar && canPass(model),
      "blind-to-unfamiliar",
      "This model cannot detect an unknown alloy or a change in a sensor's gain, and reads either as one of its grades. Train one with the default recipe.",
    ),
    ...caveat(
      adaptation,
      "adapted",
      `The model was adapted to changed sensors on ${count(adaptation?.layers ?? 0, "known layer")}, and its ` +
        `intervals are widened for the error that those layers could not rule out.${adaptation && mayBeOff !== 0 ? ` ${labelCheckInWords(adaptation)}` : ""}`,
    ).map((adapted) => ({ ...adapted, blocksPass: !(mayBeOff <= tolerance) })),
    ...caveat(data.simulated, "simulated", "The model was trained on simulated recordings."),
  ];
}

/** Whether two typed settings are one: "200", "200 W" and "200.0w" are, and "200 W" and "200 kW" are not. */
function isSameSetting(one: string, other: string): boolean {
  const [a, b] = [one, other].map((text) => /^(\d+(?:[.,]\d{1,2})?)(\D*)$/.exec(spellingKey(text)));
  if (!a || !b) return spellingKey(one) === spellingKey(other);
  const [first, second] = [a, b].map(([, digits]) => Number(digits.replace(",", ".")));
  return first === second && (a[2] === b[2] || a[2] === "" || b[2] === "");
}

function topicOf(key: string): string | undefined {
  return PROCESS_KEYS.exec(spellingKey(key).replace(/[_-]/g, ""))?.[0].replace(/^(laser|scan)/, "");
}

/** A model that names its machine holds for no other, so the build must name its own. */
export function requireMachine(trained: Record<string, string>, meta: Record<string, string>): void {
  const [known, given] = [trained, meta].map((some) =>
    Object.entries(some).find(([key]) => topicOf(key) === "machine"),
  );
  if (!known || given) return;
  throw new InputError(
    `The model holds for the machine "${known[1]}", and nothing says which machine printed this build.\n` +
      "Name it with --meta machine=NAME.",
  );
}

/** A machine, power or speed in the build's `meta` that differs from the one that the model was trained with. */
export function processCaveats(
  { meta: trained, parameterSets }: Pick<Model, "meta" | "parameterSets">,
  meta: Record<string, string>,
): Caveat[] {
  // A set that was calibrated is no other process, whatever was typed for the rest.
  const stated = parameterSetOf(parametersInMeta(meta));
  const isCovered = stated && indexOfSet({ parameterSets }, stated) >= 0;
  return Object.entries(meta).flatMap(([key, value]) =>
    Object.entries(trained).flatMap(([other, then]) =>
      caveat(
        topicOf(key) &&
          topicOf(key) === topicOf(other) &&
          !isSameSetting(value, then) &&
          (!isCovered || topicOf(key) === "machine"),
        "other-process",
        `This build's ${key} is "${value}", but the model was trained with "${then}".`,
      ),
    ),
  );
}

/** Says so if some of the recordings with these hashes are among those that the model was made from. */
export function overlapCaveats({ data }: Pick<Model, "data">, hashes: readonly string[]): Caveat[] {
  const trained = new Set(data.sourceHashes);
  const shared = hashes.filter((hash) => trained.has(hash)).length;
  const message = `The model was trained on ${shared} of this build's files, so their verdicts are not an independent check.`;
  return caveat(shared > 0, "trained-on-inputs", message);
}
