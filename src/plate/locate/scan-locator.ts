import { groupBy, range } from "../../base/lists.js";
import { sum } from "../../base/statistics.js";
import { count, percent } from "../../base/wording.js";
import type { Piece } from "../../signal/segment.js";
import { SURE } from "../match/hypothesis.js";
import type { Match, Matcher } from "../match/matcher.js";
import { pointAlong, type Section, type Strokes } from "../match/strokes.js";
import { QUANTITIES, type StatedParameters } from "../parameters.js";
import type { Scan } from "../scan/scan.js";
import { followScan } from "./follow-scan.js";
import { footprintsOf } from "./footprints.js";
import { durationsOf, type Follower, type Located, type Locator, locatedIn } from "./locator.js";

/** The layers that a misnumbered one is likeliest to be, by their distance. */
const NEIGHBOURS = [1, -1, 2, -2, 3, -3];
/** The share of a part's laser time that may go unnamed, and of a layer's that may lie elsewhere than matched. */
const MOST_UNSURE = 0.01;

/** Where along its stroke each piece lies. */
function pathsAlong(
  { strokes, strokeOf }: Match,
  pieces: readonly Piece[],
  parts: readonly (string | null)[],
  steps: number,
): Located["paths"] {
  const { durations, indices } = durationsOf(pieces);
  let before = 0;
  return pieces.map(({ length }, at) => {
    const track = indices[at];
    before = track === indices[at - 1] ? before + pieces[at - 1].length : 0;
    if (parts[at] === null) return undefined;
    const [line, whole] = [strokes.lines[strokeOf[track]], strokes.lengths[strokeOf[track]]];
    const shares = line.length > 4 ? range(steps + 1).map((step) => step / steps) : [0, 0.5, 1];
    return shares.flatMap((share) => pointAlong(line, whole, (before + share * length) / durations[track]));
  });
}

function sectionsOfStrokes({ sections }: Strokes): Section[] {
  return sections.flatMap((section) => Array<Section>(section.end - section.first).fill(section));
}

/** What the scan path states for a part in this layer, if that is the same for all its vectors. */
function onlyParameters({ sections }: Strokes, part: string | null): StatedParameters | undefined {
  const [first, ...others] = sections.filter((section) => section.part === part).map(({ parameters }) => parameters);
  return others.every((other) => QUANTITIES.every((name) => other[name] === first[name])) ? first : undefined;
}

/** Finds parts by a scan path: from the tracks' durations and, where they were recorded, from their positions. */
export class ScanLocator implements Locator {
  constructor(
    private readonly scan: Scan,
    readonly matcher: Matcher,
    /** Into so many steps a piece that bends is divided. */
    private readonly steps = 2,
  ) {}

  locate(layer: number, pieces: readonly Piece[]): Located {
    const { durations, indices } = durationsOf(pieces);
    const nowhere = locatedIn(
      pieces,
      pieces.map(() => null),
    );
    if (pieces.length === 0) return nowhere;
    const match = this.matcher.match(layer, durations);
    const other = match?.isPlain ? undefined : this.betterLayer(layer, durations, match);
    if (other !== undefined)
      return {
        ...nowhere,
        mismatch: `Its tracks are those of layer ${other} of the scan path, so its number is wrong.`,
      };
    if (!match)
      return {
        ...nowhere,
        mismatch: `Its ${count(durations.length, "track")} do not match this layer of the scan path.`,
      };

    const matched = indices.map((track) => match.partOf[track]);
    const hasPositions = pieces.some(({ path }) => path);
    const parts = hasPositions ? this.byPosition(match, pieces, matched) : matched;
    if (!parts) {
      const mismatch = "Its positions do not lie on the scan path's parts. Check the scale and offset in the rig.";
      return { ...nowhere, mismatch };
    }
    this.matcher.learn(match);
    const { strokes, strokeOf } = match;
    const sections = sectionsOfStrokes(strokes);
    const byPart = groupBy(sections.keys(), (stroke) => sections[stroke].part);
    const places = new Map([...byPart.values()].flatMap((own) => own.map((stroke, place) => [stroke, place])));
    // Where positions outrank the durations, the stroke is a twin's, and the part's own lies at the same place among its strokes.
    const parameters = indices.map((track, at) => {
      const stroke = byPart.get(parts[at] as string)?.[places.get(strokeOf[track]) ?? -1];
      return stroke === undefined ? onlyParameters(strokes, parts[at]) : sections[stroke].parameters;
    });
    return {
      ...locatedIn(pieces, parts),
      parameters,
      lengths: indices.map((track) => strokes.lengths[strokeOf[track]] ?? 0),
      ...(!hasPositions && {
        paths: pathsAlong(match, pieces, parts, this.steps),
        alike: match.isReordered ? [] : match.alike,
      }),
      incomplete: this.incompleteParts(match, pieces, parts, indices),
    };
  }

  follow(layer: number): Follower {
    const strokes = this.matcher.strokesOf(layer);
    let follower: Follower | undefined;
    const byPosition = (): Follower => {
      const partsAt = footprintsOf(strokes);
      return ({ path }) => {
        const parts = path ? partsAt(path) : [];
        return [parts.length === 1 ? { part: parts[0], parameters: onlyParameters(strokes, parts[0]) } : null];
      };
    };
    return (piece) => {
      // Positions do not tell a part's contours from its hatches.
      follower ??=
        piece.path && strokes.sections.every(({ part }) => onlyParameters(strokes, part))
          ? byPosition()
          : followScan(strokes, this.matcher.machine);
      return follower(piece);
    };
  }

  private betterLayer(layer: number, durations: readonly number[], match: Match | undefined): number | undefined {
    return NEIGHBOURS.map((step) => layer + step).find((other) => {
      const rival = this.scan.lengthsIn(other).size > 0 ? this.matcher.match(other, durations, false) : undefined;
      return rival?.isWhole && rival.cost < (match?.isWhole ? match.cost - SURE : Infinity);
    });
  }

  /** Positions outrank the file's order. Where they contradict the durations, they cannot be trusted either. */
  private byPosition(
    match: Match,
    pieces: readonly Piece[],
    matched: readonly (string | null)[],
  ): Located["parts"] | undefined {
    const partsAt = footprintsOf(match.strokes);
    const groups = new Map(match.alike.flatMap((parts, group) => parts.map((part) => [part, group])));
    let astray = 0;
    const parts = pieces.map(({ path, length }, at) => {
      const [near, part] = [path ? partsAt(path) : [], matched[at]];
      if (part === null) return near.length === 1 ? near[0] : null;
      if (near.includes(part)) return part;
      if (near.length === 1 && groups.has(part) && groups.get(part) === groups.get(near[0])) return near[0];
      astray += length;
      return null;
    });
    return astray > MOST_UNSURE * sum(pieces.map(({ length }) => length)) ? undefined : parts;
  }

  private incompleteParts(
    match: Match,
    pieces: readonly Piece[],
    parts: Located["parts"],
    indices: readonly number[],
  ): Map<string, string> {
    const { strokes, strokeOf, missing } = match;
    const partOfStroke = sectionsOfStrokes(strokes).map(({ part }) => part);
    const times = new Map<string, { all: number; unsure: number }>();
    for (const [at, { length }] of pieces.entries()) {
      const likeliest = parts[at] ?? partOfStroke[strokeOf[indices[at]]];
      const time = times.get(likeliest) ?? { all: 0, unsure: 0 };
      times.set(likeliest, { all: time.all + length, unsure: time.unsure + (parts[at] === null ? length : 0) });
    }
    const incomplete = new Map<string, string>();
    for (const [part, { all, unsure }] of times) {
      if (unsure <= Math.max(MOST_UNSURE * all, 3 * this.matcher.machine.shortest)) continue;
      const isTwin = unsure === all && match.alike.some((group) => group.includes(part));
      const reason = isTwin
        ? "It has the shape of another part, and the machine did not keep to the scan file's order."
        : `About ${percent(unsure / all, 0)} of its laser time could not be told from another part's.`;
      incomplete.set(part, reason);
    }
    for (const [part, share] of missing)
      incomplete.set(part, `The scan path shows that about ${percent(Math.max(share, 0.01), 0)} of it is missing.`);
    return incomplete;
  }
}
