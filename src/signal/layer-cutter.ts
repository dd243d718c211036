import { range } from "../base/lists.js";
import { median, sum } from "../base/statistics.js";
import { count } from "../base/wording.js";

/** What lies between two pauses of a continuous stream. As a rule it is a layer. */
export interface Burst {
  /** The sample at which the laser first came on, and the one at which it last went off. */
  start: number;
  end: number;
  /** Samples with the laser on. */
  laser: number;
  tracks: number;
}

/** Why a layer may not be whole, or not have the number that it was given. */
interface Doubt {
  cause: "incomplete" | "uncertain-number";
  reason: string;
}

export type Cut<Piece extends Burst> =
  { kind: "layer"; layer: number; bursts: Piece[]; doubts: Doubt[] } | { kind: "stray"; before: number; burst: Piece };

/** Layers are alike within this share of their laser time, or within more where the build's layers vary. */
export const LEAST_SLACK = 0.08;
/** A layer with less than this share of its neighbours' laser time is probably not whole. */
export const SHORT_LAYER = 0.75;
const HISTORY = 9;
/** Skin and core may come by turns, with a period of up to so many layers. */
const LONGEST_TURN = 4;
const MOST_PARTS = 4;
const TWO_IN_ONE = 1.75;
const STRAY = { tracks: 2, share: 0.1 };

/** The laser time to expect after these: the latest, unless they have come by turns. */
export function expectedAfter(sizes: readonly number[]): number | undefined {
  const repeats = (period: number, back: number): boolean =>
    Math.abs(Math.log(sizes[sizes.length - back] / sizes[sizes.length - back - period])) <= LEAST_SLACK;
  const turns = range(LONGEST_TURN).map((index) => index + 1);
  return sizes.at(-(turns.find((period) => turns.every((back) => repeats(period, back))) ?? 1));
}

/**
 * Numbers the bursts of a continuous stream. Counting pauses is not enough, as a pause in mid-layer or a stray pulse
 * would shift every later layer. Neighbouring layers take about the same laser time, so a burst that does not is held
 * until those after it tell whether the part's shape changed. If they cannot, numbers are uncertain until one is set.
 */
export class LayerCutter<Piece extends Burst> {
  private readonly held: Piece[] = [];
  /** The laser times of the latest whole layers, and the gaps before them. */
  private sizes: number[] = [];
  private gaps: number[] = [];
  private lastEnd: number | null = null;
  private afterStray = false;
  private isNamed = false;
  private uncertainty: string | null = null;

  constructor(private next: number) {}

  /** The lowest and highest number that the burst now being printed may get. Null while numbers are uncertain. */
  get upcoming(): [number, number] | null {
    return this.uncertainty ? null : [this.next, this.next + this.held.length];
  }

  /** The likeliest number of the burst now being printed. */
  get likeliest(): number {
    return this.next + this.held.length;
  }

  /** Takes a finished burst, and gives all that is settled by it. */
  add(burst: Piece): Cut<Piece>[] {
    this.held.push(burst);
    return this.settle(false);
  }

  /** Settles what is held, because no burst will follow. */
  flush(): Cut<Piece>[] {
    return this.settle(true);
  }

  /** Gives the next burst this number, for certain. Flush first. */
  setLayer(layer: number): void {
    this.next = layer;
    this.uncertainty = null;
    this.lastEnd = null;
    // The count was in doubt, so what was taken for a whole layer may have been none.
    this.sizes = [];
    this.isNamed = true;
  }

  /** Takes the next burst for the rest of this layer, which a break has cut. The count stays as uncertain as it is. */
  carryOn(layer: number): void {
    this.next = layer;
    this.isNamed = true;
  }

  /** Makes numbers uncertain until one is set. `why` is a clause, such as "samples were lost". */
  loseCount(why: string): void {
    this.uncertainty ??= why;
  }

  private settle(final: boolean): Cut<Piece>[] {
    const cuts: Cut<Piece>[] = [];
    while (this.held.length > 0) {
      const cut = this.decide(final);
      if (!cut) break;
      cuts.push(cut);
    }
    return cuts;
  }

  private alike(size: number, other: number): boolean {
    const all = this.sizes.slice(1).map((later, index) => Math.abs(Math.log(later / this.sizes[index])));
    const steps = all.filter((step) => step < -Math.log(SHORT_LAYER));
    return Math.abs(Math.log(size / other)) <= Math.max(LEAST_SLACK, steps.length > 2 ? 3 * median(steps) : 0);
  }

  private decide(final: boolean): Cut<Piece> | undefined {
    const [first, second] = this.held;
    const usual = expectedAfter(this.sizes);
    if (first.tracks <= STRAY.tracks && usual === undefined && !second && !final) return undefined;
    if (first.tracks <= STRAY.tracks && first.laser < STRAY.share * (usual ?? second?.laser ?? 0)) {
      this.afterStray = true;
      return { kind: "stray", before: this.next, burst: this.held.shift() as Piece };
    }
    if (this.isNamed) return this.take(1, null);
    if (usual === undefined || this.alike(first.laser, usual)) return this.take(1);
    return first.laser < usual ? this.decideShort(usual, final) : this.decideLong(usual, final);
  }

  /** Parts of one layer add up to a usual layer, and a smaller section of the part goes on being small. */
  private decideShort(usual: number, final: boolean): Cut<Piece> | undefined {
    const lasers = this.held.map(({ laser }) => laser);
    const [size, second] = lasers;
    if (usual === this.sizes.at(-1) && this.recursIn(this.sizes.toReversed())) return this.take(1);
    const parts = lasers.findIndex((_, last) => this.alike(sum(lasers.slice(0, last + 1)), usual)) + 1;
    if (parts > 0) {
      const following: number | undefined = lasers[parts];
      if (following === undefined && !final) return undefined;
      const next = expectedAfter([...this.sizes, usual]) as number;
      if (following !== undefined && following < SHORT_LAYER * next) return this.take(1);
      this.sizes.push(usual);
      if (following !== undefined && !this.alike(following, next))
        this.loseCount(`layer ${this.next} may be one interrupted layer or ${count(parts, "small one")}`);
      const reason = `The laser paused in mid-layer: ${parts} runs of tracks were joined, as they add up to one layer.`;
      return this.take(parts, { cause: "incomplete", reason });
    }
    if (!final && lasers.length < MOST_PARTS && sum(lasers) < usual) return undefined;

    if (size >= SHORT_LAYER * Math.min(usual, second ?? usual) || this.comesByTurns()) return this.take(1);
    if (!final && lasers.length <= LONGEST_TURN) return undefined;
    const cut = this.take(1, null);
    this.loseCount(`layer ${this.next - 1} was so short that it may not be a layer`);
    return cut;
  }

  /** Two layers with no pause between them, or a whole layer after two halves, look like a doubled section. */
  private decideLong(usual: number, final: boolean): Cut<Piece> | undefined {
    const { sizes, held } = this;
    const [{ laser }, second] = held;
    const isDouble = laser > TWO_IN_ONE * usual && (!second || laser > TWO_IN_ONE * second.laser);
    let why = isDouble && `layer ${this.next} lasted as long as several, so a pause may have been missed`;
    if (sizes.length >= 2 && sizes.length <= MOST_PARTS && this.alike(laser, sum(sizes)))
      why = `the first ${sizes.length} runs of tracks add up to one layer`;
    else if (sizes.length === 1 && usual < SHORT_LAYER * laser)
      why = "the first run of tracks was so short that it may not be a layer";
    if (!why || this.comesByTurns()) return this.take(1);
    if (!final && held.length <= LONGEST_TURN) return undefined;
    this.loseCount(why);
    return this.take(1, isDouble && second ? null : undefined);
  }

  /** Whether the first burst held is like one shortly before or after it, with other sizes between. */
  private comesByTurns(): boolean {
    return this.recursIn(this.held.slice(1).map(({ laser }) => laser)) || this.recursIn(this.sizes.toReversed());
  }

  private recursIn(others: readonly number[]): boolean {
    const alike = others.slice(0, LONGEST_TURN).map((other) => this.alike(other, this.held[0].laser));
    return alike.some((isAlike, index) => isAlike && alike[index - 1] === false);
  }

  /** Makes a layer of the first bursts. One that has a doubt, or null for it, is no measure for those to come. */
  private take(parts: number, doubt?: Doubt | null): Cut<Piece> {
    const bursts = this.held.splice(0, parts);
    if (this.lastEnd !== null) {
      const gap = bursts[0].start - this.lastEnd;
      if (this.afterStray && this.gaps.length > 0 && gap > TWO_IN_ONE * median(this.gaps))
        this.loseCount(`a short pulse before layer ${this.next} took a recoat of its own, so it may have been a layer`);
      this.gaps = [...this.gaps, gap].slice(-HISTORY);
    }
    this.lastEnd = bursts[parts - 1].end;
    this.afterStray = false;
    this.isNamed = false;
    if (doubt === undefined) this.sizes = [...this.sizes, bursts[0].laser].slice(-HISTORY);

    const doubts: Doubt[] = doubt ? [doubt] : [];
    if (this.uncertainty)
      doubts.unshift({ cause: "uncertain-number", reason: `Its number is uncertain, because ${this.uncertainty}.` });
    return { kind: "layer", layer: this.next++, bursts, doubts };
  }
}
