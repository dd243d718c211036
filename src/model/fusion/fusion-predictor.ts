import { Arena } from "../../base/wasm.js";
import type { Grade } from "../../plate/grade.js";
import type { Rig } from "../../signal/rig.js";
import { addScaled, rowsOf } from "../algebra.js";
import type { Prediction } from "../scoring/prediction.js";
import { BandFeatures } from "./band-features.js";
import { BandReader } from "./band-reader.js";
import { decide } from "./calibrate.js";
import { diagnose, gainFault } from "./diagnose.js";
import { expertReader } from "./experts/expert-reader.js";
import type { Experts, Scale } from "./fusion-model.js";
import { scaleOf } from "./scales.js";

/** Reads a window of any length by the bands of its scale, and by the experts if it is long enough for them. */
export function fusionPredictor(
  { rig, grades }: { rig: Rig; grades: readonly Grade[] },
  scales: readonly Scale[],
  experts: Experts | null,
): (samples: Float32Array) => Prediction {
  const arena = new Arena();
  const sensors = rig.sensors.map(({ name }) => name);
  const readExperts =
    experts &&
    expertReader(
      experts,
      grades.flatMap(({ value }) => value ?? []),
      arena,
    );
  const readers: { features: BandFeatures; reader: BandReader }[] = [];
  const readerOf = (scale: Scale): (typeof readers)[number] => {
    const features = new BandFeatures(scale, sensors.length, arena);
    return { features, reader: new BandReader(scale, features.layout, arena) };
  };
  return (samples) => {
    const length = samples.length / sensors.length;
    const place = scaleOf(scales, length);
    const scale = scales[place];
    readers[place] ??= readerOf(scale);
    const { features, reader } = readers[place];
    const measured = features.measure(samples);
    const centred = reader.centre(measured, length);
    const [embedding, unmended] = [reader.embedding(), scale.measurement && centred.slice()];
    const seen = reader.read(length);
    const { probabilities, value, sensorValues, isStrange, offGain } = decide(seen, scale);
    const prediction: Prediction = { probabilities, value, sensorValues, features: unmended, fault: null, embedding };
    if (isStrange) {
      const { stride, bands, width } = features.layout;
      const means = rowsOf(scale.means, width).map((own) => addScaled(own.slice(), scale.centre, 1));
      prediction.fault = diagnose(measured, { sensors, stride, bands, means, deviations: scale.deviations });
    } else if (offGain.length > 0) prediction.fault = gainFault(sensors, offGain);
    return readExperts && length >= experts.design.shortest
      ? { ...prediction, ...readExperts(samples, seen.logits) }
      : prediction;
  };
}
