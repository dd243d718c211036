import { listOf } from "../base/wording.js";

/** A file that was copied into the record's folder. */
export interface KeptFile {
  /** From that folder, with forward slashes. */
  file: string;
  sha256: string;
}

/** Both ends count. */
export type LayerRange = [from: number, to: number];

/** A person's decision on layers, or on a caveat that blocks a pass. It changes no verdict. */
export interface Review {
  decision: "accept" | "reject";
  by: string;
  reason: string;
  /** Null for the whole build. */
  part: string | null;
  /** Empty for a caveat. */
  layers: LayerRange[];
  /** Its kind. */
  caveat: string | null;
  evidence: KeptFile[];
}

export interface MeasuredPoint {
  part: string | null;
  body?: string;
  layer: number;
  value: number;
  /** Expanded, at 95 %. */
  uncertainty?: number;
}

/** The composition of the finished part, as by EDS or XRF. */
export interface Measured {
  by: string;
  source: KeptFile;
  points: MeasuredPoint[];
  /** How many rows lay beyond the layers, if any did. */
  leftOut?: number;
}

export function isWithin(layer: number, ranges: readonly LayerRange[]): boolean {
  return ranges.some(([from, to]) => from <= layer && layer <= to);
}

/** "QA 1 accepted layers 12 and 40 to 45 of part pin." */
export function reviewSummary({ by, decision, layers, caveat, part }: Review): string {
  const ranges = layers.map(([from, to]) => (from === to ? from : `${from} to ${to}`));
  const isOne = ranges.length === 1 && typeof ranges[0] === "number";
  const what = caveat === null ? `${isOne ? "layer" : "layers"} ${listOf(ranges)}` : `the caveat "${caveat}"`;
  return `${by} ${decision}ed ${what}${part === null ? "" : ` of part ${part}`}.`;
}
