import { count, duration, formatNumber } from "../base/wording.js";
import type { Chunk, Samples } from "../recording/recording.js";
import { DarkGaps } from "./dark-gaps.js";
import { DelayLine } from "./delay-line.js";
import { PulseTally } from "./pulse-tally.js";
import { DEFAULT_LAYER_PAUSE, longestTrackOf, type Rig } from "./rig.js";
import type { Segment, SignalEvent, StuckTrigger } from "./segment.js";
import { shortestTrack, TriggerScanner } from "./trigger.js";
import { WindowBuffer } from "./window-buffer.js";

const NEVER = Number.POSITIVE_INFINITY;
/** Times the usual longest track, beyond which even a laser that the sensors show all along is no contour. */
const LONGEST_CONTOUR = 40;

/**
 * Cuts one recording or stream into the segments of its tracks. The events do not depend on the sizes of the chunks.
 * The work is done as the events are drawn, so draw all of one call before the next.
 */
export class SignalPath {
  private readonly delays: DelayLine;
  private readonly buffer: WindowBuffer;
  private readonly pulses = new PulseTally();
  private readonly scanner: TriggerScanner | undefined;
  private readonly shortestTrack: number;
  private readonly stuckAfter: number;
  private readonly pauseLength: number;
  /** Samples taken so far. */
  private position = 0;
  /** Where the laser went on, or null while it is off. */
  private trackStart: number | null;
  private tracks = 0;
  /** Of the present track, once it has outlasted a window. */
  private long?: { gaps: DarkGaps; said?: "suspected" | "stuck" };
  /** Where the last track ended, until the pause after it has been said. */
  private quietSince = NEVER;
  private readonly seen = { lowest: NEVER, highest: -NEVER, longestTrack: 0 };

  constructor(private readonly rig: Rig) {
    const { trigger, rate, window, layerPause = DEFAULT_LAYER_PAUSE } = rig;
    this.delays = new DelayLine(rig);
    this.buffer = new WindowBuffer(rig);
    this.scanner = trigger && new TriggerScanner(trigger);
    this.trackStart = trigger ? null : 0;
    this.shortestTrack = trigger ? Math.min(shortestTrack(rate), window) : 1;
    this.stuckAfter = trigger ? longestTrackOf(rig) * rate : NEVER;
    this.pauseLength = Math.ceil(layerPause * rate);
  }

  /** Takes the channels in the order of `inputsOf`. */
  *push(chunk: Chunk): Iterable<SignalEvent> {
    for (const part of this.delays.push(chunk)) yield* this.cut(part);
  }

  private *cut(chunk: Chunk): Iterable<SignalEvent> {
    const { buffer, scanner, rig } = this;
    const length = chunk[0].length;
    for (let index = 0; ; ) {
      const edge = scanner ? scanner.nextEdge(chunk[0], index) : length;
      if (this.tracks === 0 && this.trackStart === null) this.noteLevels(chunk[0], index, edge);
      while (index < edge) {
        const end = Math.min(edge, index + rig.window - buffer.length);
        buffer.append(chunk, index, end);
        this.position += end - index;
        index = end;
        if (buffer.length === rig.window) yield* this.flush();
      }
      if (edge === length) buffer.keep();
      if (this.trackStart === null && this.position - this.quietSince >= this.pauseLength) yield* this.pause();
      if (edge === length) return;
      yield* this.switchLaser();
    }
  }

  /** Gives what is left of a track that the end cut short. */
  *end(): Iterable<SignalEvent> {
    const rest = this.delays.end();
    if (rest) yield* this.cut(rest);
    if (this.trackStart !== null) yield* this.switchLaser();
    if (this.position - this.quietSince >= this.pauseLength) yield* this.pause();
    else yield* this.pulses.close(this.quietSince);
  }

  /** After `end`, why the stream gave no full window: a sentence on what was seen, and one on what to do. */
  whyNoWindow(): string {
    const { trigger, window, rate } = this.rig;
    const { lowest, highest, longestTrack } = this.seen;
    if (this.position === 0) return "It holds no samples.";
    if (!trigger)
      return `It has ${count(this.position, "sample")}, but a window needs ${window}.\nUse a shorter window.`;
    if (this.tracks > 0) {
      return (
        `The longest of its ${count(this.tracks, "track")} has ${count(longestTrack, "sample")} ` +
        `(${duration(longestTrack / rate)}), but a window needs ${window}.\nUse a shorter window, or check the trigger.`
      );
    }
    const levels = lowest <= highest ? `lies from ${formatNumber(lowest)} to ${formatNumber(highest)}` : "has no level";
    const passes = longestTrack > 0 ? `passes it for at most ${count(longestTrack, "sample")}` : "never passes it";
    return (
      `Its trigger ${levels} where the threshold is ${trigger.threshold}, and ${passes}.\n` +
      "Check the trigger's channel, scale and threshold in the rig."
    );
  }

  /** Empties the buffer, as a segment if it holds part of a track. */
  private *flush(): Iterable<SignalEvent> {
    const { buffer, trackStart, tracks: track } = this;
    if (trackStart === null || buffer.length === 0 || this.position - trackStart < this.shortestTrack) {
      buffer.drop();
      return;
    }
    const start = this.position - buffer.length;
    const offset = start - trackStart;
    const segment: Segment = { kind: "segment", track, offset, start, ...buffer.take() };
    const stuck = this.scanner && this.checkTrigger(segment);
    if (stuck) yield stuck;
    yield segment;
  }

  /** Unless the rig says how long a track can last, a long one is a contour as long as the sensors show the laser. */
  private checkTrigger({ track, offset, start, length, samples }: Segment): StuckTrigger | undefined {
    const { rig, stuckAfter } = this;
    if (offset === 0) this.long = undefined;
    if (offset === 0 && length <= stuckAfter) return undefined;
    this.long ??= { gaps: new DarkGaps(rig.sensors.length, rig.rate) };
    const { gaps, said } = this.long;
    if (said === "stuck") return undefined;
    if (length === rig.window && !gaps.areFound) gaps.add(samples);
    const isSure = gaps.areFound || rig.trigger?.longestTrack !== undefined;
    const isStuck = offset + length > (isSure ? 1 : LONGEST_CONTOUR) * stuckAfter;
    if (!isStuck && (said || !gaps.areFound)) return undefined;
    this.long.said = isStuck ? "stuck" : "suspected";
    return { kind: "stuck-trigger", track, start: start - offset, ...(!isStuck && { isSuspected: true }) };
  }

  private *switchLaser(): Iterable<SignalEvent> {
    yield* this.flush();
    if (this.trackStart === null) {
      this.trackStart = this.position;
      return;
    }
    const length = this.position - this.trackStart;
    this.trackStart = null;
    this.seen.longestTrack = Math.max(this.seen.longestTrack, length);
    this.pulses.add(length, length >= this.shortestTrack);
    if (length < this.shortestTrack) return;
    this.tracks++;
    this.quietSince = this.position;
  }

  private *pause(): Iterable<SignalEvent> {
    const start = this.quietSince;
    this.quietSince = NEVER;
    yield* this.pulses.close(start);
    yield { kind: "pause", start };
  }

  private noteLevels(trigger: Samples, from: number, to: number): void {
    const { seen } = this;
    const scale = this.rig.trigger?.scale ?? 1;
    for (let index = from; index < to; index++) {
      const level = trigger[index] * scale;
      if (level < seen.lowest) seen.lowest = level;
      if (level > seen.highest) seen.highest = level;
    }
  }
}
