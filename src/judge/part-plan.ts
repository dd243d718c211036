import { groupBy, range } from "../base/lists.js";
import type { Model } from "../model/model.js";
import { setModels } from "../model/set-models.js";
import { type Allowance, allowanceOf, type Plan, type PlanRow, planRowOf } from "../plate/plan.js";
import { plannedLayers } from "../verdict/build-summary.js";
import { type Budget, budgetOf } from "./budget.js";
import { Calibration } from "./calibration.js";
import { LIMITS } from "./priors.js";
import type { Target } from "./target.js";
import { targetFor } from "./target-for.js";

export function layersIn(plan: Plan): number {
  return plan.reduce((total, { kind, from, to }) => total + (kind === "skip" ? 0 : to - from + 1), 0);
}

/** The plan of one part, set against a model's errors. */
export class PartPlan {
  readonly lastLayer: number;
  private readonly layers: number;
  private everyTarget?: Target[];
  /** Each window of a layer may ask. */
  private latest?: { layer: number; allowance: Allowance | undefined };

  /** `parts` gives how many share the build's budget. Islands are not known beforehand. */
  constructor(
    private readonly model: Model,
    private readonly rows: Plan,
    private readonly parts: () => number = () => 1,
  ) {
    this.layers = layersIn(rows);
    this.lastLayer = rows.findLast(({ kind }) => kind !== "skip")?.to ?? 0;
  }

  get budget(): Budget {
    return budgetOf(this.layers, this.parts());
  }

  rowOf(layer: number): PlanRow | undefined {
    return planRowOf(this.rows, layer);
  }

  allowanceOf(layer: number): Allowance | undefined {
    if (this.latest?.layer !== layer) this.latest = { layer, allowance: allowanceOf(this.rows, layer) };
    return this.latest.allowance;
  }

  isJudged(layer: number): boolean {
    return (this.rowOf(layer)?.kind ?? "skip") !== "skip";
  }

  /** At a parameter set that measures. None for a layer that the plan skips or does not cover. */
  targetOf(layer: number, set = 0): Target | undefined {
    const calibration = Calibration.of(setModels(this.model)[set]);
    return this.isJudged(layer) ? targetFor(calibration, this.allowanceOf(layer) as Allowance) : undefined;
  }

  /** All that a layer of uncertain number may be held to, to a twentieth of a grade. Undefined if it may be one that is skipped, or printed otherwise. */
  targetsNear(layer: number): Target[] | undefined {
    const nearby = range(2 * LIMITS.wait + 1).map((step) => this.rowOf(layer + step - LIMITS.wait));
    const sets = new Set(this.rows.map(({ parameters }) => JSON.stringify(parameters)));
    if (nearby.some((row) => row?.kind === "skip") || sets.size > 1 || this.model.setFits) return undefined;
    const calibration = Calibration.of(this.model);
    const unit = (calibration.errors?.spacing ?? 1) / 20;
    const bandOf = ({ wanted, allowed }: Allowance): string =>
      allowed?.map((end) => Math.round(end / unit)).join() ?? wanted;
    const asked = (): Allowance[] =>
      plannedLayers(this.rows).map((planned) => allowanceOf(this.rows, planned) as Allowance);
    this.everyTarget ??= [...groupBy(asked(), bandOf).values()].map(([first]) => targetFor(calibration, first));
    return this.everyTarget;
  }
}
