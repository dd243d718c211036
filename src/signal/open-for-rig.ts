import { InputError } from "../base/errors.js";
import type { FileHash } from "../base/file-hash.js";
import { groupBy } from "../base/lists.js";
import { sum } from "../base/statistics.js";
import { duration, listOf } from "../base/wording.js";
import { inStep } from "../recording/contents.js";
import { openRecording } from "../recording/open.js";
import type { Channel, Chunk, OpenOptions, Recording } from "../recording/recording.js";
import { gainOf, requireRate, resampled, scaled } from "./conform.js";
import { type Input, inputsOf, inRigUnits, type Rig, type RigOwner, type Wiring } from "./rig.js";
import { pickChannels } from "./rig-channels.js";
import { filePatterns, filesOf } from "./rig-files.js";

/** Files of one recording may differ so much in duration. More means a wrong rate or a wrong pair. */
const DURATION_TOLERANCE = 0.1;
const FILLER = new Float32Array(2 ** 15).fill(Number.NaN);

export type Opener = (path: string, options: OpenOptions) => Promise<Recording>;

/** One of a rig's inputs, where it was found. */
export interface FoundInput {
  input: Input;
  recording: Recording;
  index: number;
  channel: Channel;
}

/** Samples that a recording lost, counted at the rig's rate. */
export interface LostStretch {
  start: number;
  length: number;
}

/** A recording as a rig takes it: at one rate, in the rig's units, from however many files, with NaN for lost rows. */
export interface RigRecording {
  path: string;
  /** The files that it is read from. Their `warnings`, `cutOff` and `gaps` are complete once it has been read. */
  files: Recording[];
  /** The channels of each chunk: any trigger, the sensors, and any x and y. */
  channels: Channel[];
  /** Null where only reading can tell. */
  samples: number | null;
  /** Reads all channels, or only the first so many. */
  read(channels?: number): AsyncIterable<Chunk>;
  lost(): LostStretch[];
  close(): Promise<void>;
}

/** Opens each file of a recording. `use` must close them, unless it throws. */
export async function withFiles<Result>(
  path: string,
  rig: Wiring & Partial<Rig>,
  open: Opener,
  use: (files: Recording[]) => Result,
): Promise<Result> {
  const patterns = filePatterns(rig);
  const files: Recording[] = [];
  try {
    for (const [index, file] of filesOf(rig, path).entries()) {
      const rate = inputsOf(rig).find((input) => input.file === patterns[index])?.rate ?? rig.rate;
      files.push(await open(file, { binary: rig.binary && inRigUnits(rig.binary, rig), rate, onGrid: true }));
    }
    return use(files);
  } catch (error) {
    for (const file of files) await file.close();
    throw error;
  }
}

/** Finds each input of a rig among the files that `withFiles` opened, in the order of a chunk. */
export function findInputs(rig: Wiring & Partial<Rig>, files: readonly Recording[], owner: RigOwner): FoundInput[] {
  const patterns = filePatterns(rig);
  const inputs = inputsOf(rig);
  const found = files.flatMap((recording, place) => {
    const own = inputs.filter(({ file }) => file === patterns[place]);
    const names = recording.channels.map(({ name }) => name);
    const picked = pickChannels(own, files.length === 1 ? rig.channels : undefined, recording.path, names, owner);
    return picked.map((index, at) => ({ input: own[at], recording, index, channel: recording.channels[index] }));
  });
  return found.sort((a, b) => inputs.indexOf(a.input) - inputs.indexOf(b.input));
}

/** Reads streams in step until the first ends, if it leads, or else the shortest. Then compares how long each lasts. */
async function* together(
  streams: AsyncIterable<Chunk>[],
  firstLeads: boolean,
  check: (lengths: number[]) => void,
): AsyncGenerator<Chunk> {
  const lengths = streams.map(() => 0);
  const iterators = streams.map((stream) => stream[Symbol.asyncIterator]());
  async function* counted(index: number): AsyncGenerator<Chunk> {
    let channels = 0;
    for (let next = await iterators[index].next(); !next.done; next = await iterators[index].next()) {
      lengths[index] += next.value[0].length;
      channels = next.value.length;
      yield next.value;
    }
    // Laser time that a sensor missed must not vanish.
    while (firstLeads && index > 0 && channels > 0) yield Array(channels).fill(FILLER);
  }
  try {
    yield* inStep(streams.map((_, index) => counted(index)));
    for (const [index, iterator] of iterators.entries())
      for (let next = await iterator.next(); !next.done; next = await iterator.next())
        lengths[index] += next.value[0].length;
    check(lengths);
  } finally {
    for (const iterator of iterators) await iterator.return?.();
  }
}

async function* readInputs(
  path: string,
  rig: Rig,
  found: readonly (FoundInput & { gain: number })[],
): AsyncGenerator<Chunk> {
  const rateOf = ({ input }: FoundInput): number => input.rate ?? rig.rate;
  const isHeld = (each: FoundInput): boolean => rateOf(each) !== rig.rate && each.input.role !== "sensor";
  const cohorts = [...groupBy(found, (each) => `${each.input.file} ${rateOf(each)} ${isHeld(each)}`).values()];
  const streams = cohorts.map((cohort) => {
    const [first] = cohort;
    const stored = first.recording.read(cohort.map(({ index }) => index));
    const gains = cohort.map(({ gain }) => gain);
    const chunks = gains.every((gain) => gain === 1) ? stored : scaled(stored, gains);
    return rateOf(first) === rig.rate ? chunks : resampled(chunks, rateOf(first), rig.rate, isHeld(first));
  });
  if (streams.length === 1) return yield* streams[0];
  function requireOneDuration(lengths: number[]): void {
    if (Math.min(...lengths) >= (1 - DURATION_TOLERANCE) * Math.max(...lengths)) return;
    const facts = cohorts.map(([{ input }], index) => `${input.name} lasts ${duration(lengths[index] / rig.rate)}`);
    throw new InputError(
      `${path} has channels that do not cover the same time: ${listOf(facts)}.\nCheck their rates and files in the rig.`,
    );
  }
  const order = found.map((each) => cohorts.flat().indexOf(each));
  for await (const chunk of together(streams, rig.trigger !== undefined, requireOneDuration))
    yield order.map((index) => chunk[index]);
}

function lostIn({ input, recording }: FoundInput, rate: number): LostStretch[] {
  const scale = rate / (input.rate ?? rate);
  let filled = 0;
  return recording.gaps.map(({ after, rows }) => {
    const start = after + filled;
    filled += Math.max(rows, 1);
    return { start: Math.floor(start * scale), length: Math.ceil(Math.max(rows, 1) * scale) };
  });
}

/** Opens a recording for a rig, and refuses one that does not fit it. The caller closes it. */
export function openForRig(
  path: string,
  rig: Rig,
  owner: RigOwner = "the rig",
  open: Opener = openRecording,
): Promise<RigRecording> {
  return withFiles(path, rig, open, (files): RigRecording => {
    const found = findInputs(rig, files, owner).map((each) => {
      const { input, recording, channel } = each;
      requireRate(rig, input, recording.path, channel, owner);
      const gain = gainOf(input, recording.path, channel, owner);
      if (gain !== 1)
        recording.warnings.push(
          `${recording.path} has ${input.name} in ${channel.unit}, which is converted to ${input.unit}.`,
        );
      return { ...each, gain };
    });
    const [{ input, channel }] = found;
    let lost: LostStretch[] = [];
    return {
      path,
      files,
      channels: found.map((each) => each.channel),
      samples: channel.samples && Math.ceil((channel.samples * rig.rate) / (input.rate ?? rig.rate)),
      read: (channels) => readInputs(path, rig, found.slice(0, channels)),
      lost(): LostStretch[] {
        if (lost.length < sum(files.map(({ gaps }) => gaps.length)))
          lost = [...groupBy(found, ({ recording }) => recording).values()]
            .flatMap(([first]) => lostIn(first, rig.rate))
            .sort((a, b) => a.start - b.start);
        return lost;
      },
      async close(): Promise<void> {
        for (const file of files) await file.close();
      },
    };
  });
}

/** An opener whose files feed their hashes, so that each byte is read once, and the hash is of what was read. */
export function hashing(hashes: readonly FileHash[]): Opener {
  return (path, options) => openRecording(path, { ...options, hashes });
}
