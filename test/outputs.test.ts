import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { writeFolder } from "../src/base/output.js";
import {
  evaluate,
  exportModel,
  monitor,
  openDataset,
  prepare,
  qualify,
  report,
  simulate,
  study,
  train,
} from "../src/index.js";
import { cliPath } from "./support/cli.js";
import { scratchFolder } from "./support/environment.js";
import { planText } from "./support/plans.js";

const folder = scratchFolder();
const at = (...names: string[]) => join(folder, ...names);
const [cube, dataset, model, plan] = ["simulate", "prepare", "model.safetensors", "plan.csv"].map((name) => at(name));
const QUICK = { epochs: 1, threads: 1 };
const layer = () =>
  join(
    cube,
    readdirSync(cube).find((name) => name.endsWith(".wav")),
  );

/** Every command that writes a folder. */
const COMMANDS = {
  simulate: (options) => simulate({ grades: [20, 80], layers: 4, tracks: 3, remelt: 0, ...options }),
  prepare: (options) => prepare(join(cube, "manifest.csv"), { rig: "paper", window: 1000, ...options }),
  study: (options) => study(dataset, { recipes: ["cnn-2"], ...QUICK, ...options }),
  evaluate: (options) => evaluate(model, dataset, { threads: 1, ...options }),
  export: (options) => exportModel(model, options),
  qualify: (options) => qualify(model, layer(), { plan, threads: 1, ...options }),
  monitor: async (options) => (await monitor(model, { plan, replay: layer(), speed: 0, port: 0, ...options })).result,
};
const names = Object.keys(COMMANDS);
const isRecord = (name: string) => name === "qualify" || name === "monitor";

function contentsOf(path: string) {
  const files = readdirSync(path, { recursive: true }).filter((name) => statSync(join(path, name)).isFile());
  return Object.fromEntries(files.sort().map((name) => [name, readFileSync(join(path, name), "base64")]));
}

function copyOf(name: string) {
  const out = mkdtempSync(at("copy-"));
  cpSync(at(name), out, { recursive: true });
  return out;
}

const hiddenWork = (path: string) => readdirSync(path, { recursive: true }).filter((name) => name.endsWith(".partial"));

beforeAll(async () => {
  writeFileSync(plan, planText("1,1,20,25"));
  for (const name of names) {
    await COMMANDS[name]({ out: at(name) });
    if (name === "prepare") await train(dataset, { recipe: "cnn-2", ...QUICK, out: model });
  }
});

describe("with --force", () => {
  test.each(names)("no other command touches what %s wrote, in this release or the last", async (first) => {
    const out = copyOf(first);
    const inventory = join(out, ".alloyscope-files.json");
    for (const release of ["today", "0.1"]) {
      const before = contentsOf(out);
      for (const second of names.filter((name) => name !== first && !(isRecord(name) && isRecord(first))))
        await expect(COMMANDS[second]({ out, force: true }), second).rejects.toThrow(/holds a .* never replaces/);
      await expect(train(dataset, { out, force: true })).rejects.toThrow(/stays/);
      expect(contentsOf(out)).toEqual(before);
      if (release === "today")
        writeFileSync(inventory, JSON.stringify(JSON.parse(readFileSync(inventory, "utf8")).files));
    }
  });

  test.each([
    ["qualify", "monitor"],
    ["monitor", "qualify"],
  ])("the record of %s is set aside by %s", async (first, second) => {
    const out = copyOf(first);
    const record = contentsOf(out)["record.sqlite"];
    await COMMANDS[second]({ out, force: true });
    expect(Object.values(contentsOf(out))).toContain(record);
  });

  test("a monitor leaves the simulated recordings that it is to watch", async () => {
    await expect(monitor(model, { plan, watch: cube, out: cube, port: 0, force: true })).rejects.toThrow(/simulation/);
  });

  test("the old output stays if the new one fails, or is stopped", async () => {
    const out = copyOf("export");
    const before = contentsOf(out);
    await expect(exportModel(model, { out, force: true, signal: AbortSignal.abort() })).rejects.toThrow(/abort/);
    const failing = writeFolder(out, { kind: "model export", force: true }, () => Promise.reject(new Error("lost")));
    await expect(failing).rejects.toThrow("lost");
    expect(contentsOf(out)).toEqual(before);
  });
});

test("the models of a study outlast a forced study that is stopped, and go once it is whole", async () => {
  const out = copyOf("study");
  const old = contentsOf(out)[join("models", "cnn-2.safetensors")];
  const stop = new AbortController();
  const other = { out, force: true, seed: 2 };
  await expect(COMMANDS.study({ ...other, signal: stop.signal, onProgress: () => stop.abort() })).rejects.toThrow(
    /abort/,
  );
  expect(Object.values(contentsOf(out))).toContain(old);
  await COMMANDS.study(other);
  expect(readdirSync(join(out, "models"))).toEqual(["cnn-2.safetensors"]);
});

test.skipIf(!existsSync("/proc/self"))("a folder that cannot be made is refused", () =>
  expect(exportModel(model, { out: "/proc/alloyscope" })).rejects.toThrow(/alloyscope does not exist/),
);

const hasOtherDisk = existsSync("/dev/shm") && statSync("/dev/shm").dev !== statSync(folder).dev;
test.skipIf(!hasOtherDisk).each(["", "figures"])("a link to another disk at out/%s is written through", async (sub) => {
  const [other, out] = [mkdtempSync("/dev/shm/alloyscope-"), join(mkdtempSync(at("link-")), "out")];
  onTestFinished(() => rmSync(other, { recursive: true }));
  if (sub) mkdirSync(out);
  symlinkSync(other, join(out, sub));
  for (const name of ["old.svg", "new.svg"]) {
    await writeFolder(out, { kind: "study", force: true }, async (staging) => {
      mkdirSync(join(staging, "figures"));
      writeFileSync(join(staging, "figures", name), name);
    });
  }
  expect([readdirSync(join(out, "figures")), hiddenWork(other)]).toEqual([["new.svg"], []]);
});

describe("one writer at a time", () => {
  test.each([
    ["qualify", () => COMMANDS.qualify({ out: at("race") })],
    ["train", () => train(dataset, { recipe: "cnn-2", ...QUICK, out: at("race.safetensors") })],
  ])("of two runs of %s, one wins and the other changes nothing", async (_, run) => {
    const runs = await Promise.allSettled([run(), run()]);
    expect(runs.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
    expect(runs.find(({ reason }) => reason).reason.message).toMatch(/Another alloyscope is writing|already exists/);
    expect(readdirSync(at("race")).filter((name) => name.endsWith(".sqlite"))).toEqual(["record.sqlite"]);
  });

  test("a running job holds its folder, and the next clears away what a killed one left", async () => {
    const out = at("killed");
    const child = spawn(process.execPath, [cliPath, "simulate", "--layers=100", "--out", out]);
    onTestFinished(() => void child.kill("SIGKILL"));
    await vi.waitUntil(() => existsSync(out) && hiddenWork(out).length > 0, { timeout: 30_000, interval: 10 });
    await expect(COMMANDS.simulate({ out, force: true })).rejects.toThrow(/Another alloyscope is writing/);
    child.kill("SIGKILL");
    await once(child, "close");
    await COMMANDS.simulate({ out });
    expect(hiddenWork(out)).toEqual([]);
  });
});

test("report leaves a user's own layers.csv, and keeps an edited one beside the new", async () => {
  const out = copyOf("qualify");
  const [table, before] = [join(out, "layers.csv"), contentsOf(out)];
  await expect(report(out, { signal: AbortSignal.abort() })).rejects.toThrow(/abort/);
  await report(out);
  expect(contentsOf(out)).toEqual(before);
  const edited = `${readFileSync(table, "utf8")}a note\n`;
  writeFileSync(table, edited);
  await report(out);
  expect(Object.values(contentsOf(out))).toEqual(
    expect.arrayContaining([Buffer.from(edited).toString("base64"), before["layers.csv"]]),
  );
  writeFileSync(table, "layer,hardness\n1,200\n");
  await expect(report(out)).rejects.toThrow(/layers.csv was not written by alloyscope, so it stays/);
  expect(readFileSync(table, "utf8")).toContain("hardness");
});

test("one changed bit anywhere in a data set's samples is noticed", async () => {
  const out = copyOf("prepare");
  const bytes = readFileSync(join(out, "samples.npy"));
  bytes[Math.floor(bytes.length * 0.507)] ^= 1;
  writeFileSync(join(out, "samples.npy"), bytes);
  await expect(openDataset(out)).rejects.toThrow(/samples.npy has changed/);
});
