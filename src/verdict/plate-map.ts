import { clamp } from "../base/statistics.js";
import type { ModelCard } from "../model/model.js";
import { addToBox, type Box, emptyBox } from "../plate/box.js";
import { lineOf, type Place } from "../plate/place.js";
import type { PlateFacts } from "../plate/plate.js";
import { NO_PART } from "../plate/plate-plan.js";
import { isSensorFault, isUsable, type WindowRow } from "./layer-tally.js";
import { isGraver } from "./standing.js";
import type { LayerResult } from "./verdict.js";

export interface MarkedInterface {
  /** Points on it as planned: x and y, and the direction towards the second body. */
  marks: number[][];
  /** As this layer alone shows it. */
  offset?: number;
}

/** A map keeps at most so many strokes. Past that it keeps every second layer, then every fourth, and so on. */
const MOST_STROKES = 250_000;
/** One part in one layer gets as many as leave room for this many layers of all parts, within these bounds. */
const PATCH = { layers: 60, least: 8, most: 400 };
/** What a patch takes besides its strokes, counted in strokes. */
const PATCH_WEIGHT = 3;
export const STROKE_CELLS = 5;

/** A value, or the index of a grade that has none. True if only like its reference, false at a sensor fault, null if unfamiliar. */
export type Shown = number | boolean | null;

/** One part, or one body, in one layer. */
export interface Patch extends Pick<LayerResult, "layer" | "height" | "verdict"> {
  part: string;
  /** Of each: x0, y0, x1, y1 in hundredths of a mm, and what it shows. */
  strokes: Shown[];
}

/** Where on a plate which composition was measured. Plain JSON, of bounded size. */
export interface PlateMap {
  /** `verdict` is the worst of the part's layers so far. */
  parts: { part: string; box: Box; verdict: LayerResult["verdict"]; isRejected?: boolean }[];
  patches: Patch[];
  /** Where bodies were planned to meet in each layer, and how far from there they did. */
  interfaces?: (MarkedInterface & { layer: number })[];
  /** Of the layers that pass and of the others, every how many are kept. */
  strides: [number, number];
}

const isFault = ({ verdict }: Patch): boolean => verdict === "fail" || verdict === "inconclusive";
const weightOf = ({ strokes }: Patch): number => PATCH_WEIGHT + strokes.length / STROKE_CELLS;

/** Gathers the map of a plate from its verdicts, in the order in which they were given. */
export class PlateMapper {
  readonly map: PlateMap;
  private readonly parts = new Map<string, PlateMap["parts"][number]>();
  private readonly known: Set<string>;
  private weight = 0;

  /** `earlier` is the map of a record that is carried on. */
  constructor(
    plate: PlateFacts,
    private readonly model: Pick<ModelCard, "grades" | "rig">,
    earlier?: PlateMap,
  ) {
    const parts = plate.parts.map(({ part, box }) => ({ part, box, verdict: "skipped" as const }));
    this.map = earlier ?? { parts, patches: [], strides: [1, 1] };
    this.known = new Set(parts.map(({ part }) => part));
    for (const own of this.map.parts) this.parts.set(own.part, own);
    for (const patch of this.map.patches) this.weight += weightOf(patch);
  }

  add(
    { part = NO_PART, body: name = part, layer, height, verdict, second, joins = [] }: LayerResult,
    windows: readonly WindowRow[],
  ): void {
    if (verdict === "skipped") return;
    const { map, parts } = this;
    const own = parts.get(name) ?? { part: name, box: emptyBox(), verdict };
    if (!parts.has(name)) map.parts.push(own);
    parts.set(name, own);
    for (const other of joins) this.join(own, other);
    if (isGraver(verdict, own.verdict)) own.verdict = verdict;
    const first = second && map.patches.findLast((patch) => patch.layer === layer && patch.part === own.part);
    if (first) {
      first.verdict = verdict;
      return;
    }
    const placed = windows.filter((window): window is WindowRow & Place => window.x !== undefined);
    if (!this.known.has(name))
      for (const { x, y, dx, dy } of placed)
        for (const side of [-0.5, 0.5]) addToBox(own.box, x + side * dx, y + side * dy);
    const patch = {
      part: own.part,
      layer,
      ...(height !== undefined && { height }),
      verdict,
      strokes: this.strokesOf(placed),
    };
    map.patches.push(patch);
    this.weight += weightOf(patch);
    if (this.weight > MOST_STROKES) this.thinOut(layer);
  }

  addInterfaces({ layer, interfaces }: { layer: number; interfaces?: MarkedInterface[] }): void {
    for (const { marks, offset } of interfaces ?? []) {
      this.map.interfaces ??= [];
      this.map.interfaces.push({ layer, marks, ...(offset !== undefined && { offset }) });
    }
  }

  private join(into: PlateMap["parts"][number], name: string): void {
    const other = this.parts.get(name);
    if (!other || other === into) return;
    addToBox(into.box, other.box[0], other.box[1]);
    addToBox(into.box, other.box[2], other.box[3]);
    if (isGraver(other.verdict, into.verdict)) into.verdict = other.verdict;
    for (const patch of this.map.patches) if (patch.part === other.part) patch.part = into.part;
    this.map.parts = this.map.parts.filter((own) => own !== other);
    this.parts.set(name, into);
  }

  /** A short window reads too noisily to show alone, so each takes the mean of about a full window around it. */
  private strokesOf(windows: readonly (WindowRow & Place)[]): Patch["strokes"] {
    const [grades, full] = [this.model.grades, this.model.rig.window];
    const most = clamp(Math.floor(MOST_STROKES / PATCH.layers / this.map.parts.length), PATCH.least, PATCH.most);
    const step = Math.max(1, windows.length / most);
    const strokes: Patch["strokes"] = [];
    for (let place = step / 2; place < windows.length; place += step) {
      const at = Math.floor(place);
      let [total, samples] = [0, 0];
      for (let reach = 0; reach < 100 && (samples < full || reach < step / 2); reach++) {
        for (const near of reach === 0 ? [windows[at]] : [windows[at - reach], windows[at + reach]]) {
          if (!near || near.value === null || !isUsable(near)) continue;
          total += near.value * near.length;
          samples += near.length;
        }
        if (reach >= windows.length) break;
      }
      const value =
        samples > 0
          ? Number((total / samples).toPrecision(3))
          : grades.findIndex(({ label }) => label === windows[at].label);
      const isReference = windows[at].value === null && grades[0].value !== null;
      strokes.push(
        ...lineOf(windows[at]).map((edge) => Math.round(100 * edge) + 0),
        isUsable(windows[at]) ? isReference || value : isSensorFault(windows[at]) ? false : null,
      );
    }
    return strokes;
  }

  /** Faults are thinned only once they fill half of the map. The latest layer always stays. */
  private thinOut(latest: number): void {
    const { map } = this;
    for (let round = 0; round < 20 && this.weight > 0.6 * MOST_STROKES; round++) {
      const faults = map.patches.reduce((total, patch) => total + (isFault(patch) ? weightOf(patch) : 0), 0);
      const isKept = (patch: Patch): boolean =>
        patch.layer === latest || patch.layer % map.strides[Number(isFault(patch))] === 0;
      if (round > 0) map.strides[Number(faults > this.weight / 2)] *= 2;
      map.patches = map.patches.filter(isKept);
      this.weight = map.patches.reduce((total, patch) => total + weightOf(patch), 0);
    }
    const kept = new Set(map.patches.map(({ layer }) => layer));
    map.interfaces &&= map.interfaces.filter(({ layer }) => layer >= latest || kept.has(layer));
  }
}
