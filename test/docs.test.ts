import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { prepare, qualify, simulate, train } from "../src/index.js";
import { cliPath } from "./support/cli.js";
import { codeBlocks, commandsIn, pages } from "./support/docs.js";
import { repository, scratchFolder } from "./support/environment.js";
import { tdmsFile } from "./support/tdms.js";

const scratch = scratchFolder();
const inputs = join(scratch, "inputs");
const input = (name) => join(inputs, name);

/** A later flag wins, so these shorten a command's work and keep its ports free ones on loopback. */
const ADDED_FLAGS = {
  simulate: "--tracks 2",
  train: "--epochs 1",
  study: "--epochs 1 --recipes cnn-4 --tree-rounds 2",
  monitor: "--port 0",
  fleet: "--port 0",
};

/** The same for the library. A monitor stops itself, as no build is coming. */
const QUICK_LIBRARY = `
import * as real from "${pathToFileURL(join(repository, "dist/index.js"))}";
export * from "${pathToFileURL(join(repository, "dist/index.js"))}";
export const train = (dataset, options) => real.train(dataset, { ...options, epochs: 1 });
export async function monitor(model, options) {
  const running = await real.monitor(model, { ...options, port: 0, listen: 0 });
  setTimeout(() => running.stop(), 100);
  return running;
}`;

/** Stands in for the plant's broker, and hangs up. */
const broker = createServer((socket) => socket.destroy());

async function makeInputs() {
  const small = { grades: [20, 100], layers: 6, tracks: 5 };
  await simulate({ ...small, out: input("cube") });
  await simulate({ ...small, build: 7, out: input("build-7") });
  await simulate({ layout: "paper", windows: 200, out: input("zenodo") });
  await prepare(input("cube/manifest.csv"), { rig: "paper", out: input("cube.dataset") });
  await prepare(input("build-7/manifest.csv"), { rig: "paper", out: input("second-cube.dataset") });
  const model = await train(input("cube.dataset"), { epochs: 1 });
  await qualify(model, input("build-7"), { plan: input("build-7/plan.csv"), out: input("build-7.record") });
  mkdirSync(input("cube.study/models"), { recursive: true });
  const out = input("cube.study/models/cnn-4.safetensors");
  await train(input("cube.dataset"), { recipe: "cnn-4", epochs: 1, trees: { rounds: 2 }, out });

  cpSync(input("build-7"), input("build-3"), { recursive: true });
  cpSync(input("build-7/plan.csv"), input("plan.csv"));
  writeFileSync(input("rig.yaml"), codeBlocks("yaml").find(({ path }) => path === "docs/your-data.md").code);
  writeFileSync(input("layer_0012.tdms"), tdmsFile());
}

/** A new folder with the inputs, but for those that the example writes. */
function folderFor(name, outputs) {
  const folder = join(scratch, name);
  mkdirSync(folder);
  for (const entry of readdirSync(inputs).filter((each) => !outputs.includes(each))) {
    symlinkSync(input(entry), join(folder, entry));
  }
  return folder;
}

/** Runs a command to its end, or a monitor until it is serving. */
async function run(cwd, words) {
  const child = spawn(process.execPath, [cliPath, ...words], { cwd, stdio: ["ignore", "ignore", "pipe"] });
  let stderr = "";
  child.stderr.on("data", (text) => {
    stderr += text;
    if (/(Dashboard|Fleet): /.test(stderr) && !child.killed) child.kill("SIGINT");
  });
  const [code] = await once(child, "close");
  return { code, stderr };
}

describe("the examples run", () => {
  beforeAll(async () => {
    await once(broker.listen(0, "127.0.0.1"), "listening");
    await makeInputs();
  });
  afterAll(() => broker.close());

  const lines = commandsIn(
    codeBlocks("sh")
      // The commands of these pages build on each other, so tests of the same names run them in turn.
      .filter(({ path }) => !/(sign-off|your-data|plates|bodies|lasers|walk-through)\.md/.test(path))
      .map(({ code }) => code)
      .join("\n"),
  );
  test.each(lines.map((line, index) => [line, index]))("alloyscope %s", async (line, index) => {
    const [command] = line.split(" ");
    const isPlate = /^simulate .*--(plate|part|scan) /.test(line);
    const words = `${line} ${isPlate ? "" : (ADDED_FLAGS[command] ?? "")}`
      .replace(/--listen \S+/, "--listen 0")
      .replace(/(--mqtt \w+:\/\/)\S+/, `$1127.0.0.1:${broker.address().port}`)
      .trim()
      .split(/ +/);
    const out = /--out (\S+)/.exec(line)?.[1];
    const folder = folderFor(`command-${index}`, [out]);
    mkdirSync(join(folder, "recordings"));
    const { code, stderr } = await run(folder, words);
    // A model of one epoch may give any verdict.
    const goodCodes = { qualify: [0, 3, 4], report: [0, 3, 4], monitor: [130], fleet: [130] }[command] ?? [0];
    expect(goodCodes, stderr).toContain(code);
    expect(stderr).toMatch({ monitor: /The same command resumes/, fleet: /Fleet: / }[command] ?? /\nNext: .+\n$/);
    if (out) expect(existsSync(join(folder, out))).toBe(true);
  });

  test.each(codeBlocks("ts").map((block, index) => ({ ...block, index })))(
    "TypeScript in $path",
    async ({ code, index }) => {
      const outputs = [...code.matchAll(/out: "([^"]+)"/g)].map((match) => match[1]);
      if (code.includes("train(")) outputs.push("cube.safetensors");
      const cwd = folderFor(`program-${index}`, outputs);
      writeFileSync(join(cwd, "quick.mjs"), QUICK_LIBRARY);
      writeFileSync(join(cwd, "example.mjs"), code.replace('"alloyscope"', '"./quick.mjs"'));
      const { stderr } = await promisify(execFile)(process.execPath, ["example.mjs"], { cwd });
      expect(stderr).toBe("");
      expect(outputs.filter((name) => !existsSync(join(cwd, name)))).toEqual([]);
    },
  );
});

test.each(pages)("the links of $path lead to files and headings", ({ path, text }) => {
  const anchorsOf = (file) =>
    [...readFileSync(file, "utf8").matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = [...text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].filter(([, target, anchor]) => {
    const file = target ? join(repository, dirname(path), target) : join(repository, path);
    return !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test.each(readdirSync(join(repository, "src/cli/commands")))("the help of %s has examples that parse", async (file) => {
  const [command] = Object.values(await import(join(repository, "src/cli/commands", file)));
  let help = "";
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  command.exitOverride().action(() => {});
  const examples = commandsIn(help).map((line) => line.match(/"[^"]*"|\S+/g));
  expect(examples.length).toBeGreaterThan(0);
  for (const [name, ...words] of examples) {
    expect(name).toBe(command.name());
    command.parse(words, { from: "user" });
  }
});
