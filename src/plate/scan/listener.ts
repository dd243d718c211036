import type { StatedParameters } from "../parameters.js";

/** What a file says of the laser. `laser` is its number, on a machine that has several. */
export type LaserSettings = StatedParameters & { laser?: number };

/** One object stands for one part of a file. Its name may be settled only when the file ends. */
export interface FilePart {
  name: string;
  /** What the file says that it is a piece of. */
  parent?: string;
}

/** One command of a file. `points` is [hatches, 4] or, of a polyline, [points, 2], in mm. */
export interface Vectors {
  part: FilePart;
  /** Where the file tells more than hatches from contours. */
  kind?: string;
  polyline: boolean;
  points: Float32Array;
  settings: LaserSettings;
}

/** Takes a scan file of any format. It may throw an `InputError` with a clause, to which the reader adds the place. */
export interface ScanListener {
  layer(z: number): void;
  vectors(vectors: Vectors): void;
}
