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
  commandBytes: 2 ** 27,
  /** Of one file, unpacked. */
  bytes: 2 ** 34,
  /** Real members shrink up to 60 times. Small ones may shrink by any ratio. */
  packingRatio: 500,
  members: 100_000,
  /** Distinct combinations of part, kind and laser settings. */
  styles: 1_000_000,
} as const;

export function overLimit(where: string, what: string, limit: number): InputError {
  return new InputError(`${where} has more than ${formatNumber(limit)} ${what}, the most that alloyscope reads.`);
}
