import { groupBy } from "../../base/lists.js";
import { sum } from "../../base/statistics.js";
import { duration, formatNumber, listOf } from "../../base/wording.js";
import type { Model } from "../../model/model.js";
import type { ScoreEvent } from "../../model/scoring/window-result.js";
import { BodyLocator } from "../../plate/bodies/body-locator.js";
import type { Located, Locator } from "../../plate/locate/locator.js";
import { offSpeeds } from "../../plate/locate/speeds.js";
import { locatorOf, type Plate } from "../../plate/open-plate.js";
import { statedTogether } from "../../plate/parameters.js";
import { type Plan, planRowOf } from "../../plate/plan.js";
import { NO_PART, planOfPart } from "../../plate/plate-plan.js";
import type { Rig } from "../../signal/rig.js";
import type { Piece } from "../../signal/segment.js";
import { onParts } from "../../verdict/bodies.js";
import type { Crossing, PartLayer } from "../../verdict/observation.js";
import type { Caveat } from "../../verdict/qualification.js";
import type { Doubt } from "../../verdict/verdict.js";
import { incomplete } from "../wholeness.js";
import { BodyCutter, type PlacedPiece } from "./body-cutter.js";
import { Roll } from "./roll.js";

/** Laser time in no part needs no verdict up to these seconds or, beside a scan path, this share of its layer. */
const TRIFLE = { seconds: 0.001, share: 0.0005 };
const UNMATCHED: Doubt = { cause: "unmatched", reason: "It could not be matched to a vector of the scan path." };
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
  private readonly bodies?: { locator: BodyLocator; cutter: BodyCutter };
  private readonly rig: Rig;
  private readonly restOnOrder = new Set<string>();
  private readonly plans = new Map<string, Plan>();
  private hasLackedPositions = false;

  constructor(
    private readonly plate: Plate,
    model: Model,
    private readonly onCaveat: (caveat: Caveat) => void,
  ) {
    this.rig = model.rig;
    const locator = locatorOf(plate, model.rig);
    this.locator = locator instanceof BodyLocator ? locator.inner : locator;
    if (locator instanceof BodyLocator)
      this.bodies = { locator, cutter: new BodyCutter(model, locator, (body) => this.planOf(body)) };
    this.roll = new Roll(plate);
  }

  /** One for each part that has, or should have, laser time in this layer. `doubts` speak against all of them. */
  divide(
    layer: number,
    events: readonly ScoreEvent[],
    doubts: readonly Doubt[],
  ): { parts: PartLayer[]; crossings: Crossing[] } {
    const pieces = events.filter(isPiece);
    const located = (this.bodies?.locator ?? this.locator).locate(layer, pieces);
    this.noteOrder(located);
    if (!this.plate.scan && !this.hasLackedPositions && pieces.length > 0 && !pieces.some(({ path }) => path)) {
      this.hasLackedPositions = true;
      const message = `The rig has channels for the mirrors' position, but layer ${layer} was recorded without them, so its parts are not told apart.`;
      this.onCaveat({ kind: "plate", message, blocksPass: false });
    }
    const partOfTrack = new Map(pieces.map(({ track }, at) => [track, located.parts[at] ?? NO_PART]));
    const bars = this.barsOn(layer, pieces, located);
    const stated = pieces.map(
      (piece, at) =>
        ({ ...piece, path: located.paths[at], parameters: located.parameters?.[at], bar: bars[at] }) as PlacedPiece,
    );
    const placed = [
      ...stated.flatMap((event, at) => {
        const runs = located.runs?.[at];
        return (runs && this.bodies?.cutter.cut(layer, event, runs)) ?? { part: located.parts[at] ?? NO_PART, event };
      }),
      ...events.flatMap((event) =>
        event.kind === "stuck-trigger" ? { part: partOfTrack.get(event.track) ?? NO_PART, event } : [],
      ),
    ];
    const byPart = groupBy(placed, ({ part }) => part);
    const { mismatch } = located;
    const unmatched = mismatch ? [{ cause: "unmatched", reason: mismatch } as const] : [];
    const shared = this.hasSeveralLasers ? [SEVERAL_LASERS, ...doubts] : [...doubts, ...unmatched];
    const isScored = pieces.length > 0 && !mismatch;

    const parts = new Set([...this.roll.expected(layer, isScored), ...byPart.keys()]);
    const divided = [...(parts.size > 0 ? parts : [NO_PART])].map((part): PartLayer => {
      const own = byPart.get(part)?.map(({ event }) => event) ?? [];
      const [lack, joins] = [located.incomplete.get(part), located.joins.get(part)];
      const given = {
        part,
        layer,
        events: own,
        doubts: [...shared, ...(lack ? [incomplete(lack)] : [])],
        notes: joins && { joins },
      };
      if (part === NO_PART) return this.inNoPart(given, pieces, isScored && parts.size > 1);
      if (own.length > 0) return given;
      if (this.plate.scan?.lengthsIn(layer).has(part) === false)
        return { ...given, excuse: "The scan path has nothing of it here." };
      if (given.doubts.length > 0 || !isScored) return given;
      if (this.plate.scan) return { ...given, excuse: "Its vectors here are too short to show as tracks." };
      return { ...given, doubts: [{ cause: "missing", reason: "No laser time lies in it." }] };
    });
    return { parts: divided, crossings: this.bodies?.cutter.crossings(layer, stated, located.runs ?? []) ?? [] };
  }

  /** A piece that was named while its layer is printed, by body. Without a path, one that may cross has to wait for the end. */
  follow(layer: number, piece: PlacedPiece, name: string): { part: string; event: PlacedPiece }[] {
    const { locator, cutter } = this.bodies ?? {};
    const runs = locator?.runsOf(layer, piece, name, piece.parameters);
    if (runs && cutter) return cutter.cut(layer, piece, runs);
    return locator?.isWhole(name) ? [] : [{ part: name, event: piece }];
  }

  private planOf(part: string): Plan {
    const plan = this.plans.get(part) ?? planOfPart(this.plate.plans, part);
    this.plans.set(part, plan);
    return plan;
  }

  get hasSeveralLasers(): boolean {
    return (this.plate.scan?.lasers ?? 0) > 1;
  }

  /** For each piece, why it cannot be judged at its stated parameters, if it cannot. */
  private barsOn(layer: number, pieces: readonly Piece[], located: Located): (Doubt | undefined)[] {
    if (this.hasSeveralLasers) return pieces.map(() => SEVERAL_LASERS);
    const stated = located.parts.map((part, at) => {
      if (part === null) return undefined;
      return statedTogether(located.parameters?.[at], planRowOf(this.planOf(part), layer)?.parameters);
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

  private inNoPart(given: PartLayer, all: readonly Piece[], isBesideParts: boolean): PartLayer {
    const { scan } = this.plate;
    const [seconds, ofLayer] = [given.events.filter(isPiece), all].map(
      (some) => sum(some.map(({ length }) => length)) / this.rig.rate,
    );
    if (isBesideParts && seconds <= Math.max(TRIFLE.seconds, scan ? TRIFLE.share * ofLayer : 0))
      return { ...given, excuse: `It is only ${duration(seconds)} of laser time, which is too little to matter.` };
    if (
      scan &&
      ofLayer === 0 &&
      given.layer > scan.firstLayer &&
      given.layer < scan.lastLayer &&
      scan.lengthsIn(given.layer).size === 0
    )
      return { ...given, excuse: "The scan path has nothing here." };
    return scan && isBesideParts ? { ...given, doubts: [...given.doubts, UNMATCHED] } : given;
  }

  private noteOrder({ alike }: Located): void {
    const parts = alike.filter((group) => group.some((part) => !this.restOnOrder.has(part))).flat();
    if (parts.length === 0) return;
    for (const part of parts) this.restOnOrder.add(part);
    const message =
      `Parts ${listOf(parts)} have the same shape as another, in some layer or in all. Their names rest on the ` +
      "machine printing them in the order of the scan file.";
    this.onCaveat(onParts(this.plate.plans, { kind: "plate", message, blocksPass: false, parts }));
  }
}
