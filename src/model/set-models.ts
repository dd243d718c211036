import { Arena } from "../base/wasm.js";
import { isSameSet, type ParameterSet } from "../plate/parameters.js";
import { BandLayout } from "./fusion/band-features.js";
import { stretchIn } from "./fusion/band-reader.js";
import { bandPredictor } from "./fusion/fusion-predictor.js";
import { scaleOf } from "./fusion/scales.js";
import type { Model, ModelCard } from "./model.js";
import { complete } from "./scoring/open-scorer.js";
import type { WindowResult } from "./scoring/window-result.js";

/** The place of these parameters among the model's sets, or −1. Without a focus, they must fit only one. */
export function indexOfSet({ parameterSets }: Pick<ModelCard, "parameterSets">, parameters: ParameterSet): number {
  const fitting = parameterSets.filter((set) => isSameSet(set, parameters));
  return fitting.length > 1 && parameters.focus === undefined ? -1 : parameterSets.indexOf(fitting[0]);
}

const known = new WeakMap<Model, Model[]>();

/** For each parameter set, the model as if it had been trained on that set alone. One that stated none counts as one. */
export function setModels(model: Model): Model[] {
  const own = (): Model[] | undefined =>
    model.setFits?.map(({ scales, heldOutWindows, split }, set): Model => {
      const parameters = model.parameterSets[set];
      const grades = model.grades.filter(({ label }) => parameters.grades.includes(label));
      return {
        ...model,
        ...{ grades, heldOutWindows, parameterSets: [parameters], setFits: undefined },
        fitted: { head: "fusion", scales, experts: null, embeddingWidth: grades.length },
        heldOut: model.heldOut && { ...model.heldOut, split },
      };
    });
  const models = known.get(model) ?? own() ?? [model];
  known.set(model, models);
  return models;
}

/** A scan path tells a window's set only after it was scored, so its features are read again by the fit of that set. */
export class SetScorer {
  private readonly arena = new Arena();
  private readonly layouts: BandLayout[];
  private readonly predictors: ReturnType<typeof bandPredictor>[][] = [];

  constructor(private readonly model: Model) {
    this.layouts = model.fitted.scales.map(({ shortest }) => new BandLayout(shortest, model.rig.sensors.length));
  }

  /** Undefined for a window that is longer than any that the set was calibrated with. */
  score(window: WindowResult, set: number): (WindowResult & { set?: number }) | undefined {
    const { model } = this;
    if (!model.setFits) return window;
    const [own, { length, features, fault }] = [setModels(model)[set], window];
    const { scales } = own.fitted;
    if (length > scales[0].longest) return undefined;
    if (!features) return { ...window, set };
    const [place, ownPlace] = [scaleOf(model.fitted.scales, length), scaleOf(scales, length)];
    const scale = model.fitted.scales[place];
    const stretch = stretchIn(scale, this.layouts[place], length);
    const measured = features.map((value, at) => value + scale.centre[at] + stretch * scale.lengthSlopes[at]);
    this.predictors[set] ??= [];
    this.predictors[set][ownPlace] ??= bandPredictor(
      scales[ownPlace],
      model.rig.sensors.map(({ name }) => name),
      this.arena,
    );
    const result = { ...window, set, sensorValues: [], fault: fault?.kind === "clipped" ? fault : null };
    complete(result, own, this.predictors[set][ownPlace](measured, length));
    return result;
  }
}
