import { InputError } from "../base/errors.js";
import { count, hertz, listOf } from "../base/wording.js";
import { type Dataset, withOneSensor } from "../dataset/dataset.js";
import { signalUnit } from "../recording/units.js";
import type { Rig, Sensor } from "../signal/rig.js";
import type { Model } from "./model.js";

const plain = (name: string): string => name.toLowerCase().replace(/\s+/g, "");

/** What must agree between two rigs for a model of one to score the windows of the other, in words. */
const TRAITS: ((rig: Rig) => string)[] = [
  ({ rate }) => `a rate of ${hertz(rate)}`,
  ({ sensors }) => count(sensors.length, "sensor"),
];

/** A data set stores whole tracks, so any model of the same signals can cut them into its own windows. */
export function inWindowsOf(model: Model, dataset: Dataset): Dataset {
  const { chosenFrom, rig } = model;
  if (chosenFrom && dataset.rig.sensors.length > 1) {
    const all = inWindowsOf({ ...model, chosenFrom: undefined, rig: { ...rig, sensors: chosenFrom.sensors } }, dataset);
    return withOneSensor(all, chosenFrom.column);
  }
  const [ours, theirs] = [model, dataset].map(({ rig }) => rig.sensors.map(({ name }) => plain(name)));
  // Sensors may be named differently, but a name that has moved is a swap.
  const moved = theirs.some((name, index) => ours.includes(name) && ours[index] !== name);
  const order = ({ sensors }: Rig): string => `the sensors in the order ${listOf(sensors.map(({ name }) => name))}`;
  const filters = ({ sensors }: Rig): string =>
    `the low-pass corners ${listOf(sensors.map(({ lowpass }) => (lowpass ? hertz(lowpass) : "none")))}`;
  const units = ({ sensors }: Rig): string =>
    `sensors in ${listOf(sensors.map(({ unit, scale = 1 }) => (scale === 1 ? `${unit}` : `${unit} × ${scale}`)))}`;
  const sizeOf = ({ unit, scale = 1 }: Sensor): number => scale / (signalUnit(unit)?.size ?? Number.NaN);
  const isRescaled = model.rig.sensors.some(
    (sensor, index) => Math.abs(sizeOf(sensor) / sizeOf(dataset.rig.sensors[index] ?? sensor) - 1) > 1e-6,
  );
  for (const trait of [...TRAITS, ...(moved ? [order] : []), filters, ...(isRescaled ? [units] : [])]) {
    if (trait(dataset.rig) === trait(model.rig)) continue;
    throw new InputError(
      `${dataset.path} has ${trait(dataset.rig)}, but ${model.path} was trained with ${trait(model.rig)}.\n` +
        `Prepare the data set with the model's rig, which "alloyscope inspect ${model.path}" shows.`,
    );
  }
  return { ...dataset, rig: { ...dataset.rig, window: model.rig.window } };
}

/** For each grade of the data set, its index among the model's. */
export function gradesInModel(model: Model, dataset: Dataset): number[] {
  return dataset.grades.map(({ label, value }) => {
    const byLabel = model.grades.findIndex((grade) => plain(grade.label) === plain(label));
    const index = byLabel >= 0 ? byLabel : model.grades.findIndex((grade) => value !== null && grade.value === value);
    if (index >= 0) return index;
    throw new InputError(
      `${dataset.path} has the label ${label}, but ${model.path} knows only ${listOf(model.grades.map((grade) => grade.label))}.\n` +
        "Leave that class out, or use predict to see what the model makes of it.",
    );
  });
}
