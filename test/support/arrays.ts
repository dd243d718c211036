import * as h5wasm from "h5wasm/node";
import { range } from "../../src/base/lists.js";
import type { Random } from "../../src/base/random.js";

type Nested = number | Nested[];

/** Saves nested lists as the arrays of an HDF5 file. */
export async function saveArrays(path: string, arrays: Record<string, Nested[]>, attributes: object = { fs: 10_000 }) {
  await h5wasm.ready;
  const file = new h5wasm.File(path, "w");
  const shapeOf = (list: Nested): number[] => (Array.isArray(list) ? [list.length, ...shapeOf(list[0])] : []);
  for (const [name, list] of Object.entries(arrays))
    file.create_dataset({ name, data: Float32Array.from(list.flat(2)), shape: shapeOf(list) });
  for (const [name, value] of Object.entries(attributes)) file.create_attribute(name, value);
  file.close();
  return path;
}

export const noise = (random: Random, length: number) => range(length).map(() => random.normal());

/** Noise at 10 kHz in which only the band from 3,000 to 3,250 Hz grows with the copper. */
export function melt(random: Random, copper: number, length = 256) {
  const [step, phase] = [(2 * Math.PI * random.uniform(3090, 3160)) / 10_000, random.uniform(0, 7)];
  return noise(random, length).map((sample, at) => sample + 0.7 * 2 ** (copper / 20 - 1) * Math.sin(step * at + phase));
}
