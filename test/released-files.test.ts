import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { cliJson, runCli } from "./support/cli.js";
import { repository, scratchFolder } from "./support/environment.js";
import { sqliteTool } from "./support/sqlite.js";

// These files stand for what users have stored. If a test here fails, mend the code, and leave the files as they are.
const fixtures = join(repository, "test/fixtures");
const linesOf = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const stored = (name, version = 1) =>
  linesOf(readFileSync(join(fixtures, `version-${version}/expected`, name), "utf8"));

function copyOfFixtures(version = 1) {
  const folder = scratchFolder();
  cpSync(fixtures, folder, { recursive: true });
  return join(folder, `version-${version}`);
}

/** Matches a result that has gained fields, or whose numbers differ as much as they may between processors. */
function about(value) {
  if (typeof value === "number") return expect.closeTo(value, 2);
  if (Array.isArray(value)) return value.map(about);
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, about(field)]));
}

describe("files of format version 1", () => {
  const folder = copyOfFixtures();

  test("the data set opens", async () => {
    const [{ windows, grades, rig }] = stored("dataset.json");
    expect(await cliJson(folder, "inspect", "cube.dataset")).toMatchObject({ windows, grades, rig });
  });

  test.each(["fusion", "trees"])("the %s model scores a recording and the data set as it did", async (name) => {
    const { stdout } = await runCli(folder, "predict", `${name}.safetensors`, "layer.wav", "--json");
    expect(linesOf(stdout)).toMatchObject(about(stored(`${name}-windows.jsonl`)));
    const [{ confusion }] = stored(`${name}-evaluation.json`);
    expect(await cliJson(folder, "evaluate", `${name}.safetensors`, "cube.dataset")).toMatchObject({ confusion });
  });

  test("the record keeps its digest and verdicts, and gives a report", async () => {
    const [{ digest, verdict, counts, layers }] = stored("record.json");
    const { stdout } = await runCli(folder, "report", "build.record", "--digest", digest, "--json");
    expect(JSON.parse(stdout)).toMatchObject({ digest, verdict, counts, layers });
    expect(readFileSync(join(folder, "build.record/report.html"), "utf8")).toContain(digest);
  });
});

describe("files of format versions 2 and 3", () => {
  const folder = copyOfFixtures(2);

  test.each([
    ["bands", 2, ["../version-1/layer.wav", "--by", "track"]],
    ["experts", 2, ["line.npy"]],
    ["bands", 3, ["../version-1/layer.wav", "--by", "track"]],
    ["experts", 3, ["../version-2/line.npy"]],
  ])("the %s model of version %i scores a recording as it did", async (name, version, words) => {
    const model = `../version-${version}/${name}.safetensors`;
    const { stdout, stderr } = await runCli(folder, "predict", model, ...words, "--json");
    expect(stderr).toBe("");
    expect(linesOf(stdout)).toMatchObject(about(stored(`${name}-rows.jsonl`, version)));
  });

  test("the record of a plate keeps its digest, verdicts and review", async () => {
    const [expected] = stored("record.json", 2);
    const { stdout } = await runCli(folder, "report", "build.record", "--digest", expected.digest, "--json");
    expect(JSON.parse(stdout)).toMatchObject(expected);
  });
});

describe("a newer version is refused", () => {
  const folder = copyOfFixtures();

  function raiseInText(name) {
    const path = join(folder, name);
    const bytes = readFileSync(path, "latin1");
    writeFileSync(path, bytes.replace(/(version\\?": ?)1/, "$19"), "latin1");
  }

  function raiseInDatabase(name) {
    const database = sqliteTool(join(folder, name));
    database.exec("PRAGMA user_version = 9");
    database.close();
  }

  test.each([
    ["data set", "cube.dataset", () => raiseInText("cube.dataset/dataset.json")],
    ["model", "fusion.safetensors", () => raiseInText("fusion.safetensors")],
    ["record", "build.record", () => raiseInDatabase("build.record/record.sqlite")],
  ])("of a %s", async (kind, name, raiseVersion) => {
    raiseVersion();
    const { code, stderr } = await runCli(folder, "inspect", name);
    expect(stderr).toContain(`is a ${kind} of format version 9, but this alloyscope reads up to version`);
    expect(code).toBe(2);
  });
});
