import type { Scan } from "../scan/scan.js";
import { type Fit, fitTracks } from "./fit.js";
import { SURE } from "./hypothesis.js";
import { Machine } from "./machine.js";
import { ORDERS, type Order } from "./section-order.js";
import { JOININGS, type Joining, lookAlikes, reversed, type Strokes, strokesOf } from "./strokes.js";

/** Past these shares of missing and of extra laser time, what is left proves too little to name a part. */
const MOST = { missing: 0.75, stray: 0.1 };
/** Parts look alike if their strokes differ by less than so many times the scatter of durations. */
const ALIKE = 3;
const TRACKS_TO_SURPRISE = 4;
const MANY = { tracks: 5000, sections: 30 };

type Candidate = Fit & { joining: Joining; order: Order };

/** Tracks matched to one layer of a scan path. */
export interface Match extends Candidate {
  /** Whether it is whole, at speeds that were seen before. Then no other explanation need be sought. */
  isPlain: boolean;
  /** Whether the parts came in another order than the file's. */
  isReordered: boolean;
  /** Groups of parts whose names rest on the file's order. Where the machine departs from that, they are not named. */
  alike: string[][];
}

function isPlain({ isWhole, printed }: Fit): boolean {
  return isWhole && !printed.some(({ isSurprise }) => isSurprise);
}

function keepAgreed(match: Fit, other: readonly (string | null)[]): void {
  match.partOf = match.partOf.map((part, track) => (other[track] === part ? part : null));
}

function isReordered({ strokes, printed }: Fit): boolean {
  const seen = new Set(printed.map(({ section }) => section));
  const order = (sections: Iterable<{ part: string }>): string =>
    [...new Set([...sections].map(({ part }) => part))].join("\n");
  return order(seen) !== order(strokes.sections.filter((section) => seen.has(section)));
}

/** Matches the trigger's tracks to a scan path's vectors by their durations, and learns the machine's habits. */
export class Matcher {
  readonly machine: Machine;

  /** `shortest` is the fewest samples that show as a track. */
  constructor(
    private readonly scan: Pick<Scan, "blocksOf">,
    rate: number,
    shortest: number,
    private readonly partOf?: (body: string) => string | undefined,
  ) {
    this.machine = new Machine(rate, shortest);
  }

  strokesOf(layer: number): Strokes {
    return strokesOf(this.scan.blocksOf(layer), this.machine.joining, this.partOf);
  }

  /**
   * Tracks of these durations, in samples, as this layer; or nothing if they are not. It changes no state. A search that
   * is not thorough takes the machine's habits as given.
   */
  match(layer: number, durations: readonly number[], isThorough = true): Match | undefined {
    const { machine } = this;
    const [fit, ...others] = this.candidates(layer, durations, isThorough).sort((a, b) => a.cost - b.cost);
    if (!fit || !(fit.isWhole || (machine.isProven && fit.missingShare < MOST.missing && fit.strayShare < MOST.stray)))
      return undefined;
    const alike = lookAlikes(fit.strokes, ALIKE * machine.scatter);
    const match = { ...fit, isPlain: isPlain(fit), isReordered: isReordered(fit), alike };
    for (const other of others)
      if (fit.order !== "file" && other.cost < fit.cost + SURE) keepAgreed(match, other.partOf);
    if (!fit.isWhole && isThorough) this.crossCheck(match, durations);
    const unnamed = new Set(match.isReordered || machine.reorders ? alike.flat() : []);
    return { ...match, partOf: match.partOf.map((part) => (part !== null && unnamed.has(part) ? null : part)) };
  }

  private candidates(layer: number, durations: readonly number[], isThorough: boolean): Candidate[] {
    const { machine } = this;
    const blocks = this.scan.blocksOf(layer);
    const found: Candidate[] = [];
    const counts = new Set([0]);
    for (const joining of new Set([machine.joining, ...(isThorough ? JOININGS : [])])) {
      const strokes = strokesOf(blocks, joining, this.partOf);
      const { length } = strokes.lengths;
      if (counts.has(length) || length < (1 - MOST.stray) * durations.length - 3) continue;
      counts.add(length);
      for (const scatter of machine.scatters) {
        for (const order of new Set([machine.order, ...(isThorough ? ORDERS : [])])) {
          const fit = fitTracks(strokes, durations, machine, { scatter, order });
          if (fit) found.push({ ...fit, cost: fit.cost + (order === machine.order ? 0 : SURE), joining, order });
          // Before the speeds are known, few tracks fit the file's order too easily to leave the others untried.
          if (
            fit &&
            isPlain(fit) &&
            (machine.isProven || durations.length > MANY.tracks || strokes.sections.length > MANY.sections)
          )
            return found;
        }
        if (found.some(isPlain)) return found;
      }
    }
    return found;
  }

  /** Takes a match as the truth. */
  learn({ isWhole, isReordered, joining, order, printed, scatter }: Match): void {
    if (!isWhole) return;
    for (const { section, timing, tracks, isSurprise } of printed)
      this.machine.learnPace(section, timing, !isSurprise || tracks >= TRACKS_TO_SURPRISE);
    this.machine.learn(printed[printed.length - 1].timing, scatter.value, scatter.tracks);
    Object.assign(this.machine, { joining, order, reorders: this.machine.reorders || isReordered });
  }

  /** A search puts a loss as late as it can. One from the other end puts it as early, and only what both say is sure. */
  private crossCheck(match: Match, durations: readonly number[]): void {
    const { machine } = this;
    const back = fitTracks(reversed(match.strokes), durations.toReversed(), machine, {
      scatter: machine.scatter,
      order: match.order,
    });
    keepAgreed(match, back?.partOf.toReversed() ?? []);
    for (const [part, share] of back?.missing ?? []) if (!match.missing.has(part)) match.missing.set(part, share);
    // Around a loss, a few tracks fit somewhere by chance.
    const solid = match.printed.filter(({ tracks, isSurprise }) => tracks >= TRACKS_TO_SURPRISE && !isSurprise);
    const shaky = new Set(
      [...match.missing.keys()].filter((part) => !solid.some(({ section }) => section.part === part)),
    );
    match.partOf = match.partOf.map((part) => (part !== null && shaky.has(part) ? null : part));
    for (const parts of match.alike) {
      const share = Math.max(...parts.map((part) => match.missing.get(part) ?? 0));
      if (share > 0) for (const part of parts) match.missing.set(part, share);
    }
  }
}
