import type { Piece } from "../../signal/segment.js";
import { middleOf } from "../place.js";
import { LIMITS } from "../scan/limits.js";
import { cellOf, forEachCell, neighbourhood } from "./cells.js";
import { type Follower, type Located, type Locator, locatedIn } from "./locator.js";

/** In mm. Tracks that come closer than one cell are one island, and those three cells apart never are. */
const CELL = 1;
/** Islands join only where one lies on what both melted within so many layers. */
const RECENT_LAYERS = 3;

/** The struts of a lattice are too small to be parts: new islands of up to so many cells are one with those so near. */
const STRUT = { cells: 4, reach: 4 };

/** The groups of `cells` that are linked by steps of at most `reach`. */
function components(cells: Iterable<number>, reach: number): number[][] {
  const left = new Set(cells);
  const found: number[][] = [];
  for (const seed of left) {
    const group = [seed];
    left.delete(seed);
    for (const cell of group) for (const near of neighbourhood(cell, reach)) if (left.delete(near)) group.push(near);
    found.push(group);
  }
  return found;
}

/** Finds the islands of each layer from its positions, and names each after the island that it lies on. */
export class IslandLocator implements Locator {
  /** What was last melted in each cell. */
  private readonly below = new Map<number, { island: number; layer: number }>();
  private islands = 0;

  locate(layer: number, pieces: readonly Piece[]): Located {
    const melted = new Set<number>();
    for (const { path } of pieces) if (path) forEachCell(path, CELL, (cell) => melted.add(cell));
    const found = components(melted, 1).map((cells) => ({ cells, under: this.islandsUnder(cells, layer) }));
    const struts = found.filter(({ cells }) => cells.length <= STRUT.cells).flatMap(({ cells }) => cells);
    const lattices = components(struts, STRUT.reach);
    const latticeOf = new Map(lattices.flatMap((cells) => cells.map((cell) => [cell, cells])));

    const islandOf = new Map<number, number>();
    const joins = new Map<string, string[]>();
    for (const { cells, under } of found.sort((a, b) => Math.sign(b.under.length) - Math.sign(a.under.length))) {
      const sibling = under.length > 0 ? undefined : latticeOf.get(cells[0])?.find((cell) => islandOf.has(cell));
      const island = under[0] ?? islandOf.get(sibling ?? -1) ?? ++this.islands;
      const others = under.slice(1).map(String);
      if (others.length > 0) joins.set(String(island), [...(joins.get(String(island)) ?? []), ...others]);
      if (island <= LIMITS.parts) for (const cell of cells) islandOf.set(cell, island);
    }
    for (const [cell, island] of islandOf) this.below.set(cell, { island, layer });
    const parts = pieces.map(({ path }) => (path && islandOf.get(cellOf(path, CELL))?.toString()) ?? null);
    return { ...locatedIn(pieces, parts), joins };
  }

  follow(): Follower {
    return ({ path }) => {
      const cells = path ? neighbourhood(cellOf(middleOf(path), CELL)) : [];
      const under = cells.map((cell) => this.below.get(cell)).find((melted) => melted !== undefined);
      return [under ? { part: String(under.island) } : null];
    };
  }

  /** Takes what an earlier run of the same build melted. */
  remember(part: string, layer: number, line: readonly number[]): void {
    const island = Number(part);
    if (!Number.isInteger(island)) return;
    this.islands = Math.max(this.islands, island);
    forEachCell(line, CELL, (cell) => this.below.set(cell, { island, layer }));
  }

  /** The oldest first. An island that was missing for a while is still the same when it comes back. */
  private islandsUnder(cells: readonly number[], layer: number): number[] {
    const under = cells.flatMap((cell) => this.below.get(cell) ?? []);
    const near =
      under.length > 0
        ? under
        : cells.flatMap((cell) => neighbourhood(cell)).flatMap((cell) => this.below.get(cell) ?? []);
    const recent = near.filter((melted) => melted.layer >= layer - RECENT_LAYERS);
    const islands = [...new Set((recent.length > 0 ? recent : near).map(({ island }) => island))].sort((a, b) => a - b);
    return recent.length > 0 ? islands : islands.slice(0, 1);
  }
}
