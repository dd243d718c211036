import { range } from "../base/lists.js";
import { listOf } from "../base/wording.js";
import type { ArrayFile } from "../recording/arrays.js";
import type { Chunk } from "../recording/recording.js";
import { longAxes, type NamedArray, nameOf, sizeOf, strideOf } from "../recording/stored.js";
import type { CutRows } from "./cut-rows.js";
import { LABEL_NAME, LIST_NAME } from "./row-labels.js";

export const FILE_OF_ARRAYS: RegExp = /\.(np[yz]|mat|h5|hdf5?|he5|nc)$/i;
export const WINDOWS_NAME: RegExp = /^(x|data|windows|signals|segments)(_?train)?$/i;
/** Values of each sensor at a time, where the rows lie one after another, and where they must be gathered. */
const [STREAMED_VALUES, GATHERED_VALUES] = [2 ** 18, 2 ** 25];

type NumberArray = Extract<NamedArray, { values: unknown }>;

/** An array with a row for each window, and how far apart its windows, sensors and samples are stored. */
interface WindowArray {
  array: NumberArray;
  sensors: number;
  length: number;
  strides: { window: number; sensor: number; sample: number };
}

/** Of the axes beside the first that has a place for each label, the longer is time. */
function windowArray(array: NamedArray, windows: number): WindowArray | [] {
  const axes = longAxes(array);
  const windowAxis = array.shape.indexOf(windows);
  const [timeAxis, sensorAxis, more] = axes
    .filter((axis) => axis !== windowAxis)
    .sort((a, b) => array.shape[b] - array.shape[a]);
  if (!("values" in array) || windowAxis < 0 || timeAxis === undefined || more !== undefined) return [];
  const [window, sample, sensor] = [windowAxis, timeAxis, sensorAxis ?? 0].map((axis) => strideOf(array, axis));
  return {
    array,
    sensors: array.shape[sensorAxis] ?? 1,
    length: array.shape[timeAxis],
    strides: { window, sample, sensor },
  };
}

/** Rows `first` to `first + rows` of each sensor. Where windows are not the outermost axis, this passes over the others. */
async function readRows(
  { array, sensors, length, strides }: WindowArray,
  windows: number,
  first: number,
  rows: number,
): Promise<Chunk> {
  const inner = strides.window;
  const outer = sizeOf(array) / (windows * inner);
  const gathered = new Float32Array(outer * rows * inner);
  let position = 0;
  for await (const part of array.values(first * inner, ((outer - 1) * windows + rows) * inner)) {
    for (let at = 0; at < part.length; ) {
      const [turn, within] = [Math.floor((position + at) / (windows * inner)), (position + at) % (windows * inner)];
      const isWanted = within < rows * inner;
      const end = Math.min(part.length, at + (isWanted ? rows : windows) * inner - within);
      if (isWanted) gathered.set(part.subarray(at, end), turn * rows * inner + within);
      at = end;
    }
    position += part.length;
  }
  const [sensorStride, sampleStride] = [strides.sensor, strides.sample].map((stride) =>
    stride > inner ? (stride / windows) * rows : stride,
  );
  return range(sensors).map((sensor) => {
    const lane = new Float32Array(rows * length);
    for (let row = 0, at = 0; row < rows; row++)
      for (let sample = 0, from = row * inner + sensor * sensorStride; sample < length; sample++, from += sampleStride)
        lane[at++] = gathered[from];
    return lane;
  });
}

/** So many windows of a file: its `X`, or an array for each sensor. Undefined if no arrays have them. */
export function cutWindowsIn(source: ArrayFile, windows: number): CutRows | undefined {
  const { file } = source;
  const fitting = source.arrays
    .filter((array) => !LABEL_NAME.test(nameOf(array)) && !LIST_NAME.test(nameOf(array)))
    .flatMap((array) => windowArray(array, windows));
  const named = fitting.find(({ array }) => WINDOWS_NAME.test(nameOf(array)) || array.name === "");
  const arrays = named ? [named] : fitting;
  if (arrays.length === 0 || arrays.some(({ length }) => length !== arrays[0].length)) return undefined;
  const unused = source.arrays.filter(({ name }) => /(test|val|valid)$/i.test(name)).map(({ name }) => `"${name}"`);
  if (named && unused.length > 0)
    file.warn(`has ${listOf(unused)}, left out here. To score them, save them as X and y of another file.`);
  const [{ length, array: first }] = arrays;
  const isStreamed = arrays.every(({ array, strides }) => strides.window * windows === sizeOf(array));
  const sensors = arrays.flatMap(({ array, sensors }) =>
    range(sensors).map((sensor) => (named ? String(sensor) : `${nameOf(array)}${sensors > 1 ? `[${sensor}]` : ""}`)),
  );
  // Each read of a large packed array unpacks it from its start.
  const values = isStreamed && file.size < 2 ** 26 ? STREAMED_VALUES : GATHERED_VALUES / sensors.length;
  const rowsARead = Math.ceil(values / length);
  async function* read(): AsyncGenerator<Chunk> {
    for (let row = 0; row < windows; row += rowsARead) {
      const chunk: Chunk = [];
      for (const array of arrays)
        chunk.push(...(await readRows(array, windows, row, Math.min(rowsARead, windows - row))));
      yield chunk;
    }
  }
  const rate = (expected?: number): number | null => source.rateOf(first.name, expected);
  return { path: file.path, sensors, count: windows, length, rate, read };
}
