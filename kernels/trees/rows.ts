/** Copies `count` row numbers to `target`: those whose bin is `lastLeft` or less to its front, the rest to its back. Returns how many went left. */
export function partition(rows: usize, count: usize, bins: usize, lastLeft: u32, target: usize): usize {
  let left = target;
  let right = target + (count - 1) * 4;
  for (let at = rows, end = rows + count * 4; at < end; at += 4) {
    // Writing to both ends spares a branch that no processor could predict.
    const row = load<usize>(at);
    const step = usize(u32(load<u8>(bins + row)) <= lastLeft) * 4;
    store<usize>(left, row);
    store<usize>(right, row);
    left += step;
    right += step - 4;
  }
  return (left - target) / 4;
}

export function addLeaf(rows: usize, count: usize, value: f32, scores: usize): void {
  for (let at = rows, end = rows + count * 4; at < end; at += 4) {
    const score = scores + load<usize>(at) * 4;
    store<f32>(score, load<f32>(score) + value);
  }
}
