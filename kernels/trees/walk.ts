// A node is four words: the address of its right child, which follows the left one; the address of the feature that it
// tests; its threshold; and its value as a leaf. A leaf is its own right child and has the threshold NaN, so a walk
// rests there and needs no branch. A group is the addresses of eight roots, and then the depth of the deepest tree.
const NODE: usize = 16;
const GROUP: usize = 9 * 4;

function descend(node: usize): usize {
  return load<usize>(node) - usize(load<f32>(load<usize>(node, 4)) < load<f32>(node, 8)) * NODE;
}

function leafSum(a: usize, b: usize, c: usize, d: usize): f32 {
  return load<f32>(a, 12) + load<f32>(b, 12) + (load<f32>(c, 12) + load<f32>(d, 12));
}

/** Adds up the leaves of `table` [classes, groups] in `scores` [classes]. Eight walks at once hide the wait for memory. */
export function scoreRow(table: usize, groups: usize, classes: usize, scores: usize): void {
  for (let label: usize = 0; label < classes; label++) {
    let score: f32 = 0;
    for (const end = table + groups * GROUP; table < end; table += GROUP) {
      let a = load<usize>(table);
      let b = load<usize>(table, 4);
      let c = load<usize>(table, 8);
      let d = load<usize>(table, 12);
      let e = load<usize>(table, 16);
      let f = load<usize>(table, 20);
      let g = load<usize>(table, 24);
      let h = load<usize>(table, 28);
      for (let depth = load<i32>(table, 32); depth > 0; depth--) {
        a = descend(a);
        b = descend(b);
        c = descend(c);
        d = descend(d);
        e = descend(e);
        f = descend(f);
        g = descend(g);
        h = descend(h);
      }
      score += leafSum(a, b, c, d) + leafSum(e, f, g, h);
    }
    store<f32>(scores + label * 4, score);
  }
}
