import { InputError } from "../base/errors.js";
import { groupBy, range } from "../base/lists.js";
import { interpolate, sum } from "../base/statistics.js";
import { Arena } from "../base/wasm.js";
import { formatNumber, listOf } from "../base/wording.js";
import type { Dataset } from "../dataset/dataset.js";
import { setsToTrain } from "../dataset/parameter-sets.js";
import { roleOf } from "../judge/coverage.js";
import { addScaled, difference, meanOf, rowsOf } from "../model/algebra.js";
import { BandLayout } from "../model/fusion/band-features.js";
import { BandReader } from "../model/fusion/band-reader.js";
import type { ScalesRun } from "../model/fusion/fit-scales.js";
import type { Scale } from "../model/fusion/fusion-model.js";
import { measureCrops } from "../model/fusion/measure.js";
import { cropsOf } from "../model/fusion/scales.js";
import type { Model } from "../model/model.js";
import { gradesInModel } from "../model/same-signals.js";
import { indexOfSet, setModels } from "../model/set-models.js";
import { valuesOf } from "../plate/grade.js";
import { META_EXAMPLE, setInWords } from "../plate/parameters.js";
import { bandPlaces } from "./response.js";

const CROPS = 2000;

/** The known layers' tracks at the one parameter set that can check them best, and the model of that set. */
export function atOneSet(whole: Model, given: Dataset): { model: Model; known: Dataset } {
  if (whole.parameterSets.length === 0) return { model: whole, known: given };
  const sets = setsToTrain(given).flatMap(({ set, byGrade }) => {
    const model = setModels(whole)[indexOfSet(whole, set)];
    const covered = [...byGrade].filter(([grade]) => roleOf(whole, set, [given.grades[grade]]).kind !== "unknown");
    const longest = model?.fitted.scales[0].longest < whole.rig.window ? model.fitted.scales[0].longest : Infinity;
    const tracks = covered.flatMap(([, own], grade) =>
      own.filter(({ length }) => length <= longest).map((track) => ({ ...track, grade })),
    );
    const known = { ...given, tracks, grades: covered.map(([grade]) => given.grades[grade]) };
    return tracks.length > 0 ? { model, known, samples: sum(tracks.map(({ length }) => length)) } : [];
  });
  const measures = ({ model }: { model: Model }): number => Number(model.grades.length > 1);
  const [best] = sets.sort((one, other) => measures(other) - measures(one) || other.samples - one.samples);
  if (best) return best;
  const calibrated = whole.parameterSets.map((set) => `${listOf(set.grades)} at ${setInWords(set)}`);
  throw new InputError(
    `${whole.path} cannot be adapted on ${given.path}: its layers are not stated to be of a grade and laser parameters that the model knows.\n` +
      `It knows ${calibrated.join("; ")}. State them in the manifest, the plan or the scan file, or with ${META_EXAMPLE}.`,
  );
}

/** Where each grade of the known layers lies among the model's: 1.5 is halfway from its second to its third. */
export function positionsOf(model: Model, known: Dataset): number[] {
  const values = valuesOf(model.grades);
  if (values.length === 0 || known.grades[0].value === null) return gradesInModel(model, known);
  return known.grades.map(({ label, value }) => {
    const above = values.findIndex((own) => own >= (value as number));
    if (values[above] === value) return above;
    if (above > 0) return above - (values[above] - (value as number)) / (values[above] - values[above - 1]);
    const [lowest, highest] = [values[0], values[values.length - 1]].map((end) => formatNumber(end));
    throw new InputError(
      `${known.path} has the grade ${label}, but ${model.path} knows only ${lowest} to ${highest}.\nUse layers within that range.`,
    );
  });
}

/** How the known layers' features differ from those that a scale expects. */
export interface ScaleShift {
  layout: BandLayout;
  reader: BandReader;
  /** Of all crops. */
  shift: Float64Array;
  /** Of each known grade, with what was expected of it. */
  byGrade: { shift: Float64Array; expected: Float64Array }[];
}

export async function shiftsOf(
  scales: readonly Scale[],
  known: Dataset,
  positions: readonly number[],
  run: ScalesRun,
): Promise<ScaleShift[]> {
  const orders = scales.map(({ shortest, longest }) => ({
    kind: { shortest, longest },
    crops: cropsOf(known, { shortest, longest }, CROPS, run.seed),
  }));
  const rows = await measureCrops(known.samples, orders, run);
  const arena = new Arena();
  return scales.map((scale, place) => {
    const layout = new BandLayout(scale.shortest, known.samples.sensors);
    const reader = new BandReader(scale, layout, arena);
    const means = rowsOf(scale.means, layout.width);
    const { crops } = orders[place];
    const byGrade = [...groupBy(crops.keys(), (row) => crops[row].grade)].map(([grade, own]) => {
      const [below, above] = [Math.floor(positions[grade]), Math.ceil(positions[grade])].map((index) => means[index]);
      const expected = addScaled(Float64Array.from(below), difference(above, below), positions[grade] % 1);
      const seen = meanOf(own.map((row) => reader.centre(rows[place][row], crops[row].length).slice()));
      return { shift: difference(seen, expected), expected };
    });
    return { layout, reader, byGrade, shift: meanOf(byGrade.map(({ shift }) => shift)) };
  });
}

/** The shift of a scale that is longer than the known tracks: each sensor's bands and level move as in a shorter one. */
export function carriedOver({ layout, shift }: ScaleShift, scale: Scale): Float64Array {
  const own = new BandLayout(scale.shortest, layout.sensors);
  const [carried, places] = [new Float64Array(own.width), bandPlaces(layout)];
  for (const sensor of range(own.sensors)) {
    const from = [...shift.subarray(sensor * layout.stride, (sensor + 1) * layout.stride)];
    const bands = bandPlaces(own).map((place) => interpolate(places, from, place));
    carried.set([...bands, from[layout.bands]], sensor * own.stride);
  }
  return carried;
}
