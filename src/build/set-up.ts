import { InputError } from "../base/errors.js";
import { keepHeapLean } from "../base/lean-heap.js";
import { groupBy } from "../base/lists.js";
import { listOf } from "../base/wording.js";
import { loadModel } from "../model/file/model-file.js";
import { forVerdicts } from "../model/fitted.js";
import type { Model } from "../model/model.js";
import { openPlate, type Plate } from "../plate/open-plate.js";
import { groupBySet, parametersInMeta } from "../plate/parameters.js";
import { clipPlan, type Plan } from "../plate/plan.js";
import type { PlateFacts } from "../plate/plate.js";
import { hullOf, NO_PART, outlineOf } from "../plate/plate-plan.js";
import { MANY_VERDICTS } from "../record/sharing.js";
import { loadRigSettings } from "../signal/load-rig.js";
import { rewire } from "../signal/rewire.js";
import { onParts } from "../verdict/bodies.js";
import type { Caveat } from "../verdict/qualification.js";
import { scanCaveats } from "../verdict/unclaimed.js";
import { modelCaveats, processCaveats, requireMachine } from "./caveats.js";
import { laserUseOf, type PartUse, requireParameters, warnIfOutranked, withStated } from "./laser-use.js";
import { checkBuildOptions, type QualifyOptions } from "./options.js";

/** All that is known of a build before its first sample. Close its plate after use. */
export interface BuildSetup {
  /** With the rig of this build. */
  model: Model;
  /** On a plate, the outline of its parts' plans. */
  plan: Plan;
  plate: Plate;
  caveats: Caveat[];
}

/** What a record says of the plate, where its parts are told apart. */
export function plateFacts({ plate: { parts, plans, interfaceWidth } }: BuildSetup): PlateFacts | undefined {
  return parts && { ...parts, plans, ...(plans.bodies && { interfaceWidth }) };
}

export function hasBodies({ plate }: BuildSetup): boolean {
  return plate.plans.bodies !== undefined;
}

/** What the judges have against the plans. A caveat that not all parts have names its own. */
function planCaveats(model: Model, parts: readonly PartUse[]): Caveat[] {
  const found = parts.flatMap(({ part, ...use }) =>
    (use.plan.length > 0 ? modelCaveats(model, use) : []).map((caveat) => ({ caveat, part })),
  );
  return [...groupBy(found, ({ caveat }) => caveat.message).values()].map((same) => {
    const [{ caveat }] = same;
    if (same.length === parts.length) return caveat;
    const names = same.map(({ part }) => part as string);
    const whose = caveat.kind === "reference-only" ? `For ${listOf(names)}: ` : "";
    return { ...caveat, message: whose + caveat.message, parts: names };
  });
}

/** Nothing is printed above a scan path, and laser time that matches none of its vectors may be any part's. */
function withinScan(setup: BuildSetup, parts: readonly PartUse[], planFile: string): BuildSetup {
  const { plate, caveats } = setup;
  if (!plate.scan) return setup;
  const { firstLayer, lastLayer } = plate.scan;
  const plan = clipPlan(setup.plan, 0, lastLayer);
  if (!plan.some(({ kind, to }) => kind !== "skip" && to >= firstLayer))
    throw new InputError(
      `${planFile} gives no composition to layers ${firstLayer} to ${lastLayer}, which the scan path has.`,
    );
  const sets = groupBySet(
    parts.flatMap(({ uses }) => uses.flatMap(({ parameters }) => parameters ?? [])),
    (set) => set,
  );
  const rows = hullOf(plate.plans).map((row) => (sets.length === 1 ? { ...row, parameters: sets[0].set } : row));
  const own = [...plate.plans.own, { part: NO_PART, rows }];
  return {
    ...setup,
    plan,
    plate: { ...plate, plans: { ...plate.plans, own } },
    caveats: [...caveats, ...scanCaveats({ parts: plate.parts?.parts ?? [], plans: plate.plans })],
  };
}

/** Reads and checks all that a build is judged by, before anything is written. */
export async function setUpBuild(given: Model | string, options: QualifyOptions): Promise<BuildSetup> {
  checkBuildOptions(options);
  const { meta = {} } = options;
  const loaded = await loadModel(given);
  const trained = { ...loaded, fitted: forVerdicts(loaded.fitted, loaded.grades) };
  const model =
    options.rig === undefined ? trained : { ...trained, rig: rewire(trained.rig, await loadRigSettings(options.rig)) };
  const opened = await openPlate(options.plan, model.rig, { ...options, grades: model.grades, unit: model.unit });
  const stated = model.parameterSets.length > 0 ? parametersInMeta(meta, options.onWarning) : {};
  const plate = { ...opened, plans: withStated(opened.plans, stated) };
  try {
    requireMachine(model.meta, meta);
    const parts = laserUseOf(model, plate);
    requireParameters(model, parts, options.plan);
    warnIfOutranked(stated, parts, options.onWarning);
    const caveats = [
      ...processCaveats(model, meta),
      ...planCaveats(model, parts).map((caveat) => onParts(plate.plans, caveat)),
    ];
    const plan = outlineOf(plate.plans);
    if ((plate.parts?.parts.length ?? 0) * (plan.at(-1)?.to ?? 0) >= MANY_VERDICTS) keepHeapLean();
    return withinScan({ model, plan, plate, caveats }, parts, options.plan);
  } catch (error) {
    plate.close();
    throw error;
  }
}
