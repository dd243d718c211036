import { InputError } from "../../base/errors.js";
import { formatNumber } from "../../base/wording.js";

/** What a plate may hold. Each lies well above the largest machines' builds. */
export const LIMITS = {
  /** Three metres, at 30 µm a layer. */
  layers: 100_000,
  parts: 10_000,
  vectorsInLayer: 2_000_000,
  vectors: 500_000_000,
  /** From the origin, in mm. */
  reach: 10_000,
  headerBytes: 2 ** 20,
  /** Of an `.ilt`'s parameter file, and of one message of an `.ovf`. */
  parameterBytes: 2 ** 24,
  messageBytes: 2 ** 26,
  planes: 1_000_000,
  repeats: 100,
  /** Of one file, unpacked. */
  bytes: 2 ** 34,
  /** Real members shrink up to 60 times. Up to `smallBytes`, they may shrink by any ratio. */
  packingRatio: 500,
  smallBytes: 2 ** 27,
  members: 100_000,
  /** Distinct combinations of part, kind and laser settings. */
  styles: 1_000_000,
} as const;

export function overLimit(where: string, what: string, limit: number): InputError {
  return new InputError(`${where} has more than ${formatNumber(limit)} ${what}, the most that alloyscope reads.`);
}

/** Refuses a file that grows too much when it is unpacked, or when its repeats are drawn. */
export function requireModestGrowth(where: string, stored: number, unpacked: number): void {
  if (unpacked > Math.max(LIMITS.smallBytes, LIMITS.packingRatio * stored))
    throw overLimit(where, "bytes for each one that it stores", LIMITS.packingRatio);
  if (unpacked > LIMITS.bytes) throw overLimit(where, "bytes unpacked", LIMITS.bytes);
}
