import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, it } from "vitest";
import { splitDataset } from "../src/dataset/split.js";
import { inspect, prepare, qualify, simulate, train, verify } from "../src/index.js";
import { PAPER_RIG } from "../src/signal/rig.js";
import { chromiumPath, sharedBrowser } from "./support/browser.js";
import { runCli } from "./support/cli.js";
import { codeBlocks, commandsIn } from "./support/docs.js";
import { monitoredBuild, ofKind, until } from "./support/monitored-build.js";
import { LASER } from "./support/plans.js";

const { model, freshPath, start } = monitoredBuild();
const at = (...names: string[]) => join(dirname(model), ...names);
const blockOf = (language: string) => codeBlocks(language).find(({ path }) => path === "docs/plates.md").code;
const [plan, scan] = [at("plate/plan.csv"), at("plate/scan.cli")];
const runs = [];

beforeAll(async () => {
  copyFileSync(model, at("cube.safetensors"));
  for (const line of commandsIn(blockOf("sh"))) runs.push(await runCli(at(), ...line.split(" ")));
});

it("runs the guide's commands, which find the pin and its height", async () => {
  expect(runs.map(({ code }) => code)).toEqual([0, 0, 3]);
  expect(runs[1].stdout).toMatch(/a scan path of 5 parts\n12 layers of 0.03 mm/);
  expect(
    [...runs[2].stdout.matchAll(/^(\w+) +(\d+) +([\d.]+) .* {2}fail {2}/gm)].map((row) => row.slice(1).join(" ")),
  ).toEqual(["pin 9 0.27", "pin 10 0.3"]);
  expect((await verify(at("plate.record"))).checks.at(-1)).toMatchObject({ result: "intact" });
});

it("writes the wrong points where the pin is", () => {
  const text = readFileSync(at("plate.record/points.vtk"), "utf8");
  const numbersAfter = (head: string) =>
    new RegExp(`${head}\\n([-\\d.\\s]+)`).exec(text)[1].trim().split(/\s+/).map(Number);
  const [points, verdicts] = [numbersAfter("POINTS \\d+ float"), numbersAfter("verdict 1 \\d+ int")];
  const [x0, y0, x1, y1] = /^pin,(.*)/m
    .exec(readFileSync(at("plate/parts.csv"), "utf8"))[1]
    .split(",")
    .map(Number);
  const wrong = verdicts.flatMap((verdict, point) => (verdict === 2 ? [points.slice(3 * point, 3 * point + 3)] : []));
  expect([points.length, new Set(wrong.map(([, , z]) => z))]).toEqual([3 * verdicts.length, new Set([0.27, 0.3])]);
  expect(wrong.filter(([x, y]) => x < x0 || x > x1 || y < y0 || y > y1)).toEqual([]);
});

it("tells mirrors from sensors, and takes other wiring and the guide's plan", async () => {
  const layer = at("plate/layer_0009.wav");
  expect((await inspect(layer)).rig).toMatch(/sensor2: .*\nposition: .*\n {2}x: \{ channel: 3.*\n {2}y: \{ channel: 4/);
  writeFileSync(at("rig.yaml"), blockOf("yaml").replace("-2.5", "0"));
  writeFileSync(at("mm.csv"), blockOf("csv"));
  const options = {
    plan: at("mm.csv"),
    parts: at("plate/parts.csv"),
    layerHeight: "2.5 mm",
    rig: at("rig.yaml"),
    meta: LASER,
  };
  const pinOf = async (more: object) => {
    const { parts } = await qualify(model, [layer], { ...options, out: freshPath(), ...more });
    return parts.find(({ part }) => part === "pin").layers.find((own) => own.layer === 9);
  };
  expect(await pinOf({})).toMatchObject({ height: 22.5, allowed: [52.5, 72.5], value: expect.closeTo(80, -1.3) });
  const sensors = { optical: { channel: 2 }, acoustic: { channel: 1 } };
  const rig = { sensors, position: { x: { channel: 3, scale: 10 }, y: { channel: 4, scale: 10 } } };
  expect((await pinOf({ rig })).cause).toMatch(/sensor-fault|unfamiliar/);
});

it("labels a calibration plate by part, and holds out whole parts if it can", async () => {
  const out = freshPath();
  await simulate({ out, plate: "calibration", grades: [20, 80], layers: 2 });
  const warnings = [];
  const prepared = (labels: string) => {
    const options = { plan: labels, scan: join(out, "scan.cli"), rig: { ...PAPER_RIG, window: 2000 } };
    return prepare(out, { ...options, out: freshPath(), onWarning: (message) => warnings.push(message) });
  };
  const dataset = await prepared(join(out, "plan.csv"));
  const labels = new Set(dataset.tracks.map(({ group, grade }) => `${group}: ${dataset.grades[grade].label}`));
  expect([...labels].sort()).toEqual(["part 20-a: 20", "part 20-b: 20", "part 80-a: 80", "part 80-b: 80"]);
  expect([splitDataset(dataset).method, warnings]).toEqual([expect.stringMatching(/^Whole parts/), []]);

  writeFileSync(at("lonely.csv"), "part,from,to,composition\n20-a,1,2,20\n20-b,1,2,20\n80-a,1,2,80");
  await prepared(at("lonely.csv"));
  expect(warnings).toEqual([expect.stringMatching(/^1 grade lies in one place only: 80/)]);
});

describe.skipIf(!chromiumPath)("the plate's views", () => {
  const open = sharedBrowser();

  it("lead from a part and a layer to its verdict in the report", async () => {
    const { page, shows, errors, requests } = await open(pathToFileURL(at("plate.record/report.html")).href);
    await shows("#plate-views", /pin: fail.*Layer 9, 0.27 mm up/s);
    await page.locator('.plate-above [data-part="cone"]').click();
    await page.locator("#plate-layer").fill("3");
    await shows("#plate-views", /Layer 4, 0.12 mm up/);
    expect([new URL(page.url()).hash, errors, requests]).toEqual(["#part=cone&layer=4", [], []]);
  });

  it("do so on the dashboard, whose alarms name the part", async () => {
    const running = await start(1, { plan, scan, replay: at("plate"), speed: 0, keepOpen: true });
    await until(() => expect(ofKind(running.events, "finish")).toHaveLength(1));
    const alarms = ofKind(running.events, "alarm").filter(({ part }) => part === "pin");
    expect(alarms.map(({ kind, layer }) => `${kind} ${layer}`)).toEqual(["composition 9", "composition 10"]);
    const { page, shows, errors } = await open(running.url);
    // The slider reaches only as far as the page has heard.
    await until(async () => expect(Number(await page.locator("#plate-layer").getAttribute("max"))).toBeGreaterThan(9));
    await page.locator("#plate-layer").fill("10");
    await shows("#detail", /Fail.*pin, 0.3 mm up/is);
    await shows("#plate-views", /Layer 10, 0.3 mm up/);
    await page.locator('.plate-above [data-part="block"]').click();
    await shows("#detail", /inconclusive.*block, 0.03 mm up/s);
    expect(errors).toEqual([]);
  });
});

it("prepares several builds of one plate, and holds out whole builds", async () => {
  const out = at("thrice");
  await simulate({ out, plate: "calibration", grades: [20, 80], layers: 1, builds: 3 });
  const builds = [1, 2, 3].map((build) => join(out, `build_${build}`));
  const options = { plan: join(out, "plan.csv"), scan: join(out, "scan.cli"), rig: "paper", out: at("thrice.dataset") };
  const dataset = await prepare(builds, options);
  expect([new Set(dataset.tracks.map(({ build }) => build)), dataset.setAside]).toEqual([new Set(builds), []]);
  expect((await train(dataset)).heldOut).toMatchObject({ split: "builds", accuracy: expect.closeTo(1, 1) });
});
