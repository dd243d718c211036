import { argmax } from "../../base/statistics.js";
import type { Segment, SignalEvent } from "../../signal/segment.js";
import { SignalPath } from "../../signal/signal-path.js";
import { FEWEST_SAMPLES } from "../fusion/band-features.js";
import type { Model } from "../model.js";
import { windowKey } from "../window-keys.js";
import type { Prediction } from "./prediction.js";
import type { Scorer, ScoreStream } from "./scorer.js";
import { borrowQueue } from "./warm-queue.js";
import type { WindowQueue } from "./window-queue.js";
import type { Fault, ScoreEvent, WindowResult } from "./window-result.js";

/** Samples that may equal a window's extremes by chance, beyond twice what was usual in training. */
const PINNED_BY_CHANCE = 2;
/** Stands for a distance that overflowed, which JSON could not hold. */
const MOST_NOVELTY = 1e9;
/** Values of one layer, which take 1 GB. That is five minutes of laser time with the paper's rig. */
const MOST_KEPT = 2 ** 28;

export interface ScorerOptions {
  threads?: number;
  /** Gives each window its `samples`. */
  keepsSamples?: boolean;
}

/** The gravest fault that shows in the raw samples. */
function rawFault({ rig, pinned }: Model, { health, length, offset }: Segment): Fault | null {
  const isStub = offset > 0 && length < FEWEST_SAMPLES;
  const atFault = {
    "non-finite": health.findIndex(({ finite }) => !finite),
    // The last few samples of a sound track may be equal by chance.
    dead: health.findIndex(({ flat }) => flat && !isStub),
    clipped: health.findIndex(
      (seen, sensor) => !isStub && seen.pinned * length > 2 * pinned[sensor] * rig.window + PINNED_BY_CHANCE + 0.5,
    ),
  };
  const [kind, sensor = 0] = Object.entries(atFault).find(([, index]) => index >= 0) ?? [];
  return kind ? { kind: kind as Fault["kind"], sensor: rig.sensors[sensor].name } : null;
}

export function complete(
  result: WindowResult,
  { grades }: Model,
  { probabilities, value, sensorValues, novelty, features, fault }: Prediction,
): void {
  // Finite samples can still overflow on their way through the model.
  if (probabilities.every(Number.isFinite)) {
    const best = argmax(probabilities);
    result.label = grades[best].label;
    result.confidence = probabilities[best];
    result.probabilities = Array.from(probabilities);
    result.value = Number.isFinite(value) ? value : null;
    if (result.value !== null && sensorValues.every(Number.isFinite)) result.sensorValues = sensorValues;
    result.novelty = novelty < MOST_NOVELTY ? novelty : MOST_NOVELTY;
    result.features = features;
    result.fault ??= fault;
  } else result.fault = { kind: "non-finite", sensor: null };
  result.unfamiliar = result.fault !== null;
}

function openStream(model: Model, queue: WindowQueue, patient: boolean, keepsSamples: boolean): ScoreStream {
  let kept = 0;
  const path = new SignalPath(model.rig);
  let pending: ScoreEvent[] = [];
  const sensors = model.rig.sensors.length;
  /** The end of the last full window. A tail too short to score by itself is scored with it. */
  const lead = new Float32Array(Math.min(FEWEST_SAMPLES, model.rig.window) * sensors);

  function eventOf(segment: Segment): ScoreEvent {
    const { track, start, length, offset } = segment;
    const place = segment.path && { path: segment.path };
    if (model.fitted.scales.length === 0 && length < model.rig.window && (offset > 0 || length < model.shortestWindow))
      return { kind: "unscored", track, start, length, ...place };
    const fault = rawFault(model, segment);
    const result: WindowResult = {
      kind: "window",
      track,
      start,
      offset,
      length,
      ...place,
      key: windowKey(segment.samples),
      label: null,
      confidence: 0,
      probabilities: [],
      value: null,
      sensorValues: [],
      features: undefined,
      unfamiliar: true,
      fault,
    };
    kept += segment.samples.length;
    if (keepsSamples && kept <= MOST_KEPT) result.samples = segment.samples.slice();
    if (fault === null || fault.kind === "clipped") {
      const borrowed = offset > 0 ? lead.subarray(length * sensors) : lead.subarray(0, 0);
      queue.add(
        length + borrowed.length / sensors,
        (samples) => {
          samples.set(borrowed);
          samples.set(segment.samples, borrowed.length);
        },
        (prediction) => complete(result, model, prediction),
      );
    }
    if (length === model.rig.window) lead.set(segment.samples.subarray(-lead.length));
    return result;
  }

  async function take(events: Iterable<SignalEvent>, all: boolean): Promise<ScoreEvent[]> {
    const done: ScoreEvent[] = [];
    const drain = async (): Promise<void> => {
      await queue.drain();
      for (const event of pending) done.push(event);
      pending = [];
    };
    for (const event of events) {
      if (event.kind === "pause") kept = 0;
      pending.push(event.kind === "segment" ? eventOf(event) : event);
      if (queue.isFull || pending.length > 1000) await drain();
    }
    if (all && pending.length > 0) await drain();
    return done;
  }

  return {
    push: (chunk) => take(path.push(chunk), !patient),
    pushCut: (segments) => take(segments, !patient),
    end: () => take(path.end(), true),
    whyNoWindow: () => path.whyNoWindow(),
  };
}

export async function openScorer(model: Model, { threads, keepsSamples = false }: ScorerOptions = {}): Promise<Scorer> {
  const { queue, giveBack } = borrowQueue(model, threads);
  return {
    stream: ({ patient = false } = {}) => openStream(model, queue, patient, keepsSamples),
    close: giveBack,
  };
}
