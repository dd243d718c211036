import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { simulate } from "../src/jobs/simulate.js";
import { NpyRows } from "../src/recording/npy.js";
import { openRecording } from "../src/recording/open.js";
import { PAPER_RIG } from "../src/signal/rig.js";
import { SignalPath } from "../src/signal/signal-path.js";
import { simulateLayer } from "../src/simulate/layer.js";
import { parseScenarios } from "../src/simulate/notation.js";
import { cliJson, runCli } from "./support/cli.js";
import { scratchFolder } from "./support/environment.js";

const folder = scratchFolder();
const lines = (...path: string[]) =>
  readFileSync(join(folder, ...path), "utf8")
    .trimEnd()
    .split("\n");
const small = ["--grades", "20,50", "--layers", "2", "--tracks", "4"];

test("a build's files hold the layers that the library makes, with a plan, a truth and a true manifest", async () => {
  const scenarios = ["--wrong", "80@2:0-25", "--fault", "acoustic-dead@4"];
  const result = await cliJson(folder, "simulate", "--out", "cube", ...small, ...scenarios);
  expect(result).toMatchObject({ layers: 4, files: [1, 2, 3, 4].map((layer) => `layer_000${layer}.wav`) });
  expect(lines("cube/plan.csv")).toEqual([
    "from,to,composition,tolerance,power (W),speed (mm/s)",
    "1,2,20,15,200,600",
    "3,3,transition,15,200,600",
    "4,4,50,15,200,600",
  ]);
  expect(lines("cube/manifest.csv")).toEqual([
    "file,label,value (wt % Cu),build,layer,power (W),speed (mm/s)",
    "layer_0001.wav,20,20,1,1,200,600",
    "layer_0004.wav,50,50,1,4,200,600",
  ]);
  expect(lines("cube/truth.csv").slice(2)).toEqual([
    "layer_0002.wav,1,2,20,80 and 20,35,,0,0,false",
    "layer_0003.wav,1,3,transition,35,35,,0,0,false",
    "layer_0004.wav,1,4,50,50,50,acoustic-dead,0,0,false",
  ]);

  const recording = await openRecording(join(folder, "cube/layer_0003.wav"));
  const sound: number[][] = [];
  for await (const [chunk] of recording.read([2])) sound.push([...chunk]);
  await recording.close();
  expect(recording).toMatchObject({ warnings: [], comment: "Simulated by alloyscope: seed 1, build 1" });
  expect(recording.channels.map(({ rate }) => rate)).toEqual([400_000, 400_000, 400_000]);
  expect(sound.flat()).toEqual([...simulateLayer({ composition: 35, layer: 3, tracks: 4 })[2]]);

  expect(await runCli(folder, "simulate", "--out", "cube", ...small)).toMatchObject({ code: 2 });
  const again = await runCli(folder, "simulate", "--out", "cube", ...small, "--force");
  expect(again.stderr).toContain("Next: alloyscope prepare");
});

test("several builds share one manifest, which prepare takes", async () => {
  await cliJson(folder, "simulate", "--out", "builds", ...small, "--build", "3", "--builds", "2");
  expect(lines("builds/manifest.csv").at(-1)).toBe("build_4/layer_0004.wav,50,50,4,4,200,600");
  const prepared = await cliJson(folder, "prepare", "builds/manifest.csv", "--rig", "paper", "--out", "builds.dataset");
  expect(prepared.classes).toEqual({ 20: 16, 50: 8 });
});

test("a plate has a plan by part, and its own scan file prints the same tracks", async () => {
  const parts = ["--part", "cube:block,size=2", "--part", "pin:cylinder,size=1,grade=80,x=9,y=4@2-3"];
  const build = ["--grades", "40", "--layers", "3", "--wrong", "60@3,part=pin"];
  await cliJson(folder, "simulate", "--out", "plate", ...parts, ...build, "--positions");
  expect(lines("plate/plan.csv")).toEqual([
    "from,to,composition,tolerance,part,power (W),speed (mm/s)",
    "1,3,40,20,,200,600",
    "2,3,80,20,pin,200,600",
  ]);
  expect(lines("plate/parts.csv")).toEqual(["part,x0,y0,x1,y1", "cube,-4.5,-1.5,-1.5,1.5", "pin,8,3,10,5"]);
  const recording = await openRecording(join(folder, "plate/layer_0002.wav"));
  await recording.close();
  expect(recording.channels).toHaveLength(5);

  await cliJson(folder, "simulate", "--out", "again", "--scan", "plate/scan.cli", "--part", "pin:grade=80", ...build);
  const [first, again] = ["plate", "again"].map((name) => lines(name, "tracks.csv").map((line) => line.split(",")));
  const named = (rows) => rows.map(([, layer, , , part, kind, , , composition]) => [layer, part, kind, composition]);
  expect(named(again)).toEqual(named(first));
  expect(named(first).at(-1)).toEqual(["3", "pin", "contour", "60"]);
  expect(Math.max(...first.slice(1).map((row, index) => Math.abs(row[3] - again[index + 1][3])))).toBeLessThan(3);
});

test("the files state the planned parameters, and only tracks.csv the real ones", async () => {
  const part = ["cube:block,size=1", "pin:cylinder,size=1,grade=80", "feet:support,size=1"];
  const laser = ["285:700,grade=80", "120:900@2", "150:300,kind=contour,part=pin"];
  const flags = { part, laser, grades: "40", layers: 3, offSpeed: ["1.1@3"], offPower: ["0.5@3"] };
  await simulate({ out: join(folder, "sets"), ...parseScenarios(flags) });
  expect(lines("sets/plan.csv").slice(1)).toEqual([
    ...["1,1,40,20,,200,600", "2,2,40,20,,120,900", "3,3,40,20,,200,600"],
    ...["1,1,80,20,pin,285,700", "2,2,80,20,pin,120,900", "3,3,80,20,pin,285,700"],
  ]);
  const setsIn = (name: string, layer: string) => {
    const rows = lines(name, "tracks.csv").map((line) => line.split(","));
    return [...new Set(rows.filter((row) => row[1] === layer).map((row) => `${row[4]} ${row.slice(-2)}`))];
  };
  const planned = ["cube 200,600", "pin 285,700", "pin 150,300", "feet 150,900"];
  expect(setsIn("sets", "1")).toEqual(planned);
  expect(setsIn("sets", "2")).toEqual(["cube 120,900", "pin 120,900", "pin 150,300", "feet 150,900"]);
  expect(setsIn("sets", "3")).toEqual(["cube 100,660", "pin 142.5,770", "pin 75,330", "feet 75,990"]);

  const reprint = { out: join(folder, "reprint"), scan: [join(folder, "sets/scan.cli")], grades: [40] };
  await simulate(reprint);
  expect(setsIn("reprint", "3")).toEqual(planned);
  expect(lines("reprint/plan.csv")[1]).toBe("1,3,40,10,200,600");
  expect(lines("reprint/manifest.csv")[1]).toBe("layer_0001.wav,40,40,1,1,,");
  await expect(simulate({ ...reprint, lasers: [{ power: 100, speed: 250 }] })).rejects.toThrow(/scan file gives/);
});

test("a continuous recording has a pause after each layer", async () => {
  const out = join(folder, "long");
  await simulate({ out, layout: "continuous", grades: [40], layers: 2, tracks: 1 });
  const recording = await openRecording(join(out, "build.wav"));
  const path = new SignalPath(PAPER_RIG);
  const kinds: string[] = [];
  for await (const chunk of recording.read([0, 1, 2])) for (const { kind } of path.push(chunk)) kinds.push(kind);
  await recording.close();
  expect(kinds).toEqual(["segment", "segment", "pause", "segment", "segment", "pause"]);
});

test("the paper's layout holds float64 windows in the paper's proportions, with the light in D2", async () => {
  const out = join(folder, "paper");
  await simulate({ out, layout: "paper", windows: 280 });
  const [light, classes] = ["D2_rawspace", "D1_classspace"].map((name) => new NpyRows(join(out, `${name}_5000.npy`)));
  const labels = [...classes.read(0, 280)];
  expect([1, 2, 3, 4, 5].map((label) => labels.filter((each) => each === label).length)).toEqual([54, 62, 55, 54, 55]);
  expect(light.header).toMatchObject({ type: "float64", shape: [280, 5000] });
  expect(light.read(0, 280).every((volts) => volts > 0.1)).toBe(true);
  light.close();
  classes.close();
});

test.each([
  [{ grades: "20,140" }, /copper is 140/],
  [{ grades: "20,brass" }, /"brass"[\s\S]*316L/],
  [{ layers: 1 }, /leaves none pure/],
  [{ tracks: 2.5 }, /whole number/],
  [{ wrong: ["60@26"] }, /first layer is 26.* 1 to 25/],
  [{ wrong: ["60@3:70-20"] }, /from 70 to 20 %/],
  [{ wrong: ["60@top"] }, /names no layers/],
  [{ fault: ["dead@3"] }, /does not know the fault "dead"/],
  [{ fault: ["optical-dead=2"] }, /takes no amount/],
  [{ sensor: ["bass=2"] }, /sensor change "bass"[\s\S]*optical-gain/],
  [{ sensor: ["tilt=20"] }, /from -6 to 6/],
  [{ process: "ebm" }, /paper and slope/],
  [{ part: ["a:sphere"] }, /shape of part a is sphere/],
  [{ part: ["a:block,sise=3"] }, /Did you mean "size"/],
  [{ part: ["a:block,size=300"] }, /Layer 1 would last/],
  [{ plate: "mixed", wrong: ["60@part=peg"] }, /no part "peg"[\s\S]*pin/],
  [{ laser: ["200"] }, /gives no power and speed/],
  [{ laser: ["0:600"] }, /power in W is 0/],
  [{ laser: ["200:600,kind=skin"] }, /"skin"[\s\S]*contour/],
  [{ laser: ["200:600,grade=50"] }, /"50", which is not planned/],
  [{ laser: ["200:600@26"] }, /first layer is 26/],
  [{ offSpeed: ["0"] }, /factor on the speed is 0/],
  [{ plate: "crossed" }, /Name each with --laser/],
  [{ late: ["50=1"] }, /No powder change leads to 50/],
  [{ late: ["60=5"] }, /no layer of 60/],
  [{ fouling: ["30"] }, /from 0 to 1/],
  [{ layout: "paper", fault: ["swapped"] }, /no use for faults/],
  [{ windows: 100 }, /no use for windows/],
  [{ layout: "continuous", layers: 100 }, /holds 4 GB/],
])("%j is refused, and nothing is written", async (flags, message) => {
  const out = join(folder, "refused");
  await expect(async () => simulate({ out, ...parseScenarios(flags) })).rejects.toMatchObject({
    name: "InputError",
    message: expect.stringMatching(message),
  });
  expect(existsSync(out)).toBe(false);
});

test("a stopped simulation leaves nothing", async () => {
  const out = join(folder, "stopped");
  const stop = new AbortController();
  const onProgress = ({ done }) => done === 2 && stop.abort();
  await expect(simulate({ out, tracks: 1, signal: stop.signal, onProgress })).rejects.toThrow(/abort/i);
  expect(existsSync(out)).toBe(false);
});
