import { groupBy } from "../base/lists.js";
import { median } from "../base/statistics.js";
import { count, duration, formatNumber, percent } from "../base/wording.js";
import { zoneOf } from "./bodies.js";
import type { DetectionLimit } from "./qualification.js";
import type { Detectable, LayerResult } from "./verdict.js";

type Sized = Detectable & { laserSeconds: number };

const shown = (share: number): string => percent(share, share < 0.1 ? 1 : 0);

/** The limit that holds in each of some layers, of which there is at least one. */
export function limitOver(layers: readonly Sized[]): DetectionLimit {
  const most = (of: (layer: Sized) => number): number => layers.reduce((top, layer) => Math.max(top, of(layer)), 0);
  const [oneLayer, lasting] = (["oneLayer", "lasting"] as const).map((kind) => ({
    share: most((layer) => Math.min(layer[kind] / layer.laserSeconds, 1)),
    seconds: most((layer) => layer[kind]),
  }));
  const size = layers[0].size === null ? null : most((layer) => layer.size as number);
  const scattered = { share: most((layer) => layer.scattered) };
  const span = most((layer) => layer.layers);
  const smallLayers = layers.filter((layer) => layer.oneLayer > layer.laserSeconds).length;

  const usual = Math.min(oneLayer.seconds / median(layers.map(({ laserSeconds }) => laserSeconds)), 1);
  const shares =
    oneLayer.share > 1.25 * usual
      ? `${shown(usual)} of a usual layer, and up to ${shown(oneLayer.share)} of a small one`
      : `${shown(oneLayer.share)} of a layer`;
  const sentences = [
    `${size === null ? "Another grade" : `A composition that is ${formatNumber(size)} off the plan`} is found 9 times ` +
      `in 10 if it fills ${duration(oneLayer.seconds)} of laser time in one layer (${shares}),`,
    `or ${duration(lasting.seconds)} in each of ${count(span, "layer")}.`,
    `If the wrong tracks are scattered, they must make up ${shown(scattered.share)} of each of those layers.`,
    "This is an estimate by simulation.",
  ];
  if (smallLayers > 0)
    sentences.push(
      `${count(smallLayers, "layer is", "layers are")} so small that only a fault that lasts for several layers would be found.`,
    );
  return {
    size,
    oneLayer,
    lasting: { ...lasting, layers: span },
    scattered,
    smallLayers,
    message: sentences.join(" "),
  };
}

/** Gives the least fault that would be found in some layers of one part. */
export type LimitFinder = (layers: readonly LayerResult[]) => Detectable | undefined;

/** The limit of a build: that of the layers that pass or, where none does, of all that could be judged. */
export function detectionLimitOf(layers: readonly LayerResult[], detects: LimitFinder): DetectionLimit | null {
  // A reference has no scale in the unit of the grades, so no limit is claimed for it.
  const judged = layers.filter(
    ({ key, measuredSeconds = Infinity, laserSeconds }) => key !== undefined && measuredSeconds >= laserSeconds / 2,
  );
  const passing = judged.filter(({ verdict }) => verdict === "pass");
  const sized = [...groupBy(passing.length > 0 ? passing : judged, zoneOf).values()].flatMap((own) => {
    const found = detects(own);
    return found
      ? own.map(({ laserSeconds, measuredSeconds }) => ({ ...found, laserSeconds: measuredSeconds ?? laserSeconds }))
      : [];
  });
  if (sized.length === 0) return null;
  const limit = limitOver(sized);
  const isPartial = layers.some(
    ({ measuredSeconds, verdict }) => measuredSeconds !== undefined && verdict !== "skipped",
  );
  return isPartial
    ? { ...limit, message: `${limit.message} It holds only for laser time at parameter sets that measure composition.` }
    : limit;
}
