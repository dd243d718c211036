import { softmax, sum } from "../../base/statistics.js";
import { outputWidth } from "../../network/architecture.js";
import { infer, inferenceEngine } from "../../network/inference.js";
import { toUnitLength } from "../../network/losses/unit-length.js";
import type { Fitted } from "../fitted.js";
import { fusionPredictor } from "../fusion/fusion-predictor.js";
import type { ModelContents } from "../model.js";
import { forestProbabilities } from "../trees/probabilities.js";
import { encoderPredictor } from "../version-1/predictor.js";
import type { Predictor } from "./prediction.js";

/** All that scoring needs of a model. */
export type Scorable = Pick<ModelContents, "fitted" | "rig" | "grades">;

/** The same model, but that it spends nothing on embeddings. */
export function withoutEmbedding({ fitted, rig, grades }: Scorable): Scorable {
  return { fitted: { ...fitted, embeddingWidth: 0 }, rig, grades };
}

/** A recipe of the paper, on full windows. Its value is the mean of the grades' numbers by their probabilities. */
function networkPredictor(
  { rig, grades }: Scorable,
  fitted: Extract<Fitted, { head: "softmax" | "trees" }>,
  capacity: number,
): Predictor {
  const engine = inferenceEngine(fitted.network, capacity, rig.window);
  const width = outputWidth(fitted.network.architecture);
  return (windows) => {
    if (windows.length === 0) return [];
    for (const [slot, samples] of windows.entries()) engine.input(slot, rig.window).set(samples);
    infer(engine, { from: 0, to: windows.length, length: rig.window });
    const outputs = engine.outputs(windows.length).slice();
    if (fitted.head === "trees") toUnitLength(outputs, width);
    const ofTrees = fitted.head === "trees" ? forestProbabilities(fitted.forest, outputs) : undefined;
    return windows.map((_, slot) => {
      const row = outputs.subarray(slot * width, (slot + 1) * width);
      const probabilities =
        ofTrees?.subarray(slot * grades.length, (slot + 1) * grades.length) ?? softmax(row.slice(0, grades.length));
      const value = sum(grades.map((grade, index) => (grade.value ?? Number.NaN) * probabilities[index]));
      // A network has no limit of its own. This is 1 where the likeliest grade is as likely as all others together.
      const novelty = 2 * (1 - Math.max(...probabilities));
      const embedding = row.subarray(0, fitted.embeddingWidth);
      return { probabilities, value, sensorValues: [], novelty, fault: null, embedding };
    });
  };
}

/** A predictor for one thread, which takes up to `capacity` windows at a time. */
export function predictorOf(model: Scorable, capacity: number): Predictor {
  const { fitted, rig } = model;
  if (fitted.head === "fusion" || fitted.head === "encoder") {
    const predict =
      fitted.head === "fusion"
        ? fusionPredictor(model, fitted.scales, fitted.experts, fitted.neighbours)
        : encoderPredictor(model, fitted.network, fitted.encoderScales);
    return (windows) => windows.map((samples) => predict(samples));
  }
  const byNetwork = networkPredictor(model, fitted, capacity);
  if (fitted.scales.length === 0) return byNetwork;
  const byBands = fusionPredictor(model, fitted.scales, null);
  const isFull = ({ length }: Float32Array): boolean => length === rig.window * rig.sensors.length;
  return (windows) => {
    const ofFull = byNetwork(windows.filter(isFull));
    return windows.map((samples) => {
      const ofBands = byBands(samples);
      const own = isFull(samples) ? ofFull.shift() : undefined;
      const embedding = own?.embedding ?? new Float32Array(fitted.embeddingWidth);
      return { ...ofBands, probabilities: (own ?? ofBands).probabilities, embedding };
    });
  };
}
