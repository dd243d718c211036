import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, it } from "vitest";
import { scratchFolder } from "../../../test/support/environment.js";
import { LASER } from "../../../test/support/plans.js";
import { buildOf, plateWindows, scanText } from "../../../test/support/synthetic-plate.js";
import { SyntheticMachine } from "../../../test/support/synthetic-windows.js";
import { range } from "../../base/lists.js";
import { PAPER_RIG } from "../../signal/rig.js";
import type { PlatePart } from "../../simulate/geometry.js";
import type { LayerSettings } from "../../simulate/layer-settings.js";
import type { Qualification } from "../../verdict/qualification.js";
import { setUpBuild } from "../set-up.js";
import { StreamLayers } from "../sources/stream-layers.js";

const folder = scratchFolder();
const machine = new SyntheticMachine(1, { window: 4, layer: 0.5, build: 0.5, unfamiliar: 0.005, wild: 0.005 });
const model = machine.statedModel();
beforeEach(() => machine.reseed(2));

const LAYERS = 12;
const PLATE: PlatePart[] = [
  { name: "block", shape: "block", size: 6, x: 0, y: 0, grade: 20 },
  { name: "pin", shape: "cylinder", size: 2.5, x: 10, y: 0, grade: 40 },
  { name: "disc", shape: "cylinder", size: 6, x: 20, y: 0, grade: 60, layers: [1, 9] },
];
const UNIFORM = PLATE.map((part) => ({ ...part, grade: 40 }));
const rig = { ...PAPER_RIG, position: { x: { channel: 3 }, y: { channel: 4 } } };

function file(name: string, text: string) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}
const plan = file("plan.csv", `part,from,to,composition\n,1,${LAYERS},60\nblock,1,${LAYERS},20\nPIN,1,${LAYERS},40`);
const uniform = file("uniform.csv", `from,to,composition\n1,${LAYERS},40`);
const scan = file("scan.cli", scanText(PLATE, LAYERS));
const parts = file("parts.csv", "part,x0,y0,x1,y1\nblock,-3,-3,3,3\npin,8,-2,12,2\ndisc,17,-3,23,3");
const WAYS = { scan: { scan }, "scan and positions": { scan, rig }, rectangles: { parts, rig } };

const open = async (options: object) =>
  buildOf(await setUpBuild(model, { plan, out: "-", tolerance: 10, meta: LASER, ...options }));

/** Each part's verdict, and its layers that do not pass. */
function told({ summary, parts: own = [] }: Qualification) {
  return own.map(({ part, layers }, index) => {
    const odd = layers.filter(({ verdict }) => verdict !== "pass" && verdict !== "skipped");
    const list = odd.map(({ layer, verdict, cause }) => (verdict === "fail" ? layer : `${layer}:${cause}`));
    return [part, summary.parts?.[index].verdict, ...list].join(" ");
  });
}

async function print(options: object, settingsOf: (layer: number) => Partial<LayerSettings> | null = () => ({})) {
  const { build, writer, add } = await open(options);
  for (const layer of range(LAYERS + 1).slice(1)) {
    const settings = settingsOf(layer);
    if (settings) add(layer, plateWindows(machine, { plate: PLATE, layer, positions: "rig" in options, ...settings }));
  }
  build.finish();
  return writer.read();
}

const wrongPin = (layer: number) => ({ patches: layer >= 5 && layer <= 8 ? [{ composition: 65, inPart: "pin" }] : [] });

describe.each(Object.entries(WAYS))("a plate whose parts come from %s", (_, options) => {
  it("fails one part in just its wrong layers, and passes the others", async () => {
    const build = await print(options, wrongPin);
    expect(told(build)).toEqual(["block pass", "pin fail 5 6 7 8", "disc pass"]);
    expect(build.summary.reason).toMatch(
      /^1 part fails: pin\. 4 layers fail: layers 5 to 8\. 2 parts pass: block and disc/,
    );
    expect(build.layers.map(({ verdict }) => verdict[0]).join("")).toBe("ppppffffpppp");
    expect(build.summary.parts?.map(({ plannedLayers }) => plannedLayers)).toEqual([12, 12, 9]);
  });

  it("says where a wrong stretch lies", async () => {
    const patches = [{ composition: 80, inPart: "block", part: [0, 0.25] as [number, number] }];
    const build = await print(options, (layer) => (layer === 1 ? { patches } : {}));
    expect(build.parts?.[0].layers[0].reason).toMatch(/\(x -3.0 to 3.0 mm, y -[23].\d to -1.\d mm\) read about/);
  });

  it("holds back only the part that lost a stretch, and all that lack a recording", async () => {
    const lost = [{ inPart: "disc", part: [0.3, 0.8] as [number, number] }];
    const build = await print(options, (layer) => (layer === 11 ? null : layer === 4 ? { lost } : {}));
    expect(told(build)).toEqual([
      "block inconclusive 11:missing",
      "pin inconclusive 11:missing",
      "disc inconclusive 4:incomplete",
    ]);
  });

  it.each([1, 6])("does not pass a part that is absent from layer %i", async (absent) => {
    const build = await print(options, (layer) => (layer === absent ? { lost: [{ inPart: "disc" }] } : {}));
    expect(told(build).find((line) => line.startsWith("disc"))).toMatch(
      new RegExp(`^disc inconclusive ${absent}:\\w+$`),
    );
  });

  it("raises a part's alarm while the layer is printed", async () => {
    const { build, add } = await open(options);
    const windowsOf = (layer: number, patches = []) =>
      plateWindows(machine, { plate: PLATE, layer, positions: "rig" in options, patches });
    add(1, windowsOf(1));
    const [watch, windows] = [build.judge.watch(2), windowsOf(2, [{ composition: 60, inPart: "block" }])];
    const alarms = windows.slice(0, 20).flatMap((window) => watch([window]));
    expect(alarms).toMatchObject([{ kind: "composition", part: "block", layer: 2 }]);
  });
});

describe("a scan path", () => {
  it("passes nothing of another plate, with or without positions", async () => {
    const other = file("other.cli", scanText([PLATE[0], { ...PLATE[1], size: 3 }, PLATE[2]], LAYERS));
    const moved = file(
      "moved.cli",
      scanText(
        PLATE.map((part) => ({ ...part, x: 20 - (part.x ?? 0) })),
        LAYERS,
      ),
    );
    for (const options of [{ scan: other }, { scan: other, rig }, { scan: moved, rig }]) {
      const { parts: own = [] } = await print(options, (layer) => (layer <= 3 ? {} : null));
      expect(new Set(own.flatMap(({ layers }) => layers.slice(0, 3).map(({ cause }) => cause)))).toEqual(
        new Set(["unmatched"]),
      );
    }
  });

  it("raises no alarm on a part that the wrong layer's vectors would suggest", async () => {
    const { build, add } = await open({ scan });
    add(1, plateWindows(machine, { plate: PLATE, layer: 1 }));
    const alarms = range(8).flatMap((step) =>
      build.judge.watch(2)(plateWindows(machine, { plate: PLATE, layer: 3 + step })),
    );
    expect(alarms).toEqual([]);
  });

  it("finds a misnumbered layer", async () => {
    const build = await print({ scan }, (layer) => ({ layer: layer === 3 ? 4 : layer }));
    expect(told(build)[0]).toBe("block inconclusive 3:unmatched");
    expect(build.summary.reason).toMatch(/1 layer does not match the scan path/);
    expect(build.layers[2].reason).toMatch(/those of layer 4 of the scan path/);
  });

  it("gives heights to a plan in mm, and says that twins' names rest on its order", async () => {
    const twins = UNIFORM.concat({ ...UNIFORM[1], name: "twin", y: 10 });
    const options = {
      scan: file("twins.cli", scanText(twins, LAYERS)),
      plan: file("mm.csv", "from (mm),to (mm),composition\n0,0.61,40"),
    };
    const { summary, layers } = await print(options, () => ({ plate: twins }));
    expect([summary.verdict, layers.at(-1)?.height]).toEqual(["pass", 0.6]);
    expect(summary.caveats.at(-1)).toMatchObject({ parts: ["pin", "twin"], message: expect.stringMatching(/order/) });
  });

  it("skips the layers that it leaves empty", async () => {
    const stacked = [
      { ...UNIFORM[0], layers: [1, 4] },
      { ...UNIFORM[0], layers: [7, LAYERS] },
    ] as PlatePart[];
    const options = { scan: file("gap.cli", scanText(stacked, LAYERS)), plan: uniform };
    const { summary } = await print(options, (layer) => (layer === 5 || layer === 6 ? null : { plate: stacked }));
    expect([summary.verdict, summary.parts?.[0].reason]).toEqual(["pass", "All 10 planned layers pass."]);
  });

  /** Each burst is a layer, or a share of one's windows. "break" loses the count. */
  it.each([
    ["a pause in mid-layer", [1, 2, [3, 0, 0.4], [3, 0.4, 1], 4], "1 2 3 4"],
    ["a lost stretch", [1, 2, [3, 0, 0.6], 4, 5], "1 2 3:incomplete 4 5"],
    ["lost layers", [1, 2, 6, 7, 8], "1 2 6 7 8"],
    ["a break", [1, [2, 0, 0.5], "break", [5, 0.5, 1], 6, 7, 8], "1 2:incomplete 3:uncertain-number 6 7 8"],
    ["a late start", [4, 5, 6], "4 5 6"],
    ["a stray pulse", [1, [1, 0, 0.005], 2, 3], "1 2 3"],
  ])("numbers a stream with %s", async (_, bursts, expected) => {
    const { build, writer } = await open({ scan });
    const stream = new StreamLayers(build, 1);
    const made = new Map<number, ReturnType<typeof plateWindows>>();
    for (const [index, burst] of bursts.entries()) {
      if (burst === "break") {
        stream.flush();
        stream.loseCount("the stream broke off");
        continue;
      }
      const [layer, from = 0, to = 1] = [burst].flat() as number[];
      const windows = made.get(layer) ?? plateWindows(machine, { plate: PLATE, layer });
      made.set(layer, windows);
      const tracks = windows[windows.length - 1].track + 1;
      const some = windows.filter(({ track }) => track >= from * tracks && track < to * tracks);
      stream.push(some.map((window) => ({ ...window, track: window.track + 1000 * index })));
      stream.push([{ kind: "pause", start: 0 }]);
    }
    stream.flush();
    build.finish(0);
    const layers = writer.read().layers.map(({ layer, cause }) => (cause === "on-plan" ? layer : `${layer}:${cause}`));
    expect([layers.join(" "), build.state.isLayerCertain]).toEqual([expected, true]);
  });
});

describe("positions", () => {
  it("judge laser time that lies in no rectangle, which may be any part's", async () => {
    const some = file("some.csv", "part,x0,y0,x1,y1\nblock,-3,-3,3,3\ndisc,17,-3,23,3");
    const build = await print({ parts: some, rig, plan: uniform }, (layer) => ({ plate: UNIFORM, ...wrongPin(layer) }));
    expect(told(build)).toEqual(["block inconclusive", "disc inconclusive", "(no part) fail 5 6 7 8"]);
  });

  it("follow islands up the layers, also over a restart", async () => {
    const setup = await setUpBuild(model, { plan: uniform, out: "-", tolerance: 10, meta: LASER, rig });
    let run = buildOf(setup);
    for (const layer of range(LAYERS + 1).slice(1)) {
      if (layer === 7) run = buildOf(setup, run.writer);
      const settings = { plate: UNIFORM, layer, positions: true, order: layer > 1 ? "shuffled" : "listed" } as const;
      run.add(layer, plateWindows(machine, { ...settings, ...wrongPin(layer) }));
    }
    run.build.finish();
    expect(told(run.writer.read())).toEqual(["1 pass", "2 fail 5 6 7 8", "3 pass"]);
  });

  it("that were not recorded leave the build one whole, and say so", async () => {
    const { summary } = await print({ rig, plan: uniform }, () => ({ plate: UNIFORM, positions: false }));
    expect([summary.verdict, summary.caveats.at(-1)?.message]).toEqual([
      "pass",
      expect.stringMatching(/not told apart/),
    ]);
  });

  it("take the struts of a lattice for one part", async () => {
    const plate = [UNIFORM[0], { name: "lattice", shape: "lattice", size: 5, x: 10, y: 0 }] as PlatePart[];
    const { parts: found = [] } = await print({ rig, plan: uniform }, () => ({ plate }));
    expect(found.map(({ part, layers }) => [part, layers.length])).toEqual([
      ["1", LAYERS],
      ["2", LAYERS],
    ]);
  });

  it("make one part of islands that join, so that a bad leg fails it", async () => {
    const arch = [
      ...UNIFORM.slice(0, 2).map((leg) => ({ ...leg, layers: [1, 9] })),
      { ...UNIFORM[0], size: 13, x: 4, layers: [10, 12] },
    ];
    const build = await print({ rig, plan: uniform }, (layer) => ({ plate: arch as PlatePart[], ...wrongPin(layer) }));
    expect(told(build)).toEqual(["1 fail 5 6 7 8"]);
  });
});

it.each([
  [{ parts }, /--parts needs the mirrors' positions/],
  [{ rig }, /rows for the parts block and PIN, but nothing says where/],
  [{ scan, plan: file("typo.csv", "part,from,to,composition\npinn,1,2,20") }, /no part "pinn". Did you mean "pin"/],
  [{ scan, layerHeight: "30 µm" }, /0.03 mm, but the scan path has layers of 0.05 mm/],
  [{ rig, parts: file("bad.csv", "part,x0,y0,x1,y1\na,0,0,2,2\nb,3,3,1,1") }, /rows 2 and 3: parts a and b overlap/],
  [{ scan, rig: { sensors: [{ name: "mic", channel: 1 }] } }, /has the sensors mic, but the model needs optical/],
])("refuses options that contradict each other (%#)", async (options, message) => {
  await expect(open(options)).rejects.toThrow(message);
});
