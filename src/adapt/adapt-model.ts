import { InputError } from "../base/errors.js";
import { groupBy } from "../base/lists.js";
import { argmax, mean, median, variance } from "../base/statistics.js";
import { count, duration, formatNumber, hertz, listOf, percent } from "../base/wording.js";
import { type Dataset, spacingOf } from "../dataset/dataset.js";
import { type LabelledWindow, windowsOf } from "../dataset/windows.js";
import { budgetOf } from "../judge/budget.js";
import { Calibration } from "../judge/calibration.js";
import { excess } from "../judge/decide.js";
import { Estimator } from "../judge/estimator.js";
import { Z_95 } from "../judge/normal.js";
import { LIMITS } from "../judge/priors.js";
import { targetFor } from "../judge/target-for.js";
import { addScaled, dot } from "../model/algebra.js";
import type { Fitted } from "../model/fitted.js";
import type { ScalesRun } from "../model/fusion/fit-scales.js";
import type { Scale } from "../model/fusion/fusion-model.js";
import type { Model, ModelContents } from "../model/model.js";
import { predictWindows } from "../model/scoring/predict-windows.js";
import type { Prediction } from "../model/scoring/prediction.js";
import type { WindowResult } from "../model/scoring/window-result.js";
import { windowKeys } from "../model/window-keys.js";
import { valuesOf } from "../plate/grade.js";
import { atOneSet, carriedOver, positionsOf, type ScaleShift, shiftsOf } from "./known-layers.js";
import { bandPlaces, explainShift, type Response } from "./response.js";

const FEWEST_WINDOWS = 30;
/** What sensors may leave unexplained, in squared deviations of a window: a little for all builds, and the noise of a mean. */
const MOST_MISFIT = { always: 6, ofOneWindow: 100 };
/** In log power: a sensor this far down gives no signal, and no response differs by this much from band to band. */
const DEAD = -6;
const WIDEST_RESPONSE = 6;
/** The share of the correction that may not hold at other grades. */
const UNSURE_SHARE = 0.05;
/** A sensor that calls for `adapt` may have changed so many times as far as one that the judge expects. */
const WIDER = 3;
const MOST_UNFAMILIAR = 0.2;
const DECIBELS = 10 / Math.LN10;

type Seen = LabelledWindow & Prediction;

/** The known layers, as the parent sees them. */
interface KnownLayers {
  model: Model;
  known: Dataset;
  /** Each known grade's number in the model's terms, or NaN, and the model's nearest grade. */
  truths: number[];
  nearest: number[];
  spacing: number;
}

function refuse({ model, known }: Pick<KnownLayers, "model" | "known">, found: string, cure: string): never {
  throw new InputError(`${model.path} cannot be adapted on ${known.path}: ${found}.\n${cure}`);
}

function requireWorkingSensors(trial: KnownLayers, { responses, misfit }: Response, windows: number): void {
  const { model, known } = trial;
  for (const [sensor, { name }] of model.rig.sensors.entries()) {
    const response = responses[sensor];
    if (known.pinned[sensor] > 2 * model.pinned[sensor] + 5 / model.rig.window)
      refuse(trial, `sensor ${name} is clipped`, "Lower its gain, and record the layers again.");
    if (median(response) < DEAD || Math.max(...response) - Math.min(...response) > WIDEST_RESPONSE)
      refuse(
        trial,
        `sensor ${name} seems dead, or is another kind of sensor`,
        "Check its cable and its channel in the rig, and that the powder and the laser's power are as labelled.",
      );
  }
  if (!(misfit <= MOST_MISFIT.always + MOST_MISFIT.ofOneWindow / windows))
    refuse(
      trial,
      "the signals differ in their shape, as with another alloy or a dead sensor, and not only as other sensors would make them",
      "Check the powder, the laser's settings and the sensors, or print a calibration build.",
    );
}

/**
 * A grade's label must agree with what the measurement model reads, when it leaves the sensors free to have changed.
 * Gives how far the powder may still be from its label, which is Infinity if the signals cannot tell.
 */
function checkLabel(trial: KnownLayers, seen: readonly Seen[]): number {
  const { model, known, truths, nearest, spacing } = trial;
  const [{ grade }] = seen;
  const [{ label }, truth] = [known.grades[grade], truths[grade]];
  const cure = "Check the powder and the label. If both are right, print a calibration build.";
  if (Number.isNaN(truth)) {
    // Labels without numbers have no order in which two powders could be wrong alike.
    if (nearest.length > 1) return 0;
    const [[read, own]] = [...groupBy(seen, ({ probabilities }) => argmax(probabilities))].sort(
      (a, b) => b[1].length - a[1].length,
    );
    if (read !== nearest[grade] && own.filter(({ fault }) => fault?.kind !== "unknown").length > seen.length / 2)
      refuse(trial, `the layers are labelled ${label}, but read as ${model.grades[read].label}`, cure);
    return Infinity;
  }
  const estimator = new Estimator(model, 1);
  const { state } = estimator;
  const allowed: [number, number] = [truth - LIMITS.contrast * spacing, truth + LIMITS.contrast * spacing];
  const target = targetFor(state.calibration, { ends: [{ label, value: truth }], allowed, wanted: label });
  const { belief } = state.filter(
    1,
    state.directions.map((one) => ({ ...one, steady: WIDER * one.changed })),
  );
  // Such a change makes every window seem faulty by itself.
  const events = seen.map(
    (window) =>
      ({
        ...window,
        kind: "window",
        label,
        probabilities: [...window.probabilities],
        fault: null,
      }) as unknown as WindowResult,
  );
  const estimate = estimator.estimateAlone(target, events, 0, { rarity: budgetOf(1).doubt, before: belief });
  if (!estimate) return Infinity;
  const interval = target.interval(estimate);
  if (excess(estimate.value, allowed) > 0 && excess(truth, interval) > 0)
    refuse(
      trial,
      `the layers are labelled ${label}, but read ${target.tell(estimate)}, which no change of the sensors explains`,
      cure,
    );
  return Math.max(truth - interval[0], interval[1] - truth);
}

/** The adapted model must read each known grade right, which two grades put to a real test. */
function requireFit(trial: KnownLayers, seen: readonly Seen[]): void {
  const { model, known, truths, nearest, spacing } = trial;
  const cure = "Check the labels, or print a calibration build.";
  for (const [grade, own] of groupBy(seen, (window) => window.grade)) {
    const { label } = known.grades[grade];
    const unfamiliar = mean(own.map(({ fault }) => Number(fault !== null)));
    if (unfamiliar > MOST_UNFAMILIAR)
      refuse(trial, `${percent(unfamiliar, 0)} of the windows of ${label} would stay unfamiliar`, cure);
    const error = mean(own.map(({ value }) => value)) - truths[grade];
    if (Math.abs(error) > spacing / 4)
      refuse(trial, `the layers of ${label} would still read ${formatNumber(Math.round(truths[grade] + error))}`, cure);
    const right = mean(own.map(({ probabilities }) => Number(argmax(probabilities) === nearest[grade])));
    if (Number.isNaN(error) && right < 0.75 * (model.heldOut?.accuracy ?? 1))
      refuse(trial, `only ${percent(right, 0)} of the windows of ${label} would get that label`, cure);
  }
}

function changesInWords({ model, known }: KnownLayers, { layout, shift }: ScaleShift): string[] {
  const { rate, sensors } = model.rig;
  const signed = (value: number): string => `${value < 0 ? "-" : "+"}${Math.abs(value).toFixed(1)}`;
  return sensors.map(({ name, lowpass = rate, delay = 0 }, sensor) => {
    const places = bandPlaces(layout).filter((place, band) => band < 2 || (place * rate) / 2 <= lowpass);
    const decibels = places.map((_, band) => DECIBELS * shift[sensor * layout.stride + band]);
    const offsets = places.map((place) => place - mean(places));
    const tilt = dot(offsets, decibels) / dot(offsets, offsets) / 4;
    const newDelay = known.rig.sensors[sensor].delay ?? 0;
    const facts = [
      `${signed(DECIBELS * shift[sensor * layout.stride + layout.bands])} dB`,
      `a tilt of ${signed(tilt)} dB in ${hertz(rate / 8)}`,
      ...(Math.abs(newDelay - delay) > 0.15 * delay ? [`a delay of ${duration(newDelay)}`] : []),
    ];
    return `Sensor ${name}: ${listOf(facts)}.`;
  });
}

/** What the known layers cannot vouch for: their noise, their build's and their labels' errors, and how the correction holds at other grades. */
function uncheckedError(
  { model, known, truths }: KnownLayers,
  before: readonly Seen[],
  after: readonly Seen[],
): number {
  const errorsOf = (seen: readonly Seen[]): number[] => seen.map(({ value, grade }) => value - truths[grade]);
  const layers = [...groupBy(after, ({ group }) => group).values()].map((own) => mean(errorsOf(own)));
  const noise = Math.max(variance(layers) / layers.length, variance(errorsOf(after)) / after.length);
  const ofBuild = Calibration.of(model).errors?.betweenBuilds ?? 0;
  const ofLabels = mean(known.grades.map(({ uncertainty = 0 }) => (uncertainty / Z_95) ** 2));
  return Math.sqrt(noise + ofBuild + ofLabels + (UNSURE_SHARE * mean(errorsOf(before))) ** 2) || 0;
}

/** Shifts each scale's features by what the `known` layers show, unless other sensors cannot be the cause of it. */
export async function adaptModel(whole: Model, given: Dataset, run: ScalesRun): Promise<ModelContents> {
  const { path: _, sha256: parent, ...contents } = whole;
  const { model, known } = atOneSet(whole, given);
  const { fitted, grades } = model;
  const values = valuesOf(grades);
  const positions = positionsOf(model, known);
  const truths = positions.map((position, grade) =>
    values.length === 0 ? Number.NaN : (known.grades[grade].value ?? values[position]),
  );
  const trial = { model, known, truths, nearest: positions.map(Math.round), spacing: spacingOf(values) };
  // The longest windows that each grade has enough of.
  const byScale = fitted.scales.map(({ shortest }) => windowsOf(known, undefined, shortest));
  const longest = byScale.findIndex(
    (own) => own.length >= FEWEST_WINDOWS && new Set(own.map(({ grade }) => grade)).size === positions.length,
  );
  const windows = byScale.at(longest) as LabelledWindow[];
  if (longest < 0)
    refuse(
      trial,
      `it has ${count(windows.length, "window")}, and ${FEWEST_WINDOWS} are needed`,
      "Add layers, or print a larger section.",
    );
  const look = async (own: Fitted): Promise<Seen[]> =>
    (await predictWindows({ ...model, fitted: own }, known, windows, run)).map((seen, row) => ({
      ...windows[row],
      ...seen,
    }));

  const shifts = await shiftsOf(fitted.scales.slice(longest), known, positions, run);
  const [first] = shifts;
  const { layout, reader, shift, byGrade } = first;
  const changes = byGrade.map((own) => explainShift(own.shift, own.expected, fitted.scales[longest], layout, reader));
  for (const change of changes) requireWorkingSensors(trial, change, windows.length / changes.length);
  const before = await look(fitted);
  const onTrust = new Set(positions).size === 1;
  // Powders that are wrong alike pass for a change of the sensors too, so each label is checked, and the surest bounds all.
  const mayBeOff = Math.min(
    ...[...groupBy(before, ({ grade }) => grade).values()].map((own) => checkLabel(trial, own)),
  );

  // The sensors are the same at every parameter set.
  const shiftedScale = (scale: Scale): Scale => {
    const own = shifts[fitted.scales.findIndex(({ shortest }) => shortest === scale.shortest) - longest];
    // Later builds now differ from one build, and from the noise of its mean, where they differed from several.
    const { usual, reference } = scale;
    return {
      ...scale,
      centre: addScaled(scale.centre.slice(), own?.shift ?? carriedOver(first, scale), 1),
      ...(usual && { usual: { ...usual, misfit: 2 * usual.misfit + scale.centre.length / windows.length } }),
      ...(reference && { reference: { ...reference, build: reference.build.map((value) => 2 * value) } }),
    };
  };
  const shifted = (some: Fitted): Fitted => {
    const scales = some.scales.map(shiftedScale);
    if (some.head !== "fusion") return { ...some, scales };
    const gains = some.experts?.gains.map((gain, sensor) => gain * Math.exp(-shift[layout.levelOf(sensor)] / 2)) ?? [];
    // The neighbours are windows of the old sensors, so novelty falls back on the bands.
    return { ...some, scales, experts: some.experts && { ...some.experts, gains }, neighbours: undefined };
  };
  const adapted = shifted(fitted);
  const after = await look(adapted);
  requireFit(trial, after);
  return {
    ...contents,
    rig: known.rig,
    fitted: whole.setFits ? shifted(whole.fitted) : adapted,
    setFits: whole.setFits?.map((fit) => ({ ...fit, scales: fit.scales.map(shiftedScale) })),
    // The known layers read right by construction, so they can no more qualify than the calibration build can.
    trainedKeys: Float64Array.from([...model.trainedKeys, ...windowKeys(given, windowsOf(given, undefined, 1))]).sort(),
    data: {
      ...model.data,
      sourceHashes: [...model.data.sourceHashes, ...known.sources.map(({ sha256 }) => sha256)],
      simulated: model.data.simulated || known.simulated,
    },
    adaptation: {
      parent,
      labels: known.grades.map(({ label }) => label),
      layers: new Set(known.tracks.map(({ build, layer, source }) => (layer === null ? source : `${build} ${layer}`)))
        .size,
      changes: changesInWords(trial, first),
      unchecked: uncheckedError(trial, before, after),
      onTrust,
      mayBeOff: Number.isFinite(mayBeOff) ? mayBeOff : null,
    },
  };
}
