import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { cliJson, cliPath } from "./support/cli.js";
import { repository, scratchFolder } from "./support/environment.js";

const folder = scratchFolder();

test.skipIf(process.platform === "win32")("a Ctrl-C that npm repeats still lets a monitor tidy up", async () => {
  const model = join(repository, "test/fixtures/version-1/fusion.safetensors");
  await cliJson(folder, "simulate", "--grades", "20,100", "--tracks", "2", "--out", "cube");
  const flags = ["--plan", "cube/plan.csv", "--listen", "0", "--port", "0", "--out", "record"];
  const child = spawn(process.execPath, [cliPath, "monitor", model, ...flags, "--json"], { cwd: folder });
  const closed = once(child, "close");
  await once(child.stdout, "data");
  child.kill("SIGINT");
  await setTimeout(10);
  child.kill("SIGINT");
  expect(await closed).toEqual([130, null]);
  expect(readdirSync(join(folder, "record"))).toContain("report.html");
});
