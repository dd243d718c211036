import { createHash } from "node:crypto";
import { open } from "node:fs/promises";
import { namingFile } from "./errors.js";

const BLOCK_BYTES = 2 ** 20;

/** The SHA-256 of a file, in hex as `sha256sum` prints it. */
export function hashFile(path: string, signal?: AbortSignal): Promise<string> {
  return namingFile(path, async () => {
    const file = await open(path);
    try {
      const hash = createHash("sha256");
      const block = Buffer.allocUnsafe(BLOCK_BYTES);
      for (;;) {
        signal?.throwIfAborted();
        const { bytesRead } = await file.read(block);
        if (bytesRead === 0) return hash.digest("hex");
        hash.update(block.subarray(0, bytesRead));
      }
    } finally {
      await file.close();
    }
  });
}
