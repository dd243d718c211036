import { groupBy, range } from "../base/lists.js";
import { sum } from "../base/statistics.js";
import { count, formatNumber, listOf } from "../base/wording.js";
import type { Plan } from "../plate/plan.js";
import type { Rig } from "../signal/rig.js";
import { detectionLimitOf, type LimitFinder } from "./detection-limit.js";
import { DriftDetector } from "./drift.js";
import { findPowderChanges } from "./powder-changes.js";
import type { BodyMean, BuildSummary, Caveat, Interface, SensorSummary } from "./qualification.js";
import { withSecondVerdicts } from "./second-verdicts.js";
import { isGraver } from "./standing.js";
import type { LayerResult } from "./verdict.js";

const MOST_NAMED = 8;

/** What the judge knows beyond its verdicts. */
export interface Estimates extends Pick<BuildSummary, "sensorChanges"> {
  detects?: LimitFinder;
  meanOf?: (body: string) => BodyMean | undefined;
  interfaces?: Interface[];
}

interface BuildSoFar extends Estimates {
  plan: Plan;
  rig: Rig;
  layers: readonly LayerResult[];
  caveats: Caveat[];
  isFinished: boolean;
}

/** The layers that must pass: all that the plan does not skip. */
export function plannedLayers(plan: Plan): number[] {
  const rows = plan.filter(({ kind }) => kind !== "skip");
  return rows.flatMap(({ from, to }) => range(to - from + 1).map((step) => from + step));
}

/** "layer 4", "layers 4 to 9 and 12", from numbers in order. */
export function layerList(numbers: readonly number[]): string {
  const distinct = [...new Set(numbers)];
  const runs = [...groupBy(distinct.entries(), ([index, layer]) => layer - index).values()];
  const parts = runs.flatMap((run) => {
    const layers = run.map(([, layer]) => layer);
    if (layers.length > 2) return { name: `${layers[0]} to ${layers.at(-1)}`, layers: layers.length };
    return layers.map((layer) => ({ name: String(layer), layers: 1 }));
  });
  const unnamed = sum(parts.slice(MOST_NAMED).map(({ layers }) => layers));
  const names = parts.slice(0, MOST_NAMED).map(({ name }) => name);
  if (unnamed > 0) names.push(`${formatNumber(unnamed)} more`);
  return `${distinct.length === 1 ? "layer" : "layers"} ${listOf(names)}`;
}

function sensorHealth(rig: Rig, layers: readonly LayerResult[]): SensorSummary[] {
  const faults = groupBy(
    layers.flatMap((layer) => layer.faults),
    ({ sensor }) => sensor,
  );
  const spoiled = layers.filter(({ cause }) => cause === "sensor-fault" || cause === "unfamiliar");
  const sensors = new Set([
    ...(rig.trigger ? ["trigger"] : []),
    ...rig.sensors.map(({ name }) => name),
    ...faults.keys(),
  ]);
  return [...sensors].map((sensor) => ({
    sensor,
    faults: [...groupBy(faults.get(sensor) ?? [], ({ kind }) => kind)]
      .map(([kind, same]) => ({ kind, count: sum(same.map((fault) => fault.count)) }))
      .sort((a, b) => b.count - a.count),
    layers: spoiled.filter((layer) => layer.faults[0]?.sensor === sensor).map(({ layer }) => layer),
  }));
}

function buildVerdict(build: BuildSoFar, planned: readonly number[]): Pick<BuildSummary, "verdict" | "reason"> {
  const { layers, caveats, isFinished } = build;
  const recorded = new Set(layers.map(({ layer }) => layer));
  const having = (wanted: string): number[] =>
    layers.filter(({ verdict }) => verdict === wanted).map(({ layer }) => layer);
  const tell = (numbers: number[], one: string, many: string): string[] =>
    numbers.length === 0 ? [] : [`${count(numbers.length, `layer ${one}`, `layers ${many}`)}: ${layerList(numbers)}.`];
  const against = [
    ...tell(having("fail"), "fails", "fail"),
    ...tell(having("inconclusive"), "is inconclusive", "are inconclusive"),
    ...tell(
      planned.filter((layer) => !recorded.has(layer)),
      "has no verdict",
      "have no verdict",
    ),
    ...caveats.filter(({ blocksPass }) => blocksPass).map(({ message }) => message),
    ...(isFinished ? [] : ["The build has not been ended."]),
  ];
  if (against.length > 0)
    return { verdict: having("fail").length > 0 ? "fail" : "inconclusive", reason: against.join(" ") };
  const all =
    planned.length === 1 ? "The one planned layer passes." : `All ${count(planned.length, "planned layer")} pass.`;
  return { verdict: "pass", reason: all };
}

/** A build fails if any layer fails, and passes only if every planned layer passes and nothing else is in doubt. */
export function summarise(build: BuildSoFar): BuildSummary {
  const layers = withSecondVerdicts(build.layers).toSorted((a, b) => a.layer - b.layer);
  const planned = plannedLayers(build.plan);
  const counts = { pass: 0, fail: 0, inconclusive: 0, skipped: 0 };
  const driftDetector = new DriftDetector(build.plan);
  for (const layer of layers) driftDetector.add(layer);
  // A layer that was recorded twice counts once.
  const gravest = [...groupBy(layers, ({ layer }) => layer).values()].map((same) =>
    same.reduce((worst, other) => (isGraver(other.verdict, worst.verdict) ? other : worst)),
  );
  for (const { verdict } of gravest) counts[verdict]++;
  const judged = layers.filter(({ verdict }) => verdict !== "skipped");
  const laserSeconds = sum(judged.map((layer) => layer.laserSeconds));
  return {
    ...buildVerdict({ ...build, layers: gravest }, planned),
    counts,
    plannedLayers: planned.length,
    shareJudged: laserSeconds > 0 ? sum(judged.map((layer) => layer.judgedSeconds)) / laserSeconds : 0,
    detectionLimit: build.detects && detectionLimitOf(judged, build.detects),
    drifts: driftDetector.drifts,
    powderChanges: findPowderChanges(build.plan, layers),
    sensors: sensorHealth(build.rig, judged),
    sensorChanges: build.sensorChanges,
    caveats: build.caveats,
  };
}
