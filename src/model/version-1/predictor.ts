import { argmax, clamp, mean } from "../../base/statistics.js";
import { Arena } from "../../base/wasm.js";
import { spacingOf } from "../../dataset/dataset.js";
import { type Network, shortestLength } from "../../network/architecture.js";
import { infer, inferenceEngine } from "../../network/inference.js";
import { toUnitLength } from "../../network/losses/unit-length.js";
import type { Grade } from "../../plate/grade.js";
import type { Rig } from "../../signal/rig.js";
import { affine, rowsOf } from "../algebra.js";
import { blended } from "../fusion/blend.js";
import { localValue } from "../fusion/local-value.js";
import type { Prediction } from "../scoring/prediction.js";
import type { EncoderScale } from "./encoder-model.js";
import { familiarityOf } from "./familiarity.js";
import { Features } from "./features.js";

/** The encoder's outputs are the embedding, and then a logit for each grade. */
const EMBEDDING_WIDTH = 16;
/** The most that the encoder can hold against a grade, in log-probability. */
const VETO = 12;

function probabilitiesOf(
  scores: Float32Array,
  { network, spectrum, doubt }: EncoderScale["blend"],
  trust: number,
): Float32Array {
  const [encoded, spectral] = rowsOf(scores.subarray(0, -1), (scores.length - 1) / 2);
  const floor = encoded[argmax(encoded)] - VETO;
  return blended([encoded.map((logit) => Math.max(logit, floor)), spectral], [trust * network, spectrum], doubt);
}

/** The ridge's reading, along straight lines between what it reads for the grades, blended with the local value. */
function valueFrom(scores: Float32Array, { experts, blend }: EncoderScale, values: readonly number[]): number {
  const centres = rowsOf(experts.centres, scores.length);
  const weighed = (row: Float32Array): number[] =>
    values.map((_, grade) => blend.network * row[grade] + blend.spectrum * row[values.length + grade]);
  const local = localValue(
    weighed(scores),
    centres.map(weighed),
    argmax(probabilitiesOf(scores, blend, 1)),
    values,
    blend.localReach,
  );

  const readings = centres.map((row) => row[row.length - 1]).sort((a, b) => a - b);
  const reading = mean(readings) + (scores[scores.length - 1] - mean(readings)) / blend.ridgeReach;
  const found = readings.findIndex((other) => other > reading);
  const upper = found < 0 ? values.length - 1 : Math.max(found, 1);
  const along = (reading - readings[upper - 1]) / (readings[upper] - readings[upper - 1]) || 0;
  const ridge = values[upper - 1] + clamp(along, -1.5, 2.5) * (values[upper] - values[upper - 1]);

  const above = values.findIndex((value) => value > local);
  const share = blend.localShare / Math.max(above > 0 ? (values[above] - values[above - 1]) / spacingOf(values) : 1, 1);
  return share * local + (1 - share) * ridge;
}

/** Scores a window as the `fusion` of version 1 did: an encoder, blended with a discriminant on the spectrum. */
export function encoderPredictor(
  { rig, grades }: { rig: Rig; grades: readonly Grade[] },
  network: Network,
  scales: readonly EncoderScale[],
): (samples: Float32Array) => Prediction {
  const engine = inferenceEngine(network, 1, rig.window);
  const values = grades.flatMap(({ value }) => value ?? []);
  const sensors = rig.sensors.map(({ name }) => name);
  const arena = new Arena();
  const features = scales.map(({ segment }) => new Features(segment, sensors.length, arena));
  const familiarity = scales.map((scale) => familiarityOf(scale, sensors, values.length > 0));
  return (samples) => {
    const length = samples.length / sensors.length;
    const outputs = new Float32Array(EMBEDDING_WIDTH + grades.length);
    const embedding = outputs.subarray(0, EMBEDDING_WIDTH);
    if (length >= shortestLength(network.architecture.filters.length, network.architecture.pool)) {
      engine.input(0, length).set(samples);
      infer(engine, { from: 0, to: 1, length });
      outputs.set(engine.outputs(1).subarray(0, outputs.length));
      toUnitLength(embedding, EMBEDDING_WIDTH);
    }
    const place = scales.findIndex(({ shortest }) => length >= shortest);
    const scale = scales[place];
    features[place].measure(samples);
    const scores = Float32Array.of(
      ...outputs.subarray(EMBEDDING_WIDTH),
      ...affine(scale.experts.linear, features[place].fine),
    );
    const { strangeness, fault } = familiarity[place](features[place].coarse);
    return {
      // Away from its training, the encoder is trusted less and less.
      probabilities: probabilitiesOf(scores, scale.blend, Math.min(1, 1 / strangeness)),
      value: values.length === 0 ? Number.NaN : valueFrom(scores, scale, values),
      sensorValues: [],
      novelty: Math.sqrt(Math.max(strangeness, 0)),
      fault,
      embedding,
    };
  };
}
