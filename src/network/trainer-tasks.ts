import { range } from "../base/lists.js";
import type { TaskMaker } from "../base/thread-pool.js";
import type { SampleFile } from "../dataset/dataset.js";
import { SampleReader } from "../dataset/sample-reader.js";
import type { Architecture, Layout } from "./architecture.js";
import { blockBackward, blockForward, refreshFilters, type ShardPass } from "./block.js";
import type { Buffers } from "./buffers.js";
import { Engine, type Slice } from "./engine.js";
import { headBackward, headForward, refreshDense } from "./head.js";
import { infer } from "./inference.js";
import { scaleInput } from "./input-scaling.js";

export interface TrainerSetup {
  architecture: Architecture;
  buffers: Buffers;
  memory: WebAssembly.Memory;
  samples: SampleFile;
  shardSize: number;
  /** The batch in hand: its windows, their length, the dropout and its seed. */
  batch: Float64Array;
  /** The first row of each window in the sample file. */
  offsets: Float64Array;
  /** [windows, sensors] */
  gains: Float32Array;
}

export type TrainerTask = "refresh" | "infer" | "blockForward" | "headForward" | "headBackward" | "blockBackward";

/** The work after a change of weights, in pieces of at most eight input channels, the largest first. */
export function refreshPieces({ blocks, dense }: Layout): ((engine: Engine) => void)[] {
  const ofBlocks = blocks.flatMap(({ filters: { shape } }, block) =>
    range(Math.ceil(shape[1] / 8)).map(
      (piece) => (engine: Engine) => refreshFilters(engine, block, piece * 8, Math.min(piece * 8 + 8, shape[1])),
    ),
  );
  return [...ofBlocks.reverse(), ...dense.map((_, step) => (engine: Engine) => refreshDense(engine, step))];
}

/** What each thread of a trainer can do. An item is a shard of the batch. `onOpen` hears of the thread's reader. */
export function trainerTasks(onOpen?: (reader: SampleReader) => void): TaskMaker<TrainerSetup, TrainerTask> {
  return ({ architecture, buffers, memory, samples, shardSize, batch, offsets, gains }, thread) => {
    const engine = new Engine(architecture, buffers, memory, thread);
    const reader = new SampleReader(samples);
    onOpen?.(reader);
    const pieces = refreshPieces(engine.layout);
    const { sensors } = architecture;
    const sliceOf = (shard: number): Slice => ({
      from: shard * shardSize,
      to: Math.min((shard + 1) * shardSize, batch[0]),
      length: batch[1],
    });
    const passOf = (shard: number, block = 0): ShardPass => ({
      ...buffers.shards[shard],
      dropout: batch[2],
      seed: batch[3] + block * 0x09e3779b,
    });
    const read = (window: number): void => reader.read(offsets[window], batch[1], engine.input(window, batch[1]));
    return {
      refresh: (piece) => pieces[piece](engine),
      infer(shard): void {
        const slice = sliceOf(shard);
        for (let window = slice.from; window < slice.to; window++) read(window);
        infer(engine, slice);
      },
      blockForward(shard, block): void {
        const slice = sliceOf(shard);
        const pass = passOf(shard, block);
        // One window at a time, while its samples are still in cache.
        for (let window = slice.from; block === 0 && window < slice.to; window++) {
          read(window);
          scaleInput(engine, window, slice.length, gains.subarray(window * sensors));
          blockForward(engine, 0, { from: window, to: window + 1, length: slice.length }, pass);
        }
        if (block > 0) blockForward(engine, block, slice, pass);
      },
      headForward: (shard) => headForward(engine, sliceOf(shard)),
      headBackward: (shard) => headBackward(engine, sliceOf(shard), passOf(shard)),
      blockBackward: (shard, block) => blockBackward(engine, block, sliceOf(shard), passOf(shard)),
    };
  };
}
