import { join } from "node:path";
import { expect, test } from "vitest";
import { range } from "../src/base/lists.js";
import { ThreadPool } from "../src/base/thread-pool.js";
import { bandEnergiesOf } from "../src/dataset/band-energies.js";
import { SampleReader } from "../src/dataset/sample-reader.js";
import { BandEnergies } from "../src/signal/band-energies.js";
import { scratchFolder } from "./support/environment.js";
import { toneDataset } from "./support/tones.js";

const folder = scratchFolder();

test("band energies on threads are those of each window alone", async () => {
  const dataset = await toneDataset(join(folder, "tones"));
  const windows = range(20_003).map((index) => ({ offset: index * 2 }));
  const { energies } = await bandEnergiesOf(dataset, windows, 2);

  const alone = new BandEnergies({ ...dataset.rig, sensors: 2 });
  const reader = new SampleReader(dataset.samples);
  const samples = new Float32Array(1000);
  const expected = new Float32Array(windows.length * 30);
  for (const [row, { offset }] of windows.entries()) {
    reader.read(offset, 500, samples);
    expected.set(alone.of(samples), row * 30);
  }
  reader.close();
  expect(expected.findIndex((energy, at) => energy !== energies[at])).toBe(-1);
});

test("a worker that dies is an error, not a hang", async () => {
  // The worker cannot build its tasks from an empty setup.
  const pool = new ThreadPool("bands", () => ({ measure() {} }), {}, 2);
  await expect.poll(() => pool.run("measure", 1).catch((error) => error), { timeout: 20_000 }).toBeInstanceOf(Error);
  await pool.close();
});
