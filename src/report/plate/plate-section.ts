import { rejectedParts } from "../../record/disposition.js";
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
export function sceneOf(build: Qualification): PlateScene | undefined {
  return endedScene(build, rejectedParts(build));
}

export function endedScene(
  {
    plateMap,
    summary,
    model: { grades, unit },
  }: Pick<Qualification, "plateMap" | "summary"> & { model: Omit<PlateScene, "map"> },
  rejected: readonly (string | null)[],
): PlateScene | undefined {
  if (!plateMap?.patches.some(({ strokes }) => strokes.length > 0)) return undefined;
  const outcomes = new Map(
    summary.parts?.flatMap(({ part, verdict, bodies }) =>
      (bodies ?? [{ body: part, verdict }]).map(
        (own) => [own.body, { verdict: own.verdict, isRejected: rejected.includes(part) }] as const,
      ),
    ),
  );
  const parts = plateMap.parts
    .filter(({ box }) => box[0] <= box[2])
    .map((own) => ({ ...own, ...outcomes.get(own.part) }));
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
