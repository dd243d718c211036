/** 0, 1, … up to but not including `count`. */
export function range(count: number): number[] {
  const indices: number[] = [];
  for (let index = 0; index + 1 <= count; index++) indices.push(index);
  return indices;
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function batches<Item>(items: readonly Item[], size: number): Item[][] {
  return range(Math.ceil(items.length / size)).map((index) => items.slice(index * size, (index + 1) * size));
}

/** Splits a list wherever an item does not continue the one before. */
export function runsOf<Item>(items: readonly Item[], continues: (before: Item, item: Item) => boolean): Item[][] {
  const starts = items.flatMap((item, index) => (index > 0 && continues(items[index - 1], item) ? [] : [index]));
  return starts.map((start, index) => items.slice(start, starts[index + 1]));
}

/** The item that occurs most often, of at least one. */
export function commonest<Item>(items: readonly Item[]): Item {
  return [...groupBy(items, (item) => item).values()].reduce((most, same) =>
    same.length > most.length ? same : most,
  )[0];
}
