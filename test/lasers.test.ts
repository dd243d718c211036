import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { adapt, certificate, evaluate, inspect, monitor, prepare, qualify, simulate, train } from "../src/index.js";
import { readRecord } from "../src/record/reader.js";
import { findProgram, scratchFolder } from "./support/environment.js";
import { followGuide } from "./support/guide.js";

const folder = scratchFolder();
const at = (...names) => join(folder, ...names);
let builds = 20;

async function printed(settings: object) {
  const out = at(`build-${++builds}`);
  await simulate({
    out,
    build: builds,
    grades: [50],
    layers: 3,
    remelt: 0,
    lasers: [{ power: 285, speed: 700 }],
    ...settings,
  });
  return out;
}
const judged = (model: string, build: string, options = {}) =>
  qualify(at(model), build, { plan: join(build, "plan.csv"), out: at(`record-${++builds}`), ...options });
const causesOf = ({ layers }) => layers.map(({ cause }) => cause);
const blockersOf = ({ caveats }) => caveats.flatMap(({ kind, blocksPass }) => (blocksPass ? kind : []));
const rewrite = (path: string, change: (text: string) => string) =>
  writeFileSync(path, change(readFileSync(path, "utf8")));
const withoutParameters = (table: string) => table.replace(/(,[^,\n]*){2}$/gm, "");

describe.skipIf(!findProgram("sh"))("the models of the guide", () => {
  const [REFERENCE, CROSSED] = ["reference.safetensors", "crossed.safetensors"];
  const block = { plate: [{ name: "block", shape: "block", size: 8, hatch: 0.2, contours: 0 }] };
  let guide: ReturnType<typeof followGuide>;
  beforeAll(() => {
    guide = followGuide("docs/lasers.md", folder);
  });

  test("are made by its commands, which print what it shows", () => {
    expect(guide).toEqual({ exits: ["qualify exited with 4", "qualify exited with 3"], unprinted: [] });
  });

  test("a reference claims no reading and no detection limit, and releases nothing by itself", async () => {
    const { layers, summary } = readRecord(at("next.record/record.sqlite"));
    expect(layers.flatMap(({ layer, cause }) => (cause === "matches-reference" ? [] : [layer, cause]))).toEqual([
      9,
      "departs",
    ]);
    expect(layers.flatMap(({ value }) => value ?? [])).toEqual([]);
    expect(summary.detectionLimit ?? null).toBeNull();
    const good = await judged(REFERENCE, await printed({}));
    expect([good.verdict, good.counts.pass, blockersOf(good)]).toEqual([
      "inconclusive",
      3,
      ["reference-only", "single-build"],
    ]);
    await expect(evaluate(at(REFERENCE), at("good.dataset"))).rejects.toThrow(/knows only the grade 50/);
  });

  test.skipIf(!findProgram("pdftotext"))(
    "a certificate says first whether it measured, and in which unit",
    async () => {
      const firstPage = async (record: string) => {
        const out = at(`${record}.pdf`);
        await certificate(at(record), { out });
        return execFileSync("pdftotext", ["-l", "1", out, "-"], { encoding: "utf8" });
      };
      const [compared, measured] = [await firstPage("next.record"), await firstPage("measured.record")];
      expect(compared).toMatch(/Certificate of comparison with a reference.*No composition was measured/s);
      expect(measured).toMatch(/Certificate of composition.*The calibration gave no unit/s);
      expect(measured).not.toContain("No composition was measured");
    },
  );

  test("a plate's map shows where it is like its reference, and no composition", async () => {
    const build = await printed(block);
    const { files } = await judged(REFERENCE, build, { scan: join(build, "scan.cli") });
    const { patches } = readRecord(files.record).plateMap;
    expect(new Set(patches.flatMap(({ strokes }) => strokes.filter((_, cell) => cell % 5 === 4)))).toEqual(
      new Set([true]),
    );
    expect(readFileSync(files.report, "utf8")).toContain("as reference");
  });

  test("a wrong first layer is found once others have come", async () => {
    const result = await judged(REFERENCE, await printed({ layers: 6, wrong: [{ composition: 30, layers: [1, 1] }] }));
    expect(causesOf(result)).toEqual(["departs", ...Array(5).fill("matches-reference")]);
  });

  test("a monitor alarms at a departure, tells it from a caveat, and resumes as if unbroken", async () => {
    const run = async (out: string) => {
      const running = await monitor(at(REFERENCE), {
        plan: at("next/plan.csv"),
        out,
        replay: at("next"),
        speed: 0,
        port: 0,
      });
      const calm = new Map();
      running.onEvent(({ event, layer }) => {
        if (event === "layer") calm.set(layer, running.status().isCaveatOnly);
        if (event === "layer" && layer === 8 && !running.isResumed) cpSync(out, at("killed"), { recursive: true });
      });
      await running.result;
      const { layers, events } = readRecord(join(out, "record.sqlite"));
      const alarms = events.flatMap(({ alarm }) => (alarm ? `${alarm.layer} ${alarm.kind}` : []));
      return { calm, causes: causesOf({ layers }), alarms };
    };
    const { calm, ...unbroken } = await run(at("unbroken"));
    expect([unbroken.alarms, calm.get(5), calm.get(12)]).toEqual([["9 composition"], true, false]);
    expect(await run(at("killed"))).toMatchObject(unbroken);
  });

  test("another powder at the reference's parameters is not known", async () => {
    const result = await judged(REFERENCE, await printed({ grades: [70] }), { tolerance: 10 });
    expect(causesOf(result)).toEqual(Array(3).fill("unknown-parameters"));
  });

  test("a layer at parameters that calibration never saw neither passes nor fails", async () => {
    const lasers = [
      { power: 285, speed: 700 },
      { power: 120, speed: 900, layers: [2, 2] },
      { power: 286, speed: 697, layers: [3, 3] },
    ];
    const result = await judged(CROSSED, await printed({ lasers }));
    expect(causesOf(result)).toEqual(["on-plan", "unknown-parameters", "on-plan"]);
    expect(result.layers[1]).toMatchObject({ verdict: "inconclusive", value: null });
  });

  test("the scan file outranks the plan, and a speed that is not kept is found", async () => {
    const lasers = [
      { power: 285, speed: 700 },
      { power: 60, speed: 700, layers: [1, 1] },
    ];
    const build = await printed({
      ...block,
      lasers,
      wrong: [{ composition: 38, layers: [3, 3] }],
      offSpeed: [{ amount: 1.1, layers: [3, 3] }],
    });
    rewrite(join(build, "plan.csv"), (text) => text.replaceAll(",60,700", ",285,700"));
    const result = await judged(CROSSED, build, { scan: join(build, "scan.cli") });
    expect(causesOf(result).map((cause) => cause === "unknown-parameters")).toEqual([true, false, true]);
    expect(result.layers[2].reason).toMatch(/7[67]\d mm\/s/);
  });

  test("a scan file of several lasers is named as such", async () => {
    const build = await printed(block);
    let laser = 0;
    rewrite(join(build, "scan.cli"), (text) =>
      text.replace(/^\$\$HATCHES/gm, () => `$$LASER/${1 + (laser++ % 2)}\n$$HATCHES`),
    );
    expect(causesOf(await judged(CROSSED, build, { scan: join(build, "scan.cli") }))).toEqual(
      Array(3).fill("several-lasers"),
    );
  });

  test("a build must state its parameters, in the plan or as meta", async () => {
    const build = await printed({});
    rewrite(join(build, "plan.csv"), withoutParameters);
    await expect(judged(CROSSED, build)).rejects.toThrow(/nothing states the laser's power and speed in layers 1 to 3/);
    expect((await judged(CROSSED, build, { meta: { Power: "0.285 kW", speed: "700 mm/s" } })).verdict).toBe("pass");
  });

  test("says so where the plan outranks what was typed", async () => {
    const warnings = [];
    const options = { meta: { power: "400" }, onWarning: (message) => warnings.push(message) };
    const { layers } = await judged(CROSSED, await printed({}), options);
    expect(layers[0].parameterSets).toEqual([{ power: 285, speed: 700 }]);
    expect(warnings.join()).toMatch(/--meta is not used, since the plan or the scan file states 285 W/);
  });

  test("adapting a reference on wrong powder releases nothing", async () => {
    const known = await printed({ layers: 4, wrong: [{ composition: 58 }] });
    await adapt(at(REFERENCE), known, { plan: join(known, "plan.csv"), out: at("adapted") });
    expect(blockersOf(await judged("adapted", await printed({ wrong: [{ composition: 58 }] })))).toContain("adapted");
  });
});

describe("with a set for each grade", () => {
  const lasers = [
    { power: 200, speed: 800, grade: 0 },
    { power: 285, speed: 700, grade: 50 },
  ];
  let [cubes, build] = ["", ""];
  beforeAll(async () => {
    cubes = await printed({ builds: 2, grades: [0, 50], tracks: 30, lasers });
    builds += 2;
    build = await printed({ layers: 6, wrong: [{ composition: 80, layers: [4, 4] }] });
  });
  const trained = async (name: string, onWarning?) =>
    train(await prepare(cubes, { rig: "paper", out: at(`${name}.dataset`) }), { out: at(name), onWarning });

  test("each is a reference, and a wrong layer departs", async () => {
    await trained("stated");
    expect((await inspect(at("stated"))).parameterSets).toEqual([
      { power: 200, speed: 800, grades: ["0"] },
      { power: 285, speed: 700, grades: ["50"] },
    ]);
    const result = await judged("stated", build);
    expect([causesOf(result).indexOf("departs"), result.counts.pass, blockersOf(result)]).toEqual([
      3,
      5,
      ["reference-only"],
    ]);
  });

  test("the uncertainty of the grades is added to every interval", async () => {
    const coupons = await printed({ builds: 2, grades: [30, 70], tracks: 20 });
    builds += 2;
    const halfWidth = async (name: string) => {
      await train(await prepare(coupons, { rig: "paper", out: at(`${name}.dataset`) }), { out: at(name) });
      const [low, high] = (await judged(name, build)).layers[0].interval;
      return (high - low) / 2;
    };
    const exact = await halfWidth("exact");
    rewrite(join(coupons, "manifest.csv"), (text) =>
      text.replace(/(?<=.)$/gm, ",20").replace(",20\n", ",uncertainty\n"),
    );
    expect(await halfWidth("uncertain")).toBeCloseTo(Math.hypot(exact, 20), -0.5);
  });

  test("a model that was not told so passes no build", async () => {
    rewrite(join(cubes, "manifest.csv"), withoutParameters);
    const warnings = [];
    await trained("unstated", (message) => warnings.push(message));
    expect(warnings.join()).toMatch(/--meta power=/);
    expect(blockersOf(await judged("unstated", build))).toContain("parameters-unstated");
  });
});
