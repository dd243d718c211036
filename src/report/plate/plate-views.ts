import type { Grade } from "../../plate/grade.js";
import type { PlateMap } from "../../verdict/plate-map.js";
import { type Markup, markup } from "../kit/markup.js";
import { Shades } from "./shades.js";
import { gravityOf, layerView, sideView, verdictView } from "./views.js";

/** Other parts are seen from the side once they are chosen. */
const MOST_SIDE_VIEWS = 8;

export interface PlateScene {
  map: PlateMap;
  grades: readonly Grade[];
  unit?: string;
}

export interface PlateChoice {
  layer: number;
  part?: string;
}

/** The layers that a map has, in order. */
export function layersOf({ patches }: PlateMap): number[] {
  return [...new Set(patches.map(({ layer }) => layer))].sort((a, b) => a - b);
}

/** The first layer with the worst verdict, or the top one where all pass. */
export function firstChoice({ patches }: PlateMap): PlateChoice {
  const worst = patches.reduce((most, patch) => Math.max(most, gravityOf(patch)), 0);
  const found = patches.filter((patch) => gravityOf(patch) === worst).sort((a, b) => a.layer - b.layer);
  return found[0]?.verdict === "pass"
    ? { layer: found[found.length - 1].layer }
    : { layer: found[0]?.layer ?? 0, part: found[0]?.part };
}

/** The plate from above and its parts from the side, as the report and the dashboard show them. */
export function plateViews({ map, grades, unit }: PlateScene, choice: PlateChoice): Markup {
  const shades = new Shades(grades);
  const layers = layersOf(map);
  const layer = layers.findLast((kept) => kept <= choice.layer) ?? layers[0] ?? choice.layer;
  const seen = new Set(map.patches.map(({ part }) => part));
  const worstFirst = map.parts
    .filter(({ part, box }) => seen.has(part) && box[0] <= box[2])
    .sort((a, b) => gravityOf(b) - gravityOf(a));
  const sides = worstFirst.slice(0, MOST_SIDE_VIEWS);
  const chosen = worstFirst.slice(MOST_SIDE_VIEWS).find(({ part }) => part === choice.part);
  if (chosen) sides.splice(-1, 1, chosen);
  return markup`<div class="plate-above">${verdictView(map.parts, choice.part)}${layerView(map, layer, shades)}</div>${shades.legend(
    unit,
    map.patches.some(({ strokes }) => strokes.includes(true)),
  )}<div class="plate-sides">${sides.map(
    (own) => markup`<div data-part="${own.part}" title="${own.part}">${sideView(map, own, layer, shades)}</div>`,
  )}</div>`;
}
