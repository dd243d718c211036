import { range } from "../base/lists.js";
import { argmax } from "../base/statistics.js";
import type { ArrayFile } from "../recording/arrays.js";
import { nameOf, sizeOf } from "../recording/stored.js";
import type { Rig } from "../signal/rig.js";
import type { CutRows } from "./cut-rows.js";
import { cutWindowsIn, WINDOWS_NAME } from "./cut-windows.js";
import { LABEL_NAME, listIn } from "./row-labels.js";

/** A table with no more rows or columns than this may be the channels of a recording. */
const USUAL_CHANNELS = 16;
/** Rows that are padded, or were cut in several by `--window`, are still no longer than so many windows. */
const MOST_WINDOWS_A_ROW = 4;

/**
 * The windows that a file holds for a model, with or without labels. Unless that `isCertain`, the same arrays may be a
 * recording.
 */
export function windowsFor(
  source: ArrayFile,
  { window, sensors }: Rig,
): (CutRows & { isCertain: boolean }) | undefined {
  const labels = listIn(source, LABEL_NAME);
  const labelled = labels && cutWindowsIn(source, labels.length);
  if (labelled) return { ...labelled, isCertain: labelled.length > USUAL_CHANNELS };
  const largest = source.arrays[argmax(source.arrays.map(sizeOf))];
  if (!largest || ![2, 3].includes(largest.shape.length)) return undefined;
  const { shape } = largest;
  // The axis of the sensors is the shortest. Of the other two, windows come first, unless only that is a window long.
  const ofSensors =
    shape.length < 3 ? -1 : shape.lastIndexOf(shape.includes(sensors.length) ? sensors.length : Math.min(...shape));
  const [first, second] = range(shape.length).flatMap((axis) => (axis === ofSensors ? [] : shape[axis]));
  const rows = cutWindowsIn(source, first === window ? second : first);
  if (!rows) return undefined;
  const isNamed = ofSensors >= 0 && (WINDOWS_NAME.test(nameOf(largest)) || largest.name === "");
  const isLikeModel = rows.sensors.length === sensors.length && rows.length <= MOST_WINDOWS_A_ROW * window;
  const isTable = ofSensors < 0 && rows.sensors.length === 1 && rows.count <= USUAL_CHANNELS;
  return isNamed || isLikeModel ? { ...rows, isCertain: rows.length > USUAL_CHANNELS && !isTable } : undefined;
}
