import { range } from "../../base/lists.js";
import { sum } from "../../base/statistics.js";
import { hann, spreadSegments } from "../../signal/spectrum.js";
import { dot, rowsOf, stacked } from "../algebra.js";
import { BandLayout } from "../fusion/band-features.js";
import { stretchIn } from "../fusion/band-reader.js";
import type { Scale } from "../fusion/fusion-model.js";
import type { Graph } from "./graph.js";

/** From raw windows [batch, samples, sensors] to each sensor's log Welch spectrum: [batch, sensors × bins]. */
function logSpectrum(graph: Graph, windows: string, length: number, segment: number): string {
  const { segments, hop } = spreadSegments(length, segment);
  const bins = segment / 2 + 1;
  const places = range(segments).flatMap((place) => range(segment).map((sample) => place * hop + sample));
  const picks = graph.constant("segments", Int32Array.from(places), [segments, segment]);
  const cut = graph.apply("Gather", [graph.apply("Transpose", [windows], { perm: [0, 2, 1] }), picks], { axis: 2 });
  const centred = graph.apply("Sub", [cut, graph.apply("ReduceMean", [cut], { axes: [3] })]);
  const taper = hann(segment);
  const density = 1 / sum(taper.map((value) => value ** 2));
  const squares = [Math.cos, Math.sin].map((wave) => {
    const basis = new Float32Array(segment * bins).map((_, at) => {
      const [sample, bin] = [Math.floor(at / bins), at % bins];
      const sides = bin % (bins - 1) === 0 ? 1 : 2;
      return Math.sqrt(sides * density) * taper[sample] * wave((2 * Math.PI * sample * bin) / segment);
    });
    const part = graph.apply("MatMul", [centred, graph.constant(wave.name, basis, [segment, bins])]);
    return graph.apply("Mul", [part, part]);
  });
  const power = graph.apply("ReduceMean", [graph.apply("Add", squares)], { axes: [2] });
  const floored = graph.apply("Max", [power, graph.constant("floor", Float32Array.of(1e-30))]);
  return graph.apply("Flatten", [graph.apply("Log", [floored])]);
}

/** The embedding of `fusion` for full windows: each grade's log-likelihood from the bands of the spectrum. */
export function bandEmbedding(graph: Graph, windows: string, scale: Scale, window: number, sensors: number): string {
  const layout = new BandLayout(scale.shortest, sensors);
  const { edges, bands } = layout;
  const stretch = stretchIn(scale, layout, window);
  const centre = range(layout.width)
    .filter((feature) => layout.isBand(feature))
    .map((feature) => scale.centre[feature] + stretch * scale.lengthSlopes[feature]);
  const rows = rowsOf(scale.embedder, centre.length + 1);
  const byBin = rows.map((row) =>
    centre.flatMap((_, at) => {
      const bins = edges[(at % bands) + 1] - edges[at % bands];
      return new Array<number>(bins).fill(row[at] / bins);
    }),
  );
  const weights = graph.constant("weights", stacked(byBin), [rows.length, byBin[0].length]);
  const bias = graph.constant(
    "bias",
    Float32Array.from(rows, (row) => row[centre.length] - dot(centre, row)),
  );
  return graph.apply("Gemm", [logSpectrum(graph, windows, window, layout.segment), weights, bias], { transB: 1 });
}
