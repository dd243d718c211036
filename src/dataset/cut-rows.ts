import { InputError } from "../base/errors.js";
import { range } from "../base/lists.js";
import { count } from "../base/wording.js";
import type { Chunk } from "../recording/recording.js";
import { inputsOf, type Rig, type RigOwner } from "../signal/rig.js";
import { pickChannels } from "../signal/rig-channels.js";
import type { Segment } from "../signal/segment.js";
import { WindowBuffer } from "../signal/window-buffer.js";
import { Padding } from "./padding.js";

/** Windows that are cut already, as rows of one length. */
export interface CutRows {
  path: string;
  /** A name for each sensor. */
  sensors: string[];
  count: number;
  length: number;
  /** Samples a second, where the file states it. `expected` settles what is ambiguous. */
  rate(expected?: number): number | null;
  /** Some rows at a time, one after another for each sensor. */
  read(): AsyncIterable<Chunk> | Iterable<Chunk>;
}

/** A track that needs no trigger and no filter. */
export interface CutTrack {
  track: number;
  /** Samples from the start of its file. */
  start: number;
  samples: Chunk;
  /** Where the `samples` start in the track, if it comes in several runs of windows. */
  from?: number;
}

/** The index of each of the rig's sensors among those of the rows. */
export function sensorsIn({ path, sensors: names }: CutRows, rig: Rig, owner: RigOwner): number[] {
  const { sensors, trigger, position, channels } = rig;
  if (sensors.length > names.length)
    throw new InputError(
      `${path} has windows of ${count(names.length, "sensor")}, but ${owner} needs ${sensors.length}.`,
    );
  // A rig's indices count the channels of a recording, of which rows with just its sensors have lost the others.
  const isWhole = sensors.length === names.length;
  const inTurn = isWhole && (trigger ?? position ?? sensors.some(({ channel }) => Number(channel) >= names.length));
  const wired = sensors.map((sensor, place) => {
    const isNamed = Number.isNaN(Number(sensor.channel));
    return (isNamed ? isWhole && !names.includes(String(sensor.channel)) : inTurn)
      ? { ...sensor, channel: place }
      : sensor;
  });
  return pickChannels(inputsOf({ sensors: wired }), isWhole ? undefined : channels, path, names, owner);
}

/** Each row as a track of these `sensors`, without its padding. */
export async function* tracksOfRows(rows: CutRows, sensors: readonly number[]): AsyncGenerator<CutTrack> {
  const { length } = rows;
  const padding = new Padding();
  let track = 0;
  for await (const chunk of rows.read()) {
    const some = range(chunk[0].length / length).map((row) =>
      sensors.map((sensor) => chunk[sensor].subarray(row * length, (row + 1) * length)),
    );
    for (const row of some) padding.learn(row);
    for (const row of some) {
      const [from, to] = padding.signalIn(row);
      yield { track, start: track++ * length + from, samples: row.map((samples) => samples.subarray(from, to)) };
    }
  }
}

/** Cuts tracks into the rig's windows and a tail. Its scales and filters are left out, as cut tracks have had them. */
export function segmenter({ rate, window, sensors }: Rig): (track: CutTrack) => Iterable<Segment> {
  const buffer = new WindowBuffer({ rate, window, sensors: sensors.map(({ name, channel }) => ({ name, channel })) });
  return function* ({ track, start, samples, from = 0 }): Iterable<Segment> {
    for (let offset = 0; offset < samples[0].length; offset += window) {
      buffer.append(samples, offset, Math.min(offset + window, samples[0].length));
      yield { kind: "segment", track, offset: from + offset, start: start + from + offset, ...buffer.take() };
    }
  };
}
