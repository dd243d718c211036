import { clamp, sum } from "../base/statistics.js";
import { PRIORS } from "./priors.js";

/** The share of `windows` for which `happens` holds, with one added to either side so that it is never 0 or 1. */
export function smoothedShare<Window>(windows: readonly Window[], happens: (window: Window) => boolean): number {
  return (windows.filter(happens).length + 1) / (windows.length + 2);
}

/** How far something comes in whole layers rather than single windows: its intraclass correlation, by moments. */
export function clusteringOf<Window>(layers: readonly Window[][], happens: (window: Window) => boolean): number {
  const windows = layers.flat();
  const share = smoothedShare(windows, happens);
  const squares = sum(layers.map((layer) => (layer.filter(happens).length - share * layer.length) ** 2));
  const pairs = sum(layers.map(({ length }) => length * (length - 1)));
  return clamp(
    (squares / (share * (1 - share)) - windows.length) / Math.max(pairs, 1),
    (PRIORS.buildShare / 2) ** 2,
    1,
  );
}

/** The log-likelihood ratio of a window that does or does not show something, between a wrong and a good layer. */
export function shareScore(shows: boolean, ifWrong: number, ifGood: number): number {
  if (ifWrong <= ifGood) return 0;
  return Math.log(shows ? ifWrong / ifGood : (1 - ifWrong) / (1 - ifGood));
}
