import { range } from "../../base/lists.js";

/**
 * The ways in which a working sensor changes, each a direction in the features. `steady` and `changed` are deviations
 * of the change from calibration, in log power.
 */
export const CHANGE_KINDS = {
  /** All that the sensor gives: 2 % in amplitude from day to day, and 20 % once it is fouled, moved or replaced. */
  gain: { steady: 0.04, changed: 0.4 },
  /** From 0 Hz to half the rate, at the same level. At 400 kHz these are 0.1 dB and 1 dB in each 50 kHz. */
  tilt: { steady: 0.092, changed: 0.92 },
  /** The level alone, which a shifted zero moves. A shift can be as large as the signal. */
  offset: { steady: 0.02, changed: 1 },
};

export interface Direction {
  sensor: number;
  kind: keyof typeof CHANGE_KINDS;
  steady: number;
  changed: number;
}

/** The filter's time grows with the fourth power of the sensors. Larger rigs are read blind to their changes. */
const MOST_SENSORS = 8;

/** Every direction of a rig, sensor by sensor. */
export function directionsOf(sensors: number): Direction[] {
  return range(sensors).flatMap((sensor) =>
    Object.entries(CHANGE_KINDS).map(([kind, sizes]) => ({ sensor, kind: kind as Direction["kind"], ...sizes })),
  );
}

/** Those that the judge estimates. */
export function estimatedDirections(sensors: number): Direction[] {
  return sensors > MOST_SENSORS ? [] : directionsOf(sensors);
}
