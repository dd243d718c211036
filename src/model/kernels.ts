import { type Arena, instantiate, kernelModule } from "../base/wasm.js";

/** See `kernels/features`. */
export interface FeatureKernels {
  transform(matrix: number, groups: number, widths: number, vector: number, result: number): void;
  factorise(matrix: number, size: number): void;
  takeSensor(samples: number, stride: number, length: number, lane: number): void;
  takeBlocks(lane: number, count: number, steps: number, envelope: number): void;
  meanAndSquare(values: number, count: number, result: number): void;
  standardise(values: number, count: number, limit: number, result: number): void;
  averageBands(spectrum: number, edges: number, bands: number, result: number): void;
  halve(source: number, count: number, target: number): void;
  poolConvolution(signal: number, count: number, dilation: number, filter: number, result: number): void;
}

const instances = new WeakMap<Arena, FeatureKernels>();

export function featureKernels(arena: Arena): FeatureKernels {
  const kernels = instances.get(arena) ?? instantiate<FeatureKernels>(kernelModule("features"), arena.memory);
  instances.set(arena, kernels);
  return kernels;
}
