/** The standard normal distribution function, to a relative error of 1.2e-7 in its tails (Numerical Recipes, 6.2). */
export function normalBelow(z: number): number {
  const t = 1 / (1 + Math.abs(z) / Math.SQRT2 / 2);
  let series = 0;
  for (const term of ERFC_TERMS) series = series * t + term;
  const tail = (t * Math.exp(series - (z * z) / 2)) / 2;
  return z < 0 ? tail : 1 - tail;
}

// biome-ignore format: a table
const ERFC_TERMS = [
  0.17087277, -0.82215223, 1.48851587, -1.13520398, 0.27886807, -0.18628806, 0.09678418, 0.37409196, 1.00002368, -1.26551223,
];

/** The standard normal quantile of a chance under one half, to 4.5e-4 (Abramowitz and Stegun, 26.2.23). */
export function normalQuantile(chance: number): number {
  const t = Math.sqrt(-2 * Math.log(chance));
  return (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308))) - t;
}

export const Z_95 = 1.959964;

/** Half the width of Student's 95 % interval, to 1 % from 2 degrees of freedom on (the same, 26.7.5). */
export function student95(freedom: number): number {
  return [1.589534, 2.55585, 2.822499, 2.372271, Z_95].reduce((total, term) => total / freedom + term);
}
