import { formatNumber, listOf, percent } from "../base/wording.js";
import type { SensorChange } from "./qualification.js";

/** A tilt is stated for so many Hz. */
export const TILT_HERTZ = 50_000;

/** What is estimated of one sensor, and which of its changes are more likely than not. */
export interface EstimatedChange extends Omit<SensorChange, "message" | "hasChanged"> {
  changed: readonly ("gain" | "tilt" | "offset")[];
}

/** The change with its words. Below 100 kHz, a tilt is told for the band that the sensor has. */
export function describeChange({ changed, sensor, gain, tilt }: EstimatedChange, rate: number): SensorChange {
  const hertz = Math.min(TILT_HERTZ, rate / 2);
  const decibels = Math.abs((tilt * hertz) / TILT_HERTZ).toFixed(1);
  const clauses = {
    gain: `gives ${percent(Math.abs(gain - 1), 0)} ${gain > 1 ? "more" : "less"} signal`,
    tilt: `${tilt > 0 ? "gains" : "loses"} ${decibels} dB for each ${formatNumber(hertz / 1000)} kHz of frequency`,
    offset: "has a shifted zero level",
  };
  const message =
    changed.length === 0
      ? `The ${sensor} sensor is as it was in calibration.`
      : `Compared with calibration, the ${sensor} sensor ${listOf(changed.map((kind) => clauses[kind]))}. The readings allow for that.`;
  return { sensor, gain, tilt, hasChanged: changed.length > 0, message };
}

/** As in a table: "Changed: gain 0.82, tilt +0.1 dB in 50 kHz". */
export function changeInFigures({ hasChanged, gain, tilt }: SensorChange): string {
  const figures = `gain ${gain.toFixed(2)}, tilt ${tilt <= -0.05 ? "−" : "+"}${Math.abs(tilt).toFixed(1)} dB in 50 kHz`;
  return `${hasChanged ? "Changed" : "Steady"}: ${figures}`;
}
