import type { Piece } from "../../signal/segment.js";
import type { Pair } from "../bodies/layout.js";
import type { StatedParameters } from "../parameters.js";

/** Samples `from` up to `to` of a piece, all in one body, and all within or outside the strip along an interface. */
export interface Run {
  from: number;
  to: number;
  body: string;
  parameters?: StatedParameters;
  strip?: Pair;
}

/** Where a layer's pieces of laser time lie. */
export interface Located {
  /** For each piece. Null for one that is in no part, or not surely in one. */
  parts: (string | null)[];
  paths: (number[] | undefined)[];
  /** Where there is a scan path: what it states for each piece, and the length in mm of the piece's whole track. */
  parameters?: (StatedParameters | undefined)[];
  lengths?: number[];
  /** Where parts have bodies: each piece of such a part as it runs through them. `parts` has the body with the most. */
  runs?: (Run[] | undefined)[];
  /** Why some of a part's laser time is not among its pieces, in whole sentences. */
  incomplete: Map<string, string>;
  /** Why the pieces are not those of this layer, or of this plate, if they are not. */
  mismatch?: string;
  /** Groups of parts that only the order of the scan file tells apart. */
  alike: string[][];
  /** The parts that each has turned out to be one with. */
  joins: Map<string, string[]>;
}

/** A piece's part, and what a scan path states for it. Null where that is not sure. */
export type Followed = { part: string; parameters?: StatedParameters } | null;

/** Takes a layer's pieces as they come, and names the next few, in order, as soon as they are known. */
export type Follower = (piece: Piece) => Followed[];

/** Tells which part laser time belongs to. */
export interface Locator {
  /** Takes each layer once it is complete, in the order of printing. */
  locate(layer: number, pieces: readonly Piece[]): Located;
  /** Changes no state, so a layer may be followed and thrown away. */
  follow(layer: number): Follower;
}

/** Pieces in these parts, with nothing else to say of them. */
export function locatedIn(pieces: readonly Piece[], parts: (string | null)[]): Located {
  return { parts, paths: pieces.map(({ path }) => path), incomplete: new Map(), alike: [], joins: new Map() };
}

/** The samples of each track that the pieces are of, and for each piece, its track's index among them. */
export function durationsOf(pieces: readonly Piece[]): { durations: number[]; indices: number[] } {
  const durations: number[] = [];
  const indices = pieces.map(({ track, length }, at) => {
    if (track === pieces[at - 1]?.track) durations[durations.length - 1] += length;
    else durations.push(length);
    return durations.length - 1;
  });
  return { durations, indices };
}
