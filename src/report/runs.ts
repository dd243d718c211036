/** Splits a list wherever an item does not continue the one before. */
export function runsOf<Item>(items: readonly Item[], continues: (before: Item, item: Item) => boolean): Item[][] {
  const starts = items.flatMap((item, index) => (index > 0 && continues(items[index - 1], item) ? [] : [index]));
  return starts.map((start, index) => items.slice(start, starts[index + 1]));
}
