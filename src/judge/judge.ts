import { groupBy, range } from "../base/lists.js";
import { type Allowance, allowanceOf, type Plan, planRowOf } from "../plate/plan.js";
import { plannedLayers } from "../verdict/build-summary.js";
import type { Caveat } from "../verdict/qualification.js";
import type { Doubt, LayerResult } from "../verdict/verdict.js";
import { verdictOn } from "./assess.js";
import { type Budget, budgetOf } from "./budget.js";
import { Calibration } from "./calibration.js";
import { modelCaveats } from "./caveats.js";
import { DetectionLimits } from "./detectable.js";
import { type JudgedLayer, LayerJudge } from "./layer-judge.js";
import { LayerSequence } from "./layer-sequence.js";
import type { JudgingModel, Observation } from "./observation.js";
import type { Target } from "./target.js";
import { targetFor } from "./target-for.js";

/** A layer whose number is uncertain may be one that the plan skips, if one lies within so many. */
const MISCOUNT = 20;

/** What the judges of one model work out once, however many parts a plate has. */
const shared = new WeakMap<JudgingModel, { calibration: Calibration; limits: DetectionLimits }>();

/** A model's errors set against a plan: the judge of one sequence of layers, finished or running. */
export class Judge {
  private readonly calibration: Calibration;
  private readonly limits: DetectionLimits;
  private readonly budget: Budget;
  private readonly sequence: LayerSequence;
  private latest?: Target;
  private everyTarget?: Target[];

  /** `plan` was read with the model's grades. `share` is this judge's share of a build's false alarms. */
  constructor(
    readonly model: JudgingModel,
    readonly plan: Plan,
    share = 1,
  ) {
    const known = shared.get(model) ?? {
      calibration: new Calibration(model),
      limits: new DetectionLimits(model.rig.window / model.rig.rate),
    };
    shared.set(model, known);
    ({ calibration: this.calibration, limits: this.limits } = known);
    const layers = plan.reduce((total, { kind, from, to }) => total + (kind === "skip" ? 0 : to - from + 1), 0);
    this.budget = budgetOf(layers, share);
    this.sequence = new LayerSequence(model, this.calibration, this.budget);
  }

  /** What can be said against the verdicts before the first layer. */
  caveats(): Caveat[] {
    return modelCaveats(this.model, this.calibration, this.plan);
  }

  /** Begins a layer. Its verdict counts only once it is added, so a layer may be watched for alarms and thrown away. */
  layer(layer: number, firstTrack?: number): LayerJudge {
    const { model, calibration, budget } = this;
    return new LayerJudge({
      ...{
        model,
        calibration,
        budget,
        layer,
        firstTrack,
        row: planRowOf(this.plan, layer),
        target: this.targetOf(layer),
      },
      detects: (...about) => this.limits.of(...about, budget),
      fitsNoRow: (usable) => this.fitsNoRow(layer, usable),
    });
  }

  /**
   * Takes the finished layers in the order of printing, and gives the verdicts that are due: this layer's unless it is
   * so small that it waits, those of earlier ones that waited, and second verdicts.
   */
  add(judged: JudgedLayer): JudgedLayer[] {
    return this.sequence.add(judged);
  }

  /** Holds what has since come to light against a recent layer, and gives its second verdict if it needs one. */
  doubt(layer: number, doubt: Doubt): JudgedLayer[] {
    return this.sequence.doubt(layer, doubt);
  }

  /** Gives their verdicts to the layers that wait for later ones. More may still follow. */
  flush(): JudgedLayer[] {
    return this.sequence.flush();
  }

  /** Takes the verdicts of a record that is carried on, before any layer is added. */
  resume(results: readonly LayerResult[]): void {
    this.sequence.resume(results);
  }

  private targetOf(layer: number): Target | undefined {
    const allowance = allowanceOf(this.plan, layer);
    if (!allowance || allowance.row.kind === "skip") return undefined;
    const { wanted, allowed } = allowance;
    if (this.latest?.wanted !== wanted || allowed?.some((limit, end) => limit !== this.latest?.allowed[end]))
      this.latest = targetFor(this.calibration, allowance);
    return this.latest;
  }

  private fitsNoRow(near: number, usable: readonly Observation[]): boolean {
    const nearby = range(2 * MISCOUNT + 1).map((step) => planRowOf(this.plan, near + step - MISCOUNT));
    if (nearby.some((row) => row?.kind === "skip")) return false;
    this.everyTarget ??= this.distinctTargets();
    return this.everyTarget.every((target) => verdictOn(target, target.measure(usable), this.budget) === "fail");
  }

  /** One for each band of the plan, to a twentieth of a grade. */
  private distinctTargets(): Target[] {
    const unit = (this.calibration.errors?.spacing ?? 1) / 20;
    const asked = plannedLayers(this.plan).map((layer) => allowanceOf(this.plan, layer) as Allowance);
    const bands = groupBy(
      asked,
      ({ wanted, allowed }) => allowed?.map((end) => Math.round(end / unit)).join() ?? wanted,
    );
    return [...bands.values()].map(([first]) => targetFor(this.calibration, first));
  }
}
