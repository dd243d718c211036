import { type Printer, type Process, processOf } from "./process.js";

/** The most that heat moves a quantity, as a share of its scatter between tracks. */
const HEAT_SHARE = 0.3;
/** Time constants: heat spreads about 1.5 mm through steel in half a second, and the plate soon stops cooling the top. */
const WARMING_SECONDS = 0.5;
const WARMING_LAYERS = 15;

/**
 * A warm part has a larger, slower and less steady pool, under a larger plume, and hot gas carries sound faster.
 * On either printer, copper moves some of these the same way, some the other way, and some not at all.
 */
const WITH_HEAT: Partial<Process> = {
  ...{ loudness: 1, brightness: -0.5, pitch: 1, wander: 1 },
  ...{ poolFrequency: -1, collapseRate: 1, spikeHeight: 0.5 },
};

/** Factors on the process, `seconds` into a layer. Half of the heat comes from the layer, and half from those below. */
export function heatVariation(printer: Printer, heat: number, layer: number, seconds: number): Process {
  const warmth = 1 - (Math.exp(-seconds / WARMING_SECONDS) + Math.exp(-(layer - 1) / WARMING_LAYERS)) / 2;
  const moves = { ...WITH_HEAT, reflection: printer.lightWithHeat };
  return processOf((quantity) =>
    Math.exp(heat * warmth * HEAT_SHARE * (moves[quantity] ?? 0) * printer.trends[quantity].scatter),
  );
}
