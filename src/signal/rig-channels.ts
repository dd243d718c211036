import { InputError } from "../base/errors.js";
import { range } from "../base/lists.js";
import { count, hertz, listOf } from "../base/wording.js";
import type { BinaryLayout, Recording } from "../recording/recording.js";
import type { Rig } from "./rig.js";

/** Whose rig it is, for messages. */
export type RigOwner = "this model" | "the rig";

/** A rate that was worked out from a rounded time column is this close. */
const RATE_TOLERANCE = 1e-3;

/** The parts of a path inside a file, without regard to case, spaces and quotes: `/'Group'/'Mic 1'` is `group/mic1`. */
function plain(name: string): string {
  return name
    .toLowerCase()
    .replace(/[\s'"]/g, "")
    .replace(/^\//, "");
}

/** The channels that `wanted` may mean: by exact name, else by plain name, else by the end of a path. */
function channelsNamed(wanted: string, names: readonly string[]): number[] {
  const tests = [
    (name: string) => name === wanted,
    (name: string) => plain(name) === plain(wanted),
    (name: string) => plain(name).endsWith(`/${plain(wanted)}`),
  ];
  const matches = tests.map((test) => range(names.length).filter((index) => test(names[index])));
  return matches.find((found) => found.length > 0) ?? [];
}

function findChannel(wanted: number | string, need: string, source: string, names: readonly string[]): number {
  if (typeof wanted === "number") {
    if (wanted < names.length) return wanted;
    throw new InputError(
      `${source} has ${count(names.length, "channel")}, but ${need} from channel ${wanted}, counting from 0.\n` +
        "Check that it was recorded with this rig.",
    );
  }
  const found = channelsNamed(wanted, names);
  if (found.length === 1) return found[0];
  const candidates = listOf(found.length > 0 ? found.map((index) => names[index]) : names);
  throw new InputError(
    found.length > 0
      ? `${source} has several channels named "${wanted}": ${candidates}.\nGive the whole path or the index in the rig.`
      : `${source} has no channel named "${wanted}", but ${need} from it.\nIts channels are ${candidates}.`,
  );
}

/** Where every channel is a sensor, columns that have the sensors' names may come in any order. */
function everyChannel(rig: Rig, source: string, names: readonly string[], owner: RigOwner): number[] {
  const sensors = rig.sensors.map(({ name }) => name);
  const places = sensors.map((sensor) => names.findIndex((name) => plain(name) === plain(sensor)));
  if (!places.includes(-1) && new Set(places).size === places.length) return places;
  if (places.every((place, sensor) => place === -1 || place === sensor)) return range(sensors.length);
  throw new InputError(
    `${source} has the channels ${listOf(names)}, but ${owner} needs ${listOf(sensors)}.\n` +
      "Check that it was recorded with this rig.",
  );
}

function pickChannels(rig: Rig, source: string, names: readonly string[], owner: RigOwner): number[] {
  const { trigger, sensors, channels = names.length } = rig;
  if (names.length !== channels) {
    throw new InputError(
      `${source} has ${count(names.length, "channel")}, but ${owner} needs ${channels}.\n` +
        "Use recordings from one rig, or prepare with a rig file that picks the sensors.",
    );
  }
  if (!trigger && rig.channels === sensors.length && sensors.every(({ channel }, index) => channel === index)) {
    return everyChannel(rig, source, names, owner);
  }
  const inputs = [...(trigger ? [{ ...trigger, name: "the trigger" }] : []), ...sensors];
  return inputs.map(({ channel, name }) => findChannel(channel, `${owner} takes ${name}`, source, names));
}

/** The indices to read from a recording: the trigger, if any, and then the sensors. Refuses one that does not fit. */
export function rigChannels(
  rig: Rig,
  { path, channels }: Pick<Recording, "path" | "channels">,
  owner: RigOwner = "the rig",
): number[] {
  const names = channels.map(({ name }) => name);
  const picked = pickChannels(rig, path, names, owner);
  for (const { rate } of picked.map((index) => channels[index])) {
    if (rate === null || Math.abs(rate / rig.rate - 1) <= RATE_TOLERANCE) continue;
    const needed = hertz(rig.rate);
    throw new InputError(
      `${path} is sampled at ${hertz(rate)}, but ` +
        (owner === "this model"
          ? `this model was trained at ${needed}.\nRecord at ${needed}, or train a model on recordings from this rig.`
          : `the rig's rate is ${needed}.\nGive the true rate, and use recordings of one rate.`),
    );
  }
  return picked;
}

/** The same for a live stream. It names no channels, so a rig that picks by name needs `names`, in the stream's order. */
export function streamChannels(
  rig: Rig,
  layout: BinaryLayout,
  owner: RigOwner = "the rig",
  names: readonly string[] = range(layout.channels).map(String),
): number[] {
  return pickChannels(rig, "The stream", names, owner);
}
