import { groupBy } from "../base/lists.js";
import { count, hertz, listOf } from "../base/wording.js";
import { LIMITS } from "./limits.js";
import type { Channel, Chunk, Recording } from "./recording.js";
import type { SourceFile } from "./source-file.js";

export interface StoredChannel extends Channel {
  /** The samples that it would have had if the file had not been cut off. */
  intended?: number;
}

/** Channels that are stored together, and so are read in one pass. */
export interface ChannelGroup {
  channels: StoredChannel[];
  /** `columns` are indices into `channels`. */
  read(columns: readonly number[]): AsyncIterable<Chunk>;
}

/** What the reader of a format finds in a file. */
export interface Contents {
  format: string;
  groups: ChannelGroup[];
  /** What else is there, such as "cube (a 3-D array)", to explain a file without signals. */
  others?: string[];
  comment?: string;
  close?: () => void | Promise<void>;
}

/** Reads several streams in step, however each cuts its chunks, until the shortest ends. */
async function* inStep(streams: readonly AsyncIterable<Chunk>[]): AsyncGenerator<Chunk> {
  if (streams.length === 1) return yield* streams[0];
  const iterators = streams.map((stream) => stream[Symbol.asyncIterator]());
  const unread: Chunk[] = streams.map(() => []);
  try {
    while (streams.length > 0) {
      for (const [index, iterator] of iterators.entries()) {
        while (!unread[index][0]?.length) {
          const next = await iterator.next();
          if (next.done) return;
          unread[index] = next.value;
        }
      }
      const length = Math.min(...unread.map((chunk) => chunk[0].length));
      yield unread.flat().map((samples) => samples.subarray(0, length));
      for (const [index, chunk] of unread.entries()) unread[index] = chunk.map((samples) => samples.subarray(length));
    }
  } finally {
    for (const iterator of iterators) await iterator.return?.();
  }
}

function requireSynchronous(file: SourceFile, channels: readonly StoredChannel[]): void {
  const rates = new Set(channels.flatMap(({ rate }) => (rate === null ? [] : [rate.toPrecision(7)])));
  const lengths = new Set(channels.map(({ intended, samples }) => intended ?? samples));
  if (rates.size <= 1 && lengths.size <= 1) return;
  const facts = channels.map(({ name, samples, rate }) => {
    const length = samples === null ? "" : ` has ${count(samples, "sample")}`;
    return `"${name}"${length}${rate === null ? "" : ` at ${hertz(rate)}`}`;
  });
  throw file.refusal(
    `has channels that differ in ${rates.size > 1 ? "rate" : "length"}, so they cannot be paired: ${listOf(facts)}.\n` +
      "Name channels that were recorded together in a rig, and give it with --rig.",
  );
}

/** Checks what a reader found, and gives it the interface that every command uses. */
export function recordingOf(file: SourceFile, contents: Contents): Recording {
  const places = contents.groups.flatMap((group) =>
    group.channels.map((channel, column) => ({ group, column, channel })),
  );
  if (places.length > LIMITS.channels) throw file.overLimit("channels", LIMITS.channels);
  if (places.length === 0) {
    throw file.refusal(
      `holds no signal${contents.others?.length ? `, only ${listOf(contents.others)}` : ""}.\n` +
        "A recording needs real numbers: a column or 1-D array for each channel, or a 2-D array of samples by channels.",
    );
  }
  if (places.every(({ channel }) => channel.samples === 0)) throw file.refusal("has a header, but no samples.");

  async function* read(indices: readonly number[]): AsyncGenerator<Chunk> {
    const missing = indices.find((index) => !places[index]);
    if (missing !== undefined)
      throw file.refusal(`has ${count(places.length, "channel")}, counted from 0, so it has no channel ${missing}.`);
    const wanted = indices.map((index) => places[index]);
    requireSynchronous(
      file,
      wanted.map(({ channel }) => channel),
    );
    const byGroup = [...groupBy(new Set(wanted), ({ group }) => group)];
    const delivered = byGroup.flatMap(([, members]) => members);
    const order = wanted.map((place) => delivered.indexOf(place));
    const streams = byGroup.map(([group, members]) => group.read(members.map(({ column }) => column)));
    for await (const chunk of inStep(streams)) yield order.map((index) => chunk[index]);
  }

  return {
    path: file.path,
    format: contents.format,
    channels: places.map(({ channel: { intended: _, ...channel } }) => channel),
    comment: contents.comment,
    warnings: file.warnings,
    get cutOff(): boolean {
      return file.cutOff;
    },
    read,
    async close(): Promise<void> {
      file.close();
      await contents.close?.();
    },
  };
}
