import type { TaskMaker } from "../base/thread-pool.js";
import type { SampleFile } from "../dataset/dataset.js";
import { SampleReader } from "../dataset/sample-reader.js";
import type { Architecture } from "./architecture.js";
import { blockBackward, blockForward, refreshFilters, type ShardPass } from "./block.js";
import type { Buffers } from "./buffers.js";
import { Engine, type Slice } from "./engine.js";
import { headBackward, headForward } from "./head.js";
import { infer } from "./inference.js";
import { scaleInput } from "./input-scaling.js";

export interface TrainerSetup {
  architecture: Architecture;
  buffers: Buffers;
  memory: WebAssembly.Memory;
  samples: SampleFile;
  shardSize: number;
  /** The batch in hand: its windows, their length, the dropout, its seed, and a number that changes with the weights. */
  batch: Float64Array;
  /** The first row of each window in the sample file. */
  offsets: Float64Array;
  /** 1 for each shard that a thread has taken in the task in hand. */
  taken: Int32Array;
}

export type TrainerTask = "infer" | "blockForward" | "headForward" | "headBackward" | "blockBackward";

/** What each thread of a trainer can do. Each item does one shard of the batch. `onOpen` is told of the thread's reader. */
export function trainerTasks(onOpen?: (reader: SampleReader) => void): TaskMaker<TrainerSetup, TrainerTask> {
  return ({ architecture, buffers, memory, samples, shardSize, batch, offsets, taken }, thread) => {
    const engine = new Engine(architecture, buffers, memory, thread);
    const reader = new SampleReader(samples);
    onOpen?.(reader);
    const refreshedAt = architecture.filters.map(() => -1);
    const refresh = (block: number): void => {
      if (refreshedAt[block] !== batch[4]) refreshFilters(engine, block);
      refreshedAt[block] = batch[4];
    };
    const sliceOf = (shard: number): Slice => ({
      from: shard * shardSize,
      to: Math.min((shard + 1) * shardSize, batch[0]),
      length: batch[1],
    });
    // A thread looks first at the shards that it had in the task before, whose values are still in its cache.
    const takeShard = (): number => {
      const shards = Math.ceil(batch[0] / shardSize);
      let shard = Math.floor((thread * shards) / buffers.scratch.length);
      while (Atomics.exchange(taken, shard, 1) === 1) shard = (shard + 1) % shards;
      return shard;
    };
    const passOf = (shard: number, block = 0): ShardPass => ({
      ...buffers.shards[shard],
      dropout: batch[2],
      seed: batch[3] + block * 0x09e3779b,
    });
    const read = (window: number): void => reader.read(offsets[window], batch[1], engine.input(window, batch[1]));
    return {
      infer(): void {
        for (const block of refreshedAt.keys()) refresh(block);
        infer(engine, sliceOf(takeShard()), read);
      },
      blockForward(_, block): void {
        const shard = takeShard();
        const slice = sliceOf(shard);
        const pass = passOf(shard, block);
        refresh(block);
        // One window at a time, while its samples are still in cache.
        for (let window = slice.from; block === 0 && window < slice.to; window++) {
          read(window);
          scaleInput(engine, window, slice.length);
          blockForward(engine, 0, { from: window, to: window + 1, length: slice.length }, pass);
        }
        if (block > 0) blockForward(engine, block, slice, pass);
      },
      headForward: () => headForward(engine, sliceOf(takeShard())),
      headBackward(): void {
        const shard = takeShard();
        headBackward(engine, sliceOf(shard), passOf(shard));
      },
      blockBackward(_, block): void {
        const shard = takeShard();
        refresh(block);
        blockBackward(engine, block, sliceOf(shard), passOf(shard));
      },
    };
  };
}
