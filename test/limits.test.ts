import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cliPath } from "./support/cli.js";
import { repository, scratchFolder } from "./support/environment.js";

const folder = scratchFolder();
const [model, layer] = ["fusion.safetensors", "layer.wav"].map((name) =>
  join(repository, "test/fixtures/version-1", name),
);
const HEADER = "from,to,composition,tolerance\n";

/** Under a cap on memory, and one on time that only a hang reaches. */
function capped(words: string[], nodeFlags: string[] = []) {
  const options = { cwd: folder, encoding: "utf8", timeout: 150_000, killSignal: "SIGKILL" };
  return spawnSync(process.execPath, ["--max-old-space-size=300", ...nodeFlags, cliPath, ...words], options);
}

const qualifying = (...flags: string[]) => ["qualify", model, layer, "--out", "out", ...flags];

test.skipIf(process.platform === "win32").each([
  [["inspect", layer, "--rig", "/dev/zero"], /larger than the 64 kB/],
  [qualifying("--plan", "/dev/zero"), /larger than the 64 MB/],
  [qualifying("--plan", "pipe"), /pipe has no header row/],
  [["inspect", "pipe"], /is a pipe or a device/],
])("an endless or a mute input is refused: %j", (words, message) => {
  spawnSync("mkfifo", ["pipe"], { cwd: folder });
  expect(capped(words)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
});

test.each([
  ["a cell of 30 MB", () => `1,2,${"x".repeat(30e6)},10\n`, /row 2: a cell has more than 4,096 characters/],
  ["30 million empty rows", () => "\n".repeat(30e6), /more than the 1,048,576 rows/],
  ["a cell of 4,000 characters", () => `1,2,${"x".repeat(4000)},10\n`, /row 2/],
])("a plan with %s is refused in a few lines", (_, rows, message) => {
  writeFileSync(join(folder, "plan.csv"), HEADER + rows());
  const { status, stderr } = capped(qualifying("--plan", "plan.csv"));
  expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
  expect(stderr.length).toBeLessThan(2000);
});

test("a plan of 100,000 rows that all differ gets its answer", () => {
  const rows = Array.from(
    { length: 100_000 },
    (_, row) => `${row + 1},${row + 1},${20 + row / 2000},${10 + row / 1e5}\n`,
  );
  writeFileSync(join(folder, "long.csv"), HEADER + rows.join(""));
  const { status, stdout } = capped(qualifying("--plan", "long.csv"), ["--max-old-space-size=1000"]);
  expect([status, stdout]).toEqual([3, expect.stringContaining("99,999 layers are inconclusive")]);
  expect(stdout.length).toBeLessThan(10_000);
});

test("without the binary of libsql, a record is refused with a message", () => {
  const hide = `const Module = require("node:module"), load = Module._load;
    Module._load = (name, ...rest) => load(name.startsWith("@libsql/") ? "./absent" : name, ...rest);`;
  writeFileSync(join(folder, "hide.cjs"), hide);
  const record = join(repository, "test/fixtures/version-1/build.record");
  const { status, stderr } = capped(["inspect", record], ["--require", "./hide.cjs"]);
  expect([status, stderr]).toEqual([2, expect.stringMatching(/^Records need the SQLite binary[^\n]*\n[^\n]*\n$/)]);
});
