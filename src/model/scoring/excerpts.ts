import { FEWEST_SAMPLES } from "../fusion/band-features.js";
import type { Model } from "../model.js";
import { windowKey } from "../window-keys.js";
import { complete } from "./open-scorer.js";
import type { Predictor } from "./prediction.js";
import { predictorOf, withoutEmbedding } from "./predictor.js";
import type { WindowResult } from "./window-result.js";

/** Scores some of a window again, once its place on the plate shows that the whole is not of one body. */
export class ExcerptScorer {
  private readonly predict: Predictor;

  constructor(private readonly model: Model) {
    this.predict = predictorOf(withoutEmbedding(model), 1);
  }

  /** Samples `from` up to `to`. Undefined if they are too few, or were not kept. */
  score(window: WindowResult, from: number, to: number): WindowResult | undefined {
    const { model } = this;
    if (!window.samples || to - from < FEWEST_SAMPLES || model.fitted.scales.length === 0) return undefined;
    const { length: sensors } = model.rig.sensors;
    const samples = window.samples.subarray(from * sensors, to * sensors);
    const excerpt: WindowResult = {
      ...window,
      start: window.start + from,
      offset: window.offset + from,
      length: to - from,
      key: windowKey(samples),
      samples: undefined,
    };
    // A window that was set aside for its raw samples stays so.
    if (window.label === null) return excerpt;
    const [prediction] = this.predict([samples]);
    Object.assign(excerpt, { fault: window.fault?.kind === "clipped" ? window.fault : null, sensorValues: [] });
    complete(excerpt, model, { ...prediction, features: prediction.features?.slice() });
    return excerpt;
  }
}
