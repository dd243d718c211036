import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { qualify, review, simulate, verify } from "../src/index.js";
import { readRecord } from "../src/record/reader.js";
import { parseScenarios } from "../src/simulate/notation.js";
import { runCli } from "./support/cli.js";
import { codeBlocks, commandsIn } from "./support/docs.js";
import { monitoredBuild, ofKind, until } from "./support/monitored-build.js";

const { model, freshPath, start } = monitoredBuild();
const at = (...names: string[]) => join(dirname(model), ...names);
const blocksOf = (language: string) =>
  codeBlocks(language)
    .flatMap(({ path, code }) => (path === "docs/bodies.md" ? code : []))
    .join("");
const plan = at("guide.csv");
const runs = [];

async function printed(name: string, crossing: number, more = {}) {
  const part = [`joint:block,size=8,hatch=0.2,grade=20,beside=80,crossing=${crossing}`];
  await simulate({ ...parseScenarios({ part, ...more }), layers: 6, build: 3, positions: true, out: at(name) });
}

const byScan = (name: string) => ({ scan: at(name, "scan.cli") });
const byPositions = (name: string) => ({ parts: at(name, "parts.csv"), rig: at(name, "rig.yaml") });

async function judged(name: string, options: object) {
  const out = freshPath();
  const { parts } = await qualify(model, at(name), { plan, out, ...options });
  expect(parts).toHaveLength(1);
  return { ...parts[0], out };
}

const heldIn = ({ bodies }) =>
  bodies.flatMap(({ body, layers }) =>
    layers.filter(({ verdict }) => verdict !== "pass").map(({ layer }) => `${body} ${layer}`),
  );

beforeAll(async () => {
  copyFileSync(model, at("cube.safetensors"));
  writeFileSync(plan, blocksOf("csv"));
  for (const line of commandsIn(blocksOf("sh"))) runs.push(await runCli(at(), ...line.split(" ")));
  await printed("cut", 0);
});

it("runs the guide's commands, which certify a good part and find an interface 1 mm off", () => {
  expect(runs.map(({ code }) => code)).toEqual([0, 0, 0, 0, expect.toBeOneOf([3, 4])]);
  expect(runs[2].stdout).toContain('Part joint is released; its verdict is "pass".');
  const [{ interfaces, caveats }] = readRecord(at("shifted.record/record.sqlite")).summary.parts;
  expect(Math.abs(interfaces[0].offset - 1)).toBeLessThan(0.2);
  expect(caveats).toContainEqual(expect.objectContaining({ kind: "interface", blocksPass: true }));
});

it.each([
  ["cut", "scan path", "cut", byScan],
  ["cut", "positions", "cut", byPositions],
  ["crossing", "scan path", "joint", byScan],
  ["crossing", "positions", "joint", byPositions],
])("releases a good part of %s vectors as one, by its %s", async (_vectors, _source, name, located) => {
  const part = await judged(name, located(name));
  expect(part).toMatchObject({ part: "joint", verdict: "pass", disposition: "released", counts: { pass: 6 } });
  expect(part.bodies).toMatchObject([
    { body: "joint-left", planned: 20, mean: expect.closeTo(20, -1) },
    { body: "joint-right", planned: 80, mean: expect.closeTo(80, -1) },
  ]);
  expect(Math.abs(part.interfaces[0].offset)).toBeLessThan(0.15);
  expect((await verify(part.out)).outcome).toBe("intact");
});

it("cuts a scan path of one label by rectangles", async () => {
  const scan = at("one-label.cli");
  const text = readFileSync(at("cut/scan.cli"), "utf8");
  writeFileSync(
    scan,
    text
      .replace(/\$\$LABEL\/2.*\n/, "")
      .replace("joint-left", "joint")
      .replace(/(HATCHES|POLYLINE)\/2,/g, "$1/1,"),
  );
  const part = await judged("cut", { scan, parts: at("cut/parts.csv") });
  expect([part.verdict, part.bodies.map(({ body }) => body)]).toEqual(["pass", ["joint-left", "joint-right"]]);
});

it("refuses a plan that leaves out what touches a body", async () => {
  const half = at("half.csv");
  const rows = "part,body,from,to,composition,tolerance,power,speed\njoint,joint-left,1,6,20,30,200,600\n";
  writeFileSync(half, `${rows}joint,,1,6,80,30,200,600`);
  await expect(judged("cut", { ...byScan("cut"), plan: half })).rejects.toThrow(
    /half.csv does not name joint-right, which touches joint-left, a body of joint/,
  );
  writeFileSync(half, `${rows}joint-right,,1,6,80,30,200,600`);
  const { parts } = await qualify(model, at("cut"), { ...byScan("cut"), plan: half, out: freshPath() });
  expect(parts.map(({ part }) => part).sort()).toEqual(["joint", "joint-right"]);
});

it("holds back the whole part for one body, and for an interface that is off in one layer", async () => {
  await printed("bad", 1, { wrong: ["80@2,part=joint-left"], misplace: ["-1@5"] });
  const part = await judged("bad", byScan("bad"));
  expect(part).toMatchObject({ verdict: "fail", disposition: "open" });
  expect(heldIn(part)).toEqual(["joint-left 2", "joint-left 5"]);
});

it("names the body that an interface has moved towards, and what each body is allowed", async () => {
  await printed("leftward", 1, { misplace: ["-1"] });
  const { interfaces, out } = await judged("leftward", byScan("leftward"));
  const [{ offset, interval, message }] = interfaces;
  expect(offset).toBeCloseTo(-1, 0);
  expect(message).toContain(
    `lies ${-offset} mm (95 % interval ${-interval[1]} to ${-interval[0]}) from its planned place, towards joint-left.`,
  );
  expect(readFileSync(join(out, "report.html"), "utf8")).toMatch(/Allowed.*?-10 to 50.*?50 to 110/s);
});

it("allows an offset within a strip that was asked for", async () => {
  const part = await judged("shifted", { ...byScan("shifted"), interfaceWidth: 2.6 });
  expect(part).toMatchObject({ verdict: "pass", interfaces: [{ width: 2.6 }] });
});

it("compares a measurement with its own body", async () => {
  const { out } = await judged("cut", byScan("cut"));
  const measure = (text: string) => {
    writeFileSync(at("eds.csv"), text);
    return review(out, { measured: at("eds.csv"), by: "Lab" });
  };
  await expect(measure("layer,part,value\n2,joint,80")).rejects.toThrow(/has the bodies joint-left and joint-right/);
  expect(await measure("layer,part,body,value\n2,joint,joint-right,80")).toMatchObject({ disposition: "released" });
  expect(await measure("layer,part,body,value\n2,joint,joint-left,80")).toMatchObject({ disposition: "open" });
});

it("gives a monitor that is stopped and resumed the verdicts and the interface of one run", async () => {
  const [watch, out] = [freshPath(), freshPath()];
  mkdirSync(watch);
  for (const layers of [
    [1, 2, 3],
    [4, 5, 6],
  ]) {
    for (const name of layers.map((layer) => `layer_000${layer}.wav`))
      copyFileSync(at("shifted", name), join(watch, name));
    const running = await start(6, { plan, ...byScan("shifted"), watch, out });
    await until(() => expect(ofKind(running.events, layers[0] === 1 ? "layer" : "finish").length).toBeGreaterThan(0));
    await running.stop();
  }
  const [resumed, unbroken] = [out, at("shifted.record")].map((folder) => readRecord(join(folder, "record.sqlite")));
  const shown = ({ summary, layers }) => [
    summary.parts[0].interfaces,
    layers.map(({ layer, body, verdict, value }) => `${layer} ${body} ${verdict} ${value}`).sort(),
  ];
  expect(shown(resumed)).toEqual(shown(unbroken));
});
