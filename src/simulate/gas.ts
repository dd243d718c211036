import type { Random } from "../base/random.js";
import { type Card, RATE } from "./card.js";
import { NOISE, resonator } from "./melt.js";

/** Hz. Four equal bands, each as wide as its frequency, give the falling spectrum of turbulence at a nozzle. */
const BANDS = [1500, 4000, 9000, 18_000];
/** The deviation of the level's logarithm, between builds and again between layers. */
export const GAS_DEVIATION = 0.2;
/** The same within a layer, and the seconds that a gust lasts: the gas crosses 100 mm of plate at 2 m/s. */
const GUST_DEVIATION = 0.25;
const GUST_TIME = 0.05;
/** Samples for which the level is held. */
const STEP = 400;

/** The bank of the kernel `radiate`, for 1 V RMS in all. */
function bankOfBands(): number[] {
  const bands = BANDS.map((hertz) => resonator(hertz, 1));
  const drives = bands.map(({ drive, first, second }) => {
    // The kernel takes the change over two samples, whose variance follows from the Yule-Walker equations.
    const correlation = first ** 2 / (1 - second) + second;
    return drive / NOISE / Math.sqrt(2 * (1 - correlation) * BANDS.length);
  });
  return [...drives, ...bands.map(({ first }) => first), ...bands.map(({ second }) => second)];
}

/** Adds the shielding gas to the card's sound, at `volts` RMS over many gusts. */
export function addGas(card: Card, volts: number, random: Random): void {
  const { kernels, scratch, channels } = card;
  const sound = channels[2];
  const kept = Math.exp(-STEP / RATE / GUST_TIME);
  let gust = random.normal(0, GUST_DEVIATION);
  for (let from = 0; from < sound.length; from += STEP) {
    scratch.fill(volts * Math.exp(gust - GUST_DEVIATION ** 2), from, from + STEP);
    gust = kept * gust + random.normal(0, GUST_DEVIATION * Math.sqrt(1 - kept ** 2));
  }
  kernels.radiate(card.pass(bankOfBands()), card.seed(random), scratch.byteOffset, sound.byteOffset, sound.length);
}
