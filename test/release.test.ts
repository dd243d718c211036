// The ways in which a bad part could be released, or a bad certificate trusted, each through the CLI.
import { execFileSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { hashFile } from "../src/base/file-hash.js";
import { simulate } from "../src/jobs/simulate.js";
import { readRecord } from "../src/record/reader.js";
import { cliPath, runCli } from "./support/cli.js";
import { findProgram, repository } from "./support/environment.js";
import { monitoredBuild } from "./support/monitored-build.js";
import { planText } from "./support/plans.js";

const { model, freshPath, start } = monitoredBuild();
const original = freshPath();
const PLATE = [
  { name: "cube", shape: "block", size: 8, hatch: 0.4, contours: 0 },
  { name: "pin", shape: "cylinder", size: 7, hatch: 0.4, contours: 0 },
];
const SIGNING = "--by QA --reason why";

/** A copy of a plate of four layers with its record, in which the pin's second layer fails. */
function desk() {
  const cwd = freshPath();
  cpSync(original, cwd, { recursive: true });
  const at = (name: string) => join(cwd, name);
  const run = (line: string) => runCli(cwd, ...line.split(" "));
  const qualify = (flags = "--plan plan.csv --scan plate/scan.cli") =>
    run(`qualify model plate --out new --json --force ${flags}`);
  const change = (name: string, from: string | RegExp, to: string) => {
    const text = readFileSync(at(name), "latin1");
    expect(text.replace(from, to) === text).toBe(false);
    writeFileSync(at(name), text.replace(from, to), "latin1");
  };
  return { cwd, at, run, qualify, change };
}

const dispositions = ({ stdout }) =>
  JSON.parse(stdout)
    .parts.slice(0, 2)
    .map(({ disposition }) => disposition)
    .join();

beforeAll(async () => {
  const wrong = [{ composition: 80, layers: [2, 2], inPart: "pin" }];
  await simulate({ out: join(original, "plate"), build: 2, grades: [20], layers: 4, plate: PLATE, wrong });
  const { privateKey, publicKey } = generateKeyPairSync("ed25519");
  const files = {
    "plan.csv": planText("1,4,20,30"),
    "ct.txt": "clean",
    "key.pem": privateKey.export({ type: "pkcs8", format: "pem" }),
    "public.pem": publicKey.export({ type: "spki", format: "pem" }),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(original, name), text);
  cpSync(model, join(original, "model"));
  const run = (line: string) => runCli(original, ...line.split(" "));
  expect(dispositions(await run("qualify model plate --plan plan.csv --scan plate/scan.cli --out record --json"))).toBe(
    "released,open",
  );
  await run("certificate record --part cube --key key.pem --out cube.pdf");
});

describe("what belongs to no part", () => {
  const lastLayer = /\$\$LAYER\/(?![\s\S]*\$\$LAYER\/)[\s\S]*/;

  test("a scan file that is cut off is refused", async () => {
    const { qualify, change } = desk();
    change("plate/scan.cli", lastLayer, "");
    expect(await qualify()).toMatchObject({ code: 2, stderr: expect.stringContaining("scan.cli is cut off") });
  });

  test("laser time above a whole scan file holds back the parts that reach its top, until it is accepted", async () => {
    const { at, run, qualify, change } = desk();
    change("plate/scan.cli", lastLayer, "$$$$GEOMETRYEND\n");
    writeFileSync(at("plan.csv"), planText("1,3,20,30"));
    const { stdout } = await qualify();
    const reason = expect.stringMatching(/layer 4 belongs to no part/);
    expect(JSON.parse(stdout).parts[0]).toMatchObject({ verdict: "inconclusive", disposition: "open", reason });
    expect(dispositions(await run(`review new --part cube --layers 4 --accept ${SIGNING} --json`))).toBe(
      "released,open",
    );
  });

  test.each([
    ["1,2,20,30", /leaves out layers 3 and 4 of the scan path/],
    ["1,8,20,30", /goes on to layer 8, but the scan path ends at layer 4/],
  ])("the plan %s releases nothing until a person accepts it", async (row, message) => {
    const { at, run, qualify } = desk();
    writeFileSync(at("plan.csv"), planText(row));
    for (const layer of row.startsWith("1,2") ? [3, 4] : []) rmSync(at(`plate/layer_000${layer}.wav`));
    const result = await qualify();
    expect([dispositions(result), result.stderr]).toEqual(["open,open", expect.stringMatching(message)]);
    expect(dispositions(await run(`review new --caveat plate --accept ${SIGNING} --json`))).toBe("released,open");
  });
});

test.each(["watch", "replay"])("a monitor with --%s is not resumed on another build's files", async (source) => {
  const [first, other, out] = [freshPath(), freshPath(), freshPath()];
  await simulate({ out: other, build: 4, grades: [80], layers: 2, tracks: 14 });
  await simulate({ out: first, build: 3, grades: [20], layers: 2, tracks: 14 });
  const plan = `${freshPath()}.csv`;
  writeFileSync(plan, planText("1,4,20,30"));
  const running = await start(4, { plan, out, watch: first, settle: 0.05 });
  await running.verdicts(2);
  await running.stop();
  renameSync(first, freshPath());
  renameSync(other, first);
  const { code, stderr } = await runCli(
    first,
    "monitor",
    model,
    "--plan",
    plan,
    "--out",
    out,
    `--${source}`,
    first,
    "--port=0",
  );
  expect([code, stderr]).toEqual([2, expect.stringMatching(/layer_0001.wav is not the recording that the record/)]);
});

test("a monitor that is resumed on an empty folder passes no build", async () => {
  const [folder, out, plan] = [freshPath(), freshPath(), `${freshPath()}.csv`];
  await simulate({ out: folder, build: 3, grades: [20], layers: 2, tracks: 14 });
  writeFileSync(plan, planText("1,4,20,30"));
  const running = await start(4, { plan, out, watch: folder, settle: 0.05 });
  await running.verdicts(2);
  await running.stop();
  rmSync(folder, { recursive: true });
  mkdirSync(folder);
  const resumed = await start(4, { plan, out, watch: folder, settle: 0.05 });
  await resumed.stop();
  expect(readRecord(join(out, "record.sqlite")).summary.reason).toContain("may be another build's");
});

describe("bad news", () => {
  test("a measurement just above the top is the top layer's, and rows beyond it are counted", async () => {
    const { at, run } = desk();
    writeFileSync(at("eds.csv"), "height (mm),value\n0.13,75\n5,20\n");
    const result = await run("review record --part cube --measured eds.csv --by Lab --json");
    expect([dispositions(result), JSON.parse(result.stdout).measured.leftOut]).toEqual(["open,open", 1]);
  });

  test("a rejection is lifted only by naming its part, and with evidence", async () => {
    const { at, run, qualify } = desk();
    await run(`review record --part cube --layers 2 --reject ${SIGNING}`);
    const accept = (flags: string) =>
      run(`review record --layers 2 --accept --evidence ct.txt ${SIGNING} --json${flags}`);
    expect(await accept("")).toMatchObject({ code: 2, stderr: expect.stringContaining("only by naming its part") });
    expect(dispositions(await accept(" --part pin"))).toBe("rejected,released");
    expect(dispositions(await accept(" --part cube"))).toBe("released,released");

    writeFileSync(at("plan.csv"), planText("1,8,20,30"));
    await qualify();
    await run(`review new --caveat plate --reject ${SIGNING}`);
    const { code, stderr } = await run(`review new --caveat plate --accept ${SIGNING}`);
    expect([code, stderr]).toEqual([2, expect.stringContaining("needs evidence")]);
  });

  test("a measurement outside the tolerance opens a passed or an accepted layer again", async () => {
    const { at, run } = desk();
    const accept = (flags: string) => run(`review record --layers 2 --accept ${SIGNING} --json ${flags}`);
    expect(dispositions(await accept("--evidence ct.txt"))).toBe("released,released");
    writeFileSync(at("eds.csv"), "part,layer,value,uncertainty\ncube,2,75,1.5\npin,2,75,\n");
    const measured = await run("review record --measured eds.csv --by Lab --json");
    expect([dispositions(measured), JSON.parse(measured.stdout).measured.uncertainty]).toEqual(["open,open", 1.5]);
    expect((await accept("--part cube")).code).toBe(2);
    expect(dispositions(await accept("--part cube --evidence ct.txt"))).toBe("released,open");
  });

  test("a rejection outlives --force, however often", async () => {
    const { run } = desk();
    await run(`review record --part cube --layers 3 --reject ${SIGNING}`);
    for (const _ of [1, 2]) {
      const again = await run("qualify model plate --plan plan.csv --scan plate/scan.cli --out record --json --force");
      expect(again.stderr).toContain("QA rejected layer 3 of part cube");
      const caveat = expect.objectContaining({ kind: "earlier-rejection" });
      expect(JSON.parse(again.stdout).parts[0]).toMatchObject({
        verdict: "pass",
        disposition: "open",
        caveats: expect.arrayContaining([caveat]),
      });
    }
    const unnamed = await run(`review record --caveat earlier-rejection --accept --evidence ct.txt ${SIGNING}`);
    expect(unnamed.stderr).toContain("only by naming its part");
    const accept = `review record --part cube --caveat earlier-rejection --accept ${SIGNING} --json`;
    expect((await run(accept)).code).toBe(2);
    expect(dispositions(await run(`${accept} --evidence ct.txt`))).toBe("released,open");
  });
});

describe("verify", () => {
  const KEYED = "verify cube.pdf --public-key public.pem";

  test("speaks of the certificate's own part, and says when its record has superseded it", async () => {
    const { run } = desk();
    await run(`review record --part pin --layers 2 --reject ${SIGNING}`);
    expect(await run(KEYED)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("INTACT.\nPart cube is released"),
    });
    await run(`review record --part cube --layers 1 --reject ${SIGNING}`);
    expect(await run(KEYED)).toMatchObject({
      code: 3,
      stdout: expect.stringMatching(/SUPERSEDED.*\nPart cube is rejected/),
    });
    expect((await run("verify record")).code).toBe(0);
  });

  test("calls a certificate superseded once its recordings were judged again", async () => {
    const { at, run } = desk();
    writeFileSync(at("plan.csv"), planText("1,4,80,10"));
    await run("qualify model plate --plan plan.csv --scan plate/scan.cli --out record --force");
    expect(await run(KEYED)).toMatchObject({ code: 3, stdout: expect.stringContaining("Part cube is open") });
    const aside = readdirSync(at("record")).find((name) => /^record\..+\.sqlite$/.test(name));
    expect((await run(`certificate record/${aside} --part cube --out old.pdf`)).stderr).toContain("were judged again");
  });

  test("follows a record that was moved, and checks the evidence of a concession", async () => {
    const { at, run } = desk();
    await run(`review record --part pin --layers 2 --accept --evidence ct.txt ${SIGNING}`);
    await run("certificate record --part pin --out pin.pdf");
    renameSync(at("record"), at("filed"));
    const verify = () => run("verify pin.pdf --record filed");
    expect(await verify()).toMatchObject({ code: 0, stdout: expect.stringContaining("released by concession") });
    writeFileSync(at(`filed/evidence/${readdirSync(at("filed/evidence"))[0]}`), "other");
    expect((await verify()).code).toBe(2);
  });

  test("checks a PDF that came alone", async () => {
    const { at, run, change } = desk();
    for (const name of ["record", "cube.pdf.sig", "cube.pdf.sha256"]) rmSync(at(name), { recursive: true });
    expect(await run(KEYED)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/Only the record can show a withdrawal.*Part cube is released/s),
    });
    const pdf = readFileSync(at("cube.pdf"));
    for (const [from, to] of [
      ["part cube", "part cone"],
      [/%alloyscope-seal .*\n/, ""],
      [/(%alloyscope-seal \S+) \S+/, "$1"],
      [/$/, "\n%more"],
    ]) {
      writeFileSync(at("cube.pdf"), pdf);
      change("cube.pdf", from, to);
      expect((await run("verify cube.pdf")).code).toBe(2);
    }
  });

  test("does not pass a changed PDF whose signature was deleted, or a report that names another release", async () => {
    const [forged, renamed] = [desk(), desk()];
    forged.change("cube.pdf", "part cube", "part cone");
    rmSync(forged.at("cube.pdf.sig"));
    forged.change("cube.pdf.sha256", /# key .*\n\w{64}/, await hashFile(forged.at("cube.pdf")));
    expect((await forged.run("verify record --public-key public.pem")).code).toBe(2);
    rmSync(forged.at("cube.pdf.sha256"));
    expect((await forged.run("verify record")).code).toBe(2);
    renamed.change("record/report.html", 'generator" content="alloyscope ', "$&9");
    expect(await renamed.run("verify record")).toMatchObject({
      code: 4,
      stdout: expect.stringContaining("COULD NOT BE CHECKED"),
    });
  });

  test("checks a certificate of 0.2.1 by the files beside it, and cannot without them", async () => {
    const cwd = freshPath();
    for (const name of ["certificate", "build.record"])
      cpSync(join(repository, "test/fixtures/version-2", name), join(cwd, name), { recursive: true });
    const verify = () => runCli(join(cwd, "certificate"), "verify", "part.pdf", "--public-key", "public.pem");
    expect(await verify()).toMatchObject({ code: 0, stdout: expect.stringContaining("INTACT.\nPart a is ") });
    for (const ending of [".sig", ".sha256"]) rmSync(join(cwd, `certificate/part.pdf${ending}`));
    expect((await verify()).code).toBe(4);
  });
});

/** Runs the CLI on a disk where this function of `fs` fails for some paths, and gives its message. */
function failing(cwd: string, call: string, code: string, condition: string, line: string) {
  const preload = `${freshPath()}.mjs`;
  writeFileSync(
    preload,
    `import fs from "node:fs"; import { syncBuiltinESMExports } from "node:module";
    const real = fs.${call}; let calls = 0;
    fs.${call} = (...words) => { if (${condition}) throw Object.assign(new Error("no"), { code: "${code}", syscall: "write", path: words[0], dest: words[1] }); return real(...words); };
    syncBuiltinESMExports();`,
  );
  try {
    execFileSync(process.execPath, ["--import", pathToFileURL(preload).href, cliPath, ...line.split(" ")], {
      cwd,
      stdio: "pipe",
    });
  } catch ({ status, stderr }) {
    return `${status} ${stderr}`;
  }
}

const contentsOf = (cwd: string) =>
  readdirSync(cwd, { recursive: true, withFileTypes: true }).flatMap((entry) =>
    entry.isFile() && !/\.(wav|lock)$/.test(entry.name)
      ? [entry.name, readFileSync(join(entry.parentPath, entry.name), "base64")]
      : [],
  );

test.each([
  [
    "a full disk",
    "writeFileSync",
    "ENOSPC",
    "words[1].length === 64",
    "certificate record --part cube --key key.pem --out cube.pdf --force",
  ],
  [
    "a table that is open",
    "renameSync",
    "EPERM",
    "words.some((path) => /record.layers.csv$/.test(path))",
    "qualify model plate --plan plan.csv --scan plate/scan.cli --out record --force",
  ],
])("with %s, --force leaves all as it was", (_, call, code, condition, line) => {
  const { cwd } = desk();
  const before = contentsOf(cwd);
  expect(failing(cwd, call, code, condition, line)).toMatch(/^2 .*(cube.pdf|layers.csv)/s);
  expect(contentsOf(cwd)).toEqual(before);
});

test.each([
  ["composition,tolerance\n1,4,20 at%,30", /row 2, gives composition in at %, but the model has wt % Cu/],
  ["composition,tolerance\n1,4,20,45 vol%", /gives tolerance in vol %/],
  ["composition,tolerance,unit\n1,4,20,30,at%", /gives composition in at %/],
  ["composition,tolerance (% rel)\n1,4,20,30", /which is relative/],
  ["composition,tolerance\n1,4,20,+12", /only its upper side/],
])("the plan %j is refused by name", async (text, message) => {
  const { at, qualify } = desk();
  writeFileSync(at("plan.csv"), `from,to,${text}`);
  expect(await qualify()).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});

test.skipIf(!findProgram("pdftotext"))(
  "a certificate says what is missing, its rule, and what its interval leaves out",
  async () => {
    const { at, cwd, run } = desk();
    mkdirSync(at("some"));
    for (const layer of [1, 2]) renameSync(at(`plate/layer_000${layer}.wav`), at(`some/layer_000${layer}.wav`));
    writeFileSync(at("plan.csv"), planText("1,1,skip,", "2,4,20,30"));
    await run("monitor model --replay some --speed 0 --port 0 --plan plan.csv --scan plate/scan.cli --out live");
    await run("certificate live --part pin --out pin.pdf");
    const [text, facts] = [
      ["pdftotext", "pin.pdf", "-"],
      ["pdfinfo", "pin.pdf"],
    ].map(([program, ...words]) => execFileSync(program, words, { cwd, encoding: "utf8" }).replace(/\s+/g, " "));
    for (const words of [
      "2 have no usable recording: layers 3 and 4",
      /raised [1-9] alarms? and was restarted 0 times/,
      "The plan skips layer 1 of pin",
      "ILAC-G8",
      "No uncertainty was given",
    ])
      expect(text).toMatch(words);
    expect(facts).toContain("Tagged: yes");
    expect(readFileSync(at("pin.pdf"), "latin1")).toContain("<pdfaid:part>2<");
  },
);
