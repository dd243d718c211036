import { range } from "../../base/lists.js";
import { SURE } from "../../plate/match/hypothesis.js";
import type { Matcher } from "../../plate/match/matcher.js";
import type { Scan } from "../../plate/scan/scan.js";
import type { Burst, Cut } from "../../signal/layer-cutter.js";

/** How many layers ahead a lost count is sought. */
const REACH = 200;
/** So many bursts wait to be told apart: as pieces of one layer, and while several numbers fit. */
const MOST_HELD = { pieces: 4, bursts: 10 };
const STRAY_TRACKS = 2;

type TimedBurst = Burst & { durations: number[] };

/**
 * Numbers the bursts of a stream by a scan path, in place of `LayerCutter`. Where the count is lost, it is regained as
 * soon as the latest bursts fit only one run of layers.
 */
export class ScanCutter<Piece extends TimedBurst> {
  private held: Piece[] = [];
  private uncertainty: string | null = null;
  /** While the count is lost: the lowest number that the next burst can have. */
  private floor = 0;
  /** What each number for the latest burst costs, and how many of those held agree with it. */
  private candidates = new Map<number, number>();
  private run = 0;

  constructor(
    private next: number,
    private readonly scan: Scan,
    private readonly matcher: Matcher,
  ) {}

  get upcoming(): [number, number] | null {
    return this.uncertainty
      ? null
      : [this.likeliest, this.held.length > 0 ? this.after(this.likeliest) : this.likeliest];
  }

  get likeliest(): number {
    const [latest] = this.candidates.keys();
    return latest === undefined ? this.after(this.next - 1) : this.after(latest);
  }

  add(burst: Piece): Cut<Piece>[] {
    if (this.uncertainty) return this.seek(burst);
    const layer = this.likeliest;
    const pieces = [...this.held, burst];
    const match = this.matcher.match(
      layer,
      pieces.flatMap(({ durations }) => durations),
    );
    if (
      match?.isPlain ||
      (match?.isWhole && (pieces.length > 1 || this.fitting(burst, this.nearby(layer, 3)).has(layer)))
    )
      return this.give(layer, pieces);
    if (burst.tracks <= STRAY_TRACKS) return [{ kind: "stray", before: layer, burst }];
    // What is held is a layer that lost a stretch, if the next one follows it.
    if (this.held.length > 0 && this.matcher.match(this.after(layer), burst.durations)?.isWhole)
      return [...this.give(layer, this.held), ...this.give(this.after(layer), [burst])];
    if (pieces.length <= MOST_HELD.pieces && this.fitting(burst, this.nearby(layer, REACH)).size === 0) {
      this.held = pieces;
      return [];
    }
    this.loseCount(`the tracks that followed layer ${layer - 1} are not those of layer ${layer} in the scan path`);
    return this.seek(burst);
  }

  flush(): Cut<Piece>[] {
    if (!this.uncertainty && this.held.length === 1) return this.give(this.likeliest, this.held);
    if (this.held.length > 0) this.loseCount("the last tracks fit no layer of the scan path");
    const cuts = this.guess(this.held.length);
    this.candidates = new Map();
    this.run = 0;
    return cuts;
  }

  setLayer(layer: number): void {
    this.next = layer;
    this.uncertainty = null;
  }

  /** The stream has come back in the layer in which it broke off, as far as can be told. */
  carryOn(layer: number): void {
    this.next = layer;
    this.floor = Math.min(this.floor, layer);
  }

  loseCount(why: string): void {
    if (this.uncertainty === null) this.floor = this.next - 1;
    this.uncertainty ??= why;
    this.candidates = new Map();
    this.run = 0;
  }

  /** The next layer that has any vector. */
  private after(layer: number): number {
    let next = layer + 1;
    while (next >= this.scan.firstLayer && next < this.scan.lastLayer && this.scan.lengthsIn(next).size === 0) next++;
    return next;
  }

  private before(layer: number): number {
    let earlier = layer - 1;
    while (earlier > this.scan.firstLayer && this.scan.lengthsIn(earlier).size === 0) earlier--;
    return earlier;
  }

  private nearby(layer: number, reach: number): Map<number, number> {
    return new Map(range(reach + 2).map((step) => [layer - 1 + step, 0]));
  }

  /** Those of the layers that the burst fits about as well as any, each with its cost added. */
  private fitting(burst: Piece, layers: ReadonlyMap<number, number>): Map<number, number> {
    const costs = [...layers].flatMap(([layer, cost]) => {
      const match = this.matcher.match(layer, burst.durations, false);
      return match?.isWhole ? [[layer, cost + match.cost] as const] : [];
    });
    const least = Math.min(...costs.map(([, cost]) => cost));
    return new Map(costs.filter(([, cost]) => cost < least + 2 * SURE));
  }

  private seek(burst: Piece): Cut<Piece>[] {
    const following = new Map([...this.candidates].map(([layer, cost]) => [this.after(layer), cost]));
    const continued = this.fitting(burst, following);
    this.run = continued.size > 0 ? this.run + 1 : 1;
    const reach = REACH + this.next - this.floor;
    this.candidates = continued.size > 0 ? continued : this.fitting(burst, this.nearby(this.floor + 1, reach));
    if (this.candidates.size === 0 && burst.tracks <= STRAY_TRACKS)
      return [{ kind: "stray", before: this.next, burst }];
    this.held.push(burst);
    if (this.candidates.size !== 1)
      return this.guess(this.candidates.size === 0 ? this.held.length - 1 : this.held.length - MOST_HELD.bursts);

    const numbers = [...this.candidates.keys()];
    while (numbers.length < Math.min(this.run, this.held.length)) numbers.unshift(this.before(numbers[0]));
    const known = this.held.splice(-numbers.length);
    // Leftovers of a layer that was cut in two must not take the number of a whole one.
    const cuts = this.held.length > 0 ? this.give(Math.min(this.next, numbers[0] - 1), this.held) : [];
    this.uncertainty = null;
    this.candidates = new Map();
    return [...cuts, ...known.flatMap((whole, index) => this.give(numbers[index], [whole]))];
  }

  /** Gives the oldest bursts the next numbers, for want of better ones. */
  private guess(bursts: number): Cut<Piece>[] {
    const [oldest, rest] = [this.held.slice(0, Math.max(bursts, 0)), this.held.slice(Math.max(bursts, 0))];
    const cuts = oldest.flatMap((burst) => this.give(this.after(this.next - 1), [burst]));
    this.held = rest;
    return cuts;
  }

  private give(layer: number, bursts: Piece[]): Cut<Piece>[] {
    const reason = `Its number is uncertain, because ${this.uncertainty}.`;
    this.held = [];
    this.next = layer + 1;
    return [{ kind: "layer", layer, bursts, doubts: this.uncertainty ? [{ cause: "uncertain-number", reason }] : [] }];
  }
}
