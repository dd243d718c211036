import { expect, test } from "vitest";
import { gradesOf } from "./listing.js";

function valuesOf(...labels) {
  const typed = labels.map((label) => ({ label, value: null }));
  return gradesOf("manifest.csv", typed).grades.map(({ value }) => value);
}

test("a number is one grade however it is spelled", () => {
  expect(valuesOf("20", "20,0", "2.00E+01", "２０", "20 wt %", "4.0e+1")).toEqual([20, 40]);
});

test("alloys whose names look like exponents have no values", () => {
  expect(valuesOf("2E12", "2024")).toEqual([null, null]);
});
