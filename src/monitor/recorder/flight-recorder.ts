import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { builtFile } from "../../base/package.js";
import { sum } from "../../base/statistics.js";
import { type ScoredLayer, tracksOf } from "../../build/scored-layer.js";
import type { StreamListener } from "../../build/sources/stream.js";
import type { StreamLayout } from "../../build/sources/stream-layout.js";
import { bytesPerSample } from "../../recording/encoding.js";
import type { MonitorEvent } from "../events.js";
import type { LiveBuild } from "../live-build.js";
import { type Answer, type LayerPlace, type Order, type RecorderSetup, SPOOL_FOLDER } from "./messages.js";

const BLOCK_BYTES = 2 ** 18;
/** Past this, a slow disk costs the signals, and never the judging. */
const MOST_BACKLOG_BYTES = 2 ** 28;
/** So many layers back can later evidence reach. */
const LAYERS_REMEMBERED = 24;
/** Layers that pass must leave room for those that do not. */
const SHARE_FOR_PASSES = 0.8;
const CLOSING_SECONDS = 60;

export interface Keeping {
  which: "alarms" | "all";
  /** In bytes. */
  budget: number;
}

/** Keeps the samples of a stream's layers. All work with the disk is a worker's, so that no window waits for it. */
export class FlightRecorder implements StreamListener {
  private readonly worker: Worker;
  private readonly backlog = new Int32Array(new SharedArrayBuffer(4));
  private readonly frameBytes: number;
  private readonly block: Uint8Array<ArrayBuffer>;
  private filled = 0;
  /** Samples that have left `block`. */
  private sent = 0;
  private origin = 0;
  private places: (LayerPlace & { isKept?: boolean })[] = [];
  private readonly alarmed = new Set<number>();
  private unanswered = 0;
  private trouble: string | null = null;
  private isAlive = true;

  constructor(
    private readonly build: LiveBuild,
    layout: StreamLayout,
    private readonly keeping: Keeping,
  ) {
    const { out } = build.facts;
    this.removeSpool();
    this.frameBytes = layout.layout.channels * bytesPerSample(layout.layout.type);
    this.block = new Uint8Array(this.frameBytes * Math.ceil(BLOCK_BYTES / this.frameBytes));
    const used = sum(build.journal.writer.bodies("signals").map(({ bytes }) => bytes));
    const workerData: RecorderSetup = { out, rig: build.model.rig, layout, used, backlog: this.backlog };
    this.worker = new Worker(builtFile("workers/recorder.js"), { workerData, execArgv: [] });
    this.worker.on("message", (answer) => this.receive(answer));
    this.worker.on("error", (error: Error) => {
      this.isAlive = false;
      this.complain(`No more signals are kept: ${error.message}.`);
    });
    build.troubles.push(() => this.trouble);
    build.journal.subscribe((event) => this.follow(event));
  }

  begin(): void {
    this.send();
    [this.filled, this.origin] = [0, this.sent];
  }

  push(bytes: Uint8Array): void {
    for (let at = 0; at < bytes.length; ) {
      const piece = bytes.subarray(at, at + this.block.length - this.filled);
      this.block.set(piece, this.filled);
      this.filled += piece.length;
      at += piece.length;
      if (this.filled === this.block.length) this.send();
    }
  }

  /** Notes where a layer lies in the stream, before it is judged. */
  mark({ layer, events }: ScoredLayer): void {
    const [{ start, end }, { origin }] = [tracksOf(events), this];
    if (start >= end) return;
    const held = this.build.judge.judge.waiting;
    const oldest = this.places.length - LAYERS_REMEMBERED;
    this.places = this.places.filter((place, index) => index >= oldest || held.has(place.layer));
    // The layer before this one may be about to get a second verdict.
    const needed = this.places.find((place) => held.has(place.layer)) ?? this.places.at(-1);
    if (needed) this.order({ kind: "release", needed: needed.from, wanted: this.places[0].from });
    this.places.push({ layer, from: origin + start, to: origin + end, origin });
  }

  /** Waits until every layer that was to be kept is on record. */
  async settle(): Promise<void> {
    const deadline = performance.now() + CLOSING_SECONDS * 1000;
    while (this.isAlive && this.unanswered > 0 && performance.now() < deadline) await sleep(10);
  }

  async close(): Promise<void> {
    this.isAlive = false;
    await this.worker.removeAllListeners("message").terminate();
    this.removeSpool();
  }

  private removeSpool(): void {
    rmSync(join(this.build.facts.out, SPOOL_FOLDER), { recursive: true, force: true });
  }

  private follow(event: MonitorEvent): void {
    if (event.event === "alarm" && event.layer !== null && event.kind !== "missing") this.alarmed.add(event.layer);
    if (event.event !== "layer") return;
    const { which, budget } = this.keeping;
    const isFault = this.alarmed.delete(event.layer) || (event.verdict !== "pass" && event.verdict !== "skipped");
    const place = this.places.findLast(({ layer }) => layer === event.layer);
    if (!place || place.isKept || !(isFault || which === "all")) return;
    place.isKept = true;
    this.unanswered++;
    this.send();
    this.order({ kind: "keep", place, budget: isFault ? budget : SHARE_FOR_PASSES * budget });
  }

  /** Hands the whole frames of the block to the worker. */
  private send(): void {
    const { block, filled, frameBytes, backlog } = this;
    const whole = filled - (filled % frameBytes);
    if (whole === 0) return;
    if (Atomics.load(backlog, 0) < MOST_BACKLOG_BYTES && this.isAlive) {
      const bytes = block.slice(0, whole);
      Atomics.add(backlog, 0, whole);
      this.worker.postMessage({ kind: "samples", from: this.sent, bytes } satisfies Order, [bytes.buffer]);
    }
    block.copyWithin(0, whole, filled);
    this.filled -= whole;
    this.sent += whole / frameBytes;
  }

  private order(order: Order): void {
    if (this.isAlive) this.worker.postMessage(order);
  }

  private receive(answer: Answer): void {
    this.unanswered--;
    if (typeof answer === "string") this.complain(`Signals are not being kept, as ${answer}. The judging goes on.`);
    else if (this.build.record((writer) => writer.add("signals", answer))) this.trouble = null;
  }

  private complain(trouble: string): void {
    if (trouble !== this.trouble) this.build.warn(trouble);
    this.trouble = trouble;
  }
}
