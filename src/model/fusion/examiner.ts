import { groupBy } from "../../base/lists.js";
import { Arena } from "../../base/wasm.js";
import { type Network, outputWidth, shortestLength } from "../../network/architecture.js";
import type { Engine } from "../../network/engine.js";
import { infer, inferenceEngine } from "../../network/inference.js";
import { toUnitLength } from "../../network/losses/unit-length.js";
import type { Rig } from "../../signal/rig.js";
import { dot } from "./familiarity.js";
import { Features } from "./features.js";

/** The network's outputs are the embedding, and then a logit for each grade. */
export const EMBEDDING_WIDTH = 16;

/** Runs windows of any length through the encoder, and measures their spectra. */
export class Examiner {
  private readonly engine: Engine;
  private readonly arena = new Arena();
  private readonly features = new Map<number, Features>();

  constructor(
    network: Network,
    private readonly rig: Rig,
    capacity: number,
  ) {
    this.engine = inferenceEngine(network, capacity, rig.window);
  }

  /** The network's outputs for up to `capacity` windows. They are 0 for a window that is too short for it. */
  encode(windows: readonly Float32Array[]): Float32Array[] {
    const { engine } = this;
    const { sensors, filters, pool } = engine.architecture;
    const width = outputWidth(engine.architecture);
    const outputs = windows.map(() => new Float32Array(width));
    for (const [length, members] of groupBy(windows.keys(), (index) => windows[index].length / sensors)) {
      if (length < shortestLength(filters.length, pool)) continue;
      for (const [slot, index] of members.entries()) engine.input(slot, length).set(windows[index]);
      infer(engine, { from: 0, to: members.length, length });
      for (const [slot, index] of members.entries()) {
        outputs[index].set(engine.outputs(slot + 1).subarray(slot * width));
        toUnitLength(outputs[index].subarray(0, EMBEDDING_WIDTH), EMBEDDING_WIDTH);
      }
    }
    return outputs;
  }

  /** Valid until the next call with this `segment`. */
  measure(samples: Float32Array, segment: number): Pick<Features, "fine" | "coarse" | "spectral"> {
    const features = this.features.get(segment) ?? new Features(segment, this.rig.sensors.length, this.arena);
    this.features.set(segment, features);
    features.measure(samples);
    return features;
  }
}

/** `Evidence.scores`, from the network's outputs and the fine features. */
export function scoresOf(outputs: Float32Array, fine: Float32Array, linear: Float32Array): Float32Array {
  const stride = fine.length + 1;
  const grades = linear.length / stride - 1;
  const scores = new Float32Array(2 * grades + 1);
  scores.set(outputs.subarray(EMBEDDING_WIDTH, EMBEDDING_WIDTH + grades));
  for (let row = 0; row <= grades; row++)
    scores[grades + row] = dot(fine, linear, row * stride) + linear[row * stride + fine.length];
  return scores;
}
