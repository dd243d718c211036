import { count, duration, formatNumber, listOf, percent, withUnit } from "../base/wording.js";
import type { ModelInspection } from "../inspect/model.js";
import { STATED_LAYERS } from "../judge/model-limits.js";
import { canPass, misfitsInWords } from "../model/model.js";
import { accuracyInWords, adaptationInWords, confusionTable, whyNoAccuracy } from "./show-accuracy.js";
import { rigYaml } from "./show-rig.js";
import { setsInWords } from "./show-sets.js";
import { print, suggestNext, table } from "./terminal.js";

function facts(model: ModelInspection): string {
  const { path, recipe, description, parameters, grades, trainWindows, epochs, seed, data, meta } = model;
  const labels = grades.map(({ label, value }) =>
    value === null || label === String(value) ? label : `${label} (${value})`,
  );
  const conditions = Object.entries(meta).map(([key, value]) => `${key}=${value}`);
  return [
    `${path}: a model of the recipe ${recipe}`,
    `${description}.${parameters > 0 ? ` The network has ${count(parameters, "parameter")}.` : ""}`,
    `${withUnit("Grades", model.unit)}: ${listOf(labels, 40)}.`,
    `Trained on ${count(trainWindows, data.simulated ? "simulated window" : "window")} of ${count(data.builds, "build")}, ${epochs > 0 ? `for ${count(epochs, "epoch")}, ` : ""}with seed ${seed}.`,
    ...(!canPass(model)
      ? [
          `It is of version ${model.formatVersion}, so it can fail a layer but not pass one. Train again from the same data set.`,
        ]
      : []),
    ...(model.misfits ? [`Left out of training:\n${misfitsInWords(model.misfits)}`] : []),
    ...adaptationInWords(model.adaptation, model.unit),
    ...(conditions.length > 0 ? [`It holds for ${listOf(conditions, Infinity)}.`] : []),
    ...(model.rig.trigger && model.parameterSets.length === 0
      ? ["Training did not state the laser's power and speed, so no build passes without a review."]
      : []),
    `SHA-256: ${model.sha256}`,
  ].join("\n");
}

function limitTable({ detectionLimits }: ModelInspection): string[] {
  if (detectionLimits.length === 0) return [];
  const { size } = detectionLimits[0];
  const cell = ({ share, seconds }: { share: number; seconds: number }): string =>
    `${duration(seconds)} (${percent(share, share < 0.1 ? 1 : 0)})`;
  const rows = detectionLimits.map(({ laserSeconds, oneLayer, lasting, scattered, smallLayers }) => [
    duration(laserSeconds),
    smallLayers > 0 ? "not found" : cell(oneLayer),
    cell(lasting),
    lasting.layers,
    percent(scattered?.share ?? 1, 0),
  ]);
  const fault = size === null ? "another grade" : `${formatNumber(size)} off a plan of ± ${formatNumber(size / 2)}`;
  return [
    `Detection limit: the laser time in which ${fault} is found 9 times in 10, in a plan of ` +
      `${count(STATED_LAYERS, "layer")}. It is an estimate by simulation.\n${table([["laser time a layer", "in one layer", "in each of", "layers", "tracks, if scattered"], ...rows])}`,
  ];
}

export function showModel(model: ModelInspection): void {
  const { path, heldOut, labels, confusion, data, rig } = model;
  const score = heldOut
    ? [
        `Held-out accuracy: ${accuracyInWords(heldOut, data.simulated)}\n${heldOut.method}`,
        confusionTable(labels, confusion, model),
      ]
    : [whyNoAccuracy(model.grades)];
  print(
    [
      facts(model),
      ...score,
      ...setsInWords(model.parameterSets, model.grades),
      ...limitTable(model),
      rigYaml(rig),
    ].join("\n\n"),
  );
  suggestNext("predict", path, "RECORDING");
}
