import { readFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { builtFile } from "./package.js";

export const PAGE_BYTES = 65536;
const MOST_PAGES = 65536;
const CACHE_LINE = 64;
const modules = new Map<string, WebAssembly.Module>();

/** The compiled form of `kernels/NAME`. */
export function kernelModule(name: string): WebAssembly.Module {
  let module = modules.get(name);
  if (!module) {
    // Fused multiply-add is behind a flag until Node 21.
    if (process.versions.node.startsWith("20.")) setFlagsFromString("--experimental-wasm-relaxed-simd");
    module = new WebAssembly.Module(readFileSync(builtFile(`kernels/${name}.wasm`)));
    modules.set(name, module);
  }
  return module;
}

export function instantiate<Kernels>(module: WebAssembly.Module, memory: WebAssembly.Memory): Kernels {
  return new WebAssembly.Instance(module, { env: { memory } }).exports as Kernels;
}

/**
 * Shared memory for kernels, which never allocate: they are handed the `byteOffset` of these arrays.
 * Shared memory grows in place, so the arrays stay valid. Nothing is freed before the whole arena is.
 */
export class Arena {
  readonly memory: WebAssembly.Memory = new WebAssembly.Memory({ initial: 1, maximum: MOST_PAGES, shared: true });
  private used = PAGE_BYTES;

  /** The address of `bytes` zeroed bytes, on a cache line of their own. */
  reserve(bytes: number): number {
    const address = this.used;
    this.used += Math.ceil(bytes / CACHE_LINE) * CACHE_LINE;
    const missing = this.used - this.memory.buffer.byteLength;
    if (missing > 0) this.memory.grow(Math.ceil(missing / PAGE_BYTES));
    return address;
  }

  floats(count: number): Float32Array {
    const address = this.reserve(count * 4);
    return new Float32Array(this.memory.buffer, address, count);
  }

  doubles(count: number): Float64Array {
    const address = this.reserve(count * 8);
    return new Float64Array(this.memory.buffer, address, count);
  }

  integers(count: number): Int32Array {
    const address = this.reserve(count * 4);
    return new Int32Array(this.memory.buffer, address, count);
  }

  bytes(count: number): Uint8Array {
    const address = this.reserve(count);
    return new Uint8Array(this.memory.buffer, address, count);
  }
}
