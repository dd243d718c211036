import { parseHTML } from "linkedom";
import { expect, test } from "vitest";
import { madeUpBuild } from "../../../test/support/made-up-build.js";
import { range } from "../../base/lists.js";
import { limitOver } from "../../verdict/detection-limit.js";
import { VERDICT_COLOURS } from "./layer-axis.js";
import { qualificationHtml } from "./qualification-report.js";

function read(build) {
  const html = qualificationHtml(build);
  const { document } = parseHTML(html);
  const section = (heading) =>
    [...document.querySelectorAll("section")].find((one) => one.firstChild.textContent === heading);
  const rows = (heading) =>
    [...section(heading).querySelectorAll("tbody tr")].map((row) => [...row.children].map((cell) => cell.textContent));
  return { html, document, rows, text: document.querySelector("main").textContent };
}

test("gives the verdict, its caveats and its limits before any figure", () => {
  const build = madeUpBuild({ wrong: [42] });
  build.summary.caveats.push({
    kind: "trained-on-inputs",
    message: "It was trained on these files.",
    blocksPass: true,
  });
  const [opening] = read(build).text.split("Planned and measured composition");
  expect(opening).toMatch(
    /^Fail.*Share judged73\.1 %.*needs a review.*It was trained on these files\.Open.*second build/s,
  );
  expect(opening).toMatch(/whole build plate.*no substitute for material testing/);
});

test("gives a fault in some tracks its own reading, and its own row if it lies elsewhere", () => {
  const build = madeUpBuild({ wrong: [42, 43] });
  for (const [index, tracks] of ["3 to 9", "60 to 70"].entries())
    Object.assign(build.layers[41 + index], {
      value: 53.9,
      stretchValue: 38.7,
      reason: `In tracks ${tracks} it is off.`,
    });
  expect(
    read(build)
      .rows("Layers at fault")
      .map((row) => [row[0], row[3]]),
  ).toEqual(["42", "43"].map((layer) => [layer, "38.7in these tracks; whole layer 53.9"]));
});

test("lists failed layers first, and joins only neighbours of which the same is said", () => {
  const build = madeUpBuild({ wrong: [42, 43, 44, 90], deaf: [7, 8, 9, 12] });
  build.layers[8].reason = "The optical sensor clips in 55 of 55 windows.";
  build.layers[11].reason = build.layers[11].reason.replace("55 of", "31 of");
  const { rows, text } = read(build);
  expect(rows("Layers at fault").map((row) => [...row.slice(0, 3), row[4].slice(0, 20), row[5]])).toEqual([
    ["42–443 layers", "Fail", "60 ± 10", "It reads as 40%-Cu, ", "Open"],
    ["90", "Fail", "100 ± 10", "It reads as 80%-Cu, ", "Open"],
    ["7–82 layers", "Inconclusive", "20 ± 10", "The acoustic sensor ", "Open"],
    ["9", "Inconclusive", "20 ± 10", "The optical sensor c", "Open"],
    ["12", "Inconclusive", "20 ± 10", "The acoustic sensor ", "Open"],
  ]);
  expect(rows("Sensor health")[1]).toEqual(["acoustic", "Faults", "No signal: 220 windows", "7–9 and 12"]);
  expect(rows("Changes of powder")[1]).toEqual(["40%-Cu", "60%-Cu", "41–42", "45", "3 layers late"]);
  expect(text).toContain("9f2c41d7".repeat(8));
});

test("takes its title from --meta in any letter case, shows the unit, and opens with drift", () => {
  const build = madeUpBuild({ height: 10 });
  build.meta = { Part: "B7" };
  build.model.unit = "wt % Cu";
  const sized = { size: 20, oneLayer: 0.1, lasting: 0.03, scattered: 0.2, layers: 10, laserSeconds: 1 };
  build.summary.detectionLimit = limitOver([sized]);
  build.summary.drifts = [{ message: "The value has risen by 4." }];
  const { document, text } = read(build);
  expect(document.querySelector("h1").textContent).toBe("B7");
  expect(text).toMatch(
    /has risen by 4.*Layers passed.*20 wt % Cu off the plan.*estimate by simulation.*Composition \(wt % Cu\).*Mean readwt % Cu/s,
  );
});

test("one bad layer among 10,000 shows in its place in both figures", () => {
  const { document } = read(madeUpBuild({ height: 10_000, tracks: 20, wrong: [7500] }));
  const frame = document.querySelector("#map rect[stroke-opacity]");
  const layerAt = (x) => (10_000 * (x - frame.getAttribute("x"))) / frame.getAttribute("width");
  const crosses = [...document.querySelectorAll(`#composition g[stroke="${VERDICT_COLOURS.fail}"] > path[transform]`)];
  const streak = document.querySelector('#map g[fill="#a81d13"] > path').getAttribute("d");
  const places = [...crosses.map((cross) => cross.getAttribute("transform")), streak].map((text) =>
    layerAt(text.match(/[\d.]+/)[0]),
  );
  expect(places).toHaveLength(3);
  for (const place of places) expect(Math.abs(place - 7500)).toBeLessThan(45);
});

test("names every layer at fault, and stays small, when every other layer of 4,000 fails", () => {
  const wrong = range(2000).map((index) => 2 * index + 1);
  const { html, rows } = read(madeUpBuild({ height: 4000, tracks: 10, wrong }));
  expect(html.length).toBeLessThan(2e6);
  const named = rows("Layers at fault").flatMap(([cell]) => cell.split(", "));
  expect(named).toHaveLength(2000);
});

test("a running build says so, and claims nothing of sensors that it has not heard", () => {
  expect(read(madeUpBuild({ recorded: 30 })).text).toMatch(/^Inconclusive so far.*The build has not ended/s);
  expect(read(madeUpBuild({ recorded: 0 })).text).toContain("No layer has been recorded.");
  const unheard = madeUpBuild({ height: 3, deaf: [1, 2, 3] });
  unheard.summary.shareJudged = 0;
  unheard.map[1].cells = [];
  const { rows, document } = read(unheard);
  expect(rows("Sensor health")[0][1]).toBe("Not checked");
  expect(document.querySelector("main").innerHTML).not.toMatch(/NaN|Infinity|undefined/);
});

test("says how the model's accuracy was measured, or that it was not", () => {
  const build = madeUpBuild({ height: 5 });
  build.model.heldOut.split = "random";
  expect(read(build).text).toContain(
    "95.3 %, simulated, optimistic (95 % interval 93.2 to 96.9 %) on 5,400 windows. Scored on",
  );
  build.model.heldOut = null;
  expect(read(build).text).toContain("Held-out accuracyNot measured");
});
