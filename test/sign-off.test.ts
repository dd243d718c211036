import { execFileSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { chmodSync, cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { hashFile } from "../src/base/file-hash.js";
import { certificate, report, review, verify } from "../src/jobs/checked.js";
import { openToAppend } from "../src/record/folder.js";
import { cliPath, runCli } from "./support/cli.js";
import { codeBlocks } from "./support/docs.js";
import { findProgram, repository, scratchFolder } from "./support/environment.js";
import { madeUpRecord, setRecordAside } from "./support/made-up-record.js";
import { withoutTriggers } from "./support/sqlite.js";

const scratch = scratchFolder();
const fresh = (name = "build.record") => join(mkdtempSync(join(scratch, "case-")), name);
const record = (story = {}, extras = {}) => madeUpRecord(fresh(), { height: 10, tracks: 5, ...story }, extras);
const fileOf = (name: string, text: string) => {
  const path = fresh(name);
  writeFileSync(path, text);
  return path;
};
const edit = (path: string, from: string | RegExp, to: string) => {
  const text = readFileSync(path, "latin1");
  expect(text.replace(from, to) === text).toBe(false);
  writeFileSync(path, text.replace(from, to), "latin1");
};
const keyPair = () => {
  const { privateKey, publicKey } = generateKeyPairSync("ed25519");
  const [key, pem] = [
    privateKey.export({ type: "pkcs8", format: "pem" }),
    publicKey.export({ type: "spki", format: "pem" }),
  ];
  return { key: fileOf("key.pem", key as string), publicKey: fileOf("public.pem", pem as string) };
};
const ACCEPT = { accept: true, by: "QA 1", reason: "The CT scan is clean" };
const REJECT = { reject: true, by: "QA 2", reason: "A crack" };
const said = ({ checks }, result: string) =>
  checks.flatMap((check) => (check.result === result ? check.message : [])).join("\n");

describe("review", () => {
  test("releases a build once every layer and blocking caveat is accepted, and changes no verdict", async () => {
    const folder = await record({ wrong: [4], deaf: [7] }, { blocked: true });
    const evidence = fileOf("ct scan.txt", "clean");
    await expect(review(folder, { ...ACCEPT, layers: "1-10" })).rejects.toThrow(/was rejected needs evidence: 4\./);
    const steps = [{ layers: [7] }, { layers: "4", evidence }, { caveat: "other-process" }];
    const results = [];
    for (const step of steps) results.push(await review(folder, { ...ACCEPT, ...step }));
    expect(results.map(({ verdict, disposition }) => `${verdict} ${disposition}`)).toEqual([
      "fail open",
      "fail open",
      "fail released",
    ]);
    expect(results[2].layers.flatMap(({ disposition }) => disposition ?? [])).toEqual(["concession", "accepted"]);
    expect(readFileSync(join(folder, "layers.csv"), "utf8")).toMatch(/^4,.*,fail,.*,wt % Cu,concession,QA 1,,,,,,$/m);

    expect((await review(folder, { ...REJECT, layers: "2" })).disposition).toBe("rejected");
    await expect(review(folder, { ...ACCEPT, layers: "2" })).rejects.toThrow(/needs evidence/);
    expect((await review(folder, { ...ACCEPT, layers: "2", evidence })).disposition).toBe("released");
    expect(said(await verify(folder), "changed")).toBe("");
  });

  test("never releases an unfinished record", async () => {
    const folder = await record({ recorded: 8, deaf: [3] });
    expect((await review(folder, { ...ACCEPT, layers: "3, 9 to 10" })).disposition).toBe("open");
  });

  test("decides on one part of a plate, and leaves the others", async () => {
    const folder = await record({ deaf: [3] }, { parts: ["pin", "block", "cone"] });
    const dispositions = ({ parts, disposition }) => [...parts.map((part) => part.disposition), disposition].join();
    await expect(review(folder, { ...ACCEPT, layers: 3, part: "block" })).rejects.toThrow(/nothing to accept/);
    expect(dispositions(await review(folder, { ...REJECT, layers: 3, part: "Cone" }))).toBe(
      "open,released,rejected,rejected",
    );
    expect(dispositions(await review(folder, { ...ACCEPT, layers: 3, part: "pin" }))).toBe(
      "released,released,rejected,rejected",
    );
    expect((await certificate(folder, { out: fresh("pin.pdf"), part: "pin" })).disposition).toBe("released");
  });

  test("refuses a slip, and leaves the record as it was", async () => {
    const folder = await record({ deaf: [3] });
    const before = readFileSync(join(folder, "record.sqlite"));
    const slips: [object, RegExp][] = [
      [{ layers: "3-11" }, /has no layer 11/],
      [{ layers: "5-3" }, /rising ranges/],
      [{ layers: "1,003" }, /rising ranges/],
      [{ layers: "3", by: " " }, /needs --by/],
      [{ layers: "3", reject: true }, /either --accept or --reject/],
      [{ layers: "3", part: "pin" }, /does not tell parts apart/],
      [{ layers: "3", evidence: fileOf("empty.pdf", "") }, /is empty/],
      [{ caveat: "simulated" }, /No caveat "simulated" blocks/],
    ];
    for (const [slip, message] of slips) await expect(review(folder, { ...ACCEPT, ...slip })).rejects.toThrow(message);
    expect(readFileSync(join(folder, "record.sqlite")).equals(before)).toBe(true);
  });

  test("sets measurements beside the readings, by height or layer", async () => {
    const folder = await record();
    const { layers } = await report(folder);
    const rows = [
      ["25 µm", layers[0].value - 1],
      [250, layers[4].value - 2],
      [460, layers[9].value - 15],
      [900, 50],
    ];
    const text = `EDS line\nHeight (µm);Value (wt % Cu)\n${rows.map((row) => row.join(";").replaceAll(".", ",")).join("\n")}`;
    const warnings = [];
    const { measured } = await review(folder, {
      measured: fileOf("eds.csv", text),
      by: "Lab 1",
      onWarning: (one) => warnings.push(one),
    });
    expect(measured).toMatchObject({
      points: 3,
      bias: expect.closeTo(6),
      coverage: expect.closeTo(2 / 3),
      contradictions: [{ layer: 10 }],
    });
    expect(warnings).toEqual([expect.stringMatching(/left out 1 row/)]);
    expect(readFileSync(join(folder, "report.html"), "utf8")).toMatch(
      /Open, not released.*>Finished part<.*finished part measures/s,
    );
    await expect(
      review(folder, { measured: fileOf("at.csv", "layer,value (at %)\n1,20"), by: "Lab 1" }),
    ).rejects.toThrow(/at %/);
  });
});

describe("verify", () => {
  const [keys, otherKeys] = [keyPair(), keyPair()];
  let original: string;
  let firstDigest: string;
  beforeAll(async () => {
    const folder = await record({ wrong: [4] });
    original = join(folder, "..");
    firstDigest = (await report(folder)).digest;
    await review(folder, { ...ACCEPT, layers: 4, evidence: fileOf("ct.txt", "clean") });
    await certificate(folder, { out: join(original, "build.pdf"), key: keys.key });
  });
  const copy = () => {
    const place = fresh("copy");
    cpSync(original, place, { recursive: true });
    return { folder: join(place, "build.record"), pdf: join(place, "build.pdf") };
  };

  test("finds an honest copy intact, read-only too, and says what was added since a digest", async () => {
    const { folder, pdf } = copy();
    const files = readdirSync(folder);
    chmodSync(folder, 0o555);
    const result = await verify(folder, { digest: firstDigest.slice(0, 16).toUpperCase(), publicKey: keys.publicKey });
    const pages = await report(folder, { out: fresh("pages") });
    chmodSync(folder, 0o755);
    expect(result).toMatchObject({ intact: true, verdict: "fail", disposition: "released" });
    expect(said(result, "not-checked")).toBe("");
    expect(said(result, "intact")).toContain("Added since: 1 review. QA 1 accepted layer 4.");
    expect(readdirSync(folder)).toEqual(files);
    expect(readFileSync(pages.files.report).equals(readFileSync(join(folder, "report.html")))).toBe(true);
    expect(said(await verify(pdf, { publicKey: keys.publicKey }), "intact")).toMatch(
      /the one given.*\n.*entries 1 to 13/,
    );
  });

  const forgeries: [string, (files: ReturnType<typeof copy>) => unknown, RegExp][] = [
    [
      "a page",
      ({ folder }) => edit(join(folder, "report.html"), "</svg>Fail", "</svg>Pass"),
      /report.html is not what.*Pass/,
    ],
    [
      "a page that claims another release",
      ({ folder }) => edit(join(folder, "report.html"), /(generator" content=")(.*?<\/svg>)Fail/s, "$1x$2Pass"),
      /report.html does not show the record's verdict/,
    ],
    ["a table", ({ folder }) => edit(join(folder, "layers.csv"), ",fail,", ",pass,"), /layer 4, verdict is "pass"/],
    ["a table's last row", ({ folder }) => edit(join(folder, "layers.csv"), /\n10,.*/, ""), /It has 9 layers/],
    [
      "a view",
      ({ folder }) =>
        withoutTriggers(join(folder, "record.sqlite")).exec(
          "DROP VIEW layers; CREATE TABLE layers AS SELECT 4 AS layer, 'pass' AS verdict",
        ),
      /the view "layers"/,
    ],
    [
      "evidence",
      ({ folder }) => edit(join(folder, "evidence", readdirSync(join(folder, "evidence"))[0]), "clean", "other"),
      /ct.txt is not the file/,
    ],
    ["a PDF", ({ pdf }) => edit(pdf, /%PDF-1.\d/, "%PDF-2.0"), /build.pdf was changed after/],
    ["a statement", ({ pdf }) => edit(`${pdf}.sha256`, "build.pdf", "other.pdf"), /signature does not fit/],
    [
      "a whole new chain",
      async ({ folder }) => {
        rmSync(folder, { recursive: true });
        await madeUpRecord(folder, { height: 10 });
      },
      /No certificate of .* is signed by the key/,
    ],
  ];
  test.each(forgeries)("names %s that was forged", async (_, forge, message) => {
    const files = copy();
    await forge(files);
    const result = await verify(files.folder, { publicKey: keys.publicKey });
    expect([result.intact, said(result, "changed")]).toEqual([false, expect.stringMatching(message)]);
  });

  test("exits with 2 for a wrong key or digest, and with 0 for a failed build that is intact", async () => {
    const runs = [["--public-key", otherKeys.publicKey], ["--digest", "0".repeat(16)], []];
    const codes = [];
    for (const [index, flags] of runs.entries())
      codes.push((await runCli(original, "verify", index === 0 ? "build.pdf" : "build.record", ...flags)).code);
    expect(codes).toEqual([2, 2, 0]);
  });

  test("does not call an outdated page, or one of another release, forged", async () => {
    const { folder } = copy();
    await review(folder, { ...REJECT, layers: 1 });
    for (const name of ["report.html", "layers.csv"]) cpSync(join(original, "build.record", name), join(folder, name));
    const result = await verify(folder);
    expect([result.outcome, said(result, "not-checked").match(/out of date/g)?.length]).toEqual(["unchecked", 2]);
    edit(join(folder, "report.html"), 'generator" content="alloyscope ', "$&9");
    expect(said(await verify(folder), "not-checked")).toContain("another release");
  });

  test("checks kept signals, also once they are set aside", async () => {
    const folder = await record({ recorded: 3 });
    mkdirSync(join(folder, "signals"));
    writeFileSync(join(folder, "signals/layer_0001.npy"), "samples");
    const sha256 = await hashFile(join(folder, "signals/layer_0001.npy"));
    const { writer } = openToAppend(folder);
    writer.add("signals", { layer: 1, file: "signals/layer_0001.npy", sha256, bytes: 7, start: 0 });
    writer.close();
    const aside = setRecordAside(folder);
    expect(said(await verify(aside), "intact")).toContain("has 1 file with the SHA-256");
    edit(aside.replace(/sqlite$/, "signals/layer_0001.npy"), "samples", "others");
    expect(said(await verify(aside), "changed")).toContain("layer_0001.npy is not the file");
  });

  test("checks a record that was set aside, and one of version 1, whose digest outlives a review", async () => {
    const { folder, pdf } = copy();
    const aside = setRecordAside(folder);
    expect((await report(aside)).files.report).toMatch(/record\.\w+\.report\.html$/);
    for (const source of [aside, pdf])
      expect(said(await verify(source, { publicKey: keys.publicKey }), "changed")).toBe("");

    const old = fresh();
    cpSync(join(repository, "test/fixtures/version-1/build.record"), old, { recursive: true });
    const { digest } = await verify(old);
    await review(old, { ...REJECT, layers: 1 });
    expect(await verify(old, { digest })).toMatchObject({ intact: true, disposition: "rejected" });
  });
});

test.skipIf(!findProgram("openssl") || !findProgram("sha256sum"))(
  "the guide's commands run, and print what it says",
  async () => {
    const cwd = join(await record({ height: 20, deaf: [12] }), "..");
    writeFileSync(join(cwd, "eds.csv"), "height (mm),value\n0.6,61\n");
    const blocks = (language) =>
      codeBlocks(language).flatMap(({ path, code }) => (path === "docs/sign-off.md" ? code : []));
    const script = `alloyscope() { "${process.execPath}" "${cliPath}" "$@"; }\n${blocks("sh").join("")}`.replaceAll(
      "build-7.record",
      "build.record",
    );
    const output = execFileSync("sh", ["-ec", script], { cwd, encoding: "utf8", stdio: "pipe" });
    for (const text of [...blocks(""), "\nINTACT.\n", "Signature Verified Successfully", "build-7.pdf: OK"])
      expect(output).toContain(text);
  },
);

describe("a certificate", () => {
  test.skipIf(!findProgram("pdftotext"))("has part, digest and page on every page, and every exception", async () => {
    const wrong = Array.from({ length: 150 }, (_, index) => 4 * index + 3);
    const folder = await record({ height: 600, wrong }, { meta: { Part: "Kühlkörper Ж-7", "Powder Lot": "Партия 5" } });
    await review(folder, { ...ACCEPT, by: "Prüfer 1", layers: "1-600", evidence: fileOf("ct.txt", "clean") });
    const out = fresh("long.pdf");
    const { digest } = await certificate(folder, { out });
    const pages = execFileSync("pdftotext", [out, "-"], { encoding: "utf8" }).split("\f").slice(0, -1);
    expect(pages.length).toBeGreaterThan(1);
    for (const [index, page] of pages.entries())
      for (const mark of ["Kühlkörper Ж-7", digest, `Page ${index + 1} of ${pages.length}`])
        expect(page).toContain(mark);
    const words = pages.join(" ").split(/[\s,]+/);
    expect(wrong.filter((layer) => !words.includes(String(layer)))).toEqual([]);
    expect(words.join(" ")).toMatch(/Released by concession.*Партия 5.*wt % Cu.*Prüfer 1.*Signature/);
  });

  test("refuses a name that its font cannot print, and a file that is not its own", async () => {
    const out = fresh("part.pdf");
    await expect(certificate(await record({}, { meta: { part: "銅 7" } }), { out })).rejects.toThrow(
      /cannot print "銅".*\n.*--font/,
    );
    writeFileSync(out, "%PDF-1.4 a drawing");
    await expect(certificate(await record(), { out, force: true })).rejects.toThrow(/so it stays/);
  });
});
