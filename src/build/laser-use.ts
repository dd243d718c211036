import { InputError } from "../base/errors.js";
import { groupBy } from "../base/lists.js";
import { listOf } from "../base/wording.js";
import { type Role, roleOf } from "../judge/coverage.js";
import type { Model } from "../model/model.js";
import type { Plate } from "../plate/open-plate.js";
import {
  isSameSet,
  META_EXAMPLE,
  type ParameterSet,
  parameterSetOf,
  type StatedParameters,
  setInWords,
  statedTogether,
} from "../plate/parameters.js";
import { type Allowance, allowanceOf, layerRange, type Plan, type PlanRow, planRowOf } from "../plate/plan.js";
import { type PlatePlan, planOfPart } from "../plate/plate-plan.js";
import { lengthOfBlock } from "../plate/scan/survey.js";

/** Some of the laser time of one row of a plan, with what the model can say of it. */
export interface LaserUse {
  row: PlanRow;
  parameters?: ParameterSet;
  role: Role;
  /** From a scan path. Without one, a row has a single use. */
  seconds: number;
}

/** A part's plan with its uses. The part is undefined where all have the same. */
export interface PartUse {
  part?: string;
  plan: Plan;
  uses: LaserUse[];
}

/** Gives the rows that lack parameters those that were `stated` for the whole build. */
export function withStated({ common, own, ...rest }: PlatePlan, stated: StatedParameters): PlatePlan {
  const filled = (rows: Plan): Plan =>
    Object.keys(stated).length > 0
      ? rows.map((row) => ({ ...row, parameters: statedTogether(row.parameters, stated) }))
      : rows;
  return { ...rest, common: filled(common), own: own.map(({ part, rows }) => ({ part, rows: filled(rows) })) };
}

/** What each part will be printed with, as far as the files say. */
export function laserUseOf(model: Model, { plans, parts, scan }: Plate): PartUse[] {
  const byScan = model.parameterSets.length > 0 ? scan : undefined;
  const names = plans.own.length > 0 || byScan ? (parts?.parts.map(({ part }) => part) ?? []) : [undefined];
  const all = new Map(
    names.map((part) => [
      part,
      {
        plan: part === undefined ? plans.common : planOfPart(plans, part),
        lengths: new Map<PlanRow, Map<StatedParameters | undefined, number>>(),
      },
    ]),
  );
  for (let layer = byScan?.firstLayer ?? 0; byScan && layer <= byScan.lastLayer; layer++) {
    for (const block of byScan.blocksOf(layer)) {
      const own = all.get(block.part);
      const row = own && planRowOf(own.plan, layer);
      if (!row) continue;
      const lengths = own.lengths.get(row) ?? new Map();
      own.lengths.set(row, lengths.set(block.parameters, (lengths.get(block.parameters) ?? 0) + lengthOfBlock(block)));
    }
  }
  return [...all].map(([part, { plan, lengths }]) => {
    const uses = plan
      .filter(({ kind }) => kind !== "skip")
      .flatMap((row) =>
        [...(byScan ? (lengths.get(row) ?? []) : [[undefined, 1] as const])].map(([stated, length]): LaserUse => {
          const parameters = parameterSetOf(stated, row.parameters);
          const ends = [row.from, row.to].flatMap((layer) => (allowanceOf(plan, layer) as Allowance).ends);
          return { row, parameters, role: roleOf(model, parameters, ends), seconds: length / (parameters?.speed ?? 1) };
        }),
      );
    return { part, plan, uses };
  });
}

/** Files outrank `--meta`, which its user may not expect. */
export function warnIfOutranked(
  stated: StatedParameters,
  parts: readonly PartUse[],
  onWarning?: (message: string) => void,
): void {
  const used = parts.flatMap(({ uses }) => uses.flatMap(({ parameters }) => parameters ?? []));
  if (used.length === 0 || used.some((set) => isSameSet(set, { ...set, ...stated }))) return;
  const sets = listOf([...new Set(used.map(setInWords))], 4);
  onWarning?.(`The power or speed in --meta is not used, since the plan or the scan file states ${sets}.`);
}

/** A model that states its parameters holds for no others, so the build must state its own. */
export function requireParameters({ parameterSets }: Model, parts: readonly PartUse[], planFile: string): void {
  const unstated = parts.flatMap(({ part, uses }) =>
    uses.flatMap(({ row, parameters }) => (parameters ? [] : { part, row })),
  );
  if (parameterSets.length === 0 || unstated.length === 0) return;
  const [{ part, row }] = unstated;
  const sets = listOf(
    [...groupBy(parameterSets, setInWords).keys()].map((words) => `at ${words}`),
    4,
  );
  throw new InputError(
    `${planFile}, row ${row.row}: nothing states the laser's power and speed in ${layerRange(row.from, row.to)}${part === undefined ? "" : ` of part ${part}`}, ` +
      `and the model holds only ${sets}.\n` +
      `State both in the scan file, in the plan's columns power and speed, or with ${META_EXAMPLE}.`,
  );
}
