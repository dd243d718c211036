import { Arena } from "../../base/wasm.js";
import type { Grade } from "../../plate/grade.js";
import type { Rig } from "../../signal/rig.js";
import { addScaled, rowsOf } from "../algebra.js";
import { noveltyReader } from "../novelty/neighbours.js";
import type { Neighbours } from "../novelty/novelty-model.js";
import type { Prediction } from "../scoring/prediction.js";
import { BandFeatures, BandLayout } from "./band-features.js";
import { BandReader } from "./band-reader.js";
import { decide } from "./calibrate.js";
import { diagnose, droppedOut, gainFault } from "./diagnose.js";
import { expertReader } from "./experts/expert-reader.js";
import type { Experts, Scale } from "./fusion-model.js";
import { scaleOf } from "./scales.js";

const NO_EMBEDDING = new Float32Array(0);

type BandPredictor = (measured: Float32Array, length: number) => Prediction & { logits: Float32Array };

/** Reads the band features of a window of `length` samples, as `BandFeatures` measured them, by one scale. */
export function bandPredictor(scale: Scale, sensors: readonly string[], arena: Arena, embeds = false): BandPredictor {
  const layout = new BandLayout(scale.shortest, sensors.length);
  const reader = new BandReader(scale, layout, arena);
  return (measured, length) => {
    // Reading changes the reader's own features where it finds tones.
    const features = reader.centre(measured, length).slice();
    const embedding = embeds ? reader.embedding() : NO_EMBEDDING;
    const seen = reader.read(length);
    const { probabilities, value, sensorValues, novelty, isStrange, offGain } = decide(seen, scale);
    let fault: Prediction["fault"] = null;
    if (isStrange) {
      const { stride, bands, width } = layout;
      const means = rowsOf(scale.means, width).map((own) => addScaled(own.slice(), scale.centre, 1));
      fault = diagnose(measured, { sensors, stride, bands, means, deviations: scale.deviations });
    } else if (offGain.length > 0) fault = gainFault(sensors, offGain);
    return { probabilities, value, sensorValues, novelty, features, fault, embedding, logits: seen.logits };
  };
}

/** Reads a window of any length by the bands of its scale, and by the experts and neighbours if it is long enough. */
export function fusionPredictor(
  { rig, grades, fitted }: { rig: Rig; grades: readonly Grade[]; fitted: { embeddingWidth: number } },
  scales: readonly Scale[],
  experts: Experts | null,
  neighbours?: Neighbours,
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
  const readNovelty = neighbours && noveltyReader(neighbours, arena);
  const readers: { features: BandFeatures; predict: BandPredictor }[] = [];
  return (samples) => {
    const length = samples.length / sensors.length;
    const place = scaleOf(scales, length);
    readers[place] ??= {
      features: new BandFeatures(scales[place], sensors.length, arena),
      predict: bandPredictor(scales[place], sensors, arena, fitted.embeddingWidth > 0),
    };
    const { features, predict } = readers[place];
    const prediction = predict(features.measure(samples), length);
    const dead = prediction.fault
      ? droppedOut(samples, prediction.features as Float32Array, features.layout)
      : undefined;
    if (dead !== undefined) prediction.fault = { kind: "dead", sensor: sensors[dead] };
    if (readNovelty && length >= neighbours.shortest)
      prediction.novelty = readNovelty(samples, prediction.fault !== null);
    return readExperts && length >= experts.design.shortest
      ? { ...prediction, ...readExperts(samples, prediction.logits) }
      : prediction;
  };
}
