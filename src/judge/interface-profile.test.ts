import { expect, it } from "vitest";
import { range } from "../base/lists.js";
import { Random } from "../base/random.js";
import { findInterface, profileOf } from "./interface-profile.js";

/** Slices of 40 tracks that cross an interface at `offset`, or run along it. Each track has an error of its own. */
function profile(random: Random, offset: (track: number) => number, isAlong = false, isOneWay = false) {
  const slices = range(40).flatMap((track) => {
    const shared = 0.25 * random.normal();
    return range(33).map((slice) => {
      const distance = 6 * (isAlong ? (track + random.uniform()) / 40 : (slice + random.uniform()) / 33) - 3;
      const time = (isOneWay || track % 2 === 0 ? slice : 33 - slice) * 0.0003;
      return { track, time, distance, share: Number(distance > offset(track)) + shared + 0.43 * random.normal() };
    });
  });
  return profileOf(slices);
}

it.each([false, true])("covers the true offset, with tracks along the interface: %s", (isAlong) => {
  const random = new Random(1);
  const errors = range(200).map(() => {
    const offset = 2 * random.uniform() - 1;
    const found = findInterface(
      profile(random, () => offset, isAlong),
      0.3,
    ).offset;
    return Math.abs(found.value - offset) / found.deviation;
  });
  expect(errors.filter((error) => error < 1.96).length).toBeGreaterThan(180);
  expect(errors.filter((error) => error < 0.3).length).toBeLessThan(100);
});

it("allows for a lag of the mirrors only where all tracks cross one way", () => {
  // At 600 mm/s, 0.25 ms move the step by 0.15 mm.
  const [bothWays, oneWay] = [false, true].map(
    (isOneWay) =>
      findInterface(
        profile(new Random(4), () => 0.15, false, isOneWay),
        0.3,
      ).offset,
  );
  expect(bothWays.value / bothWays.deviation).toBeGreaterThan(1.96);
  expect(oneWay.value / oneWay.deviation).toBeLessThan(1.96);
});

it("shows an interface that is off both ways by its intrusions", () => {
  const { intrusions } = findInterface(
    profile(new Random(2), (track) => (track < 20 ? -1 : 1)),
    0.3,
  );
  for (const { value, deviation } of intrusions) expect(value / deviation).toBeGreaterThan(3);
});

it("finds none where both sides are alike", () => {
  expect(
    findInterface(
      profile(new Random(3), () => 9),
      0.3,
    ),
  ).toBeUndefined();
});
