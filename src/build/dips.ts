import { range } from "../base/lists.js";
import { percent } from "../base/wording.js";
import { expectedAfter, SHORT_LAYER } from "../signal/layer-cutter.js";
import type { Doubt, LayerResult } from "../verdict/verdict.js";

/** A section that stays small for longer has changed. */
const LONGEST_DIP = 20;
/** A pattern has three dips in a row, whose layers are alike within this share, at most so many layers apart. */
const PATTERN = { slack: 0.15, period: (length: number): number => Math.max(10, 3 * length) };
/** In a section of a few tracks, one more or less is chance. */
const FEWEST_TRACKS_LOST = 1.5;

export interface LateDoubt {
  layer: number;
  doubt: Doubt;
}

export interface Section extends Pick<LayerResult, "layer" | "laserSeconds" | "tracks"> {
  /** The shortest dip that it lies in: its layers, and the laser time of the smaller of the two beside it. */
  dip?: { length: number; around: number };
}

/**
 * The signals cannot tell a layer that lost a piece from a smaller section. But a section seldom drops abruptly and
 * soon comes back, unless it does so again and again. Nor is it often small in just the first or the last layer.
 */
export class DipDetector {
  private readonly sections: Section[] = [];
  /** The places of dips that may yet turn out to be a pattern. */
  private open: number[] = [];
  private firstShare = SHORT_LAYER;

  /** The laser seconds of the next layer, or 0 before the first. */
  get expected(): number {
    return expectedAfter(this.sections.slice(-LONGEST_DIP).map(({ laserSeconds }) => laserSeconds)) ?? 0;
  }

  /** Takes the layers in order. A first one needs `firstShare` of the laser time of the next. */
  add({ layer, laserSeconds, tracks }: Section, firstShare = SHORT_LAYER): LateDoubt[] {
    const { sections } = this;
    if (sections.at(-1)?.layer === layer) sections.pop();
    const end = sections.push({ layer, laserSeconds, tracks }) - 1;
    if (end === 0) this.firstShare = firstShare;
    if (end === 1) this.mark(0, 1, laserSeconds, this.firstShare);
    for (let from = end - 1; from >= Math.max(end - LONGEST_DIP, 1); from--)
      this.mark(from, end, Math.min(sections[from - 1].laserSeconds, laserSeconds));
    return this.settle(false);
  }

  /** Settles all, as the build has ended or broken off. */
  flush(): LateDoubt[] {
    const last = this.sections.length - 1;
    if (last > 0) this.mark(last, last + 1, this.sections[last - 1].laserSeconds);
    return this.settle(true);
  }

  private mark(from: number, to: number, around: number, share = SHORT_LAYER): void {
    const isShort = ({ laserSeconds, tracks }: Section): boolean =>
      laserSeconds < share * around &&
      around - laserSeconds > (FEWEST_TRACKS_LOST * laserSeconds) / Math.max(tracks, 4);
    if (!isShort(this.sections[from]) || !this.sections.slice(from, to).every(isShort)) return;
    for (let place = from; place < to; place++) {
      if (!this.sections[place].dip) this.open.push(place);
      this.sections[place].dip ??= { length: to - from, around };
    }
  }

  private isInPattern(place: number, length: number): boolean {
    const { sections } = this;
    const offBy = (other?: Section): number => Math.log((other?.laserSeconds ?? NaN) / sections[place].laserSeconds);
    const repeats = (from: number, to: number): boolean =>
      [from, to].every((end) => Math.abs(offBy(sections[end])) <= PATTERN.slack) &&
      sections.slice(from, to).some((between) => offBy(between) > PATTERN.slack);
    const periods = range(PATTERN.period(length) + 1).slice(length + 1);
    return periods.some((period) =>
      [place - period, place, place + period].some((at) => repeats(at - period, at) && repeats(at, at + period)),
    );
  }

  private settle(isFinal: boolean): LateDoubt[] {
    const found: LateDoubt[] = [];
    this.open = this.open.filter((place) => {
      const { layer, laserSeconds, dip } = this.sections[place];
      if (!dip || this.isInPattern(place, dip.length)) return false;
      if (!isFinal && this.sections.length - 1 < place + 2 * PATTERN.period(dip.length) + dip.length) return true;
      const share = percent(laserSeconds / dip.around, 0);
      const reason = `It has only ${share} of the laser time of its neighbours, so part of it may be missing.`;
      found.push({ layer, doubt: { cause: "incomplete", reason } });
      return false;
    });
    return found;
  }
}
