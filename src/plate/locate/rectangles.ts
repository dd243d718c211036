import { InputError } from "../../base/errors.js";
import { readTable, spellingKey } from "../../base/read-table.js";
import type { Piece } from "../../signal/segment.js";
import type { Box } from "../box.js";
import { millimetresIn } from "../heights.js";
import { middleOf } from "../place.js";
import { LIMITS, overLimit } from "../scan/limits.js";
import { type Follower, type Located, type Locator, locatedIn } from "./locator.js";

/** A contour lies on its part's edge, and the mirrors' signals are noisy, so a point may lie this many mm outside. */
const MARGIN = 0.3;
const CORNERS = ["x0", "y0", "x1", "y1"] as const;

export interface Rectangle {
  /** Or the body, where it has a `parent`. */
  part: string;
  parent?: string;
  box: Box;
}

/** Reads `--parts`. A part may have several rectangles, and two parts' may touch but not overlap. */
export function readRectangles(path: string, onWarning?: (message: string) => void): Rectangle[] {
  const rows = readTable(path, {
    kind: "list of parts",
    required: ["part", ...CORNERS],
    optional: ["body"],
    onWarning,
  });
  if (rows.length > LIMITS.parts) throw overLimit(path, "rectangles", LIMITS.parts);
  const names = new Map<string, string>();
  const rectangles = rows.map((row): Rectangle => {
    const [x0, y0, x1, y1] = CORNERS.map((corner) => {
      const unit = millimetresIn(row.units[corner] ?? "mm");
      if (!unit) throw row.error(`${corner} is in "${row.units[corner]}", where a length such as mm is needed.`);
      return unit * (row.number(corner) as number);
    });
    if (x0 === x1 || y0 === y1) throw row.error("the rectangle has no area.\nGive two opposite corners.");
    const [part, parent] = [row.text("body") || row.text("part"), row.text("part")].map((typed) => {
      names.set(spellingKey(typed), names.get(spellingKey(typed)) ?? typed);
      return names.get(spellingKey(typed)) as string;
    });
    return {
      part,
      ...(row.text("body") !== "" && { parent }),
      box: [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)],
    };
  });
  for (const [index, { part, box }] of rectangles.entries()) {
    const other = rectangles.findIndex(
      ({ part: name, box: next }) =>
        next[0] < box[2] && box[0] < next[2] && next[1] < box[3] && box[1] < next[3] && name !== part,
    );
    if (other < 0) continue;
    throw new InputError(
      `${path}, rows ${rows[index].row} and ${rows[other].row}: parts ${part} and ${rectangles[other].part} overlap.\n` +
        "Give a part several smaller rectangles, or use --scan.",
    );
  }
  return rectangles;
}

function distanceTo({ box }: Rectangle, [x, y]: readonly number[]): number {
  return Math.max(box[0] - x, x - box[2], box[1] - y, y - box[3]);
}

/** That which holds a point, or else the nearest. */
export function rectangleAt(rectangles: readonly Rectangle[], point: readonly number[]): Rectangle {
  return rectangles.reduce((a, b) => (distanceTo(b, point) < distanceTo(a, point) ? b : a));
}

/** A piece belongs to the rectangle that holds its middle. */
export class RectangleLocator implements Locator {
  private latest: Rectangle;

  constructor(private readonly rectangles: readonly Rectangle[]) {
    this.latest = rectangles[0];
  }

  locate(_layer: number, pieces: readonly Piece[]): Located {
    const parts = pieces.map((piece) => this.partOf(piece));
    const located = locatedIn(pieces, parts);
    const unplaced = pieces.filter(({ path }) => !path).length;
    if (unplaced === 0) return located;
    const reason = `${unplaced === pieces.length ? "The layer has" : "Some of the layer's tracks have"} no positions.`;
    return { ...located, incomplete: new Map(this.rectangles.map(({ part }) => [part, reason])) };
  }

  follow(): Follower {
    return (piece) => {
      const part = this.partOf(piece);
      return [part === null ? null : { part }];
    };
  }

  private partOf({ path }: Piece): string | null {
    if (!path) return null;
    const point = middleOf(path);
    if (distanceTo(this.latest, point) > 0) this.latest = rectangleAt(this.rectangles, point);
    return distanceTo(this.latest, point) <= MARGIN ? this.latest.part : null;
  }
}
