import { parse } from "node:path";
import { InputError } from "../../base/errors.js";
import { groupBy } from "../../base/lists.js";
import { spellingKey } from "../../base/read-table.js";
import { listOf } from "../../base/wording.js";
import { addToBox, type Box, emptyBox } from "../box.js";
import type { Rectangle } from "../locate/rectangles.js";
import type { StatedParameters } from "../parameters.js";
import { clipped } from "./clip.js";
import { readScanFile } from "./formats.js";
import { LIMITS, overLimit } from "./limits.js";
import type { FilePart, Vectors } from "./listener.js";
import { EMPTY_LIST, type VectorStore } from "./vector-store.js";

export interface VectorCounts {
  hatches: number;
  /** A polyline of n points has n − 1. */
  segments: number;
  /** Of both, in mm. */
  length: number;
}

export interface SurveyedPart extends VectorCounts, FilePart {
  file: string;
  box: Box;
}

/** What the vectors of a block have in common. A block's tag is its index among these. */
export interface Style {
  part: SurveyedPart;
  kind: string;
  polyline: boolean;
  parameters: StatedParameters;
  /** Of all its vectors, in mm. */
  length: number;
}

/** One distinct height, to the micrometre. */
export interface Level {
  z: number;
  vectors: number;
  /** In mm, for each part that has any. */
  lengths: Map<SurveyedPart, number>;
  /** Its blocks in the store. */
  list: number;
}

/** In mm, without the jumps between hatches. */
export function lengthOfBlock({ polyline, points }: Pick<Vectors, "polyline" | "points">): number {
  let length = 0;
  for (let at = 2; at < points.length; at += polyline ? 2 : 4)
    length += Math.sqrt((points[at] - points[at - 2]) ** 2 + (points[at + 1] - points[at - 1]) ** 2);
  return length;
}

function addTo(counts: VectorCounts, block: Pick<Vectors, "polyline" | "points">): { vectors: number; length: number } {
  const [length, vectors] = [
    lengthOfBlock(block),
    block.polyline ? block.points.length / 2 - 1 : block.points.length / 4,
  ];
  counts[block.polyline ? "segments" : "hatches"] += vectors;
  counts.length += length;
  return { vectors, length };
}

/** One pass over a plate's scan files: its parts and heights and, given a store, its vectors. */
export class Survey {
  readonly parts: SurveyedPart[] = [];
  readonly styles: Style[] = [];
  /** The numbers of the lasers that the files name. */
  readonly lasers = new Set<number>();
  /** The vectors at 0 W, by their speed. They melt nothing, and belong to no part or layer. */
  readonly unlit = new Map<number, VectorCounts>();
  private readonly byHeight = new Map<number, Level>();
  private vectors = 0;

  private constructor(
    private readonly store?: VectorStore,
    /** What lies within one is a body of its part, by the rectangle's name. */
    private readonly rectangles: readonly Rectangle[] = [],
  ) {}

  static async of(
    paths: readonly string[],
    store?: VectorStore,
    signal?: AbortSignal,
    rectangles?: readonly Rectangle[],
  ): Promise<Survey> {
    const survey = new Survey(store, rectangles);
    for (const path of paths) await survey.read(path, signal);
    survey.tellNamesApart();
    return survey;
  }

  /** From the bottom up, empty ones included. */
  get levels(): Level[] {
    return [...this.byHeight.values()].sort((a, b) => a.z - b.z);
  }

  private async read(file: string, signal?: AbortSignal): Promise<void> {
    let level: Level;
    const parts = new Map<FilePart, { part: SurveyedPart; tags: Map<string, number> }>();
    const tagOf = ({ part: own, polyline, kind = polyline ? "contour" : "hatch", settings }: Vectors): number => {
      const { part, tags } = parts.get(own) ?? { part: this.addPart(own.name, file), tags: new Map() };
      const { laser, ...parameters } = settings;
      if (laser !== undefined) this.lasers.add(laser);
      const key = `${kind} ${polyline} ${parameters.power} ${parameters.speed} ${parameters.focus}`;
      if (!tags.has(key)) {
        parts.set(own, { part, tags });
        tags.set(key, this.styles.push({ part, kind, polyline, parameters, length: 0 }) - 1);
        if (this.styles.length > LIMITS.styles) throw overLimit("the plate", "kinds of vector", LIMITS.styles);
      }
      return tags.get(key);
    };
    const bodies = new Map<FilePart, Map<string, FilePart>>();
    const bodyOf = (part: FilePart, name: string): FilePart => {
      const own = bodies.get(part) ?? new Map();
      bodies.set(part, own.set(name, own.get(name) ?? { name }));
      return own.get(name);
    };
    const listener = {
      layer: (z: number): void => {
        level = this.levelAt(z);
      },
      vectors: (vectors: Vectors): void => {
        if (vectors.points.length < 4) return;
        if (vectors.settings.power === 0) this.addUnlit(vectors);
        else if (this.rectangles.length === 0) this.add(level, tagOf(vectors), vectors.points);
        else
          for (const { within, points } of clipped(vectors, this.rectangles))
            this.add(
              level,
              tagOf({ ...vectors, part: within ? bodyOf(vectors.part, within.part) : vectors.part }),
              points,
            );
      },
    };
    await readScanFile(file, listener, signal);
    if (parts.size === 0)
      throw new InputError(`${file} holds no hatch or polyline that the laser melts, so it is no scan path.`);
    for (const [whole, own] of bodies) for (const body of own.values()) body.parent = whole.parent ?? whole.name;
    for (const [own, { part }] of parts) Object.assign(part, own);
  }

  private addUnlit({ polyline, points, settings: { speed = 0 } }: Vectors): void {
    const counts = this.unlit.get(speed) ?? { hatches: 0, segments: 0, length: 0 };
    addTo(counts, { polyline, points });
    if (this.unlit.set(speed, counts).size > LIMITS.styles) throw overLimit("the plate", "speeds", LIMITS.styles);
  }

  private addPart(name: string, file: string): SurveyedPart {
    const part = { name, file, box: emptyBox(), hatches: 0, segments: 0, length: 0 };
    if (this.parts.push(part) > LIMITS.parts) throw overLimit("the plate", "parts", LIMITS.parts);
    return part;
  }

  private levelAt(z: number): Level {
    if (!(Math.abs(z) <= LIMITS.reach)) throw new InputError(`the height is ${z} mm, which no machine reaches.`);
    const micrometres = Math.round(z * 1000);
    const level = this.byHeight.get(micrometres) ?? {
      z: micrometres / 1000,
      vectors: 0,
      lengths: new Map(),
      list: EMPTY_LIST,
    };
    if (this.byHeight.set(micrometres, level).size > LIMITS.layers)
      throw overLimit("the plate", "layers", LIMITS.layers);
    return level;
  }

  private add(level: Level, tag: number, points: Float32Array): void {
    const { part, polyline } = this.styles[tag];
    for (let at = 0; at < points.length; at += 2) {
      const [x, y] = [points[at], points[at + 1]];
      if (!(Math.abs(x) <= LIMITS.reach && Math.abs(y) <= LIMITS.reach))
        throw new InputError(`a point lies at ${x}, ${y} mm, which no machine reaches.`);
      addToBox(part.box, x, y);
    }
    const { vectors, length } = addTo(part, { polyline, points });
    this.styles[tag].length += length;
    level.lengths.set(part, (level.lengths.get(part) ?? 0) + length);
    level.vectors += vectors;
    this.vectors += vectors;
    if (level.vectors > LIMITS.vectorsInLayer) throw overLimit("the layer", "vectors", LIMITS.vectorsInLayer);
    if (this.vectors > LIMITS.vectors) throw overLimit("the plate", "vectors", LIMITS.vectors);
    if (this.store) level.list = this.store.append(level.list, tag, points);
  }

  /** Parts with one label take their files' names, and copies within a file are numbered. */
  private tellNamesApart(): void {
    const clashes = (): SurveyedPart[][] =>
      [...groupBy(this.parts, ({ name }) => spellingKey(name)).values()].filter((parts) => parts.length > 1);
    const byFile = groupBy(this.parts, ({ file }) => file);
    for (const parts of clashes()) {
      const copies = groupBy(parts, ({ file }) => file);
      for (const [file, inFile] of copies) {
        for (const [index, part] of inFile.entries()) {
          if (inFile.length > 1) part.name += ` (${index + 1})`;
          if (copies.size > 1) part.name = parse(file).name + (byFile.get(file)?.length === 1 ? "" : `/${part.name}`);
        }
      }
    }
    const [same] = clashes();
    if (same) {
      const files = listOf(same.map(({ file }) => file));
      throw new InputError(`${files} would each have a part named "${same[0].name}".\nGive the files different names.`);
    }
  }
}
