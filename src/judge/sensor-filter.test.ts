import { expect, it } from "vitest";
import reference from "../../test/references/sensor_filter.json" with { type: "json" };
import { range } from "../base/lists.js";
import { sum } from "../base/statistics.js";
import { rowsOf, Symmetric } from "../model/algebra.js";
import { chanceOfChange, meanState, SensorFilter } from "./sensor-filter.js";

const { directions, creep, information, scores, expected } = reference;
const filterWith = (later: number) =>
  new SensorFilter({
    directions,
    creep,
    build: new Symmetric(3, Float64Array.from(reference.build)),
    chance: { first: reference.chance, later },
  });
const about = (values: number[], digits: number) => values.map((value) => expect.closeTo(value, digits));

it("follows a bank of statsmodels' Kalman filters, where no sensor steps", () => {
  const filter = filterWith(1e-30);
  for (const [layer, { changed, mean, variance }] of expected.entries()) {
    const belief = filter.update({ scores: scores[layer], information });
    expect(range(3).map((direction) => chanceOfChange(belief, direction))).toEqual(about(changed, 2));
    expect([...meanState(belief)]).toEqual(about(mean, 3));
    expect(sum(belief.map(({ weight, covariance }) => weight * covariance.at(0))) / variance).toBeCloseTo(1, 2);
  }
});

it("finds a step in its first layer, and looks ahead without changing", () => {
  const filter = filterWith(0.001);
  const evidenceOf = (tilt: number) => ({
    information,
    scores: rowsOf(Float64Array.from(information), 3).map((row) => row[1] * tilt),
  });
  for (const _ of range(10)) filter.update(evidenceOf(0));
  const after = filter.after(evidenceOf(0.8));
  expect([chanceOfChange(filter.belief, 1), chanceOfChange(after, 1), meanState(after)[1]]).toEqual(
    about([0, 1, 0.8], 1),
  );
});
