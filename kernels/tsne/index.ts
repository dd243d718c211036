function total(lanes: v128): f32 {
  return (
    f32x4.extract_lane(lanes, 0) +
    f32x4.extract_lane(lanes, 1) +
    f32x4.extract_lane(lanes, 2) +
    f32x4.extract_lane(lanes, 3)
  );
}

/**
 * The repulsion of t-SNE, exactly, over all pairs. With q = 1 / (1 + distance²), it stores the sum over j of
 * q² (yᵢ − yⱼ) for each point i, and returns the sum of q over all i ≠ j.
 * `positions` and `forces` are [3, stride]; stride is a multiple of 4, and the points past `count` lie far away.
 */
export function repel(positions: usize, forces: usize, count: i32, stride: i32): f64 {
  const plane = <usize>stride * 4;
  const one = f32x4.splat(1);
  let normaliser: f64 = 0;
  for (let point: usize = 0; point < <usize>count * 4; point += 4) {
    const x = v128.load32_splat(positions + point);
    const y = v128.load32_splat(positions + plane + point);
    const z = v128.load32_splat(positions + 2 * plane + point);
    let forceX = f32x4.splat(0);
    let forceY = forceX;
    let forceZ = forceX;
    let similarity = forceX;
    for (let other = positions; other < positions + plane; other += 16) {
      const dx = f32x4.sub(x, v128.load(other));
      const dy = f32x4.sub(y, v128.load(other + plane));
      const dz = f32x4.sub(z, v128.load(other + 2 * plane));
      const q = f32x4.div(one, f32x4.relaxed_madd(dx, dx, f32x4.relaxed_madd(dy, dy, f32x4.relaxed_madd(dz, dz, one))));
      const weight = f32x4.mul(q, q);
      similarity = f32x4.add(similarity, q);
      forceX = f32x4.relaxed_madd(weight, dx, forceX);
      forceY = f32x4.relaxed_madd(weight, dy, forceY);
      forceZ = f32x4.relaxed_madd(weight, dz, forceZ);
    }
    store<f32>(forces + point, total(forceX));
    store<f32>(forces + plane + point, total(forceY));
    store<f32>(forces + 2 * plane + point, total(forceZ));
    // Each point has also met itself, with q = 1.
    normaliser += <f64>total(similarity) - 1;
  }
  return normaliser;
}
