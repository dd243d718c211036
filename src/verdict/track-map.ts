import { commonest, range } from "../base/lists.js";
import { sum } from "../base/statistics.js";
import { allowanceOf, type Plan } from "../plate/plan.js";
import { isSensorFault, isUsable, type WindowRow } from "./layer-tally.js";
import type { MapCell, MapRow } from "./qualification.js";
import type { LayerResult } from "./verdict.js";

const MOST_CELLS = 100;

/** What each track of a layer read, beside what the plan asks. */
export function mapRow(plan: Plan, { layer, tracks, allowed }: LayerResult, windows: readonly WindowRow[]): MapRow {
  const places = tracks > 1 ? tracks : windows.length;
  const cells = range(Math.min(places, MOST_CELLS)).map((): WindowRow[] => []);
  for (const [index, window] of windows.entries())
    cells[Math.floor(((tracks > 1 ? window.track : index) * cells.length) / places)].push(window);

  const labels = allowanceOf(plan, layer)?.ends.map(({ label }) => label) ?? [];
  const cellOf = (own: readonly WindowRow[]): MapCell => {
    const usable = own.filter(isUsable);
    if (usable.length <= own.length / 2) {
      const state = own.some(isSensorFault) ? "sensor-fault" : own.length > 0 ? "unfamiliar" : "unjudged";
      return { state, label: null, value: null };
    }
    const label = usable.length === 1 ? usable[0].label : commonest(usable.map((window) => window.label));
    const value =
      usable[0].value === null
        ? null
        : sum(usable.map((one) => (one.value as number) * one.length)) / sum(usable.map((one) => one.length));
    if (labels.length === 0) return { state: "unjudged", label, value };
    const isOnPlan =
      allowed && value !== null ? value >= allowed[0] && value <= allowed[1] : labels.includes(label as string);
    return { state: isOnPlan ? "on-plan" : "off-plan", label, value };
  };
  return { layer, cells: cells.map(cellOf) };
}
