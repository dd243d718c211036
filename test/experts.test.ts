import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { range } from "../src/base/lists.js";
import { Random } from "../src/base/random.js";
import { evaluate } from "../src/jobs/evaluate.js";
import { prepare } from "../src/jobs/prepare.js";
import { train } from "../src/jobs/train.js";
import { scratchFolder } from "./support/environment.js";

const folder = scratchFolder();
const random = new Random(1);

/** Both labels have one spectrum and one level. Only the direction of their rare impacts differs. */
function impacts(name: string, gain: number) {
  const lines = range(60).map((line) => {
    const sign = line % 2 ? 1 : -1;
    const samples = range(400).map(() => gain * (random.normal() + (random.uniform() < 0.03 ? 6 * sign : 0)));
    writeFileSync(join(folder, `${name}-${line}.csv`), samples.join("\n"));
    return `${name}-${line}.csv,${sign > 0 ? "up" : "down"}`;
  });
  writeFileSync(join(folder, `${name}.csv`), ["file,label", ...lines].join("\n"));
  return prepare(join(folder, `${name}.csv`), { rate: 1000, out: join(folder, `${name}.dataset`) });
}

test("without a trigger all experts stay, and the saved model reads impacts at another gain", async () => {
  const model = await train(await impacts("known", 1), { threads: 1 });
  expect(Object.keys(model.fitted.experts.fits)).toEqual(["spectrum", "quantiles", "convolutions"]);
  expect((await evaluate(model.path, await impacts("dim", 0.4))).accuracy).toBeGreaterThan(0.9);
});
