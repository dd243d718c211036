import { groupBy } from "../../base/lists.js";
import type { Box } from "../box.js";
import { WIDEST_GAP } from "./layout.js";

interface Child {
  name: string;
  parent?: string;
  box: Box;
}

export function touch({ box: one }: Pick<Child, "box">, { box: other }: Pick<Child, "box">): boolean {
  return [0, 1].every((axis) => one[axis] <= other[axis + 2] + WIDEST_GAP && other[axis] <= one[axis + 2] + WIDEST_GAP);
}

/**
 * The part that each body of a scan file belongs to. Copies of one model name the same parent too, so only those that
 * touch are one part.
 */
export function partsByParent(all: readonly Child[]): Map<string, string> {
  const parts = new Map<string, string>();
  for (const [parent, children] of groupBy(all, ({ parent, name }) => parent ?? name)) {
    let groups: Child[][] = [];
    for (const child of children) {
      const near = groups.filter((group) => group.some((other) => touch(child, other)));
      groups = [...groups.filter((group) => !near.includes(group)), [...near.flat(), child]];
    }
    for (const [index, group] of groups.entries())
      for (const { name } of group.length > 1 ? group : [])
        parts.set(name, groups.length > 1 ? `${parent} (copy ${index + 1})` : parent);
  }
  return parts;
}
