import { groupBy } from "../../base/lists.js";
import { sum } from "../../base/statistics.js";
import { duration, formatNumber, listOf } from "../../base/wording.js";
import type { ScoreEvent } from "../../model/scoring/window-result.js";
import type { Located, Locator } from "../../plate/locate/locator.js";
import { offSpeeds } from "../../plate/locate/speeds.js";
import { locatorOf, type Plate } from "../../plate/open-plate.js";
import { statedTogether } from "../../plate/parameters.js";
import { type Plan, planRowOf } from "../../plate/plan.js";
import { NO_PART, planOfPart } from "../../plate/plate-plan.js";
import type { Rig } from "../../signal/rig.js";
import type { Piece } from "../../signal/segment.js";
import type { PartLayer } from "../../verdict/observation.js";
import type { Caveat } from "../../verdict/qualification.js";
import type { Doubt } from "../../verdict/verdict.js";
import { incomplete } from "../wholeness.js";
import { Roll } from "./roll.js";

/** Laser time in no part needs no verdict up to these seconds or, beside a scan path, this share of its layer. */
const TRIFLE = { seconds: 0.001, share: 0.0005 };
const UNMATCHED: Doubt = { cause: "unmatched", reason: "It is not surely any vector of the scan path." };
const SEVERAL_LASERS: Doubt = {
  cause: "several-lasers",
  reason: "The scan file uses several lasers, whose signals mix and cannot be judged.",
};

export function isPiece(event: ScoreEvent): event is ScoreEvent & Piece {
  return "length" in event;
}

/** Divides the layers of a plate among its parts. */
export class Divider {
  readonly locator: Locator;
  readonly roll: Roll;
  private readonly restOnOrder = new Set<string>();
  private readonly plans = new Map<string, Plan>();
  private hasLackedPositions = false;

  constructor(
    private readonly plate: Plate,
    private readonly rig: Rig,
    private readonly onCaveat: (caveat: Caveat) => void,
  ) {
    this.locator = locatorOf(plate, rig);
    this.roll = new Roll(plate);
  }

  /** One for each part that has, or should have, laser time in this layer. `doubts` speak against all of them. */
  divide(layer: number, events: readonly ScoreEvent[], doubts: readonly Doubt[]): PartLayer[] {
    const pieces = events.filter(isPiece);
    const located = this.locator.locate(layer, pieces);
    this.noteOrder(located);
    if (!this.plate.scan && !this.hasLackedPositions && pieces.length > 0 && !pieces.some(({ path }) => path)) {
      this.hasLackedPositions = true;
      const message = `The rig has a position, but layer ${layer} was recorded with none, so its parts are not told apart.`;
      this.onCaveat({ kind: "plate", message, blocksPass: false });
    }
    const partOfTrack = new Map(pieces.map(({ track }, at) => [track, located.parts[at] ?? NO_PART]));
    const bars = this.barsOn(layer, pieces, located);
    const placed = [
      ...pieces.map((piece, at) => ({
        part: located.parts[at] ?? NO_PART,
        event: { ...piece, path: located.paths[at], parameters: located.parameters?.[at], bar: bars[at] },
      })),
      ...events.flatMap((event) =>
        event.kind === "stuck-trigger" ? { part: partOfTrack.get(event.track) ?? NO_PART, event } : [],
      ),
    ];
    const byPart = groupBy(placed, ({ part }) => part);
    const { mismatch } = located;
    const unmatched = mismatch ? [{ cause: "unmatched", reason: mismatch } as const] : [];
    const shared = this.hasSeveralLasers ? [SEVERAL_LASERS, ...doubts] : [...doubts, ...unmatched];
    const isHeard = pieces.length > 0 && !mismatch;

    const parts = new Set([...this.roll.expected(layer, isHeard), ...byPart.keys()]);
    return [...(parts.size > 0 ? parts : [NO_PART])].map((part): PartLayer => {
      const own = byPart.get(part)?.map(({ event }) => event) ?? [];
      const [lack, joins] = [located.incomplete.get(part), located.joins.get(part)];
      const heard = {
        part,
        layer,
        events: own,
        doubts: [...shared, ...(lack ? [incomplete(lack)] : [])],
        notes: joins && { joins },
      };
      if (part === NO_PART) return this.inNoPart(heard, pieces, isHeard && parts.size > 1);
      if (own.length > 0) return heard;
      if (this.plate.scan?.lengthsIn(layer).has(part) === false)
        return { ...heard, excuse: "The scan path has nothing of it here." };
      if (heard.doubts.length > 0 || !isHeard) return heard;
      if (this.plate.scan) return { ...heard, excuse: "Its vectors here are too short to show as tracks." };
      return { ...heard, doubts: [{ cause: "missing", reason: "No laser time lies in it." }] };
    });
  }

  get hasSeveralLasers(): boolean {
    return (this.plate.scan?.lasers ?? 0) > 1;
  }

  /** For each piece, why it cannot be judged at its stated parameters, if it cannot. */
  private barsOn(layer: number, pieces: readonly Piece[], located: Located): (Doubt | undefined)[] {
    if (this.hasSeveralLasers) return pieces.map(() => SEVERAL_LASERS);
    const stated = located.parts.map((part, at) => {
      if (part === null) return undefined;
      const plan = this.plans.get(part) ?? planOfPart(this.plate.plans, part);
      this.plans.set(part, plan);
      return statedTogether(located.parameters?.[at], planRowOf(plan, layer)?.parameters);
    });
    return offSpeeds(pieces, located, stated, this.rig.rate).map((speed, at) =>
      speed === undefined
        ? undefined
        : {
            cause: "unknown-parameters",
            reason: `Its vectors ran at about ${formatNumber(Math.round(speed))} mm/s, where ${formatNumber(stated[at]?.speed as number)} mm/s is stated.`,
          },
    );
  }

  private inNoPart(heard: PartLayer, all: readonly Piece[], isBesideParts: boolean): PartLayer {
    const { scan } = this.plate;
    const [seconds, ofLayer] = [heard.events.filter(isPiece), all].map(
      (some) => sum(some.map(({ length }) => length)) / this.rig.rate,
    );
    if (isBesideParts && seconds <= Math.max(TRIFLE.seconds, scan ? TRIFLE.share * ofLayer : 0))
      return { ...heard, excuse: `It is only ${duration(seconds)} of laser time.` };
    if (
      scan &&
      ofLayer === 0 &&
      heard.layer > scan.firstLayer &&
      heard.layer < scan.lastLayer &&
      scan.lengthsIn(heard.layer).size === 0
    )
      return { ...heard, excuse: "The scan path has nothing here." };
    return scan && isBesideParts ? { ...heard, doubts: [...heard.doubts, UNMATCHED] } : heard;
  }

  private noteOrder({ alike }: Located): void {
    const parts = alike.filter((group) => group.some((part) => !this.restOnOrder.has(part))).flat();
    if (parts.length === 0) return;
    for (const part of parts) this.restOnOrder.add(part);
    const message =
      `Parts ${listOf(parts)} have the same shape as another, in some layer or in all. Their names rest on the ` +
      "machine printing them in the order of the scan file.";
    this.onCaveat({ kind: "plate", message, blocksPass: false, parts });
  }
}
