import { join } from "node:path";
import { expect, test } from "vitest";
import { melt, saveArrays } from "../../../test/support/arrays.js";
import { scratchFolder } from "../../../test/support/environment.js";
import { range } from "../../base/lists.js";
import { Random } from "../../base/random.js";
import { prepare } from "../../jobs/prepare.js";
import { train } from "../../jobs/train.js";
import { withoutMisfits } from "./screen.js";

const folder = scratchFolder();
let files = 0;

/** Twenty recordings of eight windows, in four builds. The even ones are labelled 20, and the odd ones 60. */
async function recordings({ stalled = [], swapped = [] }: Record<string, number[]>) {
  const random = new Random(3);
  const groups = range(160).map((row) => Math.floor(row / 8));
  const y = groups.map((group) => (group % 2 ? 60 : 20));
  const X = groups.map((group, row) => {
    const gain = stalled.includes(group) && row % 8 > 3 ? 0.1 : 1;
    return melt(random, swapped.includes(group) ? 80 - y[row] : y[row], 128).map((sample) => gain * sample);
  });
  const builds = groups.map((group) => Math.floor(group / 5));
  const path = await saveArrays(join(folder, `${files++}.h5`), { X, y, groups, builds });
  return prepare(path, { out: `${path}.dataset`, rig: { trigger: { channel: 1, threshold: 1 }, sensors: { mic: 0 } } });
}

test("a recording that stalls and one under the wrong label are named, and reach neither fit nor score", async () => {
  const warnings: string[] = [];
  const model = await train(await recordings({ stalled: [4], swapped: [13] }), {
    threads: 1,
    onWarning: (text) => warnings.push(text),
  });
  expect(model.misfits).toEqual([
    { name: expect.stringContaining("group 4)"), label: "20", resembles: null },
    { name: expect.stringContaining("group 13)"), label: "60", resembles: "20" },
  ]);
  expect(warnings[0]).toMatch(/2 recordings do not fit.*group 4.*group 13\) is labelled 60, but is like 20/s);
  expect(model).toMatchObject({
    trainWindows: 144,
    heldOut: { windows: 144, method: expect.stringContaining("leaves out 2") },
  });
});

test.each([
  ["sound recordings", [], false, 0],
  ["misfits that the user wants", [4], true, 1],
  ["misfits that are common in their label", [0, 6, 12], false, 3],
  ["misfits that make up a build", [0, 1, 2, 3], false, 4],
])("%s stay", async (_, stalled, keepMisfits, named) => {
  const [whole, warnings] = [await recordings({ stalled }), []];
  const { dataset } = await withoutMisfits(whole, {
    threads: 1,
    keepMisfits,
    onWarning: (text) => warnings.push(text),
  });
  expect([dataset.tracks, warnings.join().split("is labelled").length - 1]).toEqual([whole.tracks, named]);
});
