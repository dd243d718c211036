import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { range } from "../../src/base/lists.js";
import { Random } from "../../src/base/random.js";
import { prepare } from "../../src/jobs/prepare.js";
import { pack } from "./recordings.js";

/**
 * A data set of three grades at 10 kHz. The sensor "hum" is noise on a large offset. Only "tone" tells the grades
 * apart, by a line at 2,050, 2,125 or 2,200 Hz.
 */
export function toneDataset(folder: string, { seed = 1, window = 500, windows = 40 } = {}) {
  const random = new Random(seed);
  for (const [grade, label] of ["low", "middle", "high"].entries()) {
    const tone = (at: number) => Math.sin((2 * Math.PI * (2050 + 75 * grade) * at) / 10_000);
    const samples = range(window * windows).flatMap((at) => [random.normal(100), tone(at) + random.normal(0, 0.3)]);
    mkdirSync(join(folder, label), { recursive: true });
    writeFileSync(join(folder, label, "take.bin"), pack("float32", samples));
  }
  const sensors = ["hum", "tone"].map((name, channel) => ({ name, channel }));
  const rig = { rate: 10_000, window, sensors, binary: { type: "float32", channels: 2 } };
  return prepare(folder, { rig, out: `${folder}.dataset` });
}
