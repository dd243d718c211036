import { groupBy } from "../../base/lists.js";
import { argmax, softmax, sum } from "../../base/statistics.js";
import type { Piece } from "../../signal/segment.js";
import type { ModelCard } from "../model.js";
import type { Fault, Unscored, WindowResult } from "./window-result.js";

/** What a model makes of a window, a track or a file. */
export interface PredictionRow extends Omit<WindowResult, "kind" | "key" | "track" | "features" | "novelty"> {
  file: string;
  /** Counts a file's tracks from 0. Null for a whole file. */
  track: number | null;
  /** Seconds from the start of the file. */
  time: number;
  /** The `probabilities` by label. */
  labels: Record<string, number>;
  /**
   * Higher is less like training, and about 1 is the limit of held-out windows. For a track or a file it is the mean
   * over its windows, by length. Null where all were set aside.
   */
  novelty: number | null;
  /** How many windows were scored for it. */
  windows: number;
}

/** A track or a file is unfamiliar if this share of its laser time is. */
const UNFAMILIAR_SHARE = 1 / 3;

/** The geometric mean of the windows' probabilities, and the mean of their values, each counting by its length. */
function joined(
  windows: readonly WindowResult[],
  { grades }: Pick<ModelCard, "grades">,
): Pick<WindowResult, "label" | "confidence" | "probabilities" | "value" | "sensorValues"> {
  if (windows.length === 0) return { label: null, confidence: 0, probabilities: [], value: null, sensorValues: [] };
  const [first] = windows;
  const samples = sum(windows.map(({ length }) => length));
  const meanOf = (of: (window: WindowResult) => number): number =>
    windows.length === 1 ? of(first) : sum(windows.map((window) => of(window) * window.length)) / samples;
  const probabilities =
    windows.length === 1
      ? first.probabilities
      : softmax(grades.map((_, grade) => meanOf((window) => Math.log(window.probabilities[grade] + 1e-12))));
  const best = argmax(probabilities);
  return {
    label: grades[best].label,
    confidence: probabilities[best],
    probabilities,
    value: first.value === null ? null : meanOf(({ value }) => value ?? 0),
    sensorValues: first.sensorValues.map((_, sensor) => meanOf(({ sensorValues }) => sensorValues[sensor])),
  };
}

/** Unfamiliar windows count too. A mean does not grow with the length of a good file, as the largest would. */
function meanNovelty(windows: readonly WindowResult[]): number | null {
  const scored = windows.filter(({ novelty }) => novelty !== undefined);
  const samples = sum(scored.map(({ length }) => length));
  return scored.length > 0 ? sum(scored.map(({ novelty = 0, length }) => novelty * (length / samples))) : null;
}

function commonestFault(windows: readonly WindowResult[]): Fault | null {
  const kinds = [...groupBy(windows, ({ fault }) => `${fault?.kind} ${fault?.sensor}`).values()];
  return kinds[argmax(kinds.map(({ length }) => length))][0].fault;
}

/** One row for these consecutive pieces of a file. It rests on their familiar windows, unless it is itself unfamiliar. */
export function rowOf(
  file: string,
  track: number | null,
  pieces: readonly (WindowResult | Unscored)[],
  model: Pick<ModelCard, "grades" | "rig">,
): PredictionRow {
  const lengthOf = (some: readonly Piece[]): number => sum(some.map(({ length }) => length));
  const windows = pieces.filter((piece) => piece.kind === "window");
  const strange = windows.filter(({ unfamiliar }) => unfamiliar);
  const unfamiliar = lengthOf(strange) >= UNFAMILIAR_SHARE * lengthOf(windows);
  const reading = joined(
    windows.filter((window) => window.label !== null && (unfamiliar || !window.unfamiliar)),
    model,
  );
  const start = pieces[0]?.start ?? 0;
  return {
    file,
    track,
    start,
    time: start / model.rig.rate,
    offset: windows[0]?.offset ?? 0,
    length: lengthOf(pieces),
    ...(pieces.length === 1 && pieces[0].path && { path: pieces[0].path }),
    windows: windows.length,
    ...reading,
    labels: Object.fromEntries(
      reading.probabilities.map((probability, grade) => [model.grades[grade].label, probability]),
    ),
    novelty: meanNovelty(windows),
    unfamiliar,
    fault: !unfamiliar ? null : strange.length > 0 ? commonestFault(strange) : { kind: "unknown", sensor: null },
  };
}
