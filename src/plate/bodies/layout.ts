// Where the bodies of one part lie in one layer, and where they meet.
import { groupBy, range } from "../../base/lists.js";
import { cellOf, forEachCell, neighbourhood } from "../locate/cells.js";
import { type Point, PointGrid } from "./point-grid.js";

/** In mm. Bodies meet where their lines come this close, which is more than a hatch's spacing. */
export const WIDEST_GAP = 0.6;
/** In mm: how far from its planned place an interface is looked for. */
export const REACH = 3;
/** In mm: the cells that tell where bodies are near each other, and the step between the points that stand for a line. */
const [CELL, STEP] = [1, 0.05];
const MOST_MARKS = 24;

/** Lines of x and y that stand for each body: its vectors, or the edges of its rectangles. */
export type Outlines = Map<string, number[][]>;

/** Two bodies that meet, in the order of the plan. */
export type Pair = [first: string, second: string];

type Sample = { at: Point; body: string };

function* pointsOn(line: readonly number[], isWanted: (at: Point) => boolean): Iterable<Point> {
  for (let corner = 0; corner + 4 <= line.length; corner += 2) {
    const [x, y, dx, dy] = [
      line[corner],
      line[corner + 1],
      line[corner + 2] - line[corner],
      line[corner + 3] - line[corner + 1],
    ];
    const steps = Math.ceil(Math.hypot(dx, dy) / STEP) || 1;
    for (let step = 0; step <= steps; step++) {
      const at: Point = [x + (dx * step) / steps, y + (dy * step) / steps];
      if (isWanted(at)) yield at;
    }
  }
}

export class Layout {
  /** The bodies whose lines cross each cell. */
  private readonly bodies = new Map<number, string[]>();
  /** The same for a cell and its neighbours, as far as it has been asked for. */
  private readonly bodiesAround = new Map<number, string[]>();
  /** The points of the bodies where another is near, and the points at which they meet. */
  private readonly samples: PointGrid<Sample>;
  private readonly meetings: { at: Point; pair: Pair }[] = [];
  private readonly interfaces: PointGrid<{ at: Point; pair: Pair }>;
  private readonly withinReach: Set<number>;

  /** `exactly` gives the body at a point, where the outlines are not what is melted. */
  constructor(
    outlines: Outlines,
    private readonly exactly?: (at: Point) => string | undefined,
  ) {
    for (const [body, lines] of outlines) {
      const mark = (cell: number): void => {
        const there = this.bodies.get(cell) ?? [];
        if (!there.includes(body)) this.bodies.set(cell, [...there, body]);
      };
      for (const line of lines) forEachCell(line, CELL, mark);
    }
    const shared = new Set([...this.bodies.keys()].filter((cell) => this.around(cell).length > 1));
    const samples = [...outlines].flatMap(([body, lines]) =>
      lines.flatMap((line) => [...pointsOn(line, (at) => shared.has(cellOf(at, CELL)))].map((at) => ({ at, body }))),
    );
    this.samples = new PointGrid(WIDEST_GAP / 2, samples);
    const byBody = [...groupBy(samples, ({ body }) => body).values()];
    const grids = byBody.map((own) => new PointGrid(WIDEST_GAP / 2, own));
    for (const [first, own] of byBody.entries())
      for (let second = first + 1; second < byBody.length; second++) {
        const pair: Pair = [own[0].body, byBody[second][0].body];
        // An interface runs midway between points that are each other's nearest.
        for (const { at } of own) {
          const other = grids[second].nearest(at, WIDEST_GAP);
          const back = other && grids[first].nearest(other.item.at, WIDEST_GAP);
          if (other && back && other.distance <= back.distance + STEP / 10)
            this.meetings.push({ at: [(at[0] + other.item.at[0]) / 2, (at[1] + other.item.at[1]) / 2], pair });
        }
      }
    this.interfaces = new PointGrid(CELL, this.meetings);
    this.withinReach = new Set([...shared].flatMap((cell) => neighbourhood(cell, REACH / CELL)));
  }

  get pairs(): Pair[] {
    return [...new Set(this.meetings.map(({ pair }) => pair))];
  }

  bodyAt(at: Point): string | undefined {
    if (this.exactly) return this.exactly(at);
    const around = this.around(cellOf(at, CELL));
    return around.length === 1 ? around[0] : this.samples.nearest(at, CELL)?.item.body;
  }

  /** Whether another body may lie within `REACH` of this point. */
  isNearOthers(at: Point): boolean {
    return this.withinReach.has(cellOf(at, CELL));
  }

  interfaceNear(at: Point, reach: number): { pair: Pair; distance: number } | undefined {
    const found = this.isNearOthers(at) ? this.interfaces.nearest(at, reach) : undefined;
    return found && { pair: found.item.pair, distance: found.distance };
  }

  /** A few points along an interface, to draw it by. Each has x and y, and the direction towards the second body. */
  marksOf(pair: Pair): number[][] {
    const own = this.meetings.filter((meeting) => meeting.pair === pair);
    const spread = (size: number): Point[] => [...new Map(own.map(({ at }) => [cellOf(at, size), at])).values()];
    let size = CELL / 2;
    while (spread(size).length > MOST_MARKS) size *= 1.5;
    return spread(size).map(([x, y]) => {
      let [dx, dy] = [0, 0];
      for (const angle of range(32).map((step) => ((step + 0.5) * Math.PI) / 16)) {
        const body = this.bodyAt([x + WIDEST_GAP * Math.cos(angle), y + WIDEST_GAP * Math.sin(angle)]);
        const side = Number(body === pair[1]) - Number(body === pair[0]);
        [dx, dy] = [dx + side * Math.cos(angle), dy + side * Math.sin(angle)];
      }
      const length = Math.hypot(dx, dy) || 1;
      return [x, y, dx / length, dy / length].map((value) => Math.round(100 * value) / 100 + 0);
    });
  }

  private around(cell: number): string[] {
    const around = this.bodiesAround.get(cell) ?? [
      ...new Set(neighbourhood(cell).flatMap((near) => this.bodies.get(near) ?? [])),
    ];
    this.bodiesAround.set(cell, around);
    return around;
  }
}
