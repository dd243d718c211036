import { cellOf } from "../locate/cells.js";

export type Point = [x: number, y: number];

/** Finds the nearest of many points, by looking through square cells in growing rings. */
export class PointGrid<Item extends { at: Point }> {
  private readonly cells = new Map<number, Item[]>();

  /** `size` is a cell's, in mm. */
  constructor(
    private readonly size: number,
    items: Iterable<Item>,
  ) {
    for (const item of items) {
      const cell = cellOf(item.at, size);
      this.cells.get(cell)?.push(item) ?? this.cells.set(cell, [item]);
    }
  }

  nearest([x, y]: Point, reach: number): { item: Item; distance: number } | undefined {
    const { size } = this;
    let [nearest, least]: [Item | undefined, number] = [undefined, reach ** 2];
    for (let ring = 0; ring <= 1 || ((ring - 1) * size) ** 2 < least; ring++) {
      for (let across = -ring; across <= ring; across++) {
        for (let up = -ring; up <= ring; up += Math.abs(across) === ring ? 1 : 2 * ring) {
          for (const item of this.cells.get(cellOf([x + across * size, y + up * size], size)) ?? []) {
            const square = (item.at[0] - x) ** 2 + (item.at[1] - y) ** 2;
            if (square < least) [nearest, least] = [item, square];
          }
        }
      }
    }
    return nearest && { item: nearest, distance: Math.sqrt(least) };
  }
}
