import { addAbortSignal, type Readable } from "node:stream";
import { InputError } from "../../base/errors.js";
import { duration } from "../../base/wording.js";
import type { ScoreStream } from "../../model/scoring/scorer.js";
import type { ScoreEvent } from "../../model/scoring/window-result.js";
import { InterleavedDecoder } from "../../recording/interleaved.js";
import { DEFAULT_LAYER_PAUSE } from "../../signal/rig.js";
import type { Build } from "../build.js";
import { incomplete } from "../wholeness.js";
import type { Liveness, Source } from "./source.js";
import { StreamLayers } from "./stream-layers.js";
import type { StreamLayout } from "./stream-layout.js";

/** The buffers of a card and a network hide a few seconds of delay. Past that, samples may be gone. */
const MOST_LAG_SECONDS = 5;
/** A read that gives less than this has emptied the pipe. */
const SMALL_READ_BYTES = 2 ** 14;

/** Sees the bytes of a stream as they come. */
export interface StreamListener {
  /** A sender begins, and samples count from 0 again. */
  begin(): void;
  push(bytes: Uint8Array): void;
}

interface StreamSetting {
  listener?: StreamListener;
  layout: StreamLayout;
  /** One stream, or a port that gives one after another. */
  senders: Readable | { senders(signal: AbortSignal): AsyncIterable<Readable> };
  isResumed: boolean;
}

/** Judges interleaved samples as they come. Whatever breaks the stream costs the count of layers. */
export class StreamSource implements Source, Liveness {
  readonly liveness = this;
  readonly allowance = 0;
  activeAt: number | null = null;
  private readonly layers: StreamLayers;
  private scoring: ScoreStream | null = null;
  private samples = 0;
  private samplesAt = -Infinity;
  /** After a break, a layer that begins before this sample may have begun unseen. */
  private wholeFrom: number | null = null;
  /** The layer that was being printed at the latest break. */
  private brokenLayer: number | null = null;
  /** Seconds of signal that are waiting to be read, as far as can be told. */
  private lag = 0;
  private isOverloaded = false;

  constructor(
    private readonly build: Build,
    private readonly setting: StreamSetting,
  ) {
    this.layers = new StreamLayers(build, build.state.layer);
  }

  get isBusy(): boolean {
    return this.layers.isInLayer;
  }

  async run(signal: AbortSignal): Promise<boolean> {
    const { build, setting } = this;
    if (setting.isResumed) this.breakOff("the monitor was restarted");
    const { senders } = setting;
    for await (const sender of "senders" in senders ? senders.senders(signal) : [senders]) {
      const endedCleanly = await this.read(addAbortSignal(signal, sender));
      if (signal.aborted) return false;
      if (this.activeAt === null && !setting.isResumed) {
        const message = `The stream ended without a window to score. ${this.scoring?.whyNoWindow()}`;
        if (sender === senders) throw new InputError(message);
        build.warn(message);
        this.samples = 0;
        continue;
      }
      this.close("the stream ended", endedCleanly);
      if (build.state.awaited.size === 0) return true;
      build.state.silence = "The stream of samples has ended.";
      build.alarm({ kind: "source", layer: null, message: "The stream of samples ended before the build did." });
      this.samples = 0;
      if (sender !== senders) this.breakOff("the stream broke off");
    }
    return false;
  }

  settle(isOver: boolean): void {
    this.close(isOver ? "the build was ended" : "the monitor was stopped", false);
    this.layers.end();
  }

  setLayer(layer: number): void {
    this.layers.setLayer(layer);
  }

  fallSilent(seconds: number): string {
    if (performance.now() - this.samplesAt < 1000 * (seconds / 2))
      return `Samples are coming, but the trigger has shown no laser for ${duration(seconds)}.`;
    this.breakOff(`no samples came for ${duration(seconds)}`);
    return `No samples have come for ${duration(seconds)}.`;
  }

  stall(seconds: number): void {
    if (this.activeAt !== null || this.setting.isResumed) this.fallBehind(Math.max(this.lag, seconds));
  }

  /** Says whether the sender closed its stream in good order, after a whole frame. */
  private async read(sender: Readable): Promise<boolean> {
    const { layout, picked } = this.setting.layout;
    const decoder = new InterleavedDecoder(layout, picked);
    const { scorer, model } = this.build;
    const scoring = scorer.stream();
    this.scoring = scoring;
    this.setting.listener?.begin();
    const reads: AsyncIterator<Buffer> = sender[Symbol.asyncIterator]();
    for (;;) {
      const read = await reads.next().catch(() => null);
      if (!read || read.done) {
        this.take(await scoring.end());
        return read !== null && decoder.pendingBytes === 0;
      }
      if (this.samples === 0) this.build.state.endSilence();
      this.samplesAt = performance.now();
      this.setting.listener?.push(read.value);
      const chunk = decoder.push(read.value);
      if (!chunk) continue;
      this.samples += chunk[0].length;
      this.take(await scoring.push(chunk));
      const lost = (performance.now() - this.samplesAt) / 1000 - chunk[0].length / model.rig.rate;
      this.fallBehind(read.value.length < SMALL_READ_BYTES ? 0 : Math.max(0, this.lag + lost));
    }
  }

  private take(events: readonly ScoreEvent[]): void {
    if (events.length === 0) return;
    const laser = events.find(({ kind }) => kind !== "pause");
    if (laser) {
      this.activeAt = performance.now();
      this.build.state.endSilence();
      if (this.wholeFrom !== null && laser.start < this.wholeFrom) {
        if (this.brokenLayer !== null) this.layers.carryOn(this.brokenLayer);
        this.layers.doubt(incomplete("It may have begun before the stream came back."));
      }
      [this.wholeFrom, this.brokenLayer] = [null, null];
    }
    this.layers.push(events);
  }

  /** Gives the layers so far their verdicts. `why` is a clause. */
  private close(why: string, mayBeWhole: boolean): void {
    if (this.layers.isInLayer) this.brokenLayer = this.layers.layer;
    if (this.layers.isInLayer && !mayBeWhole) this.layers.doubt(incomplete(`It was only partly seen, as ${why}.`));
    this.layers.flush(this.samples);
  }

  private breakOff(why: string): void {
    const { rate, layerPause = DEFAULT_LAYER_PAUSE } = this.build.model.rig;
    this.close(why, false);
    this.wholeFrom = this.samples + layerPause * rate;
    if (this.build.state.awaited.size > 0) this.layers.loseCount(why);
    this.layers.flush();
  }

  private fallBehind(lag: number): void {
    this.lag = lag;
    if (lag === 0) this.isOverloaded = false;
    if (lag <= MOST_LAG_SECONDS) return;
    this.layers.doubt(incomplete("The monitor was overloaded, so the sender may have lost samples."));
    if (this.isOverloaded) return;
    this.isOverloaded = true;
    const message = `The monitor is ${duration(lag)} behind the signals, so the sender may be losing samples.`;
    this.build.alarm({ kind: "overload", layer: null, message });
    this.layers.loseCount("the monitor was overloaded");
  }
}
