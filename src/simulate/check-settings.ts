import { InputError } from "../base/errors.js";
import { count, listOf } from "../base/wording.js";
import { whole } from "../signal/typed-values.js";
import { type BuildSettings, firstLayers, heightOf, type InLayers } from "./build.js";
import { checkLaserUse } from "./check-lasers.js";
import { checkPartName, checkPlate } from "./check-plate.js";
import { faultName, SENSOR_FAULTS, SENSORS, type SimulatedFault, WIRING_FAULTS } from "./faults.js";
import { ORDERS } from "./layer-settings.js";
import { ALLOYS, COPPER_RANGE, type Composition, PRINTERS } from "./process.js";
import type { Selection } from "./selection.js";
import { CHANGE_RANGES, changeName, type SensorChanges } from "./sensors.js";

const MOST_GRADES = 101;
export const MOST_LAYERS = 100_000;
const MOST_TRACKS = 2000;

function within(value: number, what: string, lowest: number, highest: number): void {
  if (!(value >= lowest && value <= highest))
    throw new InputError(`${what} is ${value}, but it must be a number from ${lowest} to ${highest}.`);
}

function checkComposition(composition: Composition): void {
  if (typeof composition === "number") within(composition, "A blend's wt % of copper", ...COPPER_RANGE);
  else if (!Object.hasOwn(ALLOYS, composition)) {
    throw new InputError(
      `The simulator does not know the composition "${composition}".\n` +
        `Give wt % of copper from 0 to 100, or one of ${listOf(Object.keys(ALLOYS))}.`,
    );
  }
}

function checkFault(fault: SimulatedFault): void {
  const kinds: readonly string[] = "sensor" in fault ? SENSOR_FAULTS : WIRING_FAULTS;
  if (!kinds.includes(fault.kind) || ("sensor" in fault && !SENSORS.includes(fault.sensor))) {
    throw new InputError(
      `The simulator does not know the fault "${faultName(fault)}".\nThe faults are ${listOf(WIRING_FAULTS)}, ` +
        `and for the ${SENSORS.join(" or ")} sensor ${listOf(SENSOR_FAULTS)}, as in acoustic-dropout.`,
    );
  }
  if (!("amount" in fault) || fault.amount === undefined) return;
  if (!["gain", "clipped", "noisy"].includes(fault.kind))
    throw new InputError(`The fault ${fault.kind} takes no amount, but ${fault.amount} was given.`);
  within(fault.amount, `The amount of the fault ${fault.kind}`, 0, 100);
}

function checkSensors({ layers, ...changes }: BuildSettings["sensors"][number]): void {
  for (const [key, amount] of Object.entries(changes)) {
    if (!Object.hasOwn(CHANGE_RANGES, key)) {
      throw new InputError(
        `The simulator does not know the sensor change "${changeName(key)}".\n` +
          `The changes are ${listOf(Object.keys(CHANGE_RANGES).map(changeName))}.`,
      );
    }
    within(amount, `The sensor change ${changeName(key)}`, ...CHANGE_RANGES[key as keyof SensorChanges]);
  }
}

function checkPlace(place: InLayers & Selection, total: number, names: readonly string[]): void {
  const { layers, part, inPart, every = 1, first = 1, tail = 1 } = place;
  if (inPart !== undefined) checkPartName(inPart, names);
  whole(every, "A scenario's step between tracks", 1, MOST_TRACKS);
  whole(first, "A scenario's first track", 1, MOST_TRACKS);
  within(100 * tail, "A scenario's last share of each track, in per cent,", 0.1, 100);
  if (layers) {
    whole(layers[0], "A scenario's first layer", 1, total);
    whole(layers[1], "A scenario's last layer", layers[0], total);
  }
  if (part && !(part[0] >= 0 && part[0] < part[1] && part[1] <= 1)) {
    const [from, to] = part.map((share) => Number((100 * share).toPrecision(6)));
    throw new InputError(
      `A stretch of a layer runs from ${from} to ${to} %, but it must run upwards within 0 to 100 %.`,
    );
  }
}

function checkChanges(settings: BuildSettings): void {
  const total = settings.grades.length * settings.layers;
  const later = settings.grades.slice(1);
  for (const { grade, late } of settings.changes) {
    whole(late, `The delay of the change to ${grade}`, -total, total);
    if (!later.includes(grade))
      throw new InputError(`No powder change leads to ${grade}: the grades are ${listOf(settings.grades)}.`);
  }
  const starts = [...firstLayers(settings), total + 1];
  const lost = settings.grades.find((_, index) => starts[index] >= starts[index + 1]);
  if (lost !== undefined)
    throw new InputError(`The powder changes leave no layer of ${lost}.\nShift them less, or use more layers.`);
}

/** Refuses what the simulator cannot make, and a scenario that would touch no layer. */
export function checkSettings(settings: BuildSettings, names: readonly string[], hasScan: boolean): void {
  const { plate, lost, grades, layers, remelt, wrong, creep, fouling, shortTracks, recoater, faults } = settings;
  const sensors = [...settings.sensors, ...settings.sensorCreep];
  if (!Object.hasOwn(PRINTERS, settings.process))
    throw new InputError(`The process is "${settings.process}".\nThe processes are ${listOf(Object.keys(PRINTERS))}.`);
  for (const changes of sensors) checkSensors(changes);
  whole(settings.seed, "The seed", 0, Number.MAX_SAFE_INTEGER);
  whole(grades.length, "The number of grades", 1, MOST_GRADES);
  whole(layers, "The number of layers a grade", 1, Math.floor(MOST_LAYERS / grades.length));
  whole(settings.tracks, "The number of tracks a layer", 1, MOST_TRACKS);
  if (whole(remelt, "The number of remelted layers", 0, MOST_LAYERS) >= layers && grades.length > 1) {
    throw new InputError(
      `Remelting takes ${count(remelt, "layer")} of a grade's ${layers}, which leaves none pure.\n` +
        "Raise --layers, or lower --remelt.",
    );
  }
  within(settings.drift, "The drift", 0, 10);
  within(1000 * settings.delay, "The sound's delay in ms", 0, 10);
  within(settings.uneven, "The unevenness of the plate", 0, 10);
  within(settings.echo, "The echo, as a share,", 0, 1);
  within(settings.heat, "The heat", 0, 10);
  within(settings.speedError, "The speed error, as a share,", 0, 0.5);
  whole(settings.laserDelays.length, "The number of laser delays (on and off)", 2, 2);
  for (const seconds of settings.laserDelays) within(1000 * seconds, "A laser delay in ms", 0, 10);
  if (!ORDERS.includes(settings.order))
    throw new InputError(`The order is "${settings.order}".\nThe orders are ${listOf(ORDERS)}.`);
  checkPlate(plate, names, hasScan);
  checkLaserUse(settings, names, hasScan);
  if (lost.some(({ tail }) => tail !== undefined))
    throw new InputError("Tracks are lost whole, and not their last share.");
  for (const composition of [
    ...grades,
    ...plate.flatMap(({ grade }) => grade ?? []),
    ...wrong.map((each) => each.composition),
  ])
    checkComposition(composition);
  for (const { amount } of creep) within(amount, "The creep in wt %", -100, 100);
  for (const { amount } of fouling) within(amount, "The share of light lost to fouling", 0, 1);
  for (const { amount } of shortTracks) within(amount, "The share of short tracks", 0, 1);
  for (const { amount } of settings.misplaced) within(amount, "The misplacement in mm", -100, 100);
  if (settings.misplaced.length > 0 && !plate.some(({ body }) => body))
    throw new InputError(
      "No part has an interface to misplace.\nGive one a second grade, as in joint:block,grade=20,beside=60.",
    );
  for (const fault of faults) checkFault(fault);
  for (const place of [wrong, creep, fouling, shortTracks, recoater, faults, sensors, lost, plate].flat())
    checkPlace(place, heightOf(settings), names);
  for (const { layers } of [...settings.lasers, ...settings.offSpeed, ...settings.offPower, ...settings.misplaced])
    checkPlace({ layers }, heightOf(settings), names);
  checkChanges(settings);
}
