import { type JobOptions, reportProgress } from "../../base/job.js";
import { groupBy, range } from "../../base/lists.js";
import { sum } from "../../base/statistics.js";
import { Arena } from "../../base/wasm.js";
import type { Dataset, Span, Track } from "../../dataset/dataset.js";
import { readSpans } from "../../dataset/sample-reader.js";
import type { Split } from "../../dataset/split.js";
import { type LabelledWindow, tailsOf, windowsOf } from "../../dataset/windows.js";
import { valuesOf } from "../../plate/grade.js";
import { meanOf } from "../algebra.js";
import type { HeldOutPrediction } from "../fit.js";
import { NOISE_SHARES, noiseDirections } from "../measurement/noise.js";
import { fitReference, type ReferenceRow } from "../measurement/reference.js";
import { ScaleModel } from "../measurement/scale-model.js";
import { usualErrors } from "../measurement/shared-errors.js";
import { BandLayout, FEWEST_SAMPLES } from "./band-features.js";
import { BandReader } from "./band-reader.js";
import { calibrate, decide, type HeldOutReading } from "./calibrate.js";
import { type Example, fitBands } from "./fit-bands.js";
import type { BandFit, Lengths, Scale } from "./fusion-model.js";
import { findMachineTones, type MachineTone } from "./machine-tones.js";
import { measureCrops } from "./measure.js";
import { cropsOf, evenly, evenlyByGrade, insideOf, scaleLengths, scaleOf } from "./scales.js";
import { sensorChanges } from "./sensor-changes.js";

export interface ScalesRun extends JobOptions {
  seed: number;
  threads: number;
}

/** A held-out prediction, with what the experts need to improve on it. */
export interface BandPrediction extends HeldOutPrediction {
  fold: number;
  logits: Float32Array;
}

type Fold = Pick<Split, "train" | "heldOut">;

/** Past these, more crops cost time and change nothing. */
const MOST_CROPS = { first: 8000, short: 6000 };
const MOST_HELD_OUT = 50_000;
/** Crops of each short scale that stand in for short tracks among the held-out windows. */
const STAND_INS = 500;
const TONE_EXAMPLES = 100;

/** About `most` of the windows, in whole groups, evenly spaced within each grade. */
export function someGroups<Window extends LabelledWindow>(windows: readonly Window[], most: number): Window[] {
  const grades = [...groupBy(windows, ({ grade }) => grade).values()];
  const kept = grades.flatMap((own) => {
    const groups = [...groupBy(own, ({ group }) => group).values()];
    const share = Math.min(most / windows.length, 1);
    // So few groups would leave some folds with none.
    return groups.length * share < 8
      ? evenly(own, Math.max(own.length * share, 8))
      : evenly(groups, groups.length * share).flat();
  });
  return kept.sort((a, b) => a.offset - b.offset);
}

interface MeasuredCrop extends LabelledWindow {
  features: Float32Array;
}

interface Material {
  lengths: Lengths;
  /** What is trained and calibrated on. */
  crops: MeasuredCrop[];
  /** The real windows, tails and short tracks of these lengths that are held out. */
  windows: MeasuredCrop[];
  tones: MachineTone[];
}

function placeIn(track: Track, { offset, length }: Span): Example["place"] {
  return offset === track.offset ? "start" : offset + length === track.offset + track.length ? "end" : "inside";
}

/** For each grade, those at even quantiles of the reading, so that the few show its bias as exactly as all would. */
function standInsOf(trials: readonly HeldOutReading[]): HeldOutReading[] {
  const grades = [...groupBy(trials, ({ grade }) => grade).values()];
  return grades.flatMap((own) => {
    const kept = Math.min(own.length, Math.ceil(STAND_INS / grades.length));
    own.sort((one, other) => (one.readings.at(-1) ?? 0) - (other.readings.at(-1) ?? 0));
    return range(kept).map((place) => own[Math.floor(((place + 0.5) * own.length) / kept)]);
  });
}

function fitScale(
  dataset: Dataset,
  { lengths, crops, windows, tones }: Material,
  folds: readonly Fold[],
  trained: readonly Span[],
): { scale: Scale; heldOut: BandPrediction[] } {
  const { grades, tracks, rig } = dataset;
  const values = valuesOf(grades);
  const layout = new BandLayout(lengths.shortest, rig.sensors.length);
  const changes = sensorChanges(dataset, lengths, crops, meanOf(crops.map(({ features }) => features)), tones);
  const arena = new Arena();
  const fitOn = (spans: readonly Span[]): BandFit | undefined => {
    const examples = crops
      .filter(insideOf(spans))
      .map((crop) => ({ ...crop, place: placeIn(tracks[crop.track], crop) }));
    const independent = Math.min(examples.length, sum(spans.map(({ length }) => length)) / lengths.shortest);
    if (examples.length > 0)
      return fitBands(examples, independent, {
        layout,
        changes,
        window: rig.window,
        grades: grades.length,
        values,
      });
  };
  const reading = (fit: BandFit): ((crop: MeasuredCrop) => HeldOutReading & { crop: MeasuredCrop }) => {
    const reader = new BandReader(fit, layout, arena);
    return (crop) => {
      reader.centre(crop.features, crop.length);
      return { ...reader.read(crop.length), grade: crop.grade, crop };
    };
  };

  const whole = (fitOn(trained) ?? fitOn(crops)) as BandFit;
  const rounds = folds.flatMap(({ train, heldOut }, fold) => {
    const fit = train === trained ? whole : fitOn(train);
    if (!fit) return [];
    const [read, isHeldOut] = [reading(fit), insideOf(heldOut)];
    return { fold, fit, trials: crops.filter(isHeldOut).map(read), windows: windows.filter(isHeldOut).map(read) };
  });
  const unseen = rounds.flatMap(({ trials }) => trials);
  // Without folds there are only the training crops. Nothing is then held out, so no layer can pass.
  const calibration = calibrate(unseen.length > 0 ? unseen : crops.map(reading(whole)), values);
  const standIns = new Set(lengths.longest < rig.window ? standInsOf(unseen) : []);
  const heldOut = rounds.flatMap((round) => {
    // A fold is judged with a calibration from the other folds alone, where there are any.
    const others = rounds.flatMap((other) => (other === round ? [] : other.trials));
    const own = others.length > 0 ? calibrate(others, values) : calibration;
    return [...round.windows, ...round.trials.filter((trial) => standIns.has(trial))].map((trial, place) => {
      const { features: _, ...window } = trial.crop;
      const { isStrange, offGain, ...decision } = decide(trial, own);
      const isCrop = place >= round.windows.length;
      return {
        ...window,
        ...decision,
        unfamiliar: isStrange || offGain.length > 0,
        isCrop,
        fold: round.fold,
        logits: trial.logits,
      };
    });
  });
  const layers = rounds.flatMap(({ fit, trials, windows: real }) => {
    if (!fit.measurement) return [];
    const model = new ScaleModel({ ...lengths, ...fit }, fit.measurement, rig, arena);
    const reader = new BandReader(fit, layout, arena);
    // Crops of full windows overlap, and so would share their noise.
    const own = (lengths.longest < rig.window ? trials : real).map(({ crop }) => ({
      ...crop,
      features: reader.centre(crop.features, crop.length).slice(),
    }));
    return [...groupBy(own, ({ grade, group }) => `${grade} ${group}`).values()].map((some) => ({
      windows: some,
      model,
    }));
  });
  const centring = new BandReader(whole, layout, arena);
  const centred = (crop: MeasuredCrop): ReferenceRow => ({
    ...crop,
    features: centring.centre(crop.features, crop.length).slice(),
    place: placeIn(tracks[crop.track], crop),
  });
  const usual =
    grades.length > 1
      ? whole.measurement && { usual: usualErrors(layers) }
      : {
          reference: fitReference(
            crops.map(centred),
            layout,
            changes,
            range(layout.sensors).flatMap((sensor) =>
              noiseDirections(rig, layout, whole.centre, sensor, NOISE_SHARES[1], true),
            ),
          ),
        };
  return { scale: { ...lengths, ...whole, ...calibration, ...usual }, heldOut };
}

/**
 * Fits the band model of each scale to each fold, calibrates it on what the folds held out, and fits it once more to
 * `trained`. The features are measured once for all of that.
 */
export async function fitScales(
  dataset: Dataset,
  folds: readonly Fold[],
  trained: readonly Span[],
  run: ScalesRun,
  scales: readonly Lengths[] = scaleLengths(dataset),
): Promise<{ scales: Scale[]; heldOut: BandPrediction[] }> {
  const real = folds.flatMap(({ heldOut }) => [
    ...windowsOf(dataset, heldOut, 1),
    ...tailsOf(dataset, heldOut, FEWEST_SAMPLES),
  ]);
  const windows = groupBy(someGroups(real, MOST_HELD_OUT), ({ length }) => scaleOf(scales, length));
  const orders = scales.flatMap((kind, place) => [
    { kind, crops: cropsOf(dataset, kind, place === 0 ? MOST_CROPS.first : MOST_CROPS.short, run.seed) },
    { kind, crops: windows.get(place) ?? [] },
  ]);
  const rows = await measureCrops(dataset.samples, orders, run);
  const measured = orders.map(({ crops }, order) =>
    crops.map((crop, row) => ({ ...crop, features: rows[order][row] })),
  );
  const examples = readSpans(dataset.samples, evenlyByGrade(orders[0].crops, TONE_EXAMPLES));
  const tones = findMachineTones(examples, new BandLayout(scales[0].shortest, dataset.samples.sensors), new Arena());
  const fits: ReturnType<typeof fitScale>[] = [];
  for (const [done, lengths] of scales.entries()) {
    await reportProgress(run, { stage: "Fitting the bands", done, total: scales.length });
    fits.push(
      fitScale(
        dataset,
        {
          lengths,
          crops: measured[2 * done],
          windows: measured[2 * done + 1],
          tones,
        },
        folds,
        trained,
      ),
    );
  }
  return {
    scales: fits.map(({ scale }) => scale),
    heldOut: fits.flatMap(({ heldOut }) => heldOut).sort((a, b) => a.offset - b.offset),
  };
}
