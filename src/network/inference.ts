import { Arena } from "../base/wasm.js";
import type { Network } from "./architecture.js";
import { BatchNorm } from "./batch-norm.js";
import { blockForward, refreshFilters } from "./block.js";
import { allocate } from "./buffers.js";
import { Engine, type Slice } from "./engine.js";
import { headForward } from "./head.js";
import { scaleInput } from "./input-scaling.js";

/** An engine for one thread that runs a trained network on up to `windows` windows of up to `length` samples. */
export function inferenceEngine({ architecture, weights }: Network, windows: number, length: number): Engine {
  const arena = new Arena();
  const buffers = allocate(arena, architecture, { windows, length, threads: 1, shards: 0 });
  const engine = new Engine(architecture, buffers, arena.memory, 0);
  engine.weights.set(weights);
  for (const [block, { filters }] of engine.layout.blocks.entries()) {
    refreshFilters(engine, block, 0, filters.shape[1]);
    new BatchNorm(engine, block).useRunningStatistics();
  }
  return engine;
}

/** From raw samples in the engine's input to its outputs. No window's result depends on another's. */
export function infer(engine: Engine, slice: Slice): void {
  for (let window = slice.from; window < slice.to; window++) scaleInput(engine, window, slice.length);
  for (let block = 0; block < engine.layout.blocks.length; block++) blockForward(engine, block, slice);
  headForward(engine, slice);
}
