import { runsOf } from "../../base/lists.js";
import { formatNumber } from "../../base/wording.js";
import type { Grade } from "../../plate/grade.js";
import type { DecidedLayer, Decision } from "../../record/disposition.js";

/** A layer, as the chart and the table of layers show it. */
export interface LayerRow {
  layer: number;
  /** Of its top, in mm. */
  height: number | null;
  thickness: number;
  planned: string;
  target: number | null;
  /** The lowest and the highest value; for grades without numbers, the indices of the two that are allowed. */
  allowed: [number, number] | null;
  label: string | null;
  value: number | null;
  /** What a stretch of its tracks read, where the verdict rests on that. */
  stretch: number | null;
  low: number | null;
  high: number | null;
  verdict: DecidedLayer["verdict"];
  reason: string;
  decision: Decision | null;
  /** Who decided, and why. Empty where nobody has. */
  reviewer: string;
  review: string;
  /** A letter for each cell of the map of tracks. */
  tracks: string;
}

/** One part's layers. Node draws it for print, and the browser again as it is zoomed. */
export interface Chart {
  /** Or one body, which is then `of` a part. */
  part: string | null;
  of?: string;
  grades: Grade[];
  unit?: string;
  simulated: boolean;
  layers: LayerRow[];
  measured: [layer: number, value: number][];
}

/** Charts as a page carries them. Each column is JSON, with repeats counted, and is kept once for all parts. */
export interface PackedCharts {
  columns: string[];
  charts: (Omit<Chart, "layers"> & { layers: Record<string, number> })[];
}

export function packCharts(charts: Iterable<Chart>): PackedCharts {
  const places = new Map<string, number>();
  const placeOf = (cells: unknown[]): number => {
    const runs = runsOf(
      cells,
      (before, cell) => before === cell || (!!cell && typeof cell === "object" && `${before}` === `${cell}`),
    );
    const column = JSON.stringify(
      runs.map((run) => (run.length > 1 || Array.isArray(run[0]) ? [run.length, run[0]] : run[0])),
    );
    if (!places.has(column)) places.set(column, places.size);
    return places.get(column) as number;
  };
  const packed = Array.from(charts, ({ layers, ...chart }) => {
    const fields = Object.keys(layers[0] ?? {}) as (keyof LayerRow)[];
    return {
      ...chart,
      layers: Object.fromEntries(fields.map((field) => [field, placeOf(layers.map((row) => row[field]))])),
    };
  });
  return { columns: [...places.keys()], charts: packed };
}

export function unpackChart({ columns, charts }: PackedCharts, index: number): Chart {
  const layers: Record<string, unknown>[] = [];
  for (const [field, place] of Object.entries(charts[index].layers)) {
    const runs: unknown[] = JSON.parse(columns[place]);
    const cells = runs.flatMap((run) => (Array.isArray(run) ? Array(run[0]).fill(run[1]) : [run]));
    for (const [row, cell] of cells.entries()) {
      layers[row] ??= {};
      layers[row][field] = cell;
    }
  }
  return { ...charts[index], layers: layers as unknown as LayerRow[] };
}

/** "40 ± 10", "40 +5/−10", or the composition as the plan names it. */
export function plannedText({ planned, target, allowed }: LayerRow): string {
  if (target === null || !allowed) return planned;
  const [below, above] = [target - allowed[0], allowed[1] - target].map(formatNumber);
  return `${formatNumber(target)} ${below === above ? `± ${above}` : `+${above}/−${below}`}`;
}
