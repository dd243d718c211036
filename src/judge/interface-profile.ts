// Finds an interface in a profile of composition against the distance from its planned place. A least-squares step gives
// the levels on its two sides, and the area under the profile then gives its place to less than a bin.
import { groupBy, range } from "../base/lists.js";
import { argmax, clamp, sum } from "../base/statistics.js";
import { REACH } from "../plate/bodies/layout.js";
import type { Profile } from "../verdict/observation.js";
import { INTERFACES } from "./priors.js";

/** In mm: the width of a bin, and how far from the step its area is taken. */
const [BIN, NEAR] = [0.1, 0.5];
const BINS = Math.round((2 * REACH) / BIN);
const middleOf = (bin: number): number => (bin + 0.5) * BIN - REACH;

/** In mm, with its standard deviation. */
export interface Length {
  value: number;
  deviation: number;
}

export interface FoundInterface {
  /** Towards the second body. */
  offset: Length;
  /** For each body, how deep the other's powder reaches past the strip, as if it lay in one band along all of it. */
  intrusions: [Length, Length];
}

interface Slice {
  track: number;
  /** In seconds. */
  time: number;
  distance: number;
  /** Of the way from the first body's composition to the second's. */
  share: number;
}

/** In mm/s towards the second body. */
function speedAcross(track: readonly Slice[]): number {
  const inOrder = track.toSorted((one, other) => one.time - other.time);
  const [first, last] = [inOrder[0], inOrder[inOrder.length - 1]];
  return last.time > first.time ? (last.distance - first.distance) / (last.time - first.time) : 0;
}

export function profileOf(slices: readonly Slice[]): Profile {
  const profile = { counts: Array<number>(BINS).fill(0), sums: Array<number>(BINS).fill(0), squares: 0 };
  for (const { distance, share } of slices) {
    // A wild slice must not decide.
    const [bin, bounded] = [clamp(Math.floor((distance + REACH) / BIN), 0, BINS - 1), clamp(share, -3, 4)];
    profile.counts[bin]++;
    profile.sums[bin] += bounded;
    profile.squares += bounded ** 2;
  }
  const tracks = [...groupBy(slices, ({ track }) => track).values()];
  // Tracks that run along the interface put many slices at one distance, which then tell little more than one.
  const fellows = tracks.flatMap((own) =>
    own.map(({ distance }) => own.filter((other) => Math.abs(other.distance - distance) < NEAR).length - 1),
  );
  return {
    ...profile,
    fellows: sum(fellows),
    speeds: Math.round(sum(tracks.map((own) => own.length * speedAcross(own)))),
    sums: profile.sums.map((total) => Math.round(100 * total) / 100),
    squares: Math.round(100 * profile.squares) / 100,
  };
}

export function together(profiles: readonly Profile[]): Profile {
  const added = (key: "counts" | "sums"): number[] =>
    range(BINS).map((bin) => sum(profiles.map((own) => own[key][bin])));
  const total = (key: "squares" | "fellows" | "speeds"): number => sum(profiles.map((own) => own[key]));
  return {
    counts: added("counts"),
    sums: added("sums"),
    squares: total("squares"),
    fellows: total("fellows"),
    speeds: total("speeds"),
  };
}

/** Undefined if the profile shows no clear step from the first composition to the second. `width` is the strip's. */
export function findInterface(
  { counts, sums, squares, fellows, speeds }: Profile,
  width: number,
): FoundInterface | undefined {
  const filled = range(BINS).filter((bin) => counts[bin] > 0);
  const freedom = sum(counts) - filled.length;
  if (filled.length < 4 || freedom < filled.length) return undefined;
  const scatter = Math.max(squares - sum(filled.map((bin) => sums[bin] ** 2 / counts[bin])), 0) / freedom;
  const variance = scatter * (1 + (INTERFACES.correlation * fellows) / sum(counts));
  const levelOf = (bins: readonly number[]): { mean: number; size: number } => {
    const size = sum(bins.map((bin) => counts[bin]));
    return { mean: sum(bins.map((bin) => sums[bin])) / size, size };
  };

  // The step that explains most.
  const places = range(filled.length - 3).map((index) => index + 2);
  const gains = places.map((place) => {
    const [low, high] = [levelOf(filled.slice(0, place)), levelOf(filled.slice(place))];
    return (high.mean - low.mean) / Math.sqrt(1 / low.size + 1 / high.size);
  });
  const place = places[argmax(gains)];
  const step = (middleOf(filled[place - 1]) + middleOf(filled[place])) / 2;

  // The levels, from the outer half of each side, where the powders have not mixed.
  const outer = [filled.slice(0, Math.ceil(place / 2)), filled.slice(Math.floor((place + filled.length) / 2))];
  const [low, high] = outer.map(levelOf);
  const contrast = high.mean - low.mean;
  if (contrast < Math.max(INTERFACES.contrast, INTERFACES.sure * Math.sqrt(variance * (1 / low.size + 1 / high.size))))
    return undefined;

  // The area between the profile and a sharp step at `edge`, over some of the bins between those halves.
  const inner = range(BINS).filter((bin) => bin > outer[0][outer[0].length - 1] && bin < outer[1][0]);
  const areaOf = (bins: readonly number[], edge: number): Length => {
    const seen = bins.filter((bin) => counts[bin] > 0);
    const shares = seen.map((bin) => (sums[bin] / counts[bin] - low.mean) / contrast);
    const ofSecond = sum(shares);
    const ofLevels = (seen.length - ofSecond) ** 2 / low.size + ofSecond ** 2 / high.size;
    const noise = (variance * (sum(seen.map((bin) => 1 / counts[bin])) + ofLevels)) / contrast ** 2;
    const sharp = sum(seen.map((bin) => clamp((middleOf(bin) - edge) / BIN + 0.5, 0, 1)));
    return { value: BIN * (sharp - ofSecond), deviation: BIN * Math.sqrt(noise) };
  };
  const near = areaOf(
    inner.filter((bin) => Math.abs(middleOf(bin) - step) < NEAR),
    step,
  );
  // Where no slice lies, the step may be anywhere.
  const unseen = (filled[place] - filled[place - 1] - 1) * BIN;
  const [first, second] = [-1, 1].map((side) =>
    areaOf(
      inner.filter((bin) => side * middleOf(bin) > width / 2),
      0,
    ),
  );
  // A lag between the mirrors and the sensors moves the step along the tracks, which cancels only if they run both ways.
  const lagging = (INTERFACES.lag * speeds) / sum(counts);
  return {
    offset: {
      value: step + near.value,
      deviation: Math.hypot(near.deviation, unseen / Math.sqrt(12), INTERFACES.placing, lagging),
    },
    intrusions: [{ ...first, value: -first.value }, second],
  };
}
