import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import {
  chmodSync,
  copyFileSync,
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { describe, expect, it } from "vitest";
import { repository, scratchFolder } from "../../test/support/environment.js";
import { setRecordAside } from "../../test/support/made-up-record.js";
import { firstRow, sqliteTool, withoutTriggers } from "../../test/support/sqlite.js";
import { judgeNext, SyntheticMachine } from "../../test/support/synthetic-windows.js";
import { range } from "../base/lists.js";
import { Judge } from "../judge/judge.js";
import { parseBody } from "./entries.js";
import { openToAppend, recordHeader, reopenRecord } from "./folder.js";
import { hashOf } from "./format.js";
import { readRecord } from "./reader.js";
import { RecordWriter } from "./writer.js";

const scratch = scratchFolder();
const machine = new SyntheticMachine(1);
const model = machine.model();
const plan = machine.plan(1);
const META = { part: "'); DROP TABLE entries; --\u0000\n" };

function judged(layer: number) {
  return judgeNext(new Judge(model, plan.slice(0, layer)), layer, machine.layer(20 * layer))[0];
}

/** A record of so many layers. One of all five is finished. */
function recordOf(layers: number) {
  const folder = mkdtempSync(join(scratch, "record-"));
  const writer = RecordWriter.draft(recordHeader(model, { mode: "monitor", planFile: "plan.csv", plan, meta: META }));
  for (const index of range(layers)) writer.addLayers({ due: [judged(index + 1)] });
  if (layers === 5) writer.finish();
  writer.saveAs(join(folder, "record.sqlite"));
  writer.close();
  return { folder, path: join(folder, "record.sqlite") };
}

describe("a record", () => {
  it("gives back what was written, and can be read with plain SQL", () => {
    const { path } = recordOf(5);
    const { summary, layers, map, meta } = readRecord(path);
    expect([summary.verdict, meta, map[0].cells.length]).toEqual(["pass", META, 50]);
    const database = sqliteTool(path);
    expect(firstRow(database, "SELECT layer, verdict, low FROM layers WHERE layer = 2")).toEqual([
      2,
      "pass",
      expect.closeTo(layers[1].interval[0], 9),
    ]);
    expect(firstRow(database, "SELECT count(*) FROM windows WHERE layer = 2 AND fault IS NULL")).toEqual([
      layers[1].windows,
    ]);
  });

  it("begins its chain as the manual says", () => {
    const [time, body, hash] = firstRow(sqliteTool(recordOf(0).path), "SELECT time, body, hash FROM entries");
    expect(
      createHash("sha256")
        .update(`${"0".repeat(64)}\n1\n${time}\nstart\n${body}\n[]`)
        .digest("hex"),
    ).toBe(hash);
  });

  it.each([
    ["UPDATE entries SET body = replace(body, 'pass', 'fail') WHERE entry = 3", /entry 3 or its windows differ/],
    ["UPDATE entries SET time = '2001' WHERE entry = 2", /entry 2 or its windows differ/],
    ["UPDATE windows SET value = value + 0.001 WHERE entry = 4 AND position = 9", /entry 4 or its windows differ/],
    ["DELETE FROM windows WHERE entry = 4 AND position = 49", /entry 4 or its windows differ/],
    [
      "INSERT INTO windows VALUES (0, 0, 2, 0, 0, 1, '40', 1, 40, NULL, NULL, NULL, NULL, NULL, NULL, NULL)",
      /belong to no layer/,
    ],
    ["UPDATE windows SET part = '7' WHERE entry = 4", /entry 4 or its windows differ/],
    ["INSERT INTO entries SELECT 0, time, kind, body, hash FROM entries WHERE entry = 2", /before its first/],
    ["DELETE FROM entries WHERE entry = 3", /entry 3 is missing/],
    ["DELETE FROM entries WHERE entry >= 6; DELETE FROM windows WHERE entry >= 6", /ends at entry 5/],
    ["DELETE FROM head", /ends at entry 7/],
  ])("refuses %s, and notices if it is done anyway", (change, finding) => {
    const { path } = recordOf(5);
    expect(() => sqliteTool(path).exec(change)).toThrow(/append-only/);
    withoutTriggers(path).exec(change);
    expect(() => readRecord(path)).toThrow(finding);
  });

  it.each([
    ["DROP VIEW layers; CREATE TABLE layers AS SELECT 1 AS layer, 'pass' AS verdict", /the view "layers"/],
    ["DROP VIEW inputs; CREATE VIEW inputs AS SELECT 1", /the view "inputs"/],
    ["ALTER TABLE windows ADD COLUMN verdict TEXT", /the table "windows"/],
  ])("is refused after %s", (change, finding) => {
    const { path } = recordOf(5);
    sqliteTool(path).exec(change);
    expect(() => readRecord(path)).toThrow(finding);
  });

  it.each([
    ["release", '{"verdict":"pass"}', /entry 3 is of the unknown kind "release"/],
    ["finish", '{"verdict":"pass"}', /entry 3 is no valid "finish" \(reason/],
    ["caveat", "{", /entry 3 is not JSON/],
    ["start", "{}", /entry 3 is out of its place/],
  ])("is refused with a well-hashed %s of %s", (kind, body, finding) => {
    const { path } = recordOf(1);
    const database = sqliteTool(path);
    const hash = hashOf(readRecord(path).digest, { entry: 3, time: "now", kind, body, windows: [] });
    database.exec(`INSERT INTO entries VALUES (3, 'now', '${kind}', '${body}', '${hash}')`);
    database.exec(`UPDATE head SET entry = 3, hash = '${hash}'`);
    expect(() => readRecord(path)).toThrow(finding);
  });

  it.skipIf(!existsSync("/proc/self/fd"))("leaves no file open, however often it is read", () => {
    const { folder, path } = recordOf(1);
    const before = readdirSync("/proc/self/fd").length;
    for (const _ of range(20)) [readRecord(path), reopenRecord(folder, model, plan).writer.close()];
    expect(readdirSync("/proc/self/fd").length).toBeLessThanOrEqual(before);
  });

  it.skipIf(process.platform === "win32")("opens from a read-only copy that was made while it was written", () => {
    const { folder } = recordOf(1);
    const { writer } = reopenRecord(folder, model, plan);
    writer.addLayers({ due: [judged(2)] });
    const copy = join(scratch, "100% read-only?#'");
    cpSync(folder, copy, { recursive: true, filter: (file) => !file.endsWith("-shm") });
    writer.close();
    const names = readdirSync(copy);
    for (const name of names) chmodSync(join(copy, name), 0o444);
    chmodSync(copy, 0o555);
    chmodSync(scratch, 0o755);
    // Root may write anywhere, so the reader gives that up once its modules are loaded.
    const script = `
      import "libsql";
      import { readRecord } from ${JSON.stringify(new URL("reader.ts", import.meta.url).href)};
      readRecord(${JSON.stringify(join(folder, "record.sqlite"))});
      if (process.getuid() === 0) process.setuid(65534);
      console.log(readRecord(${JSON.stringify(join(copy, "record.sqlite"))}).layers.length);`;
    const words = ["--import", "tsx", "--input-type=module", "-e", script];
    const { stdout, stderr } = spawnSync(process.execPath, words, { cwd: repository, encoding: "utf8" });
    chmodSync(copy, 0o755);
    expect([stderr, stdout.trim(), readdirSync(copy)]).toEqual(["", "2", names]);
  });

  it("of version 1 is read untouched, and keeps its digest when it is migrated to take more", () => {
    const folder = join(scratch, "version-1");
    cpSync(join(repository, "test/fixtures/version-1/build.record"), folder, { recursive: true });
    const path = join(folder, "record.sqlite");
    const bytes = readFileSync(path);
    const before = readRecord(path);
    expect(before.model).toMatchObject({ formatVersion: 1, adaptation: null });
    expect(readFileSync(path).equals(bytes)).toBe(true);

    const { writer } = openToAppend(folder);
    expect(writer.read()).toEqual(before);
    const { result, windows } = judged(7);
    const [{ entry }] = writer.addLayers({
      due: [
        {
          result: { ...result, part: "B" },
          windows: [{ ...windows[0], y: 0.1 }, windows[1]],
        },
      ],
    });
    expect(writer.windowsOf(entry).map(({ part, x, y }) => [part, x, y])).toEqual([
      ["B", undefined, 0.1],
      ["B", undefined, undefined],
    ]);
    writer.close();
    const hashes = [];
    readRecord(path, ({ hash }) => hashes.push(hash));
    expect([hashes.at(-2), firstRow(sqliteTool(path), "PRAGMA user_version")]).toEqual([before.digest, [3]]);
  });

  it("is refused if it is damaged, newer, or something else", () => {
    const { path } = recordOf(5);
    sqliteTool(path).exec("DROP TABLE windows");
    expect(() => readRecord(path)).toThrow(/its tables are not as they were/);
    sqliteTool(path).exec("PRAGMA user_version = 4");
    expect(() => readRecord(path)).toThrow(/format version 4/);
    writeFileSync(path, "some text, long enough to hold the header that a database would have ".repeat(9));
    expect(() => readRecord(path)).toThrow(/is not a record/);
  });
});

describe("a reopened record", () => {
  it("takes more entries, can be read meanwhile, and ends as one file", () => {
    const { folder, path } = recordOf(4);
    const { writer, earlier } = reopenRecord(folder, model, plan);
    expect([earlier.layers.length, earlier.summary.verdict]).toEqual([4, "inconclusive"]);
    const alarm = writer.addEvent({ kind: "alarm", alarm: { kind: "silence", layer: 5, message: "No samples." } });
    writer.addEvent({ kind: "operator", action: "acknowledge", operator: "A", alarm: alarm.entry });
    const [{ entry }] = writer.addLayers({ due: [judged(5)] });
    expect(writer.windowsOf(entry)).toHaveLength(100);
    expect(readRecord(path).events[1]).toMatchObject({ operator: "A", alarm: alarm.entry, time: expect.any(String) });
    writer.finish();
    writer.close();
    copyFileSync(path, join(scratch, "copy.sqlite"));
    expect(readRecord(join(scratch, "copy.sqlite")).summary.verdict).toBe("pass");
    expect(() => reopenRecord(folder, model, plan)).toThrow(/has ended/);
  });

  it("refuses another model, another plan, a second writer, and being set aside while written", () => {
    const { folder } = recordOf(1);
    expect(() => reopenRecord(folder, { sha256: "other" }, plan)).toThrow(/another model/);
    expect(() => reopenRecord(folder, model, machine.plan(1, 9))).toThrow(/another plan/);
    const { writer } = reopenRecord(folder, model, plan);
    expect(() => reopenRecord(folder, model, plan)).toThrow(/A monitor is writing/);
    expect(() => setRecordAside(folder)).toThrow(/A monitor is writing/);
    writer.close();
    expect(readRecord(setRecordAside(folder)).layers).toHaveLength(1);
    expect(readdirSync(folder)).not.toContain("record.sqlite");
  });

  it("has every announced layer after its writer is killed", async () => {
    const { folder } = recordOf(0);
    const script = `
      import { writeSync } from "node:fs";
      import { reopenRecord } from ${JSON.stringify(new URL("folder.ts", import.meta.url).href)};
      const [folder, plan, judged] = ${JSON.stringify([folder, plan, judged(1)])};
      const { writer, earlier } = reopenRecord(folder, { sha256: "${model.sha256}" }, plan);
      for (let layer = earlier.layers.length + 1; ; layer++)
        writeSync(1, writer.addLayers({ due: [{ ...judged, result: { ...judged.result, layer } }] })[0].layer + "\\n");`;
    writeFileSync(join(scratch, "writer.mjs"), script);
    let announced = 0;
    for (const killAfter of [3, 17]) {
      const child = spawn(process.execPath, ["--import", "tsx", join(scratch, "writer.mjs")], { cwd: repository });
      const closed = once(child, "close");
      const first = announced;
      for await (const line of createInterface(child.stdout)) {
        announced = Number(line);
        if (announced >= first + killAfter) child.kill("SIGKILL");
      }
      await closed;
    }
    const { writer, earlier } = reopenRecord(folder, model, plan);
    writer.close();
    expect(announced).toBeGreaterThanOrEqual(20);
    expect(earlier.layers.length).toBeGreaterThanOrEqual(announced);
    expect(earlier.layers.map(({ layer }) => layer)).toEqual(range(earlier.layers.length).map((index) => index + 1));
  });
});

it("reads a pooled layer of version 2 with its own value, and the range's beside it", () => {
  const old = { ...judged(2).result, value: 42.7, interval: [37.6, 47.8], pooled: { from: 1, to: 4, value: 54.5 } };
  expect(parseBody("layer", JSON.stringify(old))).toMatchObject({
    value: 54.5,
    interval: null,
    pooled: { from: 1, to: 4, value: 42.7, interval: [37.6, 47.8] },
  });
});
