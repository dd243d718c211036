import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cliJson } from "./support/cli.js";
import { scratchFolder } from "./support/environment.js";

const folder = scratchFolder();

test("the demo fails the shaft's wrong layers, and passes the other parts", { timeout: 400_000 }, async () => {
  const { verdict, parts, files } = await cliJson(folder, "demo");
  expect(verdict).toBe("fail");
  const verdicts = Object.fromEntries(parts.map(({ part, verdict }) => [part, verdict]));
  expect(verdicts).toEqual({ joint: "pass", shaft: "fail", cone: "pass", pyramid: "pass" });
  expect(parts[0].interfaces).toMatchObject([{ bodies: ["joint-left", "joint-right"], isInPlace: true }]);
  const { layers } = parts.find(({ part }) => part === "shaft");
  expect(layers.filter((layer) => layer.verdict !== "pass")).toMatchObject(
    [11, 12, 13, 14, 15, 16].map((layer) => ({ layer, verdict: "fail" })),
  );
  expect(existsSync(join(folder, files.report))).toBe(true);
});
