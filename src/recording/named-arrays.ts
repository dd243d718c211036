import type { ChannelGroup, Contents, StoredChannel } from "./contents.js";
import type { Encoding } from "./encoding.js";
import { LIMITS } from "./limits.js";
import type { SourceFile } from "./source-file.js";
import { arrayAxes, arrayGroups, interleavedGroup, type StoredSamples } from "./strided.js";
import { evenTimes, isTime, rateOfTimes, splitUnit, statedRate } from "./timing.js";

const TIMES_FOR_RATE = 4096;

interface StoredArray extends StoredSamples {
  encoding: Encoding;
  shape: readonly number[];
  columnMajor: boolean;
}

/** "run/mic" and "run.mic" as the scope "run" and the name "mic". */
function splitPath(path: string): { scope: string; name: string } {
  const cut = Math.max(path.lastIndexOf("/", path.search(/[([]|$/)), path.lastIndexOf("."));
  return { scope: path.slice(0, Math.max(cut, 0)), name: path.slice(cut + 1) };
}

function isWithin(scope: string, path: string): boolean {
  return scope === "" || (path.startsWith(scope) && /^([/.[]|$)/.test(path.slice(scope.length)));
}

/** The first values of one channel. */
export async function firstValues(group: ChannelGroup, column: number, most: number): Promise<Float64Array> {
  for await (const [values] of group.read([column])) return Float64Array.from(values.subarray(0, most));
  return new Float64Array(0);
}

/**
 * Collects what a file of named arrays holds. A number named like `fs` or `dt`, or an array of times, is no channel:
 * it gives its rate to the channels beside it.
 */
export class NamedArrays {
  private readonly groups: ChannelGroup[] = [];
  private readonly others: string[] = [];
  private readonly rates: { scope: string; rate: number; samples?: number | null }[] = [];
  private entries = 0;
  private channels = 0;

  constructor(readonly file: SourceFile) {}

  /** Counts one more array, group or struct, at this depth. */
  enter(depth = 0): void {
    if (++this.entries > LIMITS.entries) throw this.file.overLimit("arrays and groups", LIMITS.entries);
    if (depth > LIMITS.nesting) throw this.file.overLimit("levels of nesting", LIMITS.nesting);
  }

  addGroup(group: ChannelGroup): void {
    this.channels += group.channels.length;
    if (this.channels > LIMITS.channels) throw this.file.overLimit("channels", LIMITS.channels);
    this.groups.push(group);
  }

  addOther(name: string, what: string): void {
    this.others.push(name ? `"${name}" (${what})` : what);
  }

  /** Takes note of a single number, in case it states the rate. */
  addSetting(path: string, value: number): void {
    const { scope, name } = splitPath(path);
    const rate = statedRate(name, value);
    if (rate) this.rates.push({ scope, rate });
  }

  async addArray(name: string, array: StoredArray): Promise<void> {
    const { encoding, shape, columnMajor } = array;
    const axes = arrayAxes(name, shape);
    if (typeof axes !== "string") {
      for (const group of arrayGroups(this.file, array, encoding, axes, columnMajor)) this.addGroup(group);
      return;
    }
    this.addOther(name, axes);
    if (shape.some((length) => length !== 1)) return;
    const [value] = await firstValues(interleavedGroup(this.file, array, encoding, { names: [name], frames: 1 }), 0, 1);
    this.addSetting(name, value);
  }

  /** Whether a channel is time, and so no signal. Its rate is noted. */
  private async takeAsTime(group: ChannelGroup, column: number): Promise<boolean> {
    const channel = group.channels[column];
    const { scope, name } = splitPath(channel.name);
    const label = splitUnit(name);
    const isNamedSo = isTime(name, channel.unit);
    if (!isNamedSo && label.name !== "t") return false;
    const even = evenTimes(await firstValues(group, column, TIMES_FOR_RATE));
    const rate = even && rateOfTimes(even, channel.unit ?? label.unit);
    if (rate) this.rates.push({ scope, rate, samples: channel.intended ?? channel.samples });
    if (isNamedSo || even) this.addOther(channel.name, "times");
    return isNamedSo || even !== undefined;
  }

  /** The rate that is stated nearest to a channel, or else the only one in the file. */
  private rateOf({ name, intended, samples }: StoredChannel): number | null {
    const fitting = this.rates.filter((rate) => rate.samples === undefined || rate.samples === (intended ?? samples));
    const [nearest] = fitting
      .filter(({ scope }) => isWithin(scope, name))
      .sort((a, b) => b.scope.length - a.scope.length);
    return nearest?.rate ?? (new Set(fitting.map(({ rate }) => rate)).size === 1 ? fitting[0].rate : null);
  }

  async contents(format: string): Promise<Contents> {
    const groups: ChannelGroup[] = [];
    for (const group of this.groups) {
      const signals: number[] = [];
      for (const column of group.channels.keys()) if (!(await this.takeAsTime(group, column))) signals.push(column);
      groups.push({
        channels: signals.map((column) => group.channels[column]),
        read: (columns) => group.read(columns.map((column) => signals[column])),
      });
    }
    for (const channel of groups.flatMap(({ channels }) => channels)) channel.rate ??= this.rateOf(channel);
    return { format, groups, others: this.others };
  }
}
