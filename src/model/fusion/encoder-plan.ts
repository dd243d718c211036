import { InputError } from "../../base/errors.js";
import { range } from "../../base/lists.js";
import { Random } from "../../base/random.js";
import { clamp, mean, median, sum, variance } from "../../base/statistics.js";
import { count } from "../../base/wording.js";
import type { Dataset, Span } from "../../dataset/dataset.js";
import { SampleReader } from "../../dataset/sample-reader.js";
import {
  type Architecture,
  layoutOf,
  type Network,
  newNetwork,
  roundUpToFour,
  shortestLength,
  valuesOf,
} from "../../network/architecture.js";
import { columnsOf } from "../../network/losses/loss.js";
import type { TrainingPlan } from "../fit-network.js";
import { type Crop, cropDrawer } from "./crops.js";
import { EMBEDDING_WIDTH } from "./examiner.js";

const FILTERS = [8, 16, 32, 32];
/** At twice this, the weight decay keeps some seeds from ever learning the fainter cues. */
const PEAK_RATE = 0.01;
const WARM_UP = 0.2;
/** Training varies each sensor's gain by this much, as builds do. */
const GAIN_DEVIATION = 0.03;
const SHORTEST_WINDOW = 64;

/** What all of a model's encoders have in common. It follows from the size and shape of the data. */
interface EncoderDesign {
  architecture: Architecture;
  /** Samples a crop. */
  crop: number;
  batch: number;
  epochs: number;
}

export function encoderDesign({ path, rig, grades, tracks }: Dataset, epochs?: number): EncoderDesign {
  const { window } = rig;
  if (window < SHORTEST_WINDOW) {
    throw new InputError(
      `${path} has windows of ${count(window, "sample")}, but a model needs ${SHORTEST_WINDOW}.\nPrepare longer windows.`,
    );
  }
  // Short windows get less pooling, and then fewer blocks.
  const pool = 2 * shortestLength(FILTERS.length, 3) <= window ? 3 : 2;
  const filters = FILTERS.filter((_, block) => 2 * shortestLength(block + 1, pool) <= window);
  const shortest = shortestLength(filters.length, pool);
  const lengths = tracks.map(({ length }) => length);
  const crop = Math.ceil(clamp(Math.min(window * 0.35, median(lengths)), 1.5 * shortest, window));
  const batch = clamp(4 * grades.length, 48, 256);
  const windows = sum(lengths) / window;
  // More data is worth more steps, but far fewer passes: 550 windows get 61, and 300,000 get 2.
  const passes = epochs ?? Math.ceil(1950 * windows ** -0.55);
  const dense = [EMBEDDING_WIDTH + roundUpToFour(grades.length)];
  return {
    architecture: {
      sensors: rig.sensors.length,
      sensor: null,
      scaling: "dataset",
      filters,
      pool,
      ending: { kind: "mean" },
      dense,
    },
    crop,
    batch,
    epochs: passes,
  };
}

/** Sets the network's input scaling to each sensor's mean and deviation over the crops. */
function fitScaling({ architecture, weights }: Network, dataset: Dataset, crops: readonly Crop[]): void {
  const { sensors } = architecture;
  const reader = new SampleReader(dataset.samples);
  const samples = new Float32Array(crops[0].length * sensors);
  const moments = crops.map(({ offset, length }) => {
    reader.read(offset, length, samples);
    return range(sensors)
      .map((sensor) => columnsOf(samples, sensors, sensor, 1))
      .map((own) => [mean(own), variance(own)]);
  });
  reader.close();
  const { input } = layoutOf(architecture);
  for (const sensor of range(sensors)) {
    const [means, variances] = [0, 1].map((which) => moments.map((ofCrop) => ofCrop[sensor][which]));
    valuesOf(weights, input.mean)[sensor] = mean(means);
    valuesOf(weights, input.deviation)[sensor] = Math.sqrt(mean(variances) + variance(means));
  }
}

/** Cross-entropy and circle loss on random crops of `spans`, with AdamW on one cycle of the learning rate. */
export function encoderPlan(
  dataset: Dataset,
  design: EncoderDesign,
  spans: readonly Span[],
  seed: number,
  number: number,
): TrainingPlan {
  const { architecture, crop, batch, epochs } = design;
  const stepsPerEpoch = Math.ceil(sum(spans.map(({ length }) => length)) / (crop * batch));
  const draw = cropDrawer(dataset, spans, crop);
  const start = newNetwork(architecture, new Random(seed, number));
  fitScaling(start, dataset, draw(new Random(seed), 256));
  return {
    name: `encoder ${number}`,
    start,
    terms: [
      { kind: "cross-entropy", first: EMBEDDING_WIDTH, width: dataset.grades.length, weight: 1 },
      { kind: "circle", first: 0, width: EMBEDDING_WIDTH, weight: 0.01, margin: 0.25, scale: 25 },
    ],
    optimiser: { kind: "adamw", momentum: 0.9, weightDecay: 0.2 },
    dropout: 0,
    epochs,
    stepsPerEpoch,
    validation: [],
    rateAt: (step) => {
      const done = (step + 0.5) / (epochs * stepsPerEpoch);
      return (
        PEAK_RATE *
        (done < WARM_UP ? done / WARM_UP : Math.cos(((done - WARM_UP) / (1 - WARM_UP)) * (Math.PI / 2)) ** 2)
      );
    },
    batchAt: (step) => {
      const random = new Random(seed, number, step, 2);
      const crops = draw(random, batch);
      const gains = range(batch * architecture.sensors).map(() => Math.exp(random.normal(0, GAIN_DEVIATION)));
      return {
        offsets: crops.map(({ offset }) => offset),
        labels: crops.map(({ grade }) => grade),
        length: crop,
        gains,
      };
    },
  };
}
