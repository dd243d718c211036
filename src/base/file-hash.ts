import { createHash } from "node:crypto";
import { once } from "node:events";
import { closeSync, constants, openSync, readSync, statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { InputError, namingFile } from "./errors.js";
import { batches } from "./lists.js";
import { builtFile } from "./package.js";
import { clamp, sum } from "./statistics.js";

const BLOCK_BYTES = 2 ** 18;
/** Reading on this thread is a third faster, but the event loop must turn every millisecond or so. */
const BLOCKS_A_TURN = 8;
/** Hashing this much takes as long as starting a thread. */
const BYTES_WORTH_A_THREAD = 2 ** 25;
const MOST_THREADS = 3;

/** The SHA-256 of a file that is being read anyway. What its reader passes over is read here. */
export class FileHash {
  private readonly hash = createHash("sha256");
  /** Bytes from the start. */
  hashed = 0;

  constructor(readonly path: string) {}

  /** Takes bytes that were read at `position`, as far as they go on from those before. */
  take(bytes: Uint8Array, position: number): void {
    if (position > this.hashed || position + bytes.length <= this.hashed) return;
    this.hash.update(bytes.subarray(this.hashed - position));
    this.hashed = position + bytes.length;
  }

  /** In hex, as `sha256sum` prints it. */
  digest(signal?: AbortSignal): Promise<string> {
    return namingFile(this.path, async () => {
      const file = openSync(this.path, constants.O_RDONLY | constants.O_NONBLOCK);
      try {
        const block = Buffer.allocUnsafe(BLOCK_BYTES);
        for (let blocks = 1; ; blocks++) {
          if (blocks % BLOCKS_A_TURN === 0) await setImmediate();
          signal?.throwIfAborted();
          const bytesRead = readSync(file, block, 0, block.length, this.hashed);
          if (bytesRead === 0) return this.hash.digest("hex");
          this.take(block.subarray(0, bytesRead), this.hashed);
        }
      } finally {
        closeSync(file);
      }
    });
  }
}

export function hashFile(path: string, signal?: AbortSignal): Promise<string> {
  return new FileHash(path).digest(signal);
}

export async function hashInTurn(paths: readonly string[], signal?: AbortSignal): Promise<string[]> {
  const hashes: string[] = [];
  for (const path of paths) hashes.push(await hashFile(path, signal));
  return hashes;
}

async function hashOnThread(paths: readonly string[], signal?: AbortSignal): Promise<string[]> {
  const worker = new Worker(builtFile("workers/file-hash.js"), { workerData: paths, execArgv: [] });
  try {
    const [hashes] = await once(worker, "message", { signal });
    return hashes;
  } catch (error) {
    throw (error as Error).name === "InputError" ? new InputError((error as Error).message) : error;
  } finally {
    await worker.terminate();
  }
}

/** The SHA-256 of each file. Large amounts are hashed on other threads, which leaves this one free to read them. */
export async function hashFiles(paths: readonly string[], signal?: AbortSignal): Promise<string[]> {
  const bytes = sum(paths.map((path) => statSync(path).size));
  if (bytes < BYTES_WORTH_A_THREAD) return hashInTurn(paths, signal);
  const threads = clamp(availableParallelism() - 1, 1, MOST_THREADS);
  const shares = batches(paths, Math.ceil(paths.length / threads));
  return (await Promise.all(shares.map((share) => hashOnThread(share, signal)))).flat();
}
