import { range } from "../../src/base/lists.js";
import { Random } from "../../src/base/random.js";
import type { Grade } from "../../src/dataset/dataset.js";
import type { Evaluation, ModelResults, SensorSignals, Study } from "../../src/report/study/results.js";

/** Text that would become an element, an entity, a formula or invalid XML if it were not escaped. */
export const AWKWARD = [
  '<b id="label">bold</b>',
  "</svg></script><i id='label'>",
  'R&D "mix" &amp; ]]>',
  "=1+1",
  "bell\u0007 銅合金 🙂",
];

export const copperGrades: Grade[] = [20, 40, 60, 80, 100].map((value) => ({ label: `${value}%-Cu`, value }));

function madeUpSensor(name: string, index: number, grades: Grade[]): SensorSignals {
  const random = new Random(index);
  const optical = index % 2 === 0;
  const level = (grade: number) => (optical ? 0.4 + grade / grades.length : 0.6 - (0.4 * grade) / grades.length);
  const energies = grades.map((_, grade) =>
    range(15).map(
      (band) => level(grade) ** 2 * (optical ? 0.1 / (1 + band ** 3) : 0.02 * Math.exp(-(((band - 5) / 4) ** 2))),
    ),
  );
  return {
    name,
    unit: "V",
    examples: grades.map((_, grade) =>
      range(5000).map(
        (at) =>
          level(grade) *
          (optical ? 1 + 0.2 * Math.sin(at / 500 + grade) + 0.02 * Math.exp(random.normal()) : random.normal()),
      ),
    ),
    bands: {
      edges: range(16).map((edge) => edge * 1e4),
      mean: energies,
      deviation: energies.map((row) => row.map((mean) => 0.4 * mean)),
    },
    rms: grades.map((_, grade) => range(500).map(() => level(grade) * Math.exp(random.normal(0, 0.12)))),
  };
}

function madeUpModel(name: string, accuracy: number, grades: Grade[]): ModelResults {
  const random = new Random(Math.round(1000 * accuracy));
  const wrong = (truth: number, predicted: number) => (400 * (1 - accuracy)) / Math.abs(truth - predicted) ** 3;
  return {
    name,
    description: "Both sensors, cross-entropy",
    score: {
      accuracy,
      interval: [accuracy - 0.021, accuracy + 0.016],
      windows: 1000 * grades.length,
      method:
        "Scored on whole layers that training never saw. They come from the same build, so another build may score lower.",
      optimistic: false,
    },
    confusion: grades.map((_, truth) =>
      grades.map((_, predicted) => Math.round(truth === predicted ? 1000 * accuracy : wrong(truth, predicted))),
    ),
    history: range(120).map((epoch) => ({
      loss: 0.2 + 1.4 * Math.exp(-epoch / 20) + random.normal(0, 0.01),
      accuracy: accuracy + 0.01 - 0.55 * Math.exp(-epoch / 15),
      validationLoss: epoch % 2 ? null : 0.3 + 1.3 * Math.exp(-epoch / 20) + random.normal(0, 0.03),
      validationAccuracy: epoch % 2 ? null : accuracy - 0.55 * Math.exp(-epoch / 18) + random.normal(0, 0.006),
    })),
    seedAccuracies: [accuracy, accuracy - 0.012, accuracy + 0.007],
  };
}

/** A model with every optional part. */
function madeUpContrastiveModel(
  name: string,
  accuracy: number,
  grades: Grade[],
  sensors: string[],
  windows: number,
): ModelResults {
  const random = new Random(windows);
  const grade = range(windows).map((window) => window % grades.length);
  const latent = (of: number) =>
    range(16).map((dimension) => 0.3 * Math.sin(dimension + of * (0.4 + dimension / 9)) + random.normal(0, 0.11));
  return {
    ...madeUpModel(name, accuracy, grades),
    description: "Both sensors, circle loss, trees",
    embeddings: { values: Float32Array.from(grade.flatMap(latent)), grade, window: range(windows), trained: false },
    trees: {
      foldAccuracies: range(5).map(() => accuracy + random.normal(0.005, 0.004)),
      importance: range(16).map(() => Math.exp(random.normal())),
    },
    calibration: {
      error: 0.021,
      bins: range(10).map((bin) => ({
        confidence: 0.07 + bin / 10,
        accuracy: 0.05 + bin / 10 + random.normal(0, 0.02),
        windows: bin < 3 ? 0 : 3 ** (bin - 2),
      })),
    },
    reliance: {
      windows: 400,
      accuracy,
      sensorsAlone: sensors.map((sensor, index) => ({ sensor, accuracy: accuracy - 0.1 - 0.03 * index })),
      bands: sensors.flatMap((sensor, index) =>
        range(15).map((band) => ({
          sensor,
          low: band * 1e4,
          high: (band + 1) * 1e4,
          accuracyLost: 0.07 * Math.exp(-((band - 4 * index) ** 2) / 4) + random.normal(0, 0.002),
        })),
      ),
    },
  };
}

export function madeUpStudy({ grades = copperGrades, sensors = ["optical", "acoustic"], embedded = 200 } = {}): Study {
  const signals = sensors.map((name, index) => madeUpSensor(name, index, grades));
  const laserOn = (at: number) => at % 8000 >= 800 && at % 8000 < 7400;
  return {
    data: {
      name: "cube.dataset",
      rig: {
        rate: 400_000,
        window: 5000,
        trigger: { channel: 0, threshold: 0.5 },
        sensors: sensors.map((name, index) => ({ name, channel: index + 1 })),
      },
      grades,
      windows: grades.map((_, grade) => 5400 + 13 * grade),
      simulated: true,
    },
    signals: {
      recording: {
        file: "layer_0001.wav",
        start: 0,
        trigger: range(32_000).map((at) => (laserOn(at) ? 4.9 : 0.02)),
        sensors: signals.map(({ examples }) =>
          range(32_000).map((at) => examples[0][at % 5000] * (laserOn(at) ? 1 : 0.05)),
        ),
        windows: [800, 8800, 16_800, 24_800, 32_800].map((start) => ({ start, length: 5000 })),
      },
      sensors: signals,
    },
    models: [
      { ...madeUpModel("cnn-2", 0.812, grades), paperAccuracy: 0.845 },
      madeUpContrastiveModel("fusion", 0.953, grades, sensors, embedded),
    ],
  };
}

export function madeUpEvaluation({ data, models }: Study = madeUpStudy()): Evaluation {
  const layers = range(30).map((index) => {
    const grade = index % data.grades.length;
    const place = { build: null, layer: index + 1, file: "layer.wav", grade, windows: 50 };
    return {
      ...place,
      wrong: index === 7 ? 0.8 : 0.04,
      unfamiliar: 0,
      valueError: index === 7 ? -14 : Math.sin(index),
    };
  });
  const model = { ...models[1], layers };
  const scores = { unfamiliar: 0.375, valueError: 2.314 };
  return { data, signals: { sensors: [] }, model, file: "cube.safetensors", sha256: "5be07a13".repeat(8), ...scores };
}
