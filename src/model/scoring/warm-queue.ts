import { threadCount } from "../../base/thread-pool.js";
import type { Model } from "../model.js";
import { withoutEmbedding } from "./predictor.js";
import { WindowQueue } from "./window-queue.js";

/** A program that scores one batch after another would otherwise start and warm new threads for each. */
const KEPT_SECONDS = 5;

let idle: { fitted: Model["fitted"]; threads: number; queue: WindowQueue; timer: NodeJS.Timeout } | undefined;

function takeIdle(): typeof idle {
  const taken = idle;
  clearTimeout(taken?.timer);
  idle = undefined;
  return taken;
}

/** A queue for this model, which is the one last given back if that fits. None keeps the process alive. */
export function borrowQueue(model: Model, wanted?: number): { queue: WindowQueue; giveBack(): Promise<void> } {
  const [{ fitted }, threads] = [model, threadCount(wanted)];
  const kept = idle?.fitted === fitted && idle.threads === threads ? takeIdle() : undefined;
  const queue = kept?.queue ?? new WindowQueue(withoutEmbedding(model), threads);
  let isGivenBack = false;
  async function giveBack(): Promise<void> {
    if (isGivenBack) return;
    isGivenBack = true;
    if (!queue.isEmpty) return queue.close();
    const earlier = takeIdle();
    idle = { fitted, threads, queue, timer: setTimeout(() => takeIdle()?.queue.close(), 1000 * KEPT_SECONDS).unref() };
    await earlier?.queue.close();
  }
  return { queue, giveBack };
}
