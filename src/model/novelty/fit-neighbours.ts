import { type JobOptions, reportProgress } from "../../base/job.js";
import { batches, range } from "../../base/lists.js";
import { clamp, median, quantile, sum } from "../../base/statistics.js";
import { Arena } from "../../base/wasm.js";
import type { Dataset, Span } from "../../dataset/dataset.js";
import { readSpans } from "../../dataset/sample-reader.js";
import type { Split } from "../../dataset/split.js";
import { tailsOf, wholeTracks, windowsOf } from "../../dataset/windows.js";
import { dot } from "../algebra.js";
import { FEWEST_SAMPLES } from "../fusion/band-features.js";
import { designExperts } from "../fusion/experts/design.js";
import { evenly, insideOf } from "../fusion/scales.js";
import { distanceTo, storeView } from "./neighbours.js";
import type { Neighbours } from "./novelty-model.js";
import { viewsOf } from "./views.js";

/** Windows that are stored, and their features in all, which take 3 MB. */
const STORED = { fewest: 16, most: 500, values: 750_000 };
/** Two to take deviations from, and one to hold out. */
const FEWEST_WINDOWS = 3;
/** As for the bands: the share of held-out windows that keep the limit, and room for a later build to differ a little. */
const KEPT_SHARE = 0.99;
const HEADROOM = 1.05;
/** A view's distances are taken to vary by at least this share, however alike a few held-out windows were. */
const LEAST_SPREAD = 0.02;

/** The folds as places among the `windows`. Where there are none, runs of windows stand in for them. */
function roundsOf(windows: readonly Span[], folds: readonly Split[]): { train: number[]; unseen: number[] }[] {
  const places = range(windows.length);
  const inside = (spans: readonly Span[]): number[] => {
    const isInside = insideOf(spans);
    return places.filter((place) => isInside(windows[place]));
  };
  const rounds = folds
    .map(({ train, heldOut }) => ({ train: inside(train), unseen: inside(heldOut) }))
    .filter(({ train, unseen }) => train.length >= FEWEST_WINDOWS - 1 && unseen.length > 0);
  if (rounds.length > 1) return rounds;
  const runs = [...batches(places, Math.ceil(places.length / 4))];
  return runs.map((unseen) => ({ train: places.filter((place) => !unseen.includes(place)), unseen }));
}

/** Stores some windows of a data set of one grade, and scales their distances by those of held-out windows. */
export async function fitNeighbours(
  dataset: Dataset,
  folds: readonly Split[],
  run: JobOptions & { seed: number },
): Promise<Neighbours | undefined> {
  const all = windowsOf(dataset, undefined, FEWEST_SAMPLES);
  if (all.length < FEWEST_WINDOWS) return;
  // A shorter window has noisier features, so it would seem novel where training had next to none like it.
  const lengths = all.map(({ length }) => length);
  const shortest = Math.ceil(0.95 * quantile(lengths, 0.02));
  const candidates = [...all, ...tailsOf(dataset, wholeTracks(dataset), shortest)]
    .filter(({ length }) => length >= shortest)
    .sort((a, b) => a.offset - b.offset);
  if (candidates.length < FEWEST_WINDOWS) return;

  const { usual, segment, coherent, filters } = designExperts(dataset, evenly(candidates, STORED.most), run.seed);
  const { sensors } = dataset.samples;
  const sizes = range(sensors).map((sensor) => 1 / filters.mixes[sensor * (sensors + 1)]);
  const design = { usual, segment, coherent, sizes };
  const arena = new Arena();
  const measure = viewsOf(design, arena);
  const read = (window: Span): Float32Array[] => measure(readSpans(dataset.samples, [window])[0]);
  const width = sum(read(candidates[0]).map(({ length }) => length));
  const windows = evenly(candidates, clamp(STORED.values / width, STORED.fewest, STORED.most));
  const measured: Float32Array[][] = [];
  for (const window of windows) {
    await reportProgress(run, { stage: "Measuring for novelty", done: measured.length, total: windows.length });
    measured.push(read(window));
  }

  const rounds = roundsOf(windows, folds);
  const views = measured[0].map((_, view) => measured.map((rows) => rows[view]));
  const heldOut = views.map((rows) =>
    rounds.flatMap(({ train, unseen }) => {
      const distance = distanceTo(storeView(train.map((place) => rows[place])), arena);
      return unseen.map((place) => distance(rows[place]));
    }),
  );
  // Each view counts by how little its held-out distances vary.
  const weights = heldOut.map((own) => 1 / (quantile(own, 0.84) - (1 - LEAST_SPREAD) * median(own)));
  const totals = heldOut[0].map((_, row) =>
    dot(
      weights,
      heldOut.map((own) => own[row]),
    ),
  );
  const limit = HEADROOM * quantile(totals, KEPT_SHARE);
  // Windows that are all copies of one give no scale.
  if (!Number.isFinite(limit)) return;
  return {
    design,
    shortest,
    views: views.map((rows, view) => ({ ...storeView(rows), weight: weights[view] / limit })),
  };
}
