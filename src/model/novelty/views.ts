import type { Arena } from "../../base/wasm.js";
import { FEWEST_SAMPLES, mirrored } from "../fusion/band-features.js";
import { FineSpectrum } from "../fusion/experts/fine-spectrum.js";
import { LEVEL_FEATURES, Quantiles } from "../fusion/experts/quantiles.js";
import type { ViewDesign } from "./novelty-model.js";

/**
 * Three views of a window: its fine spectrum, its quantiles, and its deepest falls and rises. The last are a few of the
 * quantiles' features, among which one transient would be lost. The level is left out, since it drifts between builds.
 */
export function viewsOf(
  { usual, segment, coherent, sizes }: ViewDesign,
  arena: Arena,
): (window: Float32Array) => Float32Array[] {
  const sensors = sizes.length;
  const fewest = Math.max(Math.ceil(0.6 * usual), FEWEST_SAMPLES);
  const spectrum = new FineSpectrum(segment, sensors, coherent, arena);
  const quantiles = new Quantiles(Math.max(usual, FEWEST_SAMPLES), sensors);
  const { width, stride, falls } = quantiles;
  const shape = [...Array(width).keys()].filter((feature) => feature % stride >= LEVEL_FEATURES);
  return (window) => {
    const samples = mirrored(window, sensors, fewest);
    const measured = quantiles.measure(samples);
    const picked = (features: number[]): Float32Array =>
      new Float32Array(features.map((feature) => measured[feature] / sizes[Math.floor(feature / stride)]));
    return [new Float32Array(spectrum.measure(samples)), picked(shape), picked(falls)];
  };
}
