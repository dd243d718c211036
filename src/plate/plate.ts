import type { Box } from "./box.js";
import type { PlatePlan } from "./plate-plan.js";

/** What `qualify`, `monitor` and `prepare` take to know a plate's parts and heights. */
export interface PlateOptions {
  /** The scan path: `.cli`, `.ilt` or `.ovf` files. */
  scan?: string | readonly string[];
  /** The build's number for the scan path's lowest layer with any vector. The default is 1. */
  scanStart?: number;
  /** A CSV of `part`, `x0`, `y0`, `x1` and `y1`: rectangles in mm, for a rig with `position` or as the bodies of a scan path. */
  parts?: string;
  /** In mm, or with a unit: "50 µm". */
  layerHeight?: number | string;
}

/** A part, or a body of one, that is known before the build. A scan path also gives its lowest and highest layer. */
export interface KnownPart {
  part: string;
  box: Box;
  /** Its rectangles, where it has several. */
  boxes?: Box[];
  layers?: [number, number];
}

/** What a record says of a plate whose parts are told apart. Plain JSON. */
export interface PlateFacts {
  /** What gives the parts: a scan path, the user's rectangles, or the islands that the positions show. */
  partsFrom: "scan" | "rectangles" | "islands";
  /** The scan files, or the file of rectangles. */
  files: { file: string; sha256: string }[];
  parts: KnownPart[];
  plans: PlatePlan;
  /** In mm, where parts have bodies. */
  interfaceWidth?: number;
}
