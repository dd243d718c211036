import type { Qualification } from "../../verdict/qualification.js";
import { type Content, markup } from "../kit/markup.js";
import { section } from "../kit/page.js";
import { firstChoice, type PlateScene, plateViews } from "./plate-views.js";

const SOURCES = {
  scan: "the scan path",
  rectangles: "the rectangles that were given",
  islands: "the islands that the positions show",
};

/** Nothing where no window has a place. A part's verdict is the record's, which counts more than its layers. */
export function sceneOf({
  plateMap,
  summary,
  model: { grades, unit },
}: Pick<Qualification, "plateMap" | "summary"> & { model: Omit<PlateScene, "map"> }): PlateScene | undefined {
  if (!plateMap?.patches.some(({ strokes }) => strokes.length > 0)) return undefined;
  const verdicts = new Map(
    summary.parts?.flatMap(
      ({ part, verdict, bodies }) =>
        bodies?.map((own) => [own.body, own.verdict] as const) ?? [[part, verdict] as const],
    ),
  );
  const parts = plateMap.parts
    .filter(({ box }) => box[0] <= box[2])
    .map((own) => ({ ...own, verdict: verdicts.get(own.part) ?? own.verdict }));
  return { map: { ...plateMap, parts }, grades, unit };
}

export function plateSection({ plate, model }: Qualification, scene: PlateScene | undefined): Content {
  if (!plate || !scene) return false;
  const caption = [
    model.data.simulated && "Simulated data.",
    `Parts are from ${SOURCES[plate.partsFrom]}. Each stroke is a window, smoothed with its neighbours where it is short.`,
    scene.map.interfaces && "A dotted line is an interface as planned, and a solid one is where that layer shows it.",
    "The side views are not to scale, and the strip beside each gives its layers' verdicts.",
    scene.map.strides.some((stride) => stride > 1) &&
      "The build is too large to show every layer; faults are kept first.",
  ];
  return section(
    "The plate",
    markup`<div id="plate-controls" class="screen-only"></div><figure id="plate"><div id="plate-views">${plateViews(scene, firstChoice(scene.map))}</div><figcaption>${caption.filter(Boolean).join(" ")}</figcaption></figure>`,
  );
}
