import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Random } from "../base/random.js";
import type { Rig } from "./rig.js";
import { SignalPath } from "./signal-path.js";

const rig: Rig = {
  rate: 1000,
  window: 20,
  trigger: { channel: 0, threshold: 0.5 },
  sensors: [
    { name: "optical", channel: 1, scale: 2 },
    { name: "acoustic", channel: 2, lowpass: 300 },
  ],
  layerPause: 0.1,
};

/** A trigger from runs of [level, length], a ramp, and noise. */
function recording(...runs: number[][]) {
  const trigger = Float32Array.from(runs.flatMap(([level, length]) => Array(length).fill(level)));
  const random = new Random(1);
  return [trigger, trigger.map((_, index) => index), trigger.map(() => random.normal())];
}

function eventsOf(channels, sizes = [channels[0].length], path = new SignalPath(rig)) {
  const events = [];
  const keep = (more) => {
    for (const event of more) events.push("samples" in event ? { ...event, samples: [...event.samples] } : event);
  };
  for (let from = 0, turn = 0; from < channels[0].length; turn++) {
    const to = from + sizes[turn % sizes.length];
    keep(path.push(channels.map((channel) => channel.subarray(from, to))));
    from = to;
  }
  keep(path.end());
  return events;
}

const outline = (events) =>
  events.map(({ kind, track, start, length }) => (kind === "segment" ? [track, start, length] : [kind, start]));

describe("tracks", () => {
  test("are cut into windows and a rest, also where the recording starts and ends with the laser on", () => {
    const events = eventsOf(recording([5, 45], [0, 10], [5, 12], [0, 3], [5, 20]));
    expect(outline(events)).toEqual([
      [0, 0, 20],
      [0, 20, 20],
      [0, 40, 5],
      [1, 55, 12],
      [2, 70, 20],
    ]);
    expect(events.map(({ offset }) => offset)).toEqual([0, 20, 40, 0, 0]);
    expect(events[2].samples.filter((_, index) => index % 2 === 0)).toEqual([80, 82, 84, 86, 88]);
  });

  test("are split neither by noise at the threshold nor by a NaN", () => {
    const channels = recording(
      [0.45, 5],
      [0.55, 3],
      [0.45, 3],
      [Number.NaN, 4],
      [0.55, 10],
      [0.3, 5],
      [Number.NaN, 30],
    );
    expect(outline(eventsOf(channels))).toEqual([[0, 5, 20]]);
  });

  test("come from a trigger that falls with the laser, given a negative scale", () => {
    const path = new SignalPath({ ...rig, trigger: { channel: 0, scale: -1, threshold: -2.5 } });
    expect(outline(eventsOf(recording([5, 7], [0, 20], [5, 7]), undefined, path))).toEqual([[0, 7, 20]]);
  });

  test("a pause is said once, as soon as it has lasted, and a stray pulse is no track and does not end it", () => {
    const channels = recording([0, 150], [5, 20], [0, 99], [5, 20], [0, 97], [5, 6], [0, 300], [5, 20], [0, 100]);
    expect(outline(eventsOf(channels))).toEqual([
      [0, 150, 20],
      [1, 269, 20],
      ["pause", 289],
      [2, 692, 20],
      ["pause", 712],
    ]);
    expect([...new SignalPath(rig).push(recording([5, 20], [0, 100]))].at(-1).kind).toBe("pause");
  });

  test("a trigger that sticks high is said once, and windows keep coming", () => {
    const said = (lightAt, samples = 3000, trigger = rig.trigger) => {
      const channels = recording([0, 5], [5, samples]);
      channels[1] = channels[1].map(lightAt);
      channels[2] = channels[2].map((noise, index) => (2 + noise / 4) * Math.max(channels[1][index], 0.5));
      const events = eventsOf(channels, undefined, new SignalPath({ ...rig, window: 40, trigger }));
      expect(events.filter(({ kind }) => kind === "segment")).toHaveLength(samples / 40);
      return events.flatMap(({ kind, start, isSuspected }) =>
        kind === "segment" ? [] : `${start}${isSuspected ? "?" : ""}`,
      );
    };
    const withJumps = (index) => Number(index % 100 < 84);
    expect(said(withJumps)).toEqual(["5?", "5"]);
    expect(said(withJumps, 1000)).toEqual(["5?"]);
    expect(said((index) => Number(index < 2000))).toEqual(["5"]);
    // A contour, in which the laser is heard all along, may last longer unless the rig says otherwise.
    expect(said(() => 1)).toEqual([]);
    expect(said(() => 1, 3000, { ...rig.trigger, longestTrack: 2 })).toEqual(["5"]);
    expect(said(() => 1, 80_000)).toEqual(["5"]);
  });

  test.each([
    [
      [
        [0.1, 50],
        [0.25, 50],
      ],
      /from 0.1 to 0.25 .* threshold is 0.5, and never/,
    ],
    [
      [
        [0, 50],
        [5, 3],
        [0, 5],
      ],
      /for at most 3 samples/,
    ],
    [
      [
        [5, 12],
        [0, 5],
        [5, 15],
      ],
      /longest of its 2 tracks has 15 samples \(15 ms\), but a window needs 20/,
    ],
  ])("without a window, the path says what it saw", (runs, message) => {
    const path = new SignalPath(rig);
    eventsOf(recording(...runs), undefined, path);
    expect(path.whyNoWindow()).toMatch(message);
  });
});

test("the events do not depend on the chunks", () => {
  const run = fc.tuple(fc.constantFrom(0, 0, 0.45, 5, 5, Number.NaN), fc.integer({ min: 1, max: 120 }));
  const sizes = fc.array(fc.integer({ min: 1, max: 70 }), { minLength: 1 });
  fc.assert(
    fc.property(fc.array(run, { minLength: 1, size: "medium", maxLength: 30 }), sizes, (runs, sizes) => {
      expect(eventsOf(recording(...runs), sizes)).toEqual(eventsOf(recording(...runs)));
    }),
    { seed: 1, numRuns: 150 },
  );
});

test("paths that take turns do not disturb each other", () => {
  const channels = recording([5, 60]);
  const seen = [];
  for (const event of new SignalPath(rig).push(channels)) {
    eventsOf(recording([5, 500]), undefined, new SignalPath({ ...rig, window: 20 + 200 * seen.length }));
    seen.push({ ...event, samples: [...event.samples] });
  }
  expect(seen).toEqual(eventsOf(channels));
});

describe("the low-pass", () => {
  const reference = JSON.parse(readFileSync(new URL("../../test/references/lowpass.json", import.meta.url), "utf8"));

  test.each(Object.entries(reference.outputs))(
    "at %s Hz agrees with scipy, across time with the laser off",
    (corner, expected) => {
      const [trigger] = recording([0, 33], [5, 50], [0, 47], [5, 70]);
      const path = new SignalPath({
        ...rig,
        rate: reference.rate,
        sensors: [{ name: "a", channel: 1, lowpass: Number(corner) }],
      });
      const segments = eventsOf([trigger, Float64Array.from(reference.signal)], [7], path);
      expect(segments).toHaveLength(7);
      for (const { start, samples } of segments) {
        for (const [index, value] of samples.entries()) expect(value / expected[start + index]).toBeCloseTo(1, 6);
      }
    },
  );

  test.each([450, 300, 50, 2])(
    "at %s Hz of 1,000 gives the same in long windows, which are filtered in halves",
    (lowpass) => {
      const [trigger, , noise] = recording([5, 4003]);
      const filtered = (window: number) => {
        const path = new SignalPath({ rate: 1000, window, sensors: [{ name: "a", channel: 0, lowpass }] });
        return eventsOf([trigger.map((level, at) => 100 * level + noise[at])], undefined, path).flatMap(
          ({ samples }) => samples,
        );
      };
      expect(filtered(2001)).toEqual(filtered(20));
    },
  );

  test("recovers from samples that are not finite", () => {
    const channels = recording([5, 100]);
    const clean = eventsOf(channels);
    channels[2].set([Number.NaN, Number.POSITIVE_INFINITY], 25);
    const events = eventsOf(channels);
    expect(events.map(({ health }) => health[1].finite)).toEqual([true, false, true, true, true]);
    expect(events[2].samples.every(Number.isFinite)).toBe(true);
    expect(events[4].samples[39]).toBeCloseTo(clean[4].samples[39], 5);
  });
});

test("health is that of the unfiltered samples", () => {
  const sample = fc.oneof(
    { weight: 60, arbitrary: fc.integer({ min: -2, max: 2 }) },
    fc.constantFrom(Number.NaN, -Infinity),
  );
  const plain: Rig = { rate: 1000, window: 20, sensors: [{ name: "a", channel: 0, lowpass: 100 }] };
  fc.assert(
    fc.property(fc.array(sample, { minLength: 1, maxLength: 20, size: "max" }), (values) => {
      const [{ health }] = eventsOf([Float32Array.from(values)], undefined, new SignalPath(plain));
      const extremes = new Set([Math.min(...values), Math.max(...values)]);
      const pinned = (values.filter((value) => extremes.has(value)).length - extremes.size) / values.length;
      const finite = values.every(Number.isFinite);
      expect(health).toEqual([
        finite ? { finite, flat: extremes.size === 1, pinned } : { finite, flat: false, pinned: 0 },
      ]);
    }),
    { seed: 1, numRuns: 300 },
  );
});
