import { resolve } from "node:path";
import { InputError } from "../../base/errors.js";
import { median } from "../../base/statistics.js";
import type { Box } from "../box.js";
import type { Rectangle } from "../locate/rectangles.js";
import type { StatedParameters } from "../parameters.js";
import { type Level, Survey } from "./survey.js";
import { VectorStore } from "./vector-store.js";

/** One command of a scan file: a polyline, or some hatches. */
export interface VectorBlock {
  part: string;
  /** "hatch", "contour" or "support" or, in an `.ilt`, the end of a member's name, as "st_sx". */
  kind: string;
  /** As far as the file states them. */
  parameters: StatedParameters;
  polyline: boolean;
  /** In mm: x, y for each point of a polyline, and x0, y0, x1, y1 for each hatch. */
  points: Float32Array;
}

export interface ScanOptions {
  /** The build's number for the lowest layer with any vector. The default is 1. */
  start?: number;
  /** They cut the parts that they lie on into bodies. */
  rectangles?: readonly Rectangle[];
  signal?: AbortSignal;
}

/** The usual step between heights, in mm. Null for a single layer. */
export function layerHeightOf(levels: readonly Level[]): number | null {
  const steps = levels.slice(1).map(({ z }, below) => z - levels[below].z);
  return steps.length > 0 ? Number(median(steps).toFixed(4)) : null;
}

/** What the laser was told to do, by the build's layer numbers. Close it after use. */
export class Scan {
  readonly parts: { name: string; parent?: string; box: Box; layers: [number, number] }[];
  readonly lastLayer: number;
  readonly layerHeight: number | null;
  private readonly levels: Level[];

  private constructor(
    private readonly survey: Survey,
    private readonly store: VectorStore,
    readonly firstLayer: number,
  ) {
    const { levels, parts } = survey;
    const isUsed = ({ vectors }: Level): boolean => vectors > 0;
    this.levels = levels.slice(levels.findIndex(isUsed), levels.findLastIndex(isUsed) + 1);
    this.parts = parts.map((part) => {
      const holds = ({ lengths }: Level): boolean => lengths.has(part);
      const [from, to] = [this.levels.findIndex(holds), this.levels.findLastIndex(holds)];
      return { name: part.name, parent: part.parent, box: part.box, layers: [firstLayer + from, firstLayer + to] };
    });
    this.lastLayer = firstLayer + this.levels.length - 1;
    this.layerHeight = layerHeightOf(levels);
  }

  /** Reads scan files as one plate. */
  static async open(paths: readonly string[], { start = 1, rectangles, signal }: ScanOptions = {}): Promise<Scan> {
    if (new Set(paths.map((path) => resolve(path))).size !== paths.length || paths.length === 0)
      throw new InputError("--scan needs each of the plate's scan files, once.");
    const store = new VectorStore();
    try {
      return new Scan(await Survey.of(paths, store, signal, rectangles), store, start);
    } catch (error) {
      store.close();
      throw error;
    }
  }

  /** How many lasers the files name. */
  get lasers(): number {
    return this.survey.lasers.size;
  }

  /** The top of a layer above the plate, in mm. Slicers start z at 0, at one layer or in mid-air, so only steps count. */
  heightOf(layer: number): number | null {
    const { levels, layerHeight, firstLayer } = this;
    if (layerHeight === null) return null;
    const nearest = Math.min(Math.max(layer - firstLayer, 0), levels.length - 1);
    return Number((levels[nearest].z - levels[0].z + (layer - nearest) * layerHeight).toFixed(4));
  }

  /** The parts that a layer holds, each with the length of its vectors in mm. */
  lengthsIn(layer: number): Map<string, number> {
    const lengths = this.levels[layer - this.firstLayer]?.lengths ?? [];
    return new Map([...lengths].map(([{ name }, length]) => [name, length]));
  }

  /** A layer's vectors in the order of the files. A layer outside the scan path has none. */
  blocksOf(layer: number): VectorBlock[] {
    const level = this.levels[layer - this.firstLayer];
    return (level ? this.store.blocksOf(level.list) : []).map(({ tag, points }) => {
      const { part, kind, parameters, polyline } = this.survey.styles[tag];
      return { part: part.name, kind, parameters, polyline, points };
    });
  }

  close(): void {
    this.store.close();
  }
}
