import { clamp } from "../../base/statistics.js";
import { ThreadPool, threadCount } from "../../base/thread-pool.js";
import type { Prediction } from "./prediction.js";
import type { Scorable } from "./predictor.js";
import { readPrediction, rowWidth, type Slots, scoringTasks, slotSamples, WINDOWS_AN_ITEM } from "./tasks.js";

const QUEUE_BYTES = 4 * 2 ** 20;
/** One thread reads and filters for all, and cannot feed more than these. */
const MOST_THREADS = 8;

const shared = (values: number): SharedArrayBuffer => new SharedArrayBuffer(values * 4);

/** Scores windows on worker threads while the caller fetches more. */
export class WindowQueue {
  private readonly slots: Slots;
  private readonly pool: ThreadPool<Slots, "predict">;
  private waiting: ((prediction: Prediction) => void)[] = [];

  constructor({ fitted, rig, grades }: Scorable, threads?: number) {
    const model = { fitted, rig, grades };
    const size = rig.window * rig.sensors.length;
    const count = WINDOWS_AN_ITEM * clamp(Math.floor(QUEUE_BYTES / (4 * size * WINDOWS_AN_ITEM)), 2, 64);
    this.slots = {
      model,
      samples: new Float32Array(shared(count * size)),
      sizes: new Int32Array(shared(count)),
      rows: new Float32Array(shared(count * rowWidth(model))),
    };
    this.pool = new ThreadPool("scoring", scoringTasks, this.slots, Math.min(threadCount(threads), MOST_THREADS));
  }

  get isEmpty(): boolean {
    return this.waiting.length === 0;
  }

  /** A full queue must be drained before it takes more. */
  get isFull(): boolean {
    return this.waiting.length === this.slots.sizes.length;
  }

  /** Queues the window of `length` samples that `fill` writes. `deliver` is called during `drain`. */
  add(length: number, fill: (samples: Float32Array) => void, deliver: (prediction: Prediction) => void): void {
    const slot = this.waiting.length;
    if (slot === 0) this.pool.start("predict", 0);
    this.slots.sizes[slot] = length * this.slots.model.rig.sensors.length;
    fill(slotSamples(this.slots, slot));
    this.waiting.push(deliver);
    if (this.waiting.length % WINDOWS_AN_ITEM === 0) this.pool.extend(1);
  }

  async drain(): Promise<void> {
    const { waiting, slots } = this;
    slots.sizes.fill(0, waiting.length);
    await this.pool.finish(Math.sign(waiting.length % WINDOWS_AN_ITEM));
    this.waiting = [];
    for (const [slot, deliver] of waiting.entries()) deliver(readPrediction(slots, slot));
  }

  close(): Promise<void> {
    return this.pool.close();
  }
}
