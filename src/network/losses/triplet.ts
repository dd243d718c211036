import { range } from "../../base/lists.js";
import type { Random } from "../../base/random.js";
import type { LossResult } from "./result.js";

/** [anchor, positive, negative] for each window that has both in its batch, drawn at random. */
export function drawTriplets(labels: ArrayLike<number>, random: Random): [number, number, number][] {
  // Sorted by label, a window's own class is one run, and all others lie around it.
  const order = range(labels.length).sort((a, b) => labels[a] - labels[b]);
  const sorted = order.map((window) => labels[window]);
  return order.flatMap((anchor, place): [number, number, number][] => {
    const start = sorted.indexOf(labels[anchor]);
    const size = sorted.lastIndexOf(labels[anchor]) + 1 - start;
    if (size < 2 || size === order.length) return [];
    const positive = start + random.below(size - 1);
    const negative = random.below(order.length - size);
    return [
      [anchor, order[positive < place ? positive : positive + 1], order[negative < start ? negative : negative + size]],
    ];
  });
}

/** The mean of max(|a − p|² − |a − n|² + margin, 0) over the anchors that have a positive and a negative. */
export function tripletLoss(
  embeddings: Float32Array,
  labels: ArrayLike<number>,
  margin: number,
  random: Random,
): LossResult {
  const width = embeddings.length / labels.length;
  const gradient = new Float32Array(embeddings.length);
  const triplets = drawTriplets(labels, random);
  const step = 2 / triplets.length;
  let loss = 0;
  for (const triplet of triplets) {
    const [a, p, n] = triplet.map((window) => window * width);
    let excess = margin;
    for (let at = 0; at < width; at++) {
      excess += (embeddings[a + at] - embeddings[p + at]) ** 2 - (embeddings[a + at] - embeddings[n + at]) ** 2;
    }
    if (excess <= 0) continue;
    loss += excess / triplets.length;
    for (let at = 0; at < width; at++) {
      gradient[a + at] += step * (embeddings[n + at] - embeddings[p + at]);
      gradient[p + at] += step * (embeddings[p + at] - embeddings[a + at]);
      gradient[n + at] += step * (embeddings[a + at] - embeddings[n + at]);
    }
  }
  return { loss, gradient };
}
