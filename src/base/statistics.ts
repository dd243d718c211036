export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let index = 0; index < values.length; index++) total += values[index];
  return total;
}

export function mean(values: ArrayLike<number>): number {
  return sum(values) / values.length;
}

/** The sample variance, which is 0 for a single value. */
export function variance(values: ArrayLike<number>): number {
  const centre = mean(values);
  let squares = 0;
  for (let index = 0; index < values.length; index++) squares += (values[index] - centre) ** 2;
  return squares / Math.max(values.length - 1, 1);
}

export function deviation(values: ArrayLike<number>): number {
  return Math.sqrt(variance(values));
}

/** Interpolates between order statistics, as NumPy does by default. */
export function quantile(values: ArrayLike<number>, share: number): number {
  const sorted = new Float64Array(values).sort();
  const position = share * (sorted.length - 1);
  const below = Math.floor(position);
  return sorted[below] + (position - below) * (sorted[Math.ceil(position)] - sorted[below]);
}

export function median(values: ArrayLike<number>): number {
  return quantile(values, 0.5);
}

/** The index of the first largest value. */
export function argmax(values: ArrayLike<number>): number {
  let best = 0;
  for (let index = 1; index < values.length; index++) if (values[index] > values[best]) best = index;
  return best;
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

/** Turns scores into probabilities, in place. */
export function softmax<Scores extends Float32Array | Float64Array | number[]>(scores: Scores): Scores {
  const highest = scores[argmax(scores)];
  for (let index = 0; index < scores.length; index++) scores[index] = Math.exp(scores[index] - highest);
  const total = sum(scores);
  for (let index = 0; index < scores.length; index++) scores[index] /= total;
  return scores;
}

/** Along straight lines between points with rising `xs`, and level beyond their ends. */
export function interpolate(xs: readonly number[], ys: readonly number[], x: number): number {
  let above = 0;
  while (above < xs.length && xs[above] <= x) above++;
  if (above === 0 || above === xs.length) return ys[Math.max(above - 1, 0)];
  return ys[above - 1] + ((x - xs[above - 1]) / (xs[above] - xs[above - 1])) * (ys[above] - ys[above - 1]);
}
