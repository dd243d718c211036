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

/** The windows that a file holds for a model's rig, with or without labels. Undefined if it is rather a recording. */
export function windowsFor(source: ArrayFile, { window, sensors, channels }: Rig): CutRows | undefined {
  const ifWindows = (rows?: CutRows): CutRows | undefined =>
    rows && (rows.length > USUAL_CHANNELS || rows.length === window) ? rows : undefined;
  const labels = listIn(source, LABEL_NAME);
  const labelled = labels && ifWindows(cutWindowsIn(source, labels.length));
  const largest = source.arrays[argmax(source.arrays.map(sizeOf))];
  if (labelled || !largest) return labelled;
  const { shape } = largest;
  // Of the axes that are not the sensors', the first counts the windows, unless it is a window long.
  const ofSensors = shape.lastIndexOf(shape.includes(sensors.length) ? sensors.length : Math.min(...shape));
  const [first, second] = shape.length > 2 ? shape.toSpliced(ofSensors, 1) : shape;
  const rows = ifWindows(cutWindowsIn(source, first === window ? second : first));
  if (!rows) return undefined;
  const isNamed = WINDOWS_NAME.test(nameOf(largest));
  if (shape.length > 2)
    return isNamed || largest.name === "" || rows.sensors.length === sensors.length ? rows : undefined;
  const isMeant = channels !== undefined && rows.count === shape[0] && (isNamed || rows.sensors.length > 1);
  const mayBeChannels = rows.count * rows.sensors.length === channels || (rows.count <= USUAL_CHANNELS && !isMeant);
  return mayBeChannels || rows.length > MOST_WINDOWS_A_ROW * window ? undefined : rows;
}
