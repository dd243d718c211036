import { InputError } from "../base/errors.js";
import { fieldsOf, only, quantity, SECONDS } from "../signal/typed-values.js";
import type { BuildSettings, InLayers } from "./build.js";
import { PART_NUMBERS } from "./check-plate.js";
import type { GivenBuild } from "./complete-build.js";
import { SENSORS, type SimulatedFault } from "./faults.js";
import type { PlatePart } from "./geometry.js";
import type { Laser } from "./laser.js";
import { ALLOYS, type Alloy, type Composition } from "./process.js";
import type { Selection } from "./selection.js";

/** Scenarios as the command line spells them. Their values are checked later, with those of the library's callers. */
export interface TypedScenarios {
  grades?: string;
  wrong?: string[];
  late?: string[];
  early?: string[];
  creep?: string[];
  fouling?: string[];
  shortTracks?: string[];
  recoater?: string[];
  fault?: string[];
  sensor?: string[];
  sensorCreep?: string[];
  lose?: string[];
  plate?: string;
  part?: string[];
  laser?: string[];
  offSpeed?: string[];
  offPower?: string[];
  misplace?: string[];
  delay?: string;
  laserDelays?: string;
}

const PLACE = /^(?:all|(\d+)(?:-(\d+))?)(?::([\d.]+)-([\d.]+)%?)?$/i;

/** Reads KEY=VALUE pairs, with no other keys than `keys`. */
function parsePairs<Key extends string>(pairs: string[], what: string, keys: Key[]): Partial<Record<Key, string>> {
  const split = pairs.map(
    (pair) =>
      /^([^=]*)=?(.*)$/s
        .exec(pair)
        ?.slice(1)
        .map((side) => side.trim()) as [string, string],
  );
  return fieldsOf(new Map(split), what, keys) as Partial<Record<Key, string>>;
}

/** Reads LAYERS:FROM-TO,KEY=VALUE,…, of which any piece may be left out. */
function parsePlace(text: string): InLayers & Selection {
  const pieces = text.split(",");
  const match = PLACE.exec(pieces[0].includes("=") ? "all" : (pieces.shift() as string).replaceAll(" ", ""));
  if (!match)
    throw new InputError(`"${text}" names no layers.\nWrite all, 7 or 7-9, and 7:40-60 for 40 to 60 % of layer 7.`);
  const [, lowest, highest = lowest, from, to] = match;
  const { part, every, first, last } = parsePairs(pieces, `"${text}"`, ["part", "every", "first", "last"]);
  const number = (typed: string): number => quantity(typed, `A number in "${text}"`, only("%"));
  return {
    ...(lowest && { layers: [Number(lowest), Number(highest)] }),
    ...(from && { part: [Number(from) / 100, Number(to) / 100] }),
    ...(part !== undefined && { inPart: part }),
    ...(every !== undefined && { every: number(every) }),
    ...(first !== undefined && { first: number(first) }),
    ...(last !== undefined && { tail: number(last) / 100 }),
  };
}

/** Splits WHAT@WHERE. */
function placed(text: string): [string, InLayers & Selection] {
  const [what, ...place] = text.split("@");
  return [what.trim(), place.length > 0 ? parsePlace(place.join("@")) : {}];
}

function inWholeLayers(text: string): [string, InLayers] {
  const [what, { layers, ...selection }] = placed(text);
  if (Object.keys(selection).length > 0)
    throw new InputError(`"${text}" names some of a layer, but this takes whole layers.`);
  return [what, layers ? { layers } : {}];
}

function parseRecoater(text: string): BuildSettings["recoater"][number] {
  if (text.includes("=")) throw new InputError(`"${text}" names tracks, but the recoater takes layers, as in 3:0-50.`);
  return parsePlace(text);
}

/** Reads NAME:SHAPE,KEY=VALUE,…@LAYERS. */
function parsePart(text: string): PlatePart {
  const [what, place] = inWholeLayers(text);
  const [name, ...pieces] = what.split(/[:,]/).map((piece) => piece.trim());
  const shape = pieces[0]?.includes("=") ? undefined : (pieces.shift()?.toLowerCase() as PlatePart["shape"]);
  const { grade, beside, ...typed } = parsePairs(pieces, `Part ${name}`, [
    "grade",
    "beside",
    ...Object.keys(PART_NUMBERS),
  ]);
  const numbers = Object.entries(typed).map(([key, value]) => [
    key,
    quantity(value, `The ${key} of part ${name}`, only("mm")),
  ]);
  return {
    name,
    shape,
    ...(grade !== undefined && { grade: parseComposition(grade) }),
    ...(beside !== undefined && { beside: parseComposition(beside) }),
    ...Object.fromEntries(numbers),
    ...place,
  };
}

/** Reads POWER:SPEED,KEY=VALUE,…@LAYERS. */
function parseLaser(text: string): Laser {
  const [what, place] = inWholeLayers(text);
  const [set, ...pairs] = what.split(",");
  const numbers = set.split(":");
  if (numbers.length !== 2)
    throw new InputError(`"${text}" gives no power and speed.\nWrite 200:800 for 200 W and 800 mm/s.`);
  const { grade, kind, part } = parsePairs(pairs, `"${text}"`, ["grade", "kind", "part"]);
  return {
    power: quantity(numbers[0], `The power in "${text}"`, only("W")),
    speed: quantity(numbers[1], `The speed in "${text}"`, only("mm/s")),
    ...(grade !== undefined && { grade: parseComposition(grade) }),
    ...(kind !== undefined && { kind: kind.toLowerCase() as Laser["kind"] }),
    ...(part !== undefined && { part }),
    ...place,
  };
}

/** Milliseconds, unless another unit is typed, as seconds. */
function parseDelay(text: string): number {
  // A bare number is in ms.
  return quantity(/\d\s*$/.test(text) ? `${text} ms` : text, "A delay", SECONDS);
}

function parseComposition(text: string): Composition {
  const name = text.trim();
  if (/^-?\d+(\.\d+)?$/.test(name)) return Number(name);
  return (Object.keys(ALLOYS).find((alloy) => alloy.toLowerCase() === name.toLowerCase()) ?? name) as Alloy;
}

function parseWrong(text: string): BuildSettings["wrong"][number] {
  const [composition, place] = placed(text);
  return { composition: parseComposition(composition), ...place };
}

function parseAmount(text: string): InLayers & { amount: number } {
  const [amount, place] = inWholeLayers(text);
  return { amount: quantity(amount, `The amount in "${text}"`), ...place };
}

function parseFault(text: string): InLayers & SimulatedFault {
  const [what, place] = placed(text);
  const [name, ...amount] = what.toLowerCase().split("=");
  const sensor = SENSORS.find((each) => name.startsWith(`${each}-`));
  return {
    ...(sensor ? { sensor, kind: name.slice(sensor.length + 1) } : { kind: name }),
    ...(amount.length > 0 && { amount: quantity(amount.join("="), `The amount in "${text}"`) }),
    ...place,
  } as InLayers & SimulatedFault;
}

function parseSensor(text: string): BuildSettings["sensors"][number] {
  const [name, ...amount] = text.split("=");
  if (amount.length === 0) throw new InputError(`"${text}" is no sensor change.\nWrite tilt=2, or hum=10@5-20.`);
  const key = name
    .trim()
    .toLowerCase()
    .replace(/-(.)/g, (_, letter) => letter.toUpperCase());
  const { amount: value, ...place } = parseAmount(amount.join("="));
  return { [key]: value, ...place };
}

function parseChange(text: string, direction: 1 | -1): BuildSettings["changes"][number] {
  const [, grade, layers] = /^(.+)=\s*(\d+)$/.exec(text.trim()) ?? [];
  if (!grade) throw new InputError(`"${text}" is no powder change.\nWrite 60=2 to move the change to 60 by 2 layers.`);
  return { grade: parseComposition(grade), late: direction * Number(layers) };
}

/** Turns the typed scenarios among `flags` into settings, and passes the others on. */
export function parseScenarios<Flags extends TypedScenarios>(
  flags: Flags,
): Omit<Flags, keyof TypedScenarios> & GivenBuild {
  const { grades, wrong, late = [], early = [], creep, fouling, shortTracks, recoater, fault, ...rest } = flags;
  const { sensor, sensorCreep, lose, plate, part, delay, laserDelays, laser, offSpeed, offPower, misplace, ...others } =
    rest;
  if (plate && part) throw new InputError("--plate gives all of the parts.\nLeave out --plate or --part.");
  const changes = [...late.map((text) => parseChange(text, 1)), ...early.map((text) => parseChange(text, -1))];
  return {
    ...(others as Omit<Flags, keyof TypedScenarios>),
    grades: grades?.split(/[,;]/).map(parseComposition),
    wrong: wrong?.map(parseWrong),
    changes: changes.length > 0 ? changes : undefined,
    creep: creep?.map(parseAmount),
    fouling: fouling?.map(parseAmount),
    shortTracks: shortTracks?.map(parseAmount),
    recoater: recoater?.map(parseRecoater),
    faults: fault?.map(parseFault),
    sensors: sensor?.map(parseSensor),
    sensorCreep: sensorCreep?.map(parseSensor),
    lost: lose?.map(parsePlace),
    plate: part?.map(parsePart) ?? (plate as GivenBuild["plate"]),
    lasers: laser?.map(parseLaser),
    offSpeed: offSpeed?.map(parseAmount),
    offPower: offPower?.map(parseAmount),
    misplaced: misplace?.map(parseAmount),
    delay: delay === undefined ? undefined : parseDelay(delay),
    laserDelays: laserDelays?.split(",").map(parseDelay) as [number, number] | undefined,
  };
}
