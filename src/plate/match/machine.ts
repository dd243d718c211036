import { range } from "../../base/lists.js";
import { clamp } from "../../base/statistics.js";
import type { Order } from "./section-order.js";
import type { Joining, Section } from "./strokes.js";
import type { Clock, Timing } from "./timing.js";

/** Speeds to try where nothing is known, from 30 to 8,400 mm/s, and how far off the nearest may be. */
const SPEEDS = range(13).map((step) => 30 * 1.6 ** step);
const SPREAD = { tried: 0.22, stated: 0.05, known: 0.025 };
/** In seconds. */
const DELAY_SPREAD = { unknown: 2e-4, known: 5e-6 };
const SCATTER = { least: 0.012, usual: 0.025, most: 0.06 };
/** Of a speed that differs from the one that was seen, or from the one that the file states. */
const SURPRISE_COST = { known: 7, stated: 3 };

/** A guess at a section's pace, in samples a millimetre. */
export interface PaceGuess {
  pace: number;
  spread: number;
  cost: number;
  /** Whether it contradicts what was known. */
  isSurprise: boolean;
}

/** Whether a section has shown its pace well enough for others to go by. */
export function showsPace({ pace, paceVariance }: Timing): boolean {
  return paceVariance < (0.05 * pace) ** 2;
}

/** What the layers so far have taught about the machine. */
export class Machine implements Clock {
  scatter: number = SCATTER.usual;
  joining: Joining = "within-commands";
  order: Order = "file";
  /** Whether any layer has matched in full, which shows that this is the right scan path. */
  isProven = false;
  /** Whether parts were ever seen in another order than the file's. */
  reorders = false;
  timing: Timing;
  /** By kind, and by part and kind, since each powder may have its own speed. */
  private readonly paces = new Map<string, number>();

  constructor(
    readonly rate: number,
    readonly shortest: number,
  ) {
    this.timing = {
      pace: 0,
      delay: 0,
      paceVariance: 0,
      delayVariance: (DELAY_SPREAD.unknown * rate) ** 2,
      covariance: 0,
    };
  }

  /** The scatters to try. A machine may be less steady than usual. */
  get scatters(): number[] {
    return this.isProven ? [this.scatter] : [SCATTER.usual, SCATTER.most];
  }

  /** Likeliest first. `sibling` is the pace of another section of the same kind in this layer. */
  guesses({ part, kind, parameters: { speed } }: Section, sibling?: number): PaceGuess[] {
    const seen = [this.paces.get(`${part}\n${kind}`), sibling ?? this.paces.get(kind)].filter(
      (pace) => pace !== undefined,
    );
    const guesses = seen
      .filter((pace, index) => index === 0 || Math.abs(pace / seen[0] - 1) > SPREAD.known)
      .map((pace, index) => ({ pace, spread: SPREAD.known, cost: 2 * index, isSurprise: false }));
    if (speed && seen.length === 0)
      guesses.push({ pace: this.rate / speed, spread: SPREAD.stated, cost: 0, isSurprise: false });
    const isSurprise = seen.length > 0;
    const cost = Math.log(SPEEDS.length) + (isSurprise ? SURPRISE_COST.known : speed ? SURPRISE_COST.stated : 0);
    for (const tried of SPEEDS) guesses.push({ pace: this.rate / tried, spread: SPREAD.tried, cost, isSurprise });
    return guesses;
  }

  /** A section of few tracks fits any speed, so it cannot overturn one that is known. */
  learnPace({ part, kind }: Section, timing: Timing, mayOverturn: boolean): void {
    for (const key of showsPace(timing) ? [kind, `${part}\n${kind}`] : [])
      if (mayOverturn || !this.paces.has(key)) this.paces.set(key, timing.pace);
  }

  /** `scatter` is what this many tracks of a whole layer showed, and `timing` is that of its last. */
  learn(timing: Timing, scatter: number, tracks: number): void {
    const weight = tracks / (tracks + (this.isProven ? 100 : 10));
    const blend = Math.sqrt(weight * scatter ** 2 + (1 - weight) * this.scatter ** 2);
    this.scatter = clamp(blend, SCATTER.least, SCATTER.most);
    this.timing = { ...timing, delayVariance: timing.delayVariance + (DELAY_SPREAD.known * this.rate) ** 2 };
    this.isProven = true;
  }
}
