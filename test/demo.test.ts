import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cliJson } from "./support/cli.js";
import { scratchFolder } from "./support/environment.js";

const folder = scratchFolder();

test("the demo fails the late layers, doubts the dropout, and passes the rest", { timeout: 400_000 }, async () => {
  const { verdict, layers, files } = await cliJson(folder, "demo");
  expect(verdict).toBe("fail");
  expect(layers).toHaveLength(24);
  expect(layers.filter((layer) => layer.verdict !== "pass")).toMatchObject([
    { layer: 9, verdict: "fail" },
    { layer: 10, verdict: "fail" },
    { layer: 20, verdict: "inconclusive" },
  ]);
  expect(existsSync(join(folder, files.report))).toBe(true);
});
