import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { scratchFolder } from "../../test/support/environment.js";
import { readTable } from "../base/read-table.js";
import {
  groupBySet,
  PARAMETER_HEADERS,
  parameterSetOf,
  parametersInMeta,
  parametersInRow,
  QUANTITIES,
} from "./parameters.js";

const path = join(scratchFolder(), "table.csv");

it.each([
  "file,power,speed\na,285,700",
  "File;Laser Power [kW];Scan speed (m/s)\na;0,285;0,7",
  "file,power_W,speed_mm_s\na,285 W,700 mm/s",
  "file,power,speed\n-,kW,m/s\na,0.285,0.7",
])("reads the table %j", (text) => {
  writeFileSync(path, text);
  const [row] = readTable(path, { kind: "list", required: ["file"], optional: QUANTITIES, headers: PARAMETER_HEADERS });
  expect(parametersInRow(row)).toEqual({ power: 285, speed: 700 });
});

it.each([
  [{ power: "285", speed: "700" }],
  [{ "Laser power": "285 W", scan_speed: "700mm/s" }],
  [{ POWER: "0,285 kW", velocity: "0,7 m/s" }],
  [{ power_kW: "0.285", speed: "42000 mm/min" }],
])("reads %o", (meta) => {
  expect(parametersInMeta(meta)).toEqual({ power: 285, speed: 700 });
});

it("takes no amount from free text, or from a number that could mean two things", () => {
  const warnings = [];
  expect(parametersInMeta({ power: "80 %", speed: "1,200" }, (message) => warnings.push(message))).toEqual({});
  expect(warnings).toEqual([
    expect.stringMatching(/"80 %", which states no power/),
    expect.stringMatching(/thousands/),
  ]);
});

it("lets a later source fill in only what is lacking", () => {
  expect(parameterSetOf({ power: 60 }, undefined, { power: 200, speed: 600 })).toEqual({ power: 60, speed: 600 });
  expect(parameterSetOf({ power: 60, speed: 500 }, { speed: 600, focus: 1 })).toEqual({ power: 60, speed: 500 });
  expect(parameterSetOf({ power: 60 }, { focus: 1 })).toBeUndefined();
});

it("joins sets that differ by a rounding, and no others", () => {
  const sets = [
    { power: 285, speed: 700 },
    { power: 284.9, speed: 703, focus: 0 },
    { power: 285, speed: 700, focus: 2 },
    { power: 275, speed: 700 },
  ];
  const places = groupBySet([0, 1, 2, 3], (at) => sets[at]).map(({ items }) => items);
  expect(places).toEqual([[3], [0, 1], [2]]);
});
