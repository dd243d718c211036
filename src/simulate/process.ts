import type { Random } from "../base/random.js";
import { clamp } from "../base/statistics.js";

/** What a melt pool does, as the sensors see it. Every quantity is positive, so variation multiplies it. */
export interface Process {
  /** Volts of steady sound from the vapour jet. */
  loudness: number;
  /** How much stronger each acoustic mode is than the one below it. */
  brightness: number;
  /** How much stronger the two middle modes are than the outer two. */
  body: number;
  /** Scales the frequencies of the modes. */
  pitch: number;
  /** The width of a mode, as a share of its frequency. */
  damping: number;
  /** Volts of laser light that the pool reflects. */
  reflection: number;
  /** The slow drift of the reflection along a track, as a share of it. */
  wander: number;
  /** The pool's own oscillation, in Hz. */
  poolFrequency: number;
  /** How deeply that oscillation modulates the light and the sound, as shares. */
  lightRipple: number;
  soundRipple: number;
  /** Collapses of the vapour cavity, a second. Each leaves a flat mirror for a moment, and so a spike of light. */
  collapseRate: number;
  /** The median spike in volts, the deviation of its logarithm, and its decay in seconds. */
  spikeHeight: number;
  spikeSpread: number;
  spikeDecay: number;
  /** The odds that a burst of sound comes from the same collapse as a spike, and not from an event of its own. */
  coupling: number;
  /** The median burst as a multiple of the steady sound, and its decay in seconds. */
  burstHeight: number;
  burstDecay: number;
}
type Quantity = keyof Process;

interface Trend {
  /** The value with no copper. */
  steel: number;
  /** The factor that it gains gradually, up to pure copper. */
  gradual: number;
  /** A further factor close to pure copper, where no steel is left to absorb the laser and the cavity keeps closing. */
  late: number;
  /** The deviation of its logarithm from track to track. */
  scatter: number;
}

type Trends = Record<Quantity, Trend>;

const PAPER_TRENDS: Trends = {
  loudness: { steel: 0.28, gradual: 0.85, late: 0.2, scatter: 0.1 },
  brightness: { steel: 0.8, gradual: 1.35, late: 0.9, scatter: 0.045 },
  body: { steel: 1.5, gradual: 0.68, late: 1, scatter: 0.07 },
  pitch: { steel: 0.97, gradual: 1.06, late: 1, scatter: 0.012 },
  damping: { steel: 0.2, gradual: 1.25, late: 1, scatter: 0.08 },
  reflection: { steel: 0.42, gradual: 1.55, late: 1.2, scatter: 0.11 },
  wander: { steel: 0.08, gradual: 1, late: 1, scatter: 0.2 },
  poolFrequency: { steel: 2400, gradual: 2.2, late: 1, scatter: 0.07 },
  lightRipple: { steel: 0.035, gradual: 1, late: 0.6, scatter: 0.2 },
  soundRipple: { steel: 0.08, gradual: 3.5, late: 1, scatter: 0.15 },
  collapseRate: { steel: 2400, gradual: 0.5, late: 0.4, scatter: 0.15 },
  spikeHeight: { steel: 0.06, gradual: 3, late: 2, scatter: 0.13 },
  spikeSpread: { steel: 0.4, gradual: 1.3, late: 1.7, scatter: 0.1 },
  spikeDecay: { steel: 70e-6, gradual: 0.5, late: 0.75, scatter: 0.09 },
  coupling: { steel: 0.25, gradual: 16, late: 3, scatter: 0.2 },
  burstHeight: { steel: 0.5, gradual: 2.6, late: 3, scatter: 0.15 },
  burstDecay: { steel: 90e-6, gradual: 1.5, late: 1.5, scatter: 0.12 },
};
const QUANTITIES = Object.keys(PAPER_TRENDS) as Quantity[];

/**
 * A shallow pool under a broadband plume. Copper boils off faster and finer, which flattens the sound's slope and
 * little else. The photodiode sees the pool's own glow, which copper cools, and which flickers faster and less.
 */
const SLOPE_TRENDS: Trends = {
  loudness: { steel: 0.2, gradual: 1.05, late: 1, scatter: 0.12 },
  brightness: { steel: 0.5, gradual: 1.9, late: 1, scatter: 0.055 },
  body: { steel: 1, gradual: 1, late: 1, scatter: 0.05 },
  pitch: { steel: 1, gradual: 1, late: 1, scatter: 0.02 },
  damping: { steel: 0.75, gradual: 1, late: 1, scatter: 0.06 },
  reflection: { steel: 0.9, gradual: 0.5, late: 1, scatter: 0.09 },
  wander: { steel: 0.06, gradual: 1, late: 1, scatter: 0.2 },
  poolFrequency: { steel: 5000, gradual: 1.6, late: 1, scatter: 0.07 },
  lightRipple: { steel: 0.09, gradual: 0.7, late: 1, scatter: 0.15 },
  soundRipple: { steel: 0.1, gradual: 1, late: 1, scatter: 0.2 },
  collapseRate: { steel: 500, gradual: 2, late: 1, scatter: 0.2 },
  spikeHeight: { steel: 0.12, gradual: 0.8, late: 1, scatter: 0.15 },
  spikeSpread: { steel: 0.5, gradual: 1, late: 1, scatter: 0.1 },
  spikeDecay: { steel: 150e-6, gradual: 0.7, late: 1, scatter: 0.12 },
  coupling: { steel: 1, gradual: 1, late: 1, scatter: 0.2 },
  burstHeight: { steel: 0.4, gradual: 1, late: 1, scatter: 0.15 },
  burstDecay: { steel: 120e-6, gradual: 1, late: 1, scatter: 0.12 },
};

/** One kind of printer, with its sensors. */
export interface Printer {
  trends: Trends;
  /** The share of the gradual change that comes with the square of the copper, so that lean grades are more alike. */
  bend: number;
  /** In Hz: the four acoustic modes, and the gas pump's tone. */
  modes: readonly number[];
  tone: number;
  /** Seconds by which the sound from each of the chamber's walls follows the direct sound. */
  echoes: readonly number[];
  /** A warmer pool reflects less of the laser (−1), but glows more (1). */
  lightWithHeat: number;
}

export const PRINTERS = {
  paper: {
    ...{ trends: PAPER_TRENDS, bend: 0.3, modes: [27_000, 43_000, 61_000, 82_000], tone: 4000 },
    ...{ echoes: [0.00062, 0.00113, 0.00187, 0.00341], lightWithHeat: -1 },
  },
  slope: {
    ...{ trends: SLOPE_TRENDS, bend: 0, modes: [15_000, 42_000, 76_000, 115_000], tone: 7300 },
    ...{ echoes: [0.00053, 0.00139, 0.00229, 0.00383], lightWithHeat: 1 },
  },
} satisfies Record<string, Printer>;

export type ProcessName = keyof typeof PRINTERS;

/** Copies of one object share their layout, which makes them quick to fill. */
const BLANK = Object.fromEntries(QUANTITIES.map((quantity) => [quantity, 0.5])) as Record<Quantity, number>;

export function processOf(value: (quantity: Quantity) => number): Process {
  const process = { ...BLANK };
  for (const quantity of QUANTITIES) process[quantity] = value(quantity);
  return process;
}

/** A blend of 316L with `copper` wt % of CuCrZr, at 200 W and 600 mm/s. Past 0 and 100 the gradual trends go on. */
function blendProcess({ trends, bend }: Printer, copper: number): Process {
  const share = copper / 100;
  const progress = (1 - bend) * share + bend * share ** 2;
  return processOf((quantity) => {
    const { steel, gradual, late } = trends[quantity];
    return steel * gradual ** progress * late ** (clamp(share, 0, 1) ** 8);
  });
}

/** Alloys that lie off the line of blends, each at its own power in W and speed in mm/s, and in all else `like` a blend. */
export const ALLOYS = {
  // At 125 W the pool is shallow and calm: little vapour, few collapses, and a small pool that rings fast.
  "316L": {
    power: 125,
    speed: 750,
    like: 0,
    process: {
      ...{ loudness: 0.16, brightness: 0.62, body: 0.9, pitch: 0.88, damping: 0.14 },
      ...{ reflection: 0.3, poolFrequency: 6500, collapseRate: 700, spikeHeight: 0.03 },
    },
  },
  // A deep, steady keyhole that traps the light. Its levels are those of the lean blends, so only its shape betrays it.
  IN718: {
    power: 200,
    speed: 600,
    like: 30,
    process: {
      ...{ brightness: 1.1, body: 2.1, pitch: 0.9, poolFrequency: 1600, lightRipple: 0.06, collapseRate: 3500 },
    },
  },
  // As reflective as the rich blends, but with a loud, spattering plume.
  AlSi10Mg: {
    power: 200,
    speed: 700,
    like: 80,
    process: {
      ...{ loudness: 0.17, brightness: 0.75, pitch: 1.14, poolFrequency: 7500, collapseRate: 3000, spikeDecay: 90e-6 },
    },
  },
} satisfies Record<string, { power: number; speed: number; like: number; process: Partial<Process> }>;

export type Alloy = keyof typeof ALLOYS;

/** Wt % of CuCrZr in 316L, or a foreign alloy. */
export type Composition = number | Alloy;

/** No blend lies past 0 and 100, but a model's end grades need not be pure: this is how far the signals go on. */
export const COPPER_RANGE = [-30, 130] as const;

export function meltProcess(printer: Printer, composition: Composition): Process {
  if (typeof composition === "number") return blendProcess(printer, composition);
  return { ...blendProcess(printer, ALLOYS[composition].like), ...ALLOYS[composition].process };
}

/** Random factors for a process, with `share` times the scatter between tracks. */
export function drawVariation({ trends }: Printer, random: Random, share: number): Process {
  return processOf((quantity) => Math.exp(random.normal(0, share * trends[quantity].scatter)));
}

export function vary(process: Process, factors: Process): Process {
  return processOf((quantity) => process[quantity] * factors[quantity]);
}
