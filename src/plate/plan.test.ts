import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { scratchFolder } from "../../test/support/environment.js";
import { allowanceOf, type Plan, planRowOf } from "./plan.js";
import { outlineOf, planOfPart } from "./plate-plan.js";
import { type PlanOptions, readPlan } from "./read-plan.js";

const path = join(scratchFolder(), "plan.csv");
const grades = [20, 40, 60].map((value) => ({ label: `Cu ${value}`, value }));
const words = ["healthy", "broken"].map((label) => ({ label, value: null }));

function read(rows: string, options: PlanOptions = { grades }) {
  writeFileSync(path, `from,to,composition,tolerance\n${rows}`);
  return readPlan(path, options).common;
}

describe("readPlan", () => {
  it("takes labels, numbers, transitions and skips in any order and spelling", () => {
    const plan = read("8,9,50,5\n1,2,SKIP,\n3,5,cu20,±10\n6,7,Transition,\n10,10,60.0,10");
    expect(plan.map(({ composition, value, tolerance }) => [composition, value, tolerance])).toEqual([
      ["skip", null, null],
      ["Cu 20", 20, 10],
      ["transition", null, null],
      ["50", 50, 5],
      ["Cu 60", 60, 10],
    ]);
    expect([0, 1, 5, 6, 10, 11].map((layer) => planRowOf(plan, layer)?.row)).toEqual([
      undefined,
      3,
      4,
      5,
      6,
      undefined,
    ]);
  });

  it("fills in a tolerance, and lets the tighter hold where both are given", () => {
    const tolerances = (rows: string) => read(rows, { grades, tolerance: 8 }).map(({ tolerance }) => tolerance);
    expect(tolerances("1,2,20,12\n3,4,40,")).toEqual([12, 8]);
    expect(tolerances("1,2,20,12\n3,4,40,5")).toEqual([8, 5]);
    expect(tolerances("1,2,20,12\n3,3,transition,12\n4,4,transition,\n5,6,40,5")).toEqual([8, 8, null, 5]);
  });

  it("needs no tolerance without numbers, and neither that nor known grades without a model", () => {
    expect(read("1,2,Healthy,", { grades: words })[0].composition).toBe("healthy");
    const plan = read("1,1,Steel A,\n2,2,steela,\n3,3,20.0,", {});
    expect(plan.map(({ composition }) => composition)).toEqual(["Steel A", "Steel A", "20"]);
  });

  it.each([
    ["1,5,20,5\n5,9,40,5", /rows 2 and 3 overlap: both cover layer 5/],
    ["1,5,20,5\n8,9,40,5", /rows 2 and 3 leave a gap: no row covers layers 6 to 7/],
    ["5,1,20,5", /row 2: the layers run backwards/],
    ["1,5,20,5\n6,9,40,", /row 3: there is no tolerance/],
    ["1,5,20,0", /row 2: the tolerance is 0/],
    ["1,5,Inconel,5", /row 2: the model does not know the composition "Inconel"/],
    ["1,5,20,5\n6,6,transiton,\n7,9,40,5", /Did you mean "transition"/],
    ["1,5,20,5\n6,6,transition,", /row 3: a transition needs a composition directly below and above/],
    ["1,5,skip,", /gives no layer a composition/],
    ["1,999999999,20,5", /past the highest/],
  ])("refuses %j", (rows, message) => {
    expect(() => read(rows)).toThrow(message);
  });

  it("refuses a number that is one grade's label and another's value", () => {
    const numbered = [
      { label: "1", value: 0.5 },
      { label: "2", value: 1 },
    ];
    expect(() => read("1,5,1,0.1", { grades: numbered })).toThrow(/Write 0.5 for the first, or 2 for the second/);
  });
});

describe("a plate's plan", () => {
  const heightOf = (layer: number) => layer * 0.05;
  const plate = (text: string, options: PlanOptions = { heightOf }) => {
    writeFileSync(path, text);
    return readPlan(path, { grades, ...options });
  };
  const bands = (plan: Plan, layers: number[]) => layers.map((layer) => allowanceOf(plan, layer)?.allowed?.join(" "));

  it.each(["from (mm),to [MM]", "From_mm,To_mm", "from in mm,to in mm", "from,to,composition,tolerance\nmm,mm,,\n#"])(
    "gives a layer to the row that holds its middle, under %j",
    (header) => {
      const columns = header.includes("\n") ? header : `${header},composition,tolerance`;
      const text = `${columns}\n0,1,20,5\n1,2.03,40,5\n2.03,3,60,5`;
      expect(plate(text).common.map(({ from, to }) => `${from}-${to}`)).toEqual(["1-20", "21-41", "42-60"]);
      expect(() => plate(text, {})).toThrow(/gives heights.*\n.*--layer-height/);
    },
  );

  it("follows ramps and uneven tolerances, also into a transition", () => {
    const { common } = plate(
      "from,to,composition,To_Composition,tolerance\n1,5,20,40,+5/-10\n6,6,transition,,\n7,9,60,,-2 / +8",
    );
    expect(bands(common, [1, 3, 5, 6, 7])).toEqual(["10 25", "20 35", "30 45", "38 65", "58 68"]);
    expect(allowanceOf(common, 3)?.wanted).toBe("30 +5/-10");
  });

  it("takes a ramp in mm at each layer's middle, however thick the layers", () => {
    const thickening = (layer: number) => (layer <= 2 ? layer : 2 * layer - 2);
    const { common } = plate("from (mm),to (mm),composition,to composition,tolerance\n0,8,20,60,1", {
      heightOf: thickening,
    });
    expect([1, 2, 3, 4, 5].map((layer) => allowanceOf(common, layer)?.ends[0].value)).toEqual([22.5, 27.5, 35, 45, 55]);
  });

  it("lays a part's rows over those for all others", () => {
    const plan = plate(
      "part,from,to,composition,to composition,tolerance\n,1,9,20,60,5\nPin,3,4,60,,5\npin,7,7,skip,,",
    );
    expect(bands(planOfPart(plan, "Pin"), [2, 3, 5, 7, 9])).toEqual(["20 30", "55 65", "35 45", undefined, "55 65"]);
    expect(planOfPart(plan, "block")).toEqual(plan.common);
    expect(outlineOf(plan).map(({ to, composition }) => `${to} ${composition}`)).toEqual([
      "2 Cu 20 to Cu 60",
      "4 by part",
      "6 Cu 20 to Cu 60",
      "7 by part",
      "9 Cu 20 to Cu 60",
    ]);
  });

  it.each([
    ["from (mm),to,composition\n0,1,20", /from and to must be in the same unit/],
    ["from (s),to (s),composition\n0,1,20", /"s", which is neither layers nor a length/],
    ["part,from,to,composition\na,1,2,20\na,4,5,20", /no row covers layer 3 of part a/],
    ["part,from,to,composition\na,1,2,20\nb,1,2,40\nA,2,5,20", /rows 2 and 4 overlap/],
    ["from,to,composition,to composition\n1,2,skip,20", /a ramp needs a number at each end/],
    ["from,to,composition,tolerance\n1,2,20,+5/+10", /one like 10 or \+5\/-10/],
    ["from,to,composition (at %)\n1,2,20", /in at %, but the model has wt % Cu/],
  ])("refuses %j", (text, message) => {
    expect(() => plate(text, { heightOf, tolerance: 5, unit: "wt % Cu" })).toThrow(message);
  });
});
