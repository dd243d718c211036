import { InputError } from "../base/errors.js";
import { readTable, spellingKey, type TableRow } from "../base/read-table.js";
import { count, listOf } from "../base/wording.js";
import { millimetresIn, readLayerHeight } from "../plate/heights.js";
import { requireUnit, uncertaintyIn } from "../plate/units.js";
import type { Qualification } from "../verdict/qualification.js";
import type { Measured, MeasuredPoint } from "../verdict/review.js";
import { type DecidedPart, partsNamed } from "./disposition.js";

const MOST_POINTS = 100_000;
const HAIR = 1e-6;
/** In mm. A real part is not exactly as high as its layers, so its top may be measured this far above them. */
const ABOVE_TOP = 0.2;

type Row = TableRow<"value" | "layer" | "height" | "part" | "body" | "uncertainty" | "unit">;

export interface MeasuredOptions {
  /** For rows that name none. */
  part?: string;
  /** In mm, or with a unit, where the record has no heights. */
  layerHeight?: number | string;
  onWarning?: (message: string) => void;
}

/** Gives the layer of a part that holds a height above the plate, if any does. */
function heightFinder(
  { layers }: DecidedPart,
  layerHeight: number | undefined,
): (height: number) => number | undefined {
  const tops = [...new Map(layers.map((own) => [own.layer, own])).values()].flatMap(({ layer, result }) => {
    const top = result?.height ?? (layerHeight && layer * layerHeight);
    return top === undefined ? [] : { layer, top };
  });
  if (tops.length === 0)
    throw new InputError(
      "The record does not say how high its layers are.\nGive --layer-height, or a column of layers.",
    );
  const highest = tops[tops.length - 1];
  return (height) => {
    if (height > highest.top && height <= highest.top + ABOVE_TOP) return highest.layer;
    let [low, high] = [0, tops.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (tops[middle].top + HAIR < height) low = middle + 1;
      else high = middle;
    }
    const { layer, top } = tops[low] ?? {};
    const beside = tops[low - 1] ?? tops.find((other) => other.layer !== layer) ?? { layer: 0, top: 0 };
    return height + HAIR >= top - (top - beside.top) / (layer - beside.layer) ? layer : undefined;
  };
}

function millimetresOf(row: Row): number {
  const { height: unit } = row.units;
  const scale = millimetresIn(unit ?? "");
  if (!scale)
    throw row.error(`the header gives heights in ${unit ?? "no unit"}.\nWrite "height (mm)" or "height (µm)".`);
  return scale * (row.number("height") as number);
}

function bodyIn(row: Row, { part, bodies }: DecidedPart): string | undefined {
  const found = bodies?.find(({ body }) => spellingKey(body) === spellingKey(row.text("body")));
  if (bodies && !found)
    throw row.error(
      `part ${part} has the bodies ${listOf(bodies.map(({ body }) => body))}.\nSay in a column body which was measured.`,
    );
  return found?.body;
}

/** Reads a CSV of `value`, `height (mm)` or `layer`, and perhaps `part` and `uncertainty`. */
export function readMeasured(
  path: string,
  build: Qualification,
  options: MeasuredOptions,
): Pick<Measured, "points" | "leftOut"> {
  if (build.model.grades[0].value === null)
    throw new InputError("The model's grades have no numbers, so there is nothing to compare measurements with.");
  const shape = {
    kind: "profile",
    required: ["value"],
    optional: ["layer", "height", "part", "body", "uncertainty", "unit"],
  } as const;
  const rows: Row[] = readTable(path, { ...shape, onWarning: options.onWarning });
  if (rows.length > MOST_POINTS)
    throw new InputError(`${path} has more than ${count(MOST_POINTS, "row")}.\nThin it out.`);
  requireUnit(path, rows, ["value", "uncertainty"], build.model.unit);
  const layerHeight = options.layerHeight === undefined ? undefined : readLayerHeight(options.layerHeight);

  const placers = new Map<string, (row: Row) => Omit<MeasuredPoint, "value"> | undefined>();
  const placerFor = (
    first: Row,
    name: string | undefined,
  ): ((row: Row) => Omit<MeasuredPoint, "value"> | undefined) => {
    const [own, ...others] = partsNamed(build, name);
    if (others.length > 0) throw first.error("the plate has several parts.\nAdd a column of parts, or give --part.");
    const known = new Set(own.layers.map(({ layer, body }) => `${layer} ${body}`));
    let layerAt: ReturnType<typeof heightFinder> | undefined;
    return (row) => {
      if (row.text("layer") + row.text("height") === "") throw row.error("it needs a height (mm) or a layer.");
      let layer = row.wholeNumber("layer") ?? undefined;
      if (layer === undefined) {
        layerAt ??= heightFinder(own, layerHeight);
        layer = layerAt(millimetresOf(row));
      }
      const body = bodyIn(row, own);
      return layer !== undefined && known.has(`${layer} ${body}`)
        ? { part: own.part, ...(body !== undefined && { body }), layer }
        : undefined;
    };
  };
  const points = rows.flatMap((row) => {
    const name = row.text("part") || options.part;
    const place = placers.get(spellingKey(name ?? "")) ?? placerFor(row, name);
    placers.set(spellingKey(name ?? ""), place);
    const found = place(row);
    return found ? { ...found, value: row.number("value") as number, ...uncertaintyIn(row) } : [];
  });
  if (points.length === 0)
    throw new InputError(`${path} has no row that lies within the build.\nHeights count from the plate.`);
  const leftOut = rows.length - points.length;
  if (leftOut === 0) return { points };
  options.onWarning?.(`${path}: left out ${count(leftOut, "row")} beyond the part's layers.`);
  return { points, leftOut };
}
