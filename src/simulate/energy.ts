import { clamp } from "../base/statistics.js";
import { type Factors, NOMINAL } from "./laser.js";
import { ALLOYS, type Composition, meltProcess, type Printer, type Process, processOf, vary } from "./process.js";
import type { Track } from "./tracks.js";

/** In wt % of copper: what one e-fold less energy would look like at first, and the most that any change does. */
const COPPER_AN_E_FOLD = 150;
const MOST_COPPER = 30;

/** Exponents, beyond what the energy does. More power makes a wider, slower, less steady pool under a hotter plume. */
const WITH_POWER: Partial<Process> = { poolFrequency: -0.3, collapseRate: 0.4, pitch: 0.03, spikeDecay: 0.15 };
/** More speed draws the pool out and tilts the cavity, which collapses more often and is sooner left behind. */
const WITH_SPEED: Partial<Process> = {
  ...{ poolFrequency: -0.15, collapseRate: 0.3, wander: 0.3 },
  ...{ damping: 0.1, burstDecay: -0.2 },
};

/** A blend under a changed laser. It absorbs power over the root of speed, and less of that looks like more copper. */
function blendUnder(printer: Printer, copper: number, factors: Factors): Process {
  const [power, speed] = [factors.power, factors.speed].map((factor) => clamp(factor, 0.1, 10));
  const energy = Math.log(power / Math.sqrt(speed));
  const apparent = copper - MOST_COPPER * Math.tanh((COPPER_AN_E_FOLD * energy) / MOST_COPPER);
  const own = processOf((quantity) => power ** (WITH_POWER[quantity] ?? 0) * speed ** (WITH_SPEED[quantity] ?? 0));
  return vary(meltProcess(printer, apparent), own);
}

/** The melt at a track's real power and speed, but for its levels. A foreign alloy is described as planned. */
export function processUnder(printer: Printer, composition: Composition, { planned, off }: Track): Process {
  if (typeof composition === "number") {
    const [power, speed] = [planned.power / NOMINAL.power, planned.speed / NOMINAL.speed];
    return blendUnder(printer, composition, { power: power * off.power, speed: speed * off.speed });
  }
  const { like } = ALLOYS[composition];
  const [moved, still] = [blendUnder(printer, like, off), meltProcess(printer, like)];
  const change = processOf((quantity) => moved[quantity] / still[quantity]);
  return vary(meltProcess(printer, composition), change);
}

/** The factor on light and loudness, which follow the power. An alloy's levels already allow for its own set. */
export function levelUnder(composition: Composition, { planned, off }: Track): number {
  const own = typeof composition === "number" ? NOMINAL : ALLOYS[composition];
  const isOwn = planned.power === own.power && planned.speed === own.speed;
  return (isOwn ? 1 : planned.power / NOMINAL.power) * off.power;
}
