import { type Architecture, type BlockShape, blockShapes, type Layout, layoutOf, type Tensor } from "./architecture.js";
import type { Buffers, Scratch } from "./buffers.js";
import { type Kernels, networkKernels } from "./kernels.js";

/** The windows `from` up to `to` of a batch, all of one length. */
export interface Slice {
  from: number;
  to: number;
  length: number;
}

/** One thread's view of a network in shared memory. */
export class Engine {
  readonly kernels: Kernels;
  readonly layout: Layout;
  readonly scratch: Scratch;
  readonly weights: Float32Array;
  private readonly heap: Float32Array;
  private latest: { length: number; shapes: BlockShape[] } | undefined;

  constructor(
    readonly architecture: Architecture,
    readonly buffers: Buffers,
    memory: WebAssembly.Memory,
    thread: number,
  ) {
    this.kernels = networkKernels(memory);
    this.layout = layoutOf(architecture);
    this.scratch = buffers.scratch[thread];
    this.heap = new Float32Array(memory.buffer);
    this.weights = this.floats(buffers.weights, this.layout.size);
  }

  floats(address: number, count: number): Float32Array {
    return this.heap.subarray(address / 4, address / 4 + count);
  }

  doubles(address: number, count: number): Float64Array {
    return new Float64Array(this.heap.buffer, address, count);
  }

  /** Where a tensor lies among the weights, or among the gradients that start at `base`. */
  addressOf(tensor: Tensor, base: number = this.buffers.weights): number {
    return base + tensor.offset * 4;
  }

  shapes(length: number): BlockShape[] {
    if (this.latest?.length !== length) this.latest = { length, shapes: blockShapes(this.architecture, length) };
    return this.latest.shapes;
  }

  /** Where the samples of a window go, [length, sensors]. */
  input(window: number, length: number): Float32Array {
    return this.floats(this.buffers.inputs + window * this.buffers.inputBytes, length * this.architecture.sensors);
  }

  /** The network's outputs, [windows, width]. */
  outputs(windows: number): Float32Array {
    const { values, width } = this.buffers.dense[this.architecture.dense.length];
    return this.floats(values, windows * width);
  }
}
