import { groupBy } from "../../base/lists.js";
import { median } from "../../base/statistics.js";
import type { Piece } from "../../signal/segment.js";
import type { StatedParameters } from "../parameters.js";
import { placeOf } from "../place.js";
import { durationsOf, type Located } from "./locator.js";

/** Speed moves the signals partly as composition does: a tenth more can hide a powder that is 15 wt % off. */
const MOST_OFF = 0.05;
/** In seconds. The laser's delays and the mirrors' lag hide the speed of shorter vectors, and blur that of the rest. */
const SHORTEST = 0.002;
const DELAY = 0.0001;
/** Of one vector's duration, as a share of it. */
const SCATTER = 0.025;

/** A scan path gives the length of a whole track, and positions that of each straight piece. */
function runsIn(
  pieces: readonly Piece[],
  { lengths }: Located,
  places: readonly number[],
  samplesOfTrack: (piece: number) => number,
): [mm: number, samples: number][] {
  if (lengths)
    return [...groupBy(places, (at) => pieces[at].track).values()].map((own) => [
      lengths[own[0]],
      samplesOfTrack(own[0]),
    ]);
  return places.map((at) => {
    const { path, length } = pieces[at];
    const { dx = 0, dy = 0 } = path ? placeOf(path) : {};
    return [Math.hypot(dx, dy), length];
  });
}

/** For each piece, the speed at which the long vectors of its part and kind really ran, if that is not the `stated` one. */
export function offSpeeds(
  pieces: readonly Piece[],
  located: Located,
  stated: readonly (StatedParameters | undefined)[],
  rate: number,
): (number | undefined)[] {
  // A track may run through several bodies.
  const { durations, indices } = durationsOf(pieces);
  const speeds = pieces.map((): number | undefined => undefined);
  for (const places of groupBy(
    pieces.keys(),
    (at) => `${stated[at]?.speed} ${stated[at]?.power} ${located.parts[at]}`,
  ).values()) {
    const speed = stated[places[0]]?.speed;
    const long = speed
      ? runsIn(pieces, located, places, (at) => durations[indices[at]]).filter(
          ([mm, samples]) => mm > 0 && samples >= SHORTEST * rate,
        )
      : [];
    if (!speed || long.length === 0) continue;
    const seen = median(long.map(([mm, samples]) => (mm * rate) / samples));
    const doubt = (DELAY * rate) / median(long.map(([, samples]) => samples)) + (2 * SCATTER) / Math.sqrt(long.length);
    if (Math.abs(seen / speed - 1) > MOST_OFF + doubt) for (const at of places) speeds[at] = seen;
  }
  return speeds;
}
